//! `cl_khr_external_memory` by copying. The layer imports the memory into OpenGL for itself, and
//! then treats that second texture or buffer as a shared one.

use std::ffi::CStr;
use std::num::NonZeroU32;
use std::ptr::null_mut;

use cardioid_imitation::{FORMATS, Object};
use glow::{COPY_WRITE_BUFFER, HasContext, TEXTURE_2D};
use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::*;

use crate::ledger::fail;
use crate::opengl::{function, gl};
use crate::sharing::{share, transfer};
use crate::{Handle, Quirk, plays, put};

/// `CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR`.
pub const OPAQUE_FD: u32 = 0x2060;
/// `CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR`.
pub const DMA_BUF: u32 = 0x2067;
const CL_MEM_DEVICE_HANDLE_LIST_KHR: u64 = 0x2051;
const GL_DEVICE_UUID_EXT: u32 = 0x9597;
const GL_HANDLE_TYPE_OPAQUE_FD_EXT: u32 = 0x9586;

pub fn install(table: &mut cl_icd_dispatch) {
    table.clCreateImageWithProperties = Some(create_image);
    table.clCreateBufferWithProperties = Some(create_buffer);
}

pub fn function_address(name: &CStr) -> Option<Handle> {
    match name.to_bytes() {
        _ if !plays(Quirk::External) => None,
        b"clEnqueueAcquireExternalMemObjectsKHR" => Some(transfer::<true, true> as Handle),
        b"clEnqueueReleaseExternalMemObjectsKHR" => Some(transfer::<false, true> as Handle),
        _ => None,
    }
}

/// The UUID of the GPU that runs OpenGL, or of another.
pub fn device_uuid() -> [u8; 16] {
    let mut uuid = [0; 16];
    // SAFETY: a context is current, and the function has this signature and writes 16 bytes.
    unsafe {
        function::<extern "C" fn(u32, u32, *mut u8)>(c"glGetUnsignedBytei_vEXT")(
            GL_DEVICE_UUID_EXT,
            0,
            uuid.as_mut_ptr(),
        )
    };
    uuid[15] ^= u8::from(plays(Quirk::OtherGpu));
    uuid
}

/// Checks `properties`, and takes their file descriptor over as a memory object of OpenGL's.
fn import(properties: *const u64) -> u32 {
    if plays(Quirk::ExternalCrash) {
        std::process::abort();
    }
    // SAFETY: each entry of the list is read only if those before it are right. A context is current, and the
    // functions have these signatures.
    unsafe {
        let key = |at: usize| *properties.add(at);
        if !(key(0) == u64::from(OPAQUE_FD)
            && key(2) == CL_MEM_DEVICE_HANDLE_LIST_KHR
            && key(3) != 0
            && key(4) == 0
            && key(5) == 0)
        {
            fail("an import needs a file descriptor and a list of one device");
        }
        let (descriptor, mut memory) = (key(1) as i32, 0);
        let size = libc::lseek(descriptor, 0, libc::SEEK_END);
        if libc::lseek(descriptor, 0, libc::SEEK_SET) != 0 {
            fail("the file descriptor is closed: each import needs one of its own");
        }
        function::<extern "C" fn(i32, *mut u32)>(c"glCreateMemoryObjectsEXT")(1, &mut memory);
        function::<extern "C" fn(u32, u64, u32, i32)>(c"glImportMemoryFdEXT")(
            memory,
            size as u64,
            GL_HANDLE_TYPE_OPAQUE_FD_EXT,
            descriptor,
        );
        memory
    }
}

/// Deletes what the layer made for an object.
pub fn delete(object: Object, memory: u32) {
    // SAFETY: a context is current, the names are the layer's, and the function has this signature.
    unsafe {
        let (Object::Texture { name, .. } | Object::Buffer(name) | Object::Renderbuffer(name)) = object;
        let name = NonZeroU32::new(name).unwrap_or_else(|| fail("object 0 was shared"));
        match object {
            Object::Texture { .. } => gl().delete_texture(glow::NativeTexture(name)),
            _ => gl().delete_buffer(glow::NativeBuffer(name)),
        }
        function::<extern "C" fn(i32, *const u32)>(c"glDeleteMemoryObjectsEXT")(1, &memory);
    }
}

extern "C" fn create_image(
    context: Handle,
    properties: *const u64,
    flags: u64,
    channels: *const cl_image_format,
    shape: *const cl_image_desc,
    _host: Handle,
    status: *mut i32,
) -> Handle {
    let memory = import(properties);
    // SAFETY: both structs are the caller's. A context is current, and the function has this signature.
    let object = unsafe {
        let codes = [(*channels).image_channel_order, (*channels).image_channel_data_type];
        let format = FORMATS
            .iter()
            .find(|format| format.in_opencl == codes)
            .unwrap_or_else(|| fail("an unknown format"));
        let [width, height] = [(*shape).image_width, (*shape).image_height].map(|side| side as i32);
        let texture = gl().create_texture().unwrap_or_else(|error| fail(&error));
        let store = function::<extern "C" fn(u32, i32, u32, i32, i32, u32, u64)>(c"glTexStorageMem2DEXT");
        let before = gl().get_parameter_texture(glow::TEXTURE_BINDING_2D);
        gl().bind_texture(TEXTURE_2D, Some(texture));
        store(TEXTURE_2D, 1, format.internal, width, height, memory, 0);
        gl().bind_texture(TEXTURE_2D, before);
        Object::Texture { name: texture.0.get(), target: TEXTURE_2D, level: 0 }
    };
    share(context, flags, object, Some(memory), status)
}

extern "C" fn create_buffer(
    context: Handle,
    properties: *const u64,
    flags: u64,
    size: usize,
    _host: Handle,
    status: *mut i32,
) -> Handle {
    if plays(Quirk::ImportFails) {
        put(status, CL_INVALID_PROPERTY);
        return null_mut();
    }
    let memory = import(properties);
    // SAFETY: a context is current, and the function has this signature.
    let buffer = unsafe {
        let buffer = gl().create_buffer().unwrap_or_else(|error| fail(&error));
        gl().bind_buffer(COPY_WRITE_BUFFER, Some(buffer));
        let store = function::<extern "C" fn(u32, usize, u32, u64)>(c"glBufferStorageMemEXT");
        store(COPY_WRITE_BUFFER, size, memory, 0);
        buffer
    };
    share(context, flags, Object::Buffer(buffer.0.get()), Some(memory), status)
}
