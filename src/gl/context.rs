//! The context, its window, and the framebuffer that the window shows.

use std::any::Any;
use std::cell::RefCell;
use std::ffi::{CStr, c_void};
use std::num::NonZeroU32;
use std::rc::Rc;
use std::sync::{Arc, Weak};

use glow::HasContext;
use glutin::context::PossiblyCurrentContext;
use glutin::display::GetGlDisplay;
use glutin::prelude::*;
use glutin::surface::{Surface, SwapInterval, WindowSurface};
use winit::window::Window;

use super::blit::Blitter;
use super::current::{Handles, current};
use super::import;
use super::open::{failed, nonzero};
use crate::error::require;
use crate::{Error, Result};

/// An OpenGL context, usable on the thread that made it. Clones refer to the same context.
///
/// Each call makes the context current first. If that fails, no OpenGL call is made, and the
/// failure is returned by this call or else by the next that returns a [`Result`].
///
/// Some drivers crash if an OpenCL context outlives the OpenGL context that it shares with. So if
/// the last clone is dropped while such a context or any of its objects is alive, the window is
/// hidden and the OpenGL context is left for the process's exit to free.
#[derive(Clone)]
pub struct Context(pub(super) Rc<Inner>);

pub(super) struct Inner {
    api: Arc<glow::Context>,
    pub blitter: Blitter,
    pub import: Option<import::Functions>,
    binding: Option<Handles>,
    /// A failure in a call that has no `Result`, such as a draw. The next call that has one returns it.
    unreported: RefCell<Option<Error>>,
    /// The OpenCL contexts that share with this one.
    dependants: RefCell<Vec<Weak<dyn Any>>>,
    /// `None` if the context is the caller's.
    owned: Option<Owned>,
}

/// Fields drop in this order, which is the one that drivers need.
pub(super) struct Owned {
    pub context: PossiblyCurrentContext,
    pub window: Option<(Surface<WindowSurface>, Window)>,
}

impl Context {
    pub(super) fn new(owned: Owned) -> Result<Self> {
        let display = owned.context.display();
        // SAFETY: the context is current, the addresses come from its display, and it is ours.
        unsafe { Self::load(|name| display.get_proc_address(name), Some(owned)) }
    }

    /// Wraps the context that is current on this thread, whoever made it. `loader` gives the
    /// address of an OpenGL function, as `get_proc_address` does in glutin, eframe and SDL2.
    ///
    /// The context stays yours. The wrapper cannot make it current, so calls fail while it is not.
    ///
    /// # Safety
    /// `loader` returns null or the address of the named function for this context. The context
    /// outlives the result, and every OpenGL or OpenCL object that is made with the result.
    pub unsafe fn from_current(loader: impl FnMut(&CStr) -> *const c_void) -> Result<Self> {
        current().ok_or_else(|| Error::Gl("no OpenGL context is current on this thread".into()))?;
        // SAFETY: a context is current, and the caller vouches for the rest.
        unsafe { Self::load(loader, None) }
    }

    /// # Safety
    /// As for [`Self::from_current`], and a context is current.
    unsafe fn load(mut loader: impl FnMut(&CStr) -> *const c_void, owned: Option<Owned>) -> Result<Self> {
        // SAFETY: passed on to the caller.
        let api = unsafe { glow::Context::from_loader_function_cstr(&mut loader) };
        let glow::Version { major, minor, is_embedded, .. } = *api.version();
        if is_embedded || (major, minor) < (3, 3) {
            let kind = if is_embedded { "OpenGL ES" } else { "OpenGL" };
            return Err(Error::Gl(format!(
                "the context is {kind} {major}.{minor}, and OpenGL 3.3 is needed"
            )));
        }
        // SAFETY: passed on to the caller.
        let import = unsafe { import::Functions::load(&api, loader) };
        #[allow(clippy::arc_with_non_send_sync, reason = "egui's painter takes an `Arc`")]
        let context = Self(Rc::new(Inner {
            api: Arc::new(api),
            blitter: Blitter::default(),
            import,
            binding: current(),
            unreported: RefCell::default(),
            dependants: RefCell::default(),
            owned,
        }));
        log::info!("OpenGL: {}", context.description());
        Ok(context)
    }

    /// The window, unless the context is on an EGL device or is the caller's.
    pub fn window(&self) -> Option<&Window> {
        self.surface().map(|(_, _, window)| window)
    }

    fn surface(&self) -> Option<(&PossiblyCurrentContext, &Surface<WindowSurface>, &Window)> {
        let Owned { context, window } = self.0.owned.as_ref()?;
        window.as_ref().map(|(surface, window)| (context, surface, window))
    }

    /// Directs drawing to the whole window, clears it, and returns its size in pixels.
    pub fn begin_frame(&self) -> [u32; 2] {
        let Some((context, surface, window)) = self.surface() else { return [0, 0] };
        let size: [u32; 2] = window.inner_size().into();
        // SAFETY: the context is current.
        self.run(|api| unsafe {
            let [width, height] = nonzero(size);
            surface.resize(context, width, height);
            api.bind_framebuffer(glow::FRAMEBUFFER, None);
            self.set_viewport([0, 0], size);
            api.clear_color(0.0, 0.0, 0.0, 1.0);
            api.clear(glow::COLOR_BUFFER_BIT);
        });
        size
    }

    /// Directs drawing to a rectangle, whose corner is counted from the bottom left.
    pub fn set_viewport(&self, [x, y]: [i32; 2], [width, height]: [u32; 2]) {
        // SAFETY: the context is current.
        self.run(|api| unsafe {
            api.disable(glow::SCISSOR_TEST);
            api.viewport(x, y, width as i32, height as i32);
        });
    }

    /// Shows what was drawn.
    pub fn swap(&self) -> Result<()> {
        self.make_current()?;
        let Some((context, surface, _)) = self.surface() else { return Ok(()) };
        surface.swap_buffers(context).map_err(failed("cannot show the frame"))
    }

    /// Sets whether [`Self::swap`] waits for the display's refresh.
    pub fn set_vsync(&self, on: bool) -> Result<()> {
        self.make_current()?;
        let Some((context, surface, _)) = self.surface() else { return Ok(()) };
        let interval = if on { SwapInterval::Wait(NonZeroU32::MIN) } else { SwapInterval::DontWait };
        surface.set_swap_interval(context, interval).map_err(failed("this display cannot change vsync"))
    }

    /// Waits until OpenGL has done all that it was asked to.
    pub fn finish(&self) {
        // SAFETY: the context is current.
        self.run(|api| crate::timeline::host("glFinish", || unsafe { api.finish() }));
    }

    /// Makes the context current on this thread, or says why it is not.
    pub fn make_current(&self) -> Result<()> {
        match self.0.unreported.take() {
            Some(error) => Err(error),
            None => self.0.make_current(),
        }
    }

    /// Makes the context current and returns glow, for calls that the wrappers lack. It cannot report a
    /// failure to make the context current, so call [`Self::make_current`] first if you need to know.
    pub fn api(&self) -> &Arc<glow::Context> {
        self.or_report_later(self.0.make_current());
        &self.0.api
    }

    /// The renderer, the version, and the window system's binding.
    pub fn description(&self) -> String {
        let [renderer, version] = [glow::RENDERER, glow::VERSION]
            // SAFETY: the context is current, and both names are of strings.
            .map(|name| self.run(|api| unsafe { api.get_parameter_string(name) }).unwrap_or_default());
        let binding = self.binding().map_or("an unknown binding", |binding| binding.name);
        format!("{renderer}, OpenGL {version}, {binding}")
    }

    /// The bottom left `size` pixels of the bound framebuffer, top row first.
    pub fn read_pixels(&self, [width, height]: [u32; 2]) -> Result<Vec<[u8; 4]>> {
        let mut pixels = vec![[0; 4]; width as usize * height as usize];
        let target = glow::PixelPackData::Slice(Some(pixels.as_flattened_mut()));
        self.checked(
            || format!("reading {width}x{height} pixels"),
            // SAFETY: the context is current, rows are packed, and `pixels` holds the whole rectangle.
            |api| unsafe {
                super::texture::pack_rows(api, None, None);
                api.read_pixels(0, 0, width as i32, height as i32, glow::RGBA, glow::UNSIGNED_BYTE, target)
            },
        )?;
        Ok(pixels.rchunks(width.max(1) as usize).flatten().copied().collect())
    }

    pub(crate) fn binding(&self) -> Option<&Handles> {
        self.0.binding.as_ref()
    }

    /// Fails unless `other` wraps the same OpenGL context. In another context, an object's name would mean
    /// a different object.
    pub(crate) fn owns(&self, other: &Self) -> Result<()> {
        let handle = |context: &Self| context.binding().map(|binding| binding.context);
        let same =
            Rc::ptr_eq(&self.0, &other.0) || handle(self).is_some_and(|own| Some(own) == handle(other));
        require!(same, "the object belongs to another OpenGL context");
        Ok(())
    }

    /// Keeps the context from being destroyed while `dependant` is alive.
    pub(crate) fn outlive(&self, dependant: Weak<dyn Any>) {
        let mut dependants = self.0.dependants.borrow_mut();
        dependants.retain(|dependant| dependant.strong_count() > 0);
        dependants.push(dependant);
    }

    /// Makes the context current and returns glow.
    pub(super) fn current(&self) -> Result<&glow::Context> {
        self.make_current().map(|()| &*self.0.api)
    }

    /// Runs `calls` if the context can be made current, for a caller that cannot return an error.
    pub(super) fn run<T>(&self, calls: impl FnOnce(&glow::Context) -> T) -> Option<T> {
        self.or_report_later(self.0.make_current()).map(|()| calls(&self.0.api))
    }

    /// Keeps a failure for the next call that can return it.
    pub(crate) fn or_report_later<T>(&self, result: Result<T>) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(error) => {
                self.0.unreported.replace(Some(error));
                None
            }
        }
    }

    /// Runs `calls`, and fails if OpenGL flagged an error in them.
    pub(super) fn checked<T>(
        &self,
        what: impl FnOnce() -> String,
        calls: impl FnOnce(&glow::Context) -> T,
    ) -> Result<T> {
        let api = self.current()?;
        // SAFETY: the context is current.
        let flag = || unsafe { api.get_error() };
        flag(); // Clears an error that earlier calls have left.
        let result = calls(api);
        match flag() {
            glow::NO_ERROR => Ok(result),
            glow::OUT_OF_MEMORY => Err(Error::Gl(format!("OpenGL has no memory for {}", what()))),
            code => Err(Error::Gl(format!("OpenGL refused {} (error {code:#x})", what()))),
        }
    }
}

impl Inner {
    fn make_current(&self) -> Result<()> {
        let Some(Owned { context, window }) = &self.owned else {
            // Only its owner can make the caller's context current.
            let handle = |binding: &Handles| binding.context;
            let is_current = current().as_ref().map(handle) == self.binding.as_ref().map(handle);
            return is_current
                .then_some(())
                .ok_or_else(|| Error::Gl("the OpenGL context is not current".into()));
        };
        match (window, context) {
            _ if context.is_current() => Ok(()),
            (Some((surface, _)), _) => context.make_current(surface),
            #[cfg(not(target_vendor = "apple"))]
            (None, PossiblyCurrentContext::Egl(context)) => context.make_current_surfaceless(),
            (None, _) => Ok(()), // Only EGL contexts lack a window.
        }
        .map_err(failed("cannot make the OpenGL context current"))
    }
}

impl Drop for Inner {
    fn drop(&mut self) {
        // A context of our own frees the blitter's objects when it is destroyed. The caller's lives on.
        if self.owned.is_none() && self.make_current().is_ok() {
            self.blitter.delete(&self.api);
        }
        if self.dependants.get_mut().iter().any(|dependant| dependant.strong_count() > 0) {
            // OpenCL still shares with the context, so it is leaked, and its window is only hidden.
            let owned = std::mem::ManuallyDrop::new(self.owned.take());
            if let Some(Owned { window: Some((_, window)), .. }) = &*owned {
                window.set_visible(false);
            }
        }
    }
}
