//! The paths suite: the same frame through every path.

mod gradient;

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use cardioid::gl::{self, Canvas};
use cardioid::interop::{Link, Path, Trial};
use cardioid::timeline::Recording;

use super::report::{Row, System, relate};
use super::statistics::{milliseconds, repeat};
use super::{Plan, Suite};
use crate::engine::cache::CACHE;
use crate::engine::device::{DeviceEngine, Speed};
use crate::engine::{Compiler, Engine, Route, Screen};
use crate::figures::{against, figure, percentile};
use crate::fractal::{Decimal, Iteration, Scene, View};
use crate::names::Named;
use crate::process;
use crate::stages::{STAGES, stage_times};
use gradient::Gradient;

/// Frames in a row on one path. The first is not counted: it pays for the switch.
const BURST: usize = 6;
/// Frames between two waits, for sustained throughput.
const UNWAITED: u32 = 16;

/// What a row does.
#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Plain(Route),
    /// Interop with both waits, on a driver that needs neither.
    Explicit,
    /// Without waiting for the draw before the next frame begins.
    Sustained(Path),
}

impl Mode {
    fn name(self) -> &'static str {
        match self {
            Self::Plain(path) => path.name(),
            Self::Explicit => "interop-explicit",
            Self::Sustained(Path::Interop) => "interop-sustained",
            Self::Sustained(_) => "external-sustained",
        }
    }

    fn screen(self, link: &Link) -> Result<Screen> {
        let route = match self {
            Self::Plain(route) => route,
            Self::Explicit => Route::Path(Path::Interop),
            Self::Sustained(path) => Route::Path(path),
        };
        route.check(link)?;
        if self != Self::Explicit {
            return Ok(Screen::new(link, Some(route)));
        }
        let sharing = link.sharing(Path::Interop)?;
        ensure!(sharing.is_implicit(), "the driver lacks cl_khr_gl_event, so `interop` is already explicit");
        Ok(Screen::new(&Link::from_sharing(&sharing.explicit()), Some(route)))
    }
}

/// An engine, and the scene that it computes for each frame.
type Subject = (Box<dyn Engine>, Scene);

struct Runner {
    mode: Mode,
    screen: Screen,
    times: Vec<f64>,
    cpu: Duration,
    bytes: u64,
}

impl Runner {
    /// Compute, deliver, draw at full size, and wait. Returns the milliseconds for a frame.
    fn frame(&mut self, gl: &gl::Context, (engine, scene): &mut Subject) -> Result<f64> {
        let count = if matches!(self.mode, Mode::Sustained(_)) { UNWAITED } else { 1 };
        let start = Instant::now();
        for _ in 0..count {
            self.bytes = self.screen.draw_afresh(&mut **engine, scene)?;
        }
        gl.finish();
        Ok(milliseconds(start.elapsed() / count))
    }
}

pub fn run(args: &Plan, system: &mut System) -> Result<(Vec<Row>, String)> {
    let sizes: &[[u32; 2]] = &[[1280, 720], [1920, 1080], [3840, 2160], [7680, 4320]];
    let sizes = if args.sizes.is_empty() { &sizes[..if args.quick { 2 } else { 4 }] } else { &args.sizes };
    let link = connect(args, system);
    let mut plan: Vec<(&str, [u32; 2])> =
        ["home", "floor"].iter().flat_map(|&scene| sizes.iter().map(move |&size| (scene, size))).collect();
    plan.push(("heavy", sizes[if args.quick { 0 } else { 1.min(sizes.len() - 1) }]));

    let bar = process::progress_bar(plan.len() as u64);
    let mut rows = Vec::new();
    for (scene, size) in bar.wrap_iter(plan.into_iter()) {
        bar.set_message(format!("{scene}, {}x{}", size[0], size[1]));
        let mut modes = Route::all().map(Mode::Plain).collect::<Vec<Mode>>();
        if scene == "home" {
            modes.splice(
                1..1,
                [Mode::Explicit, Mode::Sustained(Path::Interop), Mode::Sustained(Path::External)],
            );
        }
        let measured = link
            .as_ref()
            .map_err(|error| anyhow!("{error:#}"))
            .and_then(|link| measure(link, scene, size, &modes, args.quick));
        let mut group = measured.unwrap_or_else(|error| {
            modes.iter().map(|mode| unavailable(*mode, scene, size, &error)).collect()
        });
        relate(&mut group, &["interop", "readback-pbo"]);
        rows.extend(group);
    }
    let verdict = verdict(&rows);
    Ok((rows, verdict))
}

fn connect(plan: &Plan, system: &mut System) -> Result<Link> {
    plan.device()?;
    let gl = gl::Context::hidden()?;
    let trial = CACHE.iter().cloned().fold(Trial::new(&gl), Trial::cached);
    let link = Link::from_survey(&gl, &trial.best_of(&plan.devices.list)?)?;
    system.describe(link.context().device());
    system.opengl = Some(gl.description());
    let sharing = link.sharing(Path::Interop).ok();
    system.synchronisation =
        sharing.map(|sharing| if sharing.is_implicit() { "implicit" } else { "explicit" });
    Ok(link)
}

fn unavailable(mode: Mode, scene: &str, size: [u32; 2], error: &anyhow::Error) -> Row {
    Row::new(Suite::Paths, mode.name(), scene, size, Err(anyhow!("{error:#}")))
}

fn subject(link: &Link, name: &str, size: [u32; 2]) -> Result<Subject> {
    // As in the viewer, but with no window to wake.
    let compiler = Compiler::new(link.queue(), crate::job::Mode::Interactive(std::sync::Arc::new(|| ())));
    let mut scene = Scene::home(size);
    if name == "floor" {
        return Ok((Box::new(Gradient::new(&compiler)?), scene));
    }
    if name == "heavy" {
        // At the neck of the set, where orbits neither leave nor repeat for a very long time. The
        // limit is what this device could do for every pixel in a tenth of a second.
        let steps = 0.1 * compiler.run(Speed::of)?.single / 4.0;
        let limit =
            (steps / f64::from(size[0]) / f64::from(size[1])).log2().round().exp2().clamp(1024.0, 1e6);
        scene.view = View::new([Decimal::new(-75, -2), Decimal::default()], Decimal::new(4, 3), size);
        scene.iteration = Iteration::up_to(limit as u32);
    }
    Ok((Box::new(DeviceEngine::new(&compiler, true)?), scene))
}

fn measure(link: &Link, scene: &str, size: [u32; 2], modes: &[Mode], quick: bool) -> Result<Vec<Row>> {
    let canvas = Canvas::new(link.gl(), size)?;
    canvas.bind();
    let painter = &mut subject(link, scene, size)?;
    let slow = link.context().device().info().is_cpu;

    // Warm up, and check what each path drew against plain readback.
    let mut draw = |mode: Mode| -> Result<(Runner, Vec<[u8; 4]>)> {
        ensure!(
            !(slow && matches!(mode, Mode::Sustained(_)) && link.check(Path::Interop).is_ok()),
            "a CPU device has no work to overlap"
        );
        let mut runner =
            Runner { mode, screen: mode.screen(link)?, times: Vec::new(), cpu: Duration::ZERO, bytes: 0 };
        runner.frame(link.gl(), painter)?;
        Ok((runner, link.gl().read_pixels(size)?))
    };
    let (_, expected) = draw(Mode::Plain(Route::Path(Path::Readback)))?;
    let mut runners: Vec<Result<Runner>> = modes
        .iter()
        .map(|&mode| {
            let (runner, picture) = draw(mode)?;
            // The host's square root may pick the palette's next entry.
            let tolerance = if mode == Mode::Plain(Route::CpuPalette) { 2 } else { 0 };
            let differs = |(a, b): &(&[u8; 4], &[u8; 4])| {
                (0..3).any(|channel| a[channel].abs_diff(b[channel]) > tolerance)
            };
            let wrong = picture.iter().zip(&expected).filter(differs).count();
            ensure!(wrong == 0, "its picture differs from readback's in {wrong} pixels");
            Ok(runner)
        })
        .collect();

    // Totals, in short bursts whose order turns each round, with no timers running.
    let (burst, least, time) =
        if quick || slow { (2, 3, Duration::from_secs(1)) } else { (BURST, 8, Duration::from_secs(3)) };
    repeat(least, 60, time, |round| {
        for turn in 0..runners.len() {
            let Ok(runner) = &mut runners[(turn + round) % modes.len()] else { continue };
            runner.frame(link.gl(), painter)?;
            let cpu = cpu_time::ProcessTime::try_now()?;
            for _ in 1..burst {
                let time = runner.frame(link.gl(), painter)?;
                runner.times.push(time);
            }
            runner.cpu +=
                cpu.try_elapsed()? / if matches!(runner.mode, Mode::Sustained(_)) { UNWAITED } else { 1 };
        }
        Ok(())
    })?;

    // Stages, in frames of their own.
    let mut rows = Vec::new();
    for (&mode, runner) in modes.iter().zip(runners) {
        let mut runner = match runner {
            Ok(runner) => runner,
            Err(error) => {
                rows.push(unavailable(mode, scene, size, &error));
                continue;
            }
        };
        let mut row = Row::new(Suite::Paths, mode.name(), scene, size, Ok(std::mem::take(&mut runner.times)));
        (row.host_bytes, row.host_cpu_ms) =
            (Some(runner.bytes), Some(milliseconds(runner.cpu) / row.runs as f64));
        let (recording, mut frames) = (Recording::start(), Vec::new());
        repeat(1, if matches!(mode, Mode::Sustained(_)) { 0 } else { 15 }, time / 8, |_| {
            runner.frame(link.gl(), painter)?;

            frames.push(stage_times(&recording.take()));
            Ok(())
        })?;
        for (index, stage) in STAGES.into_iter().enumerate() {
            let times: Vec<f64> = frames.iter().filter_map(|stages| stages[index]).collect();
            row.stages_ms.extend((!times.is_empty()).then(|| (stage, percentile(&times, 0.5))));
        }
        rows.push(row);
    }
    Ok(rows)
}

/// About the home view at 1080p or, without that, at the last size that ran; and at the largest.
fn verdict(rows: &[Row]) -> String {
    let opponents =
        rows.iter().filter(|row| row.scene == "home" && row.name == "readback-pbo" && row.runs > 0);
    let Some(usual) = opponents.clone().max_by_key(|row| row.height == 1080) else {
        return "No path could run here.".into();
    };
    let time = |name: &str, beside: &Row| {
        rows.iter()
            .find(|row| row.name == name && row.heading() == beside.heading())
            .and_then(|row| row.p50_ms)
    };
    let size = |row: &Row| format!("{}x{}", row.width, row.height);
    let (pbo, readback) = (usual.p50_ms.unwrap_or(0.0), time("readback", usual).unwrap_or(0.0));
    let Some(own) = time("interop", usual) else {
        return format!(
            "Interop cannot run here; at {}, readback-pbo takes {} ms, {} readback.",
            size(usual),
            figure(pbo),
            against(readback, pbo)
        );
    };
    let largest = opponents
        .max_by_key(|row| u64::from(row.width) * u64::from(row.height))
        .filter(|row| size(row) != size(usual));
    let further = largest.and_then(|row| {
        Some(format!("; at {}, {} readback-pbo", size(row), against(row.p50_ms?, time("interop", row)?)))
    });
    format!(
        "At {}, interop takes {} ms, {} readback and {} readback-pbo{}.",
        size(usual),
        figure(own),
        against(readback, own),
        against(pbo, own),
        further.unwrap_or_default()
    )
}
