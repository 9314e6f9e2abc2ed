//! Work on another thread, which the window can ask after without waiting.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError, mpsc};

use crate::{Error, Result};

/// Called from a worker when it has a result. Whoever has none waits for results instead.
pub type Waker = Arc<dyn Fn() + Send + Sync>;

static BUSY: AtomicUsize = AtomicUsize::new(0);

/// How many workers are still running, abandoned ones included.
pub fn busy_workers() -> usize {
    BUSY.load(Ordering::SeqCst)
}

/// A result on its way. Dropping the job asks the worker to stop, and does not wait for it.
pub struct Job<T> {
    result: mpsc::Receiver<Result<T>>,
    cancel: Arc<AtomicBool>,
    blocking: bool,
}

impl<T: Send + 'static> Job<T> {
    /// Starts `work`, which may watch the flag that it is given and give up once it is set.
    pub fn start(
        waker: Option<&Waker>,
        work: impl FnOnce(&AtomicBool) -> Result<T> + Send + 'static,
    ) -> Self {
        let (sender, result) = mpsc::channel();
        let job = Self { result, cancel: Arc::default(), blocking: waker.is_none() };
        let (cancel, waker) = (Arc::clone(&job.cancel), waker.cloned());
        BUSY.fetch_add(1, Ordering::SeqCst);
        std::thread::spawn(move || {
            let wanted = sender.send(work(&cancel)).is_ok();
            drop(sender);
            BUSY.fetch_sub(1, Ordering::SeqCst);
            if let Some(wake) = waker.filter(|_| wanted) {
                wake();
            }
        });
        job
    }

    /// Starts `build`, which compiles kernels, once every earlier build has ended. Not every driver's
    /// compiler survives two at once, and some go on compiling at a kernel's first launch.
    pub fn build(waker: Option<&Waker>, build: impl FnOnce() -> Result<T> + Send + 'static) -> Self {
        static COMPILER: Mutex<()> = Mutex::new(());
        Self::start(waker, |_| {
            let _turn = COMPILER.lock().unwrap_or_else(PoisonError::into_inner);
            build()
        })
    }

    /// Takes the result out of `slot` if it is there, or waits for it if the job has no waker.
    pub fn take(slot: &mut Option<Self>) -> Option<Result<T>> {
        let job = slot.as_ref()?;
        let result = match job.result.try_recv() {
            Err(mpsc::TryRecvError::Empty) if !job.blocking => return None,
            Ok(result) => Some(result),
            Err(_) => job.result.recv().ok(),
        };
        *slot = None;
        Some(result.unwrap_or_else(|| Err(Error::Invalid("a worker thread stopped without a result".into()))))
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.cancel.store(true, Ordering::Relaxed);
    }
}
