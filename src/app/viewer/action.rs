//! Everything that the user can ask for. Keys, buttons and panels all produce these.

use crate::engine::user::Control;
use crate::files::Location;

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Zoom in at the cursor by this many notches of the wheel, or out if it is negative.
    Zoom(f64),
    /// Keep zooming in for 1, or out for -1, until it is 0.
    KeepZooming(i8),
    /// Move a step to the right and down.
    Pan(i8, i8),
    Back,
    Forward,
    Home,
    Tour,
    Visit(Box<Location>),

    /// Multiply the iteration limit by this.
    ScaleLimit(f64),
    /// Fix the iteration limit, or let it follow the depth.
    SetLimit(Option<u32>),
    NextPalette,
    ToggleRelief,

    /// A click on the picture, in pixels from the top left.
    Click([f64; 2]),
    SavePicture,
    AddBookmark,
    Copy,
    Paste,

    Kernel(Control),
    Toggle(Switch),
    NextPath,
    /// Close an open panel or, if there is none, quit.
    Close,
    Quit,

    /// The lecture's: move this many steps or pages on, or go to a page, counted from 0.
    Step(i8),
    TurnPage(i8),
    GoToPage(usize),
}

/// Something that is on or off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Switch {
    Help,
    Hud,
    Bookmarks,
    Plot,
    Recompute,
    Orbit,
    Vsync,
    Fullscreen,
}
