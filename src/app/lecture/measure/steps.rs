//! One real frame, a step at a time.

use std::time::Instant;

use anyhow::{Context, Result};
use cardioid::interop::{Link, OwnedAcquired, Path, SharedTexture, Target};
use cardioid::{cl, gl};

use crate::engine::Painter;
use crate::lecture::facts::Call;

/// The number of steps in a frame, shared or copied.
pub const STEPS: usize = 5;

#[expect(clippy::large_enum_variant, reason = "there is only ever one")]
enum Objects {
    /// The texture is in `free` while OpenGL owns it, and in `acquired` while OpenCL does.
    Shared {
        free: Option<SharedTexture>,
        acquired: Option<OwnedAcquired<gl::Texture, cl::Image>>,
    },
    Copied {
        image: Option<cl::Image>,
        host: cl::Pinned,
        texture: gl::Texture,
    },
}

/// A frame in progress. Dropping it at any step releases what it holds.
pub struct Stepper {
    objects: Objects,
    calls: Vec<Call>,
    size: [u32; 2],
    link: Link,
}

impl Stepper {
    /// A frame through a shared texture, or through the host.
    pub fn new(link: &Link, size: [u32; 2], shared: bool) -> Result<Self> {
        let objects = if shared {
            Objects::Shared { free: None, acquired: None }
        } else {
            let texture = gl::Texture::new(link.gl(), size, gl::Format::Rgba8)?;
            let host = cl::Pinned::new(link.queue(), texture.format().bytes(size))?;
            Objects::Copied { image: None, host, texture }
        };
        Ok(Self { objects, calls: Vec::new(), size, link: link.clone() })
    }

    /// The calls made so far, one a step.
    pub fn calls(&self) -> &[Call] {
        &self.calls
    }

    /// The texture, once the frame is complete and OpenGL may draw it.
    pub fn finished(&self) -> Option<&gl::Texture> {
        match &self.objects {
            _ if self.calls.len() < STEPS => None,
            Objects::Shared { free, .. } => free.as_ref().map(SharedTexture::gl),
            Objects::Copied { texture, .. } => Some(texture),
        }
    }

    /// Makes the next step's call and waits for it. Does nothing after the last.
    pub fn step(&mut self, painter: &mut dyn Painter) -> Result<()> {
        let (queue, gl) = (self.link.queue(), self.link.gl());
        let [width, height] = self.size;
        let bytes = 4 * u64::from(width) * u64::from(height);
        let format = painter.format();
        let mut start = Instant::now();
        let mut paint = |image: &cl::Image| -> Result<String> {
            painter.paint(Target::Image(image))?;
            Ok(format!("queue, kernel, {width} × {height} pixels"))
        };
        let success = || "CL_SUCCESS".to_owned();
        let done = || "done".to_owned();

        let (arguments, result, host_bytes) = match (&mut self.objects, self.calls.len()) {
            (Objects::Shared { free, .. }, 0) => {
                let texture = gl::Texture::new(gl, self.size, format)?;
                let arguments =
                    format!("context, CL_MEM_READ_WRITE, GL_TEXTURE_2D, 0, texture {}", texture.name());
                gl.finish();
                // Making the texture is not part of the call that is timed.
                start = Instant::now();
                let shared = free.insert(self.link.sharing(Path::Interop)?.share_texture(texture)?);
                (arguments, format!("image {:p}", shared.as_raw()), 0)
            }
            (Objects::Shared { .. }, 1) => {
                gl.finish();
                (String::new(), done(), 0)
            }
            (Objects::Shared { free, acquired }, 2) => {
                let shared = free.take().context("there is no texture")?;
                let image = acquired.insert(shared.into_acquired()?);
                (format!("queue, 1, image {:p}", image.as_raw()), success(), 0)
            }
            (Objects::Shared { acquired: Some(image), .. }, 3) => (paint(image)?, success(), 0),
            (Objects::Shared { free, acquired }, 4) => {
                let image = acquired.take().context("there is no texture")?;
                let shared = free.insert(image.release()?);
                shared.gl().draw();
                gl.finish();
                (format!("queue, 1, image {:p}", shared.as_raw()), success(), 0)
            }
            (Objects::Copied { image, texture, .. }, 0) => {
                *texture = gl::Texture::new(gl, self.size, format)?;
                let image = image.insert(cl::Image::with_format(queue.context(), self.size, format)?);
                (
                    format!("context, CL_RGBA, CL_UNORM_INT8, {width} × {height}"),
                    format!("image {:p}", image.as_raw()),
                    0,
                )
            }
            (Objects::Copied { image: Some(image), .. }, 1) => (paint(image)?, success(), 0),
            (Objects::Copied { image: Some(image), host, .. }, 2) => {
                let pixels = host.contents();
                queue.read_image(image, pixels)?;
                (
                    format!("queue, image, CL_TRUE, {width} × {height}, host {:p}", pixels.as_ptr()),
                    success(),
                    bytes,
                )
            }
            (Objects::Copied { host, texture, .. }, 3) => {
                let pixels = host.contents();
                texture.upload(pixels)?;
                gl.finish();
                (
                    format!("GL_TEXTURE_2D, {width} × {height}, GL_RGBA, host {:p}", pixels.as_ptr()),
                    done(),
                    bytes,
                )
            }
            (Objects::Copied { texture, .. }, 4) => {
                texture.draw();
                gl.finish();
                ("GL_TRIANGLES, 0, 3".into(), done(), 0)
            }
            _ => return Ok(()),
        };
        queue.finish()?;
        self.calls.push(Call { arguments, result, ms: 1e3 * start.elapsed().as_secs_f64(), host_bytes });
        Ok(())
    }
}
