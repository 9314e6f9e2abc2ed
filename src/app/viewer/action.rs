//! Everything that the user can ask for. Keys, buttons and panels all produce these.

use std::path::PathBuf;

use super::saving::{RenderRequest, VideoRequest};
use crate::engine::Route;
use crate::engine::user::Control;
use crate::files::Location;
use crate::fractal::Colouring;

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Zoom in at the cursor by this many notches of the wheel, or out if it is negative.
    Zoom(f64),
    /// Zoom steadily: 1 starts zooming in, -1 starts zooming out, and 0 stops.
    KeepZooming(i8),
    /// Move this many steps to the right, and this many down.
    Pan(i8, i8),
    /// Bring this position to the middle.
    Centre([f64; 2]),
    /// Fill the window with the box that has these corners.
    ZoomToBox([[f64; 2]; 2]),
    /// Set the rotation, in degrees.
    TurnTo(f64),
    Back,
    Forward,
    Home,
    Tour,
    /// Fly from home to the current place in this many seconds, as a video of it would.
    Preview(f64),
    Visit(Box<Location>),
    /// Visit a location that has been typed.
    GoTo(String),

    /// Show the whole set of this power.
    SetPower(u32),
    /// Go into the inset's Julia set, or back out of one.
    SwapInset,

    FindNearCursor,
    FindInView,
    /// Fly this share of the way to the minibrot that was found.
    FlyToMinibrot(f64),
    CloseFinder,

    /// Multiply the iteration limit by this.
    ScaleLimit(f64),
    /// Fix the iteration limit, or let it follow the depth.
    SetLimit(Option<u32>),
    NextPalette,
    ToggleRelief,
    Recolour(Box<Colouring>),
    /// Continue the last change of colours, as dragging a slider does. One undo then takes back the whole
    /// drag.
    KeepRecolouring(Box<Colouring>),
    Undo,
    Redo,
    ImportPalette(PathBuf),
    /// Take the colours from this text, which is a `.kfr` file's.
    TakeColours(String),
    /// Keep the current colours under this name.
    KeepPalette(String),
    /// Write the current colours into this folder, as a `.map` with this name.
    ExportPalette(PathBuf, String),
    DeletePalette(PathBuf),

    /// A click on the picture, in pixels from the top left.
    Click([f64; 2]),
    /// Open a location or a palette.
    Open(PathBuf),
    /// Save the pixels that are on the screen.
    SavePicture,
    /// Render the current view again into a file, at any size.
    Render(Box<RenderRequest>),
    MakeVideo(Box<VideoRequest>),
    /// Stop saving the picture or the video.
    CancelRender,
    /// Keep the current view under the next free number.
    AddBookmark,
    /// Keep the current view under this name.
    AddPlace(String),
    RenamePlace(PathBuf, String),
    DeletePlace(PathBuf),
    Copy,
    Paste,

    Kernel(Control),
    Toggle(Switch),
    NextPath,
    UsePath(Route),
    /// Close an open panel or, if there is none, quit.
    Close,
    Quit,

    /// In the lecture, move on by this many steps.
    Step(i8),
    /// In the lecture, move on by this many pages.
    TurnPage(i8),
    /// In the lecture, go to this page, counted from 0.
    GoToPage(usize),
    /// In the lecture, show the code in the next language.
    NextLanguage,
}

/// Something that is on or off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Switch {
    Help,
    /// The line of figures at the top.
    Hud,
    /// The full table of figures, under that line.
    Details,
    Menu,
    /// The menu, with its places showing.
    Places,
    Plot,
    Recompute,
    Orbit,
    Inset,
    Cycling,
    Vsync,
    Fullscreen,
}
