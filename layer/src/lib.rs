//! The OpenCL layer of `cardioid check`. It sees every OpenCL call of somebody's program, and reports the
//! mistakes that the program makes in sharing with OpenGL.
//!
//! - `findings` has the words for each mistake, and `report` sends them to `cardioid check`.
//! - `ledger` holds what the program has made, and which API owns each shared object.
//! - `contexts`, `sharing`, `commands` and `lifetimes` replace OpenCL's functions, to keep the ledger.
//! - `disguise` makes a driver look as if it could share, while sharing is imitated.
//!
//! Every replacement has the contract of the OpenCL function that it stands for. The ledger is never locked
//! during a call to the driver, which may call the program back.
#![cfg(target_os = "linux")]
#![allow(unsafe_code, clippy::too_many_arguments)]

mod commands;
mod contexts;
mod disguise;
mod findings;
mod ledger;
mod lifetimes;
mod report;
mod sharing;

use std::sync::LazyLock;

use cardioid_imitation::Handle;
use opencl_sys::cl_icd::cl_icd_dispatch;

/// What `cardioid check` has asked for: `watch`, `imitate`, or `imitate-gpu` on a machine with no GPU.
static MODE: LazyLock<String> = LazyLock::new(|| std::env::var("CARDIOID_CHECK_MODE").unwrap_or_default());

fn imitates() -> bool {
    MODE.starts_with("imitate")
}

#[unsafe(no_mangle)]
extern "C" fn clGetLayerInfo(name: u32, room: usize, value: Handle, size: *mut usize) -> i32 {
    cardioid_imitation::layer_info(name, room, value, size)
}

#[unsafe(no_mangle)]
extern "C" fn clInitLayer(
    entries: u32,
    next: *const Handle,
    own_entries: *mut u32,
    own: *mut *const cl_icd_dispatch,
) -> i32 {
    report::start();
    // SAFETY: the C library calls the function at the exit, or before this library is unloaded.
    unsafe { libc::atexit(ledger::close) };
    cardioid_imitation::start_layer(entries, next, own_entries, own, |table| {
        contexts::install(table);
        sharing::install(table);
        commands::install(table);
        lifetimes::install(table);
        if imitates() {
            disguise::install(table);
        }
    })
}
