//! Buffers, for vertices or for pixels on their way into a texture.

use std::cell::Cell;
use std::ptr::NonNull;

use bytemuck::Pod;
use glow::{ARRAY_BUFFER, HasContext, PIXEL_UNPACK_BUFFER};

use super::Context;
use crate::error::require;
use crate::{Error, Result};

/// A buffer object, as a [`SharedBuffer`](crate::interop::SharedBuffer) shows it to OpenGL.
pub struct Buffer {
    pub(crate) context: Context,
    pub(crate) name: glow::Buffer,
    /// Where the host sees it, if it stays mapped. Deleting the buffer unmaps it.
    pub(crate) mapping: Option<NonNull<u8>>,
    /// Marks the end of the last command that reads that mapping.
    last_read: Cell<Option<glow::Fence>>,
    size: usize,
}

impl Buffer {
    /// Allocates `size` bytes, with undefined contents, for the GPU to write and read.
    pub(crate) fn new(context: &Context, size: usize) -> Result<Self> {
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
        let mapped = context.api().supported_extensions().contains("GL_ARB_buffer_storage").then(|| {
            // SAFETY: the context is current and has the extension, and no host memory is named.
            Self::allocate(context, size, PIXEL_UNPACK_BUFFER, |api| unsafe {
                api.buffer_storage(PIXEL_UNPACK_BUFFER, size as i32, None, access | glow::CLIENT_STORAGE_BIT);
                NonNull::new(api.map_buffer_range(PIXEL_UNPACK_BUFFER, 0, size as i32, access))
            })
        });
        if let Some(Ok(buffer)) = mapped {
            return Ok(buffer);
        }
        // SAFETY: the context is current, and no host memory is named.
        Self::allocate(context, size, PIXEL_UNPACK_BUFFER, |api| unsafe {
            api.buffer_data_size(PIXEL_UNPACK_BUFFER, size as i32, glow::STREAM_DRAW);
            None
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
        let mut buffer =
            Self { context: context.clone(), name, mapping: None, last_read: Cell::new(None), size };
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

    /// Call this after each command that reads the buffer, so that `fill` can wait for it.
    pub(super) fn note_read(&self) {
        let api = self.context.api();
        // SAFETY: the context is current, and the cell is each fence's only owner.
        unsafe {
            let fence = self.mapping.and_then(|_| api.fence_sync(glow::SYNC_GPU_COMMANDS_COMPLETE, 0).ok());
            if let Some(earlier) = self.last_read.replace(fence) {
                api.delete_sync(earlier);
            }
        }
    }

    /// Lets `write` replace all of a streaming buffer.
    pub(crate) fn fill<T: Pod, R>(&mut self, write: impl FnOnce(&mut [T]) -> Result<R>) -> Result<R> {
        let (api, length) = (self.context.api(), self.size / size_of::<T>());
        if let Some(start) = self.mapping {
            // SAFETY: the fence is live. The mapping covers `size` bytes and is aligned to 64, OpenGL
            // has finished reading it, and `&mut self` keeps other calls off the buffer.
            return write(unsafe {
                if let Some(fence) = self.last_read.get() {
                    while api.client_wait_sync(fence, glow::SYNC_FLUSH_COMMANDS_BIT, i32::MAX)
                        == glow::TIMEOUT_EXPIRED
                    {}
                }
                std::slice::from_raw_parts_mut(start.as_ptr().cast(), length)
            });
        }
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
        let api = self.context.api();
        // SAFETY: the context is current, and this is the only owner of the fence and the name.
        unsafe {
            if let Some(fence) = self.last_read.take() {
                api.delete_sync(fence);
            }
            api.delete_buffer(self.name);
        }
    }
}
