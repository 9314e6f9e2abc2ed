//! A shared object, and the guards that lend it to OpenCL.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ffi::c_void;
use std::ops::Deref;

use super::Sharing;
use super::external::Backing;
use crate::error::require;
use crate::{Result, cl, gl};

/// A texture that kernels use as an `image2d_t`.
pub type SharedTexture = Shared<gl::Texture, cl::Image>;

/// A buffer that kernels use as a `global` pointer.
pub type SharedBuffer = Shared<gl::Buffer, cl::Buffer>;

/// One piece of device memory that both APIs use: OpenGL as a `G`, and OpenCL as a `C`.
///
/// Dropping it waits for both APIs, releases the OpenCL object, and only then deletes the OpenGL
/// one.
pub struct Shared<G, C> {
    // Fields drop in this order.
    pub(super) cl: C,
    gl: G,
    /// The memory itself, unless OpenGL allocated it.
    _backing: Option<Backing>,
    pub(super) ownership: Ownership,
}

/// Which API holds a shared object.
pub struct Ownership {
    sharing: Sharing,
    memory: *mut c_void,
    acquired: Cell<bool>,
}

impl Ownership {
    /// Hands all of `objects` to OpenCL in one call.
    pub(super) fn acquire(sharing: &Sharing, objects: &[&Self]) -> Result<()> {
        if !sharing.is_implicit() {
            sharing.gl.finish();
        }
        Self::acquire_idle(sharing, objects)
    }

    /// Like [`Self::acquire`], for a caller that has already waited until OpenGL is done with `objects`.
    pub(super) fn acquire_idle(sharing: &Sharing, objects: &[&Self]) -> Result<()> {
        require!(
            objects.iter().all(|object| object.sharing.is_like(sharing)),
            "objects that are acquired together must come from the sharing that acquires them"
        );
        // An object is still acquired only if its guard was leaked, or its release failed.
        Self::release(sharing, objects)?;
        let handles: Vec<*mut c_void> = objects.iter().map(|object| object.memory).collect();
        // SAFETY: each is alive while it is borrowed, is this sharing's, and has just been released.
        unsafe { sharing.acquire(&handles) }?;
        for object in objects {
            object.acquired.set(true);
        }
        Ok(())
    }

    /// Hands back those of `objects` that are acquired, in one call.
    pub(super) fn release(sharing: &Sharing, objects: &[&Self]) -> Result<()> {
        Self::start_release(sharing, objects)?.map_or(Ok(()), |release| sharing.await_release(&release))
    }

    /// Like [`Self::release`], but does not wait. Pass the event, if there is one, to
    /// [`Sharing::await_release`].
    pub(super) fn start_release(sharing: &Sharing, objects: &[&Self]) -> Result<Option<cl::Event>> {
        let acquired = objects.iter().filter(|object| object.acquired.get());
        let handles: Vec<*mut c_void> = acquired.map(|object| object.memory).collect();
        if handles.is_empty() {
            return Ok(None);
        }
        // SAFETY: each is alive while it is borrowed, and this sharing has acquired it.
        let release = unsafe { sharing.release(&handles) }?;
        for object in objects {
            object.acquired.set(false);
        }
        Ok(Some(release))
    }

    pub(super) fn is_acquired(&self) -> bool {
        self.acquired.get()
    }

    /// Acquires this object alone.
    pub(super) fn take(&self) -> Result<()> {
        Self::acquire(&self.sharing, &[self])
    }

    /// Releases this object alone, if it is acquired.
    pub(super) fn give_back(&self) -> Result<()> {
        Self::release(&self.sharing, &[self])
    }

    fn give_back_or_log(&self) {
        if let Err(error) = self.give_back() {
            log::debug!("cannot release a shared object: {error}");
        }
    }
}

impl<G, C> Shared<G, C> {
    /// `memory` is the handle inside `cl`.
    pub(super) fn new(
        sharing: &Sharing,
        memory: *mut c_void,
        cl: C,
        gl: G,
        backing: Option<Backing>,
    ) -> Self {
        Self {
            cl,
            gl,
            _backing: backing,
            ownership: Ownership { sharing: sharing.clone(), memory, acquired: Cell::new(false) },
        }
    }

    /// Hands the object to OpenCL until the guard is released or dropped. For several objects, one
    /// call of [`Sharing::with_acquired`] is faster.
    pub fn acquire(&mut self) -> Result<Acquired<'_, G, C>> {
        self.ownership.take()?;
        Ok(Acquired(self))
    }

    /// Like [`Self::acquire`], but the guard owns the object, so that it can be kept in a struct.
    pub fn into_acquired(self) -> Result<OwnedAcquired<G, C>> {
        self.ownership.take()?;
        Ok(OwnedAcquired(self))
    }

    /// The OpenGL object, for drawing.
    pub fn gl(&self) -> &G {
        self.ownership.give_back_or_log();
        &self.gl
    }

    /// The `cl_mem`, which lives as long as this object. Nothing checks that you use it only while acquired.
    pub fn as_raw(&self) -> *mut c_void {
        self.ownership.memory
    }
}

impl SharedTexture {
    /// Replaces the texture with one of `size`, with undefined contents. Does nothing if it has that
    /// size already.
    pub fn resize(&mut self, size: [u32; 2]) -> Result<()> {
        if self.gl.size() != size {
            *self = self.ownership.sharing.texture(size, self.gl.format())?;
        }
        Ok(())
    }
}

impl<G, C> Drop for Shared<G, C> {
    fn drop(&mut self) {
        self.ownership.give_back_or_log();
        if let Err(error) = self.ownership.sharing.queue().finish() {
            log::debug!("cannot finish with a shared object: {error}");
        }
        self.ownership.sharing.gl.finish();
    }
}

/// A shared object while OpenCL holds it. It dereferences to the kernel argument.
#[must_use = "dropping the guard releases the object at once"]
pub struct Acquired<'a, G, C>(&'a mut Shared<G, C>);

impl<G, C> Acquired<'_, G, C> {
    /// Hands the object back to OpenGL. Dropping the guard does the same, but cannot report an
    /// error.
    pub fn release(self) -> Result<()> {
        self.0.ownership.give_back()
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
        self.0.ownership.give_back_or_log();
    }
}

/// An [`Acquired`] that owns its object.
#[must_use = "dropping the guard frees the object at once"]
pub struct OwnedAcquired<G, C>(Shared<G, C>);

impl<G, C> OwnedAcquired<G, C> {
    /// Hands the object back to OpenGL, and returns it.
    pub fn release(self) -> Result<Shared<G, C>> {
        self.0.ownership.give_back().map(|()| self.0)
    }
}

impl<G, C> Deref for OwnedAcquired<G, C> {
    type Target = C;

    fn deref(&self) -> &C {
        &self.0.cl
    }
}
