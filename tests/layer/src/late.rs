//! The quirk `late`: a release, or a read that does not block, takes effect only when the host waits for it.
//!
//! A program that draws a picture without waiting for its release or its download then draws a wrong one.

use std::cell::RefCell;

use cardioid_imitation::list;
use opencl_sys::cl_icd::cl_icd_dispatch;

use crate::{Handle, next};

/// Work that a command has left undone.
struct Undone {
    queue: Handle,
    event: Handle,
    work: Box<dyn FnOnce()>,
}

thread_local! {
    /// Oldest first.
    static UNDONE: RefCell<Vec<Undone>> = const { RefCell::new(Vec::new()) };
}

pub fn install(table: &mut cl_icd_dispatch) {
    table.clFinish = Some(finish);
    table.clWaitForEvents = Some(wait);
}

/// Keeps `work` until the host waits for `queue`, or for the event that has just been stored at `event`.
pub fn put_off(queue: Handle, event: *mut Handle, work: impl FnOnce() + 'static) {
    // SAFETY: the product asks for the event of every command.
    let event = unsafe { *event };
    UNDONE.with_borrow_mut(|undone| undone.push(Undone { queue, event, work: Box::new(work) }));
}

fn catch_up(is_awaited: impl Fn(&Undone) -> bool) {
    let (due, rest): (Vec<Undone>, Vec<Undone>) = UNDONE.take().into_iter().partition(is_awaited);
    UNDONE.set(rest);
    for undone in due {
        (undone.work)();
    }
}

/// Drops the work of an event that nobody can wait for any more.
pub fn forget(event: Handle) {
    UNDONE.with_borrow_mut(|undone| undone.retain(|undone| undone.event != event));
}

extern "C" fn finish(queue: Handle) -> i32 {
    catch_up(|undone| undone.queue == queue);
    next!(clFinish(queue))
}

extern "C" fn wait(count: u32, events: *const Handle) -> i32 {
    let status = next!(clWaitForEvents(count, events));
    let events = list(events, count);
    catch_up(|undone| events.contains(&undone.event));
    status
}
