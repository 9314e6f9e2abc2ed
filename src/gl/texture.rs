//! Textures.

use glow::{HasContext, PixelUnpackData, TEXTURE_2D};

use super::{Buffer, Context};
use crate::error::require;
use crate::{Error, Result};

/// How a texture's four 8-bit channels are read and written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// `GL_RGBA8`: a kernel writes 0.0 to 1.0 with `write_imagef`.
    Rgba8,
    /// `GL_RGBA8UI`: a kernel writes 0 to 255 with `write_imageui`.
    Rgba8Ui,
}

impl Format {
    /// The internal format, and the format of pixels in memory.
    fn codes(self) -> (u32, u32) {
        match self {
            Self::Rgba8 => (glow::RGBA8, glow::RGBA),
            Self::Rgba8Ui => (glow::RGBA8UI, glow::RGBA_INTEGER),
        }
    }
}

/// A two-dimensional texture. It is always complete, as sharing requires: one level, no mipmaps.
pub struct Texture {
    pub(crate) context: Context,
    pub(crate) name: glow::Texture,
    size: [u32; 2],
    pub(crate) format: Format,
}

impl Texture {
    /// Allocates a texture, with undefined contents.
    pub fn new(context: &Context, size: [u32; 2], format: Format) -> Result<Self> {
        let [width, height] = size.map(|n| n as i32);
        require!(width > 0 && height > 0, "a texture cannot be {}x{}", size[0], size[1]);
        // SAFETY: the context is current.
        let name = unsafe { context.api().create_texture() }.map_err(Error::Gl)?;
        let texture = Self { context: context.clone(), name, size, format };
        let (internal, layout) = format.codes();
        context.checked(
            || format!("a {width}x{height} texture"),
            // SAFETY: the context is current, and no host memory is named.
            |api| unsafe {
                api.bind_texture(TEXTURE_2D, Some(name));
                api.tex_parameter_i32(TEXTURE_2D, glow::TEXTURE_MIN_FILTER, glow::NEAREST as i32);
                api.tex_parameter_i32(TEXTURE_2D, glow::TEXTURE_MAG_FILTER, glow::NEAREST as i32);
                api.tex_parameter_i32(TEXTURE_2D, glow::TEXTURE_WRAP_S, glow::MIRRORED_REPEAT as i32);
                api.tex_parameter_i32(TEXTURE_2D, glow::TEXTURE_WRAP_T, glow::MIRRORED_REPEAT as i32);
                api.tex_image_2d(
                    TEXTURE_2D,
                    0,
                    internal as i32,
                    width,
                    height,
                    0,
                    layout,
                    glow::UNSIGNED_BYTE,
                    PixelUnpackData::Slice(None),
                );
            },
        )?;
        Ok(texture)
    }

    /// Width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// The number of pixels.
    pub(crate) fn area(&self) -> usize {
        self.size[0] as usize * self.size[1] as usize
    }

    /// Binds the texture to `GL_TEXTURE_2D` of the active unit, for drawing code of your own.
    pub fn bind(&self) {
        // SAFETY: the context is current, and owns the texture.
        unsafe { self.context.api().bind_texture(TEXTURE_2D, Some(self.name)) };
    }

    /// Restores OpenGL's default filter, which needs mipmaps: the lecture's mistake.
    pub(crate) fn make_incomplete(&self) {
        self.bind();
        // SAFETY: the context is current.
        unsafe {
            self.context.api().tex_parameter_i32(
                TEXTURE_2D,
                glow::TEXTURE_MIN_FILTER,
                glow::NEAREST_MIPMAP_LINEAR as i32,
            )
        };
    }

    /// Replaces every pixel with a copy from the host.
    pub fn upload(&self, pixels: &[[u8; 4]]) -> Result<()> {
        require!(
            pixels.len() == self.area(),
            "{} pixels cannot fill a texture of {:?}",
            pixels.len(),
            self.size
        );
        self.replace(None, PixelUnpackData::Slice(Some(pixels.as_flattened())));
        Ok(())
    }

    /// Replaces every pixel with a copy from a pixel buffer.
    pub(crate) fn upload_buffer(&self, buffer: &Buffer) {
        self.replace(Some(buffer.name), PixelUnpackData::BufferOffset(0));
        buffer.note_read();
    }

    fn replace(&self, buffer: Option<glow::Buffer>, source: PixelUnpackData) {
        let [width, height] = self.size.map(|n| n as i32);
        self.bind();
        // SAFETY: `upload` checks a slice's length, and OpenGL checks a buffer's.
        self.context.timed("upload", |api| unsafe {
            api.bind_buffer(glow::PIXEL_UNPACK_BUFFER, buffer);
            api.tex_sub_image_2d(
                TEXTURE_2D,
                0,
                0,
                0,
                width,
                height,
                self.format.codes().1,
                glow::UNSIGNED_BYTE,
                source,
            );
            api.bind_buffer(glow::PIXEL_UNPACK_BUFFER, None);
        });
    }

    /// Copies every pixel to the host.
    pub fn download(&self) -> Vec<[u8; 4]> {
        let mut pixels = vec![[0; 4]; self.area()];
        let target = glow::PixelPackData::Slice(Some(pixels.as_flattened_mut()));
        self.bind();
        // SAFETY: the context is current, and `pixels` holds the whole texture.
        unsafe {
            self.context.api().get_tex_image(
                TEXTURE_2D,
                0,
                self.format.codes().1,
                glow::UNSIGNED_BYTE,
                target,
            )
        };
        pixels
    }

    /// Draws the texture over the whole viewport.
    pub fn draw(&self) {
        self.draw_part([0.0, 0.0], [1.0, 1.0]);
    }

    /// Draws the texture, bottom row first if it is `mirrored`.
    #[doc(hidden)]
    pub fn draw_upright(&self, mirrored: bool) {
        if mirrored { self.draw_part([0.0, 1.0], [1.0, -1.0]) } else { self.draw() }
    }

    /// Draws the part at `corner` of `extent`, both as fractions of the texture. Beyond its edges
    /// the texture is mirrored, which leaves neither streaks nor a black border.
    #[doc(hidden)]
    pub fn draw_part(&self, corner: [f32; 2], extent: [f32; 2]) {
        let program = self.context.blit_program(self.format);
        // SAFETY: the context is current, and the shader reads no vertex data.
        self.context.timed("draw", |api| unsafe {
            api.active_texture(glow::TEXTURE0);
            api.bind_texture(TEXTURE_2D, Some(self.name));
            api.disable(glow::BLEND);
            api.use_program(Some(program));
            api.uniform_4_f32(
                api.get_uniform_location(program, "part").as_ref(),
                corner[0],
                corner[1],
                extent[0],
                extent[1],
            );
            api.bind_vertex_array(Some(self.context.vertex_array()));
            api.draw_arrays(glow::TRIANGLES, 0, 3);
        });
    }
}

impl Drop for Texture {
    fn drop(&mut self) {
        // SAFETY: the context is current, and this is the name's only owner.
        unsafe { self.context.api().delete_texture(self.name) };
    }
}
