//! From a scene to a picture. The viewer, the lecture, export and the benchmark all drive an
//! [`Engine`] in the same way: they `advance` it, and then show or read what it has.
//!
//! There are three engines: `device` runs the built-in kernels, `native` runs their twins on the host's
//! cores, and `user` runs a kernel from a file.

pub mod cache;
mod compiler;
mod cpu_palette;
pub mod device;
mod devices;
mod export;
pub mod native;
pub mod orbits;
mod picture_source;
mod points;
mod screen;
pub mod source;
#[cfg(test)]
mod tests;
pub mod user;

use std::ops::Range;
use std::time::Duration;

use anyhow::{Context, Result};
use cardioid::interop::Target;
use cardioid::{cl, gl};

use crate::fractal::{Arithmetic, Cell, Census, Decimal, Scene};
use crate::names::Named;
pub use compiler::{Build, Compiler, ProgramBuilder, TooSlow};
pub use devices::{Devices, INSTALL, advice, usable};
pub use export::Exporter;
pub use picture_source::PictureSource;
pub use screen::{Route, Screen};

/// Makes a picture, which improves for as long as it is given time.
pub trait Engine {
    /// Works on the request for about its time, building on all that is known from earlier ones.
    fn advance(&mut self, request: &Request) -> Result<Status>;

    /// The picture as it stands, if there is one yet.
    fn output(&mut self) -> Option<Output<'_>>;

    /// Copies the rows of the last request to the host.
    fn read(&mut self, channel: Channel) -> Result<Strip>;

    /// Tells the engine that an animation ends at `last`. The reference orbit of that scene then serves every
    /// frame that it can, so a frame comes out the same whichever frames were rendered before it.
    fn head_for(&mut self, _last: &Scene) {}
}

/// Has `engine` compute all of `scene` from nothing, however long that takes.
pub fn compute_afresh<'a>(engine: &'a mut dyn Engine, scene: &Scene) -> Result<Output<'a>> {
    loop {
        match engine.advance(&Request::afresh(scene))? {
            Status { waiting: Some(_), .. } => std::thread::sleep(Duration::from_millis(1)),
            Status { complete: true, .. } => return engine.output().context("there is no picture"),
            _ => {}
        }
    }
}

/// The time that a frame may spend on its picture, on `device` or else on the host.
pub fn frame_time(device: Option<&cl::Device>, is_moving: bool) -> Duration {
    Duration::from_micros(match device.map(|device| device.info().is_cpu) {
        Some(false) if is_moving => 4_000,
        Some(false) => 12_000,
        Some(true) if is_moving => 28_000,
        _ => 30_000,
    })
}

/// What to work on.
#[derive(Clone)]
pub struct Request<'a> {
    pub scene: &'a Scene,
    /// The rows that are wanted. Only a batch asks for less than all.
    pub rows: Range<u32>,
    /// About how long to work.
    pub time: Duration,
    /// Whether to compute a finished picture again, from nothing.
    pub recompute: bool,
    /// Whether the view or its colours are still changing, so that the exact picture can wait.
    pub moving: bool,
    pub zoom_target: Option<ZoomTarget>,
}

impl<'a> Request<'a> {
    /// All of a still `scene`.
    pub fn new(scene: &'a Scene, time: Duration) -> Self {
        Self { scene, rows: 0..scene.view.size[1], time, recompute: false, moving: false, zoom_target: None }
    }

    /// All of `scene` from nothing, in one frame if that takes under a quarter of a second.
    pub fn afresh(scene: &'a Scene) -> Self {
        Self { recompute: true, ..Self::new(scene, Duration::from_millis(250)) }
    }
}

/// Where a zoom is heading, so that its reference orbit can be ready in time.
#[derive(Clone, Debug)]
pub struct ZoomTarget {
    /// The point that stays still.
    pub point: [Decimal; 2],
    /// Where the zoom will end, if that is known.
    pub end: Option<Scene>,
}

/// What another thread is making for the picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Awaited {
    /// The verdicts on the drivers.
    Trials,
    /// Programs for the device.
    Kernels,
    /// The reference orbit and its skip table.
    Reference,
    /// A pass of the native renderer.
    Pass,
    /// The end of a user's kernel.
    Launch,
}

/// How far a picture has come.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Status {
    /// The arithmetic in use, once it is known.
    pub arithmetic: Option<Arithmetic>,
    /// What the engine is waiting for. The window is woken when that arrives.
    pub waiting: Option<Awaited>,
    /// The progress of the reference orbit, if a long one is being computed.
    pub orbit: Option<orbits::Progress>,
    /// The reference orbit's length, if memory ran out before its end.
    pub cut_short: Option<u32>,
    /// How near to an automatic limit the samples escaped, once that is known.
    pub census: Option<Census>,
    /// The share of pixels that have a sample of their own.
    pub finished: f64,
    /// The samples in each pixel.
    pub samples: u32,
    /// Whether more time would change nothing.
    pub complete: bool,
    /// Whether the output shows something new.
    pub changed: bool,
    /// Whether the whole picture was computed from nothing for this request.
    pub whole: bool,
}

impl Status {
    pub fn waiting_for(awaited: Awaited) -> Self {
        Self { waiting: Some(awaited), ..Self::default() }
    }

    /// Whether the drivers are still being tried, or the kernels are being built.
    pub fn awaits_kernels(&self) -> bool {
        matches!(self.waiting, Some(Awaited::Trials | Awaited::Kernels))
    }

    /// Why the picture is wrong, if memory has cut its orbit short.
    pub fn shortage(&self, scene: &Scene) -> Option<String> {
        let steps = self.cut_short.filter(|&steps| steps <= scene.limit())?;
        Some(format!(
            "the reference orbit needs more than the {steps} steps that there is memory for, so higher counts are wrong: lower the iteration limit below that"
        ))
    }

    /// Why the picture may be wrong: memory, the escape radius or the arithmetic is not enough for `scene`.
    pub fn warning(&self, scene: &Scene) -> Option<String> {
        if self.cut_short.is_some() {
            return self.shortage(scene);
        }
        if self.arithmetic?.distance && scene.iteration.escape_radius < 16.0 {
            return Some("distances are rough with an escape radius below 16".into());
        }
        let arithmetic = self.arithmetic.filter(|arithmetic| arithmetic.is_exhausted(&scene.view.grid()))?;
        Some(format!(
            "{} has run out of precision at this zoom, so the picture is blocky; --precision auto has no such limit",
            arithmetic.name()
        ))
    }
}

/// Where an engine's picture is.
pub enum Output<'a> {
    Device(&'a mut dyn Painter),
    Points(&'a mut dyn points::Plotter),
    /// Every `stride`th pixel each way of `scene`, which may be an earlier one than was asked for.
    Host {
        pixels: &'a [[u8; 4]],
        scene: &'a Scene,
        stride: u32,
    },
}

/// Writes a picture that is on a device. A painter knows nothing of the path that the picture will take, so
/// paths are compared on identical work.
pub trait Painter {
    /// Starts the kernels that write every pixel of `target`.
    fn paint(&mut self, target: Target) -> Result<()>;

    /// Starts the kernels that write four bytes a pixel for [`Self::colour`].
    fn paint_values(&mut self, values: &cl::Buffer) -> Result<()> {
        self.paint(Target::Buffer(values))
    }

    /// Turns those values into pixels, on the host.
    fn colour(&self, values: &[u32], pixels: &mut [[u8; 4]]) {
        pixels.copy_from_slice(bytemuck::cast_slice(values));
    }

    /// The picture's size, if it need not be the view's.
    fn size(&self) -> Option<[u32; 2]> {
        None
    }

    /// The kind of texture that the picture needs.
    fn format(&self) -> gl::Format {
        gl::Format::Rgba8
    }

    /// Whether the painter should be given an image, because writing to a buffer would cost it a copy.
    fn needs_image(&self) -> bool {
        false
    }

    /// Whether the painter may be given a buffer for a picture in `format`.
    fn takes_buffer(&self, format: gl::Format) -> bool {
        format == self.format() && !self.needs_image()
    }

    /// Whether the picture's rows must be shown bottom first.
    fn is_mirrored(&self) -> bool {
        false
    }
}

/// What to read of each pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    Colour,
    /// The count at the pixel's centre, or the limit if that point does not escape.
    Count,
    /// The count with its fraction, or the limit.
    Smooth,
    /// The distance to the set in pixels, or zero if the point does not escape.
    Distance,
}

impl Named for Channel {
    const CHOICES: &[(Self, &str, &str)] = &[
        (Self::Count, "count", "Whole counts, as uint32"),
        (Self::Smooth, "smooth", "Smooth counts, as float32"),
        (Self::Distance, "distance", "The distance to the set in pixels, as float32, and 0 inside"),
    ];
}

impl Channel {
    /// Reads this channel from the `cells` of `scene`. The channel must not be `Colour`.
    fn of_cells(self, cells: &[Cell], scene: &Scene) -> Strip {
        let limit = scene.limit();
        let number = |cell: &Cell| match (self, cell.count < limit) {
            (Self::Smooth, true) => (cell.count as f32 + cell.fraction).to_ne_bytes(),
            (Self::Smooth, false) => (limit as f32).to_ne_bytes(),
            (Self::Distance, escaped) => (if escaped { cell.distance } else { 0.0 }).to_ne_bytes(),
            _ => cell.count.min(limit).to_ne_bytes(),
        };
        cells.iter().map(number).collect()
    }
}

/// Some rows of a picture, at four bytes a pixel: RGBA, or a number of the host's byte order.
pub type Strip = Vec<[u8; 4]>;
