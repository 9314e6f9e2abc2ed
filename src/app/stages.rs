//! A frame's time, split by stage.

use cardioid::timeline::{Span, Track};

/// The stages of a frame, in order.
pub const STAGES: [&str; 7] = ["acquire", "kernel", "release", "download", "colour", "upload", "draw"];

/// Milliseconds for each of [`STAGES`] that took place.
pub type Stages = [Option<f64>; 7];

/// Sums a frame's spans by stage.
///
/// Kernels and downloads are timed by OpenCL's events, and draws by OpenGL's queries. An upload from plain
/// memory is mostly the driver's work on the host, so an upload takes the longer of OpenGL's time and the
/// host's. Acquire and release are timed on the host, because NVIDIA's events for them only repeat the
/// kernel's times. A release waits for the kernel, so the kernel's time is subtracted from it.
pub fn stage_times(spans: &[Span]) -> Stages {
    let total = |track: Track, belongs: &dyn Fn(&str) -> bool| {
        let chosen = spans.iter().filter(|span| span.track == track && belongs(&span.name));
        chosen.map(|span| 1e3 * span.duration.as_secs_f64()).reduce(|a, b| a + b)
    };
    let kernel = total(Track::Cl, &|name| !STAGES.contains(&name));
    STAGES.map(|stage| {
        let on = |track: Track| total(track, &|name| name == stage);
        match stage {
            "kernel" => kernel,
            "release" => total(Track::Host, &|name| name == stage || name == "clWaitForEvents")
                .map(|time| (time - kernel.unwrap_or(0.0)).max(0.0)),
            "download" => on(Track::Cl),
            "upload" => on(Track::Gl).into_iter().chain(on(Track::Host)).reduce(f64::max),
            "draw" => on(Track::Gl),
            _ => on(Track::Host),
        }
    })
}
