//! A 1600 x 900 sheet that is scaled to fit the window, so that a page looks the same at any size.

use egui::{Align2, Color32, FontId, Pos2, Rect, Stroke, StrokeKind, Vec2, pos2, vec2};

pub const WHITE: Color32 = Color32::from_rgb(255, 255, 255);
pub const GREY: Color32 = Color32::from_rgb(190, 200, 220);
pub const DIM: Color32 = Color32::from_rgb(96, 108, 136);
pub const GOLD: Color32 = Color32::from_rgb(255, 200, 87);
/// OpenCL's colour.
pub const GREEN: Color32 = Color32::from_rgb(110, 232, 160);
/// OpenGL's colour.
pub const BLUE: Color32 = Color32::from_rgb(120, 196, 255);
/// The host's colour.
pub const ORANGE: Color32 = Color32::from_rgb(255, 146, 100);

const VEIL: Color32 = Color32::from_rgba_premultiplied(5, 8, 18, 232);
const SIZE: Vec2 = vec2(1600.0, 900.0);

pub fn rect(left: f32, top: f32, width: f32, height: f32) -> Rect {
    Rect::from_min_size(pos2(left, top), vec2(width, height))
}

pub fn prose(size: f32) -> FontId {
    FontId::proportional(size)
}

pub fn code(size: f32) -> FontId {
    FontId::monospace(size)
}

pub struct Slide {
    painter: egui::Painter,
    origin: Pos2,
    scale: f32,
}

impl Slide {
    pub fn new(context: &egui::Context) -> Self {
        let window = context.content_rect();
        let scale = (window.size() / SIZE).min_elem();
        Self {
            painter: context.layer_painter(egui::LayerId::background()),
            origin: window.center() - SIZE * scale / 2.0,
            scale,
        }
    }

    /// From the sheet to the window's points.
    pub fn place(&self, area: Rect) -> Rect {
        (area * self.scale).translate(self.origin.to_vec2())
    }

    /// A dark card for text to stand on.
    pub fn card(&self, area: Rect) {
        self.fill(area, VEIL);
    }

    /// A veil over the whole window, with a title.
    pub fn page(&self, title: &str) {
        self.painter.rect_filled(self.painter.clip_rect(), 0.0, VEIL);
        self.text(rect(60.0, 34.0, 1480.0, 76.0), Align2::LEFT_CENTER, prose(58.0), GOLD, title);
    }

    pub fn fill(&self, area: Rect, colour: Color32) {
        self.painter.rect_filled(self.place(area), 14.0 * self.scale, colour);
    }

    pub fn outline(&self, area: Rect, width: f32, colour: Color32) {
        self.painter.rect_stroke(
            self.place(area),
            14.0 * self.scale,
            Stroke::new(width * self.scale, colour),
            StrokeKind::Inside,
        );
    }

    /// An outlined box with a label in the middle.
    pub fn chip(&self, area: Rect, colour: Color32, size: f32, label: &str) {
        self.fill(area, colour.gamma_multiply(0.14));
        self.outline(area, 4.0, colour);
        self.text(
            area.shrink(8.0),
            Align2::CENTER_CENTER,
            prose(size),
            if colour == DIM { GREY } else { WHITE },
            label,
        );
    }

    /// Text wrapped to `area`, and shrunk if it still does not fit, so that none is ever clipped.
    pub fn text(&self, area: Rect, align: Align2, mut font: FontId, colour: Color32, text: &str) {
        let area = self.place(area);
        font.size = (font.size * self.scale).round().max(1.0);
        let galley = loop {
            let mut job = egui::text::LayoutJob::simple(text.into(), font.clone(), colour, area.width());
            job.halign = align.x();
            let galley = self.painter.layout_job(job);
            if galley.size().y <= area.height() || font.size <= 1.0 {
                break galley;
            }
            font.size = (0.92 * font.size).floor().max(1.0);
        };
        let top = align.align_size_within_rect(galley.size(), area).top();
        let at = pos2(align.pos_in_rect(&area).x, top);
        // The one proportional face is light. A second strike gives it the weight for a projector.
        if font.family == egui::FontFamily::Proportional {
            self.painter.galley(at + vec2((font.size / 40.0).max(0.5), 0.0), galley.clone(), colour);
        }
        self.painter.galley(at, galley, colour);
    }

    pub fn arrow(&self, from: Pos2, to: Pos2, colour: Color32) {
        let [from, to] = [from, to].map(|point| self.origin + point.to_vec2() * self.scale);
        let along = (to - from).normalized() * 24.0 * self.scale;
        self.painter.line_segment([from, to - 0.9 * along], Stroke::new(8.0 * self.scale, colour));
        let head = vec![to, to - along + 0.6 * along.rot90(), to - along - 0.6 * along.rot90()];
        self.painter.add(egui::Shape::convex_polygon(head, colour, Stroke::NONE));
    }

    pub fn footer(&self, page: usize, pages: usize) {
        let area = rect(20.0, 846.0, 1560.0, 44.0);
        self.card(area);
        let inside = area.shrink2(vec2(40.0, 2.0));
        self.text(
            inside,
            Align2::LEFT_CENTER,
            prose(26.0),
            GREY,
            "Space or → next      ← back      ↑ ↓ page      F fullscreen      Esc quit",
        );
        self.text(inside, Align2::RIGHT_CENTER, prose(26.0), GREY, &format!("{} / {pages}", page + 1));
    }
}
