//! Windows.

use std::ffi::c_void;

use cl3::ext::{CL_EGL_DISPLAY_KHR, CL_GL_CONTEXT_KHR, CL_WGL_HDC_KHR};
use glutin::context::{AsRawContext, PossiblyCurrentContext, RawContext};
use glutin::display::{AsRawDisplay, GetGlDisplay, RawDisplay};

use crate::{Error, Result};

#[link(name = "opengl32")]
unsafe extern "system" {
    safe fn wglGetCurrentDC() -> *mut c_void;
}

pub(super) fn properties(context: &PossiblyCurrentContext) -> Result<Vec<isize>> {
    match (context.raw_context(), context.display().raw_display()) {
        // glutin knows the window, but OpenCL wants its device context.
        (RawContext::Wgl(context), _) => {
            Ok(vec![CL_GL_CONTEXT_KHR, context as isize, CL_WGL_HDC_KHR, wglGetCurrentDC() as isize])
        }
        (RawContext::Egl(context), RawDisplay::Egl(display)) => {
            Ok(vec![CL_GL_CONTEXT_KHR, context as isize, CL_EGL_DISPLAY_KHR, display as isize])
        }
        _ => Err(Error::Sharing("the OpenGL context and its display are of different kinds".into())),
    }
}
