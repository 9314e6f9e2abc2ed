//! `cl_khr_gl_sharing` by copying: a shared object is a plain one, which is downloaded from
//! OpenGL by each acquire and uploaded by each release.

use std::ffi::c_char;
use std::num::NonZeroU32;
use std::ptr::{null, null_mut};

use glow::{COPY_WRITE_BUFFER, HasContext, TEXTURE_2D};
use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::*;

use crate::ledger::{created, fail, ledger};
use crate::objects::count_event;
use crate::opengl::{current, has_current_context, with_gl, with_texture};
use crate::{Handle, Quirk, next, plays, put};

pub fn install(table: &mut cl_icd_dispatch) {
    table.clCreateContext = Some(create_context);
    table.clCreateFromGLTexture = Some(from_texture);
    table.clCreateFromGLBuffer = Some(from_buffer);
    table.clEnqueueAcquireGLObjects = Some(transfer::<true, false>);
    table.clEnqueueReleaseGLObjects = Some(transfer::<false, false>);
}

/// A texture's internal format, its channels and type in memory, the same in OpenCL, and a pixel's bytes.
type Format = (u32, [u32; 2], [u32; 2], usize);

pub const FORMATS: [Format; 5] = [
    (glow::RGBA8, [glow::RGBA, glow::UNSIGNED_BYTE], [CL_RGBA, CL_UNORM_INT8], 4),
    (glow::RGBA8UI, [glow::RGBA_INTEGER, glow::UNSIGNED_BYTE], [CL_RGBA, CL_UNSIGNED_INT8], 4),
    (glow::RGBA16F, [glow::RGBA, glow::HALF_FLOAT], [CL_RGBA, CL_HALF_FLOAT], 8),
    (glow::RGBA32F, [glow::RGBA, glow::FLOAT], [CL_RGBA, CL_FLOAT], 16),
    (glow::R32F, [glow::RED, glow::FLOAT], [CL_R, CL_FLOAT], 4),
];

#[derive(Clone, Copy)]
pub enum Object {
    Texture(glow::Texture, [i32; 2], Format),
    Buffer(glow::Buffer, usize),
}

pub struct Shared {
    object: Object,
    pub acquired: bool,
    /// The layer's memory object, if this is external memory.
    external: Option<u32>,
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

pub fn share(context: Handle, memory: Handle, object: Object, external: Option<u32>) -> Handle {
    if external.is_none() && !ledger().gl_contexts.contains(&(context as usize)) {
        fail("the OpenCL context was not made from an OpenGL context");
    }
    ledger().shared.insert(memory as usize, Shared { object, acquired: false, external });
    created("shared object", object.bytes(), memory)
}

fn name(number: u32) -> NonZeroU32 {
    NonZeroU32::new(number).unwrap_or_else(|| fail("object 0 cannot be shared"))
}

extern "C" fn from_texture(
    context: Handle,
    flags: u64,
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
    match FORMATS.into_iter().find(|format| format.0 == internal as u32) {
        _ if plays(Quirk::Crash) => std::process::abort(),
        _ if plays(Quirk::Hang) => std::thread::sleep(std::time::Duration::from_secs(600)),
        _ if plays(Quirk::Error) || (plays(Quirk::GlxOnly) && current(CL_GLX_DISPLAY_KHR) == 0) => {
            put(status, -9999)
        }
        _ if !complete => put(status, CL_INVALID_GL_OBJECT),
        None => put(status, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR),
        Some(format) => {
            let channels =
                cl_image_format { image_channel_order: format.2[0], image_channel_data_type: format.2[1] };
            // SAFETY: zeros are the description's defaults.
            let mut shape: cl_image_desc = unsafe { std::mem::zeroed() };
            (shape.image_type, shape.image_width, shape.image_height) =
                (CL_MEM_OBJECT_IMAGE2D, width as usize, height as usize);
            let image = next!(clCreateImage(context, flags, &channels, &shape, null_mut(), status));
            return share(context, image, Object::Texture(texture, [width, height], format), None);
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
        Object::Buffer(buffer, size),
        None,
    )
}

pub extern "C" fn transfer<const ACQUIRE: bool, const EXTERNAL: bool>(
    queue: Handle,
    count: u32,
    objects: *const Handle,
    waits: u32,
    list: *const Handle,
    event: *mut Handle,
) -> i32 {
    if ACQUIRE && !EXTERNAL && plays(Quirk::FailsLater) && ledger().acquires >= 3 {
        return CL_OUT_OF_RESOURCES;
    }
    ledger().acquires += u64::from(ACQUIRE);
    let status = next!(clEnqueueMarkerWithWaitList(queue, waits, list, event));
    // SAFETY: there are `count` objects.
    for &memory in unsafe { std::slice::from_raw_parts(objects, count as usize) } {
        let object = match ledger().shared.get_mut(&(memory as usize)) {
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
                shared.object
            }
        };
        let scramble = plays(if EXTERNAL { Quirk::ExternalScramble } else { Quirk::Scramble });
        let update = move || object.update(queue, memory, ACQUIRE, scramble);
        if !ACQUIRE && plays(Quirk::Late) { crate::late::put_off(queue, event, update) } else { update() }
    }
    count_event(status, event)
}

#[rustfmt::skip] // One call to a line, however many arguments C gives it.
impl Object {
    fn bytes(self) -> usize {
        match self {
            Self::Texture(_, [width, height], format) => format.3 * (width * height) as usize,
            Self::Buffer(_, size) => size,
        }
    }

    /// Moves the contents to the side that now holds them. OpenGL is left with magenta meanwhile.
    fn update(self, queue: Handle, memory: Handle, acquired: bool, scramble: bool) {
        let mut bytes = vec![0_u8; self.bytes()];
        if acquired {
            self.download(&mut bytes);
        }
        self.exchange(queue, memory, &mut bytes, acquired);
        if acquired {
            bytes.iter_mut().zip([255, 0, 255, 255].into_iter().cycle()).for_each(|(byte, magenta)| *byte = magenta);
        }
        if scramble {
            bytes.rotate_left(4);
        }
        self.upload(&bytes);
    }

    /// Writes `bytes` to the OpenCL object, or reads them from it.
    fn exchange(self, queue: Handle, memory: Handle, bytes: &mut [u8], write: bool) {
        let (size, host, origin) = (bytes.len(), bytes.as_mut_ptr().cast(), [0; 3]);
        let region = if let Self::Texture(_, [width, height], _) = self { [width as usize, height as usize, 1] } else { origin };
        match (self, write) {
            (Self::Buffer(..), true) => next!(clEnqueueWriteBuffer(queue, memory, CL_TRUE, 0, size, host, 0, null(), null_mut())),
            (Self::Buffer(..), false) => next!(clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, size, host, 0, null(), null_mut())),
            (_, true) => next!(clEnqueueWriteImage(queue, memory, CL_TRUE, origin.as_ptr(), region.as_ptr(), 0, 0, host, 0, null(), null_mut())),
            (_, false) => next!(clEnqueueReadImage(queue, memory, CL_TRUE, origin.as_ptr(), region.as_ptr(), 0, 0, host, 0, null(), null_mut())),
        };
    }

    fn download(self, bytes: &mut [u8]) {
        match self {
            // SAFETY: a context is current, and `bytes` covers the texture.
            Self::Texture(texture, _, (_, [channels, kind], ..)) => with_texture(texture, |gl| unsafe {
                gl.get_tex_image(TEXTURE_2D, 0, channels, kind, glow::PixelPackData::Slice(Some(bytes)));
            }),
            // SAFETY: a context is current.
            Self::Buffer(buffer, _) => with_gl(|gl| unsafe {
                gl.bind_buffer(COPY_WRITE_BUFFER, Some(buffer));
                gl.get_buffer_sub_data(COPY_WRITE_BUFFER, 0, bytes);
            }),
        }
    }

    fn upload(self, bytes: &[u8]) {
        match self {
            // SAFETY: a context is current, and `bytes` covers the texture.
            Self::Texture(texture, [width, height], (_, [channels, kind], ..)) => with_texture(texture, |gl| unsafe {
                gl.tex_sub_image_2d(TEXTURE_2D, 0, 0, 0, width, height, channels, kind, glow::PixelUnpackData::Slice(Some(bytes)));
            }),
            // SAFETY: a context is current.
            Self::Buffer(buffer, _) => with_gl(|gl| unsafe {
                gl.bind_buffer(COPY_WRITE_BUFFER, Some(buffer));
                gl.buffer_sub_data_u8_slice(COPY_WRITE_BUFFER, 0, bytes);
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
        if let Some(memory) = self.external {
            return crate::external::delete(self.object, memory);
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
