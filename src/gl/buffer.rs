//! Buffers, for vertices or for pixels on their way into a texture.

use std::ptr::NonNull;

use bytemuck::Pod;
use glow::{ARRAY_BUFFER, HasContext, PIXEL_UNPACK_BUFFER};

use super::Context;
use crate::error::require;
use crate::{Error, Result};

/// A buffer object.
pub struct Buffer {
    pub(crate) context: Context,
    pub(crate) name: glow::Buffer,
    /// Where the host sees it, if it stays mapped. Deleting the buffer unmaps it.
    pub(crate) mapping: Option<NonNull<u8>>,
    size: usize,
}

impl Buffer {
    /// Allocates `size` bytes, with undefined contents, for the GPU to write and read.
    pub fn new(context: &Context, size: usize) -> Result<Self> {
        // SAFETY: the context is current, and no host memory is named.
        Self::allocate(context, size, ARRAY_BUFFER, |api| unsafe {
            api.buffer_data_size(ARRAY_BUFFER, size as i32, glow::DYNAMIC_COPY);
            None
        })
    }

    /// Allocates `size` bytes that the host rewrites every frame. They stay mapped if they can.
    pub(crate) fn streaming(context: &Context, size: usize) -> Result<Self> {
        // Readable client storage is ordinary host memory, which another driver can pin.
        let access =
            glow::MAP_READ_BIT | glow::MAP_WRITE_BIT | glow::MAP_PERSISTENT_BIT | glow::MAP_COHERENT_BIT;
        // SAFETY: the context is current, no host memory is named, and the extension is checked.
        Self::allocate(context, size, PIXEL_UNPACK_BUFFER, |api| unsafe {
            if !api.supported_extensions().contains("GL_ARB_buffer_storage") {
                api.buffer_data_size(PIXEL_UNPACK_BUFFER, size as i32, glow::STREAM_DRAW);
                return None;
            }
            api.buffer_storage(PIXEL_UNPACK_BUFFER, size as i32, None, access | glow::CLIENT_STORAGE_BIT);
            NonNull::new(api.map_buffer_range(PIXEL_UNPACK_BUFFER, 0, size as i32, access))
        })
    }

    /// `store` gives storage to the buffer at `target`, and returns its mapping if it leaves one.
    fn allocate(
        context: &Context,
        size: usize,
        target: u32,
        store: impl FnOnce(&glow::Context) -> Option<NonNull<u8>>,
    ) -> Result<Self> {
        require!((1..=i32::MAX as usize).contains(&size), "a buffer cannot have {size} bytes");
        // SAFETY: the context is current.
        let name = unsafe { context.api().create_buffer() }.map_err(Error::Gl)?;
        let mut buffer = Self { context: context.clone(), name, mapping: None, size };
        context.checked(
            || format!("a buffer of {size} bytes"),
            // SAFETY: the context is current.
            |api| unsafe {
                api.bind_buffer(target, Some(name));
                buffer.mapping = store(api);
                api.bind_buffer(target, None);
            },
        )?;
        Ok(buffer)
    }

    /// The size in bytes.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Binds the buffer to `GL_ARRAY_BUFFER`, for drawing code of your own.
    pub fn bind(&self) {
        // SAFETY: the context is current, and owns the buffer.
        unsafe { self.context.api().bind_buffer(ARRAY_BUFFER, Some(self.name)) };
    }

    /// Lets `write` replace all of a streaming buffer.
    pub(crate) fn fill<T: Pod, R>(&mut self, write: impl FnOnce(&mut [T]) -> Result<R>) -> Result<R> {
        let length = self.size / size_of::<T>();
        if let Some(start) = self.mapping {
            // OpenGL may still be reading the last contents.
            self.context.finish();
            // SAFETY: the mapping covers `size` bytes and is aligned to 64, and `&mut self` keeps
            // other calls off the buffer.
            return write(unsafe { std::slice::from_raw_parts_mut(start.as_ptr().cast(), length) });
        }
        let api = self.context.api();
        // SAFETY: the mapping covers `size` bytes and is aligned to 64. The slice ends with
        // `write`, before the unmapping, and `&mut self` keeps other calls off the buffer.
        unsafe {
            api.bind_buffer(PIXEL_UNPACK_BUFFER, Some(self.name));
            let access = glow::MAP_WRITE_BIT | glow::MAP_INVALIDATE_BUFFER_BIT;
            let start = api.map_buffer_range(PIXEL_UNPACK_BUFFER, 0, self.size as i32, access);
            let result = if start.is_null() {
                Err(Error::Gl(format!("OpenGL cannot map a buffer of {} bytes", self.size)))
            } else {
                let result = write(std::slice::from_raw_parts_mut(start.cast(), length));
                api.unmap_buffer(PIXEL_UNPACK_BUFFER);
                result
            };
            api.bind_buffer(PIXEL_UNPACK_BUFFER, None);
            result
        }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: the context is current, and this is the name's only owner.
        unsafe { self.context.api().delete_buffer(self.name) };
    }
}
