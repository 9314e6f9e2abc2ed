//! Device memory, host memory and the screen, with the pixels' route between them.

use crate::engine::Route;
use cardioid::interop::Path;
use egui::{Align2, Color32, Rect, pos2, vec2};

use super::slide::{BLUE, DIM, GREEN, GREY, ORANGE, Slide, WHITE, prose, rect};
use crate::figures::bytes_text;

/// What the diagram shows. It is 380 high.
pub struct Diagram {
    /// `None` is the native renderer.
    pub path: Option<Route>,
    /// Which of the route's arrows have been travelled: into memory, down, up, and to the screen.
    pub lit: [bool; 4],
    /// Bytes that went down to the host, and up from it.
    pub bytes: [u64; 2],
    /// The colour of the API that owns a shared texture.
    pub owner: Color32,
}

impl Diagram {
    /// Draws it below `top`, and returns the screen's inside.
    pub fn show(&self, slide: &Slide, top: f32) -> Rect {
        let at = |left: f32, down: f32, width: f32, height: f32| rect(left, top + down, width, height);
        let (device, host, screen) =
            (at(60.0, 0.0, 1100.0, 184.0), at(60.0, 268.0, 1100.0, 112.0), at(1230.0, 20.0, 310.0, 186.0));
        for (area, name) in [(device, "Device memory"), (host, "Host memory")] {
            slide.outline(area, 3.0, GREY);
            slide.text(area.shrink2(vec2(22.0, 8.0)), Align2::LEFT_TOP, prose(32.0), GREY, name);
        }
        slide.fill(screen, Color32::BLACK);
        slide.outline(screen, 5.0, WHITE);
        slide.text(at(1230.0, 212.0, 310.0, 44.0), Align2::CENTER_TOP, prose(32.0), GREY, "Screen");

        let lit = |index: usize, colour: Color32| if self.lit[index] { colour } else { DIM };
        let middle = top + 113.0;
        let across = |from: f32, to: f32, colour: Color32| {
            slide.arrow(pos2(from + 6.0, middle), pos2(to - 6.0, middle), colour)
        };
        let (kernel, written, texture) =
            (at(84.0, 62.0, 190.0, 102.0), at(360.0, 62.0, 340.0, 102.0), at(796.0, 62.0, 340.0, 102.0));
        let copy = at(360.0, 284.0, 776.0, 80.0);
        across(texture.right(), screen.left(), lit(3, BLUE));
        if self.path.is_some() {
            slide.chip(kernel, lit(0, GREEN), 36.0, "Kernel");
            across(kernel.right(), written.left(), lit(0, GREEN));
        }

        let (memory, on_host) = match self.path {
            Some(Route::Path(Path::Interop | Path::External | Path::Mapped)) => ("", ""),
            Some(Route::Path(Path::SharedPbo)) => ("Shared buffer", ""),
            Some(Route::Path(Path::Readback)) => ("OpenCL image", "A copy of every pixel"),
            Some(Route::Path(Path::ReadbackPbo)) => ("OpenCL buffer", "A mapped pixel buffer"),
            Some(Route::CpuPalette) => ("OpenCL counts", "The CPU colours every pixel"),
            _ => ("", "The CPU computes every pixel"),
        };
        if (memory, on_host) == ("", "") {
            slide.chip(written.union(texture), self.owner, 36.0, "OpenCL image = OpenGL texture");
        } else {
            slide.chip(texture, BLUE, 36.0, "OpenGL texture");
        }
        if !memory.is_empty() {
            slide.chip(written, GREEN, 36.0, memory);
        }
        if self.path == Some(Route::Path(Path::SharedPbo)) {
            across(written.right(), texture.left(), BLUE);
        }
        if on_host.is_empty() {
            slide.text(
                copy,
                Align2::CENTER_CENTER,
                prose(40.0),
                GREEN,
                &format!("{} of pixels", bytes_text(self.bytes.iter().sum())),
            );
            return screen.shrink(9.0);
        }
        slide.chip(copy, lit(1, ORANGE), 36.0, on_host);
        let (upper, lower) = (written.bottom() + 4.0, copy.top() - 4.0);
        for (index, x, from, to) in [(0, 430.0, upper, lower), (1, 866.0, lower, upper)]
            .into_iter()
            .skip(usize::from(self.path.is_none()))
        {
            slide.arrow(pos2(x, from), pos2(x, to), lit(1 + index, ORANGE));
            let label = if self.bytes[index] > 0 { bytes_text(self.bytes[index]) } else { String::new() };
            slide.text(at(x + 26.0, 192.0, 260.0, 68.0), Align2::LEFT_CENTER, prose(42.0), ORANGE, &label);
        }
        screen.shrink(9.0)
    }
}
