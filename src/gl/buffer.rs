//! Buffers, for vertices or for pixels on their way into a texture.

use bytemuck::Pod;
use glow::{HasContext, PIXEL_UNPACK_BUFFER};

use super::Context;
use crate::error::require;
use crate::{Error, Result};

/// A buffer object.
pub struct Buffer {
    pub(crate) context: Context,
    pub(crate) name: glow::Buffer,
    size: usize,
}

impl Buffer {
    /// Allocates `size` bytes, with undefined contents, for the GPU to write and read.
    pub fn new(context: &Context, size: usize) -> Result<Self> {
        Self::allocate(context, size, glow::ARRAY_BUFFER, glow::DYNAMIC_COPY)
    }

    /// Allocates `size` bytes that the host rewrites every frame.
    pub(crate) fn streaming(context: &Context, size: usize) -> Result<Self> {
        Self::allocate(context, size, PIXEL_UNPACK_BUFFER, glow::STREAM_DRAW)
    }

    fn allocate(context: &Context, size: usize, target: u32, usage: u32) -> Result<Self> {
        require!((1..=i32::MAX as usize).contains(&size), "a buffer cannot have {size} bytes");
        // SAFETY: the context is current.
        let name = unsafe { context.api().create_buffer() }.map_err(Error::Gl)?;
        let buffer = Self { context: context.clone(), name, size };
        context.checked(
            || format!("a buffer of {size} bytes"),
            // SAFETY: the context is current, and no host memory is named.
            |api| unsafe {
                api.bind_buffer(target, Some(name));
                api.buffer_data_size(target, size as i32, usage);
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
        unsafe { self.context.api().bind_buffer(glow::ARRAY_BUFFER, Some(self.name)) };
    }

    /// Maps the buffer and lets `write` replace all of it.
    pub(crate) fn fill<T: Pod, R>(&mut self, write: impl FnOnce(&mut [T]) -> Result<R>) -> Result<R> {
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
                let result = write(std::slice::from_raw_parts_mut(start.cast(), self.size / size_of::<T>()));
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
