//! Users' own kernels, run unmodified.
//!
//! A `step` launches one or more kernel functions, each of which is a `pass`. Their arguments are numbers,
//! which get values by their names (`numbers`), and images and buffers (`memory`). A declaration does not
//! say whether a buffer is written, or how many of its numbers make a pixel. So `probe` takes a step on
//! made-up data, and `roles` decides from what that step did. `display` then shows one of the outputs.

mod binding;
mod data;
mod describe;
pub mod display;
mod element;
mod engine;
mod flags;
mod given;
mod grid;
mod kernel;
pub mod log;
mod memory;
mod names;
pub mod npy;
mod numbers;
mod pass;
mod photo;
mod probe;
mod roles;
mod source;
mod step;
mod store;
mod text;
mod tokens;
mod waiting;
mod watch;

pub use binding::Binding;
pub use element::Scalar;
pub use engine::{Control, UserEngine};
pub use flags::KernelFlags;
pub use given::Given;
pub use kernel::UserKernel;
pub use log::Report;
pub use source::{Inputs, Source};
pub use text::Text;
