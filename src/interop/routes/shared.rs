//! `interop` and `external`: the kernel writes the texture itself.

use super::{Transport, Wants, Work};
use crate::interop::shared::Ownership;
use crate::interop::{SharedTexture, Target};
use crate::{Result, cl, gl};

impl Transport for SharedTexture {
    fn shared(&self) -> Option<&Ownership> {
        Some(&self.ownership)
    }

    fn start(&mut self, _: Wants, _: &cl::Queue, work: Work) -> Result<usize> {
        work(Target::Image(&self.cl));
        Ok(0)
    }

    fn finish(&mut self) -> Result<()> {
        Ok(())
    }

    fn inspect(&mut self, work: Work) -> Result<usize> {
        let image = self.acquire()?;
        work(Target::Image(&image));
        image.release()?;
        Ok(0)
    }

    fn texture(&mut self) -> Result<&gl::Texture> {
        Ok(self.gl())
    }

    fn draw_part(&self, corner: [f32; 2], extent: [f32; 2]) {
        self.gl().draw_part(corner, extent);
    }
}
