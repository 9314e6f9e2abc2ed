//! `cl_khr_gl_sharing` by copying: a shared object is a plain one, which is downloaded from
//! OpenGL by each acquire and uploaded by each release.

use std::ffi::c_char;
use std::ptr::null_mut;

use cardioid_imitation::{Object, Twin, list, pairs};
use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::*;

use crate::ledger::{created, fail, ledger};
use crate::objects::count_event;
use crate::opengl::{current, gl, has_current_context};
use crate::{Handle, Quirk, next, plays, put, turn};

pub fn install(table: &mut cl_icd_dispatch) {
    table.clCreateContext = Some(create_context);
    table.clCreateFromGLTexture = Some(from_texture);
    table.clCreateFromGLBuffer = Some(from_buffer);
    table.clEnqueueAcquireGLObjects = Some(transfer::<true, false>);
    table.clEnqueueReleaseGLObjects = Some(transfer::<false, false>);
}

pub struct Shared {
    twin: Twin,
    pub acquired: bool,
    /// The layer's memory object, if this is external memory.
    external: Option<u32>,
}

/// Returns the platform, and whether the list names an OpenGL context, which must be current.
pub fn check_properties(properties: *const isize) -> (isize, bool) {
    let pairs = pairs(properties);
    let value = |key: isize| pairs.iter().find(|pair| pair[0] == key).map(|pair| pair[1]);
    let platform = value(CL_CONTEXT_PLATFORM).unwrap_or_else(|| fail("the properties name no platform"));
    let Some(context) = value(CL_GL_CONTEXT_KHR) else { return (platform, false) };
    let display_keys: Vec<isize> =
        [CL_GLX_DISPLAY_KHR, CL_EGL_DISPLAY_KHR].into_iter().filter(|&key| value(key).is_some()).collect();
    match display_keys[..] {
        [key] if current(key) == context => (platform, true),
        [_] => fail("the properties' OpenGL context is not the current one of their binding"),
        _ => fail("the properties need exactly one display key"),
    }
}

/// Fails if the OpenGL context has already gone. A worker never has a current one, so only the main
/// thread checks.
pub fn check_gl_outlives_context() {
    // SAFETY: neither call has preconditions.
    if unsafe { libc::gettid() == libc::getpid() } && !has_current_context() {
        fail("the OpenCL context outlived the OpenGL context");
    }
}

type Notify = Option<unsafe extern "C" fn(*const c_char, *const std::ffi::c_void, usize, Handle)>;

extern "C" fn create_context(
    properties: *const isize,
    count: u32,
    devices: *const Handle,
    notify: Notify,
    data: Handle,
    status: *mut i32,
) -> Handle {
    let (platform, shares) = check_properties(properties);
    let context = created(
        "context",
        0,
        next!(clCreateContext(
            [CL_CONTEXT_PLATFORM, platform, 0].as_ptr(),
            count,
            devices,
            notify,
            data,
            status
        )),
    );
    if shares {
        ledger().gl_contexts.push(context as usize);
    }
    context
}

/// Makes the OpenCL object for `object`. `external` is its memory object, if it is in external memory.
pub fn share(context: Handle, flags: u64, object: Object, external: Option<u32>, status: *mut i32) -> Handle {
    if external.is_none() && !ledger().gl_contexts.contains(&(context as usize)) {
        fail("the OpenCL context was not made from an OpenGL context");
    }
    let shape = object.shape(gl()).unwrap_or_else(|| fail(&format!("OpenGL has no {object}")));
    let twin = Twin::of(gl(), object, shape).unwrap_or_else(|reason| fail(&reason));
    let memory = {
        let _turn = turn();
        twin.create(context, flags, status)
    };
    ledger().shared.insert(memory as usize, Shared { twin, acquired: false, external });
    created("shared object", twin.bytes(), memory)
}

extern "C" fn from_texture(
    context: Handle,
    flags: u64,
    target: u32,
    level: i32,
    name: u32,
    status: *mut i32,
) -> Handle {
    let texture = Object::Texture { name, target, level };
    if plays(Quirk::Crash) {
        std::process::abort();
    } else if plays(Quirk::Hang) {
        std::thread::sleep(std::time::Duration::from_secs(600));
    } else if plays(Quirk::Error) || (plays(Quirk::GlxOnly) && current(CL_GLX_DISPLAY_KHR) == 0) {
        put(status, -9999);
    } else if texture.incompleteness(gl()).is_some() {
        put(status, CL_INVALID_GL_OBJECT);
    } else {
        return share(context, flags, texture, None, status);
    }
    null_mut()
}

extern "C" fn from_buffer(context: Handle, flags: u64, name: u32, status: *mut i32) -> Handle {
    share(context, flags, Object::Buffer(name), None, status)
}

pub extern "C" fn transfer<const ACQUIRE: bool, const EXTERNAL: bool>(
    queue: Handle,
    count: u32,
    objects: *const Handle,
    waits: u32,
    earlier: *const Handle,
    event: *mut Handle,
) -> i32 {
    if ACQUIRE && !EXTERNAL && plays(Quirk::FailsLater) && ledger().acquires >= 3 {
        return CL_OUT_OF_RESOURCES;
    }
    ledger().acquires += u64::from(ACQUIRE);
    let status = next!(clEnqueueMarkerWithWaitList(queue, waits, earlier, event));
    for memory in list(objects, count) {
        let twin = match ledger().shared.get_mut(&(memory as usize)) {
            None => fail("an object that is not shared was acquired or released"),
            Some(shared) if shared.external.is_some() != EXTERNAL => {
                fail("an object was given to the other extension's call")
            }
            Some(shared) if shared.acquired == ACQUIRE => fail(if ACQUIRE {
                "an object was acquired twice"
            } else {
                "an object was released without being acquired"
            }),
            Some(shared) => {
                shared.acquired = ACQUIRE;
                shared.twin
            }
        };
        let scramble = plays(if EXTERNAL { Quirk::ExternalScramble } else { Quirk::Scramble });
        let update = move || hand_over(twin, queue, memory, ACQUIRE, scramble);
        if !ACQUIRE && plays(Quirk::Late) { crate::late::put_off(queue, event, update) } else { update() }
    }
    count_event(status, event)
}

/// Moves the contents to the side that now holds them.
fn hand_over(twin: Twin, queue: Handle, memory: Handle, acquired: bool, scramble: bool) {
    let _turn = turn();
    let status =
        if acquired { twin.to_opencl(gl(), queue, memory) } else { twin.to_opengl(gl(), queue, memory) };
    if status != CL_SUCCESS {
        fail(&format!("the driver below returned {status} for a copy"));
    }
    if scramble {
        let mut bytes = twin.download(gl());
        bytes.rotate_left(4);
        twin.upload(gl(), &bytes);
    }
}

impl Shared {
    /// The OpenCL object must go first, and not while it is acquired.
    pub fn check_release(&self) {
        if self.acquired {
            fail("a shared object was freed while acquired");
        }
        if let Some(memory) = self.external {
            return crate::external::delete(self.twin.object, memory);
        }
        if self.twin.object.shape(gl()).is_none() {
            fail("the OpenGL object was deleted before the OpenCL object");
        }
    }
}
