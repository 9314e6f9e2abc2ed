//! What a report's reader needs to be told: what was measured, and what its names mean.

use super::Suite;
use super::report::{Pace, Report, Row};
use crate::engine::Route;
use crate::names::Named;

/// A name, or the end of one, and its meaning.
const MEANINGS: [(&str, &str); 17] = [
    ("home", "The whole Mandelbrot set at 1000 iterations, which is a cheap kernel"),
    ("floor", "A kernel that writes only a gradient, which is the least that a frame can cost"),
    ("heavy", "A view whose kernel is slow, with a limit that is scaled to the device"),
    ("kernel", "Your own kernel"),
    ("stand-in", "A kernel that only keeps the device busy for the time that was asked for"),
    ("vertices", "A kernel writes a vertex buffer as large as the picture, and OpenGL draws points"),
    ("gl-to-cl", "OpenGL draws a picture, and a kernel reads it"),
    ("-pipelined", "Two frames in flight: one is drawn while the next is computed and copied"),
    ("-pipelined-3", "The same with three frames"),
    ("-paired", "Two frames in flight, in a batch: both are computed, and then both are drawn"),
    ("-batched-3", "The same with three frames"),
    ("-sustained", "One texture, with sixteen frames between two waits"),
    ("-explicit", "With glFinish before the acquire and a wait after the release"),
    ("nothing-shared", "The kernel writes one picture and OpenGL draws another, so nothing is delivered"),
    ("gl-compute", "An OpenGL compute shader writes the gradient, with no OpenCL at all"),
    ("kernel-alone", "The kernel and the wait for it, with nothing drawn"),
    ("tuned-no-shortcuts", "The viewer's kernel without its tests for points inside the set"),
];

pub fn title(suite: Suite) -> &'static str {
    match suite {
        Suite::Paths => "Frame time by path",
        Suite::Latency => "From input to finished frame",
        Suite::Kernels => "Kernel time, from one CPU core to the tuned kernel",
        Suite::Deep => "Time to a deep picture",
        Suite::Flight => "Frame time in flight",
    }
}

/// What the times are.
pub fn method(report: &Report) -> Vec<&'static str> {
    let mut lines = vec![match report.suite() {
        Suite::Paths => {
            "A frame is an OpenCL kernel, its way into an OpenGL texture, and a draw off screen, with no vsync."
        }
        Suite::Latency => {
            "A time runs from a moment of input until the frame that shows it has been drawn. The display's own delay is not in it."
        }
        Suite::Kernels => "A time is that of one kernel over a whole picture.",
        Suite::Deep => "A first picture needs a reference orbit, a table of skips, and then its pixels.",
        Suite::Flight => "PSNR compares a picture with one of many samples a pixel, and more is better.",
    }];
    lines.push(
        "Times are in milliseconds. A p50 is the median, and one run in a hundred takes longer than the p99.",
    );
    if report.rows.iter().any(|row| row.pace == Some(Pace::Simulated)) {
        lines.push("At a simulated rate a timer starts each frame, since no display here has that rate.");
    }
    lines
}

/// A line for each name that the rows of `report` use.
pub fn meanings(report: &Report) -> Vec<String> {
    let has_scenes = matches!(report.suite(), Suite::Paths | Suite::Latency);
    let uses = |row: &Row, name: &str| {
        row.name == name
            || (has_scenes && row.scene == name)
            || (name.starts_with('-') && row.name.ends_with(name))
    };
    let routes = Route::CHOICES.iter().map(|&(_, name, meaning)| (name, meaning));
    let used = routes.chain(MEANINGS).filter(|(name, _)| report.rows.iter().any(|row| uses(row, name)));
    used.map(|(name, meaning)| {
        format!("{}{name}: {meaning}.", if name.starts_with('-') { "PATH" } else { "" })
    })
    .collect()
}
