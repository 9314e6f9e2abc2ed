//! Keeping a reference orbit on the device that suits the view, without ever waiting for one.

use std::sync::Arc;

use anyhow::Result;
use cardioid::cl;

use super::uploaded::{PAGES, Uploaded};
use crate::engine::ZoomTarget;
use crate::engine::orbits::{OrbitRequest, Progress, Reuse, most_steps};
use crate::fractal::{Arithmetic, Grid, Iteration, OrbitPlan, Scene, View};
use crate::job::{Job, Mode};

/// A zoom gets its next orbit early. At 1e100, say, the orbit in use must also serve for 1e140. If it
/// does not, one for 1e180 is started. These are the two distances, as shares for `doublings_ahead`.
const MUST_LAST: f64 = 0.25;
const PLANNED_AHEAD: f64 = 0.5;

/// The orbit in use, and the one on its way.
pub struct References {
    context: cl::Context,
    mode: Mode,
    double: bool,
    pub current: Option<Uploaded>,
    coming: Option<Job<Uploaded>>,
    request: Option<OrbitRequest>,
    /// Goes up when a different orbit comes into use.
    /// Saved samples are offsets from the old one, and must start again.
    pub generation: u64,
    /// A video's one orbit.
    /// A view that it cannot serve gets an orbit of its own, so no frame depends on earlier ones.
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

    /// The orbit that pixels in `arithmetic` follow. Direct iteration has none.
    pub fn orbit_for(&self, arithmetic: Arithmetic) -> Option<&Uploaded> {
        self.current.as_ref().filter(|_| arithmetic.perturbed)
    }

    /// Whether that orbit is in several buffers, which takes other kernels.
    pub fn is_paged(&self, arithmetic: Arithmetic) -> bool {
        self.orbit_for(arithmetic).is_some_and(|orbit| orbit.pages.len() > 1)
    }

    pub fn current_plan(&self) -> Option<&OrbitPlan> {
        self.current.as_ref().map(|current| &current.plan)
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
    /// `scene` can be iterated now: either the orbit in use serves it, or its `arithmetic` needs none.
    pub fn prepare(
        &mut self,
        scene: &Scene,
        grid: &Grid,
        target: Option<&ZoomTarget>,
        arithmetic: Arithmetic,
    ) -> Result<bool> {
        let Arithmetic { perturbed: true, double, .. } = arithmetic else { return Ok(true) };
        if self.double != double {
            self.double = double;
            self.clear();
        }
        let (limit, formula) = (scene.limit(), &scene.formula);
        let serves = |plan: &OrbitPlan| plan.serves(formula, grid, limit, double);
        self.collect(serves)?;
        if let Some(fixed) = &self.fixed_plan {
            let plan = fixed.or_own(formula, grid, limit, double);
            return self.prepare_exactly(&plan);
        }

        let further = target.map_or(0.0, |target| doublings_ahead(grid, target, MUST_LAST));
        let lasts = |plan: &OrbitPlan| plan.limit >= limit && plan.covers(formula, grid, further, double);
        if !self.coming_plan().is_some_and(serves) && !self.current_plan().is_some_and(lasts) {
            match target {
                Some(target) => self.start(plan_for_zoom(scene, grid, target, double), Reuse::Same),
                None => self.start_without_zoom(scene, grid),
            }
            self.collect(|_| true)?;
        }
        Ok(self.current_plan().is_some_and(serves))
    }

    /// Starts the orbit of `plan` unless it is in use or on its way. Returns whether it is in use.
    fn prepare_exactly(&mut self, plan: &OrbitPlan) -> Result<bool> {
        let is_in_use = |this: &Self| this.current_plan().is_some_and(|current| current.includes(plan));
        if !is_in_use(self) && self.coming_plan() != Some(plan) {
            self.start(plan.clone(), Reuse::Same);
            self.collect(|_| true)?;
        }
        Ok(is_in_use(self))
    }

    /// Starts an orbit for `scene` alone.
    fn start_without_zoom(&mut self, scene: &Scene, grid: &Grid) {
        let (limit, double) = (scene.limit(), self.double);
        let plan = match self.current_plan() {
            // Only the limit has risen, so the same orbit is made longer.
            Some(short) if short.covers(&scene.formula, grid, 0.0, double) => {
                OrbitPlan { limit, ..short.clone() }
            }
            _ => OrbitPlan::new(&scene.formula, grid, limit),
        };
        // An earlier zoom to this place may have left an orbit with another plan on the disk. The viewer
        // can use that one, but a file must not depend on earlier runs.
        let reuse = if self.mode.is_interactive() {
            let (formula, grid) = (scene.formula.clone(), grid.clone());
            Reuse::Any(Arc::new(move |plan: &OrbitPlan| plan.serves(&formula, &grid, limit, double)))
        } else {
            Reuse::Same
        };
        self.start(plan, reuse);
    }

    fn start(&mut self, plan: OrbitPlan, reuse: Reuse) {
        let (context, double, page_bytes) = (self.context.clone(), self.double, self.page_bytes);
        let device = Some((context.device().info(), PAGES as u64 * page_bytes));
        let most = if double {
            most_steps::<f64>(plan.limit, device)
        } else {
            most_steps::<f32>(plan.limit, device)
        };
        let request = OrbitRequest::new(plan, most, if self.stores { reuse } else { Reuse::Never });
        self.request = Some(request.clone());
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
            let is_same_orbit = self.current_plan().is_some_and(|old| new.plan.includes(old));
            if !is_same_orbit {
                self.generation += 1;
            }
            self.current = Some(new);
        }
        Ok(())
    }
}

/// How many doublings a zoom looks ahead: a `share` of its depth so far, but not beyond its end. The
/// depth is counted with 200 doublings added, so that a shallow zoom looks well ahead too.
fn doublings_ahead(grid: &Grid, target: &ZoomTarget, share: f64) -> f64 {
    let log2_step = grid.wide_step.log2();
    let to_end = match &target.end {
        Some(end) => log2_step - View { size: grid.size, ..end.view.clone() }.grid().wide_step.log2(),
        None => f64::INFINITY,
    };
    (share * (200.0 - log2_step)).min(to_end).max(0.0)
}

/// The plan of an orbit that serves `scene`, and a good part of the zoom from there to `target`.
fn plan_for_zoom(scene: &Scene, grid: &Grid, target: &ZoomTarget, double: bool) -> OrbitPlan {
    let (limit, ahead) = (scene.limit(), doublings_ahead(grid, target, PLANNED_AHEAD));
    let later_depth = scene.view.zoom.log10() + ahead * std::f64::consts::LOG10_2;
    let given_limit = target.end.as_ref().unwrap_or(scene).iteration.limit;
    let later_limit = given_limit.unwrap_or_else(|| Iteration::automatic_limit(later_depth));

    let mut plan = OrbitPlan::new(&scene.formula, grid, limit.max(later_limit));
    plan.log2_step -= ahead;
    // The target's own orbit lasts longest, but it may be too far from this view to serve it.
    let at_target = OrbitPlan { point: target.point.clone(), ..plan.clone() };
    if at_target.serves(&scene.formula, grid, limit, double) { at_target } else { plan }
}
