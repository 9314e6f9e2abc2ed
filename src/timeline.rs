//! A record of what the host, OpenCL and OpenGL did on this thread, and when.
//!
//! The wrappers report here, so no caller has to pass timers around. Nothing is measured unless a
//! [`Recording`] is alive, and device times are collected only when it is read, so measuring does
//! not stall a frame.
//!
//! ```
//! use cardioid::timeline::{self, Recording};
//!
//! let recording = Recording::start();
//! timeline::host("frame", || { /* Acquire, launch, release and draw. */ });
//! assert_eq!(recording.take()[0].name, "frame");
//! ```

use std::cell::{Cell, RefCell};
use std::marker::PhantomData;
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
#[non_exhaustive]
pub struct Span {
    /// Whose clock measured it.
    pub track: Track,
    /// A kernel's name, or a step such as `acquire`, `release`, `download`, `upload` or `draw`.
    pub name: String,
    /// When it began, on the host's clock. For a device this is an estimate.
    pub start: Instant,
    /// How long it took.
    pub duration: Duration,
}

type Pending = Box<dyn FnOnce() -> Option<Span>>;

thread_local! {
    static PENDING: RefCell<Vec<Pending>> = const { RefCell::new(Vec::new()) };
    static RECORDINGS: Cell<usize> = const { Cell::new(0) };
    static LABEL: Cell<Option<&'static str>> = const { Cell::new(None) };
}

/// Keeps this thread's timeline running. If several are alive, they share it.
pub struct Recording(PhantomData<*const ()>);

impl Recording {
    /// Starts recording.
    pub fn start() -> Self {
        RECORDINGS.set(RECORDINGS.get() + 1);
        Self(PhantomData)
    }

    /// Waits for the work recorded since the last call and returns it.
    pub fn take(&self) -> Vec<Span> {
        PENDING.take().into_iter().filter_map(|span| span()).collect()
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        RECORDINGS.set(RECORDINGS.get() - 1);
        if !is_recording() {
            PENDING.take();
        }
    }
}

pub(crate) fn is_recording() -> bool {
    RECORDINGS.get() > 0
}

/// Records a span whose start and duration a device will know later.
pub(crate) fn defer(track: Track, name: &str, times: impl FnOnce() -> Option<(Instant, Duration)> + 'static) {
    let name = LABEL.get().unwrap_or(name).to_owned();
    let span = move || times().map(|(start, duration)| Span { track, name, start, duration });
    PENDING.with_borrow_mut(|pending| pending.push(Box::new(span)));
}

/// Runs `work`, recording it on the host's track.
pub fn host<T>(name: &str, work: impl FnOnce() -> T) -> T {
    let start = is_recording().then(Instant::now);
    let result = work();
    if let Some(start) = start
        && is_recording()
    {
        let duration = start.elapsed();
        defer(Track::Host, name, move || Some((start, duration)));
    }
    result
}

/// Runs `work`, recording all that it does under `name` in place of the usual names.
pub fn labelled<T>(name: &'static str, work: impl FnOnce() -> T) -> T {
    let outer = LABEL.replace(Some(name));
    let result = work();
    LABEL.set(outer);
    result
}
