//! Contexts.

use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;

use super::{Device, Handle};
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
        let raw = cl3::context::create_context(&[device.raw()], properties.as_ptr(), None, ptr::null_mut())
            .named("clCreateContext")?;
        // SAFETY: the context is new, so its one reference is ours.
        let handle = unsafe { Handle::new(raw, cl3::context::release_context) };
        Ok(Self { handle: Arc::new(handle), device: device.clone() })
    }

    /// The context's device.
    pub fn device(&self) -> &Device {
        &self.device
    }

    pub(crate) fn raw(&self) -> *mut c_void {
        self.handle.raw()
    }
}
