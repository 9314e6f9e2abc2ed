//! The step-through of one frame, shared or copied.

use super::steps::{Owner, Stepper};
use crate::engine::{Output, Route};
use crate::fractal::Scene;
use cardioid::interop::{Link, Path};
use egui::{Align2, Rect};

use super::diagram::Diagram;
use super::slide::{BLUE, DIM, GOLD, GREEN, GREY, ORANGE, Slide, WHITE, code, prose, rect};
use crate::viewer::Picture;

/// Each step's label, call and point.
type Script = [(&'static str, &'static str, &'static str); Stepper::STEPS];

const SHARED: Script = [
    (
        "Create",
        "clCreateFromGLTexture",
        "OpenCL gets a second name for the texture's memory. This is done once.",
    ),
    ("Finish", "glFinish", "OpenGL must be done with the texture before it changes hands."),
    ("Acquire", "clEnqueueAcquireGLObjects", "Ownership moves. The pixels stay where they are."),
    ("Kernel", "clEnqueueNDRangeKernel", "write_imagef stores each colour straight into the texture."),
    ("Release, draw", "clEnqueueReleaseGLObjects", "OpenGL owns it again, and only now may draw it."),
];

const COPIED: Script = [
    ("Create", "clCreateImage", "OpenCL gets an image of its own, apart from the texture."),
    ("Kernel", "clEnqueueNDRangeKernel", "The same kernel writes the same colours."),
    ("Download", "clEnqueueReadImage", "The first copy: every pixel crosses to the host."),
    ("Upload", "glTexSubImage2D", "The second copy: every pixel crosses back."),
    ("Draw", "glDrawArrays", "The same picture, two copies later."),
];

pub struct Walk {
    shared: bool,
    /// The frame in progress, or why its steps are not executed.
    stepper: Result<Stepper, String>,
    mirrored: bool,
}

impl Walk {
    pub fn new(link: Option<&Link>, shared: bool, scene: &Scene) -> Self {
        let stepper = match link {
            None => Err("there is no OpenCL".into()),
            Some(link) if shared => {
                Stepper::shared(link, scene.view.size).map_err(|_| "this machine cannot share".into())
            }
            Some(link) => Stepper::copied(link, scene.view.size).map_err(|error| error.to_string()),
        };
        Self { shared, stepper, mirrored: false }
    }

    /// Makes every call up to `step`, with the kernel that makes the picture behind the page.
    pub fn go_to(&mut self, step: usize, picture: &mut Picture) {
        let (Ok(stepper), Some(Output::Device(painter))) =
            (&mut self.stepper, picture.engine.as_mut().and_then(|engine| engine.output()))
        else {
            return;
        };
        self.mirrored = painter.is_mirrored();
        let outcome = (stepper.calls().len()..step).try_for_each(|_| stepper.step(painter));
        if let Err(error) = outcome {
            log::warn!("{error}");
            self.stepper = Err(error.to_string());
        }
    }

    /// Draws the frame, if it is complete.
    pub fn draw(&self) {
        if let Some(texture) = self.stepper.as_ref().ok().and_then(Stepper::finished) {
            if self.mirrored { texture.draw_part([0.0, 1.0], [1.0, -1.0]) } else { texture.draw() }
        }
    }

    /// Returns the screen's place.
    pub fn show(&self, slide: &Slide, step: usize) -> Rect {
        let script = if self.shared { SHARED } else { COPIED };
        slide.page(if self.shared { "One frame, shared" } else { "One frame, copied" });
        for (index, (label, ..)) in script.into_iter().enumerate() {
            let colour = if index + 1 == step {
                GOLD
            } else if index < step {
                GREY
            } else {
                DIM
            };
            slide.chip(
                rect(60.0 + 299.0 * index as f32, 118.0, 284.0, 68.0),
                colour,
                33.0,
                &format!("{}  {label}", index + 1),
            );
        }

        let line = |top: f32, height: f32| rect(60.0, top, 1480.0, height);
        let calls = self.stepper.as_ref().map_or(&[][..], Stepper::calls);
        if let Some(index) = step.checked_sub(1) {
            let (_, name, point) = script[index];
            slide.text(
                line(202.0, 64.0),
                Align2::LEFT_CENTER,
                code(52.0),
                if name.starts_with("cl") { GREEN } else { BLUE },
                name,
            );
            slide.text(line(372.0, 54.0), Align2::LEFT_CENTER, prose(38.0), WHITE, point);
            if let Some(call) = calls.get(index) {
                let then = if self.shared && step == Stepper::STEPS { ", then glDrawArrays" } else { "" };
                slide.text(
                    line(268.0, 46.0),
                    Align2::LEFT_CENTER,
                    code(32.0),
                    GREY,
                    &format!("({}){then}", call.arguments),
                );
                slide.text(
                    line(316.0, 50.0),
                    Align2::LEFT_CENTER,
                    code(36.0),
                    WHITE,
                    &format!("→ {}", call.result),
                );
                slide.text(
                    line(202.0, 64.0),
                    Align2::RIGHT_CENTER,
                    code(52.0),
                    GOLD,
                    &format!("{:.3} ms", 1e3 * call.time.as_secs_f64()),
                );
            }
        } else if self.stepper.is_ok() {
            slide.text(
                line(202.0, 220.0),
                Align2::LEFT_CENTER,
                prose(44.0),
                WHITE,
                "Each press of Space makes one real call.",
            );
        }
        if let Err(reason) = &self.stepper {
            slide.text(
                line(276.0, 84.0),
                Align2::LEFT_CENTER,
                prose(40.0),
                ORANGE,
                &format!("Shown, not executed: {reason}."),
            );
        }

        let held = self
            .stepper
            .as_ref()
            .map_or(self.shared && (3..5).contains(&step), |stepper| stepper.owner() == Owner::Cl);
        let (owner, name) = if held { (GREEN, "OpenCL") } else { (BLUE, "OpenGL") };
        let verb = if self.stepper.is_ok() { "owns" } else { "would own" };
        slide.chip(rect(1230.0, 710.0, 310.0, 112.0), owner, 38.0, &format!("{name} {verb} the texture"));
        let bytes = [2, 3].map(|index| calls.get(index).map_or(0, |call| call.host_bytes));
        let (path, lit) =
            if self.shared { (Path::Interop, [4, 9, 9, 5]) } else { (Path::Readback, [2, 3, 4, 5]) };
        Diagram { path: Some(Route::Path(path)), lit: lit.map(|from| step >= from), bytes, owner }
            .show(slide, 442.0)
    }
}
