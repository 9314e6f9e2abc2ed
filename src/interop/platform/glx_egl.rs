//! Linux and the BSDs.

use cl3::ext::{CL_EGL_DISPLAY_KHR, CL_GL_CONTEXT_KHR, CL_GLX_DISPLAY_KHR};
use glutin::context::{AsRawContext, PossiblyCurrentContext, RawContext};
use glutin::display::{AsRawDisplay, GetGlDisplay, RawDisplay};
use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_LAZY};

use crate::{Error, Result};

pub(super) fn properties(context: &PossiblyCurrentContext) -> Result<Vec<isize>> {
    let (library, context, key, display) = match (context.raw_context(), context.display().raw_display()) {
        (RawContext::Glx(context), RawDisplay::Glx(display)) => {
            ("libGL.so.1", context, CL_GLX_DISPLAY_KHR, display)
        }
        (RawContext::Egl(context), RawDisplay::Egl(display)) => {
            ("libEGL.so.1", context, CL_EGL_DISPLAY_KHR, display)
        }
        _ => return Err(Error::Sharing("the OpenGL context and its display are of different kinds".into())),
    };
    // glutin loads the library privately, but Mesa, Intel and ROCm look for its symbols globally.
    // SAFETY: the library is loaded already, so no initialiser runs.
    if let Ok(library) = unsafe { Library::open(Some(library), RTLD_GLOBAL | RTLD_LAZY) } {
        library.into_raw();
    }
    Ok(vec![CL_GL_CONTEXT_KHR, context as isize, key, display as isize])
}
