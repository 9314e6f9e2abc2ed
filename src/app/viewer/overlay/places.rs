//! The bookmarks.

use crate::files::Location;
use anyhow::Result;
use egui::Align2;

use super::style::{Pointer, card, faint, heading};
use crate::viewer::action::Action;

pub fn show(context: &egui::Context, bookmarks: &[(String, Result<Location>)], actions: &mut Vec<Action>) {
    card(context, "bookmarks", Align2::RIGHT_TOP, Pointer::Taken, |ui| {
        ui.label(heading("Bookmarks"));
        let height = (context.content_rect().height() - 120.0).max(20.0);
        egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
            egui::Grid::new("places").show(ui, |ui| {
                for (name, location) in bookmarks {
                    match location {
                        Ok(location) if ui.selectable_label(false, name).clicked() => {
                            actions.push(Action::Visit(Box::new(location.clone())))
                        }
                        Ok(_) => {}
                        Err(error) => drop(ui.label(faint(name)).on_hover_text(format!("{error:#}"))),
                    }
                    ui.label(
                        faint(location.as_ref().map_or("unreadable".into(), |location| {
                            location.scene.view.zoom.to_digits(2).to_string()
                        }))
                        .monospace(),
                    );
                    ui.end_row();
                }
            });
        });
        ui.label(faint("M adds this view").size(13.0));
    });
}
