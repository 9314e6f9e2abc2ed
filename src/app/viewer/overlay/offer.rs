//! A card that suggests an action, such as going back to the last session's view.

use egui::Align2;

use super::layout::{Layout, Pointer};
use super::style::roomy;
use crate::files::Location;
use crate::viewer::action::Action;

pub struct Offer {
    text: String,
    button: &'static str,
    pub action: Action,
}

impl Offer {
    /// Offers the colours in `text`, which is a `.kfr` file's.
    pub fn of_colours(text: String) -> Self {
        Self {
            text: "This file has colours of its own.".into(),
            button: "Use them",
            action: Action::TakeColours(text),
        }
    }

    pub fn of_last_view(location: Location) -> Self {
        let text = format!("Last time you were at a zoom of {}.", location.scene.view.zoom.to_digits(2));
        Self { text, button: "Go on from there", action: Action::Visit(Box::new(location)) }
    }
}

/// Shows the offer, and takes it away once it is answered.
pub fn show(layout: &mut Layout, offer: &mut Option<Offer>, actions: &mut Vec<Action>) {
    let Some(Offer { text, button, action }) = offer else { return };
    let mut is_answered = false;
    layout.card("offer", Align2::CENTER_BOTTOM, Pointer::Taken, |ui| {
        roomy(ui);
        ui.horizontal_wrapped(|ui| {
            ui.label(text.as_str());
            let is_taken = ui.button(*button).clicked();
            actions.extend(is_taken.then(|| action.clone()));
            is_answered = is_taken || ui.button("No, thanks").clicked();
        });
    });
    if is_answered {
        *offer = None;
        layout.context.request_repaint();
    }
}
