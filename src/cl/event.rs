//! Events: waiting for a command, and its time on the device.

use std::ffi::c_void;
use std::sync::Arc;
use std::time::{Duration, Instant};

use cl3::ext as sys;

use super::Context;
use super::handle::{Object, number};
use crate::error::Named;
use crate::timeline::{self, Track};
use crate::{Error, Result};

/// A command in a [`Queue`](super::Queue).
#[derive(Clone)]
pub struct Event(Arc<Object>);

impl Event {
    /// Runs `enqueue`, owns the event that it returns, and reports it to the timeline as `name`.
    ///
    /// # Safety
    /// `enqueue` returns a new event of `context`.
    pub(crate) unsafe fn of(
        context: &Context,
        name: &str,
        enqueue: impl FnOnce() -> Result<*mut c_void>,
    ) -> Result<Self> {
        let queued = Instant::now();
        let raw = timeline::host(name, enqueue)?;
        // SAFETY: the event is new, so its one reference is ours.
        let event = Self(Arc::new(unsafe { Object::new(context, raw, cl3::event::release_event) }));
        if timeline::is_recording() {
            let event = event.clone();
            timeline::defer(Track::Cl, name, move || {
                let duration = event.duration().ok()?;
                let delay = event.between(sys::CL_PROFILING_COMMAND_QUEUED, sys::CL_PROFILING_COMMAND_START);
                Some((queued + delay, duration))
            });
        }
        Ok(event)
    }

    /// Waits until the command has finished.
    pub fn wait(&self) -> Result<()> {
        cl3::event::wait_for_events(&[self.as_raw()]).named("clWaitForEvents")
    }

    /// Whether the command has finished, without waiting. [Flush](super::Queue::flush) the queue
    /// first, or the command may never start.
    pub fn is_finished(&self) -> Result<bool> {
        let status = cl3::event::get_event_data(self.as_raw(), sys::CL_EVENT_COMMAND_EXECUTION_STATUS);
        match number(Ok(status.named("clGetEventInfo")?)) as i32 {
            code @ ..0 => Err(Error::Cl { call: "a command", code }),
            status => Ok(status == sys::CL_COMPLETE),
        }
    }

    /// Waits for the command and returns how long the driver says that the device spent on it.
    ///
    /// Not every driver tells the truth: Mesa's rusticl gives one nanosecond for everything, and
    /// Apple Silicon's times are about 42 times too short. Use the host's clock for decisions.
    pub fn duration(&self) -> Result<Duration> {
        self.wait()?;
        Ok(self.between(sys::CL_PROFILING_COMMAND_START, sys::CL_PROFILING_COMMAND_END))
    }

    /// The `cl_event`, which lives as long as this wrapper.
    pub fn as_raw(&self) -> *mut c_void {
        self.0.raw()
    }

    /// The time between two of the event's profiling stamps, or zero if the driver has none.
    fn between(&self, from: u32, to: u32) -> Duration {
        let stamp = |name: u32| number(cl3::event::get_event_profiling_data(self.as_raw(), name));
        match (stamp(from), stamp(to)) {
            (0, _) => Duration::ZERO,
            (from, to) => Duration::from_nanos(to.saturating_sub(from)),
        }
    }
}
