//! The engine for machines without OpenCL, and the oracle that the kernels are tested against.
//!
//! A worker makes passes over the picture on all of the host's cores: from coarse to fine if
//! somebody is watching, and then one for each further sample.

mod renderer;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::orbits::OrbitRequest;
use super::{Awaited, Channel, Engine, Output, Request, Status, Strip};
use crate::fractal::{OrbitPlan, Scene};
use crate::job::{Job, Mode};
use renderer::{OrbitWatch, Pass, Rendered, Renderer};

/// The time that the first pass of a view should take.
const FIRST_PASS: Duration = Duration::from_millis(40);
/// The largest stride: a pass computes at least every 64th pixel each way.
const COARSEST: u32 = 64;

pub struct NativeEngine {
    renderer: Arc<Mutex<Renderer>>,
    watch: Arc<Mutex<OrbitWatch>>,
    mode: Mode,
    job: Option<Job<Rendered>>,
    /// The pass that the job is making, and when it began.
    running: Option<(Pass, Instant)>,
    finished: Option<(Pass, Rendered)>,
    /// The stride of a new view's first pass, which adapts to how long passes take.
    first_stride: u32,
}

impl NativeEngine {
    /// With `fp64` off, only `f32` is iterated directly. Perturbation here always uses `f64`.
    pub fn new(mode: Mode, fp64: bool) -> Self {
        let watch = Arc::default();
        let renderer = Arc::new(Mutex::new(Renderer::new(fp64, Arc::clone(&watch))));
        let first_stride = if mode.is_interactive() { 4 } else { 1 };
        Self { renderer, watch, mode, job: None, running: None, finished: None, first_stride }
    }

    fn renderer(&self) -> MutexGuard<'_, Renderer> {
        self.renderer.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes the running pass's picture if it is ready, and says whether it was.
    fn collect(&mut self) -> Result<bool> {
        let Some(result) = Job::take(&mut self.job) else { return Ok(false) };
        let Some((pass, began)) = self.running.clone() else { return Ok(false) };
        if self.mode.is_interactive() && pass.stride == self.first_stride && pass.sample == 0 {
            self.first_stride = match began.elapsed() {
                time if time > 2 * FIRST_PASS => (2 * pass.stride).min(COARSEST),
                time if time < FIRST_PASS / 3 => (pass.stride / 2).max(1),
                _ => pass.stride,
            };
        }
        self.finished = Some((pass, result?));
        Ok(true)
    }

    /// Stops a running pass that is of an earlier scene. A first pass is allowed to finish unless it is very
    /// slow, because a view that keeps moving would otherwise never get a picture.
    fn drop_stale_pass(&mut self, request: &Request) {
        let Some((pass, began)) =
            self.running.as_ref().filter(|(pass, _)| self.job.is_some() && !pass.serves(request))
        else {
            return;
        };
        let slow = began.elapsed() > 10 * FIRST_PASS;
        if pass.stride < self.first_stride
            || pass.sample > 0
            || (slow && (pass.stride < COARSEST || !request.moving))
        {
            self.job = None;
            if slow && pass.stride == self.first_stride {
                self.first_stride = (4 * pass.stride).min(COARSEST);
            }
        }
    }
}

impl Engine for NativeEngine {
    fn advance(&mut self, request: &Request) -> Result<Status> {
        let changed = self.collect()?;
        self.drop_stale_pass(request);

        let last = self.finished.as_ref().map(|(pass, ..)| pass);
        let current = last.filter(|pass| pass.serves(request));
        let (finished, samples) =
            current.map_or((0.0, 1), |pass| (1.0 / f64::from(pass.stride.pow(2)), pass.sample + 1));
        // The stride and the sample of the next pass, if one is needed.
        let next = match (current, last) {
            // Only the colouring has changed.
            (None, Some(last)) if last.has_counts_of(request.scene, &request.rows) => Some((last.stride, 0)),
            (None, _) => Some((self.first_stride, 0)),
            (Some(pass), _) if pass.stride > 1 => Some((pass.stride / 2, 0)),
            _ if request.recompute => Some((1, 0)),
            _ => (samples < request.scene.colouring.samples && !request.moving).then_some((1, samples)),
        };
        if let Some((stride, sample)) = next.filter(|_| self.job.is_none()) {
            let pass = Pass { scene: request.scene.clone(), rows: request.rows.clone(), stride, sample };
            let (renderer, afresh) = (Arc::clone(&self.renderer), request.recompute);
            self.running = Some((pass.clone(), Instant::now()));
            self.job = Some(Job::start(&self.mode, move |cancel| {
                renderer.lock().unwrap_or_else(PoisonError::into_inner).render(&pass, afresh, cancel)
            }));
        }
        let watch = self.watch.lock().unwrap_or_else(PoisonError::into_inner);
        let arithmetic = self.finished.as_ref().map(|(_, rendered)| rendered.arithmetic);
        let census =
            self.finished.as_ref().filter(|_| current.is_some()).and_then(|(_, rendered)| rendered.census);
        Ok(Status {
            arithmetic,
            census,
            orbit: watch.coming.as_ref().and_then(OrbitRequest::progress),
            cut_short: watch.cut_short.filter(|_| arithmetic.is_none_or(|arithmetic| arithmetic.perturbed)),
            waiting: next.map(|_| Awaited::Pass),
            finished,
            samples,
            complete: next.is_none(),
            changed,
            whole: false,
        })
    }

    fn output(&mut self) -> Option<Output<'_>> {
        let (pass, Rendered { pixels, .. }) = self.finished.as_ref()?;
        Some(Output::Host { pixels, scene: &pass.scene, stride: pass.stride })
    }

    fn read(&mut self, channel: Channel) -> Result<Strip> {
        let (pass, Rendered { pixels, .. }) = self.finished.as_ref().context("there is no picture yet")?;
        Ok(match channel {
            Channel::Colour => pixels.clone(),
            _ => channel.of_cells(self.renderer().centres(), &pass.scene),
        })
    }

    fn head_for(&mut self, last: &Scene) {
        self.renderer().fixed_plan = Some(OrbitPlan::new(&last.formula, &last.view.grid(), last.limit()));
    }
}
