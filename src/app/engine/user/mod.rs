//! Users' own kernels, run unmodified.
//!
//! `text` and `usage` read the source, and `binding` and `numbers` decide from that what each argument
//! is given. `kernel` launches it on the `grid`, with its `memory`, and `display` shows the result.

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
mod npy;
mod numbers;
mod pass;
mod photo;
mod source;
mod text;
mod usage;
mod waiting;
mod watch;

pub use binding::Binding;
pub use engine::{Control, UserEngine};
pub use flags::KernelFlags;
pub use given::Given;
pub use kernel::UserKernel;
pub use log::Report;
pub use source::{Inputs, Source};
pub use text::Text;
