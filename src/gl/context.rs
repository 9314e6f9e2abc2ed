//! The context, its window, and the framebuffer that the window shows.

use std::num::NonZeroU32;
use std::rc::Rc;
use std::sync::Arc;

use glow::HasContext;
use glutin::context::PossiblyCurrentContext;
use glutin::display::GetGlDisplay;
use glutin::prelude::*;
use glutin::surface::{Surface, SwapInterval, WindowSurface};
use winit::window::Window;

use super::open::{failed, nonzero};
use super::{Format, program};
use crate::{Error, Result};

/// An OpenGL context, usable on the thread that made it. Clones refer to the same context.
#[derive(Clone)]
pub struct Context(Rc<Inner>);

/// Fields drop in this order, which is the one that drivers need. Destroying the context frees
/// the two programs and the vertex array.
struct Inner {
    api: Arc<glow::Context>,
    blit: [glow::Program; 2],
    vertex_array: glow::VertexArray,
    context: PossiblyCurrentContext,
    window: Option<(Surface<WindowSurface>, Window)>,
}

impl Context {
    pub(super) fn new(
        context: PossiblyCurrentContext,
        window: Option<(Surface<WindowSurface>, Window)>,
    ) -> Result<Self> {
        let display = context.display();
        // SAFETY: the context is current, and the addresses come from its display.
        let api = unsafe { glow::Context::from_loader_function_cstr(|name| display.get_proc_address(name)) };
        // SAFETY: the context is current.
        let vertex_array = unsafe { api.create_vertex_array() }.map_err(Error::Gl)?;
        let blit = |sampler: &str| {
            let fragment =
                format!("#version 330 core\n{sampler}\n{}", include_str!("../../shaders/blit.frag"));
            program::link(&api, include_str!("../../shaders/blit.vert"), &fragment)
        };
        let blit = [blit("")?, blit("#define UNSIGNED")?];
        #[allow(clippy::arc_with_non_send_sync, reason = "egui's painter takes an `Arc`")]
        let context = Self(Rc::new(Inner { api: Arc::new(api), blit, vertex_array, context, window }));
        log::info!("OpenGL: {}", context.description());
        Ok(context)
    }

    /// The window, unless the context is on an EGL device.
    pub fn window(&self) -> Option<&Window> {
        self.0.window.as_ref().map(|(_, window)| window)
    }

    /// Directs drawing to the whole window, clears it, and returns its size in pixels.
    pub fn begin_frame(&self) -> [u32; 2] {
        let api = self.api();
        let Some((surface, window)) = &self.0.window else { return [0, 0] };
        let size: [u32; 2] = window.inner_size().into();
        let [width, height] = nonzero(size);
        surface.resize(&self.0.context, width, height);
        // SAFETY: the context is current.
        unsafe {
            api.bind_framebuffer(glow::FRAMEBUFFER, None);
            api.viewport(0, 0, size[0] as i32, size[1] as i32);
            api.disable(glow::SCISSOR_TEST);
            api.clear_color(0.0, 0.0, 0.0, 1.0);
            api.clear(glow::COLOR_BUFFER_BIT);
        }
        size
    }

    /// Directs drawing to a rectangle, whose corner is counted from the bottom left.
    #[doc(hidden)]
    pub fn set_viewport(&self, [x, y]: [i32; 2], [width, height]: [i32; 2]) {
        // SAFETY: the context is current.
        unsafe {
            self.api().disable(glow::SCISSOR_TEST);
            self.api().viewport(x, y, width, height);
        }
    }

    /// Shows what was drawn.
    pub fn swap(&self) -> Result<()> {
        let Some((surface, _)) = &self.0.window else { return Ok(()) };
        self.api();
        surface.swap_buffers(&self.0.context).map_err(failed("cannot show the frame"))
    }

    /// Sets whether [`Self::swap`] waits for the display's refresh.
    pub fn set_vsync(&self, on: bool) -> Result<()> {
        let Some((surface, _)) = &self.0.window else { return Ok(()) };
        self.api();
        let interval = if on { SwapInterval::Wait(NonZeroU32::MIN) } else { SwapInterval::DontWait };
        surface
            .set_swap_interval(&self.0.context, interval)
            .map_err(failed("this display cannot change vsync"))
    }

    /// Waits until OpenGL has done all that it was asked to.
    pub fn finish(&self) {
        // SAFETY: the context is current.
        crate::timeline::host("glFinish", || unsafe { self.api().finish() });
    }

    /// Makes the context current and returns glow, for calls that the wrappers lack.
    pub fn api(&self) -> &Arc<glow::Context> {
        let Inner { context, window, .. } = &*self.0;
        if !context.is_current() {
            let made = match (window, context) {
                (Some((surface, _)), _) => context.make_current(surface),
                #[cfg(not(target_vendor = "apple"))]
                (None, PossiblyCurrentContext::Egl(context)) => context.make_current_surfaceless(),
                (None, _) => Ok(()), // Only EGL contexts lack a window.
            };
            if let Err(error) = made {
                log::error!("cannot make the OpenGL context current: {error}");
            }
        }
        &self.0.api
    }

    /// The renderer, the version and the window-system binding.
    #[doc(hidden)]
    pub fn description(&self) -> String {
        // SAFETY: the context is current, and both names are of strings.
        let [renderer, version] =
            [glow::RENDERER, glow::VERSION].map(|name| unsafe { self.api().get_parameter_string(name) });
        format!("{renderer}, OpenGL {version}, {}", self.0.context.display().version_string())
    }

    /// The bound framebuffer's pixels, top row first.
    #[doc(hidden)]
    pub fn read_pixels(&self, [width, height]: [u32; 2]) -> Vec<[u8; 4]> {
        let mut pixels = vec![[0; 4]; width as usize * height as usize];
        let target = glow::PixelPackData::Slice(Some(pixels.as_flattened_mut()));
        // SAFETY: the context is current, and `pixels` holds the whole rectangle.
        unsafe {
            self.api().read_pixels(0, 0, width as i32, height as i32, glow::RGBA, glow::UNSIGNED_BYTE, target)
        };
        pixels.rchunks(width.max(1) as usize).flatten().copied().collect()
    }

    pub(crate) fn glutin(&self) -> &PossiblyCurrentContext {
        self.api();
        &self.0.context
    }

    pub(super) fn blit_program(&self, format: Format) -> glow::Program {
        self.0.blit[usize::from(format == Format::Rgba8Ui)]
    }

    pub(super) fn vertex_array(&self) -> glow::VertexArray {
        self.0.vertex_array
    }

    /// Runs `calls`, and fails if OpenGL flagged an error in them.
    pub(super) fn checked(
        &self,
        what: impl FnOnce() -> String,
        calls: impl FnOnce(&glow::Context),
    ) -> Result<()> {
        let api = self.api();
        // SAFETY: the context is current.
        let flag = || unsafe { api.get_error() };
        flag();
        calls(api);
        match flag() {
            glow::NO_ERROR => Ok(()),
            glow::OUT_OF_MEMORY => Err(Error::Gl(format!("OpenGL has no memory for {}", what()))),
            code => Err(Error::Gl(format!("OpenGL refused {} (error {code:#x})", what()))),
        }
    }
}
