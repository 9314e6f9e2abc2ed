//! The list of controls.

use egui::{Align2, RichText};

use super::style::{Pointer, card, faint, heading};
use crate::viewer::bindings::{Section, Shortcut};

/// Shows `sections` two abreast.
pub fn show(context: &egui::Context, sections: &[Section]) {
    card(context, "help", Align2::CENTER_CENTER, Pointer::Taken, |ui| {
        egui::Grid::new("controls").spacing([16.0, 4.0]).show(ui, |ui| {
            for pair in sections.chunks(2) {
                for (title, _) in pair {
                    ui.label(heading(*title));
                    ui.label("");
                }
                ui.end_row();
                let listed = |(_, bindings): &Section| {
                    bindings.iter().filter(|binding| !binding.help.is_empty()).collect()
                };
                let columns: Vec<Vec<&Shortcut>> = pair.iter().map(listed).collect();
                for row in 0..columns.iter().map(Vec::len).max().unwrap_or(0) {
                    for binding in columns.iter().map(|column| column.get(row)) {
                        ui.label(
                            RichText::new(binding.map_or(String::new(), |binding| binding.label()))
                                .monospace(),
                        );
                        ui.label(faint(format!("{}    ", binding.map_or("", |binding| binding.help))));
                    }
                    ui.end_row();
                }
            }
        });
    });
}
