//! An offscreen drawing target.

use glow::{COLOR_ATTACHMENT0, FRAMEBUFFER, HasContext, TEXTURE_2D};

use super::{Context, Format, Texture};
use crate::{Error, Result};

/// A framebuffer with one colour texture, for drawing that does not go to the screen.
pub struct Canvas {
    name: glow::Framebuffer,
    colour: Texture,
}

impl Canvas {
    /// Allocates an RGBA8 canvas.
    pub fn new(context: &Context, size: [u32; 2]) -> Result<Self> {
        let colour = Texture::new(context, size, Format::Rgba8)?;
        // SAFETY: the context is current.
        let name = unsafe { context.current()?.create_framebuffer() }.map_err(Error::Gl)?;
        let canvas = Self { name, colour };
        canvas.attach(&canvas.colour)?;
        Ok(canvas)
    }

    fn attach(&self, texture: &Texture) -> Result<()> {
        let context = &self.colour.context;
        context.owns(&texture.context)?;
        context.checked(
            || "an offscreen target".into(),
            // SAFETY: the context is current, and OpenGL checks both names.
            |api| unsafe {
                api.bind_framebuffer(FRAMEBUFFER, Some(self.name));
                api.framebuffer_texture_2d(FRAMEBUFFER, COLOR_ATTACHMENT0, TEXTURE_2D, Some(texture.name), 0);
                context.set_viewport([0, 0], texture.size());
            },
        )
    }

    /// Directs drawing to the whole canvas.
    pub fn bind(&self) {
        let context = &self.colour.context;
        // SAFETY: the context is current, and owns the framebuffer.
        context.run(|api| unsafe { api.bind_framebuffer(FRAMEBUFFER, Some(self.name)) });
        context.set_viewport([0, 0], self.colour.size());
    }

    /// Directs what `draw` draws into `texture`, and later drawing to the canvas.
    pub fn draw_into(&self, texture: &Texture, draw: impl FnOnce()) -> Result<()> {
        self.attach(texture)?;
        draw();
        self.attach(&self.colour)
    }
}

impl Drop for Canvas {
    fn drop(&mut self) {
        // SAFETY: the context is current, and this is the name's only owner.
        self.colour.context.run(|api| unsafe { api.delete_framebuffer(self.name) });
    }
}
