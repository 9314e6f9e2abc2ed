//! `interop` and `external`: the kernel writes the texture itself.

use super::{Transport, Wants, Work};
use crate::interop::{SharedTexture, Target};
use crate::{Result, gl};

impl Transport for SharedTexture {
    fn paint(&mut self, _: Wants, work: Work) -> Result<usize> {
        let image = self.acquire()?;
        work(Target::Image(&image));
        image.release()?;
        Ok(0)
    }

    fn inspect(&mut self, work: Work) -> Result<usize> {
        self.paint(Wants::Image, work)
    }

    fn texture(&mut self) -> Result<&gl::Texture> {
        Ok(self.gl())
    }

    fn draw_part(&self, corner: [f32; 2], extent: [f32; 2]) {
        self.gl().draw_part(corner, extent);
    }
}
