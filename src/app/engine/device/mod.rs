//! The engine that runs the built-in kernels on an OpenCL device.

mod carry;
mod field;
mod kernels;
mod layout;
mod pace;
mod programs;
mod references;
mod shading;
mod slices;
mod speed;
mod tuning;
mod uploaded;
pub mod variants;
mod worklist;

use std::collections::HashMap;
use std::ops::Range;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use cardioid::cl;
use cardioid::interop::Target;

use super::{Awaited, Channel, Compiler, Engine, Output, Painter, Request, Status, Strip};
use crate::fractal::{Arithmetic, Cell, Grid, OrbitPlan, Scene};
use field::Field;
pub use field::{area, reserve};
use kernels::Destination;
pub use kernels::{Launcher, Pair, ROWS};
use layout::Frame;
use pace::Pace;
use programs::{Kernels, Programs};
use references::References;
pub use shading::PaletteTable;
use shading::Shading;
pub use speed::{Busy, Speed};
pub use tuning::Kind;
use uploaded::Timing;
use worklist::Worklist;

/// What the field holds.
struct Shown {
    scene: Scene,
    grid: Grid,
    rows: Range<u32>,
    arithmetic: Arithmetic,
    kernels: Kernels,
    /// The kernels' argument, unless it depends on a reference orbit.
    frame: Option<Frame>,
}

/// What the engine is doing for the scene shown.
#[derive(Clone, Copy, PartialEq)]
enum Stage {
    /// The next paint computes it all in one launch, which is `timed` unless it is sure to be short.
    Whole { timed: bool },
    /// Pixel centres are being iterated.
    Centres,
    /// A jittered sample is being iterated in the spare field.
    Jittered,
    /// The field is finished, and no sample is under way.
    Between,
}

pub struct DeviceEngine {
    queue: cl::Queue,
    fp64: bool,
    /// The kind of device to shape the kernels for, if it is not to be the true one.
    pub kind: Option<Kind>,
    /// If nobody watches the picture form, nothing is spent on stand-ins.
    interactive: bool,
    programs: Programs,
    references: References,
    /// The references' generation that the unfinished pixels belong to.
    generation: u64,
    field: Field,
    spare: Field,
    worklist: Worklist,
    paces: HashMap<Arithmetic, Pace>,
    shading: Shading,
    /// Where colours are painted for `read`.
    pixels: cl::Buffer,
    shown: Option<Shown>,
    stage: Stage,
    /// The first lattice of a new view, which adapts to what a frame has time for.
    coarsest: u32,
    /// The time spent iterating the view shown, and the time that the last whole one took.
    spent: Duration,
    whole_time: Duration,
}

impl DeviceEngine {
    pub fn new(compiler: &Compiler, fp64: bool) -> Result<Self> {
        let (queue, context) = (compiler.queue(), compiler.queue().context());
        Ok(Self {
            queue: queue.clone(),
            fp64,
            kind: None,
            interactive: compiler.mode().is_interactive(),
            references: References::new(context, compiler.mode().clone()),
            generation: 0,
            field: Field::empty(context)?,
            spare: Field::empty(context)?,
            worklist: Worklist::new(queue)?,
            paces: HashMap::new(),
            shading: Shading::new(context)?,
            pixels: cl::Buffer::new(context, 16)?,
            shown: None,
            stage: Stage::Between,
            coarsest: if context.device().info().is_cpu { 16 } else { 4 },
            spent: Duration::ZERO,
            whole_time: Duration::ZERO,
            programs: Programs::new(compiler),
        })
    }

    /// Drops the picture and its reference orbit, so that the next request computes both. From then on
    /// no orbit comes from the disk.
    pub fn forget(&mut self) {
        (self.shown, self.references.stores) = (None, false);
        self.forget_orbit();
    }

    pub fn forget_orbit(&mut self) {
        self.references.clear();
    }

    /// What the reference orbit in use cost.
    pub fn reference_timing(&self) -> Option<Timing> {
        self.references.current.as_ref().map(|current| current.timing)
    }

    /// What the reference orbit in use was computed for, and whether another is on its way.
    #[cfg(test)]
    pub fn orbits(&self) -> (Option<&OrbitPlan>, bool) {
        (self.references.current.as_ref().map(|current| &current.plan), self.references.is_busy())
    }

    /// Has orbits split into buffers of this size.
    #[cfg(test)]
    pub fn limit_buffers(&mut self, bytes: u64) {
        self.references.page_bytes = bytes;
    }

    /// Iteration steps taken in slices so far, estimated from a sample of pixels.
    #[cfg(test)]
    pub fn work(&self) -> f64 {
        self.worklist.work
    }

    fn is_complete(&self, scene: &Scene) -> bool {
        matches!(self.stage, Stage::Between | Stage::Whole { .. })
            && self.shading.samples.max(1) >= scene.colouring.samples
    }

    fn write(&mut self, destination: Destination) -> Result<()> {
        let Shown { kernels, frame, arithmetic, .. } =
            self.shown.as_ref().context("there is no picture yet")?;
        self.shading.reach = if self.stage == Stage::Centres { 32 } else { 1 };
        let (Stage::Whole { timed }, Some(frame)) = (self.stage, frame) else {
            return kernels.field.shade(&self.field, &self.shading, destination).map(drop);
        };
        let start = Instant::now();
        let table = &self.shading.table;
        let launch = if table.shader.needs_slopes() || arithmetic.distance {
            kernels.iteration.whole(frame, &self.field, table, None)?;
            kernels.field.shade(&self.field, &self.shading, destination)?
        } else {
            kernels.iteration.whole(frame, &self.field, table, Some(destination))?
        };
        if timed {
            launch.wait()?;
        }
        (self.stage, self.whole_time) = (Stage::Between, start.elapsed());
        Ok(())
    }
}

impl Engine for DeviceEngine {
    fn advance(&mut self, request: &Request) -> Result<Status> {
        let (scene, deadline) = (request.scene, Instant::now() + request.time);
        let Some(speed) = self.programs.speed()? else { return Ok(Status::waiting_for(Awaited::Kernels)) };
        let same = self.shown.as_ref().filter(|shown| shown.scene == *scene && shown.rows == request.rows);
        let (is_new, grid) =
            (same.is_none(), same.map_or_else(|| scene.view.grid(), |shown| shown.grid.clone()));

        let device = self.queue.context().device();
        let (tuning, doubles) = (speed.tuning(device), speed.of_doubles(device.info().is_cpu, self.fp64));
        let tuning = self.kind.map_or(tuning, |kind| tuning.for_kind(kind));
        let arithmetic_at = |bits_deeper: i32| {
            let mut deeper = grid.clone();
            deeper.wide_step.exponent -= bits_deeper;
            Arithmetic::choose(scene, &deeper, doubles)
        };
        let arithmetic = arithmetic_at(0)?;
        // A GPU builds quickly, so it builds for every depth before its first picture.
        if self.interactive && tuning.is_gpu() && self.field.size == [0, 0] {
            self.programs.start(arithmetic_at(24)?, tuning);
            self.programs.start(arithmetic_at(64)?, tuning);
        }
        self.programs.start(arithmetic, tuning);
        let referenced = !arithmetic.perturbed
            || self.references.prepare(scene, &grid, request.zoom_target.as_ref(), arithmetic.double)?;
        let Some(kernels) = self.programs.get(arithmetic, tuning)? else {
            return Ok(Status::waiting_for(Awaited::Kernels));
        };

        let afresh = request.recompute && self.stage != Stage::Centres;
        let moved = is_new || afresh;
        if moved {
            let mut old = self.shown.take();
            let new = old.take_if(|_| !is_new).unwrap_or_else(|| {
                let frame =
                    (!arithmetic.perturbed).then(|| Frame::new(scene, request.rows.start, arithmetic, None));
                Shown {
                    scene: scene.clone(),
                    grid,
                    rows: request.rows.clone(),
                    arithmetic,
                    kernels: kernels.clone(),
                    frame,
                }
            });
            let whole = self.whole_stage(&new, speed, request.time);
            self.carry_over(old.filter(|_| !afresh), new, whole)?;
        }
        let (mut changed, mut counted) = (moved, None);
        if referenced && !self.is_complete(scene) {
            let samples = self.shading.samples;
            changed |= self.stage == Stage::Centres;
            counted = self.work_until(deadline, moved)?;
            changed |= samples != self.shading.samples;
        }
        let mut finished = 1.0;
        if self.stage == Stage::Centres {
            finished = counted.unwrap_or_else(|| self.worklist.finished_share(self.field.size));
            if self.interactive && changed {
                kernels.field.fill(&self.field, self.worklist.lattice, scene.limit())?;
            }
        }
        let complete = self.is_complete(scene);
        Ok(Status {
            arithmetic: Some(arithmetic),
            waiting: (!referenced && !complete).then_some(Awaited::Reference),
            orbit: self.references.progress().filter(|_| !referenced),
            cut_short: self
                .references
                .current
                .as_ref()
                .filter(|_| referenced && arithmetic.perturbed)
                .and_then(|current| current.cut_short),
            finished,
            samples: self.shading.samples.max(1),
            complete,
            changed,
            whole: afresh && self.stage != Stage::Centres,
        })
    }

    fn output(&mut self) -> Option<Output<'_>> {
        self.shown.is_some().then_some(Output::Device(self))
    }

    fn read(&mut self, channel: Channel) -> Result<Strip> {
        let mut strip: Strip = vec![[0; 4]; area(self.field.size)];
        if channel == Channel::Colour || matches!(self.stage, Stage::Whole { .. }) {
            let mut pixels = std::mem::replace(&mut self.pixels, cl::Buffer::new(self.queue.context(), 16)?);
            reserve(self.queue.context(), &mut pixels, size_of_val(&strip[..]))?;
            self.paint(Target::Buffer(&pixels))?;
            self.queue.read(&pixels, &mut strip)?;
            self.pixels = pixels;
        }
        if channel != Channel::Colour {
            let Shown { scene, arithmetic, .. } = self.shown.as_ref().context("there is no picture yet")?;
            let size = layout::cell_words(arithmetic.distance);
            let mut words = vec![0_u32; size * strip.len()];
            self.queue.read(&self.field.cells, &mut words)?;
            strip = channel.of_cells(&words.chunks(size).map(layout::cell_of).collect::<Vec<Cell>>(), scene);
        }
        Ok(strip)
    }

    fn head_for(&mut self, last: &Scene) {
        self.references.fixed_plan = Some(OrbitPlan::new(&last.view.grid(), last.limit()));
    }
}

impl Painter for DeviceEngine {
    fn paint(&mut self, target: Target) -> Result<()> {
        self.write(Destination::Pixels(target))
    }

    fn paint_values(&mut self, values: &cl::Buffer) -> Result<()> {
        self.write(Destination::Values(values))
    }

    fn colour(&self, values: &[u32], pixels: &mut [[u8; 4]]) {
        self.shading.table.colour(values, pixels);
    }
}
