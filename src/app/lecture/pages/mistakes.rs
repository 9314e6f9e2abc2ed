//! Classic mistakes. Each is a question first, and is answered on the next press.

use egui::Align2;

use super::State;
use crate::lecture::measure::Mistake;
use crate::lecture::slide::{DIM, GOLD, GREEN, GREY, ORANGE, Slide, WHITE, code, line, prose};

/// Each mistake's code, what the specification says, and the fix.
const SCRIPT: [[&str; 3]; Mistake::ALL.len()] = [
    [
        "image = clCreateFromGLTexture(context, ..., texture, &error);\nclEnqueueNDRangeKernel(queue, kernel, ...);\nclFinish(queue);",
        "OpenCL does not own the texture, so the result is undefined.",
        "Put every use between clEnqueueAcquireGLObjects and clEnqueueReleaseGLObjects.",
    ],
    [
        "glGenTextures(1, &texture); glBindTexture(GL_TEXTURE_2D, texture);\nglTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, ...);\nimage = clCreateFromGLTexture(context, ..., texture, &error);",
        "The default filter needs mipmaps, and only a complete texture may be shared.",
        "Set GL_TEXTURE_MIN_FILTER to GL_NEAREST or GL_LINEAR before sharing.",
    ],
    [
        "glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, ...);\n// And in the kernel:\nwrite_imageui(image, pixel, (uint4)(255, 128, 0, 255));",
        "GL_RGBA8 is not an integer format, so the result is undefined.",
        "Use write_imagef with 0.0 to 1.0, or make the texture GL_RGBA8UI.",
    ],
    [
        "clEnqueueNDRangeKernel(queue, kernel, ...);\nclEnqueueReleaseGLObjects(queue, 1, &image, 0, NULL, NULL);\nglDrawArrays(GL_TRIANGLES, 0, 3);",
        "Without cl_khr_gl_event, nothing makes OpenGL wait for the kernel.",
        "Call clFinish after the release, and glFinish before the next acquire.",
    ],
];

pub fn show(state: &State) -> Slide {
    let (index, answered) = (state.step / 2, state.step % 2 == 1);
    let mut slide = Slide::titled("Classic mistakes");
    // A mistake's name would give it away.
    let label = |(at, mistake): (usize, &Mistake)| {
        if 2 * at < state.step { mistake.name().into() } else { format!("Program {}", at + 1) }
    };
    slide.choices(
        line(94.0, 52.0),
        &Mistake::ALL.iter().enumerate().map(label).collect::<Vec<String>>(),
        Some(index),
    );
    let [listing, rule, fix] = SCRIPT[index];
    slide.outline(line(164.0, 164.0), 2.0, DIM);
    slide.left(line(164.0, 164.0).shrink2(egui::vec2(24.0, 6.0)), code(35.0), WHITE, listing);
    if !answered {
        slide.left(line(420.0, 90.0), prose(64.0), GOLD, "What is wrong, and what will the driver do?");
        slide.left(
            line(530.0, 70.0),
            prose(44.0),
            GREY,
            "An error, a crash, a wrong picture, or the right one?",
        );
        return slide;
    }
    let facts = state.facts(&mut slide, state.live.can_share());
    let is_live = state.is_live(facts);
    let outcome = facts.mistake(Mistake::ALL[index].name()).unwrap_or(if is_live {
        "Trying it in a child process…"
    } else {
        "It was not recorded."
    });
    let sections = [
        ("The specification", rule, WHITE, 348.0),
        (if is_live { "This driver" } else { "That driver" }, outcome, state.colour(facts, ORANGE), 502.0),
        ("The fix", fix, GREEN, 678.0),
    ];
    for (heading, text, colour, top) in sections {
        slide.text(line(top, 44.0), Align2::LEFT_TOP, prose(32.0), GREY, heading);
        slide.text(line(top + 46.0, 112.0), Align2::LEFT_TOP, prose(42.0), colour, text);
    }
    slide
}
