//! The one owner of a device's builds.
//!
//! Not every driver's compiler survives two builds at once, and drivers hold up launches while they
//! build. So builds take turns on workers, and engines launch nothing while one is under way.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use cardioid::cl;

use super::cache::CACHE;
use super::source;
use crate::job::{Job, Mode};
use crate::process::number_in_environment;

/// How long a build may take before its device is given up.
static TIME_LIMIT: LazyLock<Duration> =
    LazyLock::new(|| Duration::from_secs(number_in_environment("CARDIOID_BUILD_SECONDS").unwrap_or(60)));

/// The lock that a build on `device` holds, in any context.
/// Each device has its own, so a build that hangs holds up no other device.
fn turn_on(device: &cl::Device) -> Arc<Mutex<()>> {
    static TURNS: LazyLock<Mutex<HashMap<String, Arc<Mutex<()>>>>> = LazyLock::new(Mutex::default);
    Arc::clone(TURNS.lock().unwrap_or_else(PoisonError::into_inner).entry(device.name().into()).or_default())
}

/// The error for a build that has passed the time limit.
#[derive(Debug, thiserror::Error)]
#[error("building the kernels took more than {} s (CARDIOID_BUILD_SECONDS sets this limit)", TIME_LIMIT.as_secs())]
pub struct TooSlow;

/// A device's queue and its builds. Clones share them.
#[derive(Clone)]
pub struct Compiler {
    queue: cl::Queue,
    mode: Mode,
    /// Builds that have been started and have not ended.
    unfinished: Arc<AtomicUsize>,
}

/// What a build works with. A build gets it only when its turn has come.
pub struct ProgramBuilder {
    /// The device's queue, which nothing else uses meanwhile.
    pub queue: cl::Queue,
    /// Whether to launch each kernel once. Some drivers finish compiling only then, which would
    /// otherwise stall the window.
    pub warm_up: bool,
}

impl ProgramBuilder {
    pub fn context(&self) -> &cl::Context {
        self.queue.context()
    }

    /// Builds one of the engine's files, or loads what an earlier run built.
    pub fn program(&self, file: &str, options: &str) -> Result<cl::Program> {
        let source = source::engine(file);
        match &*CACHE {
            Some(cache) => Ok(cl::Program::build_cached(self.context(), &source, options, cache)?),
            None => self.compile(&source, options),
        }
    }

    /// Builds `source`, without the cache.
    pub fn compile(&self, source: &str, options: &str) -> Result<cl::Program> {
        Ok(cl::Program::build(self.context(), source, options)?)
    }
}

/// Counts one build as unfinished for as long as it lives.
struct Ticket(Arc<AtomicUsize>);

impl Drop for Ticket {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::SeqCst);
    }
}

impl Compiler {
    pub fn new(queue: &cl::Queue, mode: Mode) -> Self {
        Self { queue: queue.clone(), mode, unfinished: Arc::default() }
    }

    /// A batch's compiler, in a new context on `device`.
    pub fn for_batch(device: &cl::Device) -> Result<Self> {
        Ok(Self::new(&cl::Queue::new(&cl::Context::new(device)?)?, Mode::Batch))
    }

    pub fn queue(&self) -> &cl::Queue {
        &self.queue
    }

    pub fn device(&self) -> &cl::Device {
        self.queue.context().device()
    }

    pub fn mode(&self) -> &Mode {
        &self.mode
    }

    /// Whether a build is under way, so that nothing should be launched.
    pub fn is_busy(&self) -> bool {
        self.unfinished.load(Ordering::SeqCst) > 0
    }

    /// Starts `build`, once every earlier one has ended.
    pub fn start<T: Send + 'static>(
        &self,
        build: impl FnOnce(&ProgramBuilder) -> Result<T> + Send + 'static,
    ) -> Build<T> {
        let builder = ProgramBuilder { queue: self.queue.clone(), warm_up: self.mode.is_interactive() };
        let (turn, began) = (turn_on(self.device()), Arc::<OnceLock<Instant>>::default());
        self.unfinished.fetch_add(1, Ordering::SeqCst);
        let (ticket, clock) = (Ticket(Arc::clone(&self.unfinished)), Arc::clone(&began));
        let job = Job::start(&self.mode, move |_| {
            let (_ticket, _turn) = (ticket, turn.lock().unwrap_or_else(PoisonError::into_inner));
            clock.get_or_init(Instant::now);
            build(&builder)
        });
        Build { job: Some(job), began, built: None }
    }

    /// Runs `build` in its turn, and waits for it.
    pub fn run<T: Send + 'static>(
        &self,
        build: impl FnOnce(&ProgramBuilder) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let mut build = Self { mode: Mode::Batch, ..self.clone() }.start(build);
        loop {
            if let Some(built) = build.take()? {
                return Ok(built);
            }
        }
    }
}

/// Something that is being built, or has been.
pub struct Build<T> {
    job: Option<Job<T>>,
    began: Arc<OnceLock<Instant>>,
    built: Option<Rc<T>>,
}

impl<T: Send + 'static> Build<T> {
    /// Takes the result if the build has ended. Later calls return `None`.
    pub fn take(&mut self) -> Result<Option<T>> {
        if let Some(result) = Job::take(&mut self.job) {
            return result.map(Some);
        }
        let is_overdue = self.began.get().is_some_and(|began| began.elapsed() > *TIME_LIMIT);
        if self.job.is_some() && is_overdue { Err(TooSlow.into()) } else { Ok(None) }
    }

    /// Shares the result if the build has ended, as often as it is asked.
    pub fn get(&mut self) -> Result<Option<Rc<T>>> {
        if let Some(built) = self.take()? {
            self.built = Some(Rc::new(built));
        }
        Ok(self.built.clone())
    }
}
