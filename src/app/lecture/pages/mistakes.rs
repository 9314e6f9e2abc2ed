//! The page of classic mistakes.

use cardioid::cl;
use egui::Align2;

use super::slide::{DIM, GOLD, GREEN, GREY, ORANGE, Slide, WHITE, code, prose, rect};
pub use super::wrong::{Mistake, commit};
use crate::job::{Job, Mode};
use crate::viewer::Picture;

/// Each mistake's name, its code, what the specification says, and the fix.
const SCRIPT: [[&str; 4]; Mistake::ALL.len()] = [
    [
        "No acquire",
        "clEnqueueNDRangeKernel(queue, kernel, ...);  // OpenGL still owns it",
        "The result is undefined.",
        "Put every use between clEnqueueAcquireGLObjects and clEnqueueReleaseGLObjects.",
    ],
    [
        "Incomplete texture",
        "glTexImage2D(...);  // one level, but the filter wants mipmaps",
        "Only a complete texture may be shared.",
        "Set GL_TEXTURE_MIN_FILTER to GL_NEAREST or GL_LINEAR before sharing.",
    ],
    [
        "The wrong write",
        "write_imageui(image, pixel, colour);  // into a GL_RGBA8 texture",
        "The result is undefined.",
        "Use write_imagef with 0.0 to 1.0, or make the texture GL_RGBA8UI.",
    ],
];

#[derive(Default)]
pub struct Mistakes {
    jobs: [Option<Job<String>>; SCRIPT.len()],
    outcomes: [Option<String>; SCRIPT.len()],
}

impl Mistakes {
    /// Starts a mistake if it has not been made yet, or collects its outcome.
    pub fn run(&mut self, index: usize, picture: &Picture, mode: &Mode) {
        let device: Option<cl::Device> = picture.device().filter(|_| super::can_share(picture)).cloned();
        match (Job::take(&mut self.jobs[index]), device) {
            (Some(outcome), _) => {
                let outcome = outcome.unwrap_or_else(|error| error.to_string());
                log::info!("{}: {outcome}", SCRIPT[index][0]);
                self.outcomes[index] = Some(outcome);
            }
            (None, None) => {
                self.outcomes[index] = Some("Shown, not executed: this machine cannot share.".into())
            }
            (None, Some(device)) if self.jobs[index].is_none() && self.outcomes[index].is_none() => {
                self.jobs[index] = Some(Job::start(mode, move |_| Mistake::ALL[index].in_child(&device)));
            }
            _ => {}
        }
    }

    pub fn show(&self, slide: &Slide, step: usize) {
        slide.page("Classic mistakes, made for real");
        for (index, [name, ..]) in SCRIPT.into_iter().enumerate() {
            slide.chip(
                rect(60.0 + 499.0 * index as f32, 124.0, 482.0, 72.0),
                if index == step { GOLD } else { DIM },
                38.0,
                name,
            );
        }
        let [_, listing, rule, fix] = SCRIPT[step];
        slide.text(rect(60.0, 220.0, 1480.0, 80.0), Align2::LEFT_CENTER, code(35.0), WHITE, listing);
        let outcome = self.outcomes[step].as_deref().unwrap_or("Trying it in a child process…");
        let sections = [
            ("The specification", rule, WHITE, 320.0),
            ("This driver", outcome, ORANGE, 456.0),
            ("The fix", fix, GREEN, 650.0),
        ];
        for (heading, text, colour, top) in sections {
            slide.text(rect(60.0, top, 1480.0, 46.0), Align2::LEFT_TOP, prose(32.0), GREY, heading);
            slide.text(rect(60.0, top + 46.0, 1480.0, 124.0), Align2::LEFT_TOP, prose(46.0), colour, text);
        }
    }
}
