//! Textures and buffers in memory that another API has allocated (`GL_EXT_memory_object`).

use std::ffi::{CStr, c_void};

use glow::HasContext;

use super::texture::codes;
use super::{Buffer, Context, Format, Texture};
use crate::{Error, Result};

const DEDICATED_MEMORY_OBJECT: u32 = 0x9581;
const NUM_DEVICE_UUIDS: u32 = 0x9596;
const DEVICE_UUID: u32 = 0x9597;

/// The extension that imports this system's handles for memory.
const EXTENSION: &str = if cfg!(windows) { "GL_EXT_memory_object_win32" } else { "GL_EXT_memory_object_fd" };
const IMPORT_FUNCTION: &CStr =
    if cfg!(windows) { c"glImportMemoryWin32HandleEXT" } else { c"glImportMemoryFdEXT" };
/// `GL_HANDLE_TYPE_OPAQUE_WIN32_EXT` or `GL_HANDLE_TYPE_OPAQUE_FD_EXT`.
const HANDLE_TYPE: u32 = if cfg!(windows) { 0x9587 } else { 0x9586 };

#[cfg(windows)]
type Handle = isize;
#[cfg(not(windows))]
type Handle = std::ffi::c_int;

/// The extension's functions, which glow lacks.
#[repr(C)]
pub(super) struct Functions {
    create: unsafe extern "system" fn(i32, *mut u32),
    delete: unsafe extern "system" fn(i32, *const u32),
    set: unsafe extern "system" fn(u32, u32, *const i32),
    import: unsafe extern "system" fn(u32, u64, u32, Handle),
    texture_storage: unsafe extern "system" fn(u32, i32, u32, i32, i32, u32, u64),
    buffer_storage: unsafe extern "system" fn(u32, isize, u32, u64),
    get_bytes: unsafe extern "system" fn(u32, u32, *mut u8),
}

impl Functions {
    /// # Safety
    /// `loader` returns null or the address of the named function for the context of `api`.
    pub unsafe fn load(api: &glow::Context, loader: impl FnMut(&CStr) -> *const c_void) -> Option<Self> {
        if !api.supported_extensions().contains(EXTENSION) {
            return None;
        }
        let names: [&CStr; 7] = [
            c"glCreateMemoryObjectsEXT",
            c"glDeleteMemoryObjectsEXT",
            c"glMemoryObjectParameterivEXT",
            IMPORT_FUNCTION,
            c"glTexStorageMem2DEXT",
            c"glBufferStorageMemEXT",
            c"glGetUnsignedBytei_vEXT",
        ];
        let addresses = names.map(loader);
        // SAFETY: none is null, they are in the fields' order, and the fields have their signatures.
        (!addresses.contains(&std::ptr::null()))
            .then(|| unsafe { std::mem::transmute::<[*const c_void; 7], Self>(addresses) })
    }
}

/// A memory object: one allocation, for one texture or one buffer.
pub(crate) struct Imported {
    context: Context,
    name: u32,
}

impl Context {
    fn import_functions(&self) -> Result<&Functions> {
        self.0.import.as_ref().ok_or_else(|| Error::Sharing(format!("OpenGL lacks {EXTENSION}")))
    }

    /// The UUIDs of the GPUs that the context runs on.
    pub(crate) fn device_uuids(&self) -> Result<Vec<[u8; 16]>> {
        let (functions, api) = (self.import_functions()?, self.current()?);
        // SAFETY: the context is current and has the extension, and a UUID has 16 bytes.
        Ok(unsafe {
            let uuid = |index: i32| {
                let mut uuid = [0; 16];
                (functions.get_bytes)(DEVICE_UUID, index as u32, uuid.as_mut_ptr());
                uuid
            };
            (0..api.get_parameter_i32(NUM_DEVICE_UUIDS)).map(uuid).collect()
        })
    }

    /// Imports a dedicated allocation. A file descriptor is taken over; a Windows handle is not.
    ///
    /// # Safety
    /// `handle` is an opaque handle of `size` bytes that Vulkan exported on this context's GPU.
    pub(crate) unsafe fn import(&self, handle: isize, size: u64) -> Result<Imported> {
        let functions = self.import_functions()?;
        let mut imported = Imported { context: self.clone(), name: 0 };
        self.checked(
            || format!("{size} bytes of Vulkan's memory"),
            // SAFETY: the context is current and has the extension. The caller vouches for the handle.
            |_| unsafe {
                (functions.create)(1, &mut imported.name);
                (functions.set)(imported.name, DEDICATED_MEMORY_OBJECT, &1);
                (functions.import)(imported.name, size, HANDLE_TYPE, handle as Handle);
            },
        )?;
        Ok(imported)
    }
}

impl Imported {
    /// # Safety
    /// The memory is that of a Vulkan image of this size and format, with optimal tiling.
    pub unsafe fn texture(&self, size: [u32; 2], format: Format) -> Result<Texture> {
        let (functions, [width, height]) = (self.context.import_functions()?, size.map(|n| n as i32));
        // SAFETY: the context is current, and the caller vouches for the memory.
        Texture::allocate(&self.context, size, format, |_| unsafe {
            (functions.texture_storage)(glow::TEXTURE_2D, 1, codes(format)[0], width, height, self.name, 0)
        })
    }

    /// # Safety
    /// The memory is that of a Vulkan buffer of `size` bytes.
    pub unsafe fn buffer(&self, size: usize) -> Result<Buffer> {
        let functions = self.context.import_functions()?;
        Buffer::allocate(&self.context, size, glow::ARRAY_BUFFER, |_| {
            // SAFETY: the context is current, and the caller vouches for the memory.
            unsafe { (functions.buffer_storage)(glow::ARRAY_BUFFER, size as isize, self.name, 0) };
            None
        })
    }
}

impl Drop for Imported {
    fn drop(&mut self) {
        if let Ok(functions) = self.context.import_functions() {
            // SAFETY: the context is current, and this is the name's only owner.
            self.context.run(|_| unsafe { (functions.delete)(1, &self.name) });
        }
    }
}
