//! The `cpu-palette` path, as many tutorials have it: counts are read back, and the host colours them.

use anyhow::Result;
use cardioid::interop::Link;
use cardioid::{cl, gl, timeline};

use super::Painter;

pub struct CpuPalette {
    values: cl::Buffer,
    host: cl::Pinned,
    queue: cl::Queue,
    pixels: gl::Buffer,
    pub texture: gl::Texture,
}

impl CpuPalette {
    pub fn new(link: &Link, size: [u32; 2], format: gl::Format) -> Result<Self> {
        let bytes = format.bytes(size);
        anyhow::ensure!(
            bytes == gl::Format::Rgba8.bytes(size) && format != gl::Format::R32F,
            "it makes only 8-bit colours"
        );
        Ok(Self {
            values: cl::Buffer::new(link.context(), bytes)?,
            host: cl::Pinned::new(link.queue(), bytes)?,
            queue: link.queue().clone(),
            pixels: gl::Buffer::streaming(link.gl(), bytes)?,
            texture: gl::Texture::new(link.gl(), size, format)?,
        })
    }

    /// Brings the painter's picture into the texture. Returns the bytes copied to and from the host.
    pub fn paint(&mut self, painter: &mut dyn Painter) -> Result<u64> {
        let values: &mut [u32] = self.host.contents();
        painter.paint_values(&self.values)?;
        self.queue.read(&self.values, values)?;
        self.pixels.fill(|pixels| timeline::host("colour", || painter.colour(values, pixels)))?;
        self.texture.copy_from(&self.pixels)?;
        Ok(2 * self.values.size() as u64)
    }
}
