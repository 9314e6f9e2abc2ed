//! What an OpenCL layer needs to imitate `cl_khr_gl_sharing` by copying. The layer of `cardioid check` is
//! built on it, and so are the faulty drivers of the tests.
//!
//! A layer is a library that the OpenCL loader puts between a program and its driver. It has a table of
//! functions, and calls the table below it with [`next!`]. Pointers come from the program, and are trusted
//! as a driver would trust them.
#![cfg(target_os = "linux")]
#![allow(unsafe_code, clippy::not_unsafe_ptr_arg_deref)]

mod formats;
mod object;
pub mod opengl;
mod twin;

use std::ffi::c_void;
use std::sync::OnceLock;

use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::cl_layer::{CL_LAYER_API_VERSION, CL_LAYER_API_VERSION_100};
use opencl_sys::{CL_INVALID_VALUE, CL_SUCCESS};

pub use formats::{FORMATS, Format};
pub use object::{Object, Shape};
pub use twin::Twin;

/// Any OpenCL object, or a place in the program's memory.
pub type Handle = *mut c_void;

struct Table(cl_icd_dispatch);
// SAFETY: the table holds only addresses of functions.
unsafe impl Send for Table {}
// SAFETY: it is never changed once it is shared.
unsafe impl Sync for Table {}

static BELOW: OnceLock<Table> = OnceLock::new();

/// The functions of the driver below.
pub fn below() -> &'static cl_icd_dispatch {
    &BELOW.get().expect("the loader starts a layer before it calls it").0
}

/// Calls the function of this name in the driver below.
#[macro_export]
macro_rules! next {
    ($name:ident($($argument:expr),* $(,)?)) => {{
        let function = $crate::below().$name.expect("the loader has every function");
        // SAFETY: the arguments are the program's own, or are made to the same contract.
        #[allow(clippy::macro_metavars_in_unsafe)]
        unsafe { function($($argument),*) }
    }};
}

/// Stores through an out-parameter, unless it is null.
pub fn put<T>(target: *mut T, value: T) {
    if !target.is_null() {
        // SAFETY: OpenCL's out-parameters are null or writable.
        unsafe { target.write_unaligned(value) };
    }
}

/// The `count` values at `start`, or none if that is null.
pub fn list<T: Copy>(start: *const T, count: u32) -> Vec<T> {
    if start.is_null() {
        return Vec::new();
    }
    // SAFETY: OpenCL's lists have the length that comes with them.
    unsafe { std::slice::from_raw_parts(start, count as usize) }.to_vec()
}

/// The keys and the values of a context's properties, which may be null.
pub fn pairs(properties: *const isize) -> Vec<[isize; 2]> {
    let mut pairs = Vec::new();
    // SAFETY: the list is of pairs, and ends in zero.
    unsafe {
        while !properties.is_null() && *properties.add(2 * pairs.len()) != 0 {
            pairs.push(properties.add(2 * pairs.len()).cast::<[isize; 2]>().read());
        }
    }
    pairs
}

/// Answers an info query with `bytes`.
pub fn answer(bytes: &[u8], room: usize, value: Handle, size: *mut usize) -> i32 {
    put(size, bytes.len());
    if !value.is_null() {
        if room < bytes.len() {
            return CL_INVALID_VALUE;
        }
        // SAFETY: `value` has `room` bytes.
        unsafe { std::ptr::copy_nonoverlapping(bytes.as_ptr(), value.cast(), bytes.len()) };
    }
    CL_SUCCESS
}

/// Returns the answer to an info query. `query` takes the last three arguments of a `clGet...Info` call, and
/// is called twice: for the answer's size, and then for its bytes.
pub fn ask(query: impl Fn(usize, Handle, *mut usize) -> i32) -> Result<Vec<u8>, i32> {
    let check = |status: i32| if status == CL_SUCCESS { Ok(()) } else { Err(status) };
    let mut size = 0;
    check(query(0, std::ptr::null_mut(), &mut size))?;
    let mut bytes = vec![0_u8; size];
    check(query(size, bytes.as_mut_ptr().cast(), std::ptr::null_mut()))?;
    Ok(bytes)
}

/// The body of a layer's `clGetLayerInfo`.
pub fn layer_info(name: u32, room: usize, value: Handle, size: *mut usize) -> i32 {
    if name == CL_LAYER_API_VERSION {
        answer(&CL_LAYER_API_VERSION_100.to_ne_bytes(), room, value, size)
    } else {
        CL_INVALID_VALUE
    }
}

/// The body of a layer's `clInitLayer`. `install` replaces entries in a copy of the table below.
pub fn start_layer(
    entries: u32,
    next: *const Handle,
    own_entries: *mut u32,
    own: *mut *const cl_icd_dispatch,
    install: impl FnOnce(&mut cl_icd_dispatch),
) -> i32 {
    let entries = (entries as usize).min(size_of::<cl_icd_dispatch>() / size_of::<Handle>());
    // SAFETY: a table of nulls is valid, and `next` has at least `entries` entries.
    let mut table = unsafe {
        let mut table: cl_icd_dispatch = std::mem::zeroed();
        std::ptr::copy_nonoverlapping(next, (&raw mut table).cast(), entries);
        table
    };
    BELOW.get_or_init(|| Table(table));
    install(&mut table);
    put(own_entries, entries as u32);
    put(own, Box::leak(Box::new(table)));
    CL_SUCCESS
}
