//! The kernels suite: from one CPU core to the tuned kernel.

use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use rayon::prelude::*;

use super::report::{Row, relate};
use super::statistics::{milliseconds, repeat};
use super::{Plan, Suite};
use crate::engine::Compiler;
use crate::engine::device::Speed;
use crate::engine::device::variants::{CountKernel, Group, Variant};
use crate::figures::figure;
use crate::fractal::direct::{Rules, iterate};
use crate::fractal::{Arithmetic, Cell, Decimal, Iteration, Points, Preset, Scene, View};
use crate::process;

#[derive(Clone, Copy, PartialEq)]
enum Entry {
    Serial,
    Threads,
    Simd,
    Device(Variant, Arithmetic, Group),
}

impl Entry {
    fn name(self) -> String {
        let (variant, arithmetic, group) = match self {
            Self::Serial => return "cpu-serial".into(),
            Self::Threads => return "cpu-threads".into(),
            Self::Simd => return "cpu-simd".into(),
            Self::Device(variant, arithmetic, group) => (variant, arithmetic, group),
        };
        let base = match variant {
            Variant::Plain => "plain",
            Variant::GridStride => "grid-stride",
            Variant::NoShortcuts => "tuned-no-shortcuts",
            Variant::Tuned => "tuned",
        };
        match group {
            Group::Square(side) if group != usual_group(variant) => format!("{base}-{side}x{side}"),
            Group::Driver => format!("{base}-driver"),
            _ if arithmetic.double => format!("{base}-f64"),
            _ => base.into(),
        }
    }
}

/// The textbook's loop runs in groups of 16x16, as tutorials have it.
fn usual_group(variant: Variant) -> Group {
    match variant {
        Variant::Plain | Variant::GridStride => Group::Square(16),
        Variant::NoShortcuts | Variant::Tuned => Group::Tuned,
    }
}

/// The rows of one scene.
fn entries(scene: &str, quick: bool) -> Vec<Entry> {
    let single = |variant: Variant| Entry::Device(variant, Arithmetic::F32, usual_group(variant));
    let double = |variant: Variant| Entry::Device(variant, Arithmetic::F64, usual_group(variant));
    if scene == "home-100k" {
        return vec![single(Variant::Plain), single(Variant::Tuned)];
    }
    let variants = [Variant::Plain, Variant::GridStride, Variant::NoShortcuts, Variant::Tuned];
    let mut entries = vec![Entry::Serial, Entry::Threads, Entry::Simd];
    entries.extend(variants.map(single));
    if !quick {
        entries.extend(variants.map(double));
    }
    if scene == "home" && !quick {
        for variant in [Variant::Plain, Variant::Tuned] {
            let groups = [1, 2, 4, 8, 16].map(Group::Square).into_iter().chain([Group::Driver]);
            for group in groups.filter(|&group| group != usual_group(variant)) {
                entries.push(Entry::Device(variant, Arithmetic::F32, group));
            }
        }
    }
    entries
}

/// Each scene's name, the scene, and a divisor. A CPU divides the width and the height by that, to keep
/// the run short.
fn scenes(quick: bool) -> Vec<(&'static str, Scene, u32)> {
    let scene = |re: i32, im: i32, zoom: Decimal, iterations: u32| {
        let view = View::new([re, im].map(|part| Decimal::new(part, -4)), zoom, [1920, 1080]);
        Scene {
            iteration: Iteration { escape_radius: 2.0, ..Iteration::up_to(iterations) },
            ..Scene::new(view)
        }
    };
    vec![
        ("home", scene(-7500, 0, View::home([1, 1]).zoom, 1000), 1),
        ("home-100k", scene(-7500, 0, View::home([1, 1]).zoom, 100_000), 10),
        ("square", Preset::Square.scene(), if quick { 8 } else { 1 }),
        ("boundary", scene(-7436, 1318, Decimal::new(35_555_556, -4), 10_000), if quick { 8 } else { 1 }),
        ("interior", scene(-2000, 0, 20.into(), 20_000), 15),
    ]
}

pub fn run(plan: &Plan) -> Result<(Vec<Row>, String)> {
    let compiler = plan.device().and_then(Compiler::for_batch);
    let info = compiler.as_ref().ok().map(|compiler| compiler.device().info());
    let fp64 = info.is_some_and(|info| info.has_fp64) && plan.devices.fp64;
    // The most iterations a second that the device could do. Two iterations take seven instructions.
    let ceiling = |arithmetic: Arithmetic| {
        let rate =
            compiler.as_ref().ok()?.run(move |builder| Speed::of(builder)?.ceiling(builder, arithmetic));
        rate.ok().map(|rate| rate / 3.5)
    };
    let ceilings =
        [ceiling(Arithmetic::F32), if fp64 && !plan.quick { ceiling(Arithmetic::F64) } else { None }];

    let mut groups = Vec::new();
    for (name, scene, smaller) in scenes(plan.quick) {
        for size in if plan.sizes.is_empty() { vec![scene.view.size] } else { plan.sizes.clone() } {
            let sized = |entry: Entry| {
                let on_cpu = !matches!(entry, Entry::Device(..)) || info.is_none_or(|info| info.is_cpu);
                let divisor = if on_cpu && plan.sizes.is_empty() { smaller } else { 1 };
                (entry, scene.at_size(size.map(|side| side / divisor)))
            };
            groups.push((
                name,
                entries(name, plan.quick).into_iter().map(sized).collect::<Vec<(Entry, Scene)>>(),
            ));
        }
    }
    let bar = process::progress_bar(groups.iter().map(|(_, group)| group.len() as u64).sum());
    let time = Duration::from_millis(if plan.quick { 100 } else { 400 });
    let mut rows = Vec::new();
    for (name, group) in groups {
        let first = rows.len();
        // The counts of `tuned-no-shortcuts`, in single and in double precision.
        let mut full_counts: [Option<Vec<u32>>; 2] = [None, None];
        for (entry, scene) in group {
            bar.set_message(format!("{name}, {}", entry.name()));
            let measured = match (entry, &compiler) {
                (Entry::Device(..), Err(absence)) => Err(anyhow!("{absence}")),
                (Entry::Device(_, Arithmetic::F64, _), _) if !fp64 => {
                    Err(anyhow!("double precision is missing or turned off"))
                }
                (Entry::Device(variant, arithmetic, group), Ok(compiler)) => {
                    let full = &mut full_counts[usize::from(arithmetic.double)];
                    on_device(compiler, &scene, (variant, arithmetic, group), time).and_then(
                        |(times, counts)| {
                            check_shortcuts(variant, &counts, full)?;
                            Ok((times, counts))
                        },
                    )
                }
                _ => on_host(entry, &scene, time),
            };
            let steps = measured
                .as_ref()
                .map_or(0.0, |(_, counts)| counts.iter().map(|&count| f64::from(count)).sum());
            let mut row = Row::new(
                Suite::Kernels,
                &entry.name(),
                name,
                scene.view.size,
                measured.map(|(times, _)| times),
            );
            // The tuned kernel skips steps that its counts include, so it has no honest rate.
            if !matches!(entry, Entry::Device(Variant::Tuned, ..)) {
                row.iterations_per_second = row.p50_ms.map(|time| 1e3 * steps / time);
            }
            if let Entry::Device(_, arithmetic, _) = entry {
                row.ceiling_per_second = ceilings[usize::from(arithmetic.double)];
            }
            row.host_bytes = row.p50_ms.map(|_| 0);
            rows.push(row);
            bar.inc(1);
        }
        relate(&mut rows[first..], &["tuned", "cpu-simd"]);
    }
    let verdict = verdict(&rows, ceilings[0]);
    Ok((rows, verdict))
}

/// Keeps the counts of the kernel that takes every step in `full`, and holds the tuned kernel's to them.
fn check_shortcuts(variant: Variant, counts: &[u32], full: &mut Option<Vec<u32>>) -> Result<()> {
    match (variant, &*full) {
        (Variant::NoShortcuts, _) => *full = Some(counts.to_vec()),
        (Variant::Tuned, Some(expected)) => ensure!(expected == counts, "the shortcuts changed some counts"),
        _ => {}
    }
    Ok(())
}

/// The milliseconds of each run, and the count of each pixel.
type Measured = Result<(Vec<f64>, Vec<u32>)>;

fn on_device(
    compiler: &Compiler,
    scene: &Scene,
    (variant, arithmetic, group): (Variant, Arithmetic, Group),
    time: Duration,
) -> Measured {
    let kernel = CountKernel::new(compiler, scene, variant, arithmetic, group)?;
    kernel.run()?;
    let mut times = Vec::new();
    repeat(2, 101, time, || kernel.run().map(|time| times.push(milliseconds(time))))?;
    Ok((times, kernel.counts()?))
}

fn on_host(entry: Entry, scene: &Scene, time: Duration) -> Measured {
    let points = Points::new(&scene.view.grid());
    let (width, limit) = (scene.view.size[0] as usize, scene.limit());
    let rules = Rules {
        power: 2,
        seed: None,
        limit,
        escape_radius: 2.0,
        shortcuts: false,
        step: None,
        cancel: &AtomicBool::new(false),
    };
    let reals: Vec<f64> = (0..width).map(|x| points.at([x as f64, 0.0])[0]).collect();
    let row = |(y, counts): (usize, &mut [u32])| {
        let im = points.at([0.0, y as f64])[1];
        if entry == Entry::Simd {
            let mut cells = vec![Cell::INSIDE; width];
            iterate(&reals.iter().map(|&re| [re, im]).collect::<Vec<[f64; 2]>>(), false, rules, &mut cells);
            counts.iter_mut().zip(cells).for_each(|(count, cell)| *count = cell.count.min(limit));
        } else {
            counts
                .iter_mut()
                .zip(&reals)
                .for_each(|(count, &re)| *count = textbook(re as f32, im as f32, limit));
        }
    };
    let (mut counts, mut times) = (vec![1; width * scene.view.size[1] as usize], Vec::new());
    repeat(1, 101, time, || {
        let start = Instant::now();
        if entry == Entry::Serial {
            counts.chunks_mut(width).enumerate().for_each(row);
        } else {
            counts.par_chunks_mut(width).enumerate().with_max_len(1).for_each(row);
        }
        times.push(milliseconds(start.elapsed()));
        Ok(())
    })?;
    Ok((times, counts))
}

fn textbook(cx: f32, cy: f32, limit: u32) -> u32 {
    let (mut x, mut y, mut n) = (0.0_f32, 0.0_f32, 0);
    while n < limit && x * x + y * y <= 4.0 {
        (x, y, n) = (x * x - y * y + cx, 2.0 * x * y + cy, n + 1);
    }
    n
}

fn verdict(rows: &[Row], ceiling: Option<f64>) -> String {
    let find = |name: &str, scene: &str| rows.iter().find(|row| row.name == name && row.scene == scene);
    let ratio = |name: &str| find(name, "home").and_then(|row| row.ratio).map_or("?".into(), figure);
    match find("tuned-no-shortcuts", "interior").and_then(|row| row.iterations_per_second).zip(ceiling) {
        Some((rate, ceiling)) => format!(
            "On the home view tuned is {} times as fast as plain and {} times one CPU core; its loop reaches {rate:.2e} iterations/s of a ceiling of {ceiling:.2e}.",
            ratio("plain"),
            ratio("cpu-serial")
        ),
        None => format!(
            "No kernel could run; on the home view cpu-simd is {} times as fast as cpu-serial.",
            ratio("cpu-serial")
        ),
    }
}
