//! Textures.

use std::num::NonZeroU32;

use bytemuck::Pod;
use glow::{HasContext, PixelPackData, PixelUnpackData, TEXTURE_2D};

use super::blit::Picture;
use super::{Buffer, Context, Format};
use crate::error::require;
use crate::{Error, Result};

/// OpenGL's three names for `format`: the internal format, the channels, and the type of a channel.
pub(super) fn codes(format: Format) -> [u32; 3] {
    match format {
        Format::Rgba8 => [glow::RGBA8, glow::RGBA, glow::UNSIGNED_BYTE],
        Format::Rgba8Ui => [glow::RGBA8UI, glow::RGBA_INTEGER, glow::UNSIGNED_BYTE],
        Format::Rgba16F => [glow::RGBA16F, glow::RGBA, glow::HALF_FLOAT],
        Format::Rgba32F => [glow::RGBA32F, glow::RGBA, glow::FLOAT],
        Format::R32F => [glow::R32F, glow::RED, glow::FLOAT],
    }
}

/// Binds the two pixel buffers, and makes transfers use rows with no padding. Other code in the
/// same context may have left any layout, which would make OpenGL overrun a slice.
///
/// # Safety
/// The context of `api` is current.
pub(super) unsafe fn pack_rows(api: &glow::Context, pack: Option<&Buffer>, unpack: Option<&Buffer>) {
    use glow::{PACK_ROW_LENGTH, PACK_SKIP_PIXELS, PACK_SKIP_ROWS};
    use glow::{UNPACK_ROW_LENGTH, UNPACK_SKIP_PIXELS, UNPACK_SKIP_ROWS};
    // SAFETY: passed on to the caller.
    unsafe {
        api.bind_buffer(glow::PIXEL_PACK_BUFFER, pack.map(|buffer| buffer.name));
        api.bind_buffer(glow::PIXEL_UNPACK_BUFFER, unpack.map(|buffer| buffer.name));
        api.pixel_store_i32(glow::PACK_ALIGNMENT, 4);
        api.pixel_store_i32(glow::UNPACK_ALIGNMENT, 4);
        let packing = [PACK_ROW_LENGTH, PACK_SKIP_PIXELS, PACK_SKIP_ROWS];
        for mode in packing.into_iter().chain([UNPACK_ROW_LENGTH, UNPACK_SKIP_PIXELS, UNPACK_SKIP_ROWS]) {
            api.pixel_store_i32(mode, 0);
        }
    }
}

/// A two-dimensional texture. One made here is always complete, as sharing requires: it has one
/// level, and a filter that needs no more.
pub struct Texture {
    pub(crate) context: Context,
    pub(super) name: glow::Texture,
    size: [u32; 2],
    format: Format,
    /// Whether dropping it deletes it.
    owned: bool,
}

impl Texture {
    /// Allocates a texture, with undefined contents.
    pub fn new(context: &Context, size: [u32; 2], format: Format) -> Result<Self> {
        let ([width, height], [internal, channels, kind]) = (size.map(|n| n as i32), codes(format));
        // SAFETY: the context is current, and no host memory is named.
        Self::allocate(context, size, format, |api| unsafe {
            pack_rows(api, None, None);
            let empty = PixelUnpackData::Slice(None);
            api.tex_image_2d(TEXTURE_2D, 0, internal as i32, width, height, 0, channels, kind, empty);
        })
    }

    /// `store` gives storage of this size and format to the bound texture.
    pub(super) fn allocate(
        context: &Context,
        size: [u32; 2],
        format: Format,
        store: impl FnOnce(&glow::Context),
    ) -> Result<Self> {
        let [width, height] = size;
        require!(size.iter().all(|&side| side as i32 > 0), "a texture cannot be {width}x{height}");
        // SAFETY: the context is current.
        let name = unsafe { context.current()?.create_texture() }.map_err(Error::Gl)?;
        let texture = Self { context: context.clone(), name, size, format, owned: true };
        context.checked(
            || format!("a {width}x{height} texture"),
            // SAFETY: the context is current.
            |api| unsafe {
                api.bind_texture(TEXTURE_2D, Some(name));
                api.tex_parameter_i32(TEXTURE_2D, glow::TEXTURE_MIN_FILTER, glow::NEAREST as i32);
                api.tex_parameter_i32(TEXTURE_2D, glow::TEXTURE_MAG_FILTER, glow::NEAREST as i32);
                api.tex_parameter_i32(TEXTURE_2D, glow::TEXTURE_WRAP_S, glow::MIRRORED_REPEAT as i32);
                api.tex_parameter_i32(TEXTURE_2D, glow::TEXTURE_WRAP_T, glow::MIRRORED_REPEAT as i32);
                store(api);
            },
        )?;
        Ok(texture)
    }

    /// Wraps a `GL_TEXTURE_2D` of yours that has storage in one of the [`Format`]s. It stays yours:
    /// dropping the result does not delete it.
    ///
    /// # Safety
    /// While the result is alive, the texture is not deleted or given new storage, and your own
    /// OpenGL calls leave it alone whenever OpenCL has acquired it.
    pub unsafe fn from_name(context: &Context, name: NonZeroU32) -> Result<Self> {
        let texture = glow::NativeTexture(name);
        let facts = [glow::TEXTURE_WIDTH, glow::TEXTURE_HEIGHT, glow::TEXTURE_INTERNAL_FORMAT];
        let [width, height, internal] = context.checked(
            || format!("{name} as the name of a two-dimensional texture"),
            // SAFETY: the context is current, and OpenGL checks the name.
            |api| unsafe {
                api.bind_texture(TEXTURE_2D, Some(texture));
                facts.map(|fact| api.get_tex_level_parameter_i32(TEXTURE_2D, 0, fact) as u32)
            },
        )?;
        require!(width > 0 && height > 0, "texture {name} has no storage yet");
        let format = *Format::ALL.iter().find(|&&format| codes(format)[0] == internal).ok_or_else(|| {
            Error::Invalid(format!("texture {name} has the format {internal:#x}, which is not a `Format`"))
        })?;
        Ok(Self { context: context.clone(), name: texture, size: [width, height], format, owned: false })
    }

    /// Its name in OpenGL, for calls of your own.
    pub fn name(&self) -> NonZeroU32 {
        self.name.0
    }

    /// Width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// What a pixel holds.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The bytes in all of its pixels.
    pub(crate) fn bytes(&self) -> usize {
        self.format.bytes(self.size)
    }

    /// Binds the texture to `GL_TEXTURE_2D` of the active unit, for drawing code of your own.
    pub fn bind(&self) {
        // SAFETY: the context is current, and has the texture.
        self.context.run(|api| unsafe { api.bind_texture(TEXTURE_2D, Some(self.name)) });
    }

    fn check_size(&self, bytes: usize) -> Result<()> {
        let ([width, height], format, needed) = (self.size, self.format, self.bytes());
        require!(bytes == needed, "a {width}x{height} {format} texture has {needed} bytes, not {bytes}");
        Ok(())
    }

    /// Replaces every pixel of a texture of four bytes a pixel with a copy from the host.
    pub fn upload(&self, pixels: &[[u8; 4]]) -> Result<()> {
        self.write(pixels)
    }

    /// Replaces every pixel with a copy from the host, in the texture's own format.
    pub fn write<T: Pod>(&self, pixels: &[T]) -> Result<()> {
        self.check_size(size_of_val(pixels))?;
        self.unpack(None, PixelUnpackData::Slice(Some(bytemuck::cast_slice(pixels))))
    }

    /// Replaces every pixel with a copy from `buffer`, which has the texture's size in bytes.
    pub fn copy_from(&self, buffer: &Buffer) -> Result<()> {
        self.context.owns(&buffer.context)?;
        self.check_size(buffer.size())?;
        self.unpack(Some(buffer), PixelUnpackData::BufferOffset(0))?;
        buffer.note_use();
        Ok(())
    }

    fn unpack(&self, buffer: Option<&Buffer>, source: PixelUnpackData) -> Result<()> {
        let ([width, height], [_, channels, kind]) = (self.size.map(|n| n as i32), codes(self.format));
        let api = self.context.current()?;
        // SAFETY: rows are packed, and the callers have checked the source's size.
        self.context.timed(api, "upload", || unsafe {
            api.bind_texture(TEXTURE_2D, Some(self.name));
            pack_rows(api, None, buffer);
            api.tex_sub_image_2d(TEXTURE_2D, 0, 0, 0, width, height, channels, kind, source);
            api.bind_buffer(glow::PIXEL_UNPACK_BUFFER, None);
        });
        Ok(())
    }

    /// Copies every pixel to the host, as four bytes. Floats are scaled from 0.0-1.0 to 0-255.
    pub fn download(&self) -> Vec<[u8; 4]> {
        let mut pixels = vec![[0; 4]; self.size[0] as usize * self.size[1] as usize];
        let format = if self.format == Format::Rgba8Ui { Format::Rgba8Ui } else { Format::Rgba8 };
        let target = PixelPackData::Slice(Some(pixels.as_flattened_mut()));
        self.context.or_report_later(self.pack(format, None, target));
        pixels
    }

    /// Copies every pixel to the host, in the texture's own format.
    pub fn read<T: Pod>(&self, pixels: &mut [T]) -> Result<()> {
        self.check_size(size_of_val(pixels))?;
        self.pack(self.format, None, PixelPackData::Slice(Some(bytemuck::cast_slice_mut(pixels))))
    }

    /// Copies every pixel into `buffer`, which has the texture's size in bytes.
    pub fn copy_to(&self, buffer: &Buffer) -> Result<()> {
        self.context.owns(&buffer.context)?;
        self.check_size(buffer.size())?;
        self.pack(self.format, Some(buffer), PixelPackData::BufferOffset(0))?;
        buffer.note_use();
        Ok(())
    }

    fn pack(&self, format: Format, buffer: Option<&Buffer>, target: PixelPackData) -> Result<()> {
        let ([_, channels, kind], api) = (codes(format), self.context.current()?);
        // SAFETY: rows are packed, and the callers have checked the target's size.
        self.context.timed(api, "download", || unsafe {
            api.bind_texture(TEXTURE_2D, Some(self.name));
            pack_rows(api, buffer, None);
            api.get_tex_image(TEXTURE_2D, 0, channels, kind, target);
            api.bind_buffer(glow::PIXEL_PACK_BUFFER, None);
        });
        Ok(())
    }

    /// Draws the texture over the whole viewport.
    pub fn draw(&self) {
        self.draw_part([0.0, 0.0], [1.0, 1.0]);
    }

    /// Draws a part of the texture over the whole viewport. For example, a `corner` of `[0.5, 0.0]` and an
    /// `extent` of `[0.5, 1.0]` draw its right half: both are fractions of its size. A negative extent
    /// flips the part. A texture that this crate made is mirrored beyond its edges.
    pub fn draw_part(&self, corner: [f32; 2], extent: [f32; 2]) {
        let picture = Picture { target: TEXTURE_2D, name: self.name, size: self.size, format: self.format };
        self.context.blit(&picture, [corner, extent]);
    }
}

impl Drop for Texture {
    fn drop(&mut self) {
        if self.owned {
            // SAFETY: the context is current, and this is the name's only owner.
            self.context.run(|api| unsafe { api.delete_texture(self.name) });
        }
    }
}
