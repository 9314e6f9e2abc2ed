//! Share OpenGL textures and buffers with OpenCL, so that a kernel writes what the screen shows
//! and no pixel passes through the host.
//!
//! - [`gl`] opens a window and owns textures, buffers and shader programs.
//! - [`cl`] owns OpenCL contexts, queues, programs and memory.
//! - [`interop`] joins the two. Its [`Acquired`](interop::Acquired) guard makes the borrow checker
//!   enforce which API owns a shared object.
//!
//! ```no_run
//! use cardioid::{cl, gl, interop};
//!
//! const SOURCE: &str = "
//!     kernel void paint(write_only image2d_t image, float time) {
//!         int2 pixel = (int2)(get_global_id(0), get_global_id(1));
//!         float wave = 0.5f + 0.5f * sin(0.02f * pixel.x + time);
//!         write_imagef(image, pixel, (float4)(wave, 0.3f, 1.0f - wave, 1.0f));
//!     }";
//!
//! fn main() -> cardioid::Result<()> {
//!     interop::probe()?; // Tries sharing in a child process, where a crash does no harm.
//!     gl::animate("Waves", |context| {
//!         let sharing = interop::Sharing::new(context)?;
//!         let paint = cl::Program::build(sharing.context(), SOURCE, "")?.kernel("paint")?;
//!         let mut shared = sharing.texture([640, 360], gl::Format::Rgba8)?;
//!         Ok(move |_size, time: f32| {
//!             let image = shared.acquire()?;
//!             sharing.queue().launch(&paint, &[&*image, &time], [640, 360], None)?;
//!             image.release()?;
//!             shared.gl().draw();
//!             Ok(())
//!         })
//!     })
//! }
//! ```
//!
//! Depend on the crate with `default-features = false` to leave out the viewer's dependencies.
//! Items missing from these pages serve the `cardioid` program and may change in any release.

// The wrappers have a few crate-private calls that only the program's modules make.
#![cfg_attr(not(feature = "app"), allow(dead_code, unused_imports))]

mod error;
#[cfg(feature = "app")]
#[path = "app/text.rs"]
mod text;
#[doc(hidden)]
pub mod timeline;

pub mod cl;
pub mod gl;
pub mod interop;

#[cfg(feature = "app")]
#[doc(hidden)]
#[path = "app/files/mod.rs"]
pub mod files;
#[cfg(feature = "app")]
#[doc(hidden)]
#[path = "app/fractal/mod.rs"]
pub mod fractal;
#[cfg(feature = "app")]
#[doc(hidden)]
#[path = "app/engine/mod.rs"]
pub mod render;

pub use error::{Error, Result};
