//! Work that goes on in the background: the search for a minibrot, and a picture or a video being saved.

use egui::{Align2, ProgressBar};

use super::Panels;
use super::layout::{Layout, Pointer};
use super::style::{faint, heading, roomy};
use crate::fractal::Decimal;
use crate::viewer::action::Action;
use crate::viewer::finder::STOPS;

pub fn show(layout: &mut Layout, panels: &Panels, actions: &mut Vec<Action>) {
    let (finder, saving) = (&panels.finder, panels.saving.progress());
    if finder.progress().is_none() && finder.found.is_none() && saving.is_none() {
        return;
    }
    layout.card("tasks", Align2::LEFT_BOTTOM, Pointer::Taken, |ui| {
        roomy(ui);
        ui.set_width(ui.available_width().min(370.0));
        let mut bar = |title: &str, share: f32, text: String, cancel: Action| {
            ui.horizontal_wrapped(|ui| {
                ui.label(heading(title));
                actions.extend(ui.button("Cancel").clicked().then_some(cancel));
            });
            ui.add(ProgressBar::new(share).text(text));
        };
        if let Some((title, share)) = saving {
            bar(title, share, format!("{:.0}%", 100.0 * share), Action::CancelRender);
        }
        if let Some(progress) = finder.progress() {
            bar("Looking for a minibrot", progress.share as f32, progress.to_string(), Action::CloseFinder);
        }
        if let Some((minibrot, _)) = &finder.found {
            ui.label(heading(format!("A minibrot of period {}", minibrot.period)));
            ui.label(faint(format!(
                "It fills the view at a zoom of {}.",
                Decimal::from_log10(minibrot.depth).to_digits(2)
            )));
            ui.horizontal_wrapped(|ui| {
                for (share, name) in STOPS {
                    let button = egui::Button::new(name).selected(finder.stop.unwrap_or(1.0) == share);
                    actions.extend(ui.add(button).clicked().then_some(Action::FlyToMinibrot(share)));
                }
                actions.extend(ui.button("Close").clicked().then_some(Action::CloseFinder));
            });
        }
    });
}
