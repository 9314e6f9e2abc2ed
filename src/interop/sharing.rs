//! An OpenCL context joined to an OpenGL context.
#![allow(unsafe_code)]

use cl3::ext::{CL_MEM_READ_WRITE, CL_MEM_WRITE_ONLY};

use super::{Shared, SharedBuffer, SharedTexture, platform, trial};
use crate::error::Named;
use crate::{Error, Result, cl, gl};

/// An OpenCL context and queue that can use an OpenGL context's objects.
///
/// It keeps the OpenGL context alive. Drop programs and memory made in [`Self::context`] before
/// the last clone of that OpenGL context: some drivers crash otherwise.
#[derive(Clone)]
pub struct Sharing {
    // OpenCL goes first.
    queue: cl::Queue,
    pub(super) gl: gl::Context,
    pub(super) implicit: bool,
}

impl Sharing {
    /// Joins `gl` to the device that runs it: the one that [`probe`](super::probe) found, if it
    /// was called. Without that call a driver that cannot share may crash the process here.
    pub fn new(gl: &gl::Context) -> Result<Self> {
        let devices = cl::Device::all()?;
        if let Some(device) = trial::PROVEN.get().and_then(|&index| devices.get(index)) {
            return Self::with_device(gl, device);
        }
        trial::first_success(&devices, |_, device| Self::if_it_runs_gl(gl, device))
    }

    /// Joins `gl` to `device`, unless the driver says that `gl` runs on another of its devices.
    pub(super) fn if_it_runs_gl(gl: &gl::Context, device: &cl::Device) -> Result<Self> {
        if platform::runs_gl(gl, device) == Some(false) {
            return Err(Error::Sharing("OpenGL runs on another device".into()));
        }
        Self::with_device(gl, device)
    }

    /// Joins `gl` to `device`.
    pub fn with_device(gl: &gl::Context, device: &cl::Device) -> Result<Self> {
        let queue = cl::Queue::new(&platform::context(gl, device)?)?;
        Ok(Self { queue, gl: gl.clone(), implicit: device.lists("cl_khr_gl_event") })
    }

    /// The OpenCL context, for building programs and allocating memory.
    pub fn context(&self) -> &cl::Context {
        self.queue.context()
    }

    /// The queue that acquires and releases. Launch kernels on shared objects here.
    pub fn queue(&self) -> &cl::Queue {
        &self.queue
    }

    /// Whether the driver orders the two APIs' work by itself (`cl_khr_gl_event`). If not, an
    /// acquire first waits for OpenGL and a release waits for OpenCL.
    #[doc(hidden)]
    pub fn is_implicit(&self) -> bool {
        self.implicit
    }

    /// The same contexts, with objects that always make those two waits.
    #[doc(hidden)]
    pub fn explicit(&self) -> Self {
        Self { implicit: false, ..self.clone() }
    }

    /// Makes a texture that kernels can write, with `clCreateFromGLTexture`.
    pub fn texture(&self, size: [u32; 2], format: gl::Format) -> Result<SharedTexture> {
        self.share_texture(gl::Texture::new(&self.gl, size, format)?)
    }

    pub(super) fn share_texture(&self, texture: gl::Texture) -> Result<SharedTexture> {
        self.gl.finish();
        // SAFETY: the texture is live in the joined context, and `Shared` drops it after the
        // image. The image is new, so its one reference is ours.
        let image = unsafe {
            let raw = cl3::gl::create_from_gl_texture(
                self.context().raw(),
                CL_MEM_WRITE_ONLY,
                glow::TEXTURE_2D,
                0,
                texture.name.0.get(),
            );
            cl::Image::from_raw(raw.named("clCreateFromGLTexture")?, texture.size())
        };
        Ok(Shared::new(self, image.raw(), image, texture))
    }

    /// Makes a buffer of `size` bytes that kernels can read and write, with `clCreateFromGLBuffer`.
    pub fn buffer(&self, size: usize) -> Result<SharedBuffer> {
        let buffer = gl::Buffer::new(&self.gl, size)?;
        self.gl.finish();
        // SAFETY: as for a texture.
        let memory = unsafe {
            let raw =
                cl3::gl::create_from_gl_buffer(self.context().raw(), CL_MEM_READ_WRITE, buffer.name.0.get());
            cl::Buffer::from_raw(raw.named("clCreateFromGLBuffer")?, size)
        };
        Ok(Shared::new(self, memory.raw(), memory, buffer))
    }
}
