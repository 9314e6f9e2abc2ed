//! egui's connection to the window and to OpenGL.

use std::time::Instant;

use anyhow::{Context, Result};
use cardioid::gl;
use egui::ViewportId;
use winit::event::WindowEvent;

pub struct Overlay {
    /// The window's input, and its clipboard.
    pub input: egui_winit::State,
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
        let mut overlay = Self { input, repaint_at: None, painter, gl: gl.clone() };
        // Loading the fonts and the shaders here keeps it out of the first frame.
        overlay.draw(super::help::show);
        gl.finish();
        Ok(overlay)
    }

    /// Returns whether the pointer is on a panel, and whether a panel may have changed.
    pub fn handle(&mut self, event: &WindowEvent) -> (bool, bool) {
        let Some(window) = self.gl.window() else { return (false, false) };
        // Keys are the viewer's; no panel takes text.
        if matches!(event, WindowEvent::KeyboardInput { .. }) {
            return (false, false);
        }
        let response = self.input.on_window_event(window, event);
        let has_controls = self.input.egui_ctx().memory(|memory| {
            memory.areas().visible_layer_ids().iter().any(|layer| layer.order == egui::Order::Foreground)
        });
        (response.consumed, response.repaint && has_controls)
    }

    /// Lays out what `show` shows, and paints it into the window.
    pub fn draw(&mut self, mut show: impl FnMut(&egui::Context)) {
        let Some(window) = self.gl.window() else { return };
        let (context, input) = (self.input.egui_ctx().clone(), self.input.take_egui_input(window));
        let size = input.screen_rect.map_or(egui::Vec2::ZERO, |rect| rect.size());
        let mut output = context.run_ui(input, |ui| show(ui.ctx()));
        self.repaint_at = output
            .viewport_output
            .get(&ViewportId::ROOT)
            .and_then(|viewport| Instant::now().checked_add(viewport.repaint_delay));
        self.input.handle_platform_output(window, output.platform_output);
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

impl Drop for Overlay {
    fn drop(&mut self) {
        self.gl.api();
        self.painter.destroy();
    }
}
