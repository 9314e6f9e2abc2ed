//! `readback-pbo`: the output is read straight into a pixel buffer, and uploaded from there.

use super::{Staging, Transport, Wants, Work, buffer_for, image_like, or_make};
use crate::interop::{Link, Target};
use crate::{Result, cl, gl};

pub(super) struct ReadbackPbo {
    /// What the kernels write. Each is made when it is first wanted.
    buffer: Option<cl::Buffer>,
    image: Option<cl::Image>,
    queue: cl::Queue,
    staging: Staging,
    texture: gl::Texture,
}

impl ReadbackPbo {
    pub fn new(link: &Link, texture: gl::Texture) -> Result<Self> {
        let staging = Staging::new(link, texture.bytes())?;
        Ok(Self { buffer: None, image: None, queue: link.queue().clone(), staging, texture })
    }
}

impl Transport for ReadbackPbo {
    fn paint(&mut self, wants: Wants, work: Work) -> Result<usize> {
        let Self { queue, staging, texture, .. } = self;
        if wants == Wants::Either {
            let buffer = or_make(&mut self.buffer, || buffer_for(queue, texture.bytes()))?;
            work(Target::Buffer(buffer));
            staging.fill(|bytes| queue.read(buffer, bytes))?;
        } else {
            let image = or_make(&mut self.image, || image_like(queue, texture))?;
            work(Target::Image(image));
            staging.fill(|bytes| queue.read_pixels(image, bytes))?;
        }
        texture.copy_from(&staging.buffer)?;
        Ok(2 * texture.bytes())
    }

    fn inspect(&mut self, work: Work) -> Result<usize> {
        let Self { queue, staging, texture, .. } = self;
        let image = or_make(&mut self.image, || image_like(queue, texture))?;
        texture.copy_to(&staging.buffer)?;
        staging.drain(|bytes| queue.write_pixels(image, bytes))?;
        work(Target::Image(image));
        Ok(2 * texture.bytes())
    }

    fn texture(&mut self) -> Result<&gl::Texture> {
        Ok(&self.texture)
    }

    fn draw_part(&self, corner: [f32; 2], extent: [f32; 2]) {
        self.texture.draw_part(corner, extent);
    }
}
