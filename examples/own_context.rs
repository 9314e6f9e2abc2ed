//! Adding sharing to a program that has made its own OpenGL context and texture.
//!
//! **Purpose:** only the lines marked NEW are Cardioid's. The rest is a plain glutin program.
//!
//! **Flow:** wrap the current context and the texture's name, and share the texture. Then in each
//! frame acquire it, run the kernel, release, and draw as before.
#![allow(unsafe_code)]

use std::time::Instant;

use cardioid::{cl, gl, interop};
use glow::{COLOR_BUFFER_BIT, HasContext, NEAREST, READ_FRAMEBUFFER, TEXTURE_2D};
use glutin::context::{ContextAttributesBuilder, PossiblyCurrentContext};
use glutin::display::GetGlDisplay;
use glutin::prelude::*;
use glutin::surface::{Surface, WindowSurface};
use glutin_winit::{DisplayBuilder, GlWindow};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::NamedKey;
use winit::raw_window_handle::HasWindowHandle;
use winit::window::{Window, WindowId};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const W: i32 = 1280;
const H: i32 = 720;

/// Fields drop in this order, so Cardioid's objects go before the context that they wrap.
struct Demo {
    kernel: cl::Kernel,             // NEW
    shared: interop::SharedTexture, // NEW
    sharing: interop::Sharing,      // NEW
    start: Instant,
    api: glow::Context,
    context: PossiblyCurrentContext,
    surface: Surface<WindowSurface>,
    window: Window,
}

impl Demo {
    fn new(events: &ActiveEventLoop) -> Result<Self> {
        let size = winit::dpi::PhysicalSize::new(W, H);
        let wanted = Window::default_attributes().with_title("Own context").with_inner_size(size);
        let (window, config) = DisplayBuilder::new().with_window_attributes(Some(wanted)).build(
            events,
            Default::default(),
            |all| all.min_by_key(GlConfig::num_samples).expect("glutin finds at least one"),
        )?;
        let (window, display) = (window.ok_or("no window")?, config.display());

        // SAFETY: the window outlives its context, which is current for every call. The context and
        // the texture outlive Cardioid's wrappers, and OpenGL leaves the texture alone while acquired.
        unsafe {
            let wanted = window.build_surface_attributes(Default::default())?;
            let surface = display.create_window_surface(&config, &wanted)?;
            let wanted = ContextAttributesBuilder::new().build(Some(window.window_handle()?.as_raw()));
            let context = display.create_context(&config, &wanted)?.make_current(&surface)?;
            let api = glow::Context::from_loader_function_cstr(|name| display.get_proc_address(name));

            let (texture, empty) = (api.create_texture()?, glow::PixelUnpackData::Slice(None));
            api.bind_texture(TEXTURE_2D, Some(texture));
            api.tex_parameter_i32(TEXTURE_2D, glow::TEXTURE_MIN_FILTER, NEAREST as i32);
            api.tex_image_2d(
                TEXTURE_2D,
                0,
                glow::RGBA8 as i32,
                W,
                H,
                0,
                glow::RGBA,
                glow::UNSIGNED_BYTE,
                empty,
            );
            api.bind_framebuffer(READ_FRAMEBUFFER, Some(api.create_framebuffer()?));
            api.framebuffer_texture_2d(
                READ_FRAMEBUFFER,
                glow::COLOR_ATTACHMENT0,
                TEXTURE_2D,
                Some(texture),
                0,
            );

            // NEW: wrap the context and the texture, and share them.
            let wrapped = gl::Context::from_current(|name| display.get_proc_address(name))?;
            let sharing = interop::Sharing::new(&wrapped)?;
            let shared = sharing.share_texture(gl::Texture::from_name(&wrapped, texture.0)?)?;
            let kernel = cl::Program::build(sharing.context(), include_str!("mandelbrot.cl"), "")?
                .kernel("mandelbrot")?;

            Ok(Self { kernel, shared, sharing, start: Instant::now(), api, context, surface, window })
        }
    }

    fn frame(&mut self) -> Result<()> {
        // NEW: a kernel fills the texture.
        let time = self.start.elapsed().as_secs_f32();
        let image = self.shared.acquire()?;
        self.sharing.queue().launch(&self.kernel, &[&*image, &time], image.size(), None)?;
        image.release()?;

        // SAFETY: the context is current.
        unsafe { self.api.blit_framebuffer(0, 0, W, H, 0, H, W, 0, COLOR_BUFFER_BIT, NEAREST) };
        self.window.request_redraw();
        Ok(self.surface.swap_buffers(&self.context)?)
    }
}

/// Holds the demo while it runs. Afterwards it holds `None`, or the error that ended the demo.
struct App(Result<Option<Demo>>);

impl winit::application::ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.0 = Demo::new(events).map(Some);
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (event, &mut self.0) {
            (WindowEvent::RedrawRequested, Ok(Some(demo))) => {
                if let Err(error) = demo.frame() {
                    self.0 = Err(error);
                }
            }
            (WindowEvent::KeyboardInput { event, .. }, _) if event.logical_key == NamedKey::Escape => {
                self.0 = Ok(None)
            }
            (WindowEvent::CloseRequested, _) => self.0 = Ok(None),
            _ => {}
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if !matches!(self.0, Ok(Some(_))) {
            events.exit();
        }
    }
}

fn main() -> Result<()> {
    // NEW: find out whether the drivers can share. A child process tries, so a crash does no harm.
    if let Err(reason) = interop::probe() {
        eprintln!("This machine cannot share: {reason}");
        return Ok(());
    }
    let mut app = App(Ok(None));
    EventLoop::new()?.run_app(&mut app)?;
    app.0.map(drop)
}
