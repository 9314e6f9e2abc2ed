//! A new scene: what can be kept from the last one, and whether one launch will do.

use std::time::Duration;

use anyhow::Result;

use super::{DeviceEngine, Shown, Speed, Stage, area};

impl DeviceEngine {
    /// The stage for one launch, if that is sure to be short, or likely to be and never very long.
    pub(super) fn whole_stage(&self, new: &Shown, speed: Speed, time: Duration) -> Option<Stage> {
        let Shown { scene, arithmetic, kernels, .. } = new;
        let steps_per_second = if arithmetic.double { speed.double } else { speed.single } / 8.0;
        let steps = area(scene.view.size) as f64 * f64::from(scene.limit());
        let steps = if arithmetic.distance { 3.0 * steps } else { steps };
        let worst = Duration::from_secs_f64((steps / steps_per_second).min(1e6));
        // On a CPU, moving and filling stand-ins would itself take about `time`.
        let affordable = if kernels.tuning.is_gpu() { time } else { 2 * time };
        let sure = worst < time;
        let likely = worst < (15 * time).min(Duration::from_millis(500)) && self.whole_time < affordable;
        let possible = !arithmetic.perturbed && scene.limit() <= kernels.tuning.max_steps();
        let timed = !(sure && kernels.tuning.is_gpu());
        (self.interactive && possible && (sure || likely)).then_some(Stage::Whole { timed })
    }

    /// Carries what is known of `old` over to `new`. If little is, it takes the `whole` stage.
    pub(super) fn carry_over(&mut self, old: Option<Shown>, new: Shown, whole: Option<Stage>) -> Result<()> {
        let (context, kernels) = (self.queue.context(), &new.kernels.field);
        let size = [new.scene.view.size[0], new.rows.len() as u32];
        self.shading.restart(context, &new.scene)?;

        // A whole picture that was never painted has left nothing in the field.
        let stage = std::mem::replace(&mut self.stage, Stage::Centres);
        let old = old.filter(|_| self.interactive && !matches!(stage, Stage::Whole { .. }));
        // Cells with distances have another size.
        let old = old.filter(|old| old.arithmetic.distance == new.arithmetic.distance);
        let mapping = old.as_ref().and_then(|old| new.grid.mapping_to(&old.grid));
        let same_rules = old.as_ref().is_some_and(|old| {
            old.arithmetic == new.arithmetic
                && old.scene.iteration.escape_radius == new.scene.iteration.escape_radius
        });
        let shift = mapping.filter(|mapping| mapping.aligned && same_rules).map(|mapping| mapping.shift);
        let (limit, old_limit) = (new.scene.limit(), old.as_ref().map_or(0, |old| old.scene.limit()));
        if limit < old_limit {
            kernels.lower_limit(&self.field, limit)?;
        }
        if shift == Some([0.0; 2]) && size == self.field.size {
            if stage != Stage::Centres && limit <= old_limit {
                self.stage = Stage::Between;
            }
        } else if let Some(whole) = whole.filter(|_| shift.is_none()) {
            self.field.reshape(context, size, new.arithmetic)?;
            self.stage = whole;
        } else if old.is_some() {
            self.spare.reshape(context, size, new.arithmetic)?;
            match shift {
                Some(by) => kernels.shift(&self.field, &self.spare, by)?,
                None => kernels.reproject(&self.field, &self.spare, mapping)?,
            };
            std::mem::swap(&mut self.field, &mut self.spare);
        } else {
            self.field.reshape(context, size, new.arithmetic)?;
            kernels.blank(&self.field)?;
        }
        // Only a view computed from nothing tells how long a whole one takes.
        self.spent = if shift.is_some() { self.whole_time } else { Duration::ZERO };
        self.worklist.restart(if self.interactive { self.coarsest } else { 1 });
        self.shown = Some(new);
        Ok(())
    }
}
