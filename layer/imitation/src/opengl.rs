//! The program's OpenGL context, as a driver reaches it.

use std::cell::OnceCell;
use std::ffi::{CStr, c_char};

use crate::Handle;

/// A library, and its functions for the current context and for the address of an OpenGL function.
const BINDINGS: [[&CStr; 3]; 3] = [
    [c"libGLX.so.0", c"glXGetCurrentContext", c"glXGetProcAddressARB"],
    [c"libGL.so.1", c"glXGetCurrentContext", c"glXGetProcAddressARB"],
    [c"libEGL.so.1", c"eglGetCurrentContext", c"eglGetProcAddress"],
];

type Lookup = extern "C" fn(*const c_char) -> Handle;

/// The current context and its way to find functions, if one of the libraries that the program has loaded has one.
fn current_binding() -> Option<(isize, Lookup)> {
    BINDINGS.into_iter().find_map(|[library, current, lookup]| {
        // SAFETY: the names are C strings, the functions have these signatures, and the program keeps its library open.
        unsafe {
            let library = libc::dlopen(library.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD);
            if library.is_null() {
                return None;
            }
            let [current, lookup] = [current, lookup].map(|name| libc::dlsym(library, name.as_ptr()));
            libc::dlclose(library);
            let context = std::mem::transmute::<Handle, Option<extern "C" fn() -> isize>>(current)?();
            (context != 0).then_some((context, std::mem::transmute::<Handle, Option<Lookup>>(lookup)?))
        }
    })
}

/// The handle of the context that is current on this thread.
pub fn current() -> Option<isize> {
    current_binding().map(|(context, _)| context)
}

/// The address of an OpenGL function, or null.
pub fn address(name: &CStr) -> Handle {
    current_binding().map_or(std::ptr::null_mut(), |(_, lookup)| lookup(name.as_ptr()))
}

/// OpenGL's functions, if a context is current. Use them at once, on this thread.
pub fn api() -> Option<&'static glow::Context> {
    thread_local! {
        static API: OnceCell<&'static glow::Context> = const { OnceCell::new() };
    }
    let (_, lookup) = current_binding()?;
    // SAFETY: a context is current, and the addresses are its own.
    let load = || unsafe { glow::Context::from_loader_function_cstr(|name| lookup(name.as_ptr())) };
    Some(API.with(|api| *api.get_or_init(|| Box::leak(Box::new(load())))))
}
