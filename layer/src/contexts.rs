//! Both ways to make a context.

use std::ffi::{c_char, c_void};

use cardioid_imitation::{Handle, next, pairs, put};
use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::*;

use crate::ledger::ledger;
use crate::{disguise, findings, imitates};

type Notify = Option<unsafe extern "C" fn(*const c_char, *const c_void, usize, Handle)>;

const DISPLAYS: [isize; 2] = [CL_GLX_DISPLAY_KHR, CL_EGL_DISPLAY_KHR];

pub fn install(table: &mut cl_icd_dispatch) {
    table.clCreateContext = Some(for_devices);
    table.clCreateContextFromType = Some(for_type);
}

extern "C" fn for_devices(
    properties: *const isize,
    count: u32,
    devices: *const Handle,
    notify: Notify,
    data: Handle,
    status: *mut i32,
) -> Handle {
    create("clCreateContext", properties, status, |properties, status| {
        next!(clCreateContext(properties, count, devices, notify, data, status))
    })
}

extern "C" fn for_type(
    properties: *const isize,
    kind: u64,
    notify: Notify,
    data: Handle,
    status: *mut i32,
) -> Handle {
    create("clCreateContextFromType", properties, status, |properties, status| {
        next!(clCreateContextFromType(properties, disguise::device_type(kind), notify, data, status))
    })
}

/// Checks `properties`, and has `make` make the context. While sharing is imitated, the driver is not told of OpenGL.
fn create(
    call: &str,
    properties: *const isize,
    status: *mut i32,
    make: impl FnOnce(*const isize, *mut i32) -> Handle,
) -> Handle {
    let given = pairs(properties);
    let value = |key: isize| given.iter().find(|pair| pair[0] == key).map(|pair| pair[1]);
    let displays = DISPLAYS.into_iter().filter(|&key| value(key).is_some_and(|display| display != 0)).count();
    match value(CL_GL_CONTEXT_KHR) {
        Some(0) => findings::bad_properties(
            call,
            "CL_GL_CONTEXT_KHR is null, as it is when no OpenGL context is current",
        ),
        Some(_) if displays != 1 => {
            findings::bad_properties(call, "The properties do not name exactly one display")
        }
        _ => {}
    }

    let shares = value(CL_GL_CONTEXT_KHR).is_some();
    let mut code = CL_SUCCESS;
    let context = if shares && imitates() {
        let of_opengl = [CL_GL_CONTEXT_KHR, DISPLAYS[0], DISPLAYS[1], CL_CONTEXT_INTEROP_USER_SYNC];
        let rest: Vec<isize> =
            given.iter().filter(|pair| !of_opengl.contains(&pair[0])).flatten().copied().chain([0]).collect();
        make(if rest.len() > 1 { rest.as_ptr() } else { std::ptr::null() }, &mut code)
    } else {
        make(properties, &mut code)
    };
    put(status, code);
    let mut ledger = ledger();
    ledger.create("context", context);
    // A context lives on in its queues after the program has released it. So its entry is removed only here,
    // when a new context gets the same address.
    ledger.gl_contexts.remove(&(context as usize));
    if shares && code == CL_SUCCESS {
        ledger.gl_contexts.insert(context as usize, given.iter().flatten().copied().chain([0]).collect());
    } else if shares && !imitates() {
        findings::refused(call, code);
    }
    context
}
