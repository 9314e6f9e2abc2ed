//! The deep suite: what the first picture of a location costs.

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use cardioid::cl;
use cardioid::interop::Target;

use super::report::Row;
use super::statistics::{milliseconds, repeat};
use super::{Plan, Suite, copy_of};
use crate::engine::device::{DeviceEngine, area};
use crate::engine::{Compiler, Engine, Painter, Request};
use crate::figures::figure;
use crate::fractal::{Formula, Place, Scene};
use crate::process;

/// `total` is the sum of the first three. It leaves out the download, which only saving a file needs.
const ROWS: [&str; 5] = ["reference", "table", "pixels", "total", "download"];

pub fn run(plan: &Plan) -> Result<(Vec<Row>, String)> {
    let mut places = plan.places.clone();
    if places.is_empty() {
        let is_deep = |Place { scene, .. }: &Place| {
            scene.view.zoom.log10() > 14.0 && scene.formula == Formula::default()
        };
        places.extend(Place::all().into_iter().filter(is_deep));
    }
    let mut engine = plan.device().and_then(Compiler::for_batch).and_then(|compiler| {
        Ok((DeviceEngine::new(&compiler, plan.devices.fp64)?, compiler.queue().clone()))
    });
    let sizes = if plan.sizes.is_empty() {
        vec![if plan.quick { [320, 180] } else { [1920, 1080] }]
    } else {
        plan.sizes.clone()
    };

    let bar = process::progress_bar((places.len() * sizes.len()) as u64);
    let cases = places.iter().flat_map(|place| sizes.iter().map(move |&size| (place, size)));
    let mut rows = Vec::new();
    for (place, size) in bar.wrap_iter(cases) {
        bar.set_message(place.name.clone());
        let scene = place.scene.at_size(size);
        let runs = engine
            .as_mut()
            .map_err(|absence| anyhow!("{absence}"))
            .and_then(|(engine, queue)| measure(engine, queue, &scene, plan.quick));
        for (index, name) in ROWS.into_iter().enumerate() {
            let times =
                runs.as_ref().map(|runs| runs.iter().map(|run| run[index]).collect()).map_err(copy_of);
            let mut row = Row::new(Suite::Deep, name, &place.name, size, times);
            row.host_bytes = row
                .p50_ms
                .map(|_| if name == "download" { 4 * u64::from(size[0]) * u64::from(size[1]) } else { 0 });
            rows.push(row);
        }
    }
    let verdict = verdict(&rows);
    Ok((rows, verdict))
}

fn verdict(rows: &[Row]) -> String {
    let mean = |name: &str| {
        let logs: Vec<f64> =
            rows.iter().filter(|row| row.name == name).filter_map(|row| row.p50_ms.map(f64::ln)).collect();
        (!logs.is_empty()).then(|| figure((logs.iter().sum::<f64>() / logs.len() as f64).exp()))
    };
    match (mean("total"), mean("pixels")) {
        (Some(total), Some(pixels)) => {
            format!("A first picture takes {total} ms and its pixel stage {pixels} ms (geometric means).")
        }
        _ => "No location could be rendered here.".into(),
    }
}

/// The milliseconds of each run, in the order of [`ROWS`].
fn measure(
    engine: &mut DeviceEngine,
    queue: &cl::Queue,
    scene: &Scene,
    quick: bool,
) -> Result<Vec<[f64; 5]>> {
    let mut pixels = vec![1_u32; area(scene.view.size)];
    let output = cl::Buffer::new(queue.context(), size_of_val(&pixels[..]))?;
    let mut runs = Vec::new();
    repeat(2, 12, Duration::from_secs(if quick { 1 } else { 3 }), || {
        engine.forget();
        let start = Instant::now();
        while !engine.advance(&Request::new(scene, Duration::from_millis(100)))?.complete {}
        engine.paint(Target::Buffer(&output))?;
        queue.finish()?;
        let total = start.elapsed();
        queue.read(&output, &mut pixels)?;
        let timing = engine.reference_timing().unwrap_or_default();

        runs.push(
            [
                timing.reference,
                timing.table,
                total - timing.reference - timing.table,
                total,
                start.elapsed() - total,
            ]
            .map(milliseconds),
        );
        Ok(())
    })?;
    // The first run builds the kernels and allocates.
    Ok(runs.split_off(1))
}
