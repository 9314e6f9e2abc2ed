//! The names of the ways from a kernel to OpenGL.

use std::fmt;

/// A way for a kernel's output to reach OpenGL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Path {
    /// The kernel writes OpenGL's own texture, through `clCreateFromGLTexture`. Nothing is copied.
    Interop,
    /// The kernel writes an image that Vulkan allocated, and that OpenGL has as a texture. Nothing is
    /// copied.
    External,
    /// The kernel writes a mapped buffer in place, and OpenGL draws from that. Nothing is copied. It
    /// needs a device that has one memory with the CPU.
    Mapped,
    /// The kernel writes a shared pixel buffer, which the GPU copies into the texture.
    SharedPbo,
    /// The output is read into a pixel buffer that stays mapped, and is pinned if the drivers allow.
    ReadbackPbo,
    /// An image is read to the host and uploaded.
    Readback,
}

impl Path {
    /// Every path.
    pub const ALL: &[Self] =
        &[Self::Interop, Self::External, Self::Mapped, Self::SharedPbo, Self::ReadbackPbo, Self::Readback];

    /// The paths that a [`Link`](super::Link) tries, best first.
    pub const PREFERRED: &[Self] =
        &[Self::Interop, Self::External, Self::Mapped, Self::ReadbackPbo, Self::Readback];

    /// The name in lower case, such as `readback-pbo`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Interop => "interop",
            Self::External => "external",
            Self::Mapped => "mapped",
            Self::SharedPbo => "shared-pbo",
            Self::ReadbackPbo => "readback-pbo",
            Self::Readback => "readback",
        }
    }

    /// Whether every frame is copied to the host's memory and back.
    pub fn copies_through_host(self) -> bool {
        matches!(self, Self::ReadbackPbo | Self::Readback)
    }
}

impl fmt::Display for Path {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}
