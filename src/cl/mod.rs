//! Owning wrappers over [`cl3`]. Each releases its OpenCL object when dropped.
//!
//! Every wrapper gives its handle out with `as_raw`, and takes one of yours with `from_raw`.
//!
//! # What is checked, and what is trusted
//!
//! A launch checks that each argument is of the kind that the kernel declares, so a number is never
//! taken for a handle, and that every object belongs to the queue's context. Transfers check their
//! sizes. These things are trusted:
//!
//! - **The kernel.** OpenCL C has no bounds checks, and on a CPU device a kernel runs in your
//!   process. A struct must have the same layout on both sides.
//! - **The driver,** and its description of a kernel's parameters. A driver older than OpenCL 1.2
//!   gives none, and a `typedef` hides a `sampler_t`. Such arguments are passed on unchecked.
#![allow(unsafe_code)]

mod argument;
mod buffer;
mod context;
mod device;
mod download;
mod event;
mod handle;
mod image;
mod kernel;
mod pinned;
mod program;
mod queue;
mod sampler;
mod transfer;

pub(crate) use argument::sealed;
pub use argument::{Arg, Local, Value};
pub use buffer::Buffer;
pub use context::Context;
pub use device::{Device, DeviceInfo};
pub(crate) use download::{Download, Source};
pub use event::Event;
pub(crate) use handle::Memory;
pub use image::Image;
pub use kernel::{Kernel, Parameter, ParameterKind};
pub use pinned::Pinned;
pub use program::Program;
pub use queue::Queue;
pub use sampler::{Edge, Filter, Sampler};

pub use crate::format::Format;
