//! Contexts.

use std::any::Any;
use std::ffi::c_void;
use std::ptr;
use std::sync::{Arc, Weak};

use super::Device;
use super::handle::Handle;
use crate::Result;
use crate::error::Named;

/// An OpenCL context on one device. Clones refer to the same context.
#[derive(Clone)]
pub struct Context {
    handle: Arc<Handle>,
    device: Device,
}

impl Context {
    /// A context that shares nothing with OpenGL. For one that does, see
    /// [`Sharing`](crate::interop::Sharing).
    pub fn new(device: &Device) -> Result<Self> {
        let properties = [cl3::ext::CL_CONTEXT_PLATFORM, device.raw_platform() as isize, 0];
        // SAFETY: the list ends in zero and names the device's own platform.
        unsafe { Self::with_properties(device, &properties) }
    }

    /// # Safety
    /// `properties` ends in zero, and the handles in it are live.
    pub(crate) unsafe fn with_properties(device: &Device, properties: &[isize]) -> Result<Self> {
        let raw =
            cl3::context::create_context(&[device.as_raw()], properties.as_ptr(), None, ptr::null_mut())
                .named("clCreateContext")?;
        // SAFETY: the context is new, so its one reference is ours.
        Ok(unsafe { Self::own(device, raw) })
    }

    /// Wraps a context of yours, and retains it. You keep your own reference.
    ///
    /// # Safety
    /// `raw` is a live `cl_context` that has `device` among its devices.
    pub unsafe fn from_raw(device: &Device, raw: *mut c_void) -> Result<Self> {
        // SAFETY: the caller vouches for the handle, and the new reference is ours.
        unsafe {
            cl3::context::retain_context(raw).named("clRetainContext")?;
            Ok(Self::own(device, raw))
        }
    }

    /// # Safety
    /// The caller gives up one reference to `raw`, a context on `device`.
    unsafe fn own(device: &Device, raw: *mut c_void) -> Self {
        // SAFETY: passed on to the caller.
        let handle = unsafe { Handle::new(raw, cl3::context::release_context) };
        Self { handle: Arc::new(handle), device: device.clone() }
    }

    /// The context's device.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The `cl_context`, which lives as long as this wrapper.
    pub fn as_raw(&self) -> *mut c_void {
        self.handle.raw()
    }

    /// A weak reference that stays alive until the context and every object in it have been dropped.
    pub(crate) fn watch(&self) -> Weak<dyn Any> {
        Arc::<Handle>::downgrade(&self.handle)
    }
}
