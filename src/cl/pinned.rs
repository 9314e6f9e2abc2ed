//! Host memory that a device can write directly.

use std::ffi::c_void;
use std::ptr;

use bytemuck::Pod;
use cl3::command_queue as api;
use cl3::ext as sys;

use super::{Buffer, Event, Queue};
use crate::Result;
use crate::error::Named;

/// Host memory that the driver has locked in place, as a buffer that stays mapped. A download into
/// it is one transfer. Into ordinary memory it is a transfer and then a copy by the CPU.
pub(crate) struct Pinned {
    buffer: Buffer,
    queue: Queue,
    start: *mut c_void,
}

impl Pinned {
    /// Allocates `size` bytes of zeros.
    pub(crate) fn new(queue: &Queue, size: usize) -> Result<Self> {
        // SAFETY: no host memory is named, and the mapping has `size` bytes.
        unsafe {
            let pinned = Self::map(queue, sys::CL_MEM_ALLOC_HOST_PTR, ptr::null_mut(), size)?;
            pinned.start.cast::<u8>().write_bytes(0, size);
            Ok(pinned)
        }
    }

    /// Pins memory that is already there.
    ///
    /// # Safety
    /// The `size` bytes at `start` are writable, and outlive the result.
    pub(crate) unsafe fn adopt(queue: &Queue, start: *mut u8, size: usize) -> Result<Self> {
        // SAFETY: passed on to the caller.
        unsafe { Self::map(queue, sys::CL_MEM_USE_HOST_PTR, start.cast(), size) }
    }

    /// # Safety
    /// `host` is what `flags` call for in `clCreateBuffer`.
    unsafe fn map(queue: &Queue, flags: sys::cl_mem_flags, host: *mut c_void, size: usize) -> Result<Self> {
        let (access, mut start) = (sys::CL_MAP_READ | sys::CL_MAP_WRITE, ptr::null_mut());
        // SAFETY: the new buffer's one reference is ours, and the call that maps it blocks.
        let buffer = unsafe {
            let raw = cl3::memory::create_buffer(queue.context().raw(), flags, size, host);
            let buffer = Buffer::from_raw(raw.named("clCreateBuffer")?, size);
            Event::of("map", || {
                let (queue, buffer) = (queue.raw(), buffer.raw());
                api::enqueue_map_buffer(
                    queue,
                    buffer,
                    sys::CL_TRUE,
                    access,
                    0,
                    size,
                    &mut start,
                    0,
                    ptr::null(),
                )
                .named("clEnqueueMapBuffer")
            })?;
            buffer
        };
        Ok(Self { buffer, queue: queue.clone(), start })
    }

    /// The memory itself.
    pub(crate) fn contents<T: Pod>(&mut self) -> &mut [T] {
        // SAFETY: the mapping lasts as long as `self`, and no command names its buffer meanwhile.
        bytemuck::cast_slice_mut(unsafe {
            std::slice::from_raw_parts_mut(self.start.cast::<u8>(), self.buffer.size())
        })
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        // SAFETY: `start` is this buffer's one mapping, and nothing borrows it now.
        let unmapped = unsafe {
            Event::of("unmap", || {
                api::enqueue_unmap_mem_object(self.queue.raw(), self.buffer.raw(), self.start, 0, ptr::null())
                    .named("clEnqueueUnmapMemObject")
            })
        };
        // Adopted memory may go as soon as this returns.
        if let Err(error) = unmapped.and_then(|event| event.wait()) {
            log::debug!("cannot unpin memory: {error}");
        }
    }
}
