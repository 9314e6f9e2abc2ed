//! The side panel, which offers all that the keys do. Each of its tabs has a file.

mod colour;
mod files;
mod places;
mod stops;
mod view;

use egui::{Align2, Response, Ui};

use super::layout::{Layout, Pointer};
use super::style::{heading, roomy};
use crate::fractal::Scene;
use crate::job::Mode;
use crate::viewer::action::{Action, Switch};
use crate::viewer::picture::Picture;

/// The width of the panel's contents, with their scroll bar.
pub const WIDTH: f32 = 312.0;
pub const BUTTON_WIDTH: f32 = 40.0;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Tab {
    #[default]
    View,
    Colour,
    Places,
    Files,
}

#[derive(Default)]
pub struct Menu {
    pub is_open: bool,
    pub tab: Tab,
    /// What has been typed as a place to go to.
    typed: String,
    /// This exists only while its tab is shown, so that the places are read again each time the tab opens.
    places: Option<places::Places>,
    files: files::Files,
    colours: colour::Colours,
}

/// What the panels may read of the viewer, and the list to which they add the user's actions.
pub struct ViewerState<'a> {
    pub scene: &'a Scene,
    pub picture: &'a mut Picture,
    /// The switches that are on.
    pub switches: Vec<Switch>,
    /// Whether a change of colours can be undone, and whether one can be redone.
    pub can_retrace: [bool; 2],
    pub mode: &'a Mode,
    pub actions: &'a mut Vec<Action>,
}

impl ViewerState<'_> {
    fn button(&mut self, ui: &mut Ui, label: &str, action: Action) {
        self.on_click(&ui.button(label), action);
    }

    fn on_click(&mut self, widget: &Response, action: Action) {
        if widget.clicked() {
            self.actions.push(action);
        }
    }

    fn checkbox(&mut self, ui: &mut Ui, label: &str, switch: Switch) {
        if ui.checkbox(&mut self.switches.contains(&switch), label).changed() {
            self.actions.push(Action::Toggle(switch));
        }
    }
}

fn section(ui: &mut Ui, title: &str) {
    ui.add_space(5.0);
    ui.label(heading(title).size(15.5));
}

impl Menu {
    /// Makes the tabs read their lists again, because files have changed.
    pub fn refresh(&mut self) {
        if let Some(places) = &mut self.places {
            places.reload();
        }
        self.files.reload();
        self.colours.reload();
    }

    /// Clears the name that was typed for a place or a palette, because the action has succeeded.
    pub fn accept(&mut self) {
        match &mut self.places {
            Some(places) => places.accept(),
            None => self.colours.name.clear(),
        }
    }

    /// Shows the panel or else the button that opens it.
    pub fn show(&mut self, layout: &mut Layout, viewer: &mut ViewerState) {
        if !self.is_open || self.tab != Tab::Places {
            self.places = None;
        }
        if !self.is_open || self.tab != Tab::Files {
            self.files.reload();
        }
        if self.is_open {
            let height = layout.height();
            layout.card("menu", Align2::RIGHT_TOP, Pointer::Taken, |ui| self.contents(ui, height, viewer));
        } else {
            layout.card("menu button", Align2::RIGHT_TOP, Pointer::Taken, |ui| {
                let label = ui.add(egui::Label::new("Menu").extend());
                let whole = ui.interact(label.rect.expand(8.0), label.id.with("card"), egui::Sense::click());
                viewer.on_click(&whole, Action::Toggle(Switch::Menu));
            });
        }
    }

    /// Shows the row of tabs, and under it the current tab, which scrolls. `height` is the room for both.
    fn contents(&mut self, ui: &mut Ui, height: f32, viewer: &mut ViewerState) {
        roomy(ui);
        ui.set_width(ui.available_width());
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            for (tab, name) in
                [(Tab::View, "View"), (Tab::Colour, "Colour"), (Tab::Places, "Places"), (Tab::Files, "Files")]
            {
                ui.selectable_value(&mut self.tab, tab, name);
            }
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                viewer.button(ui, "Close", Action::Toggle(Switch::Menu))
            });
        });
        ui.separator();
        let height = (height - 58.0).max(20.0);
        let area = egui::ScrollArea::vertical().id_salt(self.tab as u8).auto_shrink([false, true]);
        area.max_height(height).min_scrolled_height(height).show(ui, |ui| match self.tab {
            Tab::View => view::show(ui, &mut self.typed, viewer),
            Tab::Colour => self.colours.show(ui, &mut self.tab, self.files.folder(), viewer),
            Tab::Places => self.places.get_or_insert_with(places::Places::new).show(ui, viewer),
            Tab::Files => self.files.show(ui, viewer),
        });
    }
}
