//! Which OpenGL context is current on this thread, asked of the window system itself.
//!
//! The answer does not depend on who made the context, and it is what OpenCL needs for sharing.

#[cfg_attr(target_vendor = "apple", path = "cgl.rs")]
#[cfg_attr(windows, path = "wgl.rs")]
#[cfg_attr(all(unix, not(target_vendor = "apple")), path = "glx_egl.rs")]
mod native;

pub(super) use native::current;

/// An OpenGL context as its window system knows it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Handles {
    /// `GLX`, `EGL`, `WGL` or `CGL`.
    pub name: &'static str,
    /// The context's handle.
    pub context: isize,
    /// The keys and values that name the context to `clCreateContext`.
    pub properties: Vec<isize>,
}
