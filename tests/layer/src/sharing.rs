//! `cl_khr_gl_sharing` by copying: a shared object is a plain one, uploaded on each release.

use std::ffi::{CStr, c_char};
use std::num::NonZeroU32;
use std::ptr::{null, null_mut};

use glow::{COPY_WRITE_BUFFER, HasContext, TEXTURE_2D};
use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::*;

use crate::ledger::{created, fail, ledger};
use crate::objects::count_event;
use crate::{DRIVER, Driver, Handle, next, put};

pub fn install(table: &mut cl_icd_dispatch) {
    table.clCreateContext = Some(create_context);
    table.clCreateFromGLTexture = Some(from_texture);
    table.clCreateFromGLBuffer = Some(from_buffer);
    table.clEnqueueAcquireGLObjects = Some(transfer::<true>);
    table.clEnqueueReleaseGLObjects = Some(transfer::<false>);
}

#[derive(Clone, Copy)]
enum Object {
    /// With its size, and the format of its pixels in memory.
    Texture(glow::Texture, [i32; 2], u32),
    Buffer(glow::Buffer, usize),
}

pub struct Shared {
    object: Object,
    pub acquired: bool,
}

/// A function of GLX or EGL, whichever is loaded.
fn symbol(library: &CStr, name: &CStr) -> Handle {
    // SAFETY: both are C strings, and nothing new is loaded.
    unsafe {
        let library = libc::dlopen(library.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD);
        if library.is_null() { library } else { libc::dlsym(library, name.as_ptr()) }
    }
}

/// The current context's handle, if it is one of this binding.
fn current(display_key: isize) -> isize {
    let (library, name) = if display_key == CL_GLX_DISPLAY_KHR {
        (c"libGL.so.1", c"glXGetCurrentContext")
    } else {
        (c"libEGL.so.1", c"eglGetCurrentContext")
    };
    // SAFETY: both functions take nothing and return a handle.
    unsafe { std::mem::transmute::<Handle, Option<extern "C" fn() -> isize>>(symbol(library, name)) }
        .map_or(0, |current| current())
}

fn has_current_context() -> bool {
    current(CL_GLX_DISPLAY_KHR) != 0 || current(CL_EGL_DISPLAY_KHR) != 0
}

/// Runs `calls` with OpenGL.
fn with_gl<T>(calls: impl FnOnce(&glow::Context) -> T) -> T {
    thread_local! {
        // SAFETY: a context is current, and both lookups take a name and return an address.
        static GL: &'static glow::Context = unsafe {
            let lookups = [symbol(c"libGL.so.1", c"glXGetProcAddress"), symbol(c"libEGL.so.1", c"eglGetProcAddress")];
            let lookup = lookups[usize::from(current(CL_GLX_DISPLAY_KHR) == 0)];
            let lookup = std::mem::transmute::<Handle, extern "C" fn(*const c_char) -> Handle>(lookup);
            Box::leak(Box::new(glow::Context::from_loader_function_cstr(|name| lookup(name.as_ptr()))))
        };
    }
    if !has_current_context() {
        fail("no OpenGL context is current");
    }
    GL.with(|gl| calls(gl))
}

/// Returns the platform, and whether the list names an OpenGL context, which must be current.
pub fn check_properties(properties: *const isize) -> (isize, bool) {
    // SAFETY: the list is of pairs, and ends in zero.
    let pairs: Vec<[isize; 2]> = unsafe {
        (0..)
            .step_by(2)
            .take_while(|&at| *properties.add(at) != 0)
            .map(|at| [*properties.add(at), *properties.add(at + 1)])
            .collect()
    };
    let value = |key: isize| pairs.iter().find(|pair| pair[0] == key).map(|pair| pair[1]);
    let platform = value(CL_CONTEXT_PLATFORM).unwrap_or_else(|| fail("the properties name no platform"));
    let Some(context) = value(CL_GL_CONTEXT_KHR) else { return (platform, false) };
    match [CL_GLX_DISPLAY_KHR, CL_EGL_DISPLAY_KHR]
        .into_iter()
        .filter(|&key| value(key).is_some())
        .collect::<Vec<isize>>()[..]
    {
        [key] if current(key) == context => (platform, true),
        [_] => fail("the properties' OpenGL context is not the current one of their binding"),
        _ => fail("the properties need exactly one display key"),
    }
}

/// Only the main thread can tell: no OpenGL context is ever current on a worker.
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
    ledger().gl_contexts.extend(shares.then_some(context as usize));
    context
}

fn share(context: Handle, memory: Handle, bytes: usize, object: Object) -> Handle {
    if !ledger().gl_contexts.contains(&(context as usize)) {
        fail("the OpenCL context was not made from an OpenGL context");
    }
    ledger().shared.insert(memory as usize, Shared { object, acquired: false });
    created("shared object", bytes, memory)
}

fn name(number: u32) -> NonZeroU32 {
    NonZeroU32::new(number).unwrap_or_else(|| fail("object 0 cannot be shared"))
}

/// Runs `calls` with `texture` bound, and leaves OpenGL's state as it was.
fn with_texture<T>(texture: glow::Texture, calls: impl FnOnce(&glow::Context) -> T) -> T {
    // SAFETY: a context is current.
    with_gl(|gl| unsafe {
        let before = gl.get_parameter_texture(glow::TEXTURE_BINDING_2D);
        gl.bind_texture(TEXTURE_2D, Some(texture));
        let result = calls(gl);
        gl.bind_texture(TEXTURE_2D, before);
        result
    })
}

extern "C" fn from_texture(
    context: Handle,
    _flags: u64,
    _target: u32,
    _level: i32,
    texture: u32,
    status: *mut i32,
) -> Handle {
    let texture = glow::NativeTexture(name(texture));
    // SAFETY: a context is current, and the texture is bound.
    let ([width, height, internal], filter) = with_texture(texture, |gl| unsafe {
        let facts = [glow::TEXTURE_WIDTH, glow::TEXTURE_HEIGHT, glow::TEXTURE_INTERNAL_FORMAT];
        (
            facts.map(|fact| gl.get_tex_level_parameter_i32(TEXTURE_2D, 0, fact)),
            gl.get_tex_parameter_i32(TEXTURE_2D, glow::TEXTURE_MIN_FILTER) as u32,
        )
    });
    let unsigned = internal as u32 == glow::RGBA8UI;
    let complete = width > 0 && (filter == glow::NEAREST || (filter == glow::LINEAR && !unsigned));
    match *DRIVER {
        Driver::Crash => std::process::abort(),
        Driver::Hang => std::thread::sleep(std::time::Duration::from_secs(600)),
        Driver::Error | Driver::BadPinning | Driver::NoReads | Driver::Serial => put(status, -9999),
        Driver::GlxOnly if current(CL_GLX_DISPLAY_KHR) == 0 => put(status, -9999),
        _ if !complete => put(status, CL_INVALID_GL_OBJECT),
        _ => {
            let format = cl_image_format {
                image_channel_order: CL_RGBA,
                image_channel_data_type: if unsigned { CL_UNSIGNED_INT8 } else { CL_UNORM_INT8 },
            };
            // SAFETY: zeros are the description's defaults.
            let mut shape: cl_image_desc = unsafe { std::mem::zeroed() };
            (shape.image_type, shape.image_width, shape.image_height) =
                (CL_MEM_OBJECT_IMAGE2D, width as usize, height as usize);
            let image = next!(clCreateImage(context, CL_MEM_READ_WRITE, &format, &shape, null_mut(), status));
            let layout = if unsigned { glow::RGBA_INTEGER } else { glow::RGBA };
            return share(
                context,
                image,
                4 * (width * height) as usize,
                Object::Texture(texture, [width, height], layout),
            );
        }
    }
    null_mut()
}

extern "C" fn from_buffer(context: Handle, _flags: u64, buffer: u32, status: *mut i32) -> Handle {
    let buffer = glow::NativeBuffer(name(buffer));
    // SAFETY: a context is current, and the product does not use this binding point.
    let size = with_gl(|gl| unsafe {
        gl.bind_buffer(COPY_WRITE_BUFFER, Some(buffer));
        gl.get_buffer_parameter_i32(COPY_WRITE_BUFFER, glow::BUFFER_SIZE) as usize
    });
    share(
        context,
        next!(clCreateBuffer(context, CL_MEM_READ_WRITE, size, null_mut(), status)),
        size,
        Object::Buffer(buffer, size),
    )
}

extern "C" fn transfer<const ACQUIRE: bool>(
    queue: Handle,
    count: u32,
    objects: *const Handle,
    waits: u32,
    list: *const Handle,
    event: *mut Handle,
) -> i32 {
    // SAFETY: there are `count` objects.
    for &memory in unsafe { std::slice::from_raw_parts(objects, count as usize) } {
        let object = match ledger().shared.get_mut(&(memory as usize)) {
            None => fail("an object that is not shared was acquired or released"),
            Some(shared) if shared.acquired == ACQUIRE => fail(if ACQUIRE {
                "an object was acquired twice"
            } else {
                "an object was released without being acquired"
            }),
            Some(shared) => {
                shared.acquired = ACQUIRE;
                shared.object
            }
        };
        ledger().acquires += u64::from(ACQUIRE);
        object.update(queue, memory, ACQUIRE);
    }
    let status = next!(clEnqueueMarkerWithWaitList(queue, waits, list, event));
    count_event(status, event)
}

impl Object {
    /// Gives OpenGL the contents of `memory` or, while OpenCL holds it, magenta.
    fn update(self, queue: Handle, memory: Handle, held: bool) {
        let size = match self {
            Self::Texture(_, [width, height], _) => 4 * (width * height) as usize,
            Self::Buffer(_, size) => size,
        };
        let mut bytes = [255, 0, 255, 255].repeat(size.div_ceil(4));
        let host = bytes.as_mut_ptr().cast();
        match self {
            _ if held => CL_SUCCESS,
            Self::Buffer(..) => {
                next!(clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, size, host, 0, null(), null_mut()))
            }
            Self::Texture(_, [width, height], _) => {
                let region = [width as usize, height as usize, 1];
                next!(clEnqueueReadImage(
                    queue,
                    memory,
                    CL_TRUE,
                    [0; 3].as_ptr(),
                    region.as_ptr(),
                    0,
                    0,
                    host,
                    0,
                    null(),
                    null_mut()
                ))
            }
        };
        if *DRIVER == Driver::Scramble {
            bytes.rotate_left(4);
        }
        match self {
            // SAFETY: a context is current, and `bytes` covers the texture.
            Self::Texture(texture, [width, height], layout) => with_texture(texture, |gl| unsafe {
                gl.tex_sub_image_2d(
                    TEXTURE_2D,
                    0,
                    0,
                    0,
                    width,
                    height,
                    layout,
                    glow::UNSIGNED_BYTE,
                    glow::PixelUnpackData::Slice(Some(&bytes)),
                );
            }),
            // SAFETY: a context is current.
            Self::Buffer(buffer, _) => with_gl(|gl| unsafe {
                gl.bind_buffer(COPY_WRITE_BUFFER, Some(buffer));
                gl.buffer_sub_data_u8_slice(COPY_WRITE_BUFFER, 0, &bytes[..size]);
            }),
        }
    }
}

impl Shared {
    /// The OpenCL object must go first, and not while it is acquired.
    pub fn check_release(&self) {
        if self.acquired {
            fail("a shared object was freed while acquired");
        }
        // SAFETY: a context is current.
        let alive = with_gl(|gl| unsafe {
            match self.object {
                Object::Texture(texture, ..) => gl.is_texture(texture),
                Object::Buffer(buffer, _) => gl.is_buffer(buffer),
            }
        });
        if !alive {
            fail("the OpenGL object was deleted before the OpenCL object");
        }
    }
}
