//! The list of controls.

use egui::{Align2, Label, RichText, Ui};

use super::layout::{Layout, Pointer};
use super::style::{faint, heading};
use crate::viewer::bindings::Section;

/// Shows `sections`, in two columns if there is room.
pub fn show(layout: &mut Layout, sections: &[Section]) {
    let abreast = if layout.width() >= 800.0 { 2 } else { 1 };
    layout.card("help", Align2::CENTER_CENTER, Pointer::Taken, |ui| {
        ui.set_width(ui.available_width().min(430.0 * abreast as f32));
        for row in sections.chunks(abreast) {
            ui.columns(abreast, |columns| {
                for (ui, section) in columns.iter_mut().zip(row) {
                    ui.vertical(|ui| list(ui, section));
                }
            });
        }
    });
}

fn list(ui: &mut Ui, (title, shortcuts): &Section) {
    ui.label(heading(*title));
    let keys_width = (0.38 * ui.available_width()).min(160.0);
    for shortcut in shortcuts.iter().filter(|shortcut| !shortcut.help.is_empty()) {
        ui.horizontal_top(|ui| {
            ui.vertical(|ui| {
                ui.set_width(keys_width);
                ui.label(RichText::new(shortcut.label()).monospace());
            });
            ui.add(Label::new(faint(shortcut.help)).wrap());
        });
    }
}
