//! Creating a context, with a window or without.

use std::num::NonZeroU32;

use glutin::config::{Config, ConfigTemplateBuilder};
use glutin::context::{ContextApi, ContextAttributesBuilder, GlProfile, NotCurrentContext, Version};
use glutin::display::GetGlDisplay;
use glutin::prelude::*;
use glutin::surface::{SurfaceAttributesBuilder, WindowSurface};
use glutin_winit::{ApiPreference, DisplayBuilder};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::window::{Window, WindowAttributes};

use super::Context;
use super::context::Owned;
use crate::{Error, Result};

type Opened = std::result::Result<(Option<Window>, Config), Box<dyn std::error::Error>>;

impl Context {
    /// Opens a window and makes its context current. On X11 it prefers GLX to EGL, because more
    /// OpenCL drivers share with it.
    pub fn with_window(event_loop: &ActiveEventLoop, attributes: WindowAttributes) -> Result<Self> {
        let builder = DisplayBuilder::new().with_window_attributes(Some(attributes));
        Self::from_window(builder.build(event_loop, template(), plainest))
    }

    /// A context for work that shows nothing. It has an invisible window where there is a display,
    /// which uses up the process's one event loop, and is otherwise on an EGL device.
    /// Call it on the main thread.
    pub fn hidden() -> Result<Self> {
        Self::hidden_through(ApiPreference::FallbackEgl)
    }

    pub(crate) fn hidden_through(binding: ApiPreference) -> Result<Self> {
        let windowed = event_loop().and_then(|event_loop| {
            let attributes = WindowAttributes::default().with_visible(false);
            let builder =
                DisplayBuilder::new().with_preference(binding).with_window_attributes(Some(attributes));
            let context = Self::from_window(builder.build(&event_loop, template(), plainest))?;
            // The loop owns the connection to the display, which must outlast the context.
            std::mem::forget(event_loop);
            Ok(context)
        });
        windowed.or_else(|first| Self::on_device().map_err(|second| Error::Gl(format!("{first}; {second}"))))
    }

    fn from_window(opened: Opened) -> Result<Self> {
        let (window, config) = opened.map_err(failed("cannot open an OpenGL window"))?;
        let window = window.ok_or_else(|| Error::Gl("the window system made no window".into()))?;
        let handle = window.window_handle().map_err(failed("the window has no handle"))?.as_raw();
        let [width, height] = nonzero(window.inner_size().into());
        let attributes = SurfaceAttributesBuilder::<WindowSurface>::new().build(handle, width, height);
        // SAFETY: `Context` keeps the window for as long as the surface.
        let surface = unsafe { config.display().create_window_surface(&config, &attributes) }
            .map_err(failed("cannot create the window's surface"))?;
        let context = create(&config, Some(handle))?
            .make_current(&surface)
            .map_err(failed("cannot use the context"))?;
        Self::new(Owned { context, window: Some((surface, window)) })
    }

    #[cfg(all(unix, not(target_vendor = "apple")))]
    fn on_device() -> Result<Self> {
        use glutin::api::egl::{device::Device, display::Display};
        use glutin::config::ConfigSurfaceTypes;
        use glutin::context::PossiblyCurrentContext;

        let open = |device: Device| {
            // SAFETY: no native display is named.
            let display = unsafe { Display::with_device(&device, None) }
                .map_err(failed("cannot open the EGL device"))?;
            let wanted = template().with_surface_type(ConfigSurfaceTypes::empty()).build();
            // SAFETY: the template names no native window.
            let config = unsafe { display.find_configs(wanted) }.ok().and_then(|mut configs| configs.next());
            let config = config.ok_or_else(|| Error::Gl("the EGL device offers no configuration".into()))?;
            let NotCurrentContext::Egl(context) = create(&Config::Egl(config), None)? else {
                return Err(Error::Gl("the EGL device made another kind of context".into()));
            };
            let context = context.make_current_surfaceless().map_err(failed("cannot use the EGL context"))?;
            Self::new(Owned { context: PossiblyCurrentContext::Egl(context), window: None })
        };
        let mut outcome = Err(Error::Gl("there is no EGL device".into()));
        for device in Device::query_devices().map_err(failed("cannot list EGL devices"))? {
            outcome = open(device);
            if outcome.is_ok() {
                break;
            }
        }
        outcome
    }

    #[cfg(not(all(unix, not(target_vendor = "apple"))))]
    fn on_device() -> Result<Self> {
        Err(Error::Gl("this platform has no OpenGL without a window".into()))
    }
}

pub(super) fn event_loop() -> Result<EventLoop<()>> {
    EventLoop::new().map_err(|error| {
        log::debug!("no event loop: {error}");
        Error::Gl("cannot connect to a display (is DISPLAY or WAYLAND_DISPLAY set?)".into())
    })
}

fn template() -> ConfigTemplateBuilder {
    ConfigTemplateBuilder::new().with_alpha_size(0).with_depth_size(0).with_stencil_size(0)
}

/// Prefers 8-bit colour in hardware, with no buffers that a flat picture would not use.
fn plainest(configs: Box<dyn Iterator<Item = Config> + '_>) -> Config {
    let eight_bit = Some(glutin::config::ColorBufferType::Rgb { r_size: 8, g_size: 8, b_size: 8 });
    let cost = |config: &Config| {
        (
            !config.hardware_accelerated(),
            config.color_buffer_type() != eight_bit,
            config.num_samples(),
            config.depth_size(),
        )
    };
    let config = configs.min_by_key(cost).expect("glutin reports an error when it finds no configuration");
    log::debug!("chose the OpenGL configuration {config:?}");
    config
}

fn create(config: &Config, window: Option<RawWindowHandle>) -> Result<NotCurrentContext> {
    let attributes = ContextAttributesBuilder::new()
        .with_context_api(ContextApi::OpenGl(Some(Version::new(3, 3))))
        .with_profile(GlProfile::Core)
        .build(window);
    // SAFETY: the handle is of a window that `Context` keeps for as long as the context.
    unsafe { config.display().create_context(config, &attributes) }
        .map_err(failed("OpenGL 3.3 is not available"))
}

pub(super) fn nonzero(size: [u32; 2]) -> [NonZeroU32; 2] {
    size.map(|n| NonZeroU32::new(n).unwrap_or(NonZeroU32::MIN))
}

pub(super) fn failed<E: std::fmt::Display>(what: &'static str) -> impl Fn(E) -> Error {
    move |error| Error::Gl(format!("{what}: {error}"))
}
