//! A user's kernel: its bindings and sliders, its controls, its log, and the compiler's complaints.

use egui::{Align2, Color32, Rect, RichText, Sense, vec2};

use super::layout::{Layout, Pointer};
use super::style::{ACCENT, BAD, TEXT, faint, heading, number_field, typed_number};
use crate::engine::user::{Binding, Control, Source, UserEngine, UserKernel};
use crate::viewer::action::Action;

/// Lines of a log that fit on the screen. All of them go to stderr.
const LINES: usize = 10;

/// Paints black bars beside a picture whose shape differs from the window's.
pub fn mask_margins(context: &egui::Context, user: &UserEngine, window: [u32; 2]) {
    let ([x, y], _) = user.placement(window);
    if x.max(y) < 0.5 {
        return;
    }
    let whole = context.content_rect();
    let margin = vec2(x as f32, y as f32) / context.pixels_per_point();
    let bar = if x > y { vec2(margin.x, whole.height()) } else { vec2(whole.width(), margin.y) };
    for corner in [whole.min, whole.max - bar] {
        context.layer_painter(egui::LayerId::background()).rect_filled(
            Rect::from_min_size(corner, bar),
            0,
            Color32::BLACK,
        );
    }
}

/// Shows why the kernel does not run: it is stuck, or it has an error.
pub fn show_trouble(layout: &mut Layout, user: &UserEngine) {
    if let Some(message) = user.stuck() {
        layout.card("stuck", Align2::CENTER_CENTER, Pointer::Ignored, |ui| {
            ui.label(RichText::new(message).size(18.0).color(ACCENT));
        });
    } else if let Some(error) = &user.error {
        layout.card("build", Align2::CENTER_CENTER, Pointer::Taken, |ui| {
            let lines = error.lines().take(2 * LINES).collect::<Vec<&str>>();
            ui.label(RichText::new(lines.join("\n")).monospace().color(BAD));
            ui.label(faint("Save the file to try again, or drop an input on the window."));
        });
    }
}

pub fn show(layout: &mut Layout, user: &UserEngine, actions: &mut Vec<Action>) {
    let Some(kernel) = &user.kernel else { return };
    let mut ask = |control: Control| actions.push(Action::Kernel(control));
    layout.card("kernel", Align2::RIGHT_TOP, Pointer::Taken, |ui| {
        ui.set_width(ui.available_width());
        ui.label(heading(kernel.name()));
        for binding in kernel.bindings() {
            ui.horizontal_top(|ui| {
                ui.spacing_mut().item_spacing.x = 6.0;
                ui.vertical(|ui| {
                    ui.set_width(122.0);
                    ui.label(
                        RichText::new(format!("{} {}", binding.type_name, binding.name))
                            .monospace()
                            .size(12.0),
                    );
                });
                if !binding.has_slider() {
                    return meaning(ui, kernel, binding);
                }
                if let Some(values) = sliders(ui, binding) {
                    ask(Control::Slide(binding.name.clone(), values));
                }
            });
        }
        if kernel.bindings().into_iter().any(|binding| kernel.meaning(binding).choices.is_some()) {
            ui.label(faint("* A guess. Point at it to see how to override it.").size(13.0));
        }
        range(ui, kernel);
        ui.add_space(4.0);
        controls(ui, user, kernel, &mut ask);
        for warning in kernel.warnings.iter().take(LINES / 2) {
            ui.label(RichText::new(warning).size(13.5).color(ACCENT));
        }
        log(ui, user, kernel);
    });
}

fn meaning(ui: &mut egui::Ui, kernel: &UserKernel, binding: &Binding) {
    let meaning = kernel.meaning(binding);
    let text = meaning.text + if meaning.choices.is_some() { " *" } else { "" };
    let label = ui.add(egui::Label::new(faint(text).size(13.5)).wrap());
    if let Some(choices) = meaning.choices {
        label.on_hover_text(format!("--arg {}={choices}", binding.name));
    }
}

/// Shows a slider for each number of `binding`. Returns all the values if the user has changed one.
fn sliders(ui: &mut egui::Ui, binding: &Binding) -> Option<Vec<f64>> {
    let value = |source: &Source| if let Source::Slider(value) = source { *value } else { 0.0 };
    let mut values: Vec<f64> = binding.sources.iter().map(value).collect();
    // The range depends only on the values that the sliders first had, so that it does not change during a
    // drag.
    let first = values.iter().fold(0.0_f64, |most, value| most.max(value.abs()));
    let id = ui.scope_id().with((&binding.name, &binding.type_name));
    let first = ui.data_mut(|data| *data.get_temp_mut_or(id, first));
    let range = match first {
        _ if binding.is_whole() => 0.0..=(2.0 * first).max(64.0),
        0.001..0.25 if values.iter().all(|&value| value >= 0.0) => 0.0..=2.0 * first,
        _ => -(4.0 * first).max(1.0)..=(4.0 * first).max(1.0),
    };
    let mut has_changed = false;
    ui.vertical(|ui| {
        ui.spacing_mut().slider_width = 84.0;
        for value in &mut values {
            let slider = egui::Slider::new(value, range.clone())
                .clamping(egui::SliderClamping::Never)
                .custom_parser(typed_number);
            let slider = if binding.is_whole() { slider.integer() } else { slider.min_decimals(3) };
            has_changed |= ui.add(slider).changed();
        }
    });
    has_changed.then_some(values)
}

/// The palette, with the values at its ends.
fn range(ui: &mut egui::Ui, kernel: &UserKernel) {
    let Some([low, high]) = kernel.range() else { return };
    let text = |value: f32| {
        if (1e-3..1e5).contains(&value.abs()) || value == 0.0 {
            format!("{value:<9.3}")
        } else {
            format!("{value:<9.2e}")
        }
    };
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 6.0;
        ui.monospace(format!("{:>9}", text(low).trim()));
        let (response, painter) = ui.allocate_painter(vec2(128.0, 14.0), Sense::hover());
        for (index, &[red, green, blue, _]) in
            kernel.inputs.scene.colouring.ramp().iter().step_by(2).enumerate()
        {
            let stripe = Rect::from_min_size(response.rect.min + vec2(index as f32, 0.0), vec2(1.5, 14.0));
            painter.rect_filled(stripe, 0, Color32::from_rgb(red, green, blue));
        }
        ui.monospace(text(high));
    });
}

fn controls(ui: &mut egui::Ui, user: &UserEngine, kernel: &UserKernel, ask: &mut dyn FnMut(Control)) {
    let (animated, simulation) = (kernel.is_animated(), kernel.is_simulation);
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 6.0;
        for (shown, label, control) in [
            (animated, if user.paused { "Play" } else { "Pause" }, Control::Pause),
            (animated, "Step", Control::Step),
            (animated, "Reset", Control::Reset),
            (simulation, "Start from noise", Control::StartFromNoise),
            (kernel.fixed_input().is_some(), "Feed the output back", Control::FeedBack),
        ] {
            if shown && ui.button(label).clicked() {
                ask(control);
            }
        }
    });
    if simulation {
        ui.horizontal(|ui| {
            let mut steps = user.steps;
            if ui.add(number_field(&mut steps).speed(0.2)).changed() {
                ask(Control::SetSteps(steps));
            }
            ui.label(faint(format!("steps a frame, {} so far", kernel.inputs.frame)));
        });
    }
}

fn log(ui: &mut egui::Ui, user: &UserEngine, kernel: &UserKernel) {
    let report = &kernel.report;
    let kept = report.failures.len() + report.values.len();
    if kept == 0 && !(user.watched.is_some() && kernel.can_log()) {
        return;
    }
    ui.add_space(6.0);
    ui.label(faint(user.watched.map_or("Log. Click a pixel to hear only it.".into(), |[x, y]| {
        format!("Log of pixel {x}, {y}. Click it again for all.")
    })));
    let failures = report.failures.iter().take(if report.values.is_empty() { LINES } else { LINES / 2 });
    let lines = failures.map(|line| (line, BAD)).chain(report.values.iter().map(|line| (line, TEXT)));
    let shown: Vec<(&String, Color32)> = lines.take(LINES).collect();
    for (line, colour) in &shown {
        ui.label(RichText::new(*line).monospace().size(12.0).color(*colour));
    }
    if kept > shown.len() || report.dropped > 0 {
        ui.label(faint(format!("{} more on stderr, {} dropped", kept - shown.len(), report.dropped)));
    }
}
