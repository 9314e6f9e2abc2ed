//! Buffers, for vertices or for pixels on their way into a texture.

use std::cell::{Cell, RefCell};
use std::num::NonZeroU32;
use std::ptr::NonNull;

use bytemuck::Pod;
use glow::{ARRAY_BUFFER, HasContext, PIXEL_UNPACK_BUFFER};

use super::{Context, Fence};
use crate::error::require;
use crate::{Error, Result};

/// A buffer object.
pub struct Buffer {
    pub(crate) context: Context,
    pub(super) name: glow::Buffer,
    /// Where the host sees it, if it stays mapped. Deleting the buffer unmaps it.
    pub(crate) mapping: Option<NonNull<u8>>,
    /// Marks the end of the last command that uses that mapping.
    last_use: RefCell<Option<Fence>>,
    /// Whether the caller may have used the buffer in its own OpenGL calls, which do not update `last_use`.
    bound_by_caller: Cell<bool>,
    size: usize,
    /// Whether dropping it deletes it.
    owned: bool,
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

    /// Allocates `size` bytes that the host rewrites every frame, with [`Self::fill`]. They stay
    /// mapped if the driver allows.
    pub fn streaming(context: &Context, size: usize) -> Result<Self> {
        // Readable client storage is ordinary host memory, which another driver can pin.
        let access =
            glow::MAP_READ_BIT | glow::MAP_WRITE_BIT | glow::MAP_PERSISTENT_BIT | glow::MAP_COHERENT_BIT;
        if context.current()?.supported_extensions().contains("GL_ARB_buffer_storage") {
            // SAFETY: the context is current and has the extension, and no host memory is named.
            let mapped = Self::allocate(context, size, PIXEL_UNPACK_BUFFER, |api| unsafe {
                api.buffer_storage(PIXEL_UNPACK_BUFFER, size as i32, None, access | glow::CLIENT_STORAGE_BIT);
                NonNull::new(api.map_buffer_range(PIXEL_UNPACK_BUFFER, 0, size as i32, access))
            });
            if mapped.is_ok() {
                return mapped;
            }
        }
        // SAFETY: the context is current, and no host memory is named.
        Self::allocate(context, size, PIXEL_UNPACK_BUFFER, |api| unsafe {
            api.buffer_data_size(PIXEL_UNPACK_BUFFER, size as i32, glow::STREAM_DRAW);
            None
        })
    }

    /// `store` gives storage to the buffer at `target`, and returns its mapping if it leaves one.
    pub(super) fn allocate(
        context: &Context,
        size: usize,
        target: u32,
        store: impl FnOnce(&glow::Context) -> Option<NonNull<u8>>,
    ) -> Result<Self> {
        require!((1..=i32::MAX as usize).contains(&size), "a buffer cannot have {size} bytes");
        // SAFETY: the context is current.
        let name = unsafe { context.current()?.create_buffer() }.map_err(Error::Gl)?;
        let mut buffer = Self::wrap(context, name, size, true);
        buffer.mapping = context.checked(
            || format!("a buffer of {size} bytes"),
            // SAFETY: the context is current.
            |api| unsafe {
                api.bind_buffer(target, Some(name));
                let mapping = store(api);
                api.bind_buffer(target, None);
                mapping
            },
        )?;
        Ok(buffer)
    }

    /// Wraps a buffer of yours that has storage. It stays yours: dropping the result does not
    /// delete it.
    ///
    /// # Safety
    /// While the result is alive, the buffer is not deleted, mapped or given new storage, and your
    /// own OpenGL calls leave it alone whenever OpenCL has acquired it.
    pub unsafe fn from_name(context: &Context, name: NonZeroU32) -> Result<Self> {
        let buffer = glow::NativeBuffer(name);
        let size = context.checked(
            || format!("{name} as the name of a buffer"),
            // SAFETY: the context is current, and OpenGL checks the name.
            |api| unsafe {
                api.bind_buffer(ARRAY_BUFFER, Some(buffer));
                api.get_buffer_parameter_i32(ARRAY_BUFFER, glow::BUFFER_SIZE)
            },
        )?;
        require!(size > 0, "buffer {name} has no storage yet");
        Ok(Self::wrap(context, buffer, size as usize, false))
    }

    fn wrap(context: &Context, name: glow::Buffer, size: usize, owned: bool) -> Self {
        Self {
            context: context.clone(),
            name,
            mapping: None,
            last_use: RefCell::new(None),
            bound_by_caller: Cell::new(false),
            size,
            owned,
        }
    }

    /// Its name in OpenGL, for calls of your own.
    pub fn name(&self) -> NonZeroU32 {
        self.bound_by_caller.set(true);
        self.name.0
    }

    /// The size in bytes.
    pub fn size(&self) -> usize {
        self.size
    }

    /// From now on, treats it as having at most `size` bytes.
    pub(crate) fn truncate(&mut self, size: usize) {
        self.size = self.size.min(size);
    }

    /// Binds the buffer to `GL_ARRAY_BUFFER`, for drawing code of your own.
    pub fn bind(&self) {
        self.bound_by_caller.set(true);
        // SAFETY: the context is current, and has the buffer.
        self.context.run(|api| unsafe { api.bind_buffer(ARRAY_BUFFER, Some(self.name)) });
    }

    /// Call this after each command that uses the buffer, so that the host can wait for it.
    pub(crate) fn note_use(&self) {
        if self.mapping.is_some() {
            self.last_use.replace(self.context.or_report_later(Fence::new(&self.context)));
        }
    }

    /// Waits until OpenGL has finished with the mapping.
    pub(crate) fn wait_until_idle(&self) -> Result<()> {
        if self.bound_by_caller.get() {
            self.note_use();
        }
        self.context.make_current()?;
        self.last_use.borrow().as_ref().map_or(Ok(()), Fence::wait)
    }

    /// Replaces the start of a buffer from [`Self::new`] with a copy from the host.
    pub(crate) fn upload(&self, bytes: &[u8]) -> Result<()> {
        let api = self.context.current()?;
        // SAFETY: the context is current, and OpenGL checks the range.
        self.context.timed(api, "upload", || unsafe {
            api.bind_buffer(ARRAY_BUFFER, Some(self.name));
            api.buffer_sub_data_u8_slice(ARRAY_BUFFER, 0, bytes);
        });
        Ok(())
    }

    /// Lets `write` replace all of the buffer, as many whole values of `T` as it holds.
    pub fn fill<T: Pod, R>(&mut self, write: impl FnOnce(&mut [T]) -> R) -> Result<R> {
        self.map(glow::MAP_WRITE_BIT | glow::MAP_INVALIDATE_BUFFER_BIT, write)
    }

    /// Lets `work` use the buffer's contents with this `access`.
    pub(crate) fn map<T: Pod, R>(&mut self, access: u32, work: impl FnOnce(&mut [T]) -> R) -> Result<R> {
        self.wait_until_idle()?;
        let (name, size) = (self.name, self.size);
        // SAFETY: the context is current.
        let bind = |api: &glow::Context| unsafe { api.bind_buffer(glow::COPY_WRITE_BUFFER, Some(name)) };
        let start = match self.mapping {
            Some(start) => start,
            None => {
                let api = self.context.current()?;
                bind(api);
                // SAFETY: the context is current, and the range is the bound buffer's.
                NonNull::new(unsafe { api.map_buffer_range(glow::COPY_WRITE_BUFFER, 0, size as i32, access) })
                    .ok_or_else(|| Error::Gl(format!("OpenGL cannot map a buffer of {size} bytes")))?
            }
        };
        // SAFETY: the mapping covers `size` bytes, OpenGL has finished with it, and `&mut self` keeps
        // other calls off the buffer. The slice ends with `work`, before the unmapping.
        let bytes = unsafe { std::slice::from_raw_parts_mut(start.as_ptr(), size) };
        let result = work(bytemuck::pod_align_to_mut(bytes).1);
        if self.mapping.is_none() {
            let api = self.context.current()?;
            bind(api);
            // SAFETY: the context is current, and the bound buffer is the mapped one.
            unsafe { api.unmap_buffer(glow::COPY_WRITE_BUFFER) };
        }
        Ok(result)
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if self.owned {
            // SAFETY: the context is current, and this is the name's only owner.
            self.context.run(|api| unsafe { api.delete_buffer(self.name) });
        }
    }
}
