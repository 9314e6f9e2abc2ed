//! The pages. Each turns what is known into a slide, and measures nothing itself.

pub mod appendix;
mod diagram;
mod ends;
pub mod listing;
mod mistakes;
pub mod race;
mod setup;
mod timeline;
mod walk;
mod ways;

use egui::Align2;

use super::facts::Facts;
use super::measure::{Mistake, STEPS};
use super::slide::{GREY, Slide, VIOLET, prose, rect};
use crate::engine::Route;
use listing::Language;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Page {
    Title,
    Route,
    Kernel,
    Context,
    Shared,
    Copied,
    Timeline,
    Ways,
    Race,
    Buffers,
    Mistakes,
    Summary,
}

/// The pages in order, and how many steps each has.
pub const PAGES: [(Page, usize); 12] = [
    (Page::Title, 1),
    (Page::Route, 2),
    (Page::Kernel, setup::KERNEL.len()),
    (Page::Context, setup::CONTEXT.len()),
    (Page::Shared, STEPS + 1),
    (Page::Copied, STEPS + 1),
    (Page::Timeline, timeline::STEPS),
    (Page::Ways, 1),
    (Page::Race, super::measure::SIZES.len()),
    (Page::Buffers, 1),
    (Page::Mistakes, 2 * Mistake::ALL.len()),
    (Page::Summary, 1),
];

/// All that a page is made from.
#[derive(Clone, Copy)]
pub struct State<'a> {
    pub live: &'a Facts,
    pub recorded: &'a Facts,
    /// An index into [`PAGES`].
    pub page: usize,
    pub step: usize,
    /// An index into the race's costs.
    pub cost: usize,
    /// The path of the picture behind the page, and the bytes that its last frame took through the host.
    pub route: Option<Route>,
    pub host_bytes: u64,
    pub language: Language,
    /// Whether this is for the handout, which has no keys.
    pub on_paper: bool,
}

impl<'a> State<'a> {
    pub fn slide(&self) -> Slide {
        let mut slide = match PAGES[self.page].0 {
            Page::Title => ends::title(self),
            Page::Route => diagram::route(self),
            Page::Kernel => setup::kernel(self),
            Page::Context => setup::context(self),
            Page::Shared => walk::show(self, true),
            Page::Copied => walk::show(self, false),
            Page::Timeline => timeline::show(self),
            Page::Ways => ways::show(self),
            Page::Race => race::show(self),
            Page::Buffers => ends::buffers(self),
            Page::Mistakes => mistakes::show(self),
            Page::Summary => ends::summary(self),
        };
        let area = rect(20.0, 850.0, 1560.0, 42.0);
        slide.card(area);
        let keys = "Space or → next      ← back      ↑ ↓ page      L language      S save      F fullscreen      Esc quit";
        let inside = area.shrink2(egui::vec2(40.0, 2.0));
        slide.left(
            inside,
            prose(26.0),
            GREY,
            if self.on_paper { "Sharing a texture with OpenCL" } else { keys },
        );
        slide.text(
            inside,
            Align2::RIGHT_CENTER,
            prose(26.0),
            GREY,
            &format!("{} / {}", self.page + 1, PAGES.len()),
        );
        slide
    }

    /// The live facts if this machine `can_run` what the page shows. Otherwise the recorded facts, and
    /// `slide` gets a badge that says so.
    fn facts(&self, slide: &mut Slide, can_run: bool) -> &'a Facts {
        if can_run {
            return self.live;
        }
        let badge = rect(980.0, 22.0, 560.0, 58.0);
        slide.tint(badge, VIOLET);
        slide.dashes(badge);
        slide.text(badge.shrink(4.0), Align2::CENTER_CENTER, prose(32.0), VIOLET, &self.recorded_on());
        self.recorded
    }

    fn recorded_on(&self) -> String {
        format!("Recorded on {}", short(&self.recorded.device))
    }

    /// Whether `facts` are this machine's, and not the recording.
    fn is_live(&self, facts: &Facts) -> bool {
        std::ptr::eq(facts, self.live)
    }

    /// `usual` for live figures, and the recording's colour otherwise.
    fn colour(&self, facts: &Facts, usual: egui::Color32) -> egui::Color32 {
        if self.is_live(facts) { usual } else { VIOLET }
    }
}

/// Shortens a device's name or a driver's message to `most` characters.
fn cut(text: &str, most: usize) -> String {
    if text.chars().count() <= most {
        text.into()
    } else {
        text.chars().take(most - 1).chain(['…']).collect()
    }
}

fn short(device: &str) -> String {
    cut(device, 24)
}

#[cfg(test)]
mod tests;
