//! Users' own kernels, run unmodified.

mod binding;
mod kernel;
pub(super) mod log;
mod names;
mod text;

pub use binding::{Binding, Inputs, Source};
pub use kernel::{Recipe, UserKernel};
pub use log::Report;
pub use text::Text;
