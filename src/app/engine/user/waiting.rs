//! Waiting for launches that may never end.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use cardioid::cl;

use crate::job::{Job, Mode};

/// Since when a user's kernel has been running, if it is. Clones share it.
#[derive(Clone, Default)]
pub struct Stopwatch(Arc<Mutex<Option<Instant>>>);

impl Stopwatch {
    pub fn set(&self, running: bool) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = running.then(Instant::now);
    }

    pub fn elapsed(&self) -> Option<Duration> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).map(|start| start.elapsed())
    }
}

/// Waits for `event` for at most `time`. If it is still running then, a job goes on waiting.
pub fn wait(event: cl::Event, time: Duration, spin: bool, mode: &Mode) -> Result<Option<Job<()>>> {
    let start = Instant::now();
    while !event.is_finished()? {
        match start.elapsed() {
            elapsed if elapsed > time => {
                return Ok(Some(Job::start(mode, move |cancel| {
                    while !event.is_finished()? && !cancel.load(Ordering::Relaxed) {
                        std::thread::sleep(Duration::from_millis(1));
                    }
                    Ok(())
                })));
            }
            elapsed if spin && elapsed < Duration::from_millis(2) => std::thread::yield_now(),
            _ => std::thread::sleep(Duration::from_micros(100)),
        }
    }
    Ok(None)
}
