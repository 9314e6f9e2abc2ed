//! Linux and the BSDs.

use std::sync::{LazyLock, Once};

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

/// Makes the symbols of the library `file` global, if it is loaded already.
///
/// ROCm looks among the global symbols for functions that only Mesa's own library has. If Mesa is the
/// driver, OpenGL loads that library when the first context is made.
fn publish(file: &str) {
    const RTLD_NOLOAD: i32 = if cfg!(target_os = "linux") { 4 } else { 0x2000 };
    // SAFETY: a library that is loaded already runs no code when it is opened again.
    std::mem::forget(unsafe { Library::open(Some(file), RTLD_NOLOAD | RTLD_GLOBAL | RTLD_LAZY) }.ok());
}

pub fn current() -> Option<Handles> {
    static PUBLISHED: [Once; 2] = [Once::new(), Once::new()];
    let bindings = [("GLX", &GLX, CL_GLX_DISPLAY_KHR), ("EGL", &EGL, CL_EGL_DISPLAY_KHR)];
    bindings.into_iter().zip(&PUBLISHED).find_map(|((name, queries, display_key), published)| {
        let [context, display] = (**queries)?.map(|query| query());
        if context == 0 {
            return None;
        }
        published.call_once(|| publish(&format!("lib{name}_mesa.so.0")));
        Some(Handles { name, context, properties: vec![CL_GL_CONTEXT_KHR, context, display_key, display] })
    })
}
