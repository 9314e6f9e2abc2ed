//! Work on another thread, whose result the window can check for without waiting.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::{Result, anyhow};

/// Wakes the window. A worker calls it when it has a result.
pub type Waker = Arc<dyn Fn() + Send + Sync>;

/// Whether somebody is watching the work.
#[derive(Clone)]
pub enum Mode {
    /// The window never waits for a worker, and pictures form from coarse to fine.
    Interactive(Waker),
    /// Only finished results matter, so [`Job::take`] waits a little for one.
    Batch,
}

impl Mode {
    /// The interactive mode, for a caller that has no window to wake.
    pub fn unwatched() -> Self {
        Self::Interactive(Arc::new(|| ()))
    }

    pub fn is_interactive(&self) -> bool {
        matches!(self, Self::Interactive(_))
    }
}

/// The longest that [`Job::take`] waits in a batch. Its caller can then report progress or check a time
/// limit.
const PATIENCE: Duration = Duration::from_millis(100);

static BUSY: AtomicUsize = AtomicUsize::new(0);

/// How many workers are still running, abandoned ones included.
pub fn busy_workers() -> usize {
    BUSY.load(Ordering::SeqCst)
}

/// A result on its way. Dropping the job asks the worker to stop, and does not wait for it.
pub struct Job<T> {
    result: mpsc::Receiver<Result<T>>,
    cancel: Arc<AtomicBool>,
    patience: Duration,
}

impl<T: Send + 'static> Job<T> {
    /// Starts `work` on a new thread. The flag that `work` receives is set when the job is dropped.
    pub fn start(mode: &Mode, work: impl FnOnce(&AtomicBool) -> Result<T> + Send + 'static) -> Self {
        let (sender, result) = mpsc::channel();
        let patience = if mode.is_interactive() { Duration::ZERO } else { PATIENCE };
        let job = Self { result, cancel: Arc::default(), patience };
        let (cancel, mode) = (Arc::clone(&job.cancel), mode.clone());
        BUSY.fetch_add(1, Ordering::SeqCst);
        let spawned = std::thread::Builder::new().spawn(move || {
            let result = catch_unwind(AssertUnwindSafe(|| work(&cancel))).unwrap_or_else(|panic| {
                let message = panic.downcast_ref::<String>().map(String::as_str);
                let message = message.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
                Err(anyhow!("a worker thread panicked: {message}"))
            });
            let wanted = sender.send(result).is_ok();
            drop(sender);
            BUSY.fetch_sub(1, Ordering::SeqCst);
            if wanted && let Mode::Interactive(wake) = mode {
                wake();
            }
        });
        if spawned.is_err() {
            BUSY.fetch_sub(1, Ordering::SeqCst);
        }
        job
    }

    /// If the job in `slot` has ended, empties the slot and returns the result. In a batch, this first waits
    /// a moment for the job to end.
    pub fn take(slot: &mut Option<Self>) -> Option<Result<T>> {
        let job = slot.as_ref()?;
        let result = match job.result.recv_timeout(job.patience) {
            Ok(result) => result,
            Err(RecvTimeoutError::Timeout) => return None,
            Err(RecvTimeoutError::Disconnected) => Err(anyhow!("the system could not start a thread")),
        };
        *slot = None;
        Some(result)
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.cancel.store(true, Ordering::Relaxed);
    }
}
