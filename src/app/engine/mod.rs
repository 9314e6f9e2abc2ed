//! The kernels and their scheduling. One renderer serves the viewer, the lecture, the benchmark
//! and export.

pub mod cache;
mod export;
mod field;
mod job;
mod kernels;
pub mod ladder;
mod layout;
mod orbit;
mod pace;
mod programs;
mod references;
mod renderer;
mod shading;
mod source;
mod speed;
mod sweep;
pub mod user;
mod whole;

pub use export::{Exporter, Strip};
pub use job::{Job, Waker, busy_workers};
pub use layout::layout_mismatches;
pub use orbit::OrbitLine;
pub use references::{Aim, Timing};
pub use renderer::{Awaited, Renderer, Status};
pub use source::{expand, relocate};
pub use speed::{Speed, fma_rate};
pub use whole::{Trivial, Whole};
