//! Users' own kernels, run unmodified.

mod binding;
mod engine;
mod kernel;
pub mod log;
mod names;
mod source;
mod text;
mod watch;

pub use binding::Binding;
pub use engine::UserEngine;
pub use kernel::{Recipe, UserKernel};
pub use log::Report;
pub use source::{Inputs, Source};
pub use text::Text;
