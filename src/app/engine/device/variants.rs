//! The kernels that the benchmark compares. Each writes the counts of a whole picture.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use cardioid::cl;

use super::launcher::area;
use super::layout::Frame;
use super::speed::Speed;
use crate::engine::{Compiler, source};
use crate::fractal::{Arithmetic, Scene};

/// A way to write the kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variant {
    /// The textbook loop.
    Plain,
    /// The same loop, in 32x32 groups of 16x16 that stride over the picture.
    GridStride,
    /// Unrolled, with every step taken.
    NoShortcuts,
    /// Unrolled, with the interior tests.
    Tuned,
}

/// The shape of the work groups.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    /// The one that the viewer uses on this device.
    Tuned,
    /// Whatever the driver picks.
    Driver,
    /// A square of this side.
    Square(u32),
}

/// Windows resets a GPU after a launch of two seconds, so none may take longer than this.
const LONGEST_SECONDS: f64 = 0.5;
/// The textbook's step takes about as long as this many multiply-adds.
const STEP_COST: f64 = 12.0;

/// Some rows of the picture, which one launch computes.
struct Band {
    frame: Frame,
    counts: cl::Buffer,
    items: [u32; 2],
}

/// One kernel, ready to run on one scene.
pub struct CountKernel {
    queue: cl::Queue,
    kernel: cl::Kernel,
    bands: Vec<Band>,
    group: Option<[u32; 2]>,
    honest_events: bool,
}

/// How many rows a GPU of this `speed` finishes within `LONGEST_SECONDS`, even if no pixel escapes.
fn rows_in_time(speed: Speed, scene: &Scene, arithmetic: Arithmetic, group: Group) -> u32 {
    let rate = if arithmetic.double { speed.double } else { speed.single };
    // A group with fewer than 64 items leaves lanes idle.
    let busy = if let Group::Square(side) = group { (f64::from(side * side) / 64.0).min(1.0) } else { 1.0 };
    let row_cost = STEP_COST * f64::from(scene.view.size[0]) * f64::from(scene.limit());
    ((LONGEST_SECONDS * rate * busy / row_cost) as u32).max(1)
}

impl CountKernel {
    /// Builds the kernel and allocates its output.
    pub fn new(
        compiler: &Compiler,
        scene: &Scene,
        variant: Variant,
        arithmetic: Arithmetic,
        group: Group,
    ) -> Result<Self> {
        let (queue, [width, height], speed) = (compiler.queue(), scene.view.size, compiler.run(Speed::of)?);
        let tuning = speed.tuning(compiler.device());
        ensure!(scene.limit() <= tuning.max_steps(), "this device cannot take so many steps in one launch");
        let (file, name) = match variant {
            Variant::Plain => ("plain.cl", "plain"),
            Variant::GridStride => ("plain.cl", "grid_stride"),
            Variant::NoShortcuts | Variant::Tuned => ("whole.cl", "tuned"),
        };
        if let Group::Square(side) = group {
            ensure!(tuning.allows_group_width(side), "this device would take minutes in such narrow groups");
        }
        let most_rows = if tuning.is_gpu() { rows_in_time(speed, scene, arithmetic, group) } else { height };
        let mut bands = Vec::new();
        for top in (0..height).step_by(most_rows as usize) {
            let rows = most_rows.min(height - top);
            let items = match variant {
                Variant::Plain => [width, rows],
                Variant::GridStride => [32 * 16; 2],
                Variant::NoShortcuts | Variant::Tuned => [width.div_ceil(tuning.lanes(arithmetic)), rows],
            };
            let counts = cl::Buffer::new(queue.context(), 4 * area([width, rows]))?;
            queue.clear(&counts)?;
            bands.push(Band {
                frame: Frame::of_rows(scene, arithmetic, None, top..top + rows),
                counts,
                items,
            });
        }
        // The cache is not used,
        // because storing a program would make the driver compile the file's other kernels too.
        let options = tuning.options(arithmetic, variant != Variant::NoShortcuts);
        let kernel = compiler
            .run(move |builder| Ok(builder.compile(&source::engine(file), &options)?.kernel(name)?))?;
        let group = match group {
            _ if variant == Variant::GridStride => Some([16, 16]),
            Group::Tuned => Some(kernel.fit_group(tuning.counts_group())),
            Group::Driver => None,
            Group::Square(side) => Some([side, side]),
        };
        Ok(Self { queue: queue.clone(), kernel, bands, group, honest_events: speed.honest_events })
    }

    /// Runs the kernel.
    /// Returns the time by the device's clock, or by the host's if the device's is known to be wrong.
    pub fn run(&self) -> Result<Duration> {
        let (start, mut reported) = (Instant::now(), Duration::ZERO);
        for Band { frame, counts, items } in &self.bands {
            reported +=
                self.queue.launch(&self.kernel, &[&frame.value(), counts], *items, self.group)?.duration()?;
        }
        Ok(if self.honest_events { reported } else { start.elapsed() })
    }

    /// The counts of the last run.
    pub fn counts(&self) -> Result<Vec<u32>> {
        let mut all = Vec::new();
        for band in &self.bands {
            let mut counts = vec![0; band.counts.size() / 4];
            self.queue.read(&band.counts, &mut counts)?;
            all.extend(counts);
        }
        Ok(all)
    }
}

#[test]
fn a_weak_gpu_gets_short_launches_and_the_bands_join_up() {
    use crate::testing::*;
    let heavy = scene("-0.75", "0.1", "2", 100_000, [1920, 1080]);
    let rows = |single: f64| {
        let speed = Speed { single, double: 0.0, fused: true, honest_events: true };
        rows_in_time(speed, &heavy, Arithmetic::F32, Group::Tuned)
    };
    assert!(rows(2e11) == 43 && rows(3e13) > 1080);

    let (small, compiler) = (scene("-0.75", "0.1", "2", 100, [40, 30]), compiler());
    for variant in [Variant::Plain, Variant::GridStride, Variant::Tuned] {
        let mut kernel = CountKernel::new(&compiler, &small, variant, Arithmetic::F32, Group::Tuned).unwrap();
        let whole = kernel.run().and_then(|_| kernel.counts()).unwrap();
        let items = kernel.bands[0].items;
        let band = |rows: std::ops::Range<u32>| Band {
            counts: cl::Buffer::new(compiler.queue().context(), 4 * 40 * rows.len()).unwrap(),
            frame: Frame::of_rows(&small, Arithmetic::F32, None, rows),
            items,
        };
        kernel.bands = vec![band(0..7), band(7..30)];
        assert_eq!(kernel.run().and_then(|_| kernel.counts()).unwrap(), whole, "{variant:?}");
    }
}
