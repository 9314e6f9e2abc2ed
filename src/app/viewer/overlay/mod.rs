//! What is drawn over the picture.

mod help;
mod host;
mod hud;
mod kernel;
mod messages;
mod places;
mod plot;
mod style;

use std::time::{Duration, Instant};

use anyhow::Result;

use super::action::Action;
use super::bindings::Section;
use super::meter::Meter;
use super::picture::Picture;
use crate::files::Location;
use crate::fractal::Scene;
pub use host::Overlay;
pub use style::fonts;

/// Which panels are open, and what they show.
#[derive(Default)]
pub struct Panels {
    /// Whether the HUD and the notice are hidden.
    pub bare: bool,
    pub help: bool,
    pub plot: bool,
    pub orbit: bool,
    pub recompute: bool,
    pub vsync: bool,
    pub bookmarks: Option<Vec<(String, Result<Location>)>>,
    pub readout: Readout,
    pub meter: Meter,
    /// A message about the machine, and one about the last action. Each has its time to go.
    pub notice: Option<(String, Instant)>,
    pub toast: Option<(String, Instant)>,
}

/// When a message has been on the screen for as long as it takes to read.
fn expiry(message: &str) -> Instant {
    Instant::now() + Duration::from_millis(1500 + 40 * message.len().min(300) as u64)
}

impl Panels {
    pub fn toast(&mut self, message: String) {
        self.toast = Some((message.clone(), expiry(&message)));
    }

    pub fn notify(&mut self, message: String) {
        self.notice = Some((message.clone(), expiry(&message)));
    }

    /// Closes the panel in front. Returns whether one was open.
    pub fn close_one(&mut self) -> bool {
        std::mem::take(&mut self.help) || self.bookmarks.take().is_some() || std::mem::take(&mut self.plot)
    }

    pub fn next_expiry(&self) -> Option<Instant> {
        self.toast.iter().chain(&self.notice).map(|(_, expiry)| *expiry).min()
    }

    /// Whether every frame is computed from nothing. The plot has nothing to show otherwise.
    pub fn recomputes(&self) -> bool {
        self.recompute || self.plot
    }
}

/// The last computed frame's figures.
#[derive(Default)]
pub struct Readout {
    pub frame_ms: Option<f64>,
    pub host_bytes: u64,
}

impl Readout {
    pub fn add(&mut self, milliseconds: f64, host_bytes: u64) {
        *self = Self { frame_ms: Some(milliseconds), host_bytes };
    }
}

/// Shows the viewer's panels, and adds what the user asks of them to `actions`.
pub fn show(
    context: &egui::Context,
    panels: &mut Panels,
    scene: &Scene,
    picture: &mut Picture,
    actions: &mut Vec<Action>,
) {
    if !panels.bare && !panels.help {
        hud::show(context, panels, scene, picture);
    }
    if panels.plot {
        plot::show(context, &panels.meter, &picture.screen.routes(), picture.screen.route());
    }
    let notice =
        panels.notice.iter().filter(|_| !panels.bare && !panels.plot).map(|(notice, _)| notice.clone());
    messages::warnings(
        context,
        &notice
            .chain(picture.status.orbit.map(|orbit| format!("Reference orbit: {orbit}")))
            .chain(picture.status.warning(scene))
            .collect::<Vec<String>>(),
    );
    if let Some(user) = picture.user() {
        kernel::frame(context, user, scene.view.size);
        kernel::trouble(context, user);
        if !panels.bare && !panels.help && panels.bookmarks.is_none() {
            kernel::show(context, user, actions);
        }
    }
    if let Some(bookmarks) = &panels.bookmarks {
        places::show(context, bookmarks, actions);
    }
}

/// Shows what the lecture has too: the help and passing messages.
pub fn show_messages(context: &egui::Context, panels: &mut Panels, bindings: &[Section]) {
    if panels.help {
        help::show(context, bindings);
    }
    for message in [&mut panels.toast, &mut panels.notice] {
        message.take_if(|(_, expiry)| *expiry <= Instant::now());
    }
    if let Some((message, _)) = &panels.toast {
        messages::toast(context, message);
    }
}
