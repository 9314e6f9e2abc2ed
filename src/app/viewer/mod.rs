//! The window.
//!
//! An event, such as a key press, passes through these modules in turn:
//!
//! 1. `window` receives it from the window system, and `input` turns it into an `Input`.
//! 2. `controls` looks the input up in `bindings`, to get an `Action`.
//! 3. `controls` carries out the actions that change the scene, and `acting` carries out the rest.
//!
//! In each frame, `session` has `picture` compute the scene, draws it, and has `overlay` add the panels.

mod acting;
pub mod action;
pub mod bindings;
mod controls;
mod finder;
mod history;
pub mod input;
mod inset;
mod meter;
mod motion;
mod orbit;
mod overlay;
mod picture;
mod preview;
mod record;
mod rescue;
mod saving;
mod schedule;
mod session;
#[cfg(test)]
mod tests;
mod thumbnails;
mod window;

use std::time::Duration;

use anyhow::Result;
use cardioid::gl;

use crate::fractal::{Flight, Scene};
use action::Action;
pub use controls::HELD_DOUBLINGS;
pub use overlay::{Offer, Readout, fonts};
pub use picture::{Picture, PictureOptions};
pub use record::Record;
pub use window::run;

/// The window's size in logical pixels, unless an option or a file gives another.
pub const DEFAULT_SIZE: [u32; 2] = [1280, 720];

/// All that is known before the window opens.
pub struct Setup {
    pub scene: Scene,
    /// Whether the window must have the scene's size in pixels, whatever the screen's.
    pub exact_size: bool,
    /// A flight to begin with, and the seconds that it takes.
    pub tour: Option<(Flight, f64)>,
    /// How long after the first picture to quit.
    pub exit_after: Option<Duration>,
    pub offer: Option<Offer>,
    pub options: PictureOptions,
    pub record: Record,
    pub presenter: Option<Box<dyn Presenter>>,
}

/// Something that is shown over the picture in place of the viewer's own panels. The lecture is the only
/// presenter.
pub trait Presenter {
    /// The presenter's keys, which take priority over the viewer's.
    fn bindings(&self) -> bindings::Section;

    /// Carries out `action` if it is meant for the presenter, and otherwise returns it.
    fn act(&mut self, action: Action) -> Option<Action>;

    /// What the presenter needs from the picture behind it in this frame.
    fn needs(&mut self, scene: &Scene, cursor: [f64; 2]) -> Needs;

    /// Makes the presenter's own OpenCL and OpenGL calls for this frame.
    fn work(&mut self, scene: &Scene, picture: &mut Picture, mode: &crate::job::Mode) -> Result<()>;

    /// Lays out the presenter's page.
    fn show(&mut self, context: &egui::Context, picture: &Picture, readout: &Readout);

    /// Draws with OpenGL, on top of the page.
    fn draw(&self, gl: &gl::Context, picture: &Picture, scene: &Scene);

    /// Whether the presenter wants another frame at once.
    fn is_animated(&self) -> bool;
}

#[derive(Default)]
pub struct Needs {
    /// Whether the picture must be computed from nothing, even if it has not changed.
    pub recompute: bool,
    /// The position of a point whose orbit is to be drawn, in pixels.
    pub orbit: Option<[f64; 2]>,
}
