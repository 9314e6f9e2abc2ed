//! Users' own kernels, run unmodified.
//!
//! A `step` launches one or more kernel functions, and each of those is a `pass`. A `binding` says what one
//! argument is given. Numbers get their values by their names (`numbers`). An image or a buffer is a `memory`,
//! which passes share by name, and its place on the device is a `store`.
//!
//! A declaration does not say whether a buffer is written, or how many of its numbers make a pixel. So
//! `probe` takes a trial step on made-up data, and `roles` decides from what that step did. `kernel` then
//! takes the real steps, `display` shows one of the outputs, and `engine` decides when to build and to step.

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
