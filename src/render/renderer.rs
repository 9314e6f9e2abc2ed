//! The renderer: a scene goes in, and a picture improves for as long as it is given time.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::field::{Field, Sweep, Task, area};
use super::job::Waker;
use super::kernels::{Common, Iterating, Tuning};
use super::layout::{self, state_size};
use super::pace::Pace;
use super::programs::Programs;
use super::references::{Aim, References, Timing};
use super::shading::Shading;
use super::speed::Speed;
use super::whole;
use crate::fractal::random::JITTER_TILE;
use crate::fractal::{Cell, Grid, Rung, Scene};
use crate::interop::paths::{Painter, Target};
use crate::{Result, cl};

/// How far a picture has come.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Status {
    /// The arithmetic in use, once it is known.
    pub rung: Option<Rung>,
    /// What the renderer is waiting for. Its waker is called when that arrives.
    pub waiting: Option<&'static str>,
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
    waiting: Some("kernels"),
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
        // Drivers hold up launches while they build, so none is made meanwhile.
        let (Some(kernels), false) = (self.programs.rung(rung)?, self.programs.is_building()?) else {
            return Ok(BUILDING);
        };
        let referenced = !rung.perturbed || self.references.prepare(&scene.view, &grid, aim, rung.double)?;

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
        let waiting = (!referenced && !complete).then_some("reference orbit");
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

    /// Whether one launch is sure to be short, or likely to be and never very long.
    fn is_cheap(&mut self, scene: &Scene, rung: Rung, speed: Speed, time: Duration) -> bool {
        if let Some(Ok(time)) = self.fused_launch.take().map(|launch| launch.duration()) {
            self.whole_time = time;
        }
        let steps_per_second = if rung.double { speed.double } else { speed.single } / 8.0;
        let worst = Duration::from_secs_f64(
            (area(scene.size) as f64 * f64::from(scene.view.limit()) / steps_per_second).min(1e6),
        );
        // On a CPU, moving and filling stand-ins would itself take about `time`.
        let affordable = if self.queue.context().device().info().is_cpu { 2 * time } else { time };
        let short = worst < time
            || (worst < (15 * time).min(Duration::from_millis(500)) && self.whole_time < affordable);
        self.live && !rung.perturbed && !scene.relief && short
    }

    /// Carries what is known over to a new scene.
    fn show(&mut self, common: &Common, new: Shown, fusable: Option<Rc<Iterating>>) -> Result<()> {
        let context = self.queue.context();
        let (size, states) = ([new.scene.size[0], new.rows.len() as u32], state_size(new.rung));
        self.shading.table.set(context, new.scene.palette, new.scene.view.limit())?;
        (self.shading.relief, self.shading.samples) = (new.scene.relief, 0);

        // A fused frame that was never painted has left nothing in the field.
        let old = self.shown.take().filter(|_| self.live && !matches!(self.stage, Stage::Fused(_)));
        let mapping = old.as_ref().and_then(|old| new.grid.mapping_to(&old.grid));
        let same_rules = old.as_ref().is_some_and(|old| {
            old.rung == new.rung && old.scene.view.escape_radius == new.scene.view.escape_radius
        });
        let shift = mapping.filter(|mapping| mapping.aligned && same_rules).map(|mapping| mapping.shift);
        let stage = std::mem::replace(&mut self.stage, Stage::Centres);
        let (limit, old_limit) =
            (new.scene.view.limit(), old.as_ref().map_or(0, |old| old.scene.view.limit()));
        if limit < old_limit {
            let Field { size, progress, cells, .. } = &self.field;
            common.lower_limit.launch(&self.queue, &[size, &limit, progress, cells], *size)?;
        }
        if shift == Some([0.0; 2]) && size == self.field.size {
            if !matches!(stage, Stage::Centres) && limit <= old_limit {
                self.stage = Stage::Between;
            }
        } else if let Some(kernels) = fusable.filter(|_| shift.is_none()) {
            self.field.reshape(context, size, states)?;
            self.stage = Stage::Fused(kernels);
        } else if old.is_some() {
            self.spare.reshape(context, size, states)?;
            match shift {
                Some(by) => self.spare.shift(&self.queue, common, &self.field, by, states)?,
                None => self.spare.reproject(&self.queue, common, &self.field, mapping)?,
            }
            std::mem::swap(&mut self.field, &mut self.spare);
        } else {
            self.field.reshape(context, size, states)?;
            self.field.blank(&self.queue, common)?;
        }
        // Only a view computed from nothing tells how long a whole one takes.
        self.spent = if shift.is_some() { self.whole_time } else { Duration::ZERO };
        self.sweep.restart(if self.live { self.coarsest } else { 1 });
        self.shown = Some(new);
        Ok(())
    }

    /// Launches slices until `deadline`. Returns the exact share of finished pixels of a view that
    /// has just `moved` and is still unfinished.
    fn work_until(
        &mut self,
        deadline: Instant,
        common: &Common,
        kernels: &Iterating,
        (frame, rung): (&[u8], Rung),
        scene: &Scene,
        moved: bool,
    ) -> Result<Option<f64>> {
        let longest = Duration::from_millis(10);
        let start = Instant::now();
        let reference = self.references.current.as_ref().filter(|_| rung.perturbed);
        if reference.is_some()
            && std::mem::replace(&mut self.generation, self.references.generation) != self.generation
        {
            for field in [&self.field, &self.spare].into_iter().filter(|field| area(field.size) > 0) {
                common.forget_orbits.launch(&self.queue, &[&field.size, &field.progress], field.size)?;
            }
            self.sweep.restart(self.sweep.stride);
        }
        let width = Tuning::of(self.queue.context().device()).width();
        let pace = self.paces.entry(rung).or_insert_with(|| Pace::new(width));
        let task = Task {
            field: &self.field,
            common,
            kernels,
            frame,
            limit: scene.view.limit(),
            reference,
            jitter: None,
        };
        let least = deadline.saturating_duration_since(start).min(longest).max(Duration::from_millis(2)) / 4;
        loop {
            let slice = deadline.saturating_duration_since(Instant::now()).clamp(least, longest);
            match self.stage {
                Stage::Fused(_) => break,
                // Anti-aliasing waits for a view that has stopped.
                Stage::Between if self.shading.samples.max(1) >= scene.samples || (moved && self.live) => {
                    break;
                }
                Stage::Between => {
                    if self.shading.samples == 0 {
                        self.shading.accumulate(common, &self.field)?;
                    }
                    self.spare.reshape(self.queue.context(), self.field.size, state_size(rung))?;
                    self.spare.blank(&self.queue, common)?;
                    common.jitter.launch(
                        &self.queue,
                        &[&self.shading.samples, &self.jitter],
                        [JITTER_TILE as u32; 2],
                    )?;
                    self.sweep.restart(1);
                    self.stage = Stage::Jittered;
                }
                Stage::Jittered => {
                    self.sweep.slice(
                        &Task { field: &self.spare, jitter: Some(&self.jitter), ..task },
                        pace,
                        slice,
                    )?;
                    if self.sweep.done {
                        self.shading.accumulate(common, &self.spare)?;
                        self.stage = Stage::Between;
                    }
                }
                Stage::Centres => {
                    let before = Instant::now();
                    self.sweep.slice(&task, pace, slice)?;
                    self.spent += before.elapsed();
                    if self.sweep.done {
                        (self.stage, self.whole_time) = (Stage::Between, self.spent / 2);
                    }
                }
            }
            if Instant::now() + least > deadline {
                break;
            }
        }
        if !(moved && self.live && matches!(self.stage, Stage::Centres)) {
            return Ok(None);
        }
        // The next view starts on the lattice that this one had time for.
        let finished = 1.0 - f64::from(self.sweep.count_unfinished(&task)?) / area(self.field.size) as f64;
        let lattices = finished * f64::from(self.coarsest * self.coarsest);
        self.coarsest = if lattices < 0.75 {
            (2 * self.coarsest).min(64)
        } else if lattices > 6.0 {
            self.coarsest / 2
        } else {
            self.coarsest
        };
        Ok(Some(finished))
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
