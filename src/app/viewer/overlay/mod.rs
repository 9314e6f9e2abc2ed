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

use cardioid::files::Location;
use cardioid::fractal::Scene;

use super::meter::Meter;
use super::picture::Picture;
pub use host::Overlay;

/// Which panels are open, and the switches that they show.
#[derive(Default)]
pub struct Panels {
    /// Whether the HUD and the notice are hidden.
    pub bare: bool,
    pub help: bool,
    pub plot: bool,
    pub orbit: bool,
    pub recompute: bool,
    pub bookmarks: Option<Vec<(String, cardioid::Result<Location>)>>,
    /// A lasting message.
    pub notice: Option<String>,
    toast: Option<(String, Instant)>,
}

impl Panels {
    /// Shows a message for as long as it takes to read.
    pub fn toast(&mut self, message: String) {
        let expiry = Instant::now() + Duration::from_millis(1500 + 40 * message.len().min(200) as u64);
        self.toast = Some((message, expiry));
    }

    pub fn toast_expiry(&self) -> Option<Instant> {
        self.toast.as_ref().map(|(_, expiry)| *expiry)
    }
}

/// The last computed frame's figures.
#[derive(Default)]
pub struct Readout {
    pub frame_ms: Option<f64>,
    pub host_bytes: u64,
    /// Pixel bytes through the host in all frames.
    pub host_total: u64,
}

/// Shows the viewer's panels. Returns the bookmark that was chosen, if one was.
pub fn show(
    context: &egui::Context,
    panels: &mut Panels,
    scene: &Scene,
    picture: &mut Picture,
    readout: &Readout,
    meter: &Meter,
) -> Option<cardioid::Result<Location>> {
    if !panels.bare {
        hud::show(context, panels, scene, picture, readout);
    }
    if panels.plot {
        plot::show(context, meter, picture.path());
    }
    let mut warnings: Vec<String> =
        panels.notice.iter().filter(|_| !panels.bare && !panels.plot).cloned().collect();
    warnings.extend(crate::describe::exhaustion(picture.status.rung, scene));
    messages::warnings(context, &warnings);
    if let Some(live) = picture.user_kernel() {
        kernel::show(context, live, panels.bare || panels.bookmarks.is_some());
    }
    show_messages(context, panels);
    places::show(context, panels.bookmarks.as_ref()?)
}

/// Shows what the lecture has too: the help and passing messages.
pub fn show_messages(context: &egui::Context, panels: &mut Panels) {
    if panels.help {
        help::show(context);
    }
    panels.toast = panels.toast.take().filter(|(_, expiry)| Instant::now() < *expiry);
    if let Some((message, _)) = &panels.toast {
        messages::toast(context, message);
    }
}
