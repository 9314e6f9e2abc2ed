//! The latency suite: the time from a moment of input to the end of the frame that shows it.
//!
//! A frame reads its input just before its kernel is launched. So an input waits for the next frame to
//! start, and then for that frame to be drawn. The time until the display lights up is not measured.

mod advice;
mod pace;

use std::time::{Duration, Instant};

use anyhow::Result;
use cardioid::interop::{Link, Path};
use cardioid::{cl, gl};

use super::in_flight::InFlight;
use super::report::{Pace, Row};
use super::statistics::{RUNS_FOR_P99, milliseconds};
use super::subject::{BadKernel, Subject};
use super::{Plan, Suite, copy_of};
use crate::process;
pub use advice::add_to;
use pace::Pacer;

const USUAL_RATES: [f64; 2] = [60.0, 144.0];

/// The first frames of a row fill the ring and wake the device, and are not counted.
const WARM_UP: usize = 6;

/// What one row measures.
#[derive(Clone, Copy)]
struct Run {
    path: Path,
    way: InFlight,
    pace: Pace,
    hertz: Option<f64>,
}

/// The paces to measure: flat out, and then each of the `wanted` rates. `vsync` is the rate of a real
/// display, if there is one. The display sets the pace at its own rate, and a timer at the others.
fn paces(wanted: &[f64], vsync: Option<f64>) -> Vec<(Pace, Option<f64>)> {
    let mut paces = vec![(Pace::FlatOut, None)];
    for &rate in if wanted.is_empty() { &USUAL_RATES } else { wanted } {
        let real = vsync.filter(|real| (real / rate - 1.0).abs() < 0.03);
        paces.push(if real.is_some() { (Pace::Vsync, real) } else { (Pace::Simulated, Some(rate)) });
    }
    if wanted.is_empty() && vsync.is_some() && !paces.contains(&(Pace::Vsync, vsync)) {
        paces.push((Pace::Vsync, vsync));
    }
    paces
}

fn runs(wanted: &[f64], vsync: Option<f64>) -> Vec<Run> {
    let mut runs = Vec::new();
    for (pace, hertz) in paces(wanted, vsync) {
        for &path in Path::ALL {
            // A display shows one frame at a time, so a batch makes sense only flat out.
            let ways = InFlight::ALL.into_iter().filter(|way| way.batch == 1 || pace == Pace::FlatOut);
            runs.extend(ways.map(|way| Run { path, way, pace, hertz }));
        }
    }
    runs
}

pub fn run(plan: &Plan, link: &Result<Link>) -> Result<Vec<Row>> {
    let (scene, mut rows) = (plan.workload.scene(), Vec::new());
    for size in plan.sizes_for_a_window(link) {
        let link = link.as_ref().map_err(copy_of);
        let mut rig = match link.and_then(|link| Rig::new(link, size, plan)) {
            Err(error) if error.is::<BadKernel>() => return Err(error),
            rig => rig,
        };
        if plan.workload.stand_in().is_some()
            && let Ok(rig) = &mut rig
        {
            let row = Row::new(Suite::Latency, "kernel-alone", scene, size, rig.kernel_times());
            rows.push(Row { pace: Some(Pace::FlatOut), ..row });
        }
        let vsync = rig.as_ref().ok().and_then(|rig| pace::open_window(rig.link.gl(), size));
        let runs = runs(&plan.refresh, vsync);
        let bar = process::progress_bar(runs.len() as u64);
        for run in bar.wrap_iter(runs.into_iter()) {
            let name = run.way.name_on(run.path);
            bar.set_message(name.clone());
            let rig = rig.as_mut().map_err(|error| copy_of(error));
            let row = rig.and_then(|rig| rig.measure(run, &name, plan));
            rows.push(Row {
                frames_in_flight: Some(run.way.frames),
                pace: Some(run.pace),
                refresh_hz: run.hertz,
                ..row.unwrap_or_else(|error| Row::new(Suite::Latency, &name, scene, size, Err(error)))
            });
        }
    }
    Ok(rows)
}

/// What the rows of one size share.
struct Rig<'a> {
    link: &'a Link,
    subject: Subject,
    canvas: gl::Canvas,
}

impl<'a> Rig<'a> {
    fn new(link: &'a Link, size: [u32; 2], plan: &Plan) -> Result<Self> {
        let canvas = gl::Canvas::new(link.gl(), size)?;
        let subject = Subject::new(link, plan.workload.scene(), size, gl::Format::Rgba8, plan)?;
        Ok(Self { link, subject, canvas })
    }

    /// The milliseconds of a few launches, with nothing drawn.
    fn kernel_times(&mut self) -> Result<Vec<f64>> {
        let image = cl::Image::new(self.link.context(), self.subject.scene.view.size)?;
        (0..7).map(|_| self.subject.time_kernel(self.link.queue(), &image).map(milliseconds)).collect()
    }

    fn measure(&mut self, run: Run, name: &str, plan: &Plan) -> Result<Row> {
        let (gl, size) = (self.link.gl(), self.subject.scene.view.size);
        let mut ring = self.link.ring_on(run.path, size, self.subject.format, run.way.frames as usize)?;
        let pacer = Pacer::new(gl, run.pace, run.hertz);
        let least_frames = WARM_UP + if plan.quick { 12 } else { RUNS_FOR_P99 };
        let least_time = Duration::from_millis(if plan.quick { 100 } else { 400 });
        // When each frame was started, when it had been drawn, and when each wait for a refresh ended.
        let (mut starts, mut ends, mut refreshes) = (Vec::<Instant>::new(), Vec::new(), Vec::new());
        while ends.len() < least_frames || starts[WARM_UP].elapsed() < least_time {
            while !ring.is_full() {
                starts.push(Instant::now());
                self.subject.paint_into(&mut ring)?;
            }
            let mut fences = Vec::new();
            for _ in 0..run.way.batch {
                pacer.begin_frame(&self.canvas);
                self.subject.draw_from(&mut ring)?;
                fences.push(gl::Fence::new(gl)?);
            }
            // The ring would wait for these before it paints again, so waiting here costs nothing.
            for fence in fences {
                fence.wait()?;
                ends.push(Instant::now());
            }
            pacer.await_refresh()?;
            refreshes.push(Instant::now());
        }

        let counted = ends[ends.len() - 1] - ends[WARM_UP - 1];
        let delays = delays(&starts[WARM_UP - 1..ends.len()], &ends[WARM_UP - 1..]);
        Ok(Row {
            host_bytes: Some(ring.host_bytes()),
            frames_per_second: Some(delays.len() as f64 / counted.as_secs_f64()),
            missed_frames: pacer.missed(&refreshes[WARM_UP / run.way.batch as usize - 1..]),
            ..Row::new(Suite::Latency, name, plan.workload.scene(), size, Ok(delays))
        })
    }
}

/// The delays in milliseconds of imagined inputs, given when each frame started and ended.
///
/// The time from the first start to the last is cut into equal parts, one for each frame after the first.
/// One input comes in each part. Multiples of the golden ratio place it there, so that the inputs do not
/// keep step with the frames.
fn delays(starts: &[Instant], ends: &[Instant]) -> Vec<f64> {
    const GOLDEN_RATIO: f64 = 1.618_033_988_749_895;
    let count = starts.len() - 1;
    let mut delays = Vec::new();
    for index in 0..count {
        let share = (index as f64 + ((index + 1) as f64 * GOLDEN_RATIO).fract()) / count as f64;
        let input = starts[0] + (starts[count] - starts[0]).mul_f64(share);
        let frame = starts.partition_point(|&start| start < input);
        delays.push(milliseconds(ends[frame] - input));
    }
    delays
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::figures::percentile;

    #[test]
    fn an_input_waits_for_the_next_frame_to_start_and_then_to_end() {
        let zero = Instant::now();
        let every_10_ms_from =
            |first: u64| (0..=200).map(|n| zero + Duration::from_millis(first + 10 * n)).collect::<Vec<_>>();
        let delays = delays(&every_10_ms_from(0), &every_10_ms_from(23));
        let rounded = [0.0, 0.5, 1.0].map(|share| percentile(&delays, share).round());
        assert_eq!((delays.len(), rounded), (200, [23.0, 28.0, 33.0]));
    }

    #[test]
    fn a_real_display_replaces_the_timer_only_at_its_own_rate() {
        let (flat, at) = ((Pace::FlatOut, None), |pace, hertz| (pace, Some(hertz)));
        assert!(paces(&[], Some(59.9)) == [flat, at(Pace::Vsync, 59.9), at(Pace::Simulated, 144.0)]);
        assert!(
            paces(&[], Some(75.0))[1..]
                == [at(Pace::Simulated, 60.0), at(Pace::Simulated, 144.0), at(Pace::Vsync, 75.0)]
        );
        assert!(paces(&[30.0], Some(60.0)) == [flat, at(Pace::Simulated, 30.0)]);
    }
}
