//! Host memory that a device can write directly.

use std::ffi::c_void;
use std::ptr;

use bytemuck::Pod;
use cl3::command_queue as api;
use cl3::ext as sys;

use super::{Buffer, Download, Event, Image, Memory, Queue, Source};
use crate::Result;
use crate::error::{Named, require};

/// Host memory that the driver has locked in place. A download into it is one transfer. Into
/// ordinary memory it is a transfer and then a copy by the CPU.
pub struct Pinned {
    buffer: Buffer,
    queue: Queue,
    start: *mut c_void,
    /// A download that may still be writing the memory.
    download: Option<Download>,
}

impl Pinned {
    /// Allocates `size` bytes of zeros.
    pub fn new(queue: &Queue, size: usize) -> Result<Self> {
        // SAFETY: no host memory is named, and the mapping has `size` bytes.
        unsafe {
            let buffer = Buffer::create(queue.context(), sys::CL_MEM_ALLOC_HOST_PTR, size, ptr::null_mut())?;
            let pinned = Self::mapping(queue, buffer)?;
            pinned.start.cast::<u8>().write_bytes(0, size);
            Ok(pinned)
        }
    }

    fn mapping(queue: &Queue, buffer: Buffer) -> Result<Self> {
        let (start, mapped) = queue.start_map(&buffer)?;
        mapped.wait()?;
        Ok(Self { buffer, queue: queue.clone(), start, download: None })
    }

    /// Pins memory that is already there.
    ///
    /// # Safety
    /// The `size` bytes at `start` are writable, and outlive the result.
    pub(crate) unsafe fn adopt(queue: &Queue, start: *mut u8, size: usize) -> Result<Self> {
        // SAFETY: passed on to the caller.
        let buffer =
            unsafe { Buffer::create(queue.context(), sys::CL_MEM_USE_HOST_PTR, size, start.cast()) }?;
        let pinned = Self::mapping(queue, buffer)?;
        require!(pinned.start == start.cast(), "the driver has mapped a copy of the memory");
        Ok(pinned)
    }

    /// Starts filling the memory from `source`, on the queue `transfers`. The copy waits for the kernels
    /// that have been launched so far on the queue that this memory was made with.
    pub(crate) fn start_download(&mut self, transfers: &Queue, source: Source) -> Result<()> {
        require!(source.bytes() <= self.buffer.size(), "the download does not fit the pinned memory");
        self.download = None;
        // SAFETY: there is room, and every other use of the memory drops the download first.
        self.download = Some(unsafe { Download::start(&self.queue, transfers, source, self.start.cast()) }?);
        Ok(())
    }

    /// Waits for the download that was started last.
    pub(crate) fn finish_download(&mut self) -> Result<()> {
        self.download.take().map_or(Ok(()), Download::wait)
    }

    /// The memory itself, as many whole values of `T` as it holds.
    pub fn contents<T: Pod>(&mut self) -> &mut [T] {
        self.download = None;
        // SAFETY: the mapping lasts as long as `self`, and no command names its buffer meanwhile.
        let bytes = unsafe { std::slice::from_raw_parts_mut(self.start.cast::<u8>(), self.buffer.size()) };
        bytemuck::pod_align_to_mut(bytes).1
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        self.download = None;
        // SAFETY: `start` is this buffer's one mapping, and nothing borrows it now.
        let unmapped = unsafe { self.queue.unmap(&self.buffer.memory, self.start) };
        // The owner of adopted memory may free it as soon as this returns, so the unmapping must be over.
        if let Err(error) = unmapped.and_then(|()| self.queue.finish()) {
            log::debug!("cannot unpin memory: {error}");
        }
    }
}

impl Queue {
    /// Starts mapping all of `buffer` for the host. The address may be used once the event has ended.
    pub(crate) fn start_map(&self, buffer: &Buffer) -> Result<(*mut c_void, Event)> {
        let (access, mut start) = (sys::CL_MAP_READ | sys::CL_MAP_WRITE, ptr::null_mut());
        // SAFETY: the call writes only `start`, before it returns.
        let event = unsafe {
            self.enqueue("map", &[&buffer.memory], |queue| {
                let (raw, size) = (buffer.as_raw(), buffer.size());
                api::enqueue_map_buffer(
                    queue,
                    raw,
                    sys::CL_FALSE,
                    access,
                    0,
                    size,
                    &mut start,
                    0,
                    ptr::null(),
                )
                .named("clEnqueueMapBuffer")
            })
        }?;
        Ok((start, event))
    }

    /// Like [`Self::start_map`], for an image.
    #[rustfmt::skip] // One call to a line, however many arguments C gives it.
    pub(crate) fn start_map_image(&self, image: &Image) -> Result<(*mut c_void, Event)> {
        let (access, mut start) = (sys::CL_MAP_READ | sys::CL_MAP_WRITE, ptr::null_mut());
        let (origin, region, [mut row, mut slice]) = ([0; 3], image.region(), [0; 2]);
        // SAFETY: the call writes only `start` and the two pitches, before it returns.
        let event = unsafe {
            self.enqueue("map", &[&image.memory], |queue| {
                api::enqueue_map_image(queue, image.as_raw(), sys::CL_FALSE, access, origin.as_ptr(), region.as_ptr(), &mut row, &mut slice, &mut start, 0, ptr::null())
                    .named("clEnqueueMapImage")
            })
        }?;
        Ok((start, event))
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
