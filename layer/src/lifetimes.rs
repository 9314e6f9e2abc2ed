//! Counting objects in and out.

use std::ffi::{c_char, c_void};

use cardioid_imitation::{Handle, list, next, put};
use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::*;

use crate::ledger::ledger;

/// Replaces a function that returns a new object of some `kind`.
macro_rules! creates {
    ($table:ident.$name:ident($($argument:ident: $type:ty),*) -> $kind:literal) => {{
        extern "C" fn hook($($argument: $type,)* status: *mut i32) -> Handle {
            let object = next!($name($($argument,)* status));
            ledger().create($kind, object);
            object
        }
        $table.$name = Some(hook);
    }};
}

/// Replaces functions that take one object, and tells the ledger's `method` of it.
macro_rules! counts {
    ($table:ident, $method:ident: $($name:ident),*) => {$({
        extern "C" fn hook(object: Handle) -> i32 {
            ledger().$method(object);
            next!($name(object))
        }
        $table.$name = Some(hook);
    })*};
}

#[rustfmt::skip] // One function to a line, however many arguments C gives it.
pub fn install(table: &mut cl_icd_dispatch) {
    type Channels = *const cl_image_format;
    creates!(table.clCreateCommandQueue(context: Handle, device: Handle, flags: u64) -> "queue");
    creates!(table.clCreateCommandQueueWithProperties(context: Handle, device: Handle, properties: *const u64) -> "queue");
    creates!(table.clCreateProgramWithSource(context: Handle, count: u32, text: *mut *const c_char, lengths: *const usize) -> "program");
    creates!(table.clCreateProgramWithBinary(context: Handle, count: u32, devices: *const Handle, lengths: *const usize, data: *mut *const u8, each: *mut i32) -> "program");
    creates!(table.clCreateKernel(program: Handle, name: *const c_char) -> "kernel");
    creates!(table.clCreateBuffer(context: Handle, flags: u64, size: usize, host: Handle) -> "buffer");
    creates!(table.clCreateImage(context: Handle, flags: u64, channels: Channels, shape: *const cl_image_desc, host: Handle) -> "image");
    creates!(table.clCreateImage2D(context: Handle, flags: u64, channels: Channels, width: usize, height: usize, row: usize, host: Handle) -> "image");
    counts!(table, retain: clRetainContext, clRetainCommandQueue, clRetainProgram, clRetainKernel, clRetainMemObject, clRetainEvent);
    counts!(table, release: clReleaseContext, clReleaseCommandQueue, clReleaseProgram, clReleaseKernel, clReleaseMemObject, clReleaseEvent);
    table.clCreateKernelsInProgram = Some(create_kernels);
    table.clCloneKernel = Some(clone_kernel);
    table.clCreateSubBuffer = Some(create_sub_buffer);
    table.clCreateUserEvent = Some(create_user_event);
}

extern "C" fn create_kernels(program: Handle, room: u32, kernels: *mut Handle, count: *mut u32) -> i32 {
    let mut made = 0;
    let status = next!(clCreateKernelsInProgram(program, room, kernels, &mut made));
    if status == CL_SUCCESS {
        put(count, made);
        for kernel in list(kernels, made) {
            ledger().create("kernel", kernel);
        }
    }
    status
}

extern "C" fn clone_kernel(original: Handle, status: *mut i32) -> Handle {
    let kernel = next!(clCloneKernel(original, status));
    let mut ledger = ledger();
    ledger.create("kernel", kernel);
    if let Some(arguments) = ledger.arguments.get(&(original as usize)).cloned() {
        ledger.arguments.insert(kernel as usize, arguments);
    }
    kernel
}

extern "C" fn create_sub_buffer(
    whole: Handle,
    flags: u64,
    kind: u32,
    region: *const c_void,
    status: *mut i32,
) -> Handle {
    let part = next!(clCreateSubBuffer(whole, flags, kind, region, status));
    if !part.is_null() {
        let mut ledger = ledger();
        ledger.create("buffer", part);
        ledger.parents.insert(part as usize, whole as usize);
    }
    part
}

extern "C" fn create_user_event(context: Handle, status: *mut i32) -> Handle {
    let event = next!(clCreateUserEvent(context, status));
    let mut ledger = ledger();
    ledger.create("event", event);
    ledger.has_user_events = true;
    event
}
