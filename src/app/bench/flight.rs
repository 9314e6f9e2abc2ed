//! The flight suite: how good the picture is while it moves.
//!
//! Flights are flown in real time, with the viewer's own frames. At a few moments the frame is kept. It is
//! then compared with a finished picture of the same view that has many samples.

use std::time::{Duration, Instant};

use anyhow::Result;
use cardioid::gl;
use cardioid::interop::Link;

use super::quality::{psnr, sharpness};
use super::report::Row;
use super::statistics::milliseconds;
use super::{Plan, Suite, copy_of};
use crate::engine::device::DeviceEngine;
use crate::engine::{Awaited, Channel, Compiler, Engine, Exporter, Request, Screen, ZoomTarget, frame_time};
use crate::figures::percentile;
use crate::fractal::{Decimal, Flight, Place, Scene};
use crate::job::Mode;
use crate::process;
use crate::viewer::HELD_DOUBLINGS;

/// No frame starts sooner than this after the last one, as on a display of 120 Hz.
const REFRESH: Duration = Duration::from_nanos(8_333_333);
/// The longest that a held zoom lasts.
const HELD_SECONDS: f64 = 12.0;
/// Where the cursor is during a held zoom, in shares of the width and the height.
const CURSOR: [f64; 2] = [0.72, 0.33];
/// A quick run skips most of a flight, and flies only this many seconds before each frame that it keeps.
const RUN_UP: f64 = 1.5;

/// A way to get to a place.
enum Course {
    Tour(Box<Flight>),
    /// A button is held, with the place under the cursor.
    Held(Box<Scene>),
}

impl Course {
    fn name(&self) -> &'static str {
        if matches!(self, Self::Tour(_)) { "tour" } else { "held zoom" }
    }

    fn seconds(&self) -> f64 {
        match self {
            Self::Tour(flight) => flight.tour_seconds(None),
            Self::Held(end) => {
                let doublings = (end.view.zoom.log10() * std::f64::consts::LOG2_10).max(1.0);
                HELD_SECONDS.min(doublings / HELD_DOUBLINGS)
            }
        }
    }

    /// The seconds at which frames are kept. The last is a little before the end.
    fn moments(&self, quick: bool) -> Vec<f64> {
        let count = if quick { 4 } else { 8 };
        (1..=count).map(|index| self.seconds() * (f64::from(index) - 0.2) / f64::from(count)).collect()
    }

    /// Such as `tour at 4.5 s`. A short course needs a second decimal, or two rows would have one name.
    fn row_name(&self, seconds: f64) -> String {
        let decimals = if self.seconds() < 1.0 { 2 } else { 1 };
        format!("{} at {seconds:.decimals$} s", self.name())
    }

    /// The scene after `seconds`, and what the viewer would know of where it is going.
    fn at(&self, seconds: f64) -> (Scene, ZoomTarget) {
        match self {
            Self::Tour(flight) => {
                let end = flight.destination.clone();
                (
                    flight.at(seconds / self.seconds()),
                    ZoomTarget { point: end.view.centre.clone(), end: Some(end) },
                )
            }
            Self::Held(end) => {
                let (mut scene, doublings) = (Scene::clone(end), (seconds - self.seconds()) * HELD_DOUBLINGS);
                scene.view.zoom =
                    Decimal::from_log10(end.view.zoom.log10() + doublings * std::f64::consts::LOG10_2);
                scene.view.pan([0, 1].map(|axis| (0.5 - CURSOR[axis]) * f64::from(end.view.size[axis])));
                (scene, ZoomTarget { point: end.view.centre.clone(), end: None })
            }
        }
    }
}

/// A frame that was kept. `frame_ms` and `host_bytes` cover all the frames since the last one that was kept.
struct Moment {
    seconds: f64,
    scene: Scene,
    pixels: Vec<[u8; 4]>,
    frame_ms: Vec<f64>,
    host_bytes: u64,
}

pub fn run(plan: &Plan, link: &Result<Link>) -> Result<(Vec<Row>, String)> {
    let places = if plan.places.is_empty() { vec![Place::tour()] } else { plan.places.clone() };
    let mut courses = Vec::new();
    for size in plan.sizes_for_a_window(link) {
        for (index, place) in places.iter().enumerate() {
            courses.push((place, size, Course::Tour(Box::new(Flight::to(place.scene.at_size(size))))));
            if index == 0 {
                courses.push((place, size, Course::Held(Box::new(place.scene.at_size(size)))));
            }
        }
    }
    let (bar, mut rows) = (process::progress_bar(courses.len() as u64), Vec::new());
    for (place, size, course) in bar.wrap_iter(courses.into_iter()) {
        bar.set_message(format!("{}: {}", place.name, course.name()));
        let link = link.as_ref().map_err(copy_of);
        match link.and_then(|link| measure(plan, link, &course, &place.name)) {
            Ok(measured) => rows.extend(measured),
            Err(error) => rows.push(Row::new(Suite::Flight, course.name(), &place.name, size, Err(error))),
        }
    }
    let verdict = verdict(&rows);
    Ok((rows, verdict))
}

fn verdict(rows: &[Row]) -> String {
    let leads: Vec<f64> = rows.iter().filter_map(|row| Some(row.psnr_db? - row.still_psnr_db?)).collect();
    if leads.is_empty() {
        return "No flight could be flown here.".into();
    }
    let [worst, median] = [0.0, 0.5].map(|share| percentile(&leads, share));
    format!(
        "Against a finished picture with one sample, a moving one scores {median:+.1} dB at the median and {worst:+.1} dB at worst."
    )
}

fn measure(plan: &Plan, link: &Link, course: &Course, place: &str) -> Result<Vec<Row>> {
    let moments = fly(plan, link, course)?;
    let (mut exporter, mut rows) = (Exporter::new(&plan.devices, None)?, Vec::new());
    let true_samples = if link.context().device().info().is_cpu { 8 } else { 32 };
    for Moment { seconds, scene, pixels, frame_ms, host_bytes } in moments {
        let still = exporter.picture(&scene.with_samples(1), Channel::Colour)?;
        let truth = exporter.picture(&scene.with_samples(true_samples), Channel::Colour)?;
        let (name, frames) = (course.row_name(seconds), frame_ms.len() as u64);
        rows.push(Row {
            psnr_db: Some(psnr(&pixels, &truth)),
            still_psnr_db: Some(psnr(&still, &truth)),
            sharpness: sharpness(&pixels, &truth, scene.view.size[0]),
            host_bytes: Some(host_bytes / frames),
            ..Row::new(Suite::Flight, &name, place, scene.view.size, Ok(frame_ms))
        });
    }
    Ok(rows)
}

/// Flies `course`. The clock stops while a frame is kept.
fn fly(plan: &Plan, link: &Link, course: &Course) -> Result<Vec<Moment>> {
    let mut engine = DeviceEngine::new(&Compiler::new(link.queue(), Mode::unwatched()), plan.devices.fp64)?;
    let mut screen = Screen::new(link, None);
    let canvas = gl::Canvas::new(link.gl(), course.at(0.0).0.view.size)?;
    canvas.bind();
    // Draws a frame. Returns its scene, what the engine is waiting for, and the bytes through the host.
    let mut frame = |seconds: f64| -> Result<(Scene, Option<Awaited>, u64)> {
        let (scene, target) = course.at(seconds);
        let time = frame_time(Some(link.context().device()), true);
        let status = engine.advance(&Request {
            moving: true,
            zoom_target: Some(target),
            ..Request::new(&scene, time)
        })?;
        let host_bytes = match engine.output() {
            Some(output) if status.changed => screen.show(output, &scene.view)?,
            _ => 0,
        };
        screen.draw_within(&scene.view);
        link.gl().finish();
        Ok((scene, status.waiting, host_bytes))
    };

    let (mut seconds, mut moments) = (0.0_f64, Vec::new());
    for moment in course.moments(plan.quick) {
        // A flight starts once its kernels and its first reference orbit are there.
        if plan.quick || moments.is_empty() {
            seconds = if plan.quick { seconds.max(moment - RUN_UP) } else { 0.0 };
            while frame(seconds)?.1.is_some() {
                std::thread::sleep(REFRESH);
            }
        }
        let (mut frame_ms, mut host_bytes) = (Vec::new(), 0);
        loop {
            let start = Instant::now();
            let (scene, _, bytes) = frame(seconds)?;
            frame_ms.push(milliseconds(start.elapsed()));
            host_bytes += bytes;
            std::thread::sleep(REFRESH.saturating_sub(start.elapsed()));
            let is_kept = seconds >= moment;
            seconds += start.elapsed().as_secs_f64();
            if is_kept {
                let pixels = link.gl().read_pixels(scene.view.size)?;
                moments.push(Moment { seconds: moment, scene, pixels, frame_ms, host_bytes });
                break;
            }
        }
    }
    Ok(moments)
}

#[test]
fn every_row_of_the_shortest_course_has_a_name_of_its_own() {
    let course = Course::Held(Box::new(Scene::home([64, 36])));
    let mut names: Vec<String> = course.moments(false).into_iter().map(|at| course.row_name(at)).collect();
    names.dedup();
    assert_eq!(names.len(), 8, "{names:?}");
}
