//! Spending a frame's time: pixels' centres first, then one jittered sample after another.

use std::time::{Duration, Instant};

use super::{Renderer, Stage};
use crate::Result;
use crate::fractal::random::JITTER_TILE;
use crate::fractal::{Rung, Scene};
use crate::render::field::area;
use crate::render::kernels::{Common, Iterating, Tuning};
use crate::render::layout::state_size;
use crate::render::pace::Pace;
use crate::render::sweep::Task;

impl Renderer {
    /// Launches slices until `deadline`. Returns the exact share of finished pixels of a view that
    /// has just `moved` and is still unfinished.
    pub(super) fn work_until(
        &mut self,
        deadline: Instant,
        common: &Common,
        kernels: &Iterating,
        (frame, rung): (&[u8], Rung),
        scene: &Scene,
        moved: bool,
    ) -> Result<Option<f64>> {
        let longest = Duration::from_millis(10);
        let start = Instant::now();
        let reference = self.references.current.as_ref().filter(|_| rung.perturbed);
        if reference.is_some()
            && std::mem::replace(&mut self.generation, self.references.generation) != self.generation
        {
            for field in [&self.field, &self.spare].into_iter().filter(|field| area(field.size) > 0) {
                common.forget_orbits.launch(&self.queue, &[&field.size, &field.progress], field.size)?;
            }
            self.sweep.restart(self.sweep.stride);
        }
        // On a small CPU, moving the picture and computing the next orbit can leave no time at all.
        if moved && self.live && self.references.is_busy() {
            self.queue.finish()?;
            if start.elapsed() > deadline.saturating_duration_since(Instant::now()) {
                return Ok(None);
            }
        }
        let width = Tuning::of(self.queue.context().device()).width();
        let pace = self.paces.entry(rung).or_insert_with(|| Pace::new(width));
        let task = Task {
            field: &self.field,
            common,
            kernels,
            frame,
            limit: scene.view.limit(),
            reference,
            jitter: None,
        };
        let least = deadline.saturating_duration_since(start).min(longest).max(Duration::from_millis(2)) / 4;
        loop {
            let slice = deadline.saturating_duration_since(Instant::now()).clamp(least, longest);
            match self.stage {
                Stage::Fused(_) => break,
                // Anti-aliasing waits for a view that has stopped.
                Stage::Between if self.shading.samples.max(1) >= scene.samples || (moved && self.live) => {
                    break;
                }
                Stage::Between => {
                    if self.shading.samples == 0 {
                        self.shading.accumulate(common, &self.field)?;
                    }
                    self.spare.reshape(self.queue.context(), self.field.size, state_size(rung))?;
                    self.spare.blank(&self.queue, common)?;
                    common.jitter.launch(
                        &self.queue,
                        &[&self.shading.samples, &self.jitter],
                        [JITTER_TILE as u32; 2],
                    )?;
                    self.sweep.restart(1);
                    self.stage = Stage::Jittered;
                }
                Stage::Jittered => {
                    self.sweep.slice(
                        &Task { field: &self.spare, jitter: Some(&self.jitter), ..task },
                        pace,
                        slice,
                    )?;
                    if self.sweep.done {
                        self.shading.accumulate(common, &self.spare)?;
                        self.stage = Stage::Between;
                    }
                }
                Stage::Centres => {
                    let before = Instant::now();
                    self.sweep.slice(&task, pace, slice)?;
                    self.spent += before.elapsed();
                    if self.sweep.done {
                        (self.stage, self.whole_time) = (Stage::Between, self.spent / 2);
                    }
                }
            }
            if Instant::now() + least > deadline {
                break;
            }
        }
        if !(moved && self.live && matches!(self.stage, Stage::Centres)) {
            return Ok(None);
        }
        // The next view starts on the lattice that this one had time for.
        let finished = 1.0 - f64::from(self.sweep.count_unfinished(&task)?) / area(self.field.size) as f64;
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
