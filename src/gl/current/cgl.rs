//! macOS.

use std::ffi::c_void;

use super::Handles;

const CL_CONTEXT_PROPERTY_USE_CGL_SHAREGROUP_APPLE: isize = 0x1000_0000;

#[link(name = "OpenGL", kind = "framework")]
unsafe extern "C" {
    safe fn CGLGetCurrentContext() -> *mut c_void;
    fn CGLGetShareGroup(context: *mut c_void) -> *mut c_void;
}

/// OpenCL wants the context's share group, and not the context itself.
pub fn current() -> Option<Handles> {
    let context = CGLGetCurrentContext();
    (!context.is_null()).then(|| {
        // SAFETY: `context` is the live, current context.
        let group = unsafe { CGLGetShareGroup(context) };
        let properties = vec![CL_CONTEXT_PROPERTY_USE_CGL_SHAREGROUP_APPLE, group as isize];
        Handles { name: "CGL", context: context as isize, properties }
    })
}
