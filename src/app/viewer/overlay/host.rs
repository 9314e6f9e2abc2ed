//! egui's connection to the window and to OpenGL.

use std::time::Instant;

use anyhow::{Context, Result};
use cardioid::gl;
use egui::ViewportId;
use winit::event::WindowEvent;
use winit::keyboard::{ModifiersState, NamedKey};
use winit::raw_window_handle::{HasDisplayHandle, RawDisplayHandle};
use winit::window::Window;

use super::layout::Layout;
use crate::viewer::input::{Input, Key};

pub struct Overlay {
    input: egui_winit::State,
    /// The clipboard, which is opened when it is first used. Under Wayland this stays `None`, because `input`
    /// has a clipboard there.
    clipboard: Option<arboard::Clipboard>,
    /// The modifier keys that are down.
    pub modifiers: ModifiersState,
    /// The cursor's position, in pixels.
    cursor: egui::Pos2,
    is_over_panel: bool,
    /// When egui wants to be drawn again without any input.
    pub repaint_at: Option<Instant>,
    painter: egui_glow::Painter,
    gl: gl::Context,
}

impl Overlay {
    pub fn new(gl: &gl::Context) -> Result<Self> {
        let window = gl.window().context("the overlay needs a window")?;
        let painter = egui_glow::Painter::new(gl.api().clone(), "", None, false)?;
        let context = egui::Context::default();
        super::style::apply(&context);
        let input = egui_winit::State::new(
            context,
            ViewportId::ROOT,
            window,
            Some(window.scale_factor() as f32),
            None,
            Some(painter.max_texture_side()),
        );
        let mut overlay = Self {
            input,
            clipboard: None,
            modifiers: ModifiersState::default(),
            cursor: egui::pos2(-1.0, -1.0),
            is_over_panel: false,
            repaint_at: None,
            painter,
            gl: gl.clone(),
        };
        // Drawing once now loads the fonts and the shaders, so that the first frame does not pay for them.
        overlay.draw(|context| super::help::show(&mut Layout::new(context), crate::viewer::bindings::VIEWER));
        gl.finish();
        Ok(overlay)
    }

    /// Returns whether a panel has taken the event, and whether a panel may have changed.
    pub fn handle(&mut self, event: &WindowEvent) -> (bool, bool) {
        let Some(window) = self.gl.window() else { return (false, false) };
        if let WindowEvent::ModifiersChanged(modifiers) = event {
            self.modifiers = modifiers.state();
        }
        // Keys go to the viewer and not to egui, unless the user is typing in a field or closing a popup.
        if let WindowEvent::KeyboardInput { event: key, .. } = event {
            let closes_popup =
                key.logical_key == NamedKey::Escape && egui::Popup::is_any_open(self.input.egui_ctx());
            let typing = self.input.egui_ctx().text_edit_focused() || closes_popup;
            if typing || !key.state.is_pressed() {
                let _ = self.input.on_window_event(window, event);
            }
            let pastes = Input::from_event(event, self.modifiers) == Some(Input::Press(Key::Command('v')));
            if typing && pastes && self.clipboard().is_ok_and(|own| own.is_some()) {
                let text = self.paste().ok().map(egui::Event::Paste);
                self.input.egui_input_mut().events.extend(text);
            }
            return (typing, typing);
        }
        let response = self.input.on_window_event(window, event);
        let (context, was_over) = (self.input.egui_ctx(), self.is_over_panel);
        if let WindowEvent::CursorMoved { position, .. } = event {
            self.cursor = egui::pos2(position.x as f32, position.y as f32);
        }
        let layer = context.layer_id_at(self.cursor / context.pixels_per_point());
        self.is_over_panel = layer.is_some_and(|layer| layer.order == egui::Order::Foreground);
        // Moving the cursor over the picture changes no panel, so it needs no new frame.
        let matters = was_over
            || self.is_over_panel
            || context.egui_is_using_pointer()
            || !matches!(event, WindowEvent::CursorMoved { .. });
        let is_taken = self.is_over_panel || context.egui_is_using_pointer();
        (is_taken, response.repaint && matters)
    }

    pub fn copy(&mut self, text: String) -> Result<()> {
        match self.clipboard()? {
            Some(clipboard) => clipboard.set_text(text)?,
            None => self.input.set_clipboard_text(text),
        }
        Ok(())
    }

    pub fn paste(&mut self) -> Result<String> {
        let text = match self.clipboard()? {
            Some(clipboard) => clipboard.get_text().ok(),
            None => self.input.clipboard_text(),
        };
        text.context("the clipboard holds no text")
    }

    fn clipboard(&mut self) -> Result<Option<&mut arboard::Clipboard>> {
        let display = self.gl.window().and_then(|window| window.display_handle().ok());
        if self.clipboard.is_none()
            && !matches!(display.map(|display| display.as_raw()), Some(RawDisplayHandle::Wayland(_)))
        {
            self.clipboard = Some(arboard::Clipboard::new().context("cannot open the clipboard")?);
        }
        Ok(self.clipboard.as_mut())
    }

    /// Lays out what `show` shows, and paints it into the window.
    pub fn draw(&mut self, mut show: impl FnMut(&egui::Context)) {
        let Some(window) = self.gl.window() else { return };
        let context = self.input.egui_ctx().clone();
        shrink_to_fit(&context, window);
        let mut input = self.input.take_egui_input(window);
        // A slider misses a click that begins and ends within one frame, so the events after a press are kept
        // for the next frame.
        let is_press =
            |event: &egui::Event| matches!(event, egui::Event::PointerButton { pressed: true, .. });
        if let Some(press) = input.events.iter().position(is_press) {
            self.input.egui_input_mut().events = input.events.split_off(press + 1);
            context.request_repaint();
        }
        let size = input.screen_rect.map_or(egui::Vec2::ZERO, |rect| rect.size());
        let mut output = context.run_ui(input, |ui| {
            log::trace!(target: "cardioid::layout", "a pass begins");
            show(ui.ctx())
        });
        self.repaint_at = output
            .viewport_output
            .get(&ViewportId::ROOT)
            .and_then(|viewport| Instant::now().checked_add(viewport.repaint_delay));
        let copied = output.platform_output.commands.iter().rev().find_map(|command| match command {
            egui::OutputCommand::CopyText(text) => Some(text.clone()),
            _ => None,
        });
        self.input.handle_platform_output(window, output.platform_output);
        if let Some(text) = copied
            && let Err(error) = self.copy(text)
        {
            log::warn!("{error:#}");
        }
        if log::log_enabled!(target: "cardioid::layout", log::Level::Trace) {
            log_labels(&output.shapes, output.pixels_per_point);
        }
        let primitives = context.tessellate(output.shapes, output.pixels_per_point);
        let pixels = [size.x, size.y].map(|side| (side * output.pixels_per_point).round() as u32);
        self.painter.paint_and_update_textures(
            pixels,
            output.pixels_per_point,
            &primitives,
            &mut output.textures_delta,
        );
    }
}

/// On a screen with a scale factor above 1, a small window may have too few of egui's points to hold the
/// panels. This shrinks the panels then, but never below one pixel for each point.
fn shrink_to_fit(context: &egui::Context, window: &Window) {
    let (pixels, scale) = (window.inner_size(), window.scale_factor() as f32);
    let fitting = (pixels.width as f32 / 640.0).min(pixels.height as f32 / 360.0).max(1.0);
    context.options_mut(|options| options.zoom_factor = (fitting / scale).min(1.0));
}

/// Logs where each label is, and how much of it can be seen. Tests use this log to find the controls.
fn log_labels(shapes: &[egui::epaint::ClippedShape], scale: f32) {
    for clipped in shapes {
        if let egui::Shape::Text(text) = &clipped.shape {
            let (label, rect) = (text.galley.text().replace('\n', " "), text.visual_bounding_rect());
            log::trace!(target: "cardioid::layout", "label {label}: {rect:?} in {:?}", clipped.clip_rect);
        }
    }
    log::trace!(target: "cardioid::layout", "end of the frame, at a scale of {scale}");
}

impl Drop for Overlay {
    fn drop(&mut self) {
        if self.gl.make_current().is_ok() {
            self.painter.destroy();
        }
    }
}
