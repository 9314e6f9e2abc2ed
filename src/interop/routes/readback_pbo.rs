//! `readback-pbo`: the output is read straight into a pixel buffer, and uploaded from there.

use super::{Staging, Transport, Wants, Work, buffer_for, image_like, or_make};
use crate::interop::{Link, Target};
use crate::{Result, cl, gl};

pub(super) struct ReadbackPbo {
    // Fields drop in this order, so a download ends before its source is freed.
    staging: Staging,
    /// What the kernels write. Each is made when it is first wanted.
    buffer: Option<cl::Buffer>,
    image: Option<cl::Image>,
    /// What the last frame's kernels could write. With `Either` the frame is in `buffer`, and otherwise
    /// in `image`.
    written: Wants,
    queue: cl::Queue,
    texture: gl::Texture,
}

impl ReadbackPbo {
    pub fn new(link: &Link, texture: gl::Texture) -> Result<Self> {
        let (staging, queue) = (Staging::new(link, texture.bytes())?, link.queue().clone());
        Ok(Self { staging, buffer: None, image: None, written: Wants::Image, queue, texture })
    }

    /// What the kernels write in this frame, and where it goes.
    fn ends(&mut self) -> Result<(Target<'_>, &mut Staging)> {
        let Self { queue, texture, .. } = self;
        let target = match self.written {
            Wants::Either => {
                Target::Buffer(or_make(&mut self.buffer, || buffer_for(queue, texture.bytes()))?)
            }
            Wants::Image => Target::Image(or_make(&mut self.image, || image_like(queue, texture))?),
        };
        Ok((target, &mut self.staging))
    }
}

impl Transport for ReadbackPbo {
    fn start(&mut self, wants: Wants, transfers: &cl::Queue, work: Work) -> Result<usize> {
        self.written = wants;
        let (target, staging) = self.ends()?;
        work(target);
        staging.start_fill(transfers, target.source())?;
        Ok(2 * self.texture.bytes())
    }

    fn finish(&mut self) -> Result<()> {
        let (target, staging) = self.ends()?;
        staging.finish_fill(target.source())?;
        self.texture.copy_from(&self.staging.buffer)
    }

    fn inspect(&mut self, work: Work) -> Result<usize> {
        let Self { queue, staging, texture, .. } = self;
        let image = or_make(&mut self.image, || image_like(queue, texture))?;
        texture.copy_to(&staging.buffer)?;
        staging.drain(image)?;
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
