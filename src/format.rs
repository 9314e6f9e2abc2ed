//! The pixel formats that both APIs know.

use std::fmt;

/// What one pixel of a texture or an image holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// `GL_RGBA8`: a kernel writes 0.0 to 1.0 with `write_imagef`.
    Rgba8,
    /// `GL_RGBA8UI`: a kernel writes 0 to 255 with `write_imageui`.
    Rgba8Ui,
    /// `GL_RGBA16F`: four half floats, written with `write_imagef`.
    Rgba16F,
    /// `GL_RGBA32F`: four floats, written with `write_imagef`.
    Rgba32F,
    /// `GL_R32F`: one float, written with `write_imagef` and drawn as grey.
    R32F,
}

impl Format {
    /// Every format.
    pub const ALL: &[Self] = &[Self::Rgba8, Self::Rgba8Ui, Self::Rgba16F, Self::Rgba32F, Self::R32F];

    /// The name in lower case, such as `rgba16f`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Rgba8 => "rgba8",
            Self::Rgba8Ui => "rgba8ui",
            Self::Rgba16F => "rgba16f",
            Self::Rgba32F => "rgba32f",
            Self::R32F => "r32f",
        }
    }

    /// The bytes in a picture of `size`, whose rows have no padding.
    pub fn bytes(self, size: [u32; 2]) -> usize {
        let pixel: usize = match self {
            Self::Rgba8 | Self::Rgba8Ui | Self::R32F => 4,
            Self::Rgba16F => 8,
            Self::Rgba32F => 16,
        };
        pixel.saturating_mul(size[0] as usize).saturating_mul(size[1] as usize)
    }
}

impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}
