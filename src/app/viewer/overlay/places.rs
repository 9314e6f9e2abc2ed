//! The bookmarks.

use cardioid::Result;
use cardioid::files::Location;
use egui::Align2;

use super::style::{Pointer, card, faint, heading};

/// Returns the one that was clicked.
pub fn show(context: &egui::Context, bookmarks: &[(String, Result<Location>)]) -> Option<Result<Location>> {
    let mut chosen = None;
    card(context, "bookmarks", Align2::RIGHT_TOP, Pointer::Taken, |ui| {
        ui.label(heading("Bookmarks"));
        let height = (context.content_rect().height() - 120.0).max(20.0);
        egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
            egui::Grid::new("places").show(ui, |ui| {
                for (name, location) in bookmarks {
                    if ui.selectable_label(false, name).clicked() {
                        chosen = Some(location.clone());
                    }
                    ui.label(
                        faint(location.as_ref().map_or("unreadable".into(), |location| {
                            location.view.zoom.to_digits(2).to_string()
                        }))
                        .monospace(),
                    );
                    ui.end_row();
                }
            });
        });
        ui.label(faint("M adds this view").size(13.0));
    });
    chosen
}
