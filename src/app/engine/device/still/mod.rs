//! The exact picture of one view: a sample at each pixel's centre, and then jittered ones.
//!
//! Every file is made of this picture, and the viewer ends with it once the view is at rest.

mod field;
mod kernels;

use std::ops::Range;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use cardioid::cl;

use super::launcher::{area, reserve, small_buffer};
use super::layout::{Frame, cell_bytes, cell_of};
use super::palette::{Destination, PaletteTable};
use super::sampler::{IterationKernels, Launches, Slices};
use super::speed::Speed;
use super::uploaded::Uploaded;
use crate::fractal::{Arithmetic, Cell, Census, Scene};
pub use field::Field;
pub use kernels::StillKernels;
use kernels::{Shading, jitter_buffer};

/// What the picture is of.
struct Subject {
    scene: Scene,
    rows: Range<u32>,
    arithmetic: Arithmetic,
    /// The kernels' argument, kept for a picture that is computed whole again and again.
    whole_frame: Option<Frame>,
}

/// How far the first samples have come, which lie at the pixels' centres.
#[derive(Clone, Copy, PartialEq)]
enum Centres {
    Missing,
    /// The next paint computes the centres in the same launch that colours them. With `timed`, the host waits
    /// for that launch to learn how long it takes.
    WithPaint {
        timed: bool,
    },
    /// One launch has computed all the centres. It saved no states, so a higher limit must start again.
    Whole,
    /// The centres are being iterated in patches.
    Begun,
    Finished,
}

pub struct Still {
    queue: cl::Queue,
    subject: Option<Subject>,
    centres: Centres,
    /// The samples at the pixels' centres.
    field: Field,
    /// The latest jittered sample of each pixel.
    jittered: Field,
    /// Whether `jittered` is begun but not finished.
    is_jittering: bool,
    /// The offsets of the samples in `jittered`.
    jitter: cl::Buffer,
    /// Each pixel's light, summed over its finished samples.
    sums: cl::Buffer,
    /// How many samples are in the sums.
    summed: u32,
    /// The time spent on iterating the centres in patches.
    spent: Duration,
    /// About how long one launch for all centres takes, going by the last picture.
    whole_time: Duration,
}

impl Still {
    pub fn new(queue: &cl::Queue) -> Result<Self> {
        let context = queue.context();
        Ok(Self {
            queue: queue.clone(),
            subject: None,
            centres: Centres::Missing,
            field: Field::new(context)?,
            jittered: Field::new(context)?,
            is_jittering: false,
            jitter: jitter_buffer(context)?,
            sums: small_buffer(context)?,
            summed: 0,
            spent: Duration::ZERO,
            whole_time: Duration::ZERO,
        })
    }

    fn subject(&self) -> Result<&Subject> {
        self.subject.as_ref().context("there is no picture yet")
    }

    pub fn is_of(&self, scene: &Scene, rows: &Range<u32>) -> bool {
        self.subject.as_ref().is_some_and(|subject| subject.scene == *scene && subject.rows == *rows)
    }

    /// Turns to `rows` of `scene`. If only the colours have changed, the centres are kept. If only the limit
    /// has risen, centres that were iterated in patches go on from where they stopped.
    pub fn aim(&mut self, scene: &Scene, rows: Range<u32>, arithmetic: Arithmetic) {
        let old = self.subject.as_ref().filter(|old| {
            (&old.scene.view, &old.rows, old.arithmetic) == (&scene.view, &rows, arithmetic)
                && old.scene.formula == scene.formula
                && old.scene.iteration.escape_radius == scene.iteration.escape_radius
        });
        let is_higher = old.is_some_and(|old| old.scene.limit() < scene.limit());
        let centres = match self.centres {
            Centres::Whole if old.is_some() && !is_higher => Centres::Whole,
            Centres::Finished if old.is_some() && !is_higher => Centres::Finished,
            Centres::Begun | Centres::Finished if old.is_some() => Centres::Begun,
            _ => Centres::Missing,
        };
        self.restart();
        self.centres = centres;
        self.subject = Some(Subject { scene: scene.clone(), rows, arithmetic, whole_frame: None });
    }

    /// Forgets every sample.
    pub fn restart(&mut self) {
        (self.centres, self.is_jittering, self.summed) = (Centres::Missing, false, 0);
    }

    /// Whether a paint now would show the pixels' own centres, or better.
    pub fn has_centres(&self) -> bool {
        !matches!(self.centres, Centres::Missing | Centres::Begun)
    }

    pub fn is_begun(&self) -> bool {
        self.centres == Centres::Begun
    }

    /// Whether the last picture's centres took longer than a moving view can wait.
    pub fn is_slow(&self) -> bool {
        self.spent > Duration::from_millis(200)
    }

    pub fn rows(&self) -> Result<u32> {
        Ok(self.subject()?.rows.len() as u32)
    }

    pub fn comes_with_paint(&self) -> bool {
        matches!(self.centres, Centres::WithPaint { .. })
    }

    /// The samples in each pixel.
    pub fn samples(&self) -> u32 {
        self.summed.max(self.has_centres().into())
    }

    /// The share of pixels whose centres are known.
    pub fn finished_share(&self) -> f64 {
        if self.is_begun() { self.field.finished_share() } else { f64::from(u8::from(self.has_centres())) }
    }

    /// Decides whether the next paint computes all the centres in one launch. It does so if even the worst
    /// case, in which no pixel escapes, fits `time`. It also does so if the last picture was quick and the
    /// worst case is still bearable.
    pub fn try_whole(&mut self, kernels: &IterationKernels, speed: Speed, time: Duration) -> Result<()> {
        let (Some(subject), Centres::Missing) = (&mut self.subject, self.centres) else { return Ok(()) };
        let (scene, arithmetic, tuning) = (&subject.scene, subject.arithmetic, kernels.tuning);
        let steps_per_second = if arithmetic.double { speed.double } else { speed.single } / 8.0;
        let steps = area(scene.view.size) as f64 * f64::from(scene.limit());
        let steps = f64::from(arithmetic.power - 1) * if arithmetic.distance { 3.0 * steps } else { steps };
        let worst = Duration::from_secs_f64((steps / steps_per_second).min(1e6));
        // On a CPU, drawing from the map would itself take about `time`.
        let affordable = if tuning.is_gpu() { time } else { 2 * time };
        let is_sure = worst < time;
        let is_likely = worst < (15 * time).min(Duration::from_millis(500)) && self.whole_time < affordable;
        if arithmetic.perturbed || scene.limit() > tuning.max_steps() || !(is_sure || is_likely) {
            return Ok(());
        }
        subject.whole_frame.get_or_insert_with(|| Frame::new(scene, arithmetic, None));
        self.centres = Centres::WithPaint { timed: !(is_sure && tuning.is_gpu()) };
        self.field.reshape(self.queue.context(), &scene.view, subject.rows.clone(), arithmetic.distance)
    }

    /// Iterates the centres and then jittered samples,
    /// until there are as many as the scene asks for or the time is used.
    pub fn work(
        &mut self,
        launches: &mut Launches,
        slices: &mut Slices,
        reference: Option<&Uploaded>,
        kernels: &StillKernels,
        palette: &PaletteTable,
    ) -> Result<()> {
        let Subject { scene, rows, arithmetic, .. } = self.subject()?;
        let (frame, view, rows) =
            (Frame::new(scene, *arithmetic, reference), scene.view.clone(), rows.clone());
        let (wanted, distance, context) =
            (scene.colouring.samples, arithmetic.distance, self.queue.context().clone());
        if self.centres == Centres::Missing {
            self.field.reshape(&context, &view, rows.clone(), distance)?;
            self.field.open(launches.patch_side());
            (self.centres, self.spent) = (Centres::Begun, Duration::ZERO);
        }
        if self.centres == Centres::Begun {
            let start = Instant::now();
            let is_finished = self.field.work(launches, slices, &frame, reference, None)?;
            self.spent += start.elapsed();
            if !is_finished {
                return Ok(());
            }
            (self.centres, self.whole_time) = (Centres::Finished, self.spent / 2);
        }
        while self.samples() < wanted {
            if self.summed == 0 {
                reserve(&context, &mut self.sums, size_of::<[u32; 4]>() * area(self.field.size()))?;
                kernels.accumulate(&self.shading(palette)?)?;
                self.summed = 1;
            }
            if !self.is_jittering {
                self.jittered.reshape(&context, &view, rows.clone(), distance)?;
                self.jittered.open(launches.patch_side());
                kernels.jitter(self.summed, &self.jitter)?;
            }
            self.is_jittering =
                !self.jittered.work(launches, slices, &frame, reference, Some(&self.jitter))?;
            if self.is_jittering {
                break;
            }
            let (cells, jitter) = (&self.jittered.cells, Some(&self.jitter));
            kernels.accumulate(&Shading { cells, jitter, ..self.shading(palette)? })?;
            self.summed += 1;
        }
        Ok(())
    }

    fn shading<'a>(&'a self, palette: &'a PaletteTable) -> Result<Shading<'a>> {
        let (size, top, cells) = (self.field.size(), self.subject()?.rows.start, &self.field.cells);
        Ok(Shading { size, top, cells, jitter: None, palette, sums: &self.sums, samples: self.summed })
    }

    /// Starts the kernels that write the picture. Call this only if [`Self::has_centres`].
    pub fn paint(
        &mut self,
        iteration: &IterationKernels,
        kernels: &StillKernels,
        palette: &PaletteTable,
        destination: Destination,
    ) -> Result<()> {
        let Subject { whole_frame, arithmetic, .. } = self.subject()?;
        let (Centres::WithPaint { timed }, Some(frame)) = (self.centres, whole_frame) else {
            return kernels.shade(&self.shading(palette)?, destination).map(drop);
        };
        let (start, size, cells) = (Instant::now(), self.field.size(), &self.field.cells);
        let launch = if palette.shader.needs_slopes() || arithmetic.distance {
            iteration.whole(frame, size, cells, palette, None)?;
            kernels.shade(&self.shading(palette)?, destination)?
        } else {
            iteration.whole(frame, size, cells, palette, Some(destination))?
        };
        if timed {
            launch.wait()?;
        }
        (self.centres, self.whole_time) = (Centres::Whole, start.elapsed());
        self.spent = Duration::ZERO;
        Ok(())
    }

    /// Counts how near to the limit the centres escaped. They must have been iterated in patches.
    pub fn census(&self, kernels: &StillKernels) -> Result<Census> {
        self.field.census(kernels, self.subject()?.scene.limit())
    }

    /// Copies the centres to the host.
    pub fn cells(&self) -> Result<Vec<Cell>> {
        let words_in_cell = cell_bytes(self.subject()?.arithmetic.distance) / size_of::<u32>();
        let mut words = vec![0_u32; words_in_cell * area(self.field.size())];
        self.queue.read(&self.field.cells, &mut words)?;
        Ok(words.chunks(words_in_cell).map(cell_of).collect())
    }
}
