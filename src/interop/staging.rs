//! A pixel buffer that OpenCL downloads into and OpenGL uploads from.
#![allow(unsafe_code)]

use crate::{Result, cl, gl};

/// Where the drivers allow, the buffer stays mapped and is pinned, so the CPU copies no pixel.
pub(super) struct Staging {
    // Fields drop in this order.
    pinned: Option<cl::Pinned>,
    queue: cl::Queue,
    buffer: gl::Buffer,
}

impl Staging {
    pub fn new(gl: &gl::Context, queue: &cl::Queue, size: usize) -> Result<Self> {
        let buffer = gl::Buffer::streaming(gl, size)?;
        let pinned = buffer.mapping.and_then(|start| {
            // SAFETY: the mapping has `size` bytes and lasts as long as `buffer`, which drops later.
            unsafe { cl::Pinned::adopt(queue, start.as_ptr(), size) }
                .inspect_err(|error| log::debug!("the pixel buffer is not pinned: {error}"))
                .ok()
        });
        Ok(Self { pinned, queue: queue.clone(), buffer })
    }

    /// Brings `source` through the host into `texture`.
    pub fn copy(&mut self, source: &cl::Buffer, texture: &gl::Texture) -> Result<()> {
        self.buffer.fill(|pixels: &mut [u32]| {
            // A driver may agree to pin another driver's memory, and then be unable to write it.
            self.queue.read(source, pixels).or_else(|error| {
                drop(self.pinned.take().ok_or(error)?);
                self.queue.read(source, pixels)
            })
        })?;
        texture.upload_buffer(&self.buffer);
        Ok(())
    }
}
