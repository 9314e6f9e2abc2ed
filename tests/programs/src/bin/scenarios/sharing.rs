//! Sharing by hand.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::null_mut;

use cardioid::gl::{self, Format};
use cardioid::interop::{Sharing, context_properties};
use cardioid::{Result, cl};
use glow::HasContext;

use crate::{kernel, refuses};

const SIZE: [u32; 2] = [3, 2];
const RED: &str = "kernel void k(write_only image2d_t out, uint delay) {
    for (volatile uint n = 0; n < delay; n++);
    write_imagef(out, (int2)(get_global_id(0), get_global_id(1)), (float4)(1, 0, 0, 1));
}";

fn open() -> Result<(gl::Context, Sharing)> {
    let gl = gl::Context::hidden()?;
    Sharing::new(&gl).map(|sharing| (gl, sharing))
}

pub fn group() -> Result<()> {
    let (gl, sharing) = open()?;
    let source = "kernel void k(read_only image2d_t in, write_only image2d_t out, global float *reds) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        write_imagef(out, at, read_imagef(in, at).zyxw);
        reds[3 * at.y + at.x] = read_imagef(in, at).x;
    }";
    let kernel = kernel(sharing.context(), source)?;
    let (mut from, mut to) = (sharing.texture(SIZE, Format::Rgba8)?, sharing.texture(SIZE, Format::Rgba8)?);
    let mut reds = sharing.buffer(24)?;
    from.gl().upload(&[[255, 7, 0, 255]; 6])?;
    sharing.with_acquired(([&mut from, &mut to], &mut reds), |([from, to], reds)| {
        sharing.queue().launch(&kernel, &[from, to, reds], SIZE, None)
    })?;
    let (floats, mut seen) = (gl::Texture::new(&gl, SIZE, Format::R32F)?, [0.0_f32; 6]);
    floats.copy_from(reds.gl())?;
    floats.read(&mut seen)?;
    assert_eq!((to.gl().download(), seen), (vec![[0, 7, 255, 255]; 6], [1.0; 6]));
    refuses(Sharing::new(&gl)?.with_acquired(&mut to, |_| Ok(())), "must come from the sharing");
    Ok(())
}

pub fn second_queue() -> Result<()> {
    let (_gl, sharing) = open()?;
    let (red, second) = (kernel(sharing.context(), RED)?, cl::Queue::new(sharing.context())?);
    let mut shared = sharing.texture(SIZE, Format::Rgba8)?;
    let image = shared.acquire()?;
    let launch = second.launch(&red, &[&*image, &20_000_000_u32], SIZE, None)?;
    assert!(launch.is_finished()?, "the release could overtake the kernel");
    image.release()?;
    assert_eq!(shared.gl().download(), [[255, 0, 0, 255]; 6]);
    Ok(())
}

pub fn resize() -> Result<()> {
    let (_gl, sharing) = open()?;
    let (red, mut shared) = (kernel(sharing.context(), RED)?, sharing.texture([9, 9], Format::Rgba16F)?);
    shared.resize(SIZE)?;
    sharing.queue().launch(&red, &[&*shared.acquire()?, &0_u32], SIZE, None)?;
    // Neither the same size nor a failure loses the picture.
    shared.resize(SIZE)?;
    refuses(shared.resize([0, 4]), "0x4");
    assert_eq!((shared.gl().format(), shared.gl().download()), (Format::Rgba16F, vec![[255, 0, 0, 255]; 6]));
    Ok(())
}

/// The layer ends the process if the OpenCL context is released with no OpenGL context left.
pub fn drop_order() -> Result<()> {
    let (gl, sharing) = open()?;
    let buffer = cl::Buffer::new(sharing.context(), 4)?;
    drop((sharing, gl));
    drop(buffer);
    Ok(())
}

pub fn foreign() -> Result<()> {
    let (owner, device) = (gl::Context::hidden()?, cl::Device::all()?.remove(0));
    let api = owner.api().clone();
    // SAFETY: `owner` outlives all that is made here, each handle is live where it is used, and the
    // GLX functions have these signatures.
    unsafe {
        let glx = libloading::Library::new("libGL.so.1").unwrap();
        let address = glx.get::<extern "C" fn(*const c_char) -> *const c_void>(b"glXGetProcAddress").unwrap();
        let gl = gl::Context::from_current(|name: &CStr| address(name.as_ptr()))?;

        let properties = context_properties(&gl, &device)?;
        let context =
            cl3::context::create_context(&[device.as_raw()], properties.as_ptr(), None, null_mut()).unwrap();
        let raw_queue = cl3::command_queue::create_command_queue(context, device.as_raw(), 0).unwrap();
        let queue = cl::Queue::from_raw(raw_queue)?;
        cl3::command_queue::release_command_queue(raw_queue)
            .and(cl3::context::release_context(context))
            .unwrap();
        assert_eq!(
            (queue.as_raw(), queue.context().as_raw(), queue.context().device()),
            (raw_queue, context, &device)
        );

        let (theirs, their_buffer) =
            (gl::Texture::new(&owner, SIZE, Format::Rgba32F)?, gl::Buffer::new(&owner, 48)?);
        let sharing = Sharing::from_queue(&gl, &queue);
        let mut shared = sharing.share_texture(gl::Texture::from_name(&gl, theirs.name())?)?;
        assert_eq!(sharing.share_buffer(gl::Buffer::from_name(&gl, their_buffer.name())?)?.gl().size(), 48);
        let red = kernel(queue.context(), RED)?;
        queue.launch(
            &cl::Kernel::from_raw(queue.context(), red.as_raw())?,
            &[&*shared.acquire()?, &0_u32],
            SIZE,
            None,
        )?;
        let image = cl::Image::from_raw(queue.context(), shared.as_raw())?;
        assert_eq!((image.size(), image.format()), (SIZE, Format::Rgba32F));
        refuses(cl::Buffer::from_raw(queue.context(), image.as_raw()), "not a buffer");
        drop((image, shared));
        // Their texture is still there, and a row length that they left does not lead a read astray.
        api.pixel_store_i32(glow::PACK_ROW_LENGTH, 1000);
        assert_eq!(theirs.download(), [[255, 0, 0, 255]; 6]);
        assert!(api.is_buffer(glow::NativeBuffer(their_buffer.name())));

        let display = glx.get::<extern "C" fn() -> *mut c_void>(b"glXGetCurrentDisplay").unwrap()();
        let mine = gl::Texture::new(&gl, SIZE, Format::Rgba8)?;
        glx.get::<extern "C" fn(*mut c_void, usize, usize) -> i32>(b"glXMakeCurrent").unwrap()(display, 0, 0);
        refuses(mine.upload(&[[0; 4]; 6]), "not current");
        refuses(gl::Context::from_current(|_| std::ptr::null()), "no OpenGL context is current");
        // A call that returns nothing leaves its failure for the next that can report it.
        mine.draw();
        owner.make_current()?;
        refuses(gl.make_current(), "not current");
        gl.make_current()
    }
}

/// Looks for Mesa's function as ROCm does.
pub fn mesa_symbols() -> Result<()> {
    unsafe extern "C" {
        fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void;
    }
    let _open = open()?;
    // SAFETY: the name is a C string, and a null library stands for all global ones.
    assert!(!unsafe { dlsym(null_mut(), c"MesaGLInteropGLXQueryDeviceInfo".as_ptr()) }.is_null());
    Ok(())
}

pub fn failed_import() -> Result<()> {
    let queue = cl::Queue::new(&cl::Context::new(&cl::Device::all()?[0])?)?;
    let sharing = Sharing::external(&gl::Context::hidden()?, &queue)?;
    let descriptors_after_a_failure = || {
        refuses(sharing.buffer(64), "clCreateBufferWithProperties");
        std::fs::read_dir("/proc/self/fd").expect("this runs on Linux").count()
    };
    assert_eq!(descriptors_after_a_failure(), descriptors_after_a_failure());
    Ok(())
}
