//! Dividing a frame between the map and the still picture, and choosing which of them is shown.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use cardioid::cl;
use cardioid::interop::Target;

use super::launcher::{area, reserve, small_buffer};
use super::map::Map;
use super::memory::{Room, given_limit};
use super::palette::{Destination, PaletteTable};
use super::programs::{Kernels, Programs};
use super::references::References;
use super::sampler::{Sampler, Slices};
use super::speed::Speed;
use super::still::Still;
use super::tuning::{Kind, Tuning};
use super::uploaded::Timing;
use crate::engine::{Awaited, Channel, Compiler, Engine, Output, Painter, Request, Status, Strip};
use crate::fractal::{Arithmetic, Census, DoubleSpeed, Grid, OrbitPlan, Scene};

/// At rest, the still picture fades in over the map as it gains samples.
/// With this many a pixel, it is shown alone.
const SAMPLES_TO_REPLACE: u32 = 16;
/// While the view moves, a census checks the automatic limit once in this many frames.
const CENSUS_EVERY: u32 = 6;
/// A view at rest iterates for no longer than this in one frame, so that input is still answered soon.
const LONGEST_AT_REST: Duration = Duration::from_millis(100);

/// What a paint would show.
#[derive(Clone, Copy, PartialEq)]
enum Shown {
    Nothing,
    /// The map's picture, with this share of the still one mixed in.
    Map(f32),
    /// The still picture, with this many samples.
    Still(u32),
}

/// The scene of the last request, and what follows from it.
struct Current {
    scene: Scene,
    grid: Grid,
    arithmetic: Arithmetic,
    kernels: Option<Kernels>,
    status: Status,
}

pub struct DeviceEngine {
    queue: cl::Queue,
    fp64: bool,
    /// Whether somebody watches the picture form, as in the viewer.
    is_watched: bool,
    /// Whether a moving view is drawn from the map.
    has_map: bool,
    /// Tests set this to run the kernels as they are shaped for another kind of device.
    pub kind: Option<Kind>,
    /// The most bytes to keep samples in. Without a limit, the view's size decides.
    pub memory_limit: Option<u64>,
    programs: Programs,
    references: References,
    sampler: Sampler,
    map: Map,
    still: Still,
    palette: PaletteTable,
    /// The still picture's colours, while they are mixed into the map's or read.
    pixels: cl::Buffer,
    current: Option<Current>,
    shown: Shown,
    frames: u32,
}

impl DeviceEngine {
    pub fn new(compiler: &Compiler, fp64: bool) -> Result<Self> {
        let (queue, context) = (compiler.queue(), compiler.queue().context());
        Ok(Self {
            queue: queue.clone(),
            fp64,
            is_watched: compiler.mode().is_interactive(),
            has_map: compiler.mode().is_interactive(),
            kind: None,
            memory_limit: given_limit(),
            references: References::new(context, compiler.mode().clone()),
            sampler: Sampler::new(queue)?,
            map: Map::new(queue)?,
            still: Still::new(queue)?,
            palette: PaletteTable::new(context)?,
            pixels: small_buffer(context)?,
            current: None,
            shown: Shown::Nothing,
            frames: 0,
            programs: Programs::new(compiler),
        })
    }

    /// Turns the map off. A map is of no use where each picture has another formula, as in the Julia inset.
    pub fn without_map(self) -> Self {
        Self { has_map: false, ..self }
    }

    /// Drops the still picture and its reference orbit, so that the next request computes both. From
    /// then on no orbit comes from the disk.
    pub fn forget(&mut self) {
        self.still.restart();
        self.references.clear();
        self.references.stores = false;
        (self.current, self.shown) = (None, Shown::Nothing);
    }

    /// What the reference orbit in use cost.
    pub fn reference_timing(&self) -> Option<Timing> {
        self.references.current.as_ref().map(|current| current.timing)
    }

    /// Iteration steps taken in patches so far, as estimated from a few samples of each.
    #[cfg(test)]
    pub fn work(&self) -> f64 {
        self.sampler.work
    }

    /// What the reference orbit in use was computed for, and whether another is on its way.
    #[cfg(test)]
    pub fn orbits(&self) -> (Option<&OrbitPlan>, bool) {
        (self.references.current_plan(), self.references.is_busy())
    }

    /// Has orbits split into buffers of this size.
    #[cfg(test)]
    pub fn limit_buffers(&mut self, bytes: u64) {
        self.references.page_bytes = bytes;
    }

    /// The `Current` for the request's scene. The last one is reused if the scene is the same.
    fn turn_to(&mut self, request: &Request, doubles: DoubleSpeed) -> Result<Current> {
        let scene = request.scene;
        if let Some(current) = self.current.take()
            && self.still.is_of(scene, &request.rows)
        {
            return Ok(current);
        }
        let grid = scene.view.grid();
        let arithmetic = Arithmetic::choose(scene, &grid, doubles)?;
        self.still.aim(scene, request.rows.clone(), arithmetic);
        self.palette.set(self.queue.context(), scene)?;
        self.shown = Shown::Nothing;
        Ok(Current { scene: scene.clone(), grid, arithmetic, kernels: None, status: Status::default() })
    }

    /// Starts building the kernels for every depth, so that no zoom has to wait for them. Pixel spacings of
    /// 1, 2^-24 and 2^-64 between them need every arithmetic.
    fn build_for_all_depths(
        &mut self,
        current: &Current,
        tuning: Tuning,
        doubles: DoubleSpeed,
    ) -> Result<()> {
        for exponent in [0, -24, -64] {
            let mut grid = current.grid.clone();
            grid.wide_step.exponent = exponent;
            self.programs.start(Arithmetic::choose(&current.scene, &grid, doubles)?, tuning);
        }
        Ok(())
    }

    /// One frame's work on `current`.
    fn work_on(
        &mut self,
        request: &Request,
        current: &Current,
        kernels: &Kernels,
        speed: Speed,
        has_orbit: bool,
    ) -> Result<Status> {
        let (Current { scene, grid, arithmetic, .. }, tuning) = (current, kernels.iteration.tuning);
        let start = Instant::now();
        let is_afresh = request.recompute && !self.still.is_begun();
        if is_afresh {
            self.still.restart();
        }
        if self.is_watched && (request.recompute || !(request.moving || self.map.is_coloured())) {
            self.still.try_whole(&kernels.iteration, speed, request.time)?;
        }
        if self.still.comes_with_paint() {
            self.shown = Shown::Still(1);
            let complete = request.recompute;
            return Ok(Status {
                finished: 1.0,
                samples: 1,
                complete,
                changed: true,
                whole: is_afresh,
                ..Status::default()
            });
        }

        // A view that is recomputed in every frame needs the map only if it is moving and slow.
        let uses_map = self.has_map && (!request.recompute || (request.moving && self.still.is_slow()));
        let size = [scene.view.size[0], request.rows.len() as u32];
        let room =
            Room::new(self.queue.context().device().info(), tuning, *arithmetic, size, self.memory_limit);
        if uses_map {
            self.map.aim(scene, grid, *arithmetic, room, tuning.patch_side(), request.moving)?;
        }
        if has_orbit {
            let mut slices = Slices::until(start + self.time_to_iterate(request, tuning, uses_map));
            let reference = self.references.orbit_for(*arithmetic);
            let mut launches =
                self.sampler.prepare(&kernels.iteration, self.references.generation, room.slots)?;
            if uses_map {
                self.map.work(&mut launches, &mut slices, reference)?;
            }
            if !uses_map || (self.map.is_finished && !request.moving) {
                self.still.work(&mut launches, &mut slices, reference, &kernels.still, &self.palette)?;
            }
        }

        let was_settled = self.map.is_settled;
        let (before, samples) = (self.shown, self.still.samples());
        self.shown = self.choose_picture(current, kernels, uses_map)?;
        let is_still_done = samples >= scene.colouring.samples;
        let is_map_done = !uses_map || self.map.is_settled;
        let has_map_changed =
            matches!(self.shown, Shown::Map(_)) && !was_settled && (has_orbit || self.map.is_fading);
        Ok(Status {
            finished: match self.shown {
                _ if self.still.has_centres() || (uses_map && self.map.is_finished) => 1.0,
                Shown::Map(_) => self.map.share,
                _ => self.still.finished_share(),
            },
            samples: samples.max(1),
            complete: is_map_done && (is_still_done || (uses_map && request.moving)),
            changed: self.shown != before || is_afresh || has_map_changed,
            whole: is_afresh && self.still.has_centres(),
            census: self.census(request, current, kernels, uses_map)?,
            ..Status::default()
        })
    }

    /// How much of this frame may go into iterating. The rest is left for drawing the map.
    fn time_to_iterate(&self, request: &Request, tuning: Tuning, uses_map: bool) -> Duration {
        let drawing = if uses_map && !self.map.is_settled { self.map.drawing_time } else { Duration::ZERO };
        // A CPU's frames are long.
        // Once every pixel has a sample, a higher frame rate is worth more than further samples.
        let is_sharp = uses_map && request.moving && !tuning.is_gpu() && self.map.share > 0.99;
        let frame = if is_sharp { request.time * 2 / 3 } else { request.time };
        let left = frame - drawing.min(frame / 2);
        // On a CPU, drawing alone can take longer than a frame. A view at rest then iterates for as long as
        // it draws, or it would hardly get on.
        if request.moving || tuning.is_gpu() { left } else { left.max(drawing.min(LONGEST_AT_REST)) }
    }

    /// Gets the best picture ready to paint.
    fn choose_picture(&mut self, current: &Current, kernels: &Kernels, uses_map: bool) -> Result<Shown> {
        let samples = self.still.samples();
        let Some(map_kernels) = kernels.map.as_ref().filter(|_| uses_map) else {
            return Ok(if samples > 0 { Shown::Still(samples) } else { Shown::Nothing });
        };
        if !self.map.is_settled {
            self.map.colour(map_kernels, &self.palette)?;
        }
        let share = samples as f32 / current.scene.colouring.samples.min(SAMPLES_TO_REPLACE) as f32;
        // Once the still picture has been shown alone, the map does not come back until the scene changes.
        if samples > 0 && (share >= 1.0 || matches!(self.shown, Shown::Still(_)) || !self.map.is_coloured()) {
            return Ok(Shown::Still(samples));
        }
        if !self.map.is_coloured() {
            return Ok(Shown::Nothing);
        }
        if samples > 0 && self.shown != Shown::Map(share) {
            reserve(self.queue.context(), &mut self.pixels, 4 * area(current.grid.size))?;
            let destination = Destination::Pixels(Target::Buffer(&self.pixels));
            self.still.paint(&kernels.iteration, &kernels.still, &self.palette, destination)?;
        }
        Ok(Shown::Map(share))
    }

    /// The census that judges an automatic limit.
    /// It is taken once for each scene, when enough samples are finished.
    fn census(
        &mut self,
        request: &Request,
        current: &Current,
        kernels: &Kernels,
        uses_map: bool,
    ) -> Result<Option<Census>> {
        self.frames = self.frames.wrapping_add(1);
        let is_due = !request.moving || self.frames.is_multiple_of(CENSUS_EVERY) || self.map.is_settled;
        match current.status.census {
            _ if current.scene.iteration.limit.is_some() => Ok(None),
            None if uses_map && is_due => self.map.census(&kernels.still),
            None if !self.is_watched && self.still.has_centres() => {
                self.still.census(&kernels.still).map(Some)
            }
            known => Ok(known),
        }
    }

    fn write(&mut self, destination: Destination) -> Result<()> {
        let kernels = self
            .current
            .as_ref()
            .and_then(|current| current.kernels.as_ref())
            .context("there is no picture yet")?;
        match (self.shown, &kernels.map) {
            (Shown::Map(share), Some(map_kernels)) => {
                let (target, _) = destination.with(&self.palette);
                self.map.paint(
                    map_kernels,
                    &self.palette,
                    (share > 0.0).then_some((&self.pixels, share)),
                    target,
                )
            }
            _ => self.still.paint(&kernels.iteration, &kernels.still, &self.palette, destination),
        }
    }
}

impl Engine for DeviceEngine {
    fn advance(&mut self, request: &Request) -> Result<Status> {
        let Some(speed) = self.programs.speed()? else { return Ok(Status::waiting_for(Awaited::Kernels)) };
        let device = self.queue.context().device();
        let (tuning, doubles) = (speed.tuning(device), speed.of_doubles(device.info().is_cpu, self.fp64));
        let mut tuning = self.kind.map_or(tuning, |kind| tuning.for_kind(kind));
        let is_first = self.current.is_none();
        let mut current = self.turn_to(request, doubles)?;
        let (arithmetic, needs_map) =
            (current.arithmetic, self.has_map && (!request.recompute || request.moving));

        // Build for all depths now on a GPU, which builds quickly, and in a tour, which will need them.
        // Otherwise that waits for an idle moment, below.
        let is_idle = current.status.complete && !request.moving;
        if needs_map && is_first && (tuning.is_gpu() || request.moving) {
            self.build_for_all_depths(&current, tuning, doubles)?;
        }
        self.programs.start(arithmetic, tuning);
        let target = request.zoom_target.as_ref();
        let has_orbit = self.references.prepare(request.scene, &current.grid, target, arithmetic)?;
        tuning.paged = self.references.is_paged(arithmetic);
        let Some(kernels) = self.programs.get(arithmetic, tuning, needs_map)? else {
            let status = Status {
                waiting: Some(Awaited::Kernels),
                changed: false,
                complete: is_idle,
                ..current.status
            };
            self.current = Some(current);
            return Ok(status);
        };

        let mut status = self.work_on(request, &current, &kernels, speed, has_orbit)?;
        status.arithmetic = Some(arithmetic);
        if !has_orbit {
            status.waiting = (!status.complete).then_some(Awaited::Reference);
            status.orbit = self.references.progress();
        } else if let Some(orbit) = self.references.orbit_for(arithmetic) {
            status.cut_short = orbit.cut_short;
        }
        // The moment is idle only if the picture has not changed. A changed one has yet to be painted, and
        // that launch would have to wait for the builds.
        if needs_map && status.complete && !status.changed && !request.moving {
            tuning.paged = false;
            self.build_for_all_depths(&current, tuning, doubles)?;
        }
        (current.kernels, current.status) = (Some(kernels), status);
        self.current = Some(current);
        Ok(status)
    }

    fn output(&mut self) -> Option<Output<'_>> {
        (self.shown != Shown::Nothing).then_some(Output::Device(self))
    }

    fn read(&mut self, channel: Channel) -> Result<Strip> {
        let mut strip = Strip::new();
        if channel == Channel::Colour || self.still.comes_with_paint() {
            let Current { scene, .. } = self.current.as_ref().context("there is no picture yet")?;
            strip = vec![[0; 4]; area([scene.view.size[0], self.still.rows()?])];
            let pixels = cl::Buffer::new(self.queue.context(), size_of_val(&strip[..]))?;
            self.paint(Target::Buffer(&pixels))?;
            self.queue.read(&pixels, &mut strip)?;
        }
        match &self.current {
            Some(current) if channel != Channel::Colour => {
                Ok(channel.of_cells(&self.still.cells()?, &current.scene))
            }
            _ => Ok(strip),
        }
    }

    fn head_for(&mut self, last: &Scene) {
        self.references.fixed_plan = Some(OrbitPlan::new(&last.formula, &last.view.grid(), last.limit()));
    }
}

impl Painter for DeviceEngine {
    fn paint(&mut self, target: Target) -> Result<()> {
        self.write(Destination::Pixels(target))
    }

    fn paint_values(&mut self, values: &cl::Buffer) -> Result<()> {
        self.write(Destination::Values(values))
    }

    /// A pixel of the map is the mean of many colours, so no one count stands for it.
    /// Its value is the finished colour.
    fn colour(&self, values: &[u32], pixels: &mut [[u8; 4]]) {
        match self.shown {
            Shown::Map(_) => pixels.copy_from_slice(bytemuck::cast_slice(values)),
            _ => self.palette.colour(values, pixels),
        }
    }
}
