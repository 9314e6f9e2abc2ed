//! A buffer's contents, drawn as a picture with no upload.

use glow::{HasContext, TEXTURE_BUFFER};

use super::blit::Picture;
use super::texture::codes;
use super::{Buffer, Context, Format};
use crate::{Error, Result};

/// A buffer texture over rows of pixels.
pub(crate) struct BufferTexture {
    context: Context,
    picture: Picture,
}

impl BufferTexture {
    pub fn new(buffer: &Buffer, size: [u32; 2], format: Format) -> Result<Self> {
        let (context, api) = (&buffer.context, buffer.context.current()?);
        // SAFETY: the context is current.
        let most = unsafe { api.get_parameter_i32(glow::MAX_TEXTURE_BUFFER_SIZE) } as u64;
        if u64::from(size[0]) * u64::from(size[1]) > most {
            return Err(Error::Gl(format!("OpenGL draws at most {most} pixels from a buffer")));
        }
        // SAFETY: the context is current.
        let name = unsafe { api.create_texture() }.map_err(Error::Gl)?;
        let texture = Self {
            context: context.clone(),
            picture: Picture { target: TEXTURE_BUFFER, name, size, format },
        };
        context.checked(
            || "a buffer texture".into(),
            // SAFETY: the context is current, and has both objects.
            |api| unsafe {
                api.bind_texture(TEXTURE_BUFFER, Some(name));
                api.tex_buffer(TEXTURE_BUFFER, codes(format)[0], Some(buffer.name));
            },
        )?;
        Ok(texture)
    }

    /// As [`Texture::draw_part`](super::Texture::draw_part). `buffer` is the one that it was made over.
    pub fn draw_part(&self, buffer: &Buffer, corner: [f32; 2], extent: [f32; 2]) {
        self.context.blit(&self.picture, [corner, extent]);
        buffer.note_use();
    }
}

impl Drop for BufferTexture {
    fn drop(&mut self) {
        // SAFETY: the context is current, and this is the name's only owner.
        self.context.run(|api| unsafe { api.delete_texture(self.picture.name) });
    }
}
