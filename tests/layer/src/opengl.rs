//! The product's OpenGL context, as a driver reaches it.

use std::ffi::{CStr, c_char};

use glow::{HasContext, TEXTURE_2D};
use opencl_sys::{CL_EGL_DISPLAY_KHR, CL_GLX_DISPLAY_KHR};

use crate::Handle;
use crate::ledger::fail;

/// A function of GLX or EGL. Like Mesa's driver, it finds only what was loaded with `RTLD_GLOBAL`.
fn symbol(name: &CStr) -> Handle {
    // SAFETY: the name is a C string.
    unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) }
}

/// The current context's handle, if it is one of this binding.
pub fn current(display_key: isize) -> isize {
    let name =
        if display_key == CL_GLX_DISPLAY_KHR { c"glXGetCurrentContext" } else { c"eglGetCurrentContext" };
    // SAFETY: both functions take nothing and return a handle.
    unsafe { std::mem::transmute::<Handle, Option<extern "C" fn() -> isize>>(symbol(name)) }
        .map_or(0, |current| current())
}

pub fn has_current_context() -> bool {
    current(CL_GLX_DISPLAY_KHR) != 0 || current(CL_EGL_DISPLAY_KHR) != 0
}

/// The address of an OpenGL function, as the function pointer `F`.
///
/// # Safety
/// A context is current, and `F` is a pointer with the function's signature.
pub unsafe fn function<F>(name: &CStr) -> F {
    let lookup =
        symbol(if current(CL_GLX_DISPLAY_KHR) == 0 { c"eglGetProcAddress" } else { c"glXGetProcAddress" });
    // SAFETY: both lookups take a name and return an address. The caller vouches for `F`.
    unsafe {
        std::mem::transmute_copy(&std::mem::transmute::<Handle, extern "C" fn(*const c_char) -> Handle>(
            lookup,
        )(name.as_ptr()))
    }
}

/// Runs `calls` with OpenGL.
pub fn with_gl<T>(calls: impl FnOnce(&glow::Context) -> T) -> T {
    thread_local! {
        // SAFETY: a context is current.
        static GL: &'static glow::Context = Box::leak(Box::new(unsafe { glow::Context::from_loader_function_cstr(|name| function(name)) }));
    }
    if !has_current_context() {
        fail("no OpenGL context is current");
    }
    GL.with(|gl| calls(gl))
}

/// Runs `calls` with `texture` bound, and leaves OpenGL's state as it was.
pub fn with_texture<T>(texture: glow::Texture, calls: impl FnOnce(&glow::Context) -> T) -> T {
    // SAFETY: a context is current.
    with_gl(|gl| unsafe {
        let before = gl.get_parameter_texture(glow::TEXTURE_BINDING_2D);
        gl.bind_texture(TEXTURE_2D, Some(texture));
        let result = calls(gl);
        gl.bind_texture(TEXTURE_2D, before);
        result
    })
}
