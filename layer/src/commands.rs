//! The commands that can use a shared object, and the calls that can wait for a release.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use cardioid_imitation::{Handle, list, next};
use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::*;

use crate::ledger::ledger;

/// Replaces a function that enqueues a command. The command `uses` some memory objects or a kernel.
macro_rules! command {
    ($table:ident.$name:ident($($argument:ident: $type:ty),*) uses [$($used:ident),*], blocks $blocks:expr) => {{
        extern "C" fn hook(queue: Handle, $($argument: $type,)* waits: u32, earlier: *const Handle, event: *mut Handle) -> i32 {
            ledger().check_use(stringify!($name), &[$($used),*]);
            let status = next!($name(queue, $($argument,)* waits, earlier, event));
            note(status, queue, $blocks, waits, earlier, event)
        }
        $table.$name = Some(hook);
    }};
}

/// The same for a function that maps `memory`.
macro_rules! map {
    ($table:ident.$name:ident($($argument:ident: $type:ty),*)) => {{
        extern "C" fn hook(
            queue: Handle, memory: Handle, blocks: u32, $($argument: $type,)* waits: u32, earlier: *const Handle, event: *mut Handle, status: *mut i32,
        ) -> Handle {
            ledger().check_use(stringify!($name), &[memory]);
            let start = next!($name(queue, memory, blocks, $($argument,)* waits, earlier, event, status));
            if !start.is_null() {
                note(CL_SUCCESS, queue, blocks, waits, earlier, event);
            }
            start
        }
        $table.$name = Some(hook);
    }};
}

#[rustfmt::skip] // One function to a line, however many arguments C gives it.
pub fn install(table: &mut cl_icd_dispatch) {
    type Place = *const usize;
    type Data = *const c_void;
    command!(table.clEnqueueNDRangeKernel(kernel: Handle, axes: u32, offset: Place, global: Place, local: Place) uses [kernel], blocks CL_FALSE);
    command!(table.clEnqueueTask(kernel: Handle) uses [kernel], blocks CL_FALSE);
    command!(table.clEnqueueReadBuffer(memory: Handle, block: u32, offset: usize, size: usize, host: Handle) uses [memory], blocks block);
    command!(table.clEnqueueWriteBuffer(memory: Handle, block: u32, offset: usize, size: usize, host: Data) uses [memory], blocks block);
    command!(table.clEnqueueReadBufferRect(memory: Handle, block: u32, at: Place, host_at: Place, region: Place, row: usize, slice: usize, host_row: usize, host_slice: usize, host: Handle) uses [memory], blocks block);
    command!(table.clEnqueueWriteBufferRect(memory: Handle, block: u32, at: Place, host_at: Place, region: Place, row: usize, slice: usize, host_row: usize, host_slice: usize, host: Data) uses [memory], blocks block);
    command!(table.clEnqueueReadImage(memory: Handle, block: u32, at: Place, region: Place, row: usize, slice: usize, host: Handle) uses [memory], blocks block);
    command!(table.clEnqueueWriteImage(memory: Handle, block: u32, at: Place, region: Place, row: usize, slice: usize, host: Data) uses [memory], blocks block);
    command!(table.clEnqueueFillBuffer(memory: Handle, pattern: Data, length: usize, offset: usize, size: usize) uses [memory], blocks CL_FALSE);
    command!(table.clEnqueueFillImage(memory: Handle, colour: Data, at: Place, region: Place) uses [memory], blocks CL_FALSE);
    command!(table.clEnqueueCopyBuffer(from: Handle, to: Handle, from_at: usize, to_at: usize, size: usize) uses [from, to], blocks CL_FALSE);
    command!(table.clEnqueueCopyBufferRect(from: Handle, to: Handle, from_at: Place, to_at: Place, region: Place, from_row: usize, from_slice: usize, to_row: usize, to_slice: usize) uses [from, to], blocks CL_FALSE);
    command!(table.clEnqueueCopyImage(from: Handle, to: Handle, from_at: Place, to_at: Place, region: Place) uses [from, to], blocks CL_FALSE);
    command!(table.clEnqueueCopyImageToBuffer(from: Handle, to: Handle, from_at: Place, region: Place, to_at: usize) uses [from, to], blocks CL_FALSE);
    command!(table.clEnqueueCopyBufferToImage(from: Handle, to: Handle, from_at: usize, to_at: Place, region: Place) uses [from, to], blocks CL_FALSE);
    command!(table.clEnqueueUnmapMemObject(memory: Handle, start: Handle) uses [memory], blocks CL_FALSE);
    command!(table.clEnqueueMarkerWithWaitList() uses [], blocks CL_FALSE);
    command!(table.clEnqueueBarrierWithWaitList() uses [], blocks CL_FALSE);
    map!(table.clEnqueueMapBuffer(flags: u64, offset: usize, size: usize));
    map!(table.clEnqueueMapImage(flags: u64, at: Place, region: Place, row: *mut usize, slice: *mut usize));
    table.clEnqueueMarker = Some(marker);
    table.clSetKernelArg = Some(set_argument);
    table.clFinish = Some(finish);
    table.clWaitForEvents = Some(wait_for_events);
    table.clGetEventInfo = Some(event_info);
    table.clSetEventCallback = Some(set_callback);
}

/// Enters a command in the ledger if `status` says that the driver accepted it. Returns `status`.
pub fn note(
    status: i32,
    queue: Handle,
    blocks: u32,
    waits: u32,
    earlier: *const Handle,
    event: *mut Handle,
) -> i32 {
    if status == CL_SUCCESS {
        let mut ledger = ledger();
        let event = list(event, 1).first().copied().unwrap_or(null_mut());
        ledger.enqueue(queue, &list(earlier, waits), event);
        if blocks != CL_FALSE {
            ledger.wait_for(queue);
        }
    }
    status
}

extern "C" fn marker(queue: Handle, event: *mut Handle) -> i32 {
    note(next!(clEnqueueMarker(queue, event)), queue, CL_FALSE, 0, null(), event)
}

extern "C" fn set_argument(kernel: Handle, index: u32, size: usize, value: *const c_void) -> i32 {
    let status = next!(clSetKernelArg(kernel, index, size, value));
    if status == CL_SUCCESS {
        let could_be_memory = size == size_of::<usize>() && !value.is_null();
        // SAFETY: `value` has `size` bytes.
        let address = could_be_memory.then(|| unsafe { value.cast::<usize>().read_unaligned() });
        let mut ledger = ledger();
        let shared = address.and_then(|address| ledger.shared_behind(address));
        let arguments = ledger.arguments.entry(kernel as usize).or_default();
        match shared {
            Some(memory) => arguments.insert(index, memory),
            None => arguments.remove(&index),
        };
    }
    status
}

extern "C" fn finish(queue: Handle) -> i32 {
    ledger().wait_for(queue);
    next!(clFinish(queue))
}

extern "C" fn wait_for_events(count: u32, events: *const Handle) -> i32 {
    for event in list(events, count) {
        ledger().wait_for(event);
    }
    next!(clWaitForEvents(count, events))
}

pub fn has_ended(event: Handle) -> bool {
    let mut state = CL_COMPLETE;
    next!(clGetEventInfo(
        event,
        CL_EVENT_COMMAND_EXECUTION_STATUS,
        size_of::<i32>(),
        (&raw mut state).cast(),
        null_mut()
    ));
    state <= CL_COMPLETE
}

/// A program may wait by asking until the command has ended.
extern "C" fn event_info(event: Handle, name: u32, room: usize, value: Handle, size: *mut usize) -> i32 {
    let status = next!(clGetEventInfo(event, name, room, value, size));
    if status == CL_SUCCESS && name == CL_EVENT_COMMAND_EXECUTION_STATUS && has_ended(event) {
        ledger().wait_for(event);
    }
    status
}

/// A program that asks to be called back is trusted to wait for that.
extern "C" fn set_callback(
    event: Handle,
    state: i32,
    callback: Option<unsafe extern "C" fn(Handle, i32, Handle)>,
    data: Handle,
) -> i32 {
    ledger().wait_for(event);
    next!(clSetEventCallback(event, state, callback, data))
}
