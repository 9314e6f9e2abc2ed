//! Three ways to share, side by side.

use egui::Align2;

use super::Stage;
use crate::lecture::slide::{DIM, GOLD, GREEN, GREY, ORANGE, Slide, WHITE, code, column, line, prose, rect};

const QUESTIONS: [&str; 3] = ["Who allocates", "Who waits", "Where it works"];

const WAYS: [(&str, [&str; 3]); 3] = [
    (
        "interop",
        [
            "OpenGL. OpenCL wraps it with clCreateFromGLTexture.",
            "The host, or the driver inside acquire and release.",
            "One maker's GPU drivers for both APIs. On NVIDIA, not under EGL.",
        ],
    ),
    (
        "external",
        [
            "Vulkan. OpenGL and OpenCL both import the memory.",
            "The host, in glFinish and clFinish. Acquiring is nearly free.",
            "Drivers that have cl_khr_external_memory, under EGL too.",
        ],
    ),
    (
        "mapped",
        [
            "OpenGL. OpenCL uses its mapping with CL_MEM_USE_HOST_PTR.",
            "The host, in glFinish and in a blocking map of the buffer.",
            "Where the CPU and the device have one memory.",
        ],
    ),
];

pub fn show(stage: &Stage) -> Slide {
    let mut slide = Slide::titled("Three ways to share");
    let cell =
        |index: usize, top: f32, height: f32| column(rect(250.0, top, 1290.0, height), index, WAYS.len());
    let top_of = |row: usize| 186.0 + 186.0 * row as f32;
    for (row, question) in QUESTIONS.into_iter().chain(["Here"]).enumerate() {
        slide.fill(line(top_of(row) - 8.0, 2.0), DIM);
        slide.left(
            rect(60.0, top_of(row), 170.0, if row < 3 { 170.0 } else { 84.0 }),
            prose(35.0),
            GREY,
            question,
        );
    }
    for (index, (name, answers)) in WAYS.into_iter().enumerate() {
        slide.left(cell(index, 104.0, 66.0), code(48.0), GOLD, name);
        for (row, answer) in answers.into_iter().enumerate() {
            slide.text(cell(index, top_of(row), 170.0), Align2::LEFT_CENTER, prose(34.0), WHITE, answer);
        }
        let (colour, verdict) = if stage.live.refusal(name).is_none() {
            (GREEN, "It works.")
        } else {
            (ORANGE, "It does not work.")
        };
        slide.left(cell(index, top_of(3), 84.0), prose(38.0), colour, verdict);
    }
    slide
}
