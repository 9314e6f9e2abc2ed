//! The pages that show no measurements: the title, the page on buffers, and the summary.

use egui::Align2;

use super::listing::FIVE_STEPS;
use super::{State, cut};
use crate::lecture::slide::{BLUE, GOLD, GREEN, GREY, ORANGE, Slide, VIOLET, WHITE, code, line, prose, rect};

pub fn title(state: &State) -> Slide {
    let mut slide = Slide::default();
    slide.card(rect(20.0, 530.0, 1560.0, 310.0));
    slide.left(line(542.0, 110.0), prose(84.0), GOLD, "Sharing a texture with OpenCL");
    slide.left(
        line(654.0, 60.0),
        prose(44.0),
        WHITE,
        "A kernel computes this picture. How does it reach the screen?",
    );
    let recorded = format!(
        "is shown in violet, as recorded on {} on {}",
        cut(&state.recorded.device, 40),
        state.recorded.date
    );
    let (colour, machine) = match state.live {
        live if live.date.is_empty() => (GREY, "Building the kernels, which is slow only once…".into()),
        live if live.can_share() => (GREEN, format!("Live on {}, which can share.", live.device)),
        live if live.device.is_empty() => {
            (VIOLET, format!("This machine has no OpenCL. Every call {recorded}."))
        }
        _ => (VIOLET, format!("This machine cannot share. Copying runs live, and sharing {recorded}.")),
    };
    slide.left(line(732.0, 92.0), prose(34.0), colour, &machine);
    slide
}

pub fn buffers(state: &State) -> Slide {
    let mut slide = Slide::default();
    slide.card(rect(20.0, 16.0, 640.0, 824.0));
    let line = |top: f32, height: f32| rect(56.0, top, 576.0, height);
    slide.left(line(34.0, 76.0), prose(58.0), GOLD, "Buffers share too");
    let idea = "A kernel writes the orbit of the point under the cursor into a vertex buffer. OpenGL draws it as a line.";
    slide.text(line(126.0, 200.0), Align2::LEFT_TOP, prose(38.0), WHITE, idea);
    let calls = [
        ("clCreateFromGLBuffer", GOLD),
        ("clEnqueueAcquireGLObjects", GREEN),
        ("clEnqueueNDRangeKernel", GREEN),
        ("clEnqueueReleaseGLObjects", GREEN),
        ("glDrawArrays", BLUE),
    ];
    for (index, (call, colour)) in calls.into_iter().enumerate() {
        slide.left(line(346.0 + 56.0 * index as f32, 52.0), code(35.0), colour, call);
    }
    let (colour, note) = match state.live {
        _ if state.on_paper => (GREY, "examples/particles.rs does the same for a cloud of points."),
        live if live.can_share() => {
            (GREY, "Move the mouse. Inside the set an orbit settles; outside it flies off.")
        }
        live if live.device.is_empty() => (ORANGE, "There is no OpenCL here to compute an orbit."),
        _ => (ORANGE, "Move the mouse. On this machine the vertices reach OpenGL by another path."),
    };
    slide.text(line(660.0, 150.0), Align2::LEFT_TOP, prose(34.0), colour, note);
    slide
}

pub fn summary(state: &State) -> Slide {
    let mut slide = Slide::titled("What to remember");
    let points = [
        ("Share once", "Make the OpenCL image from the OpenGL texture, and again only on a resize."),
        (
            "One owner at a time",
            "Let OpenGL finish, acquire, run the kernel, release, and let OpenCL finish.",
        ),
        ("The gain is the copies", "It grows with the picture, and matters less as the kernel gets slower."),
        ("Test, do not trust", "Write a pattern and read it back. Keep readback as the fallback."),
    ];
    for (index, (point, detail)) in points.into_iter().enumerate() {
        let top = 126.0 + 152.0 * index as f32;
        slide.left(line(top, 66.0), prose(52.0), GREEN, point);
        slide.left(line(top + 66.0, 56.0), prose(38.0), WHITE, detail);
    }
    slide.left(
        line(760.0, 56.0),
        code(34.0),
        GREY,
        &format!("The whole technique in one file: {}", FIVE_STEPS[state.language as usize].path),
    );
    slide
}
