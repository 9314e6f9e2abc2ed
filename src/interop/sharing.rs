//! An OpenCL context joined to an OpenGL context.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::ptr;
use std::rc::Rc;

use cl3::ext::CL_MEM_READ_WRITE;

use super::external::External;
use super::{Shared, SharedBuffer, SharedTexture, properties, trial};
use crate::error::{Named, require};
use crate::{Error, Result, cl, gl, timeline};

/// An OpenCL context and queue that can use an OpenGL context's objects.
///
/// The OpenGL context stays alive for as long as this or anything made in [`Self::context`] does.
#[derive(Clone)]
pub struct Sharing {
    // Fields drop in this order, and OpenCL's context must go before OpenGL's.
    queue: cl::Queue,
    pub(super) gl: gl::Context,
    implicit: bool,
    /// Set if objects are shared through external memory, and not `cl_khr_gl_sharing`.
    external: Option<Rc<External>>,
}

impl Sharing {
    /// Joins `gl` to the device that runs it: the one that [`probe`](super::probe) found, if it
    /// was called. Without that call a driver that cannot share may crash the process here.
    pub fn new(gl: &gl::Context) -> Result<Self> {
        match trial::PROVEN.get() {
            Some(device) => Self::with_device(gl, device),
            None => trial::first_success(&cl::Device::all()?, |device| Self::if_it_runs_gl(gl, device)),
        }
    }

    /// Joins `gl` to `device`, unless the driver says that `gl` runs on another of its devices.
    pub(super) fn if_it_runs_gl(gl: &gl::Context, device: &cl::Device) -> Result<Self> {
        if properties::runs_gl(gl, device) == Some(false) {
            return Err(Error::Sharing("OpenGL runs on another device".into()));
        }
        Self::with_device(gl, device)
    }

    /// Joins `gl` to `device`.
    pub fn with_device(gl: &gl::Context, device: &cl::Device) -> Result<Self> {
        let queue = cl::Queue::new(&properties::context(gl, device)?)?;
        // SAFETY: the queue's context has just been made from `gl`.
        Ok(unsafe { Self::from_queue(gl, &queue) })
    }

    /// Shares through a queue of your own: see [`cl::Queue::from_raw`].
    ///
    /// # Safety
    /// The queue's context was made from `gl`, with the [`context_properties`](super::context_properties).
    /// You release your own references to it before `gl` is destroyed.
    pub unsafe fn from_queue(gl: &gl::Context, queue: &cl::Queue) -> Self {
        gl.outlive(queue.context().watch());
        Self {
            queue: queue.clone(),
            gl: gl.clone(),
            // Apple's driver is untested, so it is not trusted to make the waits.
            implicit: queue.context().device().lists("cl_khr_gl_event") && !cfg!(target_vendor = "apple"),
            external: None,
        }
    }

    /// Shares through external memory (`cl_khr_external_memory`): Vulkan allocates each object, and
    /// both APIs import it. Any queue will do, on the GPU that runs `gl`.
    ///
    /// On NVIDIA this is faster than `clCreateFromGLTexture`, and works under EGL too. It cannot
    /// share objects that exist already. Run a [`Trial`](super::Trial) first, or use a
    /// [`Link`](super::Link). On Windows it is untested.
    pub fn external(gl: &gl::Context, queue: &cl::Queue) -> Result<Self> {
        let external = Some(Rc::new(External::new(gl, queue.context())?));
        Ok(Self { queue: queue.clone(), gl: gl.clone(), implicit: false, external })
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
    pub fn is_implicit(&self) -> bool {
        self.implicit
    }

    /// A sharing of the same contexts that does not rely on `cl_khr_gl_event`: each acquire first waits for
    /// OpenGL, and each release waits for OpenCL.
    pub fn explicit(&self) -> Self {
        Self { implicit: false, ..self.clone() }
    }

    /// Makes a texture that kernels can read and write, with `clCreateFromGLTexture` unless the
    /// sharing is [external](Self::external).
    pub fn texture(&self, size: [u32; 2], format: gl::Format) -> Result<SharedTexture> {
        let Some(external) = &self.external else {
            return self.share_texture(gl::Texture::new(&self.gl, size, format)?);
        };
        let (mut image, texture, backing) = external.texture(size, format)?;
        Ok(Shared::new(self, self.adopt(&mut image.memory), image, texture, Some(backing)))
    }

    /// Shares a texture that exists already, such as one from [`gl::Texture::from_name`]. It must be
    /// complete: with one level, its `GL_TEXTURE_MIN_FILTER` must be `GL_NEAREST` or `GL_LINEAR`.
    pub fn share_texture(&self, texture: gl::Texture) -> Result<SharedTexture> {
        self.prepare_to_share(&texture.context)?;
        // SAFETY: the texture is live in the joined context, and `Shared` drops it after the
        // image. The image is new, so its one reference is ours.
        let mut image = unsafe {
            let (context, name) = (self.context().as_raw(), texture.name().get());
            let raw = cl3::gl::create_from_gl_texture(context, CL_MEM_READ_WRITE, glow::TEXTURE_2D, 0, name);
            cl::Image::own(
                self.context(),
                raw.named("clCreateFromGLTexture")?,
                texture.size(),
                texture.format(),
            )
        };
        Ok(Shared::new(self, self.adopt(&mut image.memory), image, texture, None))
    }

    /// Makes a buffer of `size` bytes that kernels can read and write, with `clCreateFromGLBuffer`
    /// unless the sharing is [external](Self::external).
    pub fn buffer(&self, size: usize) -> Result<SharedBuffer> {
        let Some(external) = &self.external else {
            return self.share_buffer(gl::Buffer::new(&self.gl, size)?);
        };
        let (mut memory, buffer, backing) = external.buffer(size)?;
        Ok(Shared::new(self, self.adopt(&mut memory.memory), memory, buffer, Some(backing)))
    }

    /// Shares a buffer that exists already, such as one from [`gl::Buffer::from_name`].
    pub fn share_buffer(&self, buffer: gl::Buffer) -> Result<SharedBuffer> {
        self.prepare_to_share(&buffer.context)?;
        // SAFETY: as for a texture.
        let mut memory = unsafe {
            let raw = cl3::gl::create_from_gl_buffer(
                self.context().as_raw(),
                CL_MEM_READ_WRITE,
                buffer.name().get(),
            );
            cl::Buffer::own(self.context(), raw.named("clCreateFromGLBuffer")?, buffer.size())
        };
        Ok(Shared::new(self, self.adopt(&mut memory.memory), memory, buffer, None))
    }

    pub(super) fn is_external(&self) -> bool {
        self.external.is_some()
    }

    /// Whether this and `other` can acquire each other's objects.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        self.queue.as_raw() == other.queue.as_raw() && self.is_external() == other.is_external()
    }

    fn prepare_to_share(&self, owner: &gl::Context) -> Result<()> {
        require!(self.external.is_none(), "external memory cannot share an object that exists already");
        self.gl.owns(owner)?;
        self.gl.finish();
        self.gl.make_current()
    }

    /// Notes that this queue acquires `memory`, and returns its handle.
    fn adopt(&self, memory: &mut cl::Memory) -> *mut c_void {
        memory.acquired_by = Some(self.queue.clone());
        memory.object.raw()
    }

    /// Hands `objects` to OpenCL.
    ///
    /// # Safety
    /// They are live objects that this sharing made, and OpenGL holds them. Unless the sharing is
    /// implicit, OpenGL has finished with them.
    pub(super) unsafe fn acquire(&self, objects: &[*mut c_void]) -> Result<()> {
        // Implicit synchronisation holds only while the OpenGL context is current.
        self.gl.make_current()?;
        // SAFETY: passed on to the caller.
        unsafe {
            self.queue.enqueue("acquire", &[], |queue| {
                if let Some(external) = &self.external {
                    return external.transfer(true, queue, objects);
                }
                cl3::gl::enqueue_acquire_gl_objects(
                    queue,
                    objects.len() as u32,
                    objects.as_ptr(),
                    0,
                    ptr::null(),
                )
                .named("clEnqueueAcquireGLObjects")
            })
        }
        .map(drop)
    }

    /// Starts handing `objects` back to OpenGL. Pass the result to [`Self::await_release`].
    ///
    /// # Safety
    /// They are live objects that this sharing made, and OpenCL holds them.
    pub(super) unsafe fn release(&self, objects: &[*mut c_void]) -> Result<cl::Event> {
        self.gl.make_current()?;
        // SAFETY: passed on to the caller.
        unsafe {
            self.queue.enqueue("release", &[], |queue| {
                if let Some(external) = &self.external {
                    return external.transfer(false, queue, objects);
                }
                cl3::gl::enqueue_release_gl_objects(
                    queue,
                    objects.len() as u32,
                    objects.as_ptr(),
                    0,
                    ptr::null(),
                )
                .named("clEnqueueReleaseGLObjects")
            })
        }
    }

    pub(super) fn await_release(&self, release: &cl::Event) -> Result<()> {
        if self.implicit { Ok(()) } else { timeline::host("clWaitForEvents", || release.wait()) }
    }
}
