//! Queries: the extension list, and which device runs OpenGL.

use std::ffi::{CStr, c_char};
use std::ptr::null_mut;

use cardioid_imitation::answer;
use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::*;

use crate::{Handle, Quirk, external, next, plays, sharing};

const IMPORT_HANDLE_TYPES: u32 = 0x204f;
const CL_DEVICE_UUID: u32 = 0x106a;

pub const NARROW_GROUP: [usize; 3] = [16, 1, 1];

pub fn install(table: &mut cl_icd_dispatch) {
    table.clGetDeviceInfo = Some(device_info);
    table.clGetEventProfilingInfo = Some(profiling_info);
    table.clGetExtensionFunctionAddressForPlatform = Some(function_address);
}

extern "C" fn device_info(device: Handle, name: u32, room: usize, value: Handle, size: *mut usize) -> i32 {
    match name {
        CL_DEVICE_DOUBLE_FP_CONFIG if plays(Quirk::NoFp64) => answer(&[0; 8], room, value, size),
        CL_DEVICE_UUID if plays(Quirk::External) => answer(&external::device_uuid(), room, value, size),
        IMPORT_HANDLE_TYPES if plays(Quirk::External) => {
            let kind = if plays(Quirk::DmaBufOnly) { external::DMA_BUF } else { external::OPAQUE_FD };
            answer(&kind.to_ne_bytes(), room, value, size)
        }
        CL_DEVICE_VERSION if plays(Quirk::Old) && is_pocl(device) => {
            answer(b"OpenCL 1.1 Mesa\0", room, value, size)
        }
        CL_DEVICE_TYPE if plays(Quirk::Old) && is_pocl(device) => {
            answer(&CL_DEVICE_TYPE_GPU.to_ne_bytes(), room, value, size)
        }
        CL_DEVICE_TYPE if plays(Quirk::Laptop) => {
            answer(&CL_DEVICE_TYPE_GPU.to_ne_bytes(), room, value, size)
        }
        CL_DEVICE_VENDOR_ID if plays(Quirk::Laptop) => {
            let vendor: u32 = if text(device, CL_DEVICE_NAME).contains("basic") { 0x8086 } else { 0x10de };
            answer(&vendor.to_ne_bytes(), room, value, size)
        }
        CL_DEVICE_MAX_WORK_ITEM_SIZES if plays(Quirk::NarrowGroups) => {
            answer(NARROW_GROUP.map(usize::to_ne_bytes).as_flattened(), room, value, size)
        }
        CL_DEVICE_EXTENSIONS => {
            let mut listed = vec![0_u8; 1 << 14];
            next!(clGetDeviceInfo(device, name, listed.len(), listed.as_mut_ptr().cast(), null_mut()));
            listed.retain(|&byte| byte != 0);
            listed.extend(if plays(Quirk::External) { &b" cl_khr_external_memory"[..] } else { b"" });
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

fn text(device: Handle, name: u32) -> String {
    let mut bytes = [0_u8; 256];
    next!(clGetDeviceInfo(device, name, bytes.len(), bytes.as_mut_ptr().cast(), null_mut()));
    String::from_utf8_lossy(&bytes).into()
}

pub fn is_pocl(device: Handle) -> bool {
    text(device, CL_DEVICE_VERSION).contains("PoCL")
}

extern "C" fn profiling_info(event: Handle, name: u32, room: usize, value: Handle, size: *mut usize) -> i32 {
    let mut time = 0_u64;
    match next!(clGetEventProfilingInfo(event, name, size_of_val(&time), (&raw mut time).cast(), null_mut()))
    {
        CL_SUCCESS => {
            answer(&(time / if plays(Quirk::WrongClock) { 42 } else { 1 }).to_ne_bytes(), room, value, size)
        }
        failure => failure,
    }
}

extern "C" fn function_address(platform: Handle, name: *const c_char) -> Handle {
    // SAFETY: the name is a C string.
    let text = unsafe { CStr::from_ptr(name) };
    if text == c"clGetGLContextInfoKHR" {
        return gl_context_info as Handle;
    }
    external::function_address(text)
        .unwrap_or_else(|| next!(clGetExtensionFunctionAddressForPlatform(platform, name)))
}

extern "C" fn gl_context_info(
    properties: *const isize,
    _name: u32,
    room: usize,
    value: Handle,
    size: *mut usize,
) -> i32 {
    let (platform, _) = sharing::check_properties(properties);
    if plays(Quirk::TwinLost) {
        return CL_INVALID_OPERATION;
    }
    let mut device: Handle = null_mut();
    next!(clGetDeviceIDs(platform as Handle, CL_DEVICE_TYPE_ALL, 1, &mut device, null_mut()));
    answer(&(device as usize).to_ne_bytes(), room, value, size)
}
