//! An OpenGL 3.3 context, and one owning type for each kind of object in it.
//!
//! Every object keeps its context alive, so they can be dropped in any order. Textures are stored
//! top row first, as kernels and image files have them.
//!
//! To work in a context that glutin, eframe or SDL2 made for you, wrap it with
//! [`Context::from_current`], and your own objects with [`Texture::from_name`] and
//! [`Buffer::from_name`]. The wrappers change these parts of OpenGL's state, and do not put them
//! back: the bound texture, array buffer and pixel buffers, and the pixel storage modes. Drawing
//! also changes the active texture unit, the program, the vertex array and blending.
#![allow(unsafe_code)]

mod animate;
mod blit;
mod buffer;
mod buffer_texture;
mod canvas;
mod context;
mod current;
mod fence;
mod import;
mod input;
mod open;
mod program;
mod texture;
mod timer;

pub use animate::{animate, interact};
pub use buffer::Buffer;
pub(crate) use buffer_texture::BufferTexture;
pub use canvas::Canvas;
pub use context::Context;
pub use fence::Fence;
pub(crate) use import::Imported;
pub use input::Input;
pub use program::{Primitive, Program};
pub use texture::Texture;

pub use crate::format::Format;
