//! Where the view is, and how it is being drawn.

use crate::engine::Awaited;
use crate::fractal::{Decimal, Scene};
use egui::{Align2, Color32, RichText};

use super::Panels;
use super::style::{ACCENT, GOOD, Pointer, TEXT, card, faint};
use crate::figures::bytes_text;
use crate::viewer::picture::Picture;

/// Characters in a value.
const WIDTH: usize = 30;

pub fn show(context: &egui::Context, panels: &Panels, scene: &Scene, picture: &mut Picture) {
    // A filter or a simulation has no place in the plane.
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
    card(context, "hud", Align2::LEFT_TOP, Pointer::Ignored, |ui| {
        egui::Grid::new("readout").spacing([12.0, 1.0]).show(ui, |ui| {
            for (label, value, colour) in rows.into_iter().skip(skipped) {
                ui.label(faint(label));
                ui.label(RichText::new(format!("{value:WIDTH$}")).monospace().color(colour));
                ui.end_row();
            }
        });
        ui.add_space(2.0);
        ui.label(faint("H shows the controls").size(13.0));
    });
}

/// Keeps both ends: a long coordinate's last digits are the ones that move.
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
