//! The tab for the colouring.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use egui::{Button, Rect, Sense, Slider, StrokeKind, TextEdit, Ui, vec2};

use super::stops::{self, paint_strip};
use super::{Tab, ViewerState, section};
use crate::files::kept_palettes;
use crate::fractal::{Colouring, GRADIENT, Gradient, Method, Palette};
use crate::names::Named;
use crate::viewer::action::{Action, Switch};
use crate::viewer::overlay::style::{ACCENT, FAINT, TEXT, typed_number};

/// The colours in a palette's preview.
const STRIPES: usize = 48;
/// The previews in a row.
const ABREAST: usize = 4;

/// A palette that can be chosen.
struct Choice {
    name: String,
    colouring: Colouring,
    preview: Vec<[u8; 3]>,
    /// The file of a kept palette. A built-in palette has none.
    file: Option<PathBuf>,
}

#[derive(Default)]
pub struct Colours {
    /// Empty until the tab is shown, and again when a palette has been kept or deleted.
    choices: Vec<Choice>,
    /// What has been typed as the palette's name.
    pub name: String,
    is_deleting: bool,
    /// Whether the colours have changed since the mouse button was pressed. A whole drag is one step for
    /// Undo.
    is_dragging: bool,
}

impl Choice {
    fn new(name: &str, colouring: Colouring, file: Option<PathBuf>) -> Self {
        let table = colouring.colours(256).table;
        let stripe = |index: usize| {
            let [red, green, blue, _] = table[index * table.len().min(GRADIENT) / STRIPES];
            [red, green, blue]
        };
        Self { name: name.into(), preview: (0..STRIPES).map(stripe).collect(), colouring, file }
    }

    fn is_used_by(&self, colouring: &Colouring) -> bool {
        let own = &self.colouring;
        own.gradient == colouring.gradient && (own.gradient.is_some() || own.palette == colouring.palette)
    }

    /// Shows the preview and the name. Returns whether the user has clicked them.
    fn show(&self, ui: &mut Ui, width: f32, is_used: bool) -> bool {
        let (rect, response) = ui.allocate_exact_size(vec2(width, 33.0), Sense::click());
        let strip = Rect::from_min_size(rect.min, vec2(width, 18.0));
        paint_strip(ui, strip, STRIPES, |index| self.preview[index]);
        if is_used || response.hovered() {
            ui.painter().rect_stroke(
                strip,
                0,
                (2.0, if is_used { ACCENT } else { TEXT }),
                StrokeKind::Inside,
            );
        }
        let name = egui::RichText::new(&self.name).size(12.0).color(if is_used { ACCENT } else { FAINT });
        let mut under = ui.new_child(egui::UiBuilder::new().max_rect(rect.with_min_y(strip.bottom())));
        under.add(egui::Label::new(name).truncate());
        response.clicked()
    }
}

impl Colours {
    pub fn reload(&mut self) {
        self.choices.clear();
    }

    /// Shows the tab. An exported `.map` goes into `folder`.
    pub fn show(&mut self, ui: &mut Ui, tab: &mut Tab, folder: &Path, viewer: &mut ViewerState) {
        let mut colouring = viewer.scene.colouring.clone();
        ui.horizontal(|ui| {
            for ((label, action), is_possible) in
                [("Undo", Action::Undo), ("Redo", Action::Redo)].into_iter().zip(viewer.can_retrace)
            {
                viewer.on_click(&ui.add_enabled(is_possible, Button::new(label)), action);
            }
            if ui.button("Random").on_hover_text("A new palette").clicked() {
                let seed = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros();
                colouring.gradient = Some(Gradient::random(seed as u64));
            }
            viewer.checkbox(ui, "Cycle", Switch::Cycling);
        });
        self.choose(ui, &mut colouring);
        if let Some(edited) = colouring.smooth_gradient().and_then(|gradient| stops::show(ui, &gradient)) {
            colouring.gradient = Some(edited);
        }
        self.keep(ui, tab, folder, viewer);
        settings(ui, &mut colouring);

        let has_changed = colouring != viewer.scene.colouring;
        if has_changed {
            let action = if self.is_dragging { Action::KeepRecolouring } else { Action::Recolour };
            viewer.actions.push(action(Box::new(colouring)));
        }
        self.is_dragging = (self.is_dragging || has_changed) && ui.input(|input| input.pointer.any_down());
    }

    fn choose(&mut self, ui: &mut Ui, colouring: &mut Colouring) {
        if self.choices.is_empty() {
            let built_in = |palette: Palette| {
                Choice::new(palette.name(), Colouring { palette, ..Colouring::default() }, None)
            };
            self.choices.extend(Palette::all().map(built_in));
            self.choices.extend(
                kept_palettes::all()
                    .into_iter()
                    .map(|kept| Choice::new(&kept.name, kept.colouring, Some(kept.file))),
            );
        }
        let width = ((ui.available_width() + 6.0) / ABREAST as f32 - 6.0).floor();
        for row in self.choices.chunks(ABREAST) {
            ui.horizontal(|ui| {
                for choice in row {
                    if !choice.show(ui, width, choice.is_used_by(colouring)) {
                        continue;
                    }
                    match choice.file {
                        Some(_) => colouring.take_colours_of(&choice.colouring),
                        None => colouring.set_palette(choice.colouring.palette),
                    }
                    self.is_deleting = false;
                }
            });
        }
    }

    fn keep(&mut self, ui: &mut Ui, tab: &mut Tab, folder: &Path, viewer: &mut ViewerState) {
        let colouring = &viewer.scene.colouring;
        let kept = self.choices.iter().find(|choice| choice.file.is_some() && choice.is_used_by(colouring));
        let is_free = |name: &String| self.choices.iter().all(|choice| choice.name != *name);
        let unused = (1..).map(|number| format!("mine-{number}")).find(is_free).unwrap_or_default();
        let name = if self.name.trim().is_empty() { unused.clone() } else { self.name.clone() };
        ui.horizontal(|ui| {
            ui.add(TextEdit::singleline(&mut self.name).hint_text(unused).desired_width(150.0));
            viewer.button(ui, "Keep palette", Action::KeepPalette(name.clone()));
        });
        ui.horizontal_wrapped(|ui| {
            let name = kept.filter(|_| self.name.trim().is_empty()).map_or(name, |kept| kept.name.clone());
            viewer.button(ui, "Export .map", Action::ExportPalette(folder.to_owned(), name));
            if ui.button("Import…").on_hover_text("From a .map, a .kfp or a .kfr").clicked() {
                *tab = Tab::Files;
            }
            // A double click on "Delete" deletes nothing, since "Cancel" takes its place.
            let Some(file) = kept.and_then(|kept| kept.file.clone()) else { return };
            if ui.button(if self.is_deleting { "Cancel" } else { "Delete" }).clicked() {
                self.is_deleting = !self.is_deleting;
            }
            if self.is_deleting && ui.button("Delete it").clicked() {
                viewer.actions.push(Action::DeletePalette(file));
                self.is_deleting = false;
            }
        });
    }
}

fn settings(ui: &mut Ui, colouring: &mut Colouring) {
    section(ui, "Colouring");
    ui.horizontal(|ui| {
        for method in Method::all() {
            ui.radio_value(&mut colouring.method, method, method.name()).on_hover_text(method.help());
        }
    });
    ui.spacing_mut().slider_width = 160.0;
    ui.add(slider(&mut colouring.density, 0.05..=20.0, "Density").logarithmic(true));
    ui.add(slider(&mut colouring.offset, 0.0..=1.0, "Offset"));

    section(ui, "Light");
    ui.checkbox(&mut colouring.relief, "Relief");
    ui.add_enabled_ui(colouring.relief, |ui| {
        ui.add(slider(&mut colouring.light_angle, 0.0..=360.0, "Direction").suffix("°").max_decimals(0));
        ui.add(slider(&mut colouring.light_strength, 0.0..=2.0, "Strength"));
    });
    section(ui, "Anti-aliasing");
    ui.add(
        Slider::new(&mut colouring.samples, 1..=256)
            .clamping(egui::SliderClamping::Edits)
            .logarithmic(true)
            .custom_parser(typed_number)
            .text("Samples"),
    );
    ui.add_space(4.0);
    if ui.button("Reset the colours").clicked() {
        *colouring = Colouring { samples: colouring.samples, ..Colouring::default() };
    }
}

/// A slider that limits only what the user enters. A value from a file stays as it is, even outside `range`.
fn slider<'a>(value: &'a mut f64, range: RangeInclusive<f64>, label: &str) -> Slider<'a> {
    Slider::new(value, range)
        .clamping(egui::SliderClamping::Edits)
        .max_decimals(2)
        .custom_parser(typed_number)
        .text(label)
}
