//! The step-through of one frame, shared or copied.

use egui::{Align2, Color32, pos2};

use super::State;
use super::listing::{FIVE_STEPS, InEach, Listing, Place, READBACK};
use crate::figures::bytes_text;
use crate::lecture::measure::STEPS;
use crate::lecture::slide::{
    BLUE, DIM, GOLD, GREEN, GREY, ORANGE, Picture, Slide, WHITE, code, column, line, prose, rect,
};

pub struct Step {
    label: &'static str,
    call: &'static str,
    point: &'static str,
    pub places: InEach<Place>,
}

const fn step([label, call, point]: [&'static str; 3], places: InEach<Place>) -> Step {
    Step { label, call, point, places }
}

#[rustfmt::skip] // A step's words, and then its code.
pub const SHARED: [Step; STEPS] = [
    step(["Create", "clCreateFromGLTexture", "OpenCL gets a second name for the texture's memory. This is done once."],
        [("STEP 1", "= clCreateFromGL", 2), ("STEP 1", "create_from_gl_texture", 3), ("STEP 1", "GLTexture", 2)]),
    step(["Finish", "glFinish", "OpenGL must be done with the texture before it changes hands."],
        [("size_t grid", "glFinish", 1), ("let (start, grid)", "gl.finish", 1), ("while not", "glFinish", 1)]),
    step(["Acquire", "clEnqueueAcquireGLObjects", "Ownership moves. The pixels stay where they are."],
        [("size_t grid", "Acquire", 1), ("while is_open", "enqueue_acquire", 1), ("while not", "enqueue_acquire", 1)]),
    step(["Kernel", "clEnqueueNDRangeKernel", "write_imagef stores each colour straight into the texture."],
        [("STEP 3", "NDRange", 2), ("STEP 3", "enqueue_nd_range", 3), ("STEP 3", "enqueue_nd_range", 1)]),
    step(["Release, draw", "clEnqueueReleaseGLObjects", "OpenGL owns it again, and only now may draw it."],
        [("NDRange", "Release", 4), ("sent(enqueue_nd_range", "enqueue_release", 3), ("STEP 4", "enqueue_release", 4)]),
];

#[rustfmt::skip]
pub const COPIED: [Step; STEPS] = [
    step(["Create", "clCreateImage", "OpenCL gets an image of its own, apart from the texture."],
        [("Beside the", "= clCreateImage", 2), ("let image =", "cl::Image::new", 1), ("Beside the", "cl.Image(", 1)]),
    step(["Kernel", "clEnqueueNDRangeKernel", "The kernel is launched as before, and cannot tell the difference."],
        [("float time", "NDRange", 2), ("let image =", "queue.launch", 1), ("rgba8 =", "rings(", 1)]),
    step(["Download", "clEnqueueReadImage", "The first copy: every pixel crosses to the host."],
        [("float time", "ReadImage", 2), ("let image =", "read_image", 1), ("rgba8 =", "enqueue_copy", 1)]),
    step(["Upload", "glTexSubImage2D", "The second copy: every pixel crosses back."],
        [("float time", "glTexSubImage2D", 2), ("let image =", "texture.upload", 1), ("rgba8 =", "glTexSubImage2D", 2)]),
    step(["Draw", "glDrawArrays", "The same picture, two copies later."],
        [("float time", "draw(", 1), ("let image =", "texture.draw", 1), ("rgba8 =", "window.draw", 1)]),
];

pub fn show(state: &State, is_shared: bool) -> Slide {
    let mut slide = Slide::titled(if is_shared { "One frame, shared" } else { "One frame, copied" });
    let facts = state
        .facts(&mut slide, if is_shared { state.live.can_share() } else { !state.live.device.is_empty() });
    let (script, calls) = if is_shared { (&SHARED, &facts.shared) } else { (&COPIED, &facts.copied) };
    let labels: Vec<String> =
        script.iter().zip(1..).map(|(step, number)| format!("{number}  {}", step.label)).collect();
    let index = state.step.checked_sub(1);
    slide.choices(line(94.0, 52.0), &labels, index);

    let step = &script[index.unwrap_or(0)];
    let listing = Listing::of(state.language, if is_shared { FIVE_STEPS } else { READBACK }, step.places);
    if index.is_some() { listing } else { listing.unlit() }.show(&mut slide, 156.0);
    let opening = format!(
        "This is {}. Each press of Space {}.",
        listing.source.path,
        if state.is_live(facts) { "makes one real call" } else { "shows one recorded call" }
    );
    slide.left(line(522.0, 52.0), prose(38.0), WHITE, if index.is_some() { step.point } else { &opening });
    if let Some(call) = index.and_then(|index| calls.get(index)) {
        let colour = state.colour(facts, if step.call.starts_with("cl") { GREEN } else { BLUE });
        slide.left(line(578.0, 46.0), code(36.0), colour, &format!("{} → {}", step.call, call.result));
        slide.text(
            line(578.0, 46.0),
            Align2::RIGHT_CENTER,
            code(38.0),
            state.colour(facts, GOLD),
            &format!("{:.3} ms", call.ms),
        );
        slide.left(
            line(624.0, 40.0),
            code(28.0),
            state.colour(facts, GREY),
            &format!("({})", call.arguments),
        );
    }

    let bytes = |index: usize| {
        calls
            .get(index)
            .filter(|_| state.step > index)
            .map_or(String::new(), |call| format!("\n{}", bytes_text(call.host_bytes)))
    };
    let boxes: Vec<(String, Color32, usize)> = match (is_shared, state.step) {
        (true, 3 | 4) => vec![("OpenCL image = OpenGL texture\nOpenCL owns it".into(), GREEN, 4)],
        (true, _) => vec![("OpenCL image = OpenGL texture\nOpenGL owns it".into(), BLUE, 4)],
        (false, _) => vec![
            ("OpenCL image".into(), GREEN, 2),
            (format!("Host memory{}", bytes(2)), ORANGE, 3),
            (format!("OpenGL texture{}", bytes(3)), BLUE, 4),
        ],
    };
    strip(&mut slide, state.step, &boxes);
    slide
}

/// The pixels' way from the kernel to the screen. Each box has a label, a colour, and the step at which
/// the pixels reach it.
fn strip(slide: &mut Slide, step: usize, boxes: &[(String, Color32, usize)]) {
    let (top, middle) = (706.0, 756.0);
    slide.chip(rect(60.0, top, 150.0, 100.0), if step >= boxes[0].2 { GREEN } else { DIM }, 34.0, "Kernel");
    for (index, (label, colour, reached)) in boxes.iter().enumerate() {
        let area = column(rect(210.0, top, 1010.0, 100.0), index, boxes.len());
        let colour_now = if step >= *reached { *colour } else { DIM };
        slide.arrow(
            pos2(area.left() + if index == 0 { 6.0 } else { -10.0 }, middle),
            pos2(area.left() + 50.0, middle),
            colour_now,
        );
        slide.chip(
            area.with_min_x(area.left() + 56.0),
            if boxes.len() == 1 { *colour } else { colour_now },
            34.0,
            label,
        );
    }
    slide.arrow(pos2(1226.0, middle), pos2(1270.0, middle), if step == STEPS { BLUE } else { DIM });
    slide.screen(rect(1276.0, 678.0, 264.0, 156.0), (step == STEPS).then_some(Picture::Viewer));
}
