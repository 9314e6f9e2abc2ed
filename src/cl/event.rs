//! Events: waiting for a command, and its time on the device.

use std::ffi::c_void;
use std::sync::Arc;
use std::time::{Duration, Instant};

use cl3::ext as sys;

use super::handle::{Handle, number};
use crate::Result;
use crate::error::Named;
use crate::timeline::{self, Span, Track};

/// A command in a [`Queue`](super::Queue).
#[derive(Clone)]
pub struct Event(Arc<Handle>);

impl Event {
    /// Runs `enqueue`, owns the event that it returns, and reports it to the timeline as `name`.
    ///
    /// # Safety
    /// `enqueue` returns a new event.
    pub(crate) unsafe fn of(name: &str, enqueue: impl FnOnce() -> Result<*mut c_void>) -> Result<Self> {
        let queued = Instant::now();
        let raw = timeline::host(name, enqueue)?;
        // SAFETY: the event is new, so its one reference is ours.
        let event = Self(Arc::new(unsafe { Handle::new(raw, cl3::event::release_event) }));
        if timeline::is_recording() {
            let (event, name) = (event.clone(), name.to_owned());
            timeline::defer(move || {
                let duration = event.duration().ok()?;
                let delay = event.between(sys::CL_PROFILING_COMMAND_QUEUED, sys::CL_PROFILING_COMMAND_START);
                Some(Span { track: Track::Cl, name, start: queued + delay, duration })
            });
        }
        Ok(event)
    }

    /// Waits until the command has finished.
    pub fn wait(&self) -> Result<()> {
        cl3::event::wait_for_events(&[self.0.raw()]).named("clWaitForEvents")
    }

    /// Waits for the command and returns how long the device spent on it.
    pub fn duration(&self) -> Result<Duration> {
        self.wait()?;
        Ok(self.between(sys::CL_PROFILING_COMMAND_START, sys::CL_PROFILING_COMMAND_END))
    }

    fn between(&self, from: u32, to: u32) -> Duration {
        let stamp = |name: u32| number(cl3::event::get_event_profiling_data(self.0.raw(), name));
        match (stamp(from), stamp(to)) {
            (0, _) => Duration::ZERO,
            (from, to) => Duration::from_nanos(to.saturating_sub(from)),
        }
    }
}
