//! A page as a list of marks on a 1600 x 900 sheet, which the window or the handout then draws.

use egui::{Align2, Color32, FontId, Pos2, Rect, Vec2, pos2, vec2};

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
/// The colour of all that is recorded, and of nothing else.
pub const VIOLET: Color32 = Color32::from_rgb(214, 164, 255);
/// The ground that text stands on.
pub const VEIL: Color32 = Color32::from_rgba_premultiplied(5, 8, 18, 238);

pub const SHEET: Vec2 = vec2(1600.0, 900.0);

pub fn rect(left: f32, top: f32, width: f32, height: f32) -> Rect {
    Rect::from_min_size(pos2(left, top), vec2(width, height))
}

/// The full width between the margins.
pub fn line(top: f32, height: f32) -> Rect {
    rect(60.0, top, 1480.0, height)
}

/// Column `index` of `count` that share `area`.
pub fn column(area: Rect, index: usize, count: usize) -> Rect {
    let pitch = (area.width() + 16.0) / count as f32;
    rect(area.left() + pitch * index as f32, area.top(), pitch - 16.0, area.height())
}

pub fn prose(size: f32) -> FontId {
    FontId::proportional(size)
}

pub fn code(size: f32) -> FontId {
    FontId::monospace(size)
}

pub struct Text {
    pub area: Rect,
    pub align: Align2,
    pub font: FontId,
    pub colour: Color32,
    pub text: String,
}

pub enum Mark {
    /// A `strength` of 1 is the full colour, and less is a tint.
    Fill {
        area: Rect,
        colour: Color32,
        strength: f32,
    },
    Outline {
        area: Rect,
        colour: Color32,
        width: f32,
    },
    /// A convex shape.
    Shape(Vec<Pos2>, Color32),
    Text(Text),
}

/// What a page's little screen shows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Picture {
    /// The viewer's picture, which is also behind the page.
    Viewer,
    /// The output of the examples' kernel.
    Example,
}

#[derive(Default)]
pub struct Slide {
    /// Whether the picture behind is veiled all over.
    pub veiled: bool,
    pub marks: Vec<Mark>,
    /// Where a picture is shown small.
    pub screen: Option<(Rect, Picture)>,
}

impl Text {
    /// Lays the text out at `scale`. It is wrapped, and then shrunk until it fits its area. Returns the
    /// position to draw it at, and the layout.
    pub fn lay_out(&self, painter: &egui::Painter, scale: f32) -> (Pos2, std::sync::Arc<egui::Galley>) {
        let area = self.area * scale;
        let mut font = FontId { size: (self.font.size * scale).max(1.0), ..self.font.clone() };
        let galley = loop {
            let mut job =
                egui::text::LayoutJob::simple(self.text.clone(), font.clone(), self.colour, area.width());
            job.halign = self.align.x();
            let galley = painter.layout_job(job);
            if galley.size().y <= area.height() + 1.0 || font.size <= 1.0 {
                break galley;
            }
            font.size = (0.96 * font.size).max(1.0);
        };
        let x = self.align.pos_in_rect(&area).x;
        let y = self.align.align_size_within_rect(galley.size(), area).top();
        (pos2(x, y), galley)
    }
}

impl Slide {
    /// A veiled page with a title.
    pub fn titled(title: &str) -> Self {
        let mut slide = Self { veiled: true, ..Self::default() };
        slide.left(rect(60.0, 16.0, 900.0, 72.0), prose(54.0), GOLD, title);
        slide
    }

    /// A dark card for text to stand on.
    pub fn card(&mut self, area: Rect) {
        self.fill(area, VEIL);
    }

    pub fn fill(&mut self, area: Rect, colour: Color32) {
        self.marks.push(Mark::Fill { area, colour, strength: 1.0 });
    }

    pub fn tint(&mut self, area: Rect, colour: Color32) {
        self.marks.push(Mark::Fill { area, colour, strength: 0.16 });
    }

    pub fn outline(&mut self, area: Rect, width: f32, colour: Color32) {
        self.marks.push(Mark::Outline { area, colour, width });
    }

    /// An outlined box with a label in the middle.
    pub fn chip(&mut self, area: Rect, colour: Color32, size: f32, label: &str) {
        self.tint(area, colour);
        self.outline(area, 3.5, colour);
        let ink = if colour == DIM { GREY } else { WHITE };
        self.text(area.shrink2(vec2(8.0, 3.0)), Align2::CENTER_CENTER, prose(size), ink, label);
    }

    /// A row of chips, with one `chosen`.
    pub fn choices(&mut self, area: Rect, labels: &[String], chosen: Option<usize>) {
        for (index, label) in labels.iter().enumerate() {
            self.chip(
                column(area, index, labels.len()),
                if Some(index) == chosen { GOLD } else { DIM },
                31.0,
                label,
            );
        }
    }

    pub fn text(&mut self, area: Rect, align: Align2, font: FontId, colour: Color32, text: &str) {
        self.marks.push(Mark::Text(Text { area, align, font, colour, text: text.into() }));
    }

    pub fn left(&mut self, area: Rect, font: FontId, colour: Color32, text: &str) {
        self.text(area, Align2::LEFT_CENTER, font, colour, text);
    }

    pub fn arrow(&mut self, from: Pos2, to: Pos2, colour: Color32) {
        let along = (to - from).normalized() * 24.0;
        let (neck, side) = (to - 0.9 * along, along.rot90() / 6.0);
        self.marks.push(Mark::Shape(vec![from + side, neck + side, neck - side, from - side], colour));
        self.marks.push(Mark::Shape(vec![to, to - along + 3.6 * side, to - along - 3.6 * side], colour));
    }

    /// A frame of dashes, which only recorded things have.
    pub fn dashes(&mut self, area: Rect) {
        let corners =
            [area.left_top(), area.right_top(), area.right_bottom(), area.left_bottom(), area.left_top()];
        for ends in corners.windows(2) {
            let count = (ends[0].distance(ends[1]) / 22.0).ceil().max(1.0);
            for index in 0..count as u32 {
                let [from, to] = [0.0, 0.6].map(|part| ends[0].lerp(ends[1], (index as f32 + part) / count));
                let dash = Rect::from_two_pos(from, to).expand(1.75);
                self.marks.push(Mark::Shape(
                    vec![dash.left_top(), dash.right_top(), dash.right_bottom(), dash.left_bottom()],
                    VIOLET,
                ));
            }
        }
    }

    /// Frames the place where `picture` is shown small. Without one it is black.
    pub fn screen(&mut self, area: Rect, picture: Option<Picture>) {
        self.fill(area, Color32::BLACK);
        self.outline(area, 4.0, WHITE);
        self.screen = picture.map(|picture| (area.shrink(8.0), picture));
    }
}
