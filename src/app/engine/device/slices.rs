//! Spending a frame's time: pixels' centres first, then one jittered sample after another.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::worklist::Task;
use super::{DeviceEngine, Frame, Pace, Shown, Stage, area};

impl DeviceEngine {
    /// Launches slices until `deadline`. Returns the exact share of finished pixels of a view that
    /// has just `moved` and is still unfinished.
    pub(super) fn work_until(&mut self, deadline: Instant, moved: bool) -> Result<Option<f64>> {
        let Some(Shown { scene, rows, arithmetic, kernels, .. }) = &self.shown else { return Ok(None) };
        let (context, moved) = (self.queue.context(), moved && self.interactive);
        let longest = Duration::from_millis(10);
        let start = Instant::now();
        let reference = self.references.current.as_ref().filter(|_| arithmetic.perturbed);
        if reference.is_some()
            && std::mem::replace(&mut self.generation, self.references.generation) != self.generation
        {
            for field in [&self.field, &self.spare].into_iter().filter(|field| area(field.size) > 0) {
                kernels.field.forget_orbits(field)?;
            }
            self.worklist.restart(self.worklist.lattice.stride);
        }
        // On a small CPU, moving the picture and computing the next orbit can leave no time at all.
        if moved && self.references.is_busy() {
            self.queue.finish()?;
            if start.elapsed() > deadline.saturating_duration_since(Instant::now()) {
                return Ok(None);
            }
        }
        let new_pace = || Pace::new(kernels.tuning.width(), kernels.tuning.max_steps());
        let pace = self.paces.entry(*arithmetic).or_insert_with(new_pace);
        let frame = &Frame::new(scene, rows.start, *arithmetic, reference);
        let task =
            Task { field: &self.field, kernels, frame, limit: scene.limit(), reference, jittered: false };
        let least = deadline.saturating_duration_since(start).min(longest).max(Duration::from_millis(2)) / 4;
        loop {
            let slice = deadline.saturating_duration_since(Instant::now()).clamp(least, longest);
            match self.stage {
                Stage::Whole { .. } => break,
                // Anti-aliasing waits for a view that has stopped.
                Stage::Between if self.shading.samples.max(1) >= scene.colouring.samples || moved => {
                    break;
                }
                Stage::Between => {
                    if self.shading.samples == 0 {
                        self.shading.add(context, &kernels.field, &self.field)?;
                    }
                    self.spare.reshape(context, self.field.size, *arithmetic)?;
                    kernels.field.blank(&self.spare)?;
                    kernels.field.jitter(self.shading.samples, &self.worklist.jitter)?;
                    self.worklist.restart(1);
                    self.stage = Stage::Jittered;
                }
                Stage::Jittered => {
                    self.worklist.slice(&Task { field: &self.spare, jittered: true, ..task }, pace, slice)?;
                    if self.worklist.done {
                        self.shading.add(context, &kernels.field, &self.spare)?;
                        self.stage = Stage::Between;
                    }
                }
                Stage::Centres => {
                    let before = Instant::now();
                    self.worklist.slice(&task, pace, slice)?;
                    self.spent += before.elapsed();
                    if self.worklist.done {
                        (self.stage, self.whole_time) = (Stage::Between, self.spent / 2);
                    }
                }
            }
            if Instant::now() + least > deadline {
                break;
            }
        }
        if !(moved && self.stage == Stage::Centres) {
            return Ok(None);
        }
        // The next view starts on the lattice that this one had time for.
        let finished = 1.0 - f64::from(self.worklist.count_unfinished(&task)?) / area(self.field.size) as f64;
        let lattices = finished * f64::from(self.coarsest * self.coarsest);
        self.coarsest = if lattices < 0.75 {
            (2 * self.coarsest).min(64)
        } else if lattices > 6.0 {
            self.coarsest / 2
        } else {
            self.coarsest
        };
        Ok(Some(finished))
    }
}
