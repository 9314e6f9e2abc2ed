//! Samplers.

use std::ffi::c_void;

use cl3::ext as sys;

use super::Context;
use super::handle::Object;
use crate::Result;
use crate::error::Named;

/// What a read between pixels gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Filter {
    /// The nearest pixel.
    Nearest,
    /// A blend of the four nearest.
    Linear,
}

/// How coordinates are counted, and what a read beyond the image's edge gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Edge {
    /// Coordinates are in pixels, and the edge's pixels go on.
    Extend,
    /// Coordinates are in pixels, and all beyond is zero.
    Zero,
    /// Coordinates run from 0 to 1, and the image repeats.
    Repeat,
}

/// A kernel's `sampler_t`.
pub struct Sampler(pub(super) Object);

impl Sampler {
    /// Makes a sampler.
    pub fn new(context: &Context, filter: Filter, edge: Edge) -> Result<Self> {
        let (normalised, addressing) = match edge {
            Edge::Extend => (sys::CL_FALSE, sys::CL_ADDRESS_CLAMP_TO_EDGE),
            Edge::Zero => (sys::CL_FALSE, sys::CL_ADDRESS_CLAMP),
            Edge::Repeat => (sys::CL_TRUE, sys::CL_ADDRESS_REPEAT),
        };
        let filter = if filter == Filter::Linear { sys::CL_FILTER_LINEAR } else { sys::CL_FILTER_NEAREST };
        let raw = cl3::sampler::create_sampler(context.as_raw(), normalised, addressing, filter);
        // SAFETY: the sampler is new, so its one reference is ours.
        Ok(Self(unsafe {
            Object::new(context, raw.named("clCreateSampler")?, cl3::sampler::release_sampler)
        }))
    }

    /// Wraps a sampler of yours, and retains it. You keep your own reference.
    ///
    /// # Safety
    /// `raw` is a live `cl_sampler` of `context`.
    pub unsafe fn from_raw(context: &Context, raw: *mut c_void) -> Result<Self> {
        // SAFETY: the caller vouches for the handle, and the new reference is ours.
        unsafe {
            cl3::sampler::retain_sampler(raw).named("clRetainSampler")?;
            Ok(Self(Object::new(context, raw, cl3::sampler::release_sampler)))
        }
    }

    /// The `cl_sampler`, which lives as long as this wrapper.
    pub fn as_raw(&self) -> *mut c_void {
        self.0.raw()
    }
}
