//! Linux and the BSDs.

use std::sync::LazyLock;

use cl3::ext::{CL_EGL_DISPLAY_KHR, CL_GL_CONTEXT_KHR, CL_GLX_DISPLAY_KHR};
use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_LAZY};

use super::Handles;

/// The functions that return the current context and its display.
type Queries = [extern "C" fn() -> isize; 2];

static GLX: LazyLock<Option<Queries>> = LazyLock::new(|| load("libGL.so.1", "glX"));
static EGL: LazyLock<Option<Queries>> = LazyLock::new(|| load("libEGL.so.1", "egl"));

fn load(file: &str, prefix: &str) -> Option<Queries> {
    // Toolkits load the library privately, but the OpenCL drivers of Mesa, Intel and ROCm look for
    // its symbols globally. So it is opened again with RTLD_GLOBAL, and never closed.
    // SAFETY: it is the system's OpenGL library. Both functions take nothing and return a handle.
    unsafe {
        let library = std::mem::ManuallyDrop::new(Library::open(Some(file), RTLD_GLOBAL | RTLD_LAZY).ok()?);
        let find = |what: &str| library.get(format!("{prefix}GetCurrent{what}").as_bytes()).ok().map(|f| *f);
        Some([find("Context")?, find("Display")?])
    }
}

pub fn current() -> Option<Handles> {
    let bindings = [("GLX", &GLX, CL_GLX_DISPLAY_KHR), ("EGL", &EGL, CL_EGL_DISPLAY_KHR)];
    bindings.into_iter().find_map(|(name, queries, display_key)| {
        let [context, display] = (**queries)?.map(|query| query());
        let properties = vec![CL_GL_CONTEXT_KHR, context, display_key, display];
        (context != 0).then_some(Handles { name, context, properties })
    })
}
