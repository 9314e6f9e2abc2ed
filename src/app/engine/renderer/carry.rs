//! A new scene: what can be kept from the last one, and whether one launch will do.

use std::rc::Rc;
use std::time::Duration;

use super::{Renderer, Shown, Stage};
use crate::Result;
use crate::fractal::{Rung, Scene};
use crate::render::Speed;
use crate::render::field::{Field, area};
use crate::render::kernels::{Common, Iterating};
use crate::render::layout::state_size;

impl Renderer {
    /// Whether one launch is sure to be short, or likely to be and never very long.
    pub(super) fn is_cheap(&mut self, scene: &Scene, rung: Rung, speed: Speed, time: Duration) -> bool {
        if let Some(Ok(time)) = self.fused_launch.take().map(|launch| launch.duration()) {
            self.whole_time = time;
        }
        let steps_per_second = if rung.double { speed.double } else { speed.single } / 8.0;
        let worst = Duration::from_secs_f64(
            (area(scene.size) as f64 * f64::from(scene.view.limit()) / steps_per_second).min(1e6),
        );
        // On a CPU, moving and filling stand-ins would itself take about `time`.
        let affordable = if self.queue.context().device().info().is_cpu { 2 * time } else { time };
        let short = worst < time
            || (worst < (15 * time).min(Duration::from_millis(500)) && self.whole_time < affordable);
        self.live && !rung.perturbed && !scene.relief && short
    }

    /// Carries what is known over to a new scene.
    pub(super) fn show(&mut self, common: &Common, new: Shown, fusable: Option<Rc<Iterating>>) -> Result<()> {
        let context = self.queue.context();
        let (size, states) = ([new.scene.size[0], new.rows.len() as u32], state_size(new.rung));
        self.shading.table.set(context, new.scene.palette, new.scene.view.limit())?;
        (self.shading.relief, self.shading.samples) = (new.scene.relief, 0);

        // A fused frame that was never painted has left nothing in the field.
        let old = self.shown.take().filter(|_| self.live && !matches!(self.stage, Stage::Fused(_)));
        let mapping = old.as_ref().and_then(|old| new.grid.mapping_to(&old.grid));
        let same_rules = old.as_ref().is_some_and(|old| {
            old.rung == new.rung && old.scene.view.escape_radius == new.scene.view.escape_radius
        });
        let shift = mapping.filter(|mapping| mapping.aligned && same_rules).map(|mapping| mapping.shift);
        let stage = std::mem::replace(&mut self.stage, Stage::Centres);
        let (limit, old_limit) =
            (new.scene.view.limit(), old.as_ref().map_or(0, |old| old.scene.view.limit()));
        if limit < old_limit {
            let Field { size, progress, cells, .. } = &self.field;
            common.lower_limit.launch(&self.queue, &[size, &limit, progress, cells], *size)?;
        }
        if shift == Some([0.0; 2]) && size == self.field.size {
            if !matches!(stage, Stage::Centres) && limit <= old_limit {
                self.stage = Stage::Between;
            }
        } else if let Some(kernels) = fusable.filter(|_| shift.is_none()) {
            self.field.reshape(context, size, states)?;
            self.stage = Stage::Fused(kernels);
        } else if old.is_some() {
            self.spare.reshape(context, size, states)?;
            match shift {
                Some(by) => self.spare.shift(&self.queue, common, &self.field, by, states)?,
                None => self.spare.reproject(&self.queue, common, &self.field, mapping)?,
            }
            std::mem::swap(&mut self.field, &mut self.spare);
        } else {
            self.field.reshape(context, size, states)?;
            self.field.blank(&self.queue, common)?;
        }
        // Only a view computed from nothing tells how long a whole one takes.
        self.spent = if shift.is_some() { self.whole_time } else { Duration::ZERO };
        self.sweep.restart(if self.live { self.coarsest } else { 1 });
        self.shown = Some(new);
        Ok(())
    }
}
