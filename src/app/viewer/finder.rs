//! The search for a minibrot, in the background.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};

use crate::fractal::minibrot::{Minibrot, Progress, Region, search};
use crate::fractal::{Formula, Scene};
use crate::job::{Job, Mode};

/// Where a flight to a minibrot can stop, as a share of the depth. The pattern's symmetry doubles from one
/// stop to the next.
pub const STOPS: [(f64, &str); 3] = [(0.5, "Half way"), (0.75, "Three quarters"), (1.0, "All the way")];

#[derive(Default)]
pub struct Finder {
    job: Option<Job<(Minibrot, Scene)>>,
    /// The formula that was last searched.
    pub formula: Option<Formula>,
    progress: Arc<Mutex<Progress>>,
    /// The last minibrot, and the scene that it was found from.
    pub found: Option<(Minibrot, Scene)>,
    /// The stop that the user chose last. Until there is one, flights go the whole way.
    pub stop: Option<f64>,
}

impl Finder {
    pub fn start(&mut self, scene: &Scene, region: Region, mode: &Mode) {
        self.found = None;
        self.progress = Arc::default();
        self.formula = Some(scene.formula.clone());
        let (from, shared) = (scene.clone(), Arc::clone(&self.progress));
        self.job = Some(Job::start(mode, move |cancel| {
            let minibrot = search(&region, &mut |progress| {
                *shared.lock().unwrap_or_else(PoisonError::into_inner) = progress;
                !cancel.load(Ordering::Relaxed)
            });
            Ok((minibrot.context("No minibrot was found there: move to the set's edge, or zoom out")?, from))
        }));
    }

    /// How the search is going, if there is one.
    pub fn progress(&self) -> Option<Progress> {
        self.job.as_ref().map(|_| *self.progress.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Collects the search's result, if it has ended. Returns whether a minibrot has just been found.
    pub fn collect(&mut self) -> Result<bool> {
        let Some(found) = Job::take(&mut self.job).transpose()? else { return Ok(false) };
        log::info!("found a minibrot of period {} at a zoom of 1e{:.1}", found.0.period, found.0.depth);
        self.found = Some(found);
        Ok(true)
    }

    /// The chosen stop on the way to the minibrot. An automatic limit stays automatic, and starts as high
    /// as the minibrot needs.
    pub fn destination(&self) -> Option<Scene> {
        let (minibrot, from) = self.found.as_ref()?;
        let mut scene = minibrot.frame(from, self.stop.unwrap_or(1.0));
        if from.iteration.limit.is_none() {
            scene.iteration.least = scene.limit();
            scene.iteration.limit = None;
        }
        Some(scene)
    }

    /// Cancels the search or forgets its result.
    pub fn close(&mut self) {
        self.job = None;
        self.found = None;
    }
}
