//! The context properties that tell OpenCL which OpenGL context to share with.
//!
//! Each platform's `properties` returns key and value pairs for a context that is current.
#![allow(unsafe_code)]

#[cfg_attr(target_vendor = "apple", path = "cgl.rs")]
#[cfg_attr(windows, path = "wgl.rs")]
#[cfg_attr(all(unix, not(target_vendor = "apple")), path = "glx_egl.rs")]
mod native;

use std::ffi::c_void;
use std::ptr;

use cl3::ext as sys;

use crate::{Result, cl, gl};

/// The whole zero-ended list for `clCreateContext`.
fn properties(gl: &gl::Context, device: &cl::Device) -> Result<Vec<isize>> {
    let mut list = native::properties(gl.glutin())?;
    list.extend([sys::CL_CONTEXT_PLATFORM, device.raw_platform() as isize, 0]);
    Ok(list)
}

/// A context on `device` that shares with `gl`.
pub(super) fn context(gl: &gl::Context, device: &cl::Device) -> Result<cl::Context> {
    // SAFETY: the list ends in zero, and its handles are those of a live context.
    unsafe { cl::Context::with_properties(device, &properties(gl, device)?) }
}

/// Whether `device` is the one that its platform says `gl` runs on, if the platform says.
pub(super) fn runs_gl(gl: &gl::Context, device: &cl::Device) -> Option<bool> {
    type Query = unsafe extern "system" fn(*const isize, u32, usize, *mut c_void, *mut usize) -> i32;

    // Apple has no such query, and the Khronos loader does not export it: ask the platform.
    let runtime = cl3::load_library().as_ref().ok()?;
    let address = runtime
        .clGetExtensionFunctionAddressForPlatform(device.raw_platform(), c"clGetGLContextInfoKHR".as_ptr())?;
    // SAFETY: the address is null or that of `clGetGLContextInfoKHR`, which has this signature.
    let query = unsafe { std::mem::transmute::<*mut c_void, Option<Query>>(address) }?;
    let list = properties(gl, device).ok()?;
    let mut current: *mut c_void = ptr::null_mut();
    // SAFETY: the list ends in zero, and `current` has room for the one device asked for.
    let status = unsafe {
        query(
            list.as_ptr(),
            sys::CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR,
            size_of_val(&current),
            (&raw mut current).cast(),
            ptr::null_mut(),
        )
    };
    (status == sys::CL_SUCCESS && !current.is_null()).then(|| current == device.raw())
}
