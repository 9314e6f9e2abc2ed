//! The tab with the user's places and the built-in ones.

use std::path::PathBuf;

use egui::{Color32, Rect, Sense, TextEdit, Ui, pos2, vec2};

use super::{ViewerState, section};
use crate::files::bookmarks::{self, Entry};
use crate::viewer::action::Action;
use crate::viewer::overlay::style::{ACCENT, faint};
use crate::viewer::thumbnails::Thumbnails;

/// What the user has begun to do to a place's file.
enum Edit {
    Rename(PathBuf, String),
    Delete(PathBuf),
}

pub struct Places {
    entries: Vec<Entry>,
    thumbnails: Thumbnails,
    name: String,
    edit: Option<Edit>,
}

fn was_entered(ui: &Ui, field: &egui::Response) -> bool {
    field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter))
}

impl Places {
    pub fn new() -> Self {
        Self { entries: bookmarks::all(), thumbnails: Thumbnails::default(), name: String::new(), edit: None }
    }

    pub fn reload(&mut self) {
        self.entries = bookmarks::all();
    }

    /// Ends the edit that has succeeded or, if there was none, clears the new place's name.
    pub fn accept(&mut self) {
        if self.edit.take().is_none() {
            self.name.clear();
        }
    }

    pub fn show(&mut self, ui: &mut Ui, viewer: &mut ViewerState) {
        section(ui, "Your places");
        ui.horizontal(|ui| {
            let field = ui.add(TextEdit::singleline(&mut self.name).hint_text("A name").desired_width(175.0));
            if ui.button("Add this view").clicked() || was_entered(ui, &field) {
                let name = self.name.clone();
                viewer.actions.push(if name.trim().is_empty() {
                    Action::AddBookmark
                } else {
                    Action::AddPlace(name)
                });
            }
        });
        let entries = std::mem::take(&mut self.entries);
        let (own, built_in): (Vec<&Entry>, Vec<&Entry>) =
            entries.iter().partition(|entry| entry.file.is_some());
        for entry in own {
            self.row(ui, entry, viewer);
        }
        section(ui, "Built in");
        for entry in built_in {
            self.row(ui, entry, viewer);
        }
        self.entries = entries;
        if self.thumbnails.advance(ui.ctx(), viewer.mode) {
            ui.ctx().request_repaint();
        }
    }

    fn row(&mut self, ui: &mut Ui, entry: &Entry, viewer: &mut ViewerState) {
        ui.horizontal(|ui| {
            let (rect, picture) = ui.allocate_exact_size(vec2(128.0, 72.0), Sense::click());
            ui.painter().rect_filled(
                rect.expand(1.0),
                1,
                if picture.hovered() { ACCENT } else { Color32::from_gray(45) },
            );
            let location = entry.location.as_ref().ok().filter(|_| ui.is_rect_visible(rect));
            if let Some(texture) = location.and_then(|location| self.thumbnails.get(&location.scene)) {
                ui.painter().image(
                    texture,
                    rect,
                    Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)),
                    Color32::WHITE,
                );
            }
            ui.vertical(|ui| {
                ui.spacing_mut().item_spacing.y = 3.0;
                let name = ui.add(egui::Label::new(&entry.name).truncate().sense(Sense::click()));
                match &entry.location {
                    Ok(location) => {
                        ui.label(faint(format!("Zoom {}", location.scene.view.zoom.to_digits(2))));
                        if picture.clicked() || name.clicked() {
                            viewer.actions.push(Action::Visit(Box::new(location.clone())));
                        }
                    }
                    Err(error) => drop(ui.label(faint("Unreadable")).on_hover_text(format!("{error:#}"))),
                }
                if let Some(file) = &entry.file {
                    ui.horizontal(|ui| self.editor(ui, file, &entry.name, viewer));
                }
            });
        });
    }

    fn editor(&mut self, ui: &mut Ui, file: &PathBuf, name: &str, viewer: &mut ViewerState) {
        let id = ui.scope_id().with(file);
        match &mut self.edit {
            Some(Edit::Rename(edited, typed)) if edited == file => {
                let field = ui.add(TextEdit::singleline(typed).id(id).desired_width(100.0));
                if ui.button("OK").clicked() || was_entered(ui, &field) {
                    if typed == name {
                        self.edit = None;
                    } else {
                        viewer.actions.push(Action::RenamePlace(file.clone(), typed.clone()));
                    }
                }
            }
            // "Keep it" appears where "Delete" was, so that a double click deletes nothing.
            Some(Edit::Delete(edited)) if edited == file => {
                viewer.button(ui, "Delete it", Action::DeletePlace(file.clone()));
                if ui.button("Keep it").clicked() {
                    self.edit = None;
                }
            }
            _ => {
                if ui.button("Rename").clicked() {
                    self.edit = Some(Edit::Rename(file.clone(), name.into()));
                    ui.memory_mut(|memory| memory.request_focus(id));
                }
                if ui.button("Delete").clicked() {
                    self.edit = Some(Edit::Delete(file.clone()));
                }
            }
        }
    }
}
