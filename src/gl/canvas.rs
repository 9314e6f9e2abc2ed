//! An offscreen drawing target, so that a measurement does not depend on the screen.

use glow::{FRAMEBUFFER, HasContext};

use super::{Context, Format, Texture};
use crate::{Error, Result};

/// A framebuffer with one colour texture.
pub struct Canvas {
    name: glow::Framebuffer,
    colour: Texture,
}

impl Canvas {
    /// Allocates a canvas.
    pub fn new(context: &Context, size: [u32; 2]) -> Result<Self> {
        let colour = Texture::new(context, size, Format::Rgba8)?;
        // SAFETY: the context is current.
        let canvas = Self { name: unsafe { context.api().create_framebuffer() }.map_err(Error::Gl)?, colour };
        canvas.bind();
        context.checked(
            || "an offscreen target".into(),
            // SAFETY: the context is current, and owns both objects.
            |api| unsafe {
                api.framebuffer_texture_2d(
                    FRAMEBUFFER,
                    glow::COLOR_ATTACHMENT0,
                    glow::TEXTURE_2D,
                    Some(canvas.colour.name),
                    0,
                );
            },
        )?;
        Ok(canvas)
    }

    /// Directs drawing to the whole canvas.
    pub fn bind(&self) {
        let (api, [width, height]) = (self.colour.context.api(), self.colour.size());
        // SAFETY: the context is current, and owns the framebuffer.
        unsafe {
            api.bind_framebuffer(FRAMEBUFFER, Some(self.name));
            api.viewport(0, 0, width as i32, height as i32);
            api.disable(glow::SCISSOR_TEST);
        }
    }
}

impl Drop for Canvas {
    fn drop(&mut self) {
        // SAFETY: the context is current, and this is the name's only owner.
        unsafe { self.colour.context.api().delete_framebuffer(self.name) };
    }
}
