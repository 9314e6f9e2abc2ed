//! Keeping a reference orbit on the device that suits the view, without ever waiting for one.

use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use crate::engine::ZoomTarget;
use crate::fractal::{Grid, Iteration, OrbitPlan, Real, Reference, Scene, Tables, View};
use crate::job::{Job, Mode};
use anyhow::{Result, anyhow};
use cardioid::cl;

/// What making a reference cost.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timing {
    /// Iterating the orbit.
    pub reference: Duration,
    /// Building the skip table, and copying both to the device.
    pub table: Duration,
}

/// A reference orbit and its skip table, on the device.
pub struct Uploaded {
    pub plan: OrbitPlan,
    pub points: cl::Buffer,
    pub skips: cl::Buffer,
    pub timing: Timing,
    pub orbit_end: u32,
    pub leaves: u32,
}

impl Uploaded {
    fn make<R: Real>(context: &cl::Context, plan: OrbitPlan, cancel: &AtomicBool) -> Result<Self> {
        let start = Instant::now();
        let reference = Reference::compute(plan, cancel).ok_or_else(|| anyhow!("cancelled"))?;
        let computed = Instant::now();
        let tables = Tables::<R>::new(&reference);
        let (points, skips) = (
            cl::Buffer::from_slice(context, &tables.points)?,
            cl::Buffer::from_slice(context, &tables.skips)?,
        );
        let timing = Timing { reference: computed - start, table: computed.elapsed() };
        Ok(Self {
            plan: reference.plan,
            points,
            skips,
            timing,
            orbit_end: tables.points.len() as u32 - 1,
            leaves: tables.skips.len() as u32 / 2,
        })
    }
}

/// The orbit in use, and the one on its way.
pub struct References {
    context: cl::Context,
    mode: Mode,
    double: bool,
    pub current: Option<Uploaded>,
    coming: Option<Job<Uploaded>>,
    coming_plan: Option<OrbitPlan>,
    /// Changes when offsets from the last orbit stop meaning anything.
    pub generation: u64,
    /// If set, the orbit depends on this and the view alone, and not on earlier views.
    pub fixed_plan: Option<OrbitPlan>,
}

impl References {
    pub fn new(context: &cl::Context, mode: Mode) -> Self {
        Self {
            context: context.clone(),
            mode,
            double: false,
            current: None,
            coming: None,
            coming_plan: None,
            generation: 0,
            fixed_plan: None,
        }
    }

    /// Whether a worker is computing an orbit.
    pub fn is_busy(&self) -> bool {
        self.coming.is_some()
    }

    /// Forgets every orbit.
    pub fn clear(&mut self) {
        (self.current, self.coming, self.coming_plan) = (None, None, None);
    }

    /// Starts whatever `scene` and `target` will need, and says whether `current` suits `scene` now.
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
        let limit = scene.limit();
        let serves =
            |plan: &OrbitPlan, further: f64| plan.limit >= limit && plan.covers(grid, further, double);
        self.collect(|plan| serves(plan, 0.0))?;
        if let Some(plan) = self.fixed_plan.as_ref().map(|fixed| fixed.or_own(grid, limit, double)) {
            let ready =
                |this: &Self| this.current.as_ref().is_some_and(|current| current.plan.includes(&plan));
            if !ready(self) && self.coming_plan.as_ref() != Some(&plan) {
                self.start(plan.clone());
                self.collect(|_| true)?;
            }
            return Ok(ready(self));
        }

        // An orbit for half as deep again is started when a quarter more is no longer covered.
        let step = grid.wide_step.log2();
        let to_end = target
            .and_then(|target| target.end.as_ref())
            .map(|end| step - View { size: grid.size, ..end.view.clone() }.grid().wide_step.log2());
        let ahead = |share: f64| {
            target.map_or(0.0, |_| (share * (200.0 - step)).min(to_end.unwrap_or(f64::INFINITY)).max(0.0))
        };
        let current = self.current.as_ref().map(|current| &current.plan);
        let on_its_way = self.coming_plan.as_ref().is_some_and(|plan| serves(plan, 0.0));
        if !on_its_way && !current.is_some_and(|plan| serves(plan, ahead(0.25))) {
            let mut plan = OrbitPlan::new(grid, limit);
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
            } else if let Some(short) = current.filter(|plan| plan.covers(grid, 0.0, double)) {
                plan = OrbitPlan { limit, ..short.clone() }; // The same orbit, longer.
            }
            self.start(plan);
            self.collect(|_| true)?;
        }
        Ok(self.current.as_ref().is_some_and(|current| serves(&current.plan, 0.0)))
    }

    fn start(&mut self, plan: OrbitPlan) {
        let (context, double) = (self.context.clone(), self.double);
        self.coming_plan = Some(plan.clone());
        self.coming = Some(Job::start(&self.mode, move |cancel| {
            if double {
                Uploaded::make::<f64>(&context, plan, cancel)
            } else {
                Uploaded::make::<f32>(&context, plan, cancel)
            }
        }));
    }

    /// Takes a finished orbit into use, if it is still `wanted`.
    fn collect(&mut self, wanted: impl Fn(&OrbitPlan) -> bool) -> Result<()> {
        let Some(result) = Job::take(&mut self.coming) else { return Ok(()) };
        self.coming_plan = None;
        let new = result?;
        if wanted(&new.plan) {
            let extends = |old: &Uploaded| new.plan.includes(&old.plan);
            self.generation += u64::from(!self.current.as_ref().is_some_and(extends));
            self.current = Some(new);
        }
        Ok(())
    }
}
