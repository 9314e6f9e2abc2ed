//! Getting a kernel's output to OpenGL.
//!
//! - A [`Link`] takes the best [`Path`] that works on this machine, and copies if it must. Start here.
//! - A [`Ring`] keeps several frames in flight on any path, for more frames a second.
//! - A [`Sharing`] is the technique itself: textures and buffers that both APIs use, in the same
//!   device memory. It works only where the drivers can share.
//! - A [`Trial`] finds out which paths work, without risking your process.
//!
//! # Sharing by hand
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

mod external;
mod group;
mod link;
mod linked_buffer;
mod linked_texture;
mod path;
mod properties;
mod ring;
mod routes;
mod shared;
mod sharing;
mod trial;

pub use group::Group;
pub use link::Link;
pub use linked_buffer::LinkedBuffer;
pub use linked_texture::{LinkedTexture, Target};
pub use path::Path;
pub use properties::context_properties;
pub use ring::{Frame, Ring};
pub use shared::{Acquired, OwnedAcquired, Shared, SharedBuffer, SharedTexture};
pub use sharing::Sharing;
pub use trial::{Survey, Trial, probe, serve_trial};
