//! The window.
//!
//! `window` turns the window system's events into `input`. `controls` looks that up in `bindings`
//! to get an `action`, and carries out those that change the scene; `acting` does the rest. Each
//! frame, `session` has `picture` draw the scene and `overlay` label it.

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

/// The window's size in logical pixels, unless something gives another.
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

/// Something that is shown over the picture in place of the viewer's own panels: the lecture.
pub trait Presenter {
    /// Its keys, which come before the viewer's.
    fn bindings(&self) -> bindings::Section;

    /// Carries out `action` if it is one of its own, and otherwise hands it back.
    fn act(&mut self, action: Action) -> Option<Action>;

    /// What it asks of the picture behind it.
    fn needs(&mut self, scene: &Scene, cursor: [f64; 2]) -> Needs;

    /// Makes the calls that it needs for this frame.
    fn work(&mut self, scene: &Scene, picture: &mut Picture, mode: &crate::job::Mode) -> Result<()>;

    fn show(&mut self, context: &egui::Context, picture: &Picture, readout: &Readout);

    /// Draws with OpenGL, over what it has shown.
    fn draw(&self, gl: &gl::Context, picture: &Picture, scene: &Scene);

    /// Whether it wants another frame at once.
    fn is_animated(&self) -> bool;
}

#[derive(Default)]
pub struct Needs {
    pub recompute: bool,
    /// Where in the picture the point is whose orbit is to be drawn.
    pub orbit: Option<[f64; 2]>,
}
