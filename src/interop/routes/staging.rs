//! An OpenGL buffer that OpenCL downloads into, or uploads from.
#![allow(unsafe_code)]

use crate::interop::Link;
use crate::{Result, cl, gl};

/// Where the drivers allow, the buffer stays mapped and is pinned, so the CPU copies nothing.
pub struct Staging {
    // Fields drop in this order.
    pinned: Option<cl::Pinned>,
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
        Ok(Self { pinned, buffer })
    }

    /// Has `download` replace the buffer's contents.
    pub fn fill(&mut self, download: impl Fn(&mut [u8]) -> Result<cl::Event>) -> Result<()> {
        self.transfer(glow::MAP_WRITE_BIT | glow::MAP_INVALIDATE_BUFFER_BIT, download)
    }

    /// Has `upload` read the buffer's contents.
    pub fn drain(&mut self, upload: impl Fn(&[u8]) -> Result<cl::Event>) -> Result<()> {
        self.transfer(glow::MAP_READ_BIT, |bytes| upload(bytes))
    }

    fn transfer(&mut self, access: u32, copy: impl Fn(&mut [u8]) -> Result<cl::Event>) -> Result<()> {
        self.buffer.map(access, |bytes: &mut [u8]| {
            // A driver may agree to pin another driver's memory, and then be unable to use it.
            copy(bytes).map(drop).or_else(|error| {
                drop(self.pinned.take().ok_or(error)?);
                copy(bytes).map(drop)
            })
        })?
    }
}
