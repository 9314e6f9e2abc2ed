//! The pages that make no calls of their own.

use crate::engine::Route;
use cardioid::interop::Path;
use egui::{Align2, Rect};

use super::diagram::Diagram;
use super::slide::{BLUE, GOLD, GREEN, GREY, ORANGE, Slide, WHITE, code, prose, rect};
use crate::figures::bytes_text;
use crate::viewer::Picture;

pub fn title(slide: &Slide, picture: &Picture) {
    slide.card(rect(20.0, 520.0, 1560.0, 318.0));
    slide.text(
        rect(60.0, 536.0, 1480.0, 110.0),
        Align2::LEFT_CENTER,
        prose(84.0),
        GOLD,
        "Sharing a texture with OpenCL",
    );
    slide.text(
        rect(60.0, 648.0, 1480.0, 60.0),
        Align2::LEFT_CENTER,
        prose(44.0),
        WHITE,
        "A kernel computes this picture. How does it reach the screen?",
    );
    let (colour, machine) = match picture.screen.link().map(|link| link.check(Path::Interop)) {
        _ if picture.is_preparing() => (GREY, "Building the kernels, which is slow only once…".into()),
        Some(Ok(_)) => (GREEN, format!("Live on {}, which can share.", picture.device_name())),
        Some(Err(_)) => (
            ORANGE,
            "This machine cannot share, so those steps are shown and not executed. Readback is live.".into(),
        ),
        None => (ORANGE, "This machine has no OpenCL, so every step is shown and not executed.".into()),
    };
    slide.text(rect(60.0, 730.0, 1480.0, 90.0), Align2::LEFT_CENTER, prose(34.0), colour, &machine);
}

/// Returns the screen's place.
pub fn route(slide: &Slide, picture: &Picture, bytes: u64, total: u64) -> Rect {
    let path = picture.screen.route();
    slide.page(&format!("Where the pixels go: {}", picture.path_name()));
    let story = match path {
        Some(Route::Path(Path::Interop)) => {
            "The kernel writes the very memory that OpenGL draws. Nothing is copied."
        }
        Some(Route::Path(Path::External)) => {
            "Vulkan allocated one image, and both APIs use it. Nothing is copied."
        }
        Some(Route::Path(Path::Mapped)) => {
            "The kernel writes a mapped buffer, and OpenGL draws from it. Nothing is copied."
        }
        Some(Route::Path(Path::SharedPbo)) => {
            "The kernel writes a shared buffer. One copy, inside the device."
        }
        Some(Route::Path(Path::Readback)) => {
            "The picture leaves the device and comes straight back. Two copies."
        }
        Some(Route::Path(Path::ReadbackPbo)) => {
            "Still two copies, but through memory that the driver can move quickly."
        }
        Some(Route::CpuPalette) => "Two copies, and the CPU touches every pixel between them.",
        _ => "Without OpenCL the CPU computes, and uploads each picture.",
    };
    slide.text(rect(60.0, 116.0, 1480.0, 70.0), Align2::LEFT_CENTER, prose(42.0), WHITE, story);
    let colour = if bytes == 0 { GREEN } else { ORANGE };
    let count = format!("Through the host: {} a frame, {} so far", bytes_text(bytes), bytes_text(total));
    slide.text(rect(60.0, 650.0, 1480.0, 80.0), Align2::LEFT_CENTER, prose(54.0), colour, &count);
    let hint = if super::can_share(picture) {
        "Tab switches the path."
    } else {
        "Tab switches the path. The two shared paths cannot run on this machine."
    };
    slide.text(
        rect(60.0, 750.0, 1480.0, 60.0),
        Align2::LEFT_CENTER,
        prose(34.0),
        GREY,
        if path.is_some() { hint } else { "" },
    );
    let halves = if path.is_some() { [bytes / 2; 2] } else { [0, bytes] };
    Diagram { path, lit: [true; 4], bytes: halves, owner: GOLD }.show(slide, 226.0)
}

pub fn buffers(slide: &Slide, picture: &Picture) {
    slide.card(rect(20.0, 16.0, 640.0, 822.0));
    let line = |top: f32, height: f32| rect(56.0, top, 576.0, height);
    slide.text(line(34.0, 76.0), Align2::LEFT_CENTER, prose(58.0), GOLD, "Buffers share too");
    slide.text(line(126.0, 200.0), Align2::LEFT_TOP, prose(38.0), WHITE, "A kernel writes the orbit of the point under the cursor into a vertex buffer. OpenGL draws it as a line.");
    let calls = [
        ("clCreateFromGLBuffer", GOLD),
        ("clEnqueueAcquireGLObjects", GREEN),
        ("clEnqueueNDRangeKernel", GREEN),
        ("clEnqueueReleaseGLObjects", GREEN),
        ("glDrawArrays", BLUE),
    ];
    for (index, (call, colour)) in calls.into_iter().enumerate() {
        slide.text(line(346.0 + 56.0 * index as f32, 52.0), Align2::LEFT_CENTER, code(35.0), colour, call);
    }
    let (colour, note) = match picture.screen.link() {
        Some(_) if super::can_share(picture) => {
            (GREY, "Move the mouse. Inside the set an orbit settles; outside it flies off.")
        }
        Some(_) => (ORANGE, "Sharing is shown, not executed: here the vertices are copied through the host."),
        None => (ORANGE, "Shown, not executed: there is no OpenCL to compute an orbit."),
    };
    slide.text(line(660.0, 150.0), Align2::LEFT_TOP, prose(34.0), colour, note);
}

pub fn summary(slide: &Slide) {
    slide.page("What to remember");
    let points = [
        ("Share once", "Make the OpenCL image from the OpenGL texture, and again only on a resize."),
        ("One owner at a time", "Acquire, run the kernel, release. Only then draw."),
        ("The gain is the copies", "It grows with the picture, and matters less as the kernel gets slower."),
        ("Test, do not trust", "Write a pattern and read it back. Keep readback as the fallback."),
    ];
    for (index, (point, detail)) in points.into_iter().enumerate() {
        let top = 140.0 + 150.0 * index as f32;
        slide.text(rect(60.0, top, 1480.0, 66.0), Align2::LEFT_CENTER, prose(52.0), GREEN, point);
        slide.text(rect(60.0, top + 66.0, 1480.0, 56.0), Align2::LEFT_CENTER, prose(38.0), WHITE, detail);
    }
    slide.text(
        rect(60.0, 756.0, 1480.0, 56.0),
        Align2::LEFT_CENTER,
        code(34.0),
        GREY,
        "The whole technique in one file: examples/five_steps.rs",
    );
}
