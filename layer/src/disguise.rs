//! The answers of a driver that has `cl_khr_gl_sharing` and lacks `cl_khr_gl_event`, while sharing is imitated.

use std::ptr::null_mut;

use cardioid_imitation::{Handle, Object, answer, ask, next, pairs, put};
use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::*;

use crate::findings;
use crate::ledger::ledger;

const SHARING: &str = "cl_khr_gl_sharing";
const REPLACED: [&str; 2] = [SHARING, "cl_khr_gl_event"];

pub fn install(table: &mut cl_icd_dispatch) {
    table.clGetPlatformInfo = Some(platform_info);
    table.clGetDeviceInfo = Some(device_info);
    table.clGetDeviceIDs = Some(devices);
    table.clGetContextInfo = Some(context_info);
    table.clGetGLContextInfoKHR = Some(gl_context_info);
    table.clGetGLObjectInfo = Some(object_info);
    table.clGetGLTextureInfo = Some(texture_info);
    table.clCreateEventFromGLsyncKHR = Some(event_from_fence);
}

/// The address of this file's function called `name`.
pub fn function(name: &[u8]) -> Option<Handle> {
    match name {
        b"clGetGLContextInfoKHR" => Some(gl_context_info as Handle),
        b"clGetGLObjectInfo" => Some(object_info as Handle),
        b"clGetGLTextureInfo" => Some(texture_info as Handle),
        b"clCreateEventFromGLsyncKHR" => Some(event_from_fence as Handle),
        _ => None,
    }
}

/// Changes a list of extensions to the imitated driver's: it gains `cl_khr_gl_sharing` and loses
/// `cl_khr_gl_event`.
fn with_sharing(listed: &[u8]) -> Vec<u8> {
    let text = String::from_utf8_lossy(listed);
    let mut names: Vec<&str> =
        text.split([' ', '\0']).filter(|name| !name.is_empty() && !REPLACED.contains(name)).collect();
    names.push(SHARING);
    (names.join(" ") + " \0").into_bytes()
}

/// The same for a list of `cl_name_version` records. Each has a version in four bytes and a name in 64.
fn with_versioned_sharing(listed: &[u8]) -> Vec<u8> {
    const VERSION_1_0_0: u32 = 1 << 22;
    let record = |name: &str| [&VERSION_1_0_0.to_ne_bytes(), format!("{name:\0<64}").as_bytes()].concat();
    let is_kept = |known: &&[u8]| REPLACED.iter().all(|name| known[4..] != record(name)[4..]);
    listed.chunks_exact(68).filter(is_kept).flatten().copied().chain(record(SHARING)).collect()
}

/// Answers the query `name` by `query`, and changes the answer if it lists extensions. `lists` has the two
/// queries that do: the one for text, and the one for records with versions.
fn info(
    name: u32,
    lists: [u32; 2],
    query: impl Fn(usize, Handle, *mut usize) -> i32,
    room: usize,
    value: Handle,
    size: *mut usize,
) -> i32 {
    if !lists.contains(&name) {
        return query(room, value, size);
    }
    match ask(query) {
        Ok(listed) if name == lists[0] => answer(&with_sharing(&listed), room, value, size),
        Ok(listed) => answer(&with_versioned_sharing(&listed), room, value, size),
        Err(status) => status,
    }
}

extern "C" fn platform_info(
    platform: Handle,
    name: u32,
    room: usize,
    value: Handle,
    size: *mut usize,
) -> i32 {
    let query = |room, value, size| next!(clGetPlatformInfo(platform, name, room, value, size));
    info(name, [CL_PLATFORM_EXTENSIONS, CL_PLATFORM_EXTENSIONS_WITH_VERSION], query, room, value, size)
}

extern "C" fn device_info(device: Handle, name: u32, room: usize, value: Handle, size: *mut usize) -> i32 {
    let query = |room, value, size| next!(clGetDeviceInfo(device, name, room, value, size));
    info(name, [CL_DEVICE_EXTENSIONS, CL_DEVICE_EXTENSIONS_WITH_VERSION], query, room, value, size)
}

/// The kind of device to ask the driver for. Most programs that share accept only a GPU.
pub fn device_type(wanted: u64) -> u64 {
    if wanted != CL_DEVICE_TYPE_GPU || *crate::MODE != "imitate-gpu" {
        return wanted;
    }
    findings::cpu_for_gpu();
    CL_DEVICE_TYPE_ALL
}

extern "C" fn devices(platform: Handle, kind: u64, room: u32, found: *mut Handle, count: *mut u32) -> i32 {
    next!(clGetDeviceIDs(platform, device_type(kind), room, found, count))
}

extern "C" fn context_info(context: Handle, name: u32, room: usize, value: Handle, size: *mut usize) -> i32 {
    let given =
        ledger().gl_contexts.get(&(context as usize)).filter(|_| name == CL_CONTEXT_PROPERTIES).cloned();
    match given {
        Some(given) => {
            answer(&given.into_iter().flat_map(isize::to_ne_bytes).collect::<Vec<u8>>(), room, value, size)
        }
        None => next!(clGetContextInfo(context, name, room, value, size)),
    }
}

/// Any device can imitate sharing, so the platform's first is said to run OpenGL.
extern "C" fn gl_context_info(
    properties: *const isize,
    name: u32,
    room: usize,
    value: Handle,
    size: *mut usize,
) -> i32 {
    let named = pairs(properties).into_iter().find(|pair| pair[0] == CL_CONTEXT_PLATFORM);
    let (mut devices, mut count) = ([null_mut(); 16], 0);
    let platform = named.map_or(null_mut(), |pair| pair[1] as Handle);
    next!(clGetDeviceIDs(
        platform,
        CL_DEVICE_TYPE_ALL,
        devices.len() as u32,
        devices.as_mut_ptr(),
        &mut count
    ));
    let count = if name == CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR { count.min(1) } else { count };
    let bytes = devices.into_iter().take(count as usize).flat_map(|device| (device as usize).to_ne_bytes());
    answer(&bytes.collect::<Vec<u8>>(), room, value, size)
}

fn object_behind(memory: Handle) -> Option<Object> {
    ledger().shared.get(&(memory as usize)).map(|shared| shared.object)
}

extern "C" fn object_info(memory: Handle, kind: *mut u32, name: *mut u32) -> i32 {
    let (own_kind, own_name) = match object_behind(memory) {
        None => return CL_INVALID_GL_OBJECT,
        Some(Object::Buffer(name)) => (CL_GL_OBJECT_BUFFER, name),
        Some(Object::Renderbuffer(name)) => (CL_GL_OBJECT_RENDERBUFFER, name),
        Some(Object::Texture { name, target: glow::TEXTURE_3D, .. }) => (CL_GL_OBJECT_TEXTURE3D, name),
        Some(Object::Texture { name, target: glow::TEXTURE_2D_ARRAY, .. }) => {
            (CL_GL_OBJECT_TEXTURE2D_ARRAY, name)
        }
        Some(Object::Texture { name, .. }) => (CL_GL_OBJECT_TEXTURE2D, name),
    };
    put(kind, own_kind);
    put(name, own_name);
    CL_SUCCESS
}

extern "C" fn texture_info(memory: Handle, name: u32, room: usize, value: Handle, size: *mut usize) -> i32 {
    let Some(Object::Texture { target, level, .. }) = object_behind(memory) else {
        return CL_INVALID_GL_OBJECT;
    };
    match name {
        CL_GL_TEXTURE_TARGET => answer(&target.to_ne_bytes(), room, value, size),
        CL_GL_MIPMAP_LEVEL => answer(&level.to_ne_bytes(), room, value, size),
        _ => CL_INVALID_VALUE,
    }
}

extern "C" fn event_from_fence(_context: Handle, _fence: cl_GLsync, status: *mut i32) -> Handle {
    findings::cannot_imitate(
        "clCreateEventFromGLsyncKHR",
        "the imitated driver does not list cl_khr_gl_event",
    );
    put(status, CL_INVALID_OPERATION);
    null_mut()
}
