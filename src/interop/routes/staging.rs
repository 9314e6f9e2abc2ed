//! An OpenGL buffer that OpenCL downloads into, or uploads from.
#![allow(unsafe_code)]

use crate::interop::Link;
use crate::{Result, cl, gl};

/// Where the drivers allow, the buffer stays mapped and is pinned, so the CPU copies nothing.
pub struct Staging {
    // Fields drop in this order.
    pinned: Option<cl::Pinned>,
    queue: cl::Queue,
    pub buffer: gl::Buffer,
}

impl Staging {
    pub fn new(link: &Link, size: usize) -> Result<Self> {
        let buffer = gl::Buffer::streaming(link.gl(), size)?;
        let pinned = buffer.mapping.filter(|_| link.may_pin).and_then(|start| {
            // SAFETY: the mapping has `size` bytes and lasts as long as `buffer`, which drops later.
            unsafe { cl::Pinned::adopt(link.queue(), start.as_ptr(), size) }
                .inspect_err(|error| log::debug!("the pixel buffer is not pinned: {error}"))
                .ok()
        });
        Ok(Self { pinned, queue: link.queue().clone(), buffer })
    }

    /// Starts a download of `source` into the buffer, on the queue `transfers`. Only a pinned buffer can
    /// be filled without a wait, so any other is filled by [`Self::finish_fill`].
    pub fn start_fill(&mut self, transfers: &cl::Queue, source: cl::Source) -> Result<()> {
        self.buffer.wait_until_idle()?;
        self.try_pinned(|pinned| pinned.start_download(transfers, source));
        Ok(())
    }

    /// Waits until the buffer holds `source`.
    pub fn finish_fill(&mut self, source: cl::Source) -> Result<()> {
        if !self.try_pinned(cl::Pinned::finish_download) {
            self.buffer.fill(|bytes: &mut [u8]| source.read(&self.queue, bytes))??;
        }
        Ok(())
    }

    /// Uploads the buffer's contents into `image`.
    pub fn drain(&mut self, image: &cl::Image) -> Result<()> {
        self.buffer.wait_until_idle()?;
        let queue = self.queue.clone();
        if !self.try_pinned(|pinned| queue.write_pixels::<u8>(image, pinned.contents()).map(drop)) {
            self.buffer.map(glow::MAP_READ_BIT, |bytes: &mut [u8]| queue.write_pixels(image, bytes))??;
        }
        Ok(())
    }

    /// Runs `transfer` if the buffer is pinned, and returns whether it ran and worked. A driver may agree to
    /// pin another driver's memory and then be unable to use it, so a failure ends the pinning.
    fn try_pinned(&mut self, transfer: impl FnOnce(&mut cl::Pinned) -> Result<()>) -> bool {
        if let Some(pinned) = &mut self.pinned
            && let Err(error) = transfer(pinned)
        {
            log::debug!("the pixel buffer is no longer pinned: {error}");
            self.pinned = None;
        }
        self.pinned.is_some()
    }
}
