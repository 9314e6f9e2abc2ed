//! The product's OpenGL context, as a strict driver reaches it.

use std::ffi::CStr;

use cardioid_imitation::opengl;
use opencl_sys::{CL_EGL_DISPLAY_KHR, CL_GLX_DISPLAY_KHR};

use crate::Handle;
use crate::ledger::fail;

/// The current context's handle, if it is one of this binding. Like Mesa's driver, this finds only a library
/// that was loaded with `RTLD_GLOBAL`.
pub fn current(display_key: isize) -> isize {
    let name =
        if display_key == CL_GLX_DISPLAY_KHR { c"glXGetCurrentContext" } else { c"eglGetCurrentContext" };
    // SAFETY: the name is a C string, and both functions take nothing and return a handle.
    let function = unsafe {
        std::mem::transmute::<Handle, Option<extern "C" fn() -> isize>>(libc::dlsym(
            libc::RTLD_DEFAULT,
            name.as_ptr(),
        ))
    };
    function.map_or(0, |current| current())
}

pub fn has_current_context() -> bool {
    current(CL_GLX_DISPLAY_KHR) != 0 || current(CL_EGL_DISPLAY_KHR) != 0
}

/// The address of an OpenGL function, as the function pointer `F`.
///
/// # Safety
/// A context is current, and `F` is a pointer with the function's signature.
pub unsafe fn function<F>(name: &CStr) -> F {
    // SAFETY: passed on to the caller.
    unsafe { std::mem::transmute_copy(&opengl::address(name)) }
}

pub fn gl() -> &'static glow::Context {
    opengl::api().filter(|_| has_current_context()).unwrap_or_else(|| fail("no OpenGL context is current"))
}
