//! A per-thread record of what the host, OpenCL and OpenGL did, and when.
//!
//! The wrappers report here, so no caller has to pass timers around. Nothing is measured unless a
//! [`Recording`] is alive, and device times are collected only when it is read, so measuring does
//! not stall a frame.

use std::cell::RefCell;
use std::time::{Duration, Instant};

/// Whose clock measured a span.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Track {
    /// The calling thread.
    Host,
    /// OpenCL profiling events.
    Cl,
    /// OpenGL timer queries.
    Gl,
}

/// One piece of work.
#[derive(Clone, Debug)]
pub struct Span {
    /// Whose clock measured it.
    pub track: Track,
    /// A stage such as `acquire`, or a kernel's name.
    pub name: String,
    /// When it began, on the host's clock.
    pub start: Instant,
    /// How long it took.
    pub duration: Duration,
}

type Pending = Box<dyn FnOnce() -> Option<Span>>;

thread_local! {
    static PENDING: RefCell<Option<Vec<Pending>>> = const { RefCell::new(None) };
}

/// Keeps this thread's timeline running.
pub struct Recording(());

impl Recording {
    /// Starts an empty timeline.
    pub fn start() -> Self {
        PENDING.set(Some(Vec::new()));
        Self(())
    }

    /// Waits for the work recorded since the last call and returns it.
    pub fn take(&self) -> Vec<Span> {
        let pending = PENDING.replace(Some(Vec::new())).unwrap_or_default();
        pending.into_iter().filter_map(|span| span()).collect()
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        PENDING.take();
    }
}

pub(crate) fn is_recording() -> bool {
    PENDING.with_borrow(Option::is_some)
}

/// Records a span whose times a device will know later.
pub(crate) fn defer(span: impl FnOnce() -> Option<Span> + 'static) {
    PENDING.with_borrow_mut(|pending| {
        if let Some(pending) = pending {
            pending.push(Box::new(span));
        }
    });
}

/// Runs `work`, recording it on the host's track.
pub fn host<T>(name: &str, work: impl FnOnce() -> T) -> T {
    if !is_recording() {
        return work();
    }
    let start = Instant::now();
    let result = work();
    let span = Span { track: Track::Host, name: name.to_owned(), start, duration: start.elapsed() };
    defer(|| Some(span));
    result
}
