//! The whole technique from top to bottom, on cl3, glutin, glow and winit alone.
//!
//! An OpenCL kernel writes the texture that OpenGL shows, with no copy. Open a
//! window, and make an OpenCL context from its OpenGL context. Then
//! 1. create an OpenCL image from the texture, once; and for each frame
//! 2. let OpenGL finish,
//! 3. acquire the image,
//! 4. run the kernel,
//! 5. release the image, and draw.
//!
//! `five_steps.c` and `five_steps.py` are the same program, step for step.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};

use cl3::{command_queue::*, context::*, event::*, gl::*, kernel::*, memory::*, program::*};
use cl3::{device::get_device_ids, ext as sys, platform::get_platform_ids};
use glow::{COLOR_BUFFER_BIT, HasContext, NEAREST, READ_FRAMEBUFFER, TEXTURE_2D};
use glutin::context::{AsRawContext, ContextAttributesBuilder, PossiblyCurrentContext, RawContext};
use glutin::display::{AsRawDisplay, GetGlDisplay, RawDisplay};
use glutin::prelude::*;
use glutin_winit::{DisplayBuilder, GlWindow};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::platform::pump_events::{EventLoopExtPumpEvents, PumpStatus};
use winit::raw_window_handle::HasWindowHandle;
use winit::window::{Window, WindowId};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const W: i32 = 1280;
const H: i32 = 720;

#[rustfmt::skip] // Short lines, for a projector.
fn run() -> Result<()> {
// SAFETY: the window outlives its OpenGL context, which is current for every call.
// Each OpenCL call gets handles that were made here, and lists that outlive it.
unsafe {
    // A window, with an OpenGL context.
    let mut events = EventLoop::new()?;
    let size = winit::dpi::PhysicalSize::new(W, H);
    let wanted = Window::default_attributes().with_inner_size(size);
    let (window, config) = DisplayBuilder::new()
        .with_window_attributes(Some(wanted.with_title("Five steps")))
        .build(&events, Default::default(), |all| {
            all.min_by_key(GlConfig::num_samples).expect("there is one")
        })?;
    let (window, display) = (window.ok_or("no window")?, config.display());
    let wanted = window.build_surface_attributes(Default::default())?;
    let surface = display.create_window_surface(&config, &wanted)?;
    let handle = window.window_handle()?.as_raw();
    let wanted = ContextAttributesBuilder::new().build(Some(handle));
    let opengl = display.create_context(&config, &wanted)?.make_current(&surface)?;
    let gl = glow::Context::from_loader_function_cstr(|name| {
        display.get_proc_address(name)
    });

    // A texture. It must be complete: one level, and no mipmap filter.
    let texture = gl.create_texture()?;
    gl.bind_texture(TEXTURE_2D, Some(texture));
    gl.tex_parameter_i32(TEXTURE_2D, glow::TEXTURE_MIN_FILTER, NEAREST as i32);
    gl.tex_image_2d(TEXTURE_2D, 0, glow::RGBA8 as i32, W, H, 0, glow::RGBA,
                    glow::UNSIGNED_BYTE, glow::PixelUnpackData::Slice(None));

    // Drawing will be a blit from a framebuffer, which needs no shaders.
    gl.bind_framebuffer(READ_FRAMEBUFFER, Some(gl.create_framebuffer()?));
    gl.framebuffer_texture_2d(READ_FRAMEBUFFER, glow::COLOR_ATTACHMENT0,
                              TEXTURE_2D, Some(texture), 0);

    // An OpenCL context that is made from the OpenGL one.
    let (platform, device) = first_device()?;
    let (gl_context, display_key, gl_display) = handles(&opengl)?;
    let properties = [
        sys::CL_GL_CONTEXT_KHR,   gl_context,
        display_key,              gl_display,
        sys::CL_CONTEXT_PLATFORM, platform as isize,
        0,
    ];
    let context = create_context(&[device], properties.as_ptr(), None, null_mut())
        .map_err(cannot_share("clCreateContext"))?;
    let queue = create_command_queue(context, device, 0).map_err(failed)?;

    // The kernel. If it has a mistake, the compiler's log says where.
    let source = include_str!("mandelbrot.cl");
    let program = create_program_with_source(context, &[source]).map_err(failed)?;
    if build_program(program, &[device], c"", None, null_mut()).is_err() {
        let log = get_program_build_data(program, device, sys::CL_PROGRAM_BUILD_LOG);
        let log = String::from_utf8_lossy(&log.map_err(failed)?).replace('\0', "");
        return Err(format!("The kernel did not build:\n{log}").into());
    }
    let kernel = create_kernel(program, c"mandelbrot").map_err(failed)?;

    // STEP 1: a second name, in OpenCL, for the texture's memory.
    gl.finish();
    let image = create_from_gl_texture(
        context, sys::CL_MEM_READ_WRITE, TEXTURE_2D, 0, texture.0.get(),
    ).map_err(cannot_share("clCreateFromGLTexture"))?;

    let (start, grid) = (Instant::now(), [W as usize, H as usize]);
    while is_open(&mut events) {
        // STEP 2: OpenGL must be done with the texture before it changes hands.
        gl.finish();

        // STEP 3: OpenCL takes it.
        sent(enqueue_acquire_gl_objects(queue, 1, &image, 0, null()))?;

        // STEP 4: the kernel writes straight into the texture.
        set_argument(kernel, 0, &image)?;
        set_argument(kernel, 1, &start.elapsed().as_secs_f32())?;
        sent(enqueue_nd_range_kernel(
            queue, kernel, 2, null(), grid.as_ptr(), null(), 0, null(),
        ))?;

        // STEP 5: OpenCL gives it back and finishes. Only then does OpenGL draw.
        sent(enqueue_release_gl_objects(queue, 1, &image, 0, null()))?;
        finish(queue).map_err(failed)?;
        gl.blit_framebuffer(0, 0, W, H, 0, H, W, 0, COLOR_BUFFER_BIT, NEAREST);
        surface.swap_buffers(&opengl)?;
    }

    // OpenCL's objects must be freed before the OpenGL context.
    release_kernel(kernel).map_err(failed)?;
    release_program(program).map_err(failed)?;
    release_mem_object(image).map_err(failed)?;
    release_command_queue(queue).map_err(failed)?;
    release_context(context).map_err(failed)?;
    Ok(())
}}

fn main() {
    if let Err(error) = run() {
        eprintln!("{error}");
        // A machine that cannot share is no fault of the program's.
        if !error.to_string().contains("cannot share") {
            std::process::exit(1);
        }
    }
}

/// The platform and the handle of the first GPU, or else of the first device of any kind.
fn first_device() -> Result<(*mut c_void, *mut c_void)> {
    for kind in [sys::CL_DEVICE_TYPE_GPU, sys::CL_DEVICE_TYPE_ALL] {
        for platform in get_platform_ids().unwrap_or_default() {
            if let Some(&device) = get_device_ids(platform, kind).unwrap_or_default().first() {
                return Ok((platform, device));
            }
        }
    }
    Err("This machine cannot share: it has no OpenCL device".into())
}

/// The OpenGL context, the key for its kind of display, and that display.
fn handles(opengl: &PossiblyCurrentContext) -> Result<(isize, isize, isize)> {
    #[cfg(windows)]
    #[link(name = "opengl32")]
    unsafe extern "system" {
        safe fn wglGetCurrentDC() -> isize;
    }
    // Mesa, Intel and ROCm look for OpenGL's functions among the global symbols.
    #[cfg(target_os = "linux")]
    for name in ["libGL.so.1", "libEGL.so.1"] {
        use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_LAZY};
        // SAFETY: these are the system's OpenGL libraries, and they stay open.
        std::mem::forget(unsafe { Library::open(Some(name), RTLD_GLOBAL | RTLD_LAZY) });
    }
    let raw: (RawContext, RawDisplay) = (opengl.raw_context(), opengl.display().raw_display());
    match raw {
        #[cfg(target_os = "linux")]
        (RawContext::Glx(gl), RawDisplay::Glx(x)) => Ok((gl as _, sys::CL_GLX_DISPLAY_KHR, x as _)),
        #[cfg(target_os = "linux")]
        (RawContext::Egl(gl), RawDisplay::Egl(e)) => Ok((gl as _, sys::CL_EGL_DISPLAY_KHR, e as _)),
        #[cfg(windows)]
        (RawContext::Wgl(gl), _) => Ok((gl as _, sys::CL_WGL_HDC_KHR, wglGetCurrentDC())),
        _ => Err("This example cannot share here: for macOS, see src/gl/current/cgl.rs".into()),
    }
}

fn set_argument<T>(kernel: *mut c_void, index: u32, value: &T) -> Result<()> {
    // SAFETY: the driver copies the value during the call.
    let set = unsafe { set_kernel_arg(kernel, index, size_of::<T>(), (&raw const *value).cast()) };
    Ok(set.map_err(failed)?)
}

/// Checks that a command was queued, and releases the event that cl3 returns for every command.
fn sent(event: std::result::Result<*mut c_void, i32>) -> Result<()> {
    // SAFETY: the event is new, and is released once.
    Ok(event.and_then(|event| unsafe { release_event(event) }).map_err(failed)?)
}

fn failed(code: i32) -> String {
    format!("OpenCL returned {code} ({})", cl3::error_codes::error_text(code))
}

fn cannot_share(call: &str) -> impl Fn(i32) -> String {
    move |code| format!("This machine cannot share: {call} returned {code}")
}

/// Takes the window's events. Closing it or pressing Esc ends the program.
fn is_open(events: &mut EventLoop<()>) -> bool {
    struct Quitter;
    impl winit::application::ApplicationHandler for Quitter {
        fn resumed(&mut self, _: &ActiveEventLoop) {}

        fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
            match event {
                WindowEvent::KeyboardInput { event, .. }
                    if event.logical_key == winit::keyboard::NamedKey::Escape =>
                {
                    events.exit()
                }
                WindowEvent::CloseRequested => events.exit(),
                _ => {}
            }
        }
    }
    matches!(events.pump_app_events(Some(Duration::ZERO), &mut Quitter), PumpStatus::Continue)
}
