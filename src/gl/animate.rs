//! The smallest useful event loop.

use std::time::Instant;

use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::{KeyEvent, WindowEvent};
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::{Key, NamedKey};
use winit::window::{WindowAttributes, WindowId};

use super::open::{event_loop, failed};
use super::{Context, Input};
use crate::Result;

/// Opens a window and redraws it until it is closed, Esc is pressed, or a call fails.
///
/// `setup` runs once and returns the function that draws a frame, which is given the window's size
/// in pixels (never zero) and the seconds since the start. For the mouse and the keys, use
/// [`interact`]. A program with its own event loop uses [`Context::with_window`] instead.
pub fn animate<Frame>(title: &str, setup: impl FnOnce(&Context) -> Result<Frame>) -> Result<()>
where
    Frame: FnMut([u32; 2], f32) -> Result<()>,
{
    interact(title, |context| {
        let mut frame = setup(context)?;
        Ok(move |input: &Input| frame(input.size, input.time))
    })
}

/// Like [`animate`], but each frame is given the whole [`Input`]. `examples/particles.rs` uses it.
pub fn interact<Frame>(title: &str, setup: impl FnOnce(&Context) -> Result<Frame>) -> Result<()>
where
    Frame: FnMut(&Input) -> Result<()>,
{
    let (input, start) = (Input::default(), Instant::now());
    let mut animation = Animation { title, setup: Some(setup), running: None, input, start, outcome: Ok(()) };
    event_loop()?.run_app(&mut animation).map_err(failed("the event loop failed"))?;
    animation.outcome
}

struct Animation<'a, Setup, Frame> {
    title: &'a str,
    setup: Option<Setup>,
    running: Option<(Frame, Context)>,
    input: Input,
    start: Instant,
    outcome: Result<()>,
}

impl<Setup, Frame> ApplicationHandler for Animation<'_, Setup, Frame>
where
    Setup: FnOnce(&Context) -> Result<Frame>,
    Frame: FnMut(&Input) -> Result<()>,
{
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let Some(setup) = self.setup.take() else { return };
        let attributes =
            WindowAttributes::default().with_title(self.title).with_inner_size(LogicalSize::new(1280, 720));
        self.outcome = Context::with_window(event_loop, attributes).and_then(|context| {
            if let Err(error) = context.set_vsync(true) {
                log::debug!("{error}");
            }
            self.running = Some((setup(&context)?, context));
            Ok(())
        });
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some((frame, context)) = &mut self.running else { return };
        match event {
            WindowEvent::CloseRequested
            | WindowEvent::KeyboardInput {
                event: KeyEvent { logical_key: Key::Named(NamedKey::Escape), .. },
                ..
            } => event_loop.exit(),
            WindowEvent::RedrawRequested if self.outcome.is_ok() => {
                let size = context.begin_frame();
                if !size.contains(&0) {
                    self.input.size = size;
                    self.input.time = self.start.elapsed().as_secs_f32();
                    self.outcome = frame(&self.input).and_then(|()| {
                        // Under Wayland this holds the next redraw back while the window is hidden.
                        if let Some(window) = context.window() {
                            window.pre_present_notify();
                        }
                        context.swap()
                    });
                    self.input.end_frame();
                }
            }
            other => self.input.note(&other),
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if self.outcome.is_err() {
            event_loop.exit();
        } else if let Some(window) = self.running.as_ref().and_then(|(_, context)| context.window()) {
            window.request_redraw();
        }
    }

    /// Drops the frame's objects, then the context, while the display is still connected.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.running = None;
    }
}
