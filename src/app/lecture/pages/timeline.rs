//! One measured frame on three lanes, shared beside copied.

use egui::{Align2, Rect};

use super::State;
use crate::lecture::facts::{Lane, Timeline};
use crate::lecture::slide::{BLUE, DIM, GOLD, GREEN, GREY, ORANGE, Slide, WHITE, code, line, prose, rect};

pub const STEPS: usize = 4;

/// The host's call in which a shared frame waits for OpenCL. Some drivers wait inside the release.
fn second_wait(frames: &[Timeline]) -> &'static str {
    let spans = frames.iter().filter(|frame| frame.shared).flat_map(|frame| &frame.spans);
    let time = |name: &str| {
        spans.clone().find(|span| span.lane == Lane::Host && span.name == name).map_or(0.0, |span| span.ms)
    };
    if time("release") > time("clFinish") { "release" } else { "clFinish" }
}

/// The caption of `step`, and the calls that it is about.
fn point(step: usize, second_wait: &'static str) -> (&'static str, Vec<&'static str>) {
    match step {
        0 => (
            "Most calls only queue work. The host waits in glFinish, because OpenGL may still be drawing the texture that the kernel is about to overwrite.",
            vec!["glFinish"],
        ),
        1 if second_wait == "release" => (
            "It waits again, or OpenGL could draw half a picture. This driver waits inside the release. Others wait only in the clFinish after it, so keep that call.",
            vec!["release"],
        ),
        1 => (
            "It waits again in clFinish, or OpenGL could draw half a picture. These two waits are all the order there is between the two APIs.",
            vec!["clFinish"],
        ),
        2 => (
            "Copying waits too, in the blocking read. The kernel is the same, so the difference is the download and the upload.",
            vec!["download", "upload"],
        ),
        _ => (
            "A sync object (glFenceSync) or an OpenCL event waits for one frame, and not for all. With two textures, the host can then start one frame while the other is drawn.",
            vec!["glFinish", second_wait],
        ),
    }
}

const LEFT: f32 = 200.0;
const WIDTH: f32 = 1340.0;

pub fn show(state: &State) -> Slide {
    let mut slide = Slide::titled("Who waits for whom");
    // Both frames are from one machine, since they share a scale.
    let facts = state.facts(&mut slide, state.live.can_share());
    let second_wait = second_wait(&facts.timelines);
    let (point, lit) = point(state.step, second_wait);
    let longest = facts.timelines.iter().map(|frame| frame.ms).fold(1e-6, f64::max);
    for (frame, top) in facts.timelines.iter().zip([96.0, 404.0]) {
        let title = format!(
            "{}, 1920 × 1080, in milliseconds: {:.2}",
            if frame.shared { "Shared" } else { "Copied" },
            frame.ms
        );
        slide.left(line(top, 48.0), prose(38.0), state.colour(facts, WHITE), &title);
        lanes(&mut slide, frame, top + 52.0, longest, &lit, second_wait);
        if !state.is_live(facts) {
            slide.dashes(rect(LEFT - 8.0, top + 50.0, WIDTH + 16.0, 246.0));
        }
    }
    if facts.timelines.is_empty() {
        slide.left(line(300.0, 80.0), prose(44.0), GREY, "Measuring…");
    }
    slide.left(line(716.0, 120.0), prose(38.0), GOLD, point);
    slide
}

fn lanes(slide: &mut Slide, frame: &Timeline, top: f32, longest: f64, lit: &[&str], second_wait: &str) {
    let lanes = [(Lane::Host, "Host", ORANGE), (Lane::Cl, "OpenCL", GREEN), (Lane::Gl, "OpenGL", BLUE)];
    for (index, (lane, name, colour)) in lanes.into_iter().enumerate() {
        let top = top + 81.0 * index as f32;
        slide.left(rect(60.0, top + 34.0, 130.0, 42.0), prose(32.0), colour, name);
        slide.fill(rect(LEFT, top + 54.0, WIDTH, 2.0), DIM);
        let mut labels: Vec<(f32, String, bool)> = Vec::new();
        for span in frame.spans.iter().filter(|span| span.lane == lane) {
            let x = |ms: f64| LEFT + WIDTH * (ms / longest).clamp(0.0, 1.0) as f32;
            let (left, right) = (x(span.start_ms).min(LEFT + WIDTH - 5.0), x(span.start_ms + span.ms));
            let bar = Rect::from_x_y_ranges(left..=(right - 1.0).max(left + 5.0), top + 37.0..=top + 73.0);
            let is_lit = lit.contains(&span.name.as_str());
            let waits =
                lane == Lane::Host && ["glFinish", "download", second_wait].contains(&span.name.as_str());
            if waits {
                slide.card(bar);
                slide.outline(bar, 3.5, if is_lit { GOLD } else { colour });
            } else {
                slide.fill(bar, if is_lit { GOLD } else { colour });
            }
            if waits && bar.width() > 90.0 {
                slide.text(bar, Align2::CENTER_CENTER, prose(27.0), GREY, "waits");
            }
            // The host's calls that only queue work would crowd out the rest.
            if lane != Lane::Host || waits || span.ms > 0.05 * longest {
                labels.push((left, format!("{} {:.2}", span.name, span.ms), is_lit));
            }
        }
        label(slide, labels, top + 2.0);
    }
}

/// Each label starts above its bar. A first pass pushes labels to the right until none overlap, and a
/// second pushes back those that have left the sheet.
fn label(slide: &mut Slide, mut labels: Vec<(f32, String, bool)>, top: f32) {
    let width = |text: &str| 16.4 * text.len() as f32 + 24.0;
    let mut edge = LEFT;
    for (left, text, _) in &mut labels {
        *left = left.max(edge);
        edge = *left + width(text);
    }
    edge = LEFT + WIDTH + 20.0;
    for (left, text, is_lit) in labels.iter().rev() {
        edge = left.min(edge - width(text));
        slide.left(rect(edge, top, width(text), 34.0), code(27.0), if *is_lit { GOLD } else { GREY }, text);
    }
}
