//! `readback`: an image is read into the host's memory, and uploaded from there.

use super::{Transport, Wants, Work, image_like};
use crate::interop::{Link, Target};
use crate::{Result, cl, gl};

pub(super) struct Readback {
    // Fields drop in this order, so a download ends before its image is freed.
    host: cl::Pinned,
    image: cl::Image,
    queue: cl::Queue,
    texture: gl::Texture,
}

impl Readback {
    pub fn new(link: &Link, texture: gl::Texture) -> Result<Self> {
        let queue = link.queue().clone();
        Ok(Self {
            image: image_like(&queue, &texture)?,
            host: cl::Pinned::new(&queue, texture.bytes())?,
            queue,
            texture,
        })
    }
}

impl Transport for Readback {
    fn start(&mut self, _: Wants, transfers: &cl::Queue, work: Work) -> Result<usize> {
        work(Target::Image(&self.image));
        self.host.start_download(transfers, cl::Source::Image(&self.image))?;
        Ok(2 * self.texture.bytes())
    }

    fn finish(&mut self) -> Result<()> {
        self.host.finish_download()?;
        self.texture.write::<u8>(self.host.contents())
    }

    fn inspect(&mut self, work: Work) -> Result<usize> {
        let bytes: &mut [u8] = self.host.contents();
        self.texture.read(bytes)?;
        self.queue.write_pixels(&self.image, bytes)?;
        work(Target::Image(&self.image));
        Ok(2 * bytes.len())
    }

    fn texture(&mut self) -> Result<&gl::Texture> {
        Ok(&self.texture)
    }

    fn draw_part(&self, corner: [f32; 2], extent: [f32; 2]) {
        self.texture.draw_part(corner, extent);
    }
}
