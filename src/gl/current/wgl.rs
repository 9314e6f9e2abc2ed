//! Windows.

use cl3::ext::{CL_GL_CONTEXT_KHR, CL_WGL_HDC_KHR};

use super::Handles;

#[link(name = "opengl32")]
unsafe extern "system" {
    safe fn wglGetCurrentContext() -> isize;
    safe fn wglGetCurrentDC() -> isize;
}

/// OpenCL wants the window's device context as well as the OpenGL one.
pub fn current() -> Option<Handles> {
    let context = wglGetCurrentContext();
    let properties = vec![CL_GL_CONTEXT_KHR, context, CL_WGL_HDC_KHR, wglGetCurrentDC()];
    (context != 0).then_some(Handles { name: "WGL", context, properties })
}
