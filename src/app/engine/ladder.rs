//! The kernels that the benchmark compares. Each writes the counts of a whole picture.

use std::time::Duration;

use super::field::area;
use super::kernels::Tuning;
use super::{layout, source};
use crate::cl::Bytes;
use crate::fractal::{Rung, Scene};
use crate::{Result, cl};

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
pub struct Contender {
    queue: cl::Queue,
    kernel: cl::Kernel,
    frame: Vec<u8>,
    counts: cl::Buffer,
    items: [u32; 2],
    group: Option<[u32; 2]>,
}

impl Contender {
    /// Builds the kernel and allocates its output.
    pub fn new(queue: &cl::Queue, scene: &Scene, variant: Variant, rung: Rung, group: Group) -> Result<Self> {
        let (context, [width, height]) = (queue.context(), scene.size);
        let tuning = Tuning::of(context.device());
        let (file, name, items) = match variant {
            Variant::Plain => ("plain.cl", "plain", scene.size),
            Variant::GridStride => ("plain.cl", "grid_stride", [32 * 16; 2]),
            Variant::NoShortcuts | Variant::Tuned => {
                ("iterate.cl", "tuned", [width.div_ceil(tuning.lanes(rung)), height])
            }
        };
        // Not through the cache, whose entry would have the driver compile the file's other kernels too.
        let options = tuning.options(rung, variant != Variant::NoShortcuts);
        let kernel = cl::Program::build(context, &source::engine(file), &options)?.kernel(name)?;
        let group = match group {
            _ if variant == Variant::GridStride => Some([16, 16]),
            Group::Tuned => Some(tuning.tile()),
            Group::Driver => None,
            Group::Square(side) => Some([side, side]),
        };
        let frame = layout::frame(&scene.view, &scene.grid(), 0, rung.double, None);
        let counts = cl::Buffer::new(context, 4 * area(scene.size))?;
        queue.clear(&counts)?;
        Ok(Self { queue: queue.clone(), kernel, frame, counts, items, group })
    }

    /// Runs it, and returns the device's time.
    pub fn run(&self) -> Result<Duration> {
        self.queue
            .launch(&self.kernel, &[&Bytes(&self.frame), &self.counts], self.items, self.group)?
            .duration()
    }

    /// The counts of the last run.
    pub fn counts(&self) -> Result<Vec<u32>> {
        let mut counts = vec![0; self.counts.size() / 4];
        self.queue.read(&self.counts, &mut counts)?;
        Ok(counts)
    }
}
