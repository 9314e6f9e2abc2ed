//! `shared-pbo`: the kernel writes a shared pixel buffer, which the GPU copies into the texture.

use super::{Transport, Wants, Work, image_like, or_make};
use crate::interop::shared::Ownership;
use crate::interop::{Link, Path, SharedBuffer, Target};
use crate::{Result, cl, gl};

pub(super) struct SharedPbo {
    /// For kernels that need an image.
    image: Option<cl::Image>,
    queue: cl::Queue,
    shared: SharedBuffer,
    texture: gl::Texture,
}

impl SharedPbo {
    pub fn new(link: &Link, texture: gl::Texture) -> Result<Self> {
        let shared = link.sharing(Path::SharedPbo)?.buffer(texture.bytes())?;
        Ok(Self { image: None, queue: link.queue().clone(), shared, texture })
    }
}

impl Transport for SharedPbo {
    fn shared(&self) -> Option<&Ownership> {
        Some(&self.shared.ownership)
    }

    fn start(&mut self, wants: Wants, _: &cl::Queue, work: Work) -> Result<usize> {
        if wants == Wants::Either {
            work(Target::Buffer(&self.shared.cl));
        } else {
            let image = or_make(&mut self.image, || image_like(&self.queue, &self.texture))?;
            work(Target::Image(image));
            self.queue.copy_to_buffer(image, &self.shared.cl)?;
        }
        Ok(0)
    }

    fn finish(&mut self) -> Result<()> {
        self.texture.copy_from(self.shared.gl())
    }

    fn inspect(&mut self, work: Work) -> Result<usize> {
        let image = or_make(&mut self.image, || image_like(&self.queue, &self.texture))?;
        self.texture.copy_to(self.shared.gl())?;
        let buffer = self.shared.acquire()?;
        self.queue.copy_to_image(&buffer, image)?;
        work(Target::Image(image));
        buffer.release()?;
        Ok(0)
    }

    fn texture(&mut self) -> Result<&gl::Texture> {
        Ok(&self.texture)
    }

    fn draw_part(&self, corner: [f32; 2], extent: [f32; 2]) {
        self.texture.draw_part(corner, extent);
    }
}
