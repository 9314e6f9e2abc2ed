//! The tab for the colouring, with the gradient's editor.

use std::ops::RangeInclusive;

use egui::color_picker::{Alpha, color_picker_color32};
use egui::{Button, Color32, Popup, PopupCloseBehavior, Rect, Sense, Slider, Ui, vec2};

use super::{Setting, Tab, section};
use crate::fractal::{Colouring, Gradient, Method, Palette};
use crate::names::Named;
use crate::viewer::action::{Action, Switch};
use crate::viewer::overlay::style::{faint, roomy};

pub fn show(ui: &mut Ui, tab: &mut Tab, setting: &mut Setting) {
    let mut colouring = setting.scene.colouring.clone();
    ui.horizontal(|ui| {
        for ((label, action), is_possible) in
            [("Undo", Action::Undo), ("Redo", Action::Redo)].into_iter().zip(setting.can_retrace)
        {
            setting
                .actions
                .extend(ui.add_enabled(is_possible, Button::new(label)).clicked().then_some(action));
        }
        let changed = ui.checkbox(&mut setting.switches.contains(&Switch::Cycling), "Cycle").changed();
        setting.actions.extend(changed.then_some(Action::Toggle(Switch::Cycling)));
    });
    section(ui, "Colouring");
    ui.horizontal(|ui| {
        for method in Method::all() {
            ui.radio_value(&mut colouring.method, method, method.name()).on_hover_text(method.help());
        }
    });
    section(ui, "Palette");
    ui.horizontal_wrapped(|ui| {
        for palette in Palette::all() {
            let is_chosen = colouring.gradient.is_none() && colouring.palette == palette;
            if ui.add(Button::new(palette.name()).selected(is_chosen)).on_hover_text(palette.help()).clicked()
            {
                colouring.set_palette(palette);
            }
        }
        if ui.button("Import…").on_hover_text("From a .map, a .kfp or a .kfr").clicked() {
            *tab = Tab::Files;
        }
    });
    gradient(ui, &mut colouring);
    ui.spacing_mut().slider_width = 170.0;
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
            .text("Samples"),
    );
    ui.add_space(4.0);
    if ui.button("Reset the colours").clicked() {
        colouring = Colouring { samples: colouring.samples, ..Colouring::default() };
    }
    // The changes during one press of the mouse are one step for Undo.
    let id = egui::Id::unique("is recolouring");
    let has_begun = ui.data(|data| data.get_temp(id)).unwrap_or(false);
    let has_changed = colouring != setting.scene.colouring;
    if has_changed {
        let action = if has_begun { Action::KeepRecolouring } else { Action::Recolour };
        setting.actions.push(action(Box::new(colouring)));
    }
    let is_pressed = ui.input(|input| input.pointer.any_down());
    ui.data_mut(|data| data.insert_temp(id, is_pressed && (has_begun || has_changed)));
}

/// It leaves a value from a file alone, even one outside its range.
fn slider<'a>(value: &'a mut f64, range: RangeInclusive<f64>, label: &str) -> Slider<'a> {
    Slider::new(value, range).clamping(egui::SliderClamping::Edits).max_decimals(2).text(label)
}

/// One colour, which opens its picker. Returns how many of it there are to be, if not one.
fn swatch(ui: &mut Ui, [red, green, blue]: &mut [u8; 3]) -> Option<usize> {
    let mut colour = Color32::from_rgb(*red, *green, *blue);
    let button =
        ui.add(Button::new("").fill(colour).stroke((1.0, Color32::from_gray(80))).min_size(vec2(33.0, 22.0)));
    let popup =
        Popup::from_toggle_button_response(&button).close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    let shown = popup.show(|ui| {
        roomy(ui);
        color_picker_color32(ui, &mut colour, Alpha::Opaque);
        let buttons = |ui: &mut Ui| {
            [("Duplicate", 2), ("Remove", 0)]
                .map(|(label, copies)| ui.button(label).clicked().then_some(copies))
        };
        ui.horizontal(buttons).inner.into_iter().flatten().next().inspect(|_| ui.close())
    });
    [*red, *green, *blue, _] = colour.to_array();
    shown?.inner
}

fn gradient(ui: &mut Ui, colouring: &mut Colouring) {
    let (bar, _) = ui.allocate_exact_size(vec2(ui.available_width() - 4.0, 18.0), Sense::hover());
    // The table is slow to make, and changes seldom.
    let (id, key) = (ui.scope_id().with("bar"), colouring.table_key(256));
    let known = ui.data(|data| data.get_temp::<(crate::fractal::TableKey, Vec<[u8; 4]>)>(id));
    let colours = known.filter(|(old, _)| *old == key).map(|(_, colours)| colours).unwrap_or_else(|| {
        let table = colouring.colours(256).table;
        (0..150).map(|index| table[index * table.len().min(4096) / 150]).collect()
    });
    for (index, &[red, green, blue, _]) in colours.iter().enumerate() {
        let left = bar.left() + bar.width() * index as f32 / colours.len() as f32;
        let rest = Rect::from_x_y_ranges(left..=bar.right().min(left + 4.0), bar.y_range());
        ui.painter().rect_filled(rest, 0, Color32::from_rgb(red, green, blue));
    }
    ui.data_mut(|data| data.insert_temp(id, (key, colours)));

    let Some(before) = colouring.stops() else { return };
    let (mut stops, mut change) = (before.clone(), None);
    let area = egui::ScrollArea::vertical().id_salt("stops").max_height(80.0).min_scrolled_height(20.0);
    area.show(ui, |ui| {
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            for (index, stop) in stops.iter_mut().enumerate() {
                change = change.or(swatch(ui, stop).map(|copies| (index, copies)));
            }
        })
    });
    ui.label(faint("Click a colour to change, duplicate or remove it.").size(13.0));
    if let Some((index, copies)) = change {
        stops.splice(index..=index, vec![stops[index]; copies]);
    }
    if stops != before && (1..=Gradient::MAX_STOPS).contains(&stops.len()) {
        colouring.gradient.get_or_insert(Gradient::through([])).stops = stops.into();
    }
}
