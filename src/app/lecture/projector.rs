//! Drawing a slide in the window, scaled to fit, so that a page looks the same at any size.

use egui::{Pos2, Rect, Stroke, StrokeKind, Vec2, vec2};

use super::slide::{Mark, SHEET, Slide, VEIL};

/// Where the sheet lies in a window.
#[derive(Clone, Copy)]
pub struct Projection {
    origin: Vec2,
    scale: f32,
}

impl Projection {
    pub fn new(window: Vec2) -> Self {
        let scale = (window / SHEET).min_elem();
        Self { origin: (window - SHEET * scale) / 2.0, scale }
    }

    pub fn place(self, area: Rect) -> Rect {
        (area * self.scale).translate(self.origin)
    }

    fn point(self, point: Pos2) -> Pos2 {
        point * self.scale + self.origin
    }
}

pub fn draw(context: &egui::Context, slide: &Slide) {
    let painter = context.layer_painter(egui::LayerId::background());
    let projection = Projection::new(context.content_rect().size());
    let radius = 10.0 * projection.scale;
    if slide.veiled {
        painter.rect_filled(painter.clip_rect(), 0.0, VEIL);
    }
    for mark in &slide.marks {
        match mark {
            Mark::Fill { area, colour, strength } => {
                painter.rect_filled(projection.place(*area), radius, colour.gamma_multiply(*strength));
            }
            Mark::Outline { area, colour, width } => {
                let stroke = Stroke::new(width * projection.scale, *colour);
                painter.rect_stroke(projection.place(*area), radius, stroke, StrokeKind::Inside);
            }
            Mark::Shape(points, colour) => {
                let points = points.iter().map(|&point| projection.point(point)).collect();
                painter.add(egui::Shape::convex_polygon(points, *colour, Stroke::NONE));
            }
            Mark::Text(text) => {
                let (at, galley) = text.lay_out(&painter, projection.scale);
                let (pixel, size) = (context.pixels_per_point().recip(), text.font.size * projection.scale);
                let at = ((at + projection.origin) / pixel).round() * pixel;
                // The only proportional font is too thin for a projector, so its text is drawn twice, side by
                // side. The offset is in whole pixels, or some texts would come out bolder than others.
                if text.font.family == egui::FontFamily::Proportional {
                    let offset = vec2((size / 40.0 / pixel).round().max(1.0) * pixel, 0.0);
                    painter.galley(at + offset, galley.clone(), text.colour);
                }
                painter.galley(at, galley, text.colour);
            }
        }
    }
}
