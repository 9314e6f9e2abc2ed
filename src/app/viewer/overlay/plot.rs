//! Recent frame times for each path, stacked by stage, all on one scale.

use egui::{Align2, Color32, Rect, RichText, Sense, pos2, vec2};

use super::layout::{Layout, Pointer};
use super::style::{ACCENT, FAINT, TEXT, faint, heading};
use crate::engine::Route;
use crate::figures::percentile;
use crate::names::Named;
use crate::stages::STAGES;
use crate::viewer::meter::Meter;

const COLOURS: [Color32; 7] = [
    Color32::from_rgb(86, 180, 233),
    Color32::from_rgb(60, 200, 150),
    Color32::from_rgb(70, 120, 230),
    Color32::from_rgb(240, 110, 50),
    Color32::from_rgb(214, 130, 190),
    Color32::from_rgb(245, 200, 70),
    Color32::from_rgb(225, 225, 235),
];
const OTHER: Color32 = Color32::from_rgb(84, 92, 112);
/// The height of the bars when all paths fit in one row.
const HEIGHT: f32 = 130.0;
/// The height of the two lines of text under each path's bars.
const CAPTION: f32 = 42.0;
/// The width that a path's name needs.
const LEAST_WIDTH: f32 = 92.0;

pub fn show(layout: &mut Layout, meter: &Meter, routes: &[Route], current: Option<Route>) {
    let totals = |path: Route| meter.frames(path).map(|(total, _)| *total).collect::<Vec<f64>>();
    let top = 1.15 * routes.iter().copied().map(|path| percentile(&totals(path), 0.9)).fold(0.1, f64::max);
    layout.card("plot", Align2::CENTER_BOTTOM, Pointer::Taken, |ui| {
        ui.horizontal_wrapped(|ui| {
            ui.label(heading("Whole frames"));
            ui.label(faint(format!("0 to {top:.1} ms. Tab switches the path.")));
        });
        let abreast = ((ui.available_width() / LEAST_WIDTH) as usize).clamp(1, routes.len().max(1));
        let rows = routes.len().div_ceil(abreast).max(1) as f32;
        let (width, height) = (ui.available_width() / abreast as f32, HEIGHT / rows.powi(2).min(4.0));
        let (response, painter) =
            ui.allocate_painter(vec2(ui.available_width(), rows * (height + CAPTION)), Sense::hover());
        for (index, path) in routes.iter().copied().enumerate() {
            let corner =
                vec2(width * (index % abreast) as f32, (height + CAPTION) * (index / abreast) as f32);
            let area = Rect::from_min_size(response.rect.min + corner, vec2(width - 4.0, height));
            painter.rect_filled(area, 3, Color32::from_white_alpha(8));
            let pitch = area.width() / Meter::FRAMES as f32;
            for (frame, (total, stages)) in meter.frames(path).enumerate() {
                let level = |time: f64| area.bottom() - height * (time / top).min(1.0) as f32;
                let left = area.left() + pitch * frame as f32;
                let bar = |from: f64, to: f64| {
                    Rect::from_min_max(
                        pos2(left, level(to.min(*total))),
                        pos2(left + pitch, level(from.min(*total))),
                    )
                };
                let mut sum = 0.0;
                for (time, colour) in
                    stages.iter().zip(COLOURS).filter_map(|(time, colour)| Some(((*time)?, colour)))
                {
                    painter.rect_filled(bar(sum, sum + time), 0, colour);
                    sum += time;
                }
                painter.rect_filled(bar(sum, *total), 0, OTHER);
            }
            let median = Some(totals(path))
                .filter(|times| !times.is_empty())
                .map_or("-".into(), |times| format!("{:.2} ms", percentile(&times, 0.5)));
            let colour = if current == Some(path) { ACCENT } else { FAINT };
            painter.text(
                area.center_bottom() + vec2(0.0, 4.0),
                Align2::CENTER_TOP,
                path.name(),
                egui::FontId::proportional(13.5),
                colour,
            );
            painter.text(
                area.center_bottom() + vec2(0.0, 22.0),
                Align2::CENTER_TOP,
                median,
                egui::FontId::monospace(13.0),
                TEXT,
            );
        }
        ui.horizontal_wrapped(|ui| {
            for (stage, colour) in STAGES.into_iter().zip(COLOURS).chain([("overlay and waits", FAINT)]) {
                ui.add(egui::Label::new(
                    RichText::new(format!("■\u{a0}{}", stage.replace(' ', "\u{a0}"))).color(colour),
                ));
            }
        });
    });
}
