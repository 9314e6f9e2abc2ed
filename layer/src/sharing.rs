//! The calls of `cl_khr_gl_sharing`: making shared objects, acquiring them and releasing them.

use std::ffi::{CStr, c_char};
use std::ptr::null_mut;
use std::time::{Duration, Instant};

use cardioid_imitation::{Handle, Object, Shape, Twin, ask, list, next, opengl, put};
use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::*;

use crate::ledger::{Shared, ledger};
use crate::{commands, disguise, findings, imitates, report};

/// How long an imitated acquire or release waits for commands that a user event may be holding back.
const PATIENCE: Duration = Duration::from_secs(5);

const NO_CONTEXT: &str = "no OpenGL context is current on the thread that calls it";

/// Defines the replacement for one of the three calls that share a texture.
macro_rules! from_texture {
    ($hook:ident, $call:ident) => {
        extern "C" fn $hook(
            context: Handle,
            flags: u64,
            target: u32,
            level: i32,
            name: u32,
            status: *mut i32,
        ) -> Handle {
            share(
                stringify!($call),
                context,
                flags,
                Object::Texture { name, target, level },
                status,
                |status| next!($call(context, flags, target, level, name, status)),
            )
        }
    };
}
from_texture!(from_texture, clCreateFromGLTexture);
from_texture!(from_texture_2d, clCreateFromGLTexture2D);
from_texture!(from_texture_3d, clCreateFromGLTexture3D);

extern "C" fn from_buffer(context: Handle, flags: u64, name: u32, status: *mut i32) -> Handle {
    share("clCreateFromGLBuffer", context, flags, Object::Buffer(name), status, |status| {
        next!(clCreateFromGLBuffer(context, flags, name, status))
    })
}

extern "C" fn from_renderbuffer(context: Handle, flags: u64, name: u32, status: *mut i32) -> Handle {
    share("clCreateFromGLRenderbuffer", context, flags, Object::Renderbuffer(name), status, |status| {
        next!(clCreateFromGLRenderbuffer(context, flags, name, status))
    })
}

pub fn install(table: &mut cl_icd_dispatch) {
    table.clCreateFromGLTexture = Some(from_texture);
    table.clCreateFromGLTexture2D = Some(from_texture_2d);
    table.clCreateFromGLTexture3D = Some(from_texture_3d);
    table.clCreateFromGLBuffer = Some(from_buffer);
    table.clCreateFromGLRenderbuffer = Some(from_renderbuffer);
    table.clEnqueueAcquireGLObjects = Some(transfer::<true>);
    table.clEnqueueReleaseGLObjects = Some(transfer::<false>);
    table.clGetExtensionFunctionAddress = Some(address);
    table.clGetExtensionFunctionAddressForPlatform = Some(address_for_platform);
}

extern "C" fn address(name: *const c_char) -> Handle {
    replacement(name, next!(clGetExtensionFunctionAddress(name)))
}

extern "C" fn address_for_platform(platform: Handle, name: *const c_char) -> Handle {
    replacement(name, next!(clGetExtensionFunctionAddressForPlatform(platform, name)))
}

/// The address to give a program that asks for the function `name`. With the `driver`'s own address for a
/// call in sharing, the program would bypass the layer.
fn replacement(name: *const c_char, driver: Handle) -> Handle {
    if name.is_null() || (driver.is_null() && !imitates()) {
        return driver;
    }
    // SAFETY: the name is a C string.
    match unsafe { CStr::from_ptr(name) }.to_bytes() {
        b"clCreateFromGLTexture" => from_texture as Handle,
        b"clCreateFromGLTexture2D" => from_texture_2d as Handle,
        b"clCreateFromGLTexture3D" => from_texture_3d as Handle,
        b"clCreateFromGLBuffer" => from_buffer as Handle,
        b"clCreateFromGLRenderbuffer" => from_renderbuffer as Handle,
        b"clEnqueueAcquireGLObjects" => transfer::<true> as Handle,
        b"clEnqueueReleaseGLObjects" => transfer::<false> as Handle,
        other if imitates() => disguise::function(other).unwrap_or(driver),
        _ => driver,
    }
}

/// Checks `object` and shares it: by imitation, or else through `driver`.
fn share(
    call: &str,
    context: Handle,
    flags: u64,
    object: Object,
    status: *mut i32,
    driver: impl FnOnce(*mut i32) -> Handle,
) -> Handle {
    let has_right_context = ledger().gl_contexts.contains_key(&(context as usize));
    if !has_right_context {
        findings::plain_context(call, object);
    }
    let gl = opengl::api().filter(|gl| object.is_known(gl));
    let shape = gl.and_then(|gl| object.shape(gl)).filter(|shape| !shape.size.contains(&0));
    let incompleteness = gl.filter(|_| shape.is_some()).and_then(|gl| object.incompleteness(gl));
    if let Some(reason) = incompleteness {
        findings::incomplete(call, object, reason);
    } else if gl.is_some() && shape.is_none() {
        findings::no_storage(call, object);
    }

    let mut code = CL_SUCCESS;
    let (memory, twin) = if imitates() {
        imitate(call, context, flags, object, shape, &mut code)
            .map_or((null_mut(), None), |(memory, twin)| (memory, Some(twin)))
    } else {
        (driver(&mut code), None)
    };
    put(status, code);
    if code == CL_SUCCESS {
        let mut ledger = ledger();
        ledger.create("shared object", memory);
        ledger.shared.insert(memory as usize, Shared::new(object, shape.zip(opengl::current()), twin));
    } else if !imitates() && has_right_context && incompleteness.is_none() {
        findings::refused(call, code);
    }
    memory
}

/// Makes a plain OpenCL object that stands in for `object`, or sets `code` and says why there can be none.
fn imitate(
    call: &str,
    context: Handle,
    flags: u64,
    object: Object,
    shape: Option<Shape>,
    code: &mut i32,
) -> Option<(Handle, Twin)> {
    *code = CL_INVALID_GL_OBJECT;
    let twin = match opengl::api() {
        None => Err(NO_CONTEXT.into()),
        Some(gl) if !object.is_known(gl) => {
            Err("it needs desktop OpenGL 3, and a texture must have two or three dimensions".into())
        }
        Some(gl) => Twin::of(gl, object, shape?),
    };
    let twin = twin.inspect_err(|reason| findings::cannot_imitate(call, reason)).ok()?;
    let memory = twin.create(context, flags, code);
    if memory.is_null() {
        findings::cannot_imitate(
            call,
            &format!("the OpenCL driver returned {code} for a plain object like {object}"),
        );
        return None;
    }
    Some((memory, twin))
}

/// Checks that OpenGL still has the object behind `memory` as it was.
fn check_storage(call: &str, memory: Handle) {
    let known =
        ledger().shared.get(&(memory as usize)).and_then(|shared| Some((shared.object, shared.seen?)));
    let Some((object, (shape, context))) = known else { return };
    // In another context, the same name may mean another object.
    let Some(gl) = opengl::api().filter(|_| opengl::current() == Some(context)) else { return };
    match object.shape(gl) {
        None => findings::deleted(call, object),
        Some(now) if now != shape => findings::redefined(call, object),
        Some(_) => {}
    }
}

/// The replacement for `clEnqueueAcquireGLObjects`, or for the release if `ACQUIRE` is false.
extern "C" fn transfer<const ACQUIRE: bool>(
    queue: Handle,
    count: u32,
    objects: *const Handle,
    waits: u32,
    earlier: *const Handle,
    event: *mut Handle,
) -> i32 {
    let call = if ACQUIRE { findings::ACQUIRE } else { findings::RELEASE };
    let memories = list(objects, count);
    let are_shared = memories.iter().all(|&memory| ledger().shared.contains_key(&(memory as usize)));
    let mut copies = Vec::new();
    if are_shared {
        for &memory in &memories {
            check_storage(call, memory);
            let mut ledger = ledger();
            let Some(shared) = ledger.shared.get_mut(&(memory as usize)) else { continue };
            let changes_hands = if ACQUIRE { shared.acquire() } else { shared.release() };
            if changes_hands && let Some(twin) = shared.twin {
                copies.push((twin, memory));
            }
        }
    } else if !memories.contains(&null_mut()) {
        // A null object comes from a call that has failed, and that has been reported.
        findings::not_shared(call);
    }

    let status = match (imitates(), ACQUIRE) {
        (true, _) if !are_shared => CL_INVALID_GL_OBJECT,
        (true, _) => copy(call, ACQUIRE, queue, &copies, waits, earlier, event),
        (false, true) => next!(clEnqueueAcquireGLObjects(queue, count, objects, waits, earlier, event)),
        (false, false) => next!(clEnqueueReleaseGLObjects(queue, count, objects, waits, earlier, event)),
    };
    if status != CL_SUCCESS {
        if !imitates() {
            findings::refused(call, status);
        }
        return status;
    }
    if ACQUIRE && !memories.is_empty() {
        report::acquire();
    } else if imitates() || !orders_by_itself(queue) {
        for &memory in &memories {
            if let Some(shared) = ledger().shared.get_mut(&(memory as usize)) {
                shared.expect_wait(queue);
            }
        }
    }
    commands::note(status, queue, CL_FALSE, waits, earlier, event)
}

/// Whether the device of `queue` has `cl_khr_gl_event`, with which OpenGL waits for a release by itself.
fn orders_by_itself(queue: Handle) -> bool {
    let mut device: Handle = null_mut();
    next!(clGetCommandQueueInfo(
        queue,
        CL_QUEUE_DEVICE,
        size_of::<Handle>(),
        (&raw mut device).cast(),
        null_mut()
    ));
    let listed =
        ask(|room, value, size| next!(clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, room, value, size)));
    String::from_utf8_lossy(&listed.unwrap_or_default()).contains("cl_khr_gl_event")
}

/// Imitates an acquire or a release: waits for the commands before it, and copies each of `copies`.
fn copy(
    call: &str,
    acquires: bool,
    queue: Handle,
    copies: &[(Twin, Handle)],
    waits: u32,
    earlier: *const Handle,
    event: *mut Handle,
) -> i32 {
    let mut marker: Handle = null_mut();
    let mut status = next!(clEnqueueMarkerWithWaitList(queue, waits, earlier, &mut marker));
    if status != CL_SUCCESS {
        return status;
    }
    match opengl::api() {
        None => findings::cannot_imitate(call, NO_CONTEXT),
        Some(_) if !wait_for_marker(queue, marker) => {
            findings::cannot_imitate(call, "it waits for a user event")
        }
        Some(gl) => {
            for &(twin, memory) in copies {
                let copied = if acquires {
                    twin.to_opencl(gl, queue, memory)
                } else {
                    twin.to_opengl(gl, queue, memory)
                };
                // Error codes are negative, so a failure outlasts later successes.
                status = status.min(copied);
            }
        }
    }
    if event.is_null() || status != CL_SUCCESS {
        next!(clReleaseEvent(marker));
    } else {
        put(event, marker);
    }
    status
}

/// Waits for `marker`, and returns whether it has ended. If the program has user events, this gives up after
/// a while, because the marker may depend on one that the program will set only after this call.
fn wait_for_marker(queue: Handle, marker: Handle) -> bool {
    let (has_user_events, start) = (ledger().has_user_events, Instant::now());
    next!(clFlush(queue));
    while has_user_events && !commands::has_ended(marker) {
        if start.elapsed() > PATIENCE {
            return false;
        }
        std::thread::sleep(Duration::from_micros(100));
    }
    next!(clWaitForEvents(1, &marker));
    true
}
