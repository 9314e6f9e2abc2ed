//! Queries: the extension list, and which device runs OpenGL.

use std::ffi::{CStr, c_char};
use std::ptr::null_mut;

use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::*;

use crate::{Handle, Quirk, next, plays, put, sharing};

pub fn install(table: &mut cl_icd_dispatch) {
    table.clGetDeviceInfo = Some(device_info);
    table.clGetExtensionFunctionAddressForPlatform = Some(function_address);
}

/// Answers an info query with `bytes`.
pub fn answer(bytes: &[u8], room: usize, value: Handle, size: *mut usize) -> i32 {
    put(size, bytes.len());
    if !value.is_null() {
        if room < bytes.len() {
            return CL_INVALID_VALUE;
        }
        // SAFETY: `value` has `room` bytes.
        unsafe { std::ptr::copy_nonoverlapping(bytes.as_ptr(), value.cast(), bytes.len()) };
    }
    CL_SUCCESS
}

extern "C" fn device_info(device: Handle, name: u32, room: usize, value: Handle, size: *mut usize) -> i32 {
    match name {
        CL_DEVICE_DOUBLE_FP_CONFIG if plays(Quirk::NoFp64) => answer(&[0; 8], room, value, size),
        CL_DEVICE_EXTENSIONS => {
            let mut listed = vec![0_u8; 1 << 14];
            next!(clGetDeviceInfo(device, name, listed.len(), listed.as_mut_ptr().cast(), null_mut()));
            listed.retain(|&byte| byte != 0);
            listed.extend(if plays(Quirk::Unlisted) {
                &b" cl_khr_gl_event\0"[..]
            } else {
                b" cl_khr_gl_sharing\0"
            });
            answer(&listed, room, value, size)
        }
        _ => next!(clGetDeviceInfo(device, name, room, value, size)),
    }
}

extern "C" fn function_address(platform: Handle, name: *const c_char) -> Handle {
    // SAFETY: the name is a C string.
    if unsafe { CStr::from_ptr(name) } == c"clGetGLContextInfoKHR" {
        return gl_context_info as Handle;
    }
    next!(clGetExtensionFunctionAddressForPlatform(platform, name))
}

extern "C" fn gl_context_info(
    properties: *const isize,
    _name: u32,
    room: usize,
    value: Handle,
    size: *mut usize,
) -> i32 {
    let (platform, _) = sharing::check_properties(properties);
    let mut device: Handle = null_mut();
    next!(clGetDeviceIDs(platform as Handle, CL_DEVICE_TYPE_ALL, 1, &mut device, null_mut()));
    answer(&(device as usize).to_ne_bytes(), room, value, size)
}
