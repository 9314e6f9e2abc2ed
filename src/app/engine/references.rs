//! Keeping a reference orbit on the device that suits the view, without ever waiting for one.

use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use super::job::{Job, Waker};
use super::layout::Origin;
use crate::fractal::{Decimal, Deep, Grid, Plan, Real, Reference, View};
use crate::{Error, Result, cl};

/// Where a zoom is heading, so that its orbit can be ready in time.
#[derive(Clone, Debug)]
pub struct Aim {
    /// The point that stays still.
    pub point: [Decimal; 2],
    /// Where the zoom will end, if that is known.
    pub end: Option<View>,
}

/// What making a reference cost.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timing {
    /// Iterating the orbit.
    pub reference: Duration,
    /// Building the skip table, and copying both to the device.
    pub table: Duration,
}

/// A reference orbit and its skip table, on the device.
pub(super) struct Uploaded {
    pub plan: Plan,
    pub points: cl::Buffer,
    pub skips: cl::Buffer,
    pub timing: Timing,
    orbit_end: u32,
    leaves: u32,
}

impl Uploaded {
    fn make<R: Real>(context: &cl::Context, plan: Plan, cancel: &AtomicBool) -> Result<Self> {
        let start = Instant::now();
        let reference = Reference::compute(plan, cancel).ok_or_else(|| Error::Invalid("cancelled".into()))?;
        let computed = Instant::now();
        let deep = Deep::<R>::new(&reference);
        let (points, skips) =
            (cl::Buffer::from_slice(context, &deep.points)?, cl::Buffer::from_slice(context, &deep.skips)?);
        let timing = Timing { reference: computed - start, table: computed.elapsed() };
        Ok(Self {
            plan: reference.plan,
            points,
            skips,
            timing,
            orbit_end: deep.points.len() as u32 - 1,
            leaves: deep.skips.len() as u32 / 2,
        })
    }

    pub fn origin(&self) -> Origin<'_> {
        Origin { point: &self.plan.point, orbit_end: self.orbit_end, leaves: self.leaves }
    }
}

/// The orbit in use, and the one on its way.
pub(super) struct References {
    context: cl::Context,
    waker: Option<Waker>,
    double: bool,
    pub current: Option<Uploaded>,
    coming: Option<Job<Uploaded>>,
    coming_plan: Option<Plan>,
    /// Changes when offsets from the last orbit stop meaning anything.
    pub generation: u64,
    /// If set, the orbit depends on this and the view alone, and not on earlier views.
    pub pinned: Option<Plan>,
}

impl References {
    pub fn new(context: &cl::Context, waker: Option<Waker>) -> Self {
        Self {
            context: context.clone(),
            waker,
            double: false,
            current: None,
            coming: None,
            coming_plan: None,
            generation: 0,
            pinned: None,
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

    /// Starts whatever `view` and `aim` will need, and says whether `current` suits `view` now.
    pub fn prepare(&mut self, view: &View, grid: &Grid, aim: Option<&Aim>, double: bool) -> Result<bool> {
        if std::mem::replace(&mut self.double, double) != double {
            self.clear();
        }
        let limit = view.limit();
        let serves = |plan: &Plan, further: f64| plan.limit >= limit && plan.covers(grid, further, double);
        self.collect(|plan| serves(plan, 0.0))?;
        if let Some(plan) = self.pinned.as_ref().map(|pinned| pinned.or_own(grid, limit, double)) {
            if !self.current.as_ref().is_some_and(|current| current.plan.includes(&plan)) {
                self.order(plan);
                self.collect(|_| true)?;
            }
            return Ok(true);
        }

        // An orbit for half as deep again is ordered when a quarter more is no longer covered.
        let step = grid.wide_step.log2();
        let to_end =
            aim.and_then(|aim| aim.end.as_ref()).map(|end| step - Grid::new(end, grid.size).wide_step.log2());
        let ahead = |share: f64| {
            aim.map_or(0.0, |_| (share * (200.0 - step)).min(to_end.unwrap_or(f64::INFINITY)).max(0.0))
        };
        let current = self.current.as_ref().map(|current| &current.plan);
        let ordered = self.coming_plan.as_ref().is_some_and(|plan| serves(plan, 0.0));
        if !ordered && !current.is_some_and(|plan| serves(plan, ahead(0.25))) {
            let mut plan = Plan::new(grid, limit);
            if let Some(aim) = aim {
                let last = aim.end.as_ref().map_or(view.iterations, |end| end.iterations);
                let later = last.unwrap_or_else(|| {
                    View::automatic_limit(view.zoom.log10() + ahead(0.5) * std::f64::consts::LOG10_2)
                });
                let aimed = Plan {
                    point: aim.point.clone(),
                    log2_step: step - ahead(0.5),
                    limit: limit.max(later),
                    ..plan.clone()
                };
                plan = if serves(&aimed, 0.0) { aimed } else { Plan { point: plan.point, ..aimed } };
            } else if let Some(short) = current.filter(|plan| plan.covers(grid, 0.0, double)) {
                plan = Plan { limit, ..short.clone() }; // The same orbit, longer.
            }
            self.order(plan);
            self.collect(|_| true)?;
        }
        Ok(self.current.as_ref().is_some_and(|current| serves(&current.plan, 0.0)))
    }

    fn order(&mut self, plan: Plan) {
        let (context, double) = (self.context.clone(), self.double);
        self.coming_plan = Some(plan.clone());
        self.coming = Some(Job::start(self.waker.as_ref(), move |cancel| {
            if double {
                Uploaded::make::<f64>(&context, plan, cancel)
            } else {
                Uploaded::make::<f32>(&context, plan, cancel)
            }
        }));
    }

    /// Takes a finished orbit into use, if it is still `wanted`.
    fn collect(&mut self, wanted: impl Fn(&Plan) -> bool) -> Result<()> {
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
