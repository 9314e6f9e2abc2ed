//! The context properties that tell OpenCL which OpenGL context to share with.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::ptr;

use cl3::ext as sys;

use crate::{Error, Result, cl, gl};

/// The list of keys and values, ending in zero, that asks `clCreateContext` for a context on
/// `device` that shares with `gl`. It also makes `gl` current, as that call needs.
pub fn context_properties(gl: &gl::Context, device: &cl::Device) -> Result<Vec<isize>> {
    gl.make_current()?;
    let binding = gl.binding().ok_or_else(|| Error::Sharing("OpenGL's binding is not a known one".into()))?;
    Ok([&binding.properties[..], &[sys::CL_CONTEXT_PLATFORM, device.raw_platform() as isize, 0]].concat())
}

/// A context on `device` that shares with `gl`.
pub(super) fn context(gl: &gl::Context, device: &cl::Device) -> Result<cl::Context> {
    // SAFETY: the list ends in zero, and its handles are those of a live context.
    unsafe { cl::Context::with_properties(device, &context_properties(gl, device)?) }
}

/// Asks the platform of `device` whether `gl` runs on that device. `None` if the platform cannot say.
pub(super) fn runs_gl(gl: &gl::Context, device: &cl::Device) -> Option<bool> {
    type Query = unsafe extern "system" fn(*const isize, u32, usize, *mut c_void, *mut usize) -> i32;

    // SAFETY: `clGetGLContextInfoKHR` has this signature.
    let query =
        unsafe { std::mem::transmute::<*mut c_void, Query>(device.function(c"clGetGLContextInfoKHR")?) };
    let list = context_properties(gl, device).ok()?;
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
    (status == sys::CL_SUCCESS && !current.is_null()).then(|| current == device.as_raw())
}
