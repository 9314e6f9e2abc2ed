//! A shared object, and the guard that lends it to OpenCL.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ffi::c_void;
use std::ops::Deref;
use std::ptr;

use super::Sharing;
use crate::error::Named;
use crate::{Result, cl, gl, timeline};

/// A texture that kernels write as an `image2d_t`.
pub type SharedTexture = Shared<gl::Texture, cl::Image>;

/// A buffer that kernels use as a `global` pointer.
pub type SharedBuffer = Shared<gl::Buffer, cl::Buffer>;

/// One piece of device memory with two faces: `G` for OpenGL and `C` for OpenCL.
///
/// Dropping it waits for both APIs, releases the OpenCL object, and only then deletes the OpenGL
/// one.
pub struct Shared<G, C> {
    // Fields drop in this order.
    pub(super) cl: C,
    gl: G,
    sharing: Sharing,
    memory: *mut c_void,
    held: Cell<bool>,
}

impl<G, C> Shared<G, C> {
    /// `memory` is the handle inside `cl`.
    pub(super) fn new(sharing: &Sharing, memory: *mut c_void, cl: C, gl: G) -> Self {
        Self { cl, gl, sharing: sharing.clone(), memory, held: Cell::new(false) }
    }

    /// Hands the object to OpenCL until the guard is released or dropped.
    pub fn acquire(&mut self) -> Result<Acquired<'_, G, C>> {
        self.give_back()?;
        if !self.sharing.implicit {
            self.sharing.gl.finish();
        }
        self.take()?;
        Ok(Acquired(self))
    }

    /// The OpenGL object, for drawing.
    pub fn gl(&self) -> &G {
        // Still held only if a guard was leaked, or its release failed.
        self.give_back_or_log();
        &self.gl
    }

    pub(super) fn is_held(&self) -> bool {
        self.held.get()
    }

    pub(super) fn take(&self) -> Result<()> {
        let queue = self.current_queue();
        // SAFETY: `memory` is the one live object named, and belongs to the queue's context.
        unsafe {
            cl::Event::of("acquire", || {
                cl3::gl::enqueue_acquire_gl_objects(queue, 1, &self.memory, 0, ptr::null())
                    .named("clEnqueueAcquireGLObjects")
            })?;
        }
        self.held.set(true);
        Ok(())
    }

    pub(super) fn give_back(&self) -> Result<()> {
        if !self.held.get() {
            return Ok(());
        }
        let queue = self.current_queue();
        // SAFETY: as in `take`.
        let released = unsafe {
            cl::Event::of("release", || {
                cl3::gl::enqueue_release_gl_objects(queue, 1, &self.memory, 0, ptr::null())
                    .named("clEnqueueReleaseGLObjects")
            })?
        };
        self.held.set(false);
        if self.sharing.implicit { Ok(()) } else { timeline::host("clWaitForEvents", || released.wait()) }
    }

    fn give_back_or_log(&self) {
        if let Err(error) = self.give_back() {
            log::debug!("cannot release a shared object: {error}");
        }
    }

    /// Implicit synchronisation holds only while the OpenGL context is current.
    fn current_queue(&self) -> *mut c_void {
        self.sharing.gl.api();
        self.sharing.queue().raw()
    }
}

impl SharedTexture {
    /// Replaces the texture with a new one, with undefined contents, unless it has this size.
    pub fn resize(&mut self, size: [u32; 2]) -> Result<()> {
        if self.gl.size() != size {
            *self = self.sharing.texture(size, self.gl.format)?;
        }
        Ok(())
    }
}

impl<G, C> Drop for Shared<G, C> {
    fn drop(&mut self) {
        self.give_back_or_log();
        if let Err(error) = self.sharing.queue().finish() {
            log::debug!("cannot finish with a shared object: {error}");
        }
        self.sharing.gl.finish();
    }
}

/// A shared object while OpenCL holds it. It dereferences to the kernel argument.
#[must_use = "dropping the guard releases the object at once"]
pub struct Acquired<'a, G, C>(&'a mut Shared<G, C>);

impl<G, C> Acquired<'_, G, C> {
    /// Hands the object back to OpenGL. Dropping the guard does the same, but cannot report an
    /// error.
    pub fn release(self) -> Result<()> {
        self.0.give_back()
    }
}

impl<G, C> Deref for Acquired<'_, G, C> {
    type Target = C;

    fn deref(&self) -> &C {
        &self.0.cl
    }
}

impl<G, C> Drop for Acquired<'_, G, C> {
    fn drop(&mut self) {
        self.0.give_back_or_log();
    }
}
