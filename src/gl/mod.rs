//! An OpenGL 3.3 context, and one owning type for each kind of object in it.
//!
//! Every object keeps its context alive, so they can be dropped in any order. Textures are stored
//! top row first, as kernels and image files have them.
#![allow(unsafe_code)]

mod animate;
mod buffer;
mod canvas;
mod context;
mod open;
mod program;
mod texture;
mod timer;

pub use animate::animate;
pub use buffer::Buffer;
#[doc(hidden)]
pub use canvas::Canvas;
pub use context::Context;
pub use program::{Primitive, Program};
pub use texture::{Format, Texture};
