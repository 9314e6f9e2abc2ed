//! The sweep that finishes a field's pixels, a slice at a time.

use std::time::{Duration, Instant};

use super::field::{Field, area, reserve};
use super::kernels::{Common, Iterating, Tuning};
use super::pace::Pace;
use super::references::Uploaded;
use crate::cl::{Arg, Bytes};
use crate::{Result, cl};

/// What a sweep works on, and with.
pub(super) struct Task<'a> {
    pub field: &'a Field,
    pub common: &'a Common,
    pub kernels: &'a Iterating,
    pub frame: &'a [u8],
    pub limit: u32,
    pub reference: Option<&'a Uploaded>,
    pub jitter: Option<&'a cl::Buffer>,
}

/// Goes over a field's unfinished pixels in rounds, from a coarse lattice to every pixel.
pub(super) struct Sweep {
    queue: cl::Queue,
    list: cl::Buffer,
    /// Running totals on the device, of pixels listed and of work, and their last values.
    tally: cl::Buffer,
    totals: [u32; 2],
    pub stride: u32,
    pub phase: [u32; 2],
    /// The pixels listed when this lattice was opened, and the rounds on it since.
    opened: Option<(u32, u32)>,
    listed: u32,
    taken: u32,
    pub done: bool,
    /// Steps taken in all, as estimated from the tally.
    pub work: f64,
}

/// Work items in a row of a list's grid. Some drivers compile again for a long dimension.
const ROW: u32 = 4096;

impl Sweep {
    pub fn new(queue: &cl::Queue) -> Result<Self> {
        let (list, tally) =
            (cl::Buffer::new(queue.context(), 16)?, cl::Buffer::from_slice(queue.context(), &[0_u32; 2])?);
        Ok(Self {
            queue: queue.clone(),
            list,
            tally,
            totals: [0; 2],
            stride: 1,
            phase: [0; 2],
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
        self.phase = [(self.phase[0] + 37) % 256, (self.phase[1] + 23 + self.phase[0] % 2) % 256];
        (self.stride, self.opened, self.listed, self.taken, self.done) = (stride, None, 0, 0, false);
    }

    /// The share of the field's pixels known to be finished. It lags by up to a round.
    pub fn finished_share(&self, size: [u32; 2]) -> f64 {
        let lattice = 1.0 / f64::from(self.stride * self.stride);
        match self.opened {
            _ if self.done => 1.0,
            Some(_) => (lattice - f64::from(self.listed) / area(size) as f64).max(0.0),
            None => 0.0,
        }
    }

    /// Counts the field's unfinished pixels. The round in progress is then begun again.
    pub fn count_unfinished(&mut self, task: &Task) -> Result<u32> {
        let stride = std::mem::replace(&mut self.stride, 1);
        self.enlist(task)?;
        let unfinished = self.listed;
        self.stride = stride;
        self.enlist(task)?;
        Ok(unfinished)
    }

    /// Makes one launch of up to about `time`, unless every pixel turns out to be finished.
    pub fn slice(&mut self, task: &Task, pace: &mut Pace, time: Duration) -> Result<()> {
        while self.taken == self.listed {
            self.enlist(task)?;
            let (opened, rounds) = self.opened.get_or_insert((self.listed, 0));
            *rounds += 1;
            // A few slow pixels do not hold up the finer lattices.
            if self.stride > 1 && (self.listed <= *opened / 4 || *rounds > 24) {
                (self.stride, self.opened, self.listed) = (self.stride / 2, None, 0);
            } else if self.listed == 0 {
                self.done = true;
                return Ok(());
            }
        }

        let (pixels, budget) = pace.plan(self.listed - self.taken, task.limit, time);
        let (frame, Field { cells, progress, states, .. }) = (Bytes(task.frame), task.field);
        let mut args: Vec<&dyn Arg> = vec![
            &frame,
            &self.list,
            &self.taken,
            &pixels,
            &budget,
            &task.jitter,
            cells,
            progress,
            states,
            &self.tally,
        ];
        if let Some(reference) = task.reference {
            args.extend([&reference.points as &dyn Arg, &reference.skips]);
        }
        let items = pixels.div_ceil(task.kernels.lanes);
        let start = Instant::now();
        let launch =
            task.kernels.iterate.launch(&self.queue, &args, [items.min(ROW), items.div_ceil(ROW)])?;
        let reporters = items.div_ceil(Tuning::of(self.queue.context().device()).sample_every());
        let work = f64::from(self.read_tally()?[1]) / f64::from(reporters) * f64::from(pixels);
        let measured =
            Some(launch.duration()?).filter(|time| !time.is_zero()).unwrap_or_else(|| start.elapsed());
        log::trace!(
            "stride {}: {pixels} of {} pixels, budget {budget}, {work:.2e} steps, {measured:?}",
            self.stride,
            self.listed
        );
        pace.learn(pixels, work, time, measured);
        self.taken += pixels;
        self.work += work;
        Ok(())
    }

    fn enlist(&mut self, task: &Task) -> Result<()> {
        let Field { size, progress, .. } = task.field;
        reserve(self.queue.context(), &mut self.list, 4 * area(*size))?;
        let tiles = [size[0].div_ceil(8 * self.stride), size[1].div_ceil(4 * self.stride)];
        let scatter = coprime_near_golden_section(tiles[0] * tiles[1]);
        let args: [&dyn Arg; 10] = [
            size,
            &self.stride,
            &self.phase,
            &tiles,
            &scatter,
            &task.limit,
            progress,
            &self.list,
            &self.tally,
            &self.totals[0],
        ];
        task.common.enlist.launch(&self.queue, &args, tiles)?;
        (self.listed, self.taken) = (self.read_tally()?[0], 0);
        Ok(())
    }

    /// Waits for the queue, and returns what the totals have gained.
    fn read_tally(&mut self) -> Result<[u32; 2]> {
        let before = self.totals;
        self.queue.read_as("tally", &self.tally, &mut self.totals)?;
        Ok([0, 1].map(|index| self.totals[index].wrapping_sub(before[index])))
    }
}

/// A step that visits all of `count` places, each far from the last few.
fn coprime_near_golden_section(count: u32) -> u32 {
    fn gcd(a: u32, b: u32) -> u32 {
        if b == 0 { a } else { gcd(b, a % b) }
    }
    ((0.618 * f64::from(count)) as u32..).find(|&step| gcd(step, count) == 1).unwrap_or(1)
}
