//! Three ways to avoid the copies, side by side, and what other APIs do.

use super::State;
use crate::lecture::slide::{DIM, GOLD, GREEN, GREY, ORANGE, Slide, WHITE, code, column, line, prose, rect};

const QUESTIONS: [&str; 3] = ["What it is", "Who allocates", "Where it works"];

const WAYS: [(&str, [&str; 3]); 3] = [
    (
        "interop",
        [
            "Sharing, by cl_khr_gl_sharing.",
            "OpenGL. OpenCL wraps it with clCreateFromGLTexture.",
            "One maker's GPU drivers for both APIs. On NVIDIA, not under EGL.",
        ],
    ),
    (
        "external",
        [
            "Sharing, by cl_khr_external_memory.",
            "Vulkan. OpenGL and OpenCL both import the memory.",
            "Drivers that have that extension, under EGL too.",
        ],
    ),
    (
        "mapped",
        [
            "Not sharing: ordinary memory, used in place.",
            "OpenGL. OpenCL uses its mapping with CL_MEM_USE_HOST_PTR.",
            "Where the CPU and the device have one memory.",
        ],
    ),
];

const INSTEAD: [&str; 2] = [
    "A compute shader is part of OpenGL: it writes the texture, and needs only glMemoryBarrier.",
    "CUDA shares as interop does: it registers the texture once, and maps it for each frame.",
];

/// The top of each row of the table, and the bottom of the last.
const EDGES: [f32; 5] = [180.0, 300.0, 456.0, 612.0, 696.0];

pub fn show(state: &State) -> Slide {
    let mut slide = Slide::titled("Three ways without a copy");
    let row_at = |left: f32, width: f32, row: usize| {
        rect(left, EDGES[row] + 4.0, width, EDGES[row + 1] - EDGES[row] - 8.0)
    };
    let cell = |index: usize, row: usize| column(row_at(250.0, 1290.0, row), index, WAYS.len());
    for edge in EDGES {
        slide.fill(line(edge - 1.0, 2.0), DIM);
    }
    for (row, question) in QUESTIONS.into_iter().chain(["Here"]).enumerate() {
        slide.left(row_at(60.0, 170.0, row), prose(35.0), GREY, question);
    }
    for (index, (name, answers)) in WAYS.into_iter().enumerate() {
        slide.left(column(rect(250.0, 104.0, 1290.0, 66.0), index, WAYS.len()), code(48.0), GOLD, name);
        for (row, answer) in answers.into_iter().enumerate() {
            slide.left(cell(index, row), prose(34.0), WHITE, answer);
        }
        let works = state.live.refusal(name).is_none();
        let (colour, verdict) = if works { (GREEN, "It works.") } else { (ORANGE, "It does not work.") };
        slide.left(cell(index, 3), prose(38.0), colour, verdict);
    }
    for (text, top) in INSTEAD.into_iter().zip([716.0, 776.0]) {
        slide.left(line(top, 54.0), prose(35.0), GREY, text);
    }
    slide
}
