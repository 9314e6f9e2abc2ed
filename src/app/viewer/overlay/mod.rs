//! What is drawn over the picture.

mod help;
mod host;
mod hud;
mod inset;
mod kernel;
mod layout;
mod menu;
mod messages;
mod offer;
mod plot;
mod style;
mod tasks;

use std::time::{Duration, Instant};

use super::action::Switch;
use super::bindings::Section;
use super::finder::Finder;
use super::meter::Meter;
use super::picture::FrameReport;
use super::saving::Saving;
pub use host::Overlay;
use layout::{Layout, USEFUL_WIDTH};
pub use menu::{Tab, ViewerState};
pub use offer::Offer;
pub use style::fonts;

const GREETING: &str = "Turn the wheel to zoom, and drag to move. H lists all the controls.";

/// What Esc can close.
#[derive(Clone, Copy, PartialEq)]
pub enum Card {
    Offer,
    Details,
    Plot,
    Inset,
    Menu,
    Finder,
    Help,
}

/// Which panels are open, and what they show.
#[derive(Default)]
pub struct Panels {
    /// Whether the figures are hidden, and with them the notice, the offer and a kernel's card.
    pub hides_figures: bool,
    /// Whether the full table of figures is open.
    pub details: bool,
    pub help: bool,
    pub plot: bool,
    pub orbit: bool,
    pub inset: bool,
    /// Where the inset was last laid out, in pixels.
    pub inset_place: Option<egui::Rect>,
    pub recompute: bool,
    pub vsync: bool,
    pub fullscreen: bool,
    /// The cards that are open, in the order in which they were opened.
    pub opened: Vec<Card>,
    pub menu: menu::Menu,
    pub finder: Finder,
    pub saving: Saving,
    pub readout: Readout,
    pub meter: Meter,
    /// Whether to show the greeting. It appears on the first start, until the view moves.
    pub greets: bool,
    pub offer: Option<Offer>,
    /// A message about the machine, and when it expires.
    pub notice: Option<(String, Instant)>,
    /// A message about the user's last action, and when it expires.
    pub toast: Option<(String, Instant)>,
}

/// When a message that appears now will have been on the screen for long enough to be read.
fn expiry(message: &str) -> Instant {
    Instant::now() + Duration::from_millis(1500 + 40 * message.len().min(300) as u64)
}

impl Panels {
    pub fn toast(&mut self, message: String) {
        let expiry = expiry(&message);
        self.toast = Some((message, expiry));
    }

    pub fn notify(&mut self, message: String) {
        let expiry = expiry(&message);
        self.notice = Some((message, expiry));
    }

    /// Notes which cards have been opened or closed since the last call.
    pub fn note_order(&mut self) {
        let cards = [
            (Card::Offer, self.offer.is_some() && !self.hides_figures),
            (Card::Details, self.details && !self.hides_figures),
            (Card::Plot, self.plot),
            (Card::Inset, self.inset),
            (Card::Menu, self.menu.is_open),
            (Card::Finder, self.finder.progress().is_some() || self.finder.found.is_some()),
            (Card::Help, self.help),
        ];
        for (card, is_open) in cards {
            if !is_open {
                self.opened.retain(|other| *other != card);
            } else if !self.opened.contains(&card) {
                self.opened.push(card);
            }
        }
    }

    /// Closes the card that was opened last. Returns whether one was open.
    pub fn close_one(&mut self) -> bool {
        self.note_order();
        // The help takes the place of others, so it is always in front.
        let Some(card) = self.help.then_some(Card::Help).or(self.opened.pop()) else { return false };
        match card {
            Card::Offer => self.offer = None,
            Card::Details => self.details = false,
            Card::Plot => self.plot = false,
            Card::Inset => self.inset = false,
            Card::Menu => self.menu.is_open = false,
            Card::Finder => self.finder.close(),
            Card::Help => self.help = false,
        }
        true
    }

    /// Whether a progress bar is on the screen.
    pub fn shows_progress(&self) -> bool {
        self.finder.progress().is_some() || self.saving.progress().is_some()
    }

    /// The switches that are on.
    pub fn switches(&self) -> Vec<Switch> {
        let all = [
            (Switch::Hud, !self.hides_figures),
            (Switch::Help, self.help),
            (Switch::Plot, self.plot),
            (Switch::Orbit, self.orbit),
            (Switch::Inset, self.inset),
            (Switch::Recompute, self.recompute),
            (Switch::Vsync, self.vsync),
            (Switch::Fullscreen, self.fullscreen),
        ];
        all.into_iter().filter_map(|(switch, is_on)| is_on.then_some(switch)).collect()
    }

    pub fn drop_old_messages(&mut self) {
        for message in [&mut self.toast, &mut self.notice] {
            message.take_if(|(_, expiry)| *expiry <= Instant::now());
        }
    }

    pub fn next_expiry(&self) -> Option<Instant> {
        self.toast.iter().chain(&self.notice).map(|(_, expiry)| *expiry).min()
    }

    /// Whether every frame is computed from nothing. The plot needs that, because it shows only whole frames.
    pub fn recomputes(&self) -> bool {
        self.recompute || self.plot
    }
}

/// The figures of the last frame that had a new picture, from the device or from the preview.
#[derive(Default)]
pub struct Readout {
    pub frame_ms: Option<f64>,
    pub host_bytes: u64,
}

impl Readout {
    pub fn add(&mut self, frame: &FrameReport, milliseconds: f64) {
        if frame.computed || frame.preview_bytes.is_some() {
            let host_bytes = frame.host_bytes + frame.preview_bytes.unwrap_or(0);
            *self = Self { frame_ms: Some(milliseconds), host_bytes };
        }
    }
}

/// Shows the viewer's panels, and adds the actions that the user chooses in them to `viewer`.
pub fn show(context: &egui::Context, panels: &mut Panels, bindings: &[Section], viewer: &mut ViewerState) {
    let (mut layout, scene) = (Layout::new(context), viewer.scene);
    let mut has_kernel_card = false;
    if let Some(user) = viewer.picture.kernel() {
        kernel::mask_margins(context, user, scene.view.size);
        has_kernel_card = user.kernel.is_some() && user.error.is_none() && user.stuck().is_none();
        has_kernel_card &= !panels.hides_figures && !panels.help && !panels.menu.is_open;
    }
    // If a column at the right would leave too little room beside it, the tasks and messages take their space
    // first, and so end up under the column.
    let has_column = panels.menu.is_open || has_kernel_card;
    let is_cramped = has_column && layout.width() < menu::WIDTH + USEFUL_WIDTH;
    if is_cramped {
        show_tasks_and_messages(&mut layout, panels, viewer);
    }

    let mut top = if has_column { layout.split_right(menu::WIDTH) } else { layout.split_top() };
    if has_column {
        panels.menu.show(&mut top, viewer);
    } else {
        panels.menu.show(&mut top.split_right(menu::BUTTON_WIDTH), viewer);
    }
    if let Some(user) = viewer.picture.kernel().filter(|_| has_kernel_card) {
        kernel::show(&mut top, user, viewer.actions);
    }
    if !panels.hides_figures {
        hud::line(
            if has_column { &mut layout } else { &mut top },
            panels,
            scene,
            viewer.picture,
            viewer.actions,
        );
    }

    let shown = viewer.picture.inset.as_ref().and_then(|inset| inset.shown.as_ref());
    let has_inset = panels.inset && !panels.help;
    let place = if has_inset { inset::show(&mut layout, scene, shown, viewer.actions) } else { None };
    if panels.inset_place != place {
        panels.inset_place = place;
        context.request_repaint();
    }
    if !is_cramped {
        show_tasks_and_messages(&mut layout, panels, viewer);
    }
    if panels.help {
        help::show(&mut layout, bindings);
    }
    if let Some(user) = viewer.picture.kernel() {
        kernel::show_trouble(&mut layout, user);
    }
    if panels.plot {
        plot::show(
            &mut layout,
            &panels.meter,
            &viewer.picture.screen.routes(),
            viewer.picture.screen.route(),
        );
    }
    if panels.details && !panels.hides_figures {
        hud::details(&mut layout, panels, scene, viewer.picture);
    }
}

/// Shows progress bars, messages and the offer. Progress and most messages stay visible even when the figures
/// are hidden.
fn show_tasks_and_messages(layout: &mut Layout, panels: &mut Panels, viewer: &mut ViewerState) {
    tasks::show(layout, panels, viewer.actions);
    let status = &viewer.picture.status;
    let mut warnings = Vec::new();
    if let Some((notice, _)) = &panels.notice
        && !panels.hides_figures
        && !panels.plot
    {
        warnings.push(notice.clone());
    }
    if status.awaits_kernels() && !status.complete {
        warnings.push("Building kernels…".into());
    }
    warnings.extend(status.orbit.map(|orbit| format!("Reference orbit: {orbit}")));
    warnings.extend(status.warning(viewer.scene));
    let is_quiet = panels.hides_figures || panels.help || panels.plot;
    let greeting = (panels.greets && !is_quiet && !panels.menu.is_open).then_some(GREETING);
    messages::show(layout, &warnings, panels.toast.as_ref().map(|(toast, _)| toast.as_str()).or(greeting));
    if !is_quiet {
        offer::show(layout, &mut panels.offer, viewer.actions);
    }
}

/// Shows the box that is being drawn, whose corners are in pixels.
pub fn show_box(context: &egui::Context, corners: [[f64; 2]; 2]) {
    let [from, to] = corners.map(|[x, y]| egui::pos2(x as f32, y as f32) / context.pixels_per_point());
    let painter = context.layer_painter(egui::LayerId::background());
    let rect = egui::Rect::from_two_pos(from, to);
    for (width, colour) in [(3.0, egui::Color32::BLACK), (1.5, style::TEXT)] {
        painter.rect_stroke(rect, 0, (width, colour), egui::StrokeKind::Middle);
    }
}

/// Shows the only panels that appear over the lecture: the help and the toast.
pub fn show_over_lecture(context: &egui::Context, panels: &Panels, bindings: &[Section]) {
    let mut layout = Layout::new(context);
    messages::show(&mut layout, &[], panels.toast.as_ref().map(|(toast, _)| toast.as_str()));
    if panels.help {
        help::show(&mut layout, bindings);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_readout_counts_what_the_preview_copies_until_the_device_has_a_picture() {
        let mut readout = Readout::default();
        readout.add(&FrameReport { preview_bytes: Some(921_600), ..FrameReport::default() }, 9.0);
        readout.add(&FrameReport::default(), 0.1);
        assert_eq!((readout.host_bytes, readout.frame_ms), (921_600, Some(9.0)));
        readout.add(&FrameReport { computed: true, ..FrameReport::default() }, 2.0);
        assert_eq!((readout.host_bytes, readout.frame_ms), (0, Some(2.0)));
    }
}
