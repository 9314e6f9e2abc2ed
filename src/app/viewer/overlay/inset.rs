//! The border and the caption of the inset. OpenGL has already drawn its picture.

use egui::{Color32, Rect, Sense, StrokeKind, vec2};

use super::layout::Layout;
use super::style::{ACCENT, FAINT, TEXT};
use crate::fractal::Scene;
use crate::viewer::action::Action;

/// Returns where the inset's picture belongs, in pixels. `scene` is the main picture's scene, and `shown` is
/// the inset's.
pub fn show(
    layout: &mut Layout,
    scene: &Scene,
    shown: Option<&Scene>,
    actions: &mut Vec<Action>,
) -> Option<Rect> {
    let context = layout.context;
    let height = 0.3 * context.content_rect().size().min_elem();
    let place = layout.take_corner(vec2(1.4 * height, height))?;
    log::trace!(target: "cardioid::layout", "card inset: {place:?}");
    let area = egui::Area::new(egui::Id::unique("inset")).fixed_pos(place.min).order(egui::Order::Foreground);
    area.fade_in(false).show(context, |ui| {
        let (response, painter) = ui.allocate_painter(place.size(), Sense::click());
        actions.extend(response.clicked().then_some(Action::SwapInset));
        if shown.is_none() {
            painter.rect_filled(place, 0, Color32::from_rgb(9, 12, 24));
        }
        if let Some((seed, parent)) =
            scene.formula.julia.as_ref().zip(shown.filter(|shown| shown.formula.julia.is_none()))
        {
            let [x, y] =
                parent.view.position_of(seed).map(|pixels| pixels as f32 / context.pixels_per_point());
            for (width, colour) in [(3.5, Color32::BLACK), (1.5, TEXT)] {
                painter.circle_stroke(place.min + vec2(x, y), 6.0, (width, colour));
            }
        }
        let caption = if shown.is_none() {
            "Getting ready…"
        } else if scene.formula.julia.is_some() {
            "Click here to go back"
        } else {
            "Click a point to enter its Julia set"
        };
        let text =
            painter.layout(caption.into(), egui::FontId::proportional(13.0), TEXT, place.width() - 12.0);
        let strip = place.with_min_y(place.bottom() - text.size().y - 6.0);
        painter.rect_filled(strip, 0, Color32::from_black_alpha(170));
        painter.galley(strip.min + vec2(6.0, 3.0), text, TEXT);
        painter.rect_stroke(
            place,
            0,
            (1.5, if response.hovered() { ACCENT } else { FAINT }),
            StrokeKind::Inside,
        );
    });
    Some(place * context.pixels_per_point())
}
