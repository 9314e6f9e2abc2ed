//! Keeping a reference orbit on the device that suits the view, without ever waiting for one.

use std::sync::Arc;

use anyhow::Result;
use cardioid::cl;

use super::uploaded::{PAGES, Uploaded};
use crate::engine::ZoomTarget;
use crate::engine::orbits::{OrbitRequest, Progress, Reuse, most_steps};
use crate::fractal::{Grid, Iteration, OrbitPlan, Scene, View};
use crate::job::{Job, Mode};

/// The orbit in use, and the one on its way.
pub struct References {
    context: cl::Context,
    mode: Mode,
    double: bool,
    pub current: Option<Uploaded>,
    coming: Option<Job<Uploaded>>,
    request: Option<OrbitRequest>,
    /// Goes up when a different orbit comes into use. Saved samples are offsets from the old one, and must
    /// start again.
    pub generation: u64,
    /// A video's one orbit. A view that it cannot serve gets an orbit of its own, so no frame depends on
    /// earlier ones.
    pub fixed_plan: Option<OrbitPlan>,
    /// Whether orbits are kept on the disk.
    pub stores: bool,
    /// The size of the largest buffer to use. A longer orbit is split into several.
    pub page_bytes: u64,
}

impl References {
    pub fn new(context: &cl::Context, mode: Mode) -> Self {
        Self {
            context: context.clone(),
            mode,
            double: false,
            current: None,
            coming: None,
            request: None,
            generation: 0,
            fixed_plan: None,
            stores: true,
            page_bytes: context.device().info().max_buffer,
        }
    }

    /// Whether a worker is computing an orbit.
    #[cfg(test)]
    pub fn is_busy(&self) -> bool {
        self.coming.is_some()
    }

    fn coming_plan(&self) -> Option<&OrbitPlan> {
        self.request.as_ref().map(|request| &request.plan)
    }

    pub fn progress(&self) -> Option<Progress> {
        self.request.as_ref()?.progress()
    }

    /// Forgets every orbit.
    pub fn clear(&mut self) {
        (self.current, self.coming, self.request) = (None, None, None);
    }

    /// Starts computing the orbit that `scene` needs, or that a zoom to `target` soon will. Returns whether
    /// the orbit in use serves `scene` now.
    pub fn prepare(
        &mut self,
        scene: &Scene,
        grid: &Grid,
        target: Option<&ZoomTarget>,
        double: bool,
    ) -> Result<bool> {
        if std::mem::replace(&mut self.double, double) != double {
            self.clear();
        }
        let (limit, formula) = (scene.limit(), &scene.formula);
        let serves = |plan: &OrbitPlan, further: f64| {
            plan.limit >= limit && plan.covers(formula, grid, further, double)
        };
        self.collect(|plan| serves(plan, 0.0))?;
        if let Some(plan) = self.fixed_plan.as_ref().map(|fixed| fixed.or_own(formula, grid, limit, double)) {
            let ready =
                |this: &Self| this.current.as_ref().is_some_and(|current| current.plan.includes(&plan));
            if !ready(self) && self.coming_plan() != Some(&plan) {
                self.start(plan.clone(), Reuse::Same);
                self.collect(|_| true)?;
            }
            return Ok(ready(self));
        }

        // A zoom gets its next orbit early. At 1e100, say, the orbit in use must also serve for 1e140.
        // If it does not, one for 1e180 is started.
        let step = grid.wide_step.log2();
        let to_end = target
            .and_then(|target| target.end.as_ref())
            .map(|end| step - View { size: grid.size, ..end.view.clone() }.grid().wide_step.log2());
        let ahead = |share: f64| {
            target.map_or(0.0, |_| (share * (200.0 - step)).min(to_end.unwrap_or(f64::INFINITY)).max(0.0))
        };
        let current = self.current.as_ref().map(|current| &current.plan);
        let on_its_way = self.coming_plan().is_some_and(|plan| serves(plan, 0.0));
        if !on_its_way && !current.is_some_and(|plan| serves(plan, ahead(0.25))) {
            let mut plan = OrbitPlan::new(formula, grid, limit);
            if let Some(target) = target {
                let last = target.end.as_ref().map_or(scene.iteration.limit, |end| end.iteration.limit);
                let later = last.unwrap_or_else(|| {
                    Iteration::automatic_limit(
                        scene.view.zoom.log10() + ahead(0.5) * std::f64::consts::LOG10_2,
                    )
                });
                let ahead_plan = OrbitPlan {
                    point: target.point.clone(),
                    log2_step: step - ahead(0.5),
                    limit: limit.max(later),
                    ..plan.clone()
                };
                plan = if serves(&ahead_plan, 0.0) {
                    ahead_plan
                } else {
                    OrbitPlan { point: plan.point, ..ahead_plan }
                };
            } else if let Some(short) = current.filter(|plan| plan.covers(formula, grid, 0.0, double)) {
                plan = OrbitPlan { limit, ..short.clone() }; // The same orbit, longer.
            }
            // A place that was reached by zooming has left an orbit with another plan.
            let (grid, is_watched) = (grid.clone(), self.mode.is_interactive() && target.is_none());
            let formula = formula.clone();
            let serves =
                move |plan: &OrbitPlan| plan.limit >= limit && plan.covers(&formula, &grid, 0.0, double);
            self.start(plan, if is_watched { Reuse::Any(Arc::new(serves)) } else { Reuse::Same });
            self.collect(|_| true)?;
        }
        Ok(self.current.as_ref().is_some_and(|current| serves(&current.plan, 0.0)))
    }

    fn start(&mut self, plan: OrbitPlan, reuse: Reuse) {
        let (context, double, page_bytes) = (self.context.clone(), self.double, self.page_bytes);
        let device = Some((context.device().info(), PAGES as u64 * page_bytes));
        let most = if double {
            most_steps::<f64>(plan.limit, device)
        } else {
            most_steps::<f32>(plan.limit, device)
        };
        let request = self
            .request
            .insert(OrbitRequest::new(plan, most, if self.stores { reuse } else { Reuse::Never }))
            .clone();
        let make = if double { Uploaded::make::<f64> } else { Uploaded::make::<f32> };
        self.coming =
            Some(Job::start(&self.mode, move |cancel| make(&context, &request, page_bytes, cancel)));
    }

    /// Takes a finished orbit into use, if it is still `wanted`.
    fn collect(&mut self, wanted: impl Fn(&OrbitPlan) -> bool) -> Result<()> {
        let Some(result) = Job::take(&mut self.coming) else { return Ok(()) };
        self.request = None;
        let new = result?;
        if wanted(&new.plan) {
            let extends = |old: &Uploaded| new.plan.includes(&old.plan);
            self.generation += u64::from(!self.current.as_ref().is_some_and(extends));
            self.current = Some(new);
        }
        Ok(())
    }
}
