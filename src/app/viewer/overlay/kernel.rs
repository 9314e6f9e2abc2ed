//! A user's kernel: its bindings and sliders, its log, and the compiler's complaints.

use crate::engine::user::{Source, UserEngine};
use egui::{Align2, RichText};

use super::style::{BAD, Pointer, TEXT, card, faint, heading};

/// Lines of a log that fit on the screen. All of them go to stderr.
const LINES: usize = 10;

pub fn show(context: &egui::Context, user: &mut UserEngine, bare: bool) {
    if let Some(error) = &user.error {
        card(context, "build", Align2::CENTER_CENTER, Pointer::Ignored, |ui| {
            ui.label(
                RichText::new(error.lines().take(2 * LINES).collect::<Vec<&str>>().join("\n"))
                    .monospace()
                    .color(BAD),
            );
            ui.label(faint("Save the file to try again."));
        });
    }
    let Some(kernel) = user.kernel.as_mut().filter(|_| !bare) else { return };
    card(context, "kernel", Align2::RIGHT_TOP, Pointer::Taken, |ui| {
        ui.label(heading(kernel.name()));
        egui::Grid::new("bindings").show(ui, |ui| {
            for binding in &mut kernel.bindings {
                ui.monospace(format!("{} {}", binding.type_name, binding.name));
                if !matches!(binding.sources.first(), Some(Source::Slider(_))) {
                    ui.label(faint(binding.meaning()));
                }
                let range = if binding.is_whole() { 0.0..=64.0 } else { -4.0..=4.0 };
                let decimals = if binding.is_whole() { 0 } else { 3 };
                for source in &mut binding.sources {
                    let Source::Slider(value) = source else { continue };
                    let slider = egui::Slider::new(value, range.clone())
                        .clamping(egui::SliderClamping::Never)
                        .fixed_decimals(decimals);
                    if ui.add(slider).changed() {
                        user.adjusted = true;
                        user.moved.retain(|name| *name != binding.name);
                        user.moved.push(binding.name.clone());
                    }
                }
                ui.end_row();
            }
        });

        let report = &kernel.report;
        let kept = report.failures.len() + report.values.len();
        if kept > 0 || (user.watched.is_some() && kernel.can_log()) {
            ui.add_space(6.0);
            ui.label(faint(user.watched.map_or("Log. Click a pixel to hear only it.".into(), |[x, y]| {
                format!("Log of pixel {x}, {y}. Click it again for all.")
            })));
            let failures = report
                .failures
                .iter()
                .take(if report.values.is_empty() { LINES } else { LINES / 2 })
                .map(|line| (line, BAD));
            let shown: Vec<(&String, egui::Color32)> =
                failures.chain(report.values.iter().map(|line| (line, TEXT))).take(LINES).collect();
            for (line, colour) in &shown {
                ui.add(egui::Label::new(RichText::new(*line).monospace().color(*colour)).extend());
            }
            if kept > shown.len() || report.dropped > 0 {
                ui.label(faint(format!("{} more on stderr, {} dropped", kept - shown.len(), report.dropped)));
            }
        }
    });
    if user.adjusted {
        context.request_repaint();
    }
}
