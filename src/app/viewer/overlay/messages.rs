//! Warnings that last, and messages that pass.

use egui::{Align2, RichText};

use super::style::{ACCENT, Pointer, card};

pub fn warnings(context: &egui::Context, warnings: &[String]) {
    if !warnings.is_empty() {
        card(context, "warnings", Align2::CENTER_BOTTOM, Pointer::Ignored, |ui| {
            ui.label(RichText::new(warnings.join("\n")).color(ACCENT))
        });
    }
}

pub fn toast(context: &egui::Context, message: &str) {
    // An area remembers its size, so each message gets its own.
    let name = format!("toast {}", message.len());
    card(context, &name, Align2::CENTER_TOP, Pointer::Ignored, |ui| {
        ui.label(RichText::new(message).size(18.0))
    });
}
