//! Where the view is, and how it is being drawn.

use egui::{Align2, Color32, RichText};

use super::Panels;
use super::layout::{Layout, Pointer};
use super::style::{ACCENT, FAINT, GOOD, TEXT, faint};
use crate::engine::Awaited;
use crate::figures::bytes_text;
use crate::fractal::{Decimal, Scene};
use crate::viewer::action::{Action, Switch};
use crate::viewer::picture::Picture;

/// The most characters that [`shorten`] leaves.
const WIDTH: usize = 30;

/// Shows the line of figures at the top. A click on it opens the [`details`].
pub fn line(
    layout: &mut Layout,
    panels: &Panels,
    scene: &Scene,
    picture: &mut Picture,
    actions: &mut Vec<Action>,
) {
    let (readout, has_zoom) = (&panels.readout, picture.kernel().is_none_or(|user| !user.ignores_view()));
    let is_narrow = layout.width() < 480.0;
    let zoom = format!("{}{}", if is_narrow { "×" } else { "zoom " }, scene.view.zoom.to_digits(3));
    let bytes =
        format!("{}{}", bytes_text(readout.host_bytes), if is_narrow { "" } else { " through the host" });
    let parts = [
        (has_zoom.then_some(zoom), TEXT),
        (Some(picture.path_name().into()), TEXT),
        (Some(bytes), if readout.host_bytes == 0 { GOOD } else { ACCENT }),
        (readout.frame_ms.map(|time| format!("{time:4.1} ms")), TEXT),
        (Some(if panels.details { "▲" } else { "▼" }.into()), FAINT),
    ];
    layout.card("figures", Align2::LEFT_TOP, Pointer::Taken, |ui| {
        let row = ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = if is_narrow { 7.0 } else { 14.0 };
            for (text, colour) in parts.into_iter().filter_map(|(text, colour)| Some((text?, colour))) {
                ui.add(egui::Label::new(RichText::new(text).size(13.5).color(colour)).extend());
            }
        });
        let response =
            ui.interact(row.response.rect, egui::Id::unique("open the figures"), egui::Sense::click());
        actions.extend(response.clicked().then_some(Action::Toggle(Switch::Details)));
    });
}

pub fn details(layout: &mut Layout, panels: &Panels, scene: &Scene, picture: &mut Picture) {
    // A filter or a simulation has no place in the plane, so the first six rows are left out for it.
    let skipped = if picture.kernel().is_some_and(|user| user.ignores_view()) { 6 } else { 0 };
    let (view, status, readout) = (&scene.view, &picture.status, &panels.readout);
    let places = (view.zoom.log10() + 4.0).max(4.0) as i32;
    let coordinate = |part: &Decimal| shorten(&part.to_places(places).to_string());
    let state = match status.waiting {
        Some(Awaited::Trials) => "trying the drivers".into(),
        Some(Awaited::Launch) => "running your kernel".into(),
        _ if panels.recomputes() => "recomputing every frame".into(),
        Some(Awaited::Kernels) => "building kernels".into(),
        waiting if waiting == Some(Awaited::Reference) || status.orbit.is_some() => {
            "computing the reference orbit".into()
        }
        _ if status.finished < 1.0 => format!("{:.0}% of pixels", (100.0 * status.finished).floor()),
        _ if !status.complete => format!("anti-aliasing, {} of {}", status.samples, scene.colouring.samples),
        _ if status.samples > 1 => format!("done, {} samples a pixel", status.samples),
        _ => "done".into(),
    };
    let turned =
        if view.rotation == 0.0 { String::new() } else { format!(", turned {:.1}°", view.rotation) };
    let through_host = if readout.host_bytes == 0 { GOOD } else { ACCENT };
    let rows: [(&str, String, Color32); 11] = [
        ("Formula", scene.formula.to_string(), TEXT),
        ("Real", coordinate(&view.centre[0]), TEXT),
        ("Imaginary", coordinate(&view.centre[1]), TEXT),
        ("Zoom", format!("{}{turned}", view.zoom.to_digits(4)), TEXT),
        (
            "Iterations",
            format!("{}{}", scene.limit(), if scene.iteration.limit.is_none() { " (automatic)" } else { "" }),
            TEXT,
        ),
        ("Precision", status.arithmetic.map_or("-", |arithmetic| arithmetic.name()).into(), TEXT),
        ("Device", shorten(&picture.device_name()), TEXT),
        ("Path", picture.path_name().into(), through_host),
        ("Through host", format!("{} a frame", bytes_text(readout.host_bytes)), through_host),
        ("Frame time", readout.frame_ms.map_or("-".into(), |time| format!("{time:.2} ms")), TEXT),
        ("Picture", state, TEXT),
    ];
    layout.card("details", Align2::LEFT_TOP, Pointer::Taken, |ui| {
        ui.set_width(ui.available_width().min(345.0));
        for (label, value, colour) in rows.into_iter().skip(skipped) {
            ui.horizontal_top(|ui| {
                ui.vertical(|ui| {
                    ui.set_width(88.0);
                    ui.label(faint(label));
                });
                ui.add(egui::Label::new(RichText::new(value).monospace().color(colour)).wrap());
            });
        }
    });
}

/// Cuts the middle out of a long text. The end is kept because a long coordinate's last digits are the ones
/// that change.
fn shorten(text: &str) -> String {
    let characters: Vec<char> = text.chars().collect();
    if characters.len() <= WIDTH {
        return text.into();
    }
    characters[..WIDTH / 2]
        .iter()
        .chain(&['…'])
        .chain(&characters[characters.len() + 1 - WIDTH / 2..])
        .collect()
}
