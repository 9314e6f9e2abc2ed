//! Buffers.

use std::ffi::c_void;
use std::ptr;

use bytemuck::Pod;
use cl3::ext as sys;

use super::Context;
use super::handle::{Memory, number};
use crate::Result;
use crate::error::{Named, require};

/// Linear device memory: a kernel's `global` or `constant` pointer.
pub struct Buffer {
    pub(crate) memory: Memory,
    size: usize,
}

impl Buffer {
    /// Allocates `size` bytes, with undefined contents.
    pub fn new(context: &Context, size: usize) -> Result<Self> {
        // SAFETY: no host memory is named.
        unsafe { Self::create(context, 0, size, ptr::null_mut()) }
    }

    /// Allocates a copy of `data`.
    pub fn from_slice<T: Pod>(context: &Context, data: &[T]) -> Result<Self> {
        let source = data.as_ptr().cast_mut().cast();
        // SAFETY: the driver only reads `data`, and only during the call.
        unsafe { Self::create(context, sys::CL_MEM_COPY_HOST_PTR, size_of_val(data), source) }
    }

    /// # Safety
    /// `host` is what `flags` call for in `clCreateBuffer`.
    pub(crate) unsafe fn create(
        context: &Context,
        flags: u64,
        size: usize,
        host: *mut c_void,
    ) -> Result<Self> {
        // SAFETY: passed on to the caller. The new buffer's one reference is ours.
        unsafe {
            let raw =
                cl3::memory::create_buffer(context.as_raw(), sys::CL_MEM_READ_WRITE | flags, size, host);
            Ok(Self::own(context, raw.named("clCreateBuffer")?, size))
        }
    }

    /// Wraps a buffer of yours, and retains it. You keep your own reference.
    ///
    /// # Safety
    /// `raw` is a live `cl_mem` of `context`. Any host memory behind it outlives the result.
    pub unsafe fn from_raw(context: &Context, raw: *mut c_void) -> Result<Self> {
        let query = |name: u32| number(cl3::memory::get_mem_object_data(raw, name));
        require!(query(sys::CL_MEM_TYPE) == sys::CL_MEM_OBJECT_BUFFER.into(), "the object is not a buffer");
        // SAFETY: the caller vouches for the handle, and the new reference is ours.
        unsafe {
            cl3::memory::retain_mem_object(raw).named("clRetainMemObject")?;
            Ok(Self::own(context, raw, query(sys::CL_MEM_SIZE) as usize))
        }
    }

    /// # Safety
    /// The caller gives up one reference to `raw`, a buffer of `context` with `size` bytes.
    pub(crate) unsafe fn own(context: &Context, raw: *mut c_void, size: usize) -> Self {
        // SAFETY: passed on to the caller.
        Self { memory: unsafe { Memory::new(context, raw) }, size }
    }

    /// Gives up the first `bytes`, and returns the rest as a buffer of its own. The first bytes stay
    /// allocated, so a kernel that reads just before the start of the result finds them.
    ///
    /// `bytes` must suit the device's alignment, as a multiple of 4096 does.
    pub fn skip(self, bytes: usize) -> Result<Self> {
        require!(bytes < self.size, "a buffer of {} bytes has nothing after byte {bytes}", self.size);
        let region = [bytes, self.size - bytes];
        // SAFETY: a `cl_buffer_region` is these two sizes. The new buffer's one reference is ours, and
        // OpenCL keeps its parent alive.
        unsafe {
            let kind = sys::CL_BUFFER_CREATE_TYPE_REGION;
            let raw = cl3::memory::create_sub_buffer(self.as_raw(), 0, kind, region.as_ptr().cast());
            Ok(Self::own(&self.memory.object.context, raw.named("clCreateSubBuffer")?, region[1]))
        }
    }

    /// The size in bytes.
    pub fn size(&self) -> usize {
        self.size
    }

    /// The `cl_mem`, which lives as long as this wrapper.
    pub fn as_raw(&self) -> *mut c_void {
        self.memory.object.raw()
    }
}
