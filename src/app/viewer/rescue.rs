//! Keeping the user's place when the viewer cannot go on.
//!
//! A lost display does not come back as an error: Xlib ends the process, and winit panics.

use std::sync::{Mutex, PoisonError};

use crate::files::bookmarks;
use crate::fractal::Scene;
use crate::process;

static PLACE: Mutex<Option<Scene>> = Mutex::new(None);

pub const LOST: &str = "the window or its display was lost";

/// Arranges for [`keep`] to be called if the process later panics, loses its display or calls `die`.
pub fn prepare() {
    process::before_dying(keep);
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        let crates = ["winit", "glutin", "x11"];
        if panic.location().is_some_and(|at| crates.iter().any(|name| at.file().contains(name))) {
            log::debug!("{panic}");
            process::die(format_args!("{LOST}"));
        }
        usual(panic);
        if std::thread::current().name() == Some("main") {
            process::die(format_args!("the viewer failed"));
        }
    }));
    #[cfg(all(unix, not(target_vendor = "apple")))]
    catch_lost_x_server();
}

#[cfg(all(unix, not(target_vendor = "apple")))]
#[allow(unsafe_code)]
fn catch_lost_x_server() {
    type Handler = extern "C" fn(*mut std::ffi::c_void) -> std::ffi::c_int;
    extern "C" fn lost(_: *mut std::ffi::c_void) -> std::ffi::c_int {
        process::die(format_args!("{LOST}"))
    }
    // SAFETY: this is the function's type in Xlib.h, and the library is never unloaded.
    unsafe {
        let Ok(xlib) = libloading::Library::new("libX11.so.6") else { return };
        if let Ok(set) = xlib.get::<unsafe extern "C" fn(Handler) -> Option<Handler>>(b"XSetIOErrorHandler") {
            set(lost);
        }
        std::mem::forget(xlib);
    }
}

/// Notes where the user is.
pub fn note(scene: &Scene) {
    let scene = Some(scene.clone());
    *PLACE.lock().unwrap_or_else(PoisonError::into_inner) = scene;
}

/// Bookmarks the last place that was noted, and prints it.
pub fn keep() {
    let Some(scene) = PLACE.lock().unwrap_or_else(PoisonError::into_inner).take() else { return };
    let ([re, im], zoom, limit) = (&scene.view.centre, &scene.view.zoom, scene.limit());
    let saved = bookmarks::add("recovered", &scene)
        .map_or_else(|error| format!(" ({error:#})"), |path| format!(", saved as {}", path.display()));
    let formula = scene.formula.flags();
    process::remark(&format!(
        "You were at --center {re},{im} --zoom {zoom} --iterations {limit}{formula}{saved}"
    ));
}
