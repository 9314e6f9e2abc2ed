//! The renderer: a scene goes in, and a picture improves for as long as it is given time.

mod carry;
mod slices;

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::field::{Field, area};
use super::job::Waker;
use super::kernels::Iterating;
use super::layout;
use super::pace::Pace;
use super::programs::Programs;
use super::references::{Aim, References, Timing};
use super::shading::Shading;
use super::sweep::Sweep;
use super::whole;
use crate::fractal::random::JITTER_TILE;
use crate::fractal::{Cell, Grid, Rung, Scene};
use crate::interop::paths::{Painter, Target};
use crate::{Result, cl};

/// What another thread is making for the picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Awaited {
    /// Programs for the device.
    Kernels,
    /// The reference orbit and its skip table.
    Reference,
    /// A pass of the native renderer.
    Pass,
}

/// How far a picture has come.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Status {
    /// The arithmetic in use, once it is known.
    pub rung: Option<Rung>,
    /// What the renderer is waiting for. Its waker is called when that arrives.
    pub waiting: Option<Awaited>,
    /// The share of pixels whose own counts are known.
    pub finished: f64,
    /// The samples in the picture.
    pub samples: u32,
    /// Whether more time would change nothing.
    pub complete: bool,
    /// Whether the next paint shows something new.
    pub changed: bool,
}

const BUILDING: Status = Status {
    rung: None,
    waiting: Some(Awaited::Kernels),
    finished: 0.0,
    samples: 0,
    complete: false,
    changed: false,
};

/// What the field holds.
struct Shown {
    scene: Scene,
    grid: Grid,
    rows: Range<u32>,
    rung: Rung,
}

/// What the renderer is doing for the scene shown.
enum Stage {
    /// The next paint computes it all in one launch.
    Fused(Rc<Iterating>),
    /// Pixel centres are being iterated.
    Centres,
    /// A jittered sample is being iterated in the spare field.
    Jittered,
    /// The field is finished, and no sample is under way.
    Between,
}

/// Renders on an OpenCL device.
pub struct Renderer {
    queue: cl::Queue,
    fp64: bool,
    /// Whether anyone watches the picture form. If not, nothing is spent on stand-ins.
    live: bool,
    programs: Programs,
    pub(super) references: References,
    generation: u64,
    field: Field,
    spare: Field,
    jitter: cl::Buffer,
    sweep: Sweep,
    paces: HashMap<Rung, Pace>,
    shading: Shading,
    shown: Option<Shown>,
    stage: Stage,
    /// The first lattice of a new view, which adapts to what a frame has time for.
    coarsest: u32,
    /// The time spent iterating the view shown, and the time that the last whole one took.
    spent: Duration,
    whole_time: Duration,
    fused_launch: Option<cl::Event>,
}

impl Renderer {
    /// With a `waker` it never waits for a kernel or an orbit, and works from coarse to fine.
    pub fn new(queue: &cl::Queue, fp64: bool, waker: Option<Waker>) -> Result<Self> {
        let context = queue.context();
        let programs = Programs::new(context, waker.clone());
        Ok(Self {
            queue: queue.clone(),
            fp64,
            live: waker.is_some(),
            programs,
            references: References::new(context, waker),
            generation: 0,
            field: Field::empty(context)?,
            spare: Field::empty(context)?,
            jitter: cl::Buffer::new(context, JITTER_TILE * JITTER_TILE * size_of::<[f32; 2]>())?,
            sweep: Sweep::new(queue)?,
            paces: HashMap::new(),
            shading: Shading::new(queue)?,
            shown: None,
            stage: Stage::Between,
            coarsest: if context.device().info().is_cpu { 16 } else { 4 },
            spent: Duration::ZERO,
            whole_time: Duration::ZERO,
            fused_launch: None,
        })
    }

    /// Works on `scene` for about `time`, building on all that is known from earlier scenes.
    pub fn advance(&mut self, scene: &Scene, aim: Option<&Aim>, time: Duration) -> Result<Status> {
        self.advance_rows(scene, 0..scene.size[1], aim, time)
    }

    /// Drops what is known of the picture, so that the next call computes all of it.
    pub fn forget_pixels(&mut self) {
        self.shown = None;
    }

    /// Drops the reference orbit too.
    pub fn forget_reference(&mut self) {
        self.forget_pixels();
        self.references.clear();
    }

    /// What the reference orbit in use cost.
    pub fn reference_timing(&self) -> Option<Timing> {
        self.references.current.as_ref().map(|current| current.timing)
    }

    /// Iteration steps taken in slices so far, estimated from a sample of pixels.
    pub fn work(&self) -> f64 {
        self.sweep.work
    }

    /// Copies the cells of the pixels' centres to the host.
    pub fn cells(&self) -> Result<Vec<Cell>> {
        let mut cells = vec![Cell::INSIDE; area(self.field.size)];
        self.queue.read(&self.field.cells, &mut cells)?;
        Ok(cells)
    }

    pub(super) fn advance_rows(
        &mut self,
        scene: &Scene,
        rows: Range<u32>,
        aim: Option<&Aim>,
        time: Duration,
    ) -> Result<Status> {
        let deadline = Instant::now() + time;
        let Some(common) = self.programs.common()? else {
            return Ok(BUILDING);
        };
        let (common, speed) = &*common;
        let (grid, limit) = (scene.grid(), scene.view.limit());
        let arithmetic = speed.arithmetic(self.queue.context().device(), self.fp64);
        let rung = Rung::choose(&grid, scene.precision, arithmetic)?;
        let rung_at = |bits_deeper: i32| {
            let mut deeper = grid.clone();
            deeper.wide_step.exponent -= bits_deeper;
            Rung::choose(&deeper, scene.precision, arithmetic)
        };
        // A GPU builds quickly, so it builds every rung before its first picture.
        if self.live && self.field.size == [0, 0] && !self.queue.context().device().info().is_cpu {
            self.programs.rung(rung_at(24)?)?;
            self.programs.rung(rung_at(64)?)?;
        }
        let referenced = !rung.perturbed || self.references.prepare(&scene.view, &grid, aim, rung.double)?;
        // Drivers hold up launches while they build, so none is made meanwhile.
        let (Some(kernels), false) = (self.programs.rung(rung)?, self.programs.is_building()?) else {
            return Ok(BUILDING);
        };

        let mut changed =
            !self.shown.as_ref().is_some_and(|shown| shown.scene == *scene && shown.rows == rows);
        if changed {
            let fusable = self.is_cheap(scene, rung, *speed, time).then(|| Rc::clone(&kernels));
            self.show(
                common,
                Shown { scene: scene.clone(), grid: grid.clone(), rows: rows.clone(), rung },
                fusable,
            )?;
        }
        let mut counted = None;
        if referenced && !self.is_complete(scene) {
            let origin =
                self.references.current.as_ref().filter(|_| rung.perturbed).map(|current| current.origin());
            let frame = layout::frame(&scene.view, &grid, rows.start, rung.double, origin);
            let samples = self.shading.samples;
            let moved = changed;
            changed |= matches!(self.stage, Stage::Centres);
            counted = self.work_until(deadline, common, &kernels, (&frame, rung), scene, moved)?;
            changed |= samples != self.shading.samples;
        }
        let finished = match self.stage {
            Stage::Centres => counted.unwrap_or_else(|| self.sweep.finished_share(self.field.size)),
            _ => 1.0,
        };
        if self.live && changed && matches!(self.stage, Stage::Centres) {
            let Field { size, progress, cells, .. } = &self.field;
            common.fill.launch(
                &self.queue,
                &[size, &self.sweep.stride, &self.sweep.phase, &limit, progress, cells],
                *size,
            )?;
        }
        let complete = self.is_complete(scene);
        let waiting = (!referenced && !complete).then_some(Awaited::Reference);
        Ok(Status {
            rung: Some(rung),
            waiting,
            finished,
            samples: self.shading.samples.max(1),
            complete,
            changed,
        })
    }

    fn is_complete(&self, scene: &Scene) -> bool {
        matches!(self.stage, Stage::Between | Stage::Fused(_)) && self.shading.samples.max(1) >= scene.samples
    }
}

impl Painter for Renderer {
    /// Writes the picture as it stands. Call it after an `advance` that reported a rung.
    fn paint(&mut self, target: Target) -> Result<()> {
        let (Some(common), Some(shown)) = (self.programs.common()?, &self.shown) else { return Ok(()) };
        let Stage::Fused(kernels) = &self.stage else {
            return self.shading.paint(&common.0, &self.field, target);
        };
        let frame = layout::frame(&shown.scene.view, &shown.grid, 0, shown.rung.double, None);
        let launch = whole::launch(
            &self.queue,
            kernels,
            (&frame, self.field.size),
            &self.shading.table,
            Some(&self.field),
            target,
        )?;
        (self.fused_launch, self.stage) = (Some(launch), Stage::Between);
        Ok(())
    }

    fn colour(&self, values: &[u32], pixels: &mut [[u8; 4]]) {
        self.shading.table.colour(values, pixels);
    }
}
