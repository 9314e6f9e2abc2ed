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
    /// Keep zooming in for 1, or out for -1, until it is 0.
    KeepZooming(i8),
    /// Move a step to the right and down.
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
    /// Fly from home to this place in this many seconds.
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
    /// Go on with the last change of colours, as a drag does, so that one undo takes back all of it.
    KeepRecolouring(Box<Colouring>),
    Undo,
    Redo,
    ImportPalette(PathBuf),
    /// Take the colours in this text of a `.kfr`.
    TakeColours(String),
    /// Keep the colours under a name, write them into a folder as a `.map` of that name, or delete a kept file.
    KeepPalette(String),
    ExportPalette(PathBuf, String),
    DeletePalette(PathBuf),

    /// A click on the picture, in pixels from the top left.
    Click([f64; 2]),
    /// Open a location or a palette.
    Open(PathBuf),
    SavePicture,
    Render(Box<RenderRequest>),
    MakeVideo(Box<VideoRequest>),
    CancelRender,
    /// Keep this view under a number, or under a name.
    AddBookmark,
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

    /// The lecture's: move this many steps or pages on, go to a page, counted from 0, or change the
    /// language of its code.
    Step(i8),
    TurnPage(i8),
    GoToPage(usize),
    NextLanguage,
}

/// Something that is on or off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Switch {
    Help,
    Hud,
    /// The figures beyond their first line.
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
