//! The list of a field's unfinished pixels, and working through it a slice at a time.

use std::time::{Duration, Instant};

use anyhow::Result;
use cardioid::{cl, timeline};

use super::field::{Field, area, reserve};
use super::layout::Frame;
use super::pace::Pace;
use super::programs::Kernels;
use super::uploaded::Uploaded;
use crate::fractal::random::JITTER_TILE;

/// What a worklist works on, and with.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub field: &'a Field,
    pub kernels: &'a Kernels,
    pub frame: &'a Frame,
    pub limit: u32,
    pub reference: Option<&'a Uploaded>,
    /// Whether samples are taken at the worklist's offsets, and not at pixels' centres.
    pub jittered: bool,
}

/// Every `stride`th pixel each way, from `phase`.
#[derive(Clone, Copy)]
pub struct Lattice {
    pub stride: u32,
    pub phase: [u32; 2],
}

/// A part of the list, and the steps that each of its pixels may take.
#[derive(Clone, Copy, Default)]
pub struct Stretch {
    pub first: u32,
    pub pixels: u32,
    pub budget: u32,
    pub jittered: bool,
}

/// Goes over a field's unfinished pixels in rounds, from a coarse lattice to every pixel.
pub struct Worklist {
    queue: cl::Queue,
    pub list: cl::Buffer,
    /// The tile of offsets for a jittered sample.
    pub jitter: cl::Buffer,
    /// Running totals on the device, of pixels listed and of work, and their last values.
    pub tally: cl::Buffer,
    pub totals: [u32; 2],
    pub lattice: Lattice,
    /// The pixels listed when this lattice was opened, and the rounds on it since.
    opened: Option<(u32, u32)>,
    listed: u32,
    taken: u32,
    pub done: bool,
    /// Steps taken in all, as estimated from the tally.
    pub work: f64,
}

impl Worklist {
    pub fn new(queue: &cl::Queue) -> Result<Self> {
        let context = queue.context();
        Ok(Self {
            queue: queue.clone(),
            list: cl::Buffer::new(context, 16)?,
            jitter: cl::Buffer::new(context, JITTER_TILE * JITTER_TILE * size_of::<[f32; 2]>())?,
            tally: cl::Buffer::from_slice(context, &[0_u32; 2])?,
            totals: [0; 2],
            lattice: Lattice { stride: 1, phase: [0; 2] },
            opened: None,
            listed: 0,
            taken: 0,
            done: true,
            work: 0.0,
        })
    }

    /// Starts again at the lattice of `stride`, shifted to a new place.
    pub fn restart(&mut self, stride: u32) {
        // Odd steps visit every shift, and the carry between them mixes the two axes.
        let [x, y] = self.lattice.phase;
        self.lattice = Lattice { stride, phase: [(x + 37) % 256, (y + 23 + x % 2) % 256] };
        (self.opened, self.listed, self.taken, self.done) = (None, 0, 0, false);
    }

    /// The share of the field's pixels known to be finished. It lags by up to a round.
    pub fn finished_share(&self, size: [u32; 2]) -> f64 {
        let lattice = 1.0 / f64::from(self.lattice.stride.pow(2));
        match self.opened {
            _ if self.done => 1.0,
            Some(_) => (lattice - f64::from(self.listed) / area(size) as f64).max(0.0),
            None => 0.0,
        }
    }

    /// Counts the field's unfinished pixels. The round in progress is then begun again.
    pub fn count_unfinished(&mut self, task: &Task) -> Result<u32> {
        let unfinished = self.enlist(task, Lattice { stride: 1, ..self.lattice })?;
        self.enlist(task, self.lattice)?;
        Ok(unfinished)
    }

    /// Makes one launch of up to about `time`, unless every pixel turns out to be finished.
    pub fn slice(&mut self, task: &Task, pace: &mut Pace, time: Duration) -> Result<()> {
        while self.taken == self.listed {
            let listed = self.enlist(task, self.lattice)?;
            let (opened, rounds) = self.opened.get_or_insert((listed, 0));
            *rounds += 1;
            // A few slow pixels do not hold up the finer lattices.
            if self.lattice.stride > 1 && (listed <= *opened / 4 || *rounds > 24) {
                (self.lattice.stride, self.opened, self.listed) = (self.lattice.stride / 2, None, 0);
            } else if listed == 0 {
                self.done = true;
                return Ok(());
            }
        }

        let (pixels, budget) = pace.plan(self.listed - self.taken, task.limit, time);
        let (stretch, start) =
            (Stretch { first: self.taken, pixels, budget, jittered: task.jittered }, Instant::now());
        task.kernels.iteration.iterate(task.frame, task.field, self, stretch, task.reference)?;
        let reporters = task.kernels.iteration.items(pixels).div_ceil(task.kernels.tuning.sample_every());
        let work = f64::from(self.read_tally()?[1]) / f64::from(reporters) * f64::from(pixels);
        let taken = start.elapsed();
        log::trace!("{pixels} of {} pixels, budget {budget}, {work:.2e} steps, {taken:?}", self.listed);
        pace.learn(pixels, work, time, taken);
        self.taken += pixels;
        self.work += work;
        Ok(())
    }

    /// Begins a round on `lattice`, and returns how many pixels it has.
    fn enlist(&mut self, task: &Task, lattice: Lattice) -> Result<u32> {
        reserve(self.queue.context(), &mut self.list, 4 * area(task.field.size))?;
        task.kernels.field.enlist(task.field, lattice, task.limit, self)?;
        (self.listed, self.taken) = (self.read_tally()?[0], 0);
        Ok(self.listed)
    }

    /// Waits for the queue, and returns what the totals have gained.
    fn read_tally(&mut self) -> Result<[u32; 2]> {
        let before = self.totals;
        timeline::labelled("tally", || self.queue.read(&self.tally, &mut self.totals))?;
        Ok([0, 1].map(|index| self.totals[index].wrapping_sub(before[index])))
    }
}
