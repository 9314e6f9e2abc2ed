//! Counting objects in and out, and checking every launch.

use std::ffi::c_char;
use std::ptr::{null, null_mut};

use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::*;

use crate::ledger::{created, fail, ledger};
use crate::{Handle, Quirk, info, late, next, plays, put, sharing};

/// Hooks a function that returns a new object.
macro_rules! creates {
    ($table:ident.$name:ident($($argument:ident: $type:ty),*) -> $kind:literal) => {{
        extern "C" fn hook($($argument: $type,)* status: *mut i32) -> Handle {
            created($kind, 0, next!($name($($argument,)* status)))
        }
        $table.$name = Some(hook);
    }};
}

/// Hooks a function that enqueues a command, after `$check` has had the chance to refuse it.
macro_rules! enqueues {
    ($table:ident.$name:ident($($argument:ident: $type:ty),*), $check:expr) => {{
        extern "C" fn hook(queue: Handle, $($argument: $type,)* waits: u32, list: *const Handle, event: *mut Handle) -> i32 {
            match $check {
                CL_SUCCESS => {
                    let status = next!($name(queue, $($argument,)* waits, list, event));
                    count_event(status, event)
                }
                refusal => refusal,
            }
        }
        $table.$name = Some(hook);
    }};
}

/// Hooks a function that reads into the host's memory. With the quirk `late`, `$repeat` makes the read later.
macro_rules! reads {
    ($table:ident.$name:ident($($argument:ident: $type:ty),*), $repeat:expr) => {{
        extern "C" fn hook(
            queue: Handle, memory: Handle, block: u32, $($argument: $type,)* host: Handle, waits: u32, list: *const Handle, event: *mut Handle,
        ) -> i32 {
            let refusal = may_read(memory, host);
            if refusal != CL_SUCCESS {
                return refusal;
            }
            if block == CL_TRUE || !plays(Quirk::Late) {
                return count_event(next!($name(queue, memory, block, $($argument,)* host, waits, list, event)), event);
            }
            let status = next!(clEnqueueMarkerWithWaitList(queue, waits, list, event));
            let read = $repeat;
            late::put_off(queue, event, move || { read(queue, memory, host); });
            count_event(status, event)
        }
        $table.$name = Some(hook);
    }};
}

macro_rules! releases {
    ($table:ident: $($name:ident),*) => {$({
        extern "C" fn hook(object: Handle) -> i32 {
            forget(object);
            next!($name(object))
        }
        $table.$name = Some(hook);
    })*};
}

macro_rules! retains {
    ($table:ident: $($name:ident),*) => {$({
        extern "C" fn hook(object: Handle) -> i32 {
            ledger().retained.push(object as usize);
            next!($name(object))
        }
        $table.$name = Some(hook);
    })*};
}

pub fn install(table: &mut cl_icd_dispatch) {
    type Place = *const usize;
    creates!(table.clCreateCommandQueue(context: Handle, device: Handle, flags: u64) -> "queue");
    creates!(table.clCreateKernel(program: Handle, name: *const c_char) -> "kernel");
    creates!(table.clCreateProgramWithSource(context: Handle, count: u32, text: *mut *const c_char, lengths: Place) -> "program");
    creates!(table.clCreateProgramWithBinary(context: Handle, count: u32, devices: *const Handle, lengths: Place, data: *mut *const u8, each: *mut i32) -> "program");
    creates!(table.clCreateImage(context: Handle, flags: u64, format: *const cl_image_format, shape: *const cl_image_desc, host: Handle) -> "image");
    creates!(table.clCreateSubBuffer(buffer: Handle, flags: u64, kind: u32, region: *const std::ffi::c_void) -> "buffer");
    creates!(table.clCreateSampler(context: Handle, normalised: u32, edge: u32, filter: u32) -> "sampler");
    enqueues!(table.clEnqueueNDRangeKernel(kernel: Handle, dimensions: u32, offset: Place, global: Place, local: Place), may_launch(kernel, dimensions, local));
    reads!(table.clEnqueueReadBuffer(offset: usize, size: usize), read_buffer(offset, size));
    enqueues!(table.clEnqueueWriteBuffer(memory: Handle, block: u32, offset: usize, size: usize, host: *const std::ffi::c_void), may_use(memory));
    enqueues!(table.clEnqueueFillBuffer(memory: Handle, pattern: *const std::ffi::c_void, length: usize, offset: usize, size: usize), may_use(memory));
    reads!(table.clEnqueueReadImage(origin: Place, region: Place, row: usize, slice: usize), read_image(origin, region));
    enqueues!(table.clEnqueueCopyBuffer(from: Handle, to: Handle, start: usize, offset: usize, size: usize), may_use(from) | may_use(to));
    enqueues!(table.clEnqueueCopyImageToBuffer(image: Handle, memory: Handle, origin: Place, region: Place, offset: usize), may_use(image) | may_use(memory));
    enqueues!(table.clEnqueueWriteImage(memory: Handle, block: u32, origin: Place, region: Place, row: usize, slice: usize, host: *const std::ffi::c_void), may_use(memory));
    enqueues!(table.clEnqueueCopyBufferToImage(memory: Handle, image: Handle, offset: usize, origin: Place, region: Place), may_use(image) | may_use(memory));
    enqueues!(table.clEnqueueUnmapMemObject(memory: Handle, start: Handle), unmaps(memory));
    enqueues!(table.clEnqueueFillImage(memory: Handle, colour: *const std::ffi::c_void, origin: Place, region: Place), may_use(memory));
    enqueues!(table.clEnqueueMarkerWithWaitList(), CL_SUCCESS);
    table.clEnqueueMapBuffer = Some(map_buffer);
    table.clEnqueueMapImage = Some(map_image);
    table.clBuildProgram = Some(build);
    releases!(table: clReleaseContext, clReleaseCommandQueue, clReleaseProgram, clReleaseKernel, clReleaseMemObject, clReleaseSampler, clReleaseEvent);
    retains!(table: clRetainContext, clRetainCommandQueue, clRetainProgram, clRetainKernel, clRetainMemObject, clRetainSampler);
    table.clCreateBuffer = Some(create_buffer);
    table.clSetKernelArg = Some(set_argument);
}

/// A blocking read of this part of a buffer, for a queue, a buffer and a place on the host.
fn read_buffer(offset: usize, size: usize) -> impl Fn(Handle, Handle, Handle) -> i32 {
    move |queue, memory, host| {
        next!(clEnqueueReadBuffer(queue, memory, CL_TRUE, offset, size, host, 0, null(), null_mut()))
    }
}

/// The same for a part of an image, into packed rows.
fn read_image(origin: *const usize, region: *const usize) -> impl Fn(Handle, Handle, Handle) -> i32 {
    // SAFETY: each points to three numbers.
    let [origin, region] = [origin, region].map(|place| unsafe { place.cast::<[usize; 3]>().read() });
    move |queue, image, host| {
        let (origin, region) = (origin.as_ptr(), region.as_ptr());
        next!(clEnqueueReadImage(queue, image, CL_TRUE, origin, region, 0, 0, host, 0, null(), null_mut()))
    }
}

pub fn count_event(status: i32, event: *mut Handle) -> i32 {
    if status == CL_SUCCESS && !event.is_null() {
        // SAFETY: the call that succeeded has just written it.
        created("event", 0, unsafe { *event });
    }
    status
}

fn forget(object: Handle) {
    let mut ledger = ledger();
    if let Some(index) = ledger.retained.iter().position(|&retained| retained == object as usize) {
        ledger.retained.swap_remove(index);
        return;
    }
    if ledger.live.remove(&(object as usize)).is_none() {
        fail("an object was released twice");
    }
    late::forget(object);
    if ledger.mapped.contains_key(&(object as usize)) {
        fail("a buffer was released while mapped");
    }
    ledger.arguments.retain(|(kernel, _), _| *kernel != object as usize);
    if let Some(shared) = ledger.shared.remove(&(object as usize)) {
        shared.check_release();
    }
    if let Some(index) = ledger.gl_contexts.iter().position(|&context| context == object as usize) {
        ledger.gl_contexts.swap_remove(index);
        sharing::check_gl_outlives_context();
    }
}

type Notify = Option<unsafe extern "C" fn(Handle, Handle)>;

extern "C" fn build(
    program: Handle,
    count: u32,
    devices: *const Handle,
    options: *const c_char,
    notify: Notify,
    data: Handle,
) -> i32 {
    // SAFETY: the product always names its one device.
    let device = unsafe { *devices };
    if plays(Quirk::SlowBuild) && info::is_pocl(device) && std::env::var_os("CARDIOID_TRIAL").is_none() {
        std::thread::sleep(std::time::Duration::from_secs(600));
    }
    next!(clBuildProgram(program, count, devices, options, notify, data))
}

extern "C" fn create_buffer(
    context: Handle,
    flags: u64,
    size: usize,
    host: Handle,
    status: *mut i32,
) -> Handle {
    if plays(Quirk::SmallMemory) && size > 1 << 20 {
        put(status, CL_MEM_OBJECT_ALLOCATION_FAILURE);
        return null_mut();
    }
    if plays(Quirk::PinningCrash) && flags & CL_MEM_USE_HOST_PTR != 0 {
        std::process::abort();
    }
    let copies = plays(Quirk::OwnMemory) && flags & CL_MEM_USE_HOST_PTR != 0;
    let flags = if copies { flags ^ CL_MEM_USE_HOST_PTR ^ CL_MEM_COPY_HOST_PTR } else { flags };
    created("buffer", size, next!(clCreateBuffer(context, flags, size, host, status)))
}

extern "C" fn map_buffer(
    queue: Handle,
    memory: Handle,
    block: u32,
    flags: u64,
    offset: usize,
    size: usize,
    waits: u32,
    list: *const Handle,
    event: *mut Handle,
    status: *mut i32,
) -> Handle {
    let start =
        next!(clEnqueueMapBuffer(queue, memory, block, flags, offset, size, waits, list, event, status));
    mapped(memory, start, event)
}

#[rustfmt::skip]
extern "C" fn map_image(
    queue: Handle, memory: Handle, block: u32, flags: u64, origin: *const usize, region: *const usize, row: *mut usize,
    slice: *mut usize, waits: u32, list: *const Handle, event: *mut Handle, status: *mut i32,
) -> Handle {
    let start = next!(clEnqueueMapImage(queue, memory, block, flags, origin, region, row, slice, waits, list, event, status));
    mapped(memory, start, event)
}

fn mapped(memory: Handle, start: Handle, event: *mut Handle) -> Handle {
    if !start.is_null() {
        count_event(CL_SUCCESS, event);
        ledger().mapped.insert(memory as usize, start as usize);
    }
    start
}

fn unmaps(memory: Handle) -> i32 {
    ledger().mapped.remove(&(memory as usize));
    CL_SUCCESS
}

extern "C" fn set_argument(kernel: Handle, index: u32, size: usize, value: *const std::ffi::c_void) -> i32 {
    // SAFETY: `value` has `size` bytes.
    let address = (size == size_of::<usize>() && !value.is_null())
        .then(|| unsafe { value.cast::<usize>().read_unaligned() });
    let mut ledger = ledger();
    match address.filter(|address| ledger.shared.contains_key(address) || ledger.mapped.contains_key(address))
    {
        Some(address) => ledger.arguments.insert((kernel as usize, index), address),
        None => ledger.arguments.remove(&(kernel as usize, index)),
    };
    next!(clSetKernelArg(kernel, index, size, value))
}

fn may_use(memory: Handle) -> i32 {
    if ledger().shared.get(&(memory as usize)).is_some_and(|shared| !shared.acquired) {
        fail("a shared object was used without being acquired");
    }
    CL_SUCCESS
}

fn may_read(memory: Handle, host: Handle) -> i32 {
    let pinned = ledger().mapped.values().any(|&start| start == host as usize);
    let mut bytes = 0_usize;
    next!(clGetMemObjectInfo(memory, CL_MEM_SIZE, size_of::<usize>(), (&raw mut bytes).cast(), null_mut()));
    let refused = plays(Quirk::NoReads)
        || (pinned && plays(Quirk::BadPinning))
        || (bytes > 1 << 20 && plays(Quirk::NoLargeReads));
    if refused { CL_OUT_OF_RESOURCES } else { may_use(memory) }
}

/// Whether `kernel` is on the device that made the first launch, and that device has been lost.
fn is_lost(kernel: Handle) -> bool {
    static FIRST: std::sync::OnceLock<usize> = std::sync::OnceLock::new();
    let (mut context, mut device, none) = (0_usize, 0_usize, null_mut());
    let size = size_of::<usize>();
    next!(clGetKernelInfo(kernel, CL_KERNEL_CONTEXT, size, (&raw mut context).cast(), none));
    next!(clGetContextInfo(context as Handle, CL_CONTEXT_DEVICES, size, (&raw mut device).cast(), none));
    let is_trial = std::env::var_os("CARDIOID_TRIAL").is_some();
    *FIRST.get_or_init(|| device) == device && !is_trial && std::path::Path::new("lose").exists()
}

fn may_launch(kernel: Handle, dimensions: u32, group: *const usize) -> i32 {
    // SAFETY: a group that is not null has a side for each dimension.
    let too_wide = |axis: usize| !group.is_null() && unsafe { *group.add(axis) } > info::NARROW_GROUP[axis];
    if plays(Quirk::NarrowGroups) && (0..dimensions as usize).any(too_wide) {
        return CL_INVALID_WORK_ITEM_SIZE;
    }
    let mut ledger = ledger();
    for (_, address) in ledger.arguments.range((kernel as usize, 0)..=(kernel as usize, u32::MAX)) {
        if ledger.mapped.contains_key(address) {
            fail("a kernel ran on memory that was mapped");
        }
        if !ledger.shared.get(address).is_some_and(|shared| shared.acquired) {
            fail("a kernel ran on a shared object that was not acquired");
        }
    }
    ledger.launches += 1;
    if plays(Quirk::TwinLost) && is_lost(kernel) {
        return CL_OUT_OF_RESOURCES;
    }
    if plays(Quirk::Talkative) {
        eprintln!("layer: a launch");
    }
    if plays(Quirk::Lost) && ledger.acquires > 3 { CL_OUT_OF_RESOURCES } else { CL_SUCCESS }
}
