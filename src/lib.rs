//! Get an OpenCL kernel's output on screen with OpenGL: with no copy where the drivers can share
//! memory, and by the fastest copy where they cannot.
//!
//! - [`gl`] opens a window, or wraps a context of your own, and owns textures, buffers and shaders.
//! - [`cl`] owns OpenCL contexts, queues, programs and memory.
//! - [`interop`] joins the two. Its [`Link`](interop::Link) takes the best path that works, and its
//!   [`Acquired`](interop::Acquired) guard makes the borrow checker enforce which API owns a shared
//!   object.
//! - [`timeline`] measures what each step costs.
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
//!     interop::serve_trial(); // The drivers are tried in child processes, which start here.
//!     gl::animate("Waves", |context| {
//!         let link = interop::Link::new(context)?;
//!         println!("Drawing through {}", link.path());
//!         let paint = cl::Program::build(link.context(), SOURCE, "")?.kernel("paint")?;
//!         let mut texture = link.texture([640, 360], gl::Format::Rgba8)?;
//!         Ok(move |_size, time: f32| {
//!             texture.paint(|image| link.queue().launch(&paint, &[image, &time], image.size(), None))?;
//!             texture.draw();
//!             Ok(())
//!         })
//!     })
//! }
//! ```
//!
//! [`gl::interact`] adds the mouse and the keys, and [`interop::Ring`] keeps several frames in flight.
//! Depend on the crate with `default-features = false` to leave out the viewer's dependencies.

mod cache;
mod error;
mod format;

pub mod cl;
pub mod gl;
pub mod interop;
pub mod timeline;

pub use cache::Cache;
pub use error::{Error, Result};
// Their types are in this crate's signatures, so a program needs the same versions.
pub use {glow, winit};
