//! The tab for where the view is, and how it is computed.

use egui::{Slider, TextEdit, Ui};

use super::{ViewerState, section};
use crate::fractal::{Formula, Iteration};
use crate::names::Named;
use crate::viewer::action::{Action, Switch};
use crate::viewer::overlay::style::{number_field, typed_number};

const SWITCHES: [(Switch, &str); 7] = [
    (Switch::Hud, "Figures"),
    (Switch::Orbit, "Orbit"),
    (Switch::Fullscreen, "Fullscreen"),
    (Switch::Help, "Keys"),
    (Switch::Plot, "Frame times"),
    (Switch::Recompute, "Recompute"),
    (Switch::Vsync, "Vsync"),
];

pub fn show(ui: &mut Ui, typed: &mut String, viewer: &mut ViewerState) {
    section(ui, "Go to");
    go_to(ui, typed, viewer);
    if !viewer.picture.is_of_a_kernel() {
        let find = ui.button("Find a minibrot").on_hover_text("The one of lowest period in this view");
        viewer.on_click(&find, Action::FindInView);
        formula(ui, viewer);
        section(ui, "Rotation");
        let mut degrees = viewer.scene.view.rotation;
        let slider = Slider::new(&mut degrees, -180.0..=180.0)
            .custom_parser(typed_number)
            .clamping(egui::SliderClamping::Edits);
        if ui.add(slider.suffix("°").max_decimals(2)).changed() {
            viewer.actions.push(Action::TurnTo(degrees));
        }
    }
    section(ui, "Iterations");
    ui.horizontal_wrapped(|ui| iterations(ui, viewer));

    section(ui, "Path");
    let current = viewer.picture.screen.route();
    ui.horizontal_wrapped(|ui| {
        for route in viewer.picture.screen.routes() {
            let button = ui.add(egui::Button::new(route.name()).selected(current == Some(route)));
            viewer.on_click(&button.on_hover_text(route.help()), Action::UsePath(route));
        }
        if current.is_none() {
            ui.label("There are none without OpenCL.");
        }
    });
    section(ui, "Show");
    ui.horizontal_wrapped(|ui| {
        for (switch, name) in SWITCHES {
            viewer.checkbox(ui, name, switch);
        }
    });
}

fn formula(ui: &mut Ui, viewer: &mut ViewerState) {
    section(ui, "Formula");
    let formula = &viewer.scene.formula;
    ui.horizontal(|ui| {
        ui.label("Power");
        for power in Formula::POWERS {
            let button = ui.add(egui::Button::new(power.to_string()).selected(power == formula.power));
            viewer.on_click(&button, Action::SetPower(power));
        }
    });
    let label = if formula.julia.is_some() { "Show the way back" } else { "Show the cursor's Julia set" };
    viewer.checkbox(ui, label, Switch::Inset);
}

fn go_to(ui: &mut Ui, typed: &mut String, viewer: &mut ViewerState) {
    // The field takes several pasted lines, but Enter goes to the place and adds no line.
    let field =
        TextEdit::multiline(typed).hint_text("-0.75 + 0.1i, zoom 100").desired_rows(1).return_key(None);
    let area = egui::ScrollArea::vertical().id_salt("typed").max_height(70.0).min_scrolled_height(20.0);
    let field = area.show(ui, |ui| ui.add(field.desired_width(f32::INFINITY))).inner;
    let entered = field.has_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
    ui.horizontal_wrapped(|ui| {
        if ui.button("Go").clicked() || entered {
            field.surrender_focus();
            viewer.actions.push(Action::GoTo(typed.clone()));
        }
        viewer.button(ui, "Paste and go", Action::Paste);
        viewer.button(ui, "Copy this place", Action::Copy);
    });
    ui.horizontal(|ui| {
        for (label, action) in [
            ("Back", Action::Back),
            ("Forward", Action::Forward),
            ("Home", Action::Home),
            ("Tour", Action::Tour),
        ] {
            viewer.button(ui, label, action);
        }
    });
}

fn iterations(ui: &mut Ui, viewer: &mut ViewerState) {
    let (mut limit, mut automatic) = (viewer.scene.limit(), viewer.scene.iteration.limit.is_none());
    let speed = f64::from(limit) / 100.0;
    let field =
        number_field(&mut limit).range(1..=Iteration::MAX_LIMIT).speed(speed).update_while_editing(false);
    if ui.add(field).changed() {
        viewer.actions.push(Action::SetLimit(Some(limit)));
    }
    viewer.button(ui, "Halve", Action::ScaleLimit(0.5));
    viewer.button(ui, "Double", Action::ScaleLimit(2.0));
    if ui.checkbox(&mut automatic, "Auto").changed() {
        viewer.actions.push(Action::SetLimit((!automatic).then_some(limit)));
    }
}
