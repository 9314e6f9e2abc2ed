//! The ways that a kernel's pixels can reach a texture.
//!
//! A painter is handed a [`Target`] and knows nothing else of the path, so that paths are compared
//! on identical work.

use std::fmt;

use super::staging::Staging;
use super::{SharedBuffer, SharedTexture, Sharing};
use crate::{Error, Result, cl, gl, timeline};

/// A route from a kernel to a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Path {
    /// The kernel writes the shared texture itself.
    Interop,
    /// The kernel writes a shared pixel buffer, which the GPU copies into the texture.
    SharedPbo,
    /// An image is read to the host and uploaded.
    Readback,
    /// A buffer is read straight into a mapped pixel buffer.
    ReadbackPbo,
    /// Counts are read to the host, coloured there, and uploaded.
    CpuPalette,
}

impl Path {
    /// Every path.
    pub const ALL: [Self; 5] =
        [Self::Interop, Self::SharedPbo, Self::Readback, Self::ReadbackPbo, Self::CpuPalette];

    /// The name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Interop => "interop",
            Self::SharedPbo => "shared-pbo",
            Self::Readback => "readback",
            Self::ReadbackPbo => "readback-pbo",
            Self::CpuPalette => "cpu-palette",
        }
    }

    /// Whether the path needs CL-GL sharing.
    pub fn is_shared(self) -> bool {
        matches!(self, Self::Interop | Self::SharedPbo)
    }
}

impl fmt::Display for Path {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// Where a painter's kernel writes.
#[derive(Clone, Copy)]
pub enum Target<'a> {
    /// An `image2d_t`.
    Image(&'a cl::Image),
    /// Four bytes of RGBA a pixel.
    Pixels(&'a cl::Buffer),
    /// A `uint` a pixel, for [`Painter::colour`].
    Values(&'a cl::Buffer),
}

/// The maker of a picture.
pub trait Painter {
    /// Starts the kernels that write every pixel of `target`.
    fn paint(&mut self, target: Target) -> Result<()>;

    /// Turns what was written to [`Target::Values`] into pixels, on the host.
    fn colour(&self, values: &[u32], pixels: &mut [[u8; 4]]) {
        pixels.copy_from_slice(bytemuck::cast_slice(values));
    }
}

/// An OpenGL context and an OpenCL queue that work together, sharing if they can.
#[derive(Clone)]
pub struct Link {
    /// The queue for all kernels.
    pub queue: cl::Queue,
    /// The sharing that the queue belongs to, or why there is none.
    pub sharing: std::result::Result<Sharing, String>,
    /// The OpenGL context, which drops last.
    pub gl: gl::Context,
}

impl Link {
    /// The sharing, or why there is none as an error.
    pub fn shared(&self) -> Result<&Sharing> {
        self.sharing.as_ref().map_err(|reason| Error::Sharing(reason.clone()))
    }
}

enum Route {
    Interop(SharedTexture),
    SharedPbo(SharedBuffer, gl::Texture),
    Readback(cl::Image, cl::Pinned, gl::Texture),
    ReadbackPbo(cl::Buffer, Staging, gl::Texture),
    CpuPalette(cl::Buffer, cl::Pinned, gl::Buffer, gl::Texture),
}

/// A texture and all that one path needs to fill it. Delivering a frame allocates nothing.
pub struct Delivery {
    queue: cl::Queue,
    route: Route,
    shape: (Path, [u32; 2], gl::Format),
}

impl Delivery {
    /// Prepares `path` for pictures of one size and format.
    pub fn new(link: &Link, path: Path, size: [u32; 2], format: gl::Format) -> Result<Self> {
        let context = link.queue.context();
        let area = size[0] as usize * size[1] as usize;
        let texture = || gl::Texture::new(&link.gl, size, format);
        let buffer = || cl::Buffer::new(context, 4 * area);
        let pinned = || cl::Pinned::new(&link.queue, 4 * area);
        let route = match path {
            Path::Interop => Route::Interop(link.shared()?.texture(size, format)?),
            Path::SharedPbo => Route::SharedPbo(link.shared()?.buffer(4 * area)?, texture()?),
            Path::Readback => Route::Readback(image_like(context, size, format)?, pinned()?, texture()?),
            Path::ReadbackPbo => {
                Route::ReadbackPbo(buffer()?, Staging::new(&link.gl, &link.queue, 4 * area)?, texture()?)
            }
            Path::CpuPalette => Route::CpuPalette(
                buffer()?,
                pinned()?,
                gl::Buffer::streaming(&link.gl, 4 * area)?,
                texture()?,
            ),
        };
        Ok(Self { route, queue: link.queue.clone(), shape: (path, size, format) })
    }

    /// The path, size and format that it was made for.
    pub fn shape(&self) -> (Path, [u32; 2], gl::Format) {
        self.shape
    }

    /// Has `painter` make a picture, and brings it into the texture. Returns how many bytes of
    /// pixels went to the host and from it.
    pub fn deliver(&mut self, painter: &mut dyn Painter) -> Result<u64> {
        let queue = &self.queue;
        let moved = match &mut self.route {
            Route::Interop(shared) => {
                let image = shared.acquire()?;
                painter.paint(Target::Image(&image))?;
                image.release()?;
                0
            }
            Route::SharedPbo(shared, texture) => {
                let buffer = shared.acquire()?;
                painter.paint(Target::Pixels(&buffer))?;
                buffer.release()?;
                texture.upload_buffer(shared.gl());
                0
            }
            Route::Readback(image, host, texture) => {
                let pixels = host.contents();
                painter.paint(Target::Image(image))?;
                queue.read_image(image, pixels)?;
                texture.upload(pixels)?;
                2 * size_of_val(pixels)
            }
            Route::ReadbackPbo(buffer, staging, texture) => {
                painter.paint(Target::Pixels(buffer))?;
                staging.copy(buffer, texture)?;
                2 * buffer.size()
            }
            Route::CpuPalette(buffer, host, mapped, texture) => {
                let values = host.contents();
                painter.paint(Target::Values(buffer))?;
                queue.read(buffer, values)?;
                mapped.fill(|pixels| {
                    timeline::host("colour", || painter.colour(values, pixels));
                    Ok(())
                })?;
                texture.upload_buffer(mapped);
                buffer.size() + mapped.size()
            }
        };
        Ok(moved as u64)
    }

    /// The texture with the last picture delivered.
    pub fn texture(&self) -> &gl::Texture {
        match &self.route {
            Route::Interop(shared) => shared.gl(),
            Route::SharedPbo(.., texture)
            | Route::Readback(.., texture)
            | Route::ReadbackPbo(.., texture)
            | Route::CpuPalette(.., texture) => texture,
        }
    }
}

/// An unshared image that kernels write as they would a texture of `format`.
pub(crate) fn image_like(context: &cl::Context, size: [u32; 2], format: gl::Format) -> Result<cl::Image> {
    let channels = match format {
        gl::Format::Rgba8 => cl::Channels::Normalised,
        gl::Format::Rgba8Ui => cl::Channels::Unsigned,
    };
    cl::Image::with_channels(context, size, channels)
}
