//! Timing the rows of one case. Each row's picture is checked first, and then the rows take turns.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use cardioid::gl;
use cardioid::interop::Link;
use cardioid::timeline::Recording;
use cpu_time::{ProcessTime, ThreadTime};

use super::Case;
use crate::bench::report::Row;
use crate::bench::statistics::{FEWEST_RUNS, RUNS_FOR_P99, milliseconds, repeat};
use crate::engine::device::Speed;
use crate::engine::{Compiler, Route};
use crate::figures::percentile;
use crate::job::Mode;
use crate::names::Named;
use crate::stages::{STAGES, stage_times};

/// How often each row may take its turn.
const MOST_ROUNDS: usize = 60;

/// Makes one or more frames from a subject, and returns the bytes that a frame copies to and from the host.
pub type Step<'a, S> = Box<dyn FnMut(&mut S) -> Result<u64> + 'a>;

/// What one row does.
pub struct Entrant<'a, S> {
    pub step: Step<'a, S>,
    /// The frames that one step makes.
    pub frames: u32,
    /// How many pictures are being painted or drawn at once.
    pub in_flight: u32,
    /// How far a pixel's red, green or blue may be from readback's. With `None` the picture is not checked.
    pub tolerance: Option<u8>,
}

impl<'a, S> Entrant<'a, S> {
    pub fn new(step: impl FnMut(&mut S) -> Result<u64> + 'a) -> Self {
        Self { step: Box::new(step), frames: 1, in_flight: 1, tolerance: Some(0) }
    }
}

#[derive(Default)]
struct Totals {
    times: Vec<f64>,
    process_cpu: Duration,
    thread_cpu: Duration,
    bytes: u64,
}

impl Totals {
    fn add_burst<S>(
        &mut self,
        link: &Link,
        entrant: &mut Entrant<S>,
        subject: &mut S,
        steps: usize,
    ) -> Result<()> {
        // The first steps are not counted. They pay for the switch from another row, and they draw the
        // frames that this row's last turn left in flight.
        for _ in 0..entrant.in_flight.div_ceil(entrant.frames) {
            time(link, entrant, subject)?;
        }
        let (process_clock, thread_clock) = (ProcessTime::try_now()?, ThreadTime::try_now()?);
        for _ in 0..steps {
            let (time, bytes) = time(link, entrant, subject)?;
            self.times.push(time);
            self.bytes = bytes;
        }
        self.thread_cpu += thread_clock.try_elapsed()? / entrant.frames;
        self.process_cpu += process_clock.try_elapsed()? / entrant.frames;
        Ok(())
    }
}

/// The rows of one case, and all that they work on.
pub struct Contest<'a, S> {
    pub link: &'a Link,
    pub case: Case,
    pub subject: S,
    pub entrants: Vec<(String, Result<Entrant<'a, S>>)>,
    /// Reads the picture that a step has made, and erases it. A row that draws nothing could otherwise
    /// pass the check with the picture of the row before it.
    pub take_picture: &'a dyn Fn(&mut S) -> Result<Vec<[u8; 4]>>,
}

/// Reads the bound canvas, and then blackens it.
pub fn take_canvas(link: &Link, size: [u32; 2]) -> Result<Vec<[u8; 4]>> {
    let pixels = link.gl().read_pixels(size)?;
    let black = gl::Texture::new(link.gl(), [1, 1], gl::Format::Rgba8)?;
    black.upload(&[[0; 4]])?;
    black.draw();
    Ok(pixels)
}

/// One step and the wait for it. Returns the milliseconds for a frame, and its bytes.
fn time<S>(link: &Link, entrant: &mut Entrant<S>, subject: &mut S) -> Result<(f64, u64)> {
    let start = Instant::now();
    let bytes = (entrant.step)(subject)?;
    link.gl().finish();
    Ok((milliseconds(start.elapsed() / entrant.frames), bytes))
}

/// The median milliseconds of each stage of a frame, from as many frames as fit into `budget`.
fn median_stages<S>(
    link: &Link,
    entrant: &mut Entrant<S>,
    subject: &mut S,
    budget: Duration,
) -> Result<BTreeMap<String, f64>> {
    let recording = Recording::start();
    let mut frames = Vec::new();
    repeat(1, 15, budget, || {
        time(link, entrant, subject)?;
        frames.push(stage_times(&recording.take()));
        Ok(())
    })?;
    let mut medians = BTreeMap::new();
    for (index, stage) in STAGES.into_iter().enumerate() {
        let times: Vec<f64> = frames.iter().filter_map(|stages| stages[index]).collect();
        if !times.is_empty() {
            medians.insert(stage.into(), percentile(&times, 0.5));
        }
    }
    Ok(medians)
}

/// Fails if `picture` is further from readback's, which is `expected`, than `tolerance` allows.
fn compare(picture: &[[u8; 4]], expected: &[[u8; 4]], tolerance: Option<u8>) -> Result<()> {
    let Some(tolerance) = tolerance else { return Ok(()) };
    // Comparing whole slices is far quicker than the count below.
    if picture == expected {
        return Ok(());
    }
    let differs =
        |(a, b): &(&[u8; 4], &[u8; 4])| (0..3).any(|channel| a[channel].abs_diff(b[channel]) > tolerance);
    let wrong = picture.iter().zip(expected).filter(differs).count();
    ensure!(wrong == 0, "its picture differs from readback's in {wrong} pixels");
    Ok(())
}

impl<S> Contest<'_, S> {
    /// Warms each entrant up, and takes out those that fail or give another picture than readback's.
    fn check(&mut self) -> Result<()> {
        let mut draw = |entrant: &mut Entrant<S>| {
            (entrant.step)(&mut self.subject)?;
            (self.take_picture)(&mut self.subject)
        };
        let readback =
            self.entrants.iter_mut().find(|(name, _)| name == "readback").map(|(_, entrant)| entrant);
        let expected = match readback {
            Some(Ok(entrant)) => draw(entrant)?,
            Some(Err(error)) => anyhow::bail!("{error:#}"),
            None => anyhow::bail!("there is no readback to check the pictures against"),
        };
        for (_, slot) in &mut self.entrants {
            let Ok(entrant) = slot else { continue };
            let checked = draw(entrant).and_then(|picture| compare(&picture, &expected, entrant.tolerance));
            if let Err(error) = checked {
                *slot = Err(error);
            }
        }
        Ok(())
    }

    pub fn run(mut self, quick: bool) -> Result<Vec<Row>> {
        self.check()?;
        let (link, count) = (self.link, self.entrants.len());
        let is_cpu = link.context().device().info().is_cpu;
        // The steps in a turn, the fewest runs of a row, and the time for all rows together.
        let (burst, least, seconds) = match (quick, is_cpu) {
            (true, _) => (FEWEST_RUNS / 2, FEWEST_RUNS, 0.5),
            (false, true) => (2, FEWEST_RUNS, 3.0),
            (false, false) => (5, 20, 2.0),
        };
        // The main table's rows get a p99, except where a CPU would need minutes for it.
        let wants_tail = !quick && self.case.is_main && (!is_cpu || self.case.pixels() <= 1920 * 1080);
        let mut totals: Vec<Totals> = (0..count).map(|_| Totals::default()).collect();
        let start = Instant::now();
        for round in 0..MOST_ROUNDS {
            let has_time = start.elapsed().as_secs_f64() < seconds;
            // Each round starts one row later, so that no row is always the first.
            for index in (0..count).map(|turn| (turn + round) % count) {
                let ((name, Ok(entrant)), totals) = (&mut self.entrants[index], &mut totals[index]) else {
                    continue;
                };
                let least = if wants_tail && Route::named(name).is_ok() { RUNS_FOR_P99 } else { least };
                if has_time || totals.times.len() < least {
                    totals.add_burst(link, entrant, &mut self.subject, burst)?;
                }
            }
        }

        let honest_events = Compiler::new(link.queue(), Mode::Batch).run(Speed::of)?.honest_events;
        let mut rows = Vec::new();
        for ((name, entrant), totals) in self.entrants.into_iter().zip(totals) {
            let mut entrant = match entrant {
                Ok(entrant) => entrant,
                Err(error) => {
                    rows.push(self.case.row(&name, Err(error)));
                    continue;
                }
            };
            let mut row = self.case.row(&name, Ok(totals.times));
            row.frames_in_flight = Some(entrant.in_flight);
            let [all, own] =
                [totals.process_cpu, totals.thread_cpu].map(|time| milliseconds(time) / row.runs as f64);
            row.host_bytes = Some(totals.bytes);
            row.host_cpu_ms = Some(all);
            row.other_threads_cpu_ms = Some((all - own).max(0.0));

            // Stages are timed in frames of their own, so that their timers are not in the totals.
            if entrant.frames == 1 && entrant.in_flight == 1 && honest_events {
                let budget = Duration::from_secs_f64(seconds / 12.0);
                row.stages_ms = median_stages(link, &mut entrant, &mut self.subject, budget)?;
            }
            rows.push(row);
        }
        Ok(rows)
    }
}
