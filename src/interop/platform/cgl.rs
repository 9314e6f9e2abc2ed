//! macOS.

use std::ffi::c_void;

use glutin::context::PossiblyCurrentContext;

use crate::{Error, Result};

const CL_CONTEXT_PROPERTY_USE_CGL_SHAREGROUP_APPLE: isize = 0x1000_0000;

#[link(name = "OpenGL", kind = "framework")]
unsafe extern "C" {
    safe fn CGLGetCurrentContext() -> *mut c_void;
    fn CGLGetShareGroup(context: *mut c_void) -> *mut c_void;
}

/// glutin knows an `NSOpenGLContext`, but OpenCL wants the share group of the CGL context in it.
pub(super) fn properties(_current: &PossiblyCurrentContext) -> Result<Vec<isize>> {
    let context = CGLGetCurrentContext();
    if context.is_null() {
        return Err(Error::Sharing("no CGL context is current".into()));
    }
    // SAFETY: `context` is the live, current context.
    let group = unsafe { CGLGetShareGroup(context) };
    Ok(vec![CL_CONTEXT_PROPERTY_USE_CGL_SHAREGROUP_APPLE, group as isize])
}
