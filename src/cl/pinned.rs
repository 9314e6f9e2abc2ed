//! Host memory that a device can write directly.

use std::ffi::c_void;
use std::ptr;

use bytemuck::Pod;
use cl3::command_queue as api;
use cl3::ext as sys;

use super::{Buffer, Image, Memory, Queue};
use crate::Result;
use crate::error::Named;

/// Host memory that the driver has locked in place. A download into it is one transfer. Into
/// ordinary memory it is a transfer and then a copy by the CPU.
pub struct Pinned {
    buffer: Buffer,
    queue: Queue,
    start: *mut c_void,
}

impl Pinned {
    /// Allocates `size` bytes of zeros.
    pub fn new(queue: &Queue, size: usize) -> Result<Self> {
        // SAFETY: no host memory is named, and the mapping has `size` bytes.
        unsafe {
            let buffer = Buffer::create(queue.context(), sys::CL_MEM_ALLOC_HOST_PTR, size, ptr::null_mut())?;
            let start = queue.map(&buffer)?;
            start.cast::<u8>().write_bytes(0, size);
            Ok(Self { buffer, queue: queue.clone(), start })
        }
    }

    /// Pins memory that is already there.
    ///
    /// # Safety
    /// The `size` bytes at `start` are writable, and outlive the result.
    pub(crate) unsafe fn adopt(queue: &Queue, start: *mut u8, size: usize) -> Result<Self> {
        // SAFETY: passed on to the caller.
        let buffer =
            unsafe { Buffer::create(queue.context(), sys::CL_MEM_USE_HOST_PTR, size, start.cast()) }?;
        Ok(Self { start: queue.map(&buffer)?, buffer, queue: queue.clone() })
    }

    /// The memory itself, as many whole values of `T` as it holds.
    pub fn contents<T: Pod>(&mut self) -> &mut [T] {
        // SAFETY: the mapping lasts as long as `self`, and no command names its buffer meanwhile.
        let bytes = unsafe { std::slice::from_raw_parts_mut(self.start.cast::<u8>(), self.buffer.size()) };
        bytemuck::pod_align_to_mut(bytes).1
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        // SAFETY: `start` is this buffer's one mapping, and nothing borrows it now.
        let unmapped = unsafe { self.queue.unmap(&self.buffer.memory, self.start) };
        // Adopted memory may go as soon as this returns.
        if let Err(error) = unmapped.and_then(|()| self.queue.finish()) {
            log::debug!("cannot unpin memory: {error}");
        }
    }
}

impl Queue {
    /// Waits for the queue, and gives all of `buffer` to the host. Returns where it is.
    pub(crate) fn map(&self, buffer: &Buffer) -> Result<*mut c_void> {
        let (access, mut start) = (sys::CL_MAP_READ | sys::CL_MAP_WRITE, ptr::null_mut());
        // SAFETY: the call blocks, and writes only `start`.
        unsafe {
            self.enqueue("map", &[&buffer.memory], |queue| {
                let (raw, size) = (buffer.as_raw(), buffer.size());
                api::enqueue_map_buffer(queue, raw, sys::CL_TRUE, access, 0, size, &mut start, 0, ptr::null())
                    .named("clEnqueueMapBuffer")
            })?;
        }
        Ok(start)
    }

    /// The same for all of `image`.
    pub(crate) fn map_image(&self, image: &Image) -> Result<*mut c_void> {
        let (access, mut start) = (sys::CL_MAP_READ | sys::CL_MAP_WRITE, ptr::null_mut());
        let (origin, region, mut pitches) = ([0; 3], image.region(), [0; 2]);
        // SAFETY: the call blocks, and writes only `start` and the two pitches.
        unsafe {
            self.enqueue("map", &[&image.memory], |queue| {
                let (raw, from, size, [row, slice]) =
                    (image.as_raw(), origin.as_ptr(), region.as_ptr(), &mut pitches);
                api::enqueue_map_image(
                    queue,
                    raw,
                    sys::CL_TRUE,
                    access,
                    from,
                    size,
                    row,
                    slice,
                    &mut start,
                    0,
                    ptr::null(),
                )
                .named("clEnqueueMapImage")
            })?;
        }
        Ok(start)
    }

    /// Gives mapped memory back to the device.
    ///
    /// # Safety
    /// `start` is a mapping of `memory`, and the host no longer uses it.
    pub(crate) unsafe fn unmap(&self, memory: &Memory, start: *mut c_void) -> Result<()> {
        // SAFETY: passed on to the caller.
        unsafe {
            self.enqueue("unmap", &[memory], |queue| {
                api::enqueue_unmap_mem_object(queue, memory.object.raw(), start, 0, ptr::null())
                    .named("clEnqueueUnmapMemObject")
            })
        }
        .map(drop)
    }
}
