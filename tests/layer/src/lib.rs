//! An OpenCL layer for tests. It offers GL sharing over any driver by copying, so the product's
//! real interop calls run without a GPU. It can show neither a race nor a speed.
//!
//! Load it with `OPENCL_LAYERS`. It ends the process on a protocol error, and on exit prints a line
//! that counts acquires and leaks. `LAYER_DRIVER` is a list of the [`QUIRKS`] that it plays.
//!
//! Every hook has the contract of the OpenCL function that it replaces, and the product is trusted
//! to pass valid pointers.
#![allow(unsafe_code, clippy::too_many_arguments)]

mod external;
mod info;
mod late;
mod ledger;
mod objects;
mod opengl;
mod sharing;

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use cardioid_imitation::{Handle, put};
use opencl_sys::cl_icd::cl_icd_dispatch;

/// A way in which the layer departs from a driver that shares and says so.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Quirk {
    Unlisted,
    Crash,
    Hang,
    Error,
    GlxOnly,
    Scramble,
    FailsLater,
    External,
    OtherGpu,
    ExternalCrash,
    ExternalScramble,
    OwnMemory,
    WrongClock,
    NarrowGroups,
    Old,
    SlowBuild,
    NoFp64,
    SmallMemory,
    BadPinning,
    NoReads,
    NoLargeReads,
    Serial,
    Lost,
    Laptop,
    DmaBufOnly,
    ImportFails,
    PinningCrash,
    TwinLost,
    Talkative,
    Late,
}

const QUIRKS: &[(&str, Quirk)] = &[
    // It shares without listing the extension, and lists `cl_khr_gl_event`.
    ("unlisted", Quirk::Unlisted),
    // `clCreateFromGLTexture` crashes, never returns, returns -9999, or does so except under GLX.
    ("crash", Quirk::Crash),
    ("hang", Quirk::Hang),
    ("error", Quirk::Error),
    ("glx-only", Quirk::GlxOnly),
    // Every call succeeds, and the shared pixels are moved.
    ("scramble", Quirk::Scramble),
    // `clEnqueueAcquireGLObjects` fails after the third time.
    ("fails-later", Quirk::FailsLater),
    // It has `cl_khr_external_memory` too: on another GPU than OpenGL's, or with a fault of its own.
    ("external", Quirk::External),
    ("other-gpu", Quirk::OtherGpu),
    ("external-crash", Quirk::ExternalCrash),
    ("external-scramble", Quirk::ExternalScramble),
    // As a graphics card does, it keeps a copy of host memory that it is asked to use.
    ("own-memory", Quirk::OwnMemory),
    // As on Apple Silicon, profiling times are 42 times too short.
    ("wrong-clock", Quirk::WrongClock),
    // As on Apple's CPU device, a work group has only one dimension.
    ("narrow-groups", Quirk::NarrowGroups),
    // As Clover does, it calls itself a GPU with OpenCL 1.1.
    ("old", Quirk::Old),
    // PoCL's builds of the program's own kernels never end.
    ("slow-build", Quirk::SlowBuild),
    ("no-fp64", Quirk::NoFp64),
    // Every buffer of more than a megabyte is refused.
    ("small-memory", Quirk::SmallMemory),
    // Reads fail: into host memory that it was asked to pin, from objects of over a megabyte, or all of them.
    ("bad-pinning", Quirk::BadPinning),
    ("no-large-reads", Quirk::NoLargeReads),
    ("no-reads", Quirk::NoReads),
    // Calls are passed on one at a time, for a driver below that is not thread-safe.
    ("serial", Quirk::Serial),
    // Every launch fails after the third acquire.
    ("lost", Quirk::Lost),
    // PoCL's `basic` device is Intel's GPU, and any other is NVIDIA's.
    ("laptop", Quirk::Laptop),
    // As Intel's does on Linux, it imports only DMA buffers.
    ("dma-buf-only", Quirk::DmaBufOnly),
    // It refuses every import of a buffer.
    ("import-fails", Quirk::ImportFails),
    // It crashes when it is given host memory to use.
    ("pinning-crash", Quirk::PinningCrash),
    // Every device shares. Once a file called `lose` exists, launches on the first device fail.
    ("twin-lost", Quirk::TwinLost),
    // It prints a line for each launch.
    ("talkative", Quirk::Talkative),
    // A release, and a read that does not block, take effect only when the host waits for them.
    ("late", Quirk::Late),
];

/// Whether `LAYER_DRIVER` names `quirk`.
fn plays(quirk: Quirk) -> bool {
    static PLAYED: LazyLock<Vec<Quirk>> = LazyLock::new(|| {
        let find = |name: &str| match QUIRKS.iter().find(|(known, _)| *known == name) {
            Some((_, quirk)) => *quirk,
            None => ledger::fail(&format!("there is no quirk called {name}")),
        };
        let names = std::env::var("LAYER_DRIVER").unwrap_or_default();
        names.split(',').filter(|name| !["", "good"].contains(name)).map(find).collect()
    });
    PLAYED.contains(&quirk)
}

/// With the quirk `serial`, a lock to hold during a call to the driver below.
fn turn() -> Option<MutexGuard<'static, ()>> {
    static TURN: Mutex<()> = Mutex::new(());
    plays(Quirk::Serial).then(|| TURN.lock().unwrap_or_else(PoisonError::into_inner))
}

/// Calls the function of this name in the driver below.
macro_rules! next {
    ($name:ident($($argument:expr),* $(,)?)) => {{
        let _turn = $crate::turn();
        cardioid_imitation::next!($name($($argument),*))
    }};
}
use next;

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
    // SAFETY: the loader never unloads a layer, so the function outlives the process's exit.
    unsafe { libc::atexit(ledger::report) };
    cardioid_imitation::start_layer(entries, next, own_entries, own, |table| {
        info::install(table);
        objects::install(table);
        sharing::install(table);
        external::install(table);
        late::install(table);
    })
}
