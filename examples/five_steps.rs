//! The whole technique in one file, on cl3, glutin, glow and winit alone.
//!
//! **Purpose:** an OpenCL kernel writes the texture that OpenGL shows, with no copy.
//!
//! **Flow:** open a window and make an OpenCL context from its OpenGL context. Then
//! 1. create an OpenCL image from the texture, once; and for each frame
//! 2. let OpenGL finish,
//! 3. acquire the image,
//! 4. run the kernel,
//! 5. release the image, and draw.
//!
//! **Calls:** `clCreateContext` with `CL_GL_CONTEXT_KHR`, `clCreateFromGLTexture`, `glFinish`,
//! `clEnqueueAcquireGLObjects`, `clEnqueueNDRangeKernel`, `clEnqueueReleaseGLObjects`, `clFinish`.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::time::Instant;

use cl3::command_queue::{create_command_queue, enqueue_nd_range_kernel, finish, release_command_queue};
use cl3::gl::{create_from_gl_texture, enqueue_acquire_gl_objects, enqueue_release_gl_objects};
use cl3::{context, event, ext::*, kernel, memory, program};
use glow::{HasContext, READ_FRAMEBUFFER, TEXTURE_2D};
use glutin::context::{AsRawContext, ContextAttributesBuilder, PossiblyCurrentContext};
use glutin::display::{AsRawDisplay, GetGlDisplay};
use glutin::prelude::*;
use glutin::surface::{Surface, WindowSurface};
use glutin_winit::{DisplayBuilder, GlWindow};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::NamedKey;
use winit::raw_window_handle::HasWindowHandle;
use winit::window::{Window, WindowId};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const WIDTH: i32 = 1280;
const HEIGHT: i32 = 720;

/// Names the call behind an OpenCL error code.
fn failed(call: &str) -> impl Fn(i32) -> String {
    move |code| format!("{call} returned {code}")
}

struct Demo {
    cl: *mut c_void,
    queue: *mut c_void,
    kernel: *mut c_void,
    image: *mut c_void,
    start: Instant,
    gl: glow::Context,
    gl_context: PossiblyCurrentContext,
    surface: Surface<WindowSurface>,
    window: Window,
}

/// The two properties that name the current OpenGL context to OpenCL.
fn gl_properties(context: &PossiblyCurrentContext) -> Result<[isize; 4]> {
    use glutin::{context::RawContext, display::RawDisplay};
    #[cfg(windows)]
    #[link(name = "opengl32")]
    unsafe extern "system" {
        safe fn wglGetCurrentDC() -> isize;
    }
    match (context.raw_context(), context.display().raw_display()) {
        #[cfg(target_os = "linux")]
        (RawContext::Glx(gl), RawDisplay::Glx(x)) => {
            Ok([CL_GL_CONTEXT_KHR, gl as isize, CL_GLX_DISPLAY_KHR, x as isize])
        }
        #[cfg(not(target_os = "macos"))]
        (RawContext::Egl(gl), RawDisplay::Egl(egl)) => {
            Ok([CL_GL_CONTEXT_KHR, gl as isize, CL_EGL_DISPLAY_KHR, egl as isize])
        }
        #[cfg(windows)]
        (RawContext::Wgl(gl), _) => Ok([CL_GL_CONTEXT_KHR, gl as isize, CL_WGL_HDC_KHR, wglGetCurrentDC()]),
        other => Err::<_, (RawContext, RawDisplay)>(other)
            .map_err(|_| "for macOS, see src/interop/platform/cgl.rs".into()),
    }
}

#[rustfmt::skip] // One call to a line, however many arguments C gives it.
impl Demo {
    fn new(event_loop: &ActiveEventLoop) -> Result<Self> {
        let size = winit::dpi::PhysicalSize::new(WIDTH, HEIGHT);
        let attributes = Window::default_attributes().with_title("Five steps").with_inner_size(size);
        let (window, config) = DisplayBuilder::new()
            .with_window_attributes(Some(attributes.with_resizable(false)))
            .build(event_loop, Default::default(), |configs| {
                configs.min_by_key(GlConfig::num_samples).expect("glutin finds at least one")
            })?;
        let (window, display) = (window.ok_or("no window")?, config.display());

        // SAFETY: the window outlives its surface and context, the context is current for every
        // later call, and each OpenCL call gets handles made here and lists that outlive it.
        unsafe {
            let attributes = window.build_surface_attributes(Default::default())?;
            let surface = display.create_window_surface(&config, &attributes)?;
            let attributes = ContextAttributesBuilder::new().build(Some(window.window_handle()?.as_raw()));
            let gl_context = display.create_context(&config, &attributes)?.make_current(&surface)?;
            let gl = glow::Context::from_loader_function_cstr(|name| display.get_proc_address(name));

            // The texture must be complete: one level, and a filter that needs no more.
            let (texture, empty) = (gl.create_texture()?, glow::PixelUnpackData::Slice(None));
            let (format, channels, bytes) = (glow::RGBA8 as i32, glow::RGBA, glow::UNSIGNED_BYTE);
            gl.bind_texture(TEXTURE_2D, Some(texture));
            gl.tex_parameter_i32(TEXTURE_2D, glow::TEXTURE_MIN_FILTER, glow::NEAREST as i32);
            gl.tex_image_2d(TEXTURE_2D, 0, format, WIDTH, HEIGHT, 0, channels, bytes, empty);

            // Drawing will be a blit from a framebuffer, which needs no shaders.
            gl.bind_framebuffer(READ_FRAMEBUFFER, Some(gl.create_framebuffer()?));
            gl.framebuffer_texture_2d(READ_FRAMEBUFFER, glow::COLOR_ATTACHMENT0, TEXTURE_2D, Some(texture), 0);
            gl.finish();

            // An OpenCL context on the first device that accepts the OpenGL one.
            let mut found = Err("there is no OpenCL platform".to_owned());
            for platform in cl3::platform::get_platform_ids().map_err(failed("clGetPlatformIDs"))? {
                let own = [CL_CONTEXT_PLATFORM, platform as isize, 0];
                let properties = [&gl_properties(&gl_context)?[..], &own].concat();
                for device in cl3::device::get_device_ids(platform, CL_DEVICE_TYPE_ALL).unwrap_or_default() {
                    found = found.or_else(|_| {
                        let cl = context::create_context(&[device], properties.as_ptr(), None, null_mut())
                            .map_err(failed("clCreateContext"))?;

                        // STEP 1: a second name, in OpenCL, for the texture's memory.
                        create_from_gl_texture(cl, CL_MEM_WRITE_ONLY, TEXTURE_2D, 0, texture.0.get())
                            .map(|image| (device, cl, image))
                            .map_err(failed("clCreateFromGLTexture"))
                            .inspect_err(|_| context::release_context(cl).unwrap_or_default())
                    });
                }
            }
            let (device, cl, image) = found?;

            let queue = create_command_queue(cl, device, 0).map_err(failed("clCreateCommandQueue"))?;
            let program = program::create_program_with_source(cl, &[include_str!("mandelbrot.cl")])
                .map_err(failed("clCreateProgramWithSource"))?;
            program::build_program(program, &[device], c"", None, null_mut()).map_err(failed("clBuildProgram"))?;
            let kernel = kernel::create_kernel(program, c"mandelbrot").map_err(failed("clCreateKernel"))?;
            program::release_program(program).ok();
            Ok(Self { cl, queue, kernel, image, start: Instant::now(), gl, gl_context, surface, window })
        }
    }

    fn frame(&self) -> Result<()> {
        let Self { queue, kernel, image, ref gl, .. } = *self;
        let (time, grid) = (self.start.elapsed().as_secs_f32(), [WIDTH as usize, HEIGHT as usize]);

        // SAFETY: the context is current, the handles are live, and each pointer outlives its call.
        unsafe {
            // STEP 2: OpenGL must be done with the texture before it changes hands.
            gl.finish();

            // STEP 3: OpenCL takes it. Every enqueue returns an event, which must be released.
            enqueue_acquire_gl_objects(queue, 1, &image, 0, null())
                .and_then(|done| event::release_event(done))
                .map_err(failed("clEnqueueAcquireGLObjects"))?;

            // STEP 4: the kernel writes straight into the texture.
            kernel::set_kernel_arg(kernel, 0, size_of_val(&image), (&raw const image).cast())
                .and(kernel::set_kernel_arg(kernel, 1, size_of_val(&time), (&raw const time).cast()))
                .map_err(failed("clSetKernelArg"))?;
            enqueue_nd_range_kernel(queue, kernel, 2, null(), grid.as_ptr(), null(), 0, null())
                .and_then(|done| event::release_event(done))
                .map_err(failed("clEnqueueNDRangeKernel"))?;

            // STEP 5: OpenCL gives it back and finishes. Only then does OpenGL draw.
            enqueue_release_gl_objects(queue, 1, &image, 0, null())
                .and_then(|done| event::release_event(done))
                .map_err(failed("clEnqueueReleaseGLObjects"))?;
            finish(queue).map_err(failed("clFinish"))?;
            gl.blit_framebuffer(0, 0, WIDTH, HEIGHT, 0, HEIGHT, WIDTH, 0, glow::COLOR_BUFFER_BIT, glow::NEAREST);
        }
        self.window.request_redraw();
        Ok(self.surface.swap_buffers(&self.gl_context)?)
    }
}

impl Drop for Demo {
    /// OpenCL's objects go first. The fields then drop, the OpenGL context among them.
    fn drop(&mut self) {
        // SAFETY: each handle is live, and is released once.
        unsafe {
            kernel::release_kernel(self.kernel).ok();
            memory::release_mem_object(self.image).ok();
            release_command_queue(self.queue).ok();
            context::release_context(self.cl).ok();
        }
    }
}

struct App(Option<Demo>);

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.0 =
            Demo::new(event_loop).inspect_err(|error| eprintln!("This machine cannot share: {error}")).ok();
        if self.0.is_none() {
            event_loop.exit();
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let quit = match (event, &self.0) {
            (WindowEvent::RedrawRequested, Some(demo)) => {
                demo.frame().inspect_err(|error| eprintln!("{error}")).is_err()
            }
            (WindowEvent::KeyboardInput { event, .. }, _) => event.logical_key == NamedKey::Escape,
            (event, _) => event == WindowEvent::CloseRequested,
        };
        if quit {
            self.0 = None;
            event_loop.exit();
        }
    }
}

fn main() -> Result<()> {
    Ok(EventLoop::new()?.run_app(&mut App(None))?)
}
