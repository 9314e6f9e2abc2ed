//! The event loop. It sleeps unless the session has something to draw.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use cardioid::gl;
use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, DeviceEvents, EventLoop, EventLoopProxy};
use winit::window::{WindowAttributes, WindowId};

use super::session::{Session, fitted};
use super::{DEFAULT_SIZE, Setup, rescue};
use crate::job::Mode;
use crate::process;

const HAS_WHEEL_BUTTONS: bool = cfg!(all(unix, not(target_vendor = "apple")));

struct App {
    setup: Option<Setup>,
    session: Option<Session>,
    proxy: EventLoopProxy<()>,
    /// Whether the next wheel event only reports the release of an X11 wheel button.
    wheel_released: bool,
    outcome: Result<()>,
}

pub fn run(setup: Setup) -> Result<()> {
    let event_loop = EventLoop::new().ok().context(
        "cannot connect to a display (is DISPLAY or WAYLAND_DISPLAY set?); `cardioid render` needs none",
    )?;
    let mut app = App {
        setup: Some(setup),
        session: None,
        proxy: event_loop.create_proxy(),
        wheel_released: false,
        outcome: Ok(()),
    };
    rescue::prepare();
    let proxy = event_loop.create_proxy();
    process::wake_on_interruption(move || proxy.send_event(()).unwrap_or_default());
    if event_loop.run_app(&mut app).is_err() {
        process::die(format_args!("{}", rescue::LOST));
    }
    app.outcome?;
    ensure!(!process::is_interrupted(), "interrupted");
    Ok(())
}

fn window_size(setup: &Setup, event_loop: &ActiveEventLoop) -> Size {
    let [width, height] = setup.scene.view.size;
    if setup.exact_size {
        return PhysicalSize::new(width, height).into();
    }
    let monitor = event_loop.primary_monitor().or_else(|| event_loop.available_monitors().next());
    match monitor {
        Some(monitor) if setup.scene.view.size == DEFAULT_SIZE => {
            // The window leaves a tenth of the screen's height for its title and for the desktop's bars.
            let screen: LogicalSize<f64> = monitor.size().to_logical(monitor.scale_factor());
            let [width, height] = [width, height].map(f64::from);
            let scale = (screen.width / width).min(0.9 * screen.height / height).min(1.0);
            LogicalSize::new((scale * width).round().max(1.0), (scale * height).round().max(1.0)).into()
        }
        None if setup.scene.view.size == DEFAULT_SIZE => LogicalSize::new(width, height).into(),
        monitor => fitted([width, height], monitor),
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let Some(setup) = self.setup.take() else { return };
        let attributes = WindowAttributes::default()
            .with_title("Cardioid")
            .with_inner_size(window_size(&setup, event_loop));
        let proxy = self.proxy.clone();
        let waker = Arc::new(move || proxy.send_event(()).unwrap_or_default());
        let open = || -> Result<Session> {
            let gl = gl::Context::with_window(event_loop, attributes)?;
            Session::new(setup, &gl, Mode::Interactive(waker))
        };
        match open() {
            Ok(session) => self.session = Some(session),
            Err(error) => self.outcome = Err(error),
        }
    }

    /// A worker has a result.
    fn user_event(&mut self, _: &ActiveEventLoop, (): ()) {
        if let Some(session) = &mut self.session {
            session.schedule.dirty = true;
        }
    }

    /// Under VNC and Xvfb, a notch of the wheel is a click of button 4 or 5. winit then reports one wheel
    /// event for the press and another for the release. Only the raw event that comes before each tells them
    /// apart.
    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let DeviceEvent::Button { button: 4 | 5, state } = event {
            self.wheel_released = HAS_WHEEL_BUTTONS && !state.is_pressed();
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::MouseWheel { .. } if std::mem::take(&mut self.wheel_released) => return,
            WindowEvent::CursorEntered { .. } => event_loop.listen_device_events(DeviceEvents::Always),
            WindowEvent::CursorLeft { .. } => event_loop.listen_device_events(DeviceEvents::Never),
            _ => {}
        }
        match &mut self.session {
            Some(session) if self.outcome.is_ok() && !session.schedule.quit => match event {
                WindowEvent::RedrawRequested => self.outcome = session.frame(),
                WindowEvent::Destroyed => self.outcome = Err(anyhow!(rescue::LOST)),
                event => session.handle(&event),
            },
            _ => {}
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        match &mut self.session {
            Some(session) if self.outcome.is_ok() && !session.schedule.is_over() => {
                event_loop.set_control_flow(session.wait().map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
            }
            _ => event_loop.exit(),
        }
    }

    /// Ends the session here, because its OpenGL objects must be dropped while the display is still
    /// connected.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        if let Some(session) = self.session.take() {
            let finished = session.finish(self.outcome.is_err());
            if self.outcome.is_ok() {
                self.outcome = finished;
            }
        }
    }
}
