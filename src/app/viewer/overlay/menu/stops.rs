//! The editor of a gradient: a bar of its colours, with a handle under it for each stop.

use egui::color_picker::{Alpha, color_picker_color32};
use egui::{Color32, Id, Popup, PopupCloseBehavior, Rect, Response, Sense, StrokeKind, Ui, pos2, vec2};

use crate::fractal::{GRADIENT, Gradient};
use crate::viewer::overlay::style::{ACCENT, FAINT, faint, roomy};

/// More handles than this would lie on top of each other, so they are shown as a grid that cannot be dragged.
const MOST_HANDLES: usize = 24;
const HANDLE: egui::Vec2 = vec2(14.0, 20.0);
/// The least distance between two stops, as a share of the whole gradient.
const LEAST_GAP: f64 = 0.004;

/// Paints `count` colours side by side in `rect`.
pub fn paint_strip(ui: &Ui, rect: Rect, count: usize, colour_at: impl Fn(usize) -> [u8; 3]) {
    let mut mesh = egui::Mesh::default();
    for index in 0..count {
        let [left, right] =
            [index, index + 1].map(|edge| rect.left() + rect.width() * edge as f32 / count as f32);
        let [red, green, blue] = colour_at(index);
        mesh.add_colored_rect(
            Rect::from_x_y_ranges(left..=right, rect.y_range()),
            Color32::from_rgb(red, green, blue),
        );
    }
    ui.painter().add(mesh);
}

/// Returns the new gradient, if the user has changed it.
pub fn show(ui: &mut Ui, gradient: &Gradient) -> Option<Gradient> {
    let (whole, _) = ui.allocate_exact_size(vec2(ui.available_width(), 24.0), Sense::hover());
    let bar = whole.shrink2(vec2(HANDLE.x / 2.0, 0.0));
    paint_strip(ui, bar, 128, |index| gradient.entry(index * GRADIENT / 128));
    let position_at = |x: f32| (1e4 * f64::from((x - bar.left()) / bar.width())).round() / 1e4;

    let before = gradient.placed();
    let (mut placed, mut removed) = (before.clone(), None);
    if placed.len() <= MOST_HANDLES {
        let (row, _) = ui.allocate_exact_size(vec2(whole.width(), HANDLE.y), Sense::hover());
        for index in 0..placed.len() {
            let middle = pos2(bar.left() + bar.width() * placed[index].0 as f32, row.center().y - 3.0);
            let handle = ui.interact(
                Rect::from_center_size(middle, HANDLE),
                Id::unique(("stop", index)),
                Sense::click_and_drag(),
            );
            if let Some(pointer) = handle.interact_pointer_pos().filter(|_| handle.dragged()) {
                let least = index.checked_sub(1).map_or(0.0, |left| placed[left].0 + LEAST_GAP);
                let most = placed.get(index + 1).map_or(1.0, |right| right.0) - LEAST_GAP;
                if least <= most {
                    placed[index].0 = position_at(pointer.x).clamp(least, most);
                }
            }
            if swatch(ui, &handle, &mut placed[index].1) {
                removed = Some(index);
            }
        }
        ui.label(faint("Drag a stop, or click it to change it. Click the bar to add one.").size(13.0));
    } else {
        egui::ScrollArea::vertical().id_salt("stops").max_height(70.0).min_scrolled_height(20.0).show(
            ui,
            |ui| {
                ui.horizontal_wrapped(|ui| {
                    ui.spacing_mut().item_spacing = vec2(3.0, 3.0);
                    for (index, (_, colour)) in placed.iter_mut().enumerate() {
                        let handle = ui.allocate_response(HANDLE, Sense::click());
                        if swatch(ui, &handle, colour) {
                            removed = Some(index);
                        }
                    }
                })
            },
        );
    }

    if let Some(index) = removed.filter(|_| placed.len() > 1) {
        placed.remove(index);
    }
    let click = ui.interact(bar, Id::unique("gradient"), Sense::click());
    if let Some(pointer) = click.interact_pointer_pos().filter(|_| click.clicked()) {
        let position = position_at(pointer.x).clamp(0.0, 1.0 - LEAST_GAP);
        if placed.len() < Gradient::MAX_STOPS
            && placed.iter().all(|(other, _)| (other - position).abs() >= LEAST_GAP)
        {
            let colour = gradient.entry((position * GRADIENT as f64) as usize);
            placed.insert(placed.partition_point(|(other, _)| *other < position), (position, colour));
        }
    }
    (placed != before).then(|| gradient.with_placed(&placed))
}

/// Paints one stop, and opens its colour picker on a click. Returns whether the user has asked to remove the
/// stop.
fn swatch(ui: &Ui, handle: &Response, [red, green, blue]: &mut [u8; 3]) -> bool {
    let mut colour = Color32::from_rgb(*red, *green, *blue);
    let outline = if handle.hovered() || handle.dragged() { ACCENT } else { FAINT };
    ui.painter().rect(handle.rect, 3, colour, (1.0, outline), StrokeKind::Inside);
    let popup =
        Popup::from_toggle_button_response(handle).close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    let shown = popup.show(|ui| {
        roomy(ui);
        ui.spacing_mut().slider_width = 170.0;
        color_picker_color32(ui, &mut colour, Alpha::Opaque);
        let is_removed = ui.button("Remove").clicked();
        if is_removed {
            ui.close();
        }
        is_removed
    });
    [*red, *green, *blue, _] = colour.to_array();
    shown.is_some_and(|shown| shown.inner)
}
