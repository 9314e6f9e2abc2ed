//! Sharing the window out among the cards, so that none covers another.
//!
//! A layout is the rectangle that is still free. Each card takes a strip from the top or the bottom of that
//! rectangle, and scrolls if the strip is too small. So a card that is shown earlier has priority.

use egui::{Align, Align2, Color32, Context, Id, Margin, Order, Rect, Ui, Vec2, vec2};

/// The space round the cards, and the space inside each.
const GAP: f32 = 8.0;
const PADDING: Vec2 = vec2(10.0, 7.0);
/// A card that would have less room than this is left out.
const LEAST: Vec2 = vec2(36.0, 17.0);
const WIDEST: f32 = 860.0;
/// Messages and tasks need a strip this wide.
pub const USEFUL_WIDTH: f32 = 240.0;

/// Whether a card takes the pointer, or lets it through to the picture.
#[derive(Clone, Copy, PartialEq)]
pub enum Pointer {
    Taken,
    Ignored,
}

pub struct Layout<'a> {
    pub context: &'a Context,
    free: Rect,
}

impl<'a> Layout<'a> {
    /// The whole window.
    pub fn new(context: &'a Context) -> Self {
        Self { context, free: context.content_rect().shrink(GAP) }
    }

    pub fn width(&self) -> f32 {
        self.free.width()
    }

    pub fn height(&self) -> f32 {
        self.free.height()
    }

    /// Takes a column at the right, for cards whose contents are `width` wide.
    pub fn split_right(&mut self, width: f32) -> Self {
        let left = (self.free.right() - width - 2.0 * PADDING.x).max(self.free.left());
        let column = self.free.with_min_x(left);
        self.free.max.x = left - GAP;
        Self { context: self.context, free: column }
    }

    /// Takes a row at the top, for cards of one line.
    pub fn split_top(&mut self) -> Self {
        let bottom = (self.free.top() + LEAST.y + 1.0 + 2.0 * PADDING.y).min(self.free.bottom());
        let row = self.free.with_max_y(bottom);
        self.free.min.y = bottom + GAP;
        Self { context: self.context, free: row }
    }

    /// Takes a rectangle of up to `size` at the bottom right. The space beside it stays free if that is wide
    /// enough, and otherwise the space above it does.
    pub fn take_corner(&mut self, size: Vec2) -> Option<Rect> {
        let size = (size * (self.free.size() / size).min_elem().min(1.0)).floor();
        if size.min_elem() < 48.0 {
            return None;
        }
        let corner = Rect::from_min_size(self.free.max - size, size);
        if self.free.width() - size.x >= 1.5 * USEFUL_WIDTH {
            self.free.max.x = corner.left() - GAP;
        } else {
            self.free.max.y = corner.top() - GAP;
        }
        Some(corner)
    }

    /// Shows a dark card at `anchor`, if there is room for it. A card in the middle leaves no room for
    /// others.
    pub fn card(&mut self, name: &str, anchor: Align2, pointer: Pointer, contents: impl FnOnce(&mut Ui)) {
        let room = (self.free.size() - 2.0 * PADDING).min(vec2(WIDEST, f32::INFINITY));
        if room.x < LEAST.x || room.y < LEAST.y {
            return;
        }
        let (id, is_taken) = (Id::unique(name), pointer == Pointer::Taken);
        let area = egui::Area::new(id)
            .fixed_pos(anchor.pos_in_rect(&self.free))
            .pivot(anchor)
            .constrain(false)
            .fade_in(false)
            .interactable(is_taken)
            .order(if is_taken { Order::Foreground } else { Order::Middle });
        let frame = egui::Frame::new()
            .fill(Color32::from_rgba_unmultiplied(9, 12, 24, 232))
            .corner_radius(8)
            .inner_margin(Margin::from(PADDING));
        let shown = area.show(self.context, |ui| {
            frame.show(ui, |ui| {
                ui.set_max_width(room.x);
                egui::ScrollArea::vertical()
                    .max_height(room.y)
                    .min_scrolled_height(room.y)
                    .show(ui, contents);
            });
        });

        // egui places a card by the size that it last had, so a new size needs another pass.
        let rect = shown.response.rect;
        let last =
            self.context.data_mut(|data| std::mem::replace(data.get_temp_mut_or(id, Rect::ZERO), rect));
        if last.size() != rect.size() {
            self.context.request_discard("a card has changed its size");
        }
        log::trace!(target: "cardioid::layout", "card {name}: {rect:?}");
        match anchor.y() {
            Align::Min => self.free.min.y += rect.height() + GAP,
            Align::Max => self.free.max.y -= rect.height() + GAP,
            Align::Center => self.free.max.y = self.free.min.y,
        }
    }
}
