//! The engine that runs the built-in kernels on an OpenCL device.
//!
//! The engine has two pictures. The `map` is drawn while the view moves, from tiles that stay in the plane.
//! The `still` picture is the exact one, for files and for a view at rest. The `sampler` iterates for both,
//! and `engine` divides the time between them. `map/mod.rs` is the place to start reading.

mod engine;
mod launcher;
mod layout;
mod map;
mod memory;
mod palette;
mod programs;
pub mod reel;
mod references;
mod sampler;
mod speed;
mod still;
#[cfg(test)]
mod tests;
mod tuning;
mod uploaded;
pub mod variants;

pub use engine::DeviceEngine;
pub use launcher::{Launcher, Pair, ROWS, area};
pub use palette::PaletteTable;
pub use speed::{Busy, Speed};
#[cfg(test)]
pub use tuning::Kind;
