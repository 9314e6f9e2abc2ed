//! Textures and buffers that OpenGL owns and OpenCL writes, in the same device memory.
//!
//! One API may touch a shared object at a time. OpenCL *acquires* it, runs kernels, and *releases*
//! it; then OpenGL draws. A driver need not report a mistake in this, so the types rule it out.
//!
//! ```no_run
//! # use cardioid::{cl, interop};
//! # fn frame(queue: &cl::Queue, paint: &cl::Kernel, shared: &mut interop::SharedTexture) -> cardioid::Result<()> {
//! let image = shared.acquire()?;
//! queue.launch(paint, &[&*image], image.size(), None)?;
//! image.release()?;
//! shared.gl().draw();
//! # Ok(()) }
//! ```
//!
//! A kernel cannot run on a texture that was not acquired,
//!
//! ```compile_fail,E0277
//! # use cardioid::{cl, interop};
//! # fn frame(queue: &cl::Queue, paint: &cl::Kernel, shared: &mut interop::SharedTexture) -> cardioid::Result<()> {
//! queue.launch(paint, &[&*shared], [64, 64], None)?;
//! # Ok(()) }
//! ```
//!
//! nor on one that has been released,
//!
//! ```compile_fail,E0505
//! # use cardioid::{cl, interop};
//! # fn frame(queue: &cl::Queue, paint: &cl::Kernel, shared: &mut interop::SharedTexture) -> cardioid::Result<()> {
//! let image = shared.acquire()?;
//! let kept: &cl::Image = &image;
//! image.release()?;
//! queue.launch(paint, &[kept], [64, 64], None)?;
//! # Ok(()) }
//! ```
//!
//! and OpenGL cannot draw one that OpenCL holds.
//!
//! ```compile_fail,E0502
//! # use cardioid::{cl, interop};
//! # fn frame(queue: &cl::Queue, paint: &cl::Kernel, shared: &mut interop::SharedTexture) -> cardioid::Result<()> {
//! let image = shared.acquire()?;
//! shared.gl().draw();
//! image.release()?;
//! # Ok(()) }
//! ```

#[cfg(feature = "app")]
#[doc(hidden)]
pub mod lesson;
#[cfg(feature = "app")]
#[doc(hidden)]
pub mod paths;
mod platform;
mod shared;
mod sharing;
#[cfg(feature = "app")]
mod staging;
#[doc(hidden)]
pub mod trial;

pub use shared::{Acquired, Shared, SharedBuffer, SharedTexture};
pub use sharing::Sharing;
pub use trial::probe;
