//! Sharing through external memory: Vulkan allocates, and OpenGL and OpenCL both import.
//!
//! The OpenCL context needs to know nothing of OpenGL, so this works under EGL too.
#![allow(unsafe_code)]

mod vulkan;

use std::ffi::{CStr, c_void};
use std::ptr::{null, null_mut};
use std::rc::Rc;

use cl3::ext as sys;

use crate::error::Named;
use crate::{Error, Result, cl, gl};
use vulkan::{Allocation, Gpu};

/// The signature of both `clEnqueueAcquireExternalMemObjectsKHR` and its release.
type Transfer = unsafe extern "system" fn(
    *mut c_void,
    u32,
    *const *mut c_void,
    u32,
    *const *mut c_void,
    *mut *mut c_void,
) -> i32;

/// `CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_WIN32_KHR` or `CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR`.
const HANDLE_KEY: u64 = if cfg!(windows) { 0x2061 } else { 0x2060 };
const CL_MEM_DEVICE_HANDLE_LIST_KHR: u64 = 0x2051;
const CL_DEVICE_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR: u32 = 0x204f;
const CL_DEVICE_UUID_KHR: u32 = 0x106a;

/// One GPU, opened in OpenCL, OpenGL and Vulkan.
pub(super) struct External {
    context: cl::Context,
    acquire: Transfer,
    release: Transfer,
    gpu: Rc<Gpu>,
    gl: gl::Context,
}

/// What keeps a shared object's memory alive. Fields drop in this order.
pub(super) struct Backing {
    imported: gl::Imported,
    allocation: Allocation,
}

impl External {
    pub fn new(gl: &gl::Context, context: &cl::Context) -> Result<Self> {
        let device = context.device();
        let lacks = |extension: &str| Error::Sharing(format!("OpenCL lacks {extension}"));
        let function = |name: &CStr| {
            let address = device.function(name).filter(|_| device.lists("cl_khr_external_memory"));
            // SAFETY: both functions have this signature.
            address
                .map(|address| unsafe { std::mem::transmute::<*mut c_void, Transfer>(address) })
                .ok_or_else(|| lacks("cl_khr_external_memory"))
        };
        let acquire = function(c"clEnqueueAcquireExternalMemObjectsKHR")?;
        let release = function(c"clEnqueueReleaseExternalMemObjectsKHR")?;

        let kinds =
            cl3::device::get_device_data(device.as_raw(), CL_DEVICE_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR);
        if kinds.is_ok_and(|kinds| !kinds.as_chunks().0.contains(&(HANDLE_KEY as u32).to_ne_bytes())) {
            return Err(Error::Sharing(
                "OpenCL imports other kinds of memory, but not opaque handles".into(),
            ));
        }

        let uuid = cl3::device::get_device_data(device.as_raw(), CL_DEVICE_UUID_KHR).ok();
        let uuid: [u8; 16] =
            uuid.and_then(|bytes| bytes.try_into().ok()).ok_or_else(|| lacks("cl_khr_device_uuid"))?;
        if !gl.device_uuids()?.contains(&uuid) {
            return Err(Error::Sharing("OpenGL runs on another device".into()));
        }
        Ok(Self { context: context.clone(), acquire, release, gpu: Gpu::open(uuid)?, gl: gl.clone() })
    }

    pub fn texture(&self, size: [u32; 2], format: gl::Format) -> Result<(cl::Image, gl::Texture, Backing)> {
        let backing = self.back(Allocation::image(&self.gpu, size, format)?)?;
        let (channels, shape) = cl::Image::describe(size, format);
        // SAFETY: the memory is that of such an image, and the new object's one reference is ours.
        unsafe {
            let texture = backing.imported.texture(size, format)?;
            let raw = self.import(&backing, |properties| {
                let (context, flags) = (self.context.as_raw(), sys::CL_MEM_READ_WRITE);
                cl3::memory::create_image_with_properties(
                    context,
                    properties,
                    flags,
                    &channels,
                    &shape,
                    null_mut(),
                )
                .named("clCreateImageWithProperties")
            })?;
            Ok((cl::Image::own(&self.context, raw, size, format), texture, backing))
        }
    }

    pub fn buffer(&self, size: usize) -> Result<(cl::Buffer, gl::Buffer, Backing)> {
        let backing = self.back(Allocation::buffer(&self.gpu, size)?)?;
        // SAFETY: the memory is that of such a buffer, and the new object's one reference is ours.
        unsafe {
            let buffer = backing.imported.buffer(size)?;
            let raw = self.import(&backing, |properties| {
                let (context, flags) = (self.context.as_raw(), sys::CL_MEM_READ_WRITE);
                cl3::memory::create_buffer_with_properties(context, properties, flags, size, null_mut())
                    .named("clCreateBufferWithProperties")
            })?;
            Ok((cl::Buffer::own(&self.context, raw, size), buffer, backing))
        }
    }

    /// Imports `allocation` into OpenGL.
    fn back(&self, allocation: Allocation) -> Result<Backing> {
        // SAFETY: Vulkan has just exported the handle, on the GPU with OpenGL's UUID.
        let imported = allocation.export(|handle| unsafe { self.gl.import(handle, allocation.size) })?;
        Ok(Backing { imported, allocation })
    }

    /// Calls `create` with the properties that import the memory into OpenCL.
    fn import(
        &self,
        backing: &Backing,
        create: impl FnOnce(*const u64) -> Result<*mut c_void>,
    ) -> Result<*mut c_void> {
        let device = self.context.device().as_raw() as u64;
        backing.allocation.export(|handle| {
            // The first zero ends the list of devices, and the second ends the properties.
            create([HANDLE_KEY, handle as u64, CL_MEM_DEVICE_HANDLE_LIST_KHR, device, 0, 0].as_ptr())
        })
    }

    /// Enqueues an acquire of `objects`, or a release if `acquire` is false. Returns its event.
    ///
    /// # Safety
    /// `queue` is a live queue of the context, and `objects` are live objects that were made here.
    pub unsafe fn transfer(
        &self,
        acquire: bool,
        queue: *mut c_void,
        objects: &[*mut c_void],
    ) -> Result<*mut c_void> {
        let (function, call) = match acquire {
            true => (self.acquire, "clEnqueueAcquireExternalMemObjectsKHR"),
            false => (self.release, "clEnqueueReleaseExternalMemObjectsKHR"),
        };
        let mut event = null_mut();
        // SAFETY: passed on to the caller.
        match unsafe { function(queue, objects.len() as u32, objects.as_ptr(), 0, null(), &mut event) } {
            sys::CL_SUCCESS => Ok(event),
            code => Err(Error::Cl { call, code }),
        }
    }
}
