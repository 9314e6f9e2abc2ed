//! Owning wrappers over [`cl3`]. Each releases its OpenCL object when dropped.
//!
//! The wrappers keep the host's calls sound. What a kernel does with its arguments is up to its
//! source: OpenCL C has no bounds checks.
#![allow(unsafe_code)]

mod context;
mod device;
mod event;
mod handle;
mod memory;
#[cfg(feature = "app")]
mod pinned;
mod program;
mod queue;

pub use context::Context;
pub use device::Device;
#[doc(hidden)]
pub use device::DeviceInfo;
pub use event::Event;
pub(crate) use handle::Handle;
pub use memory::{Arg, Buffer, Image};
pub(crate) use memory::{Bytes, Channels};
#[cfg(feature = "app")]
pub(crate) use pinned::Pinned;
pub use program::{Kernel, Program};
pub(crate) use program::{Parameter, Space};
pub use queue::Queue;
