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

/// One kernel, ready to run on one scene.
pub struct CountKernel {
    queue: cl::Queue,
    kernel: cl::Kernel,
    frame: Frame,
    counts: cl::Buffer,
    items: [u32; 2],
    group: Option<[u32; 2]>,
    honest_events: bool,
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
        let (file, name, items) = match variant {
            Variant::Plain => ("plain.cl", "plain", scene.view.size),
            Variant::GridStride => ("plain.cl", "grid_stride", [32 * 16; 2]),
            Variant::NoShortcuts | Variant::Tuned => {
                ("whole.cl", "tuned", [width.div_ceil(tuning.lanes(arithmetic)), height])
            }
        };
        // Not through the cache, whose entry would have the driver compile the file's other kernels too.
        let options = tuning.options(arithmetic, variant != Variant::NoShortcuts);
        let kernel = compiler
            .run(move |builder| Ok(builder.compile(&source::engine(file), &options)?.kernel(name)?))?;
        let group = match group {
            _ if variant == Variant::GridStride => Some([16, 16]),
            Group::Tuned => Some(kernel.fit_group(tuning.whole_group())),
            Group::Driver => None,
            Group::Square(side) => Some([side, side]),
        };
        let counts = cl::Buffer::new(queue.context(), 4 * area(scene.view.size))?;
        queue.clear(&counts)?;
        let (frame, honest_events) = (Frame::new(scene, arithmetic, None), speed.honest_events);
        Ok(Self { queue: queue.clone(), kernel, frame, counts, items, group, honest_events })
    }

    /// Runs it, and returns the device's time or, if its driver's clock is wrong, the host's.
    pub fn run(&self) -> Result<Duration> {
        let start = Instant::now();
        let reported = self
            .queue
            .launch(&self.kernel, &[&self.frame.value(), &self.counts], self.items, self.group)?
            .duration()?;
        Ok(if self.honest_events { reported } else { start.elapsed() })
    }

    /// The counts of the last run.
    pub fn counts(&self) -> Result<Vec<u32>> {
        let mut counts = vec![0; self.counts.size() / 4];
        self.queue.read(&self.counts, &mut counts)?;
        Ok(counts)
    }
}
