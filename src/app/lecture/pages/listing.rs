//! Code on a page. It is cut from the examples when Cardioid is built, so the two cannot drift.

use egui::Align2;

use crate::lecture::slide::{DIM, GOLD, GREY, Slide, WHITE, code, line, rect};

/// A file's name and its text.
#[derive(Clone, Copy)]
pub struct Source(&'static str, &'static str);

pub const FIVE_STEPS: Source = Source("five_steps.rs", include_str!("../../../../examples/five_steps.rs"));
pub const KERNEL: Source = Source("mandelbrot.cl", include_str!("../../../../examples/mandelbrot.cl"));
pub const READBACK: Source = Source("readback.rs", include_str!("../../../../examples/readback.rs"));

const LINES: usize = 10;
const PITCH: f32 = 35.0;
/// The height of a listing.
pub const HEIGHT: f32 = LINES as f32 * PITCH + 12.0;

/// Some lines of a file. Lines are named by a part of their text.
#[derive(Clone, Copy)]
pub struct Listing {
    pub source: Source,
    pub first: &'static str,
    /// The first line that is lit, and how many are.
    pub lit: (&'static str, usize),
}

impl Listing {
    /// The lines with their numbers and whether each is lit, or `None` if the file has changed too much.
    pub fn lines(&self) -> Option<Vec<(usize, &'static str, bool)>> {
        let all: Vec<&str> = self.source.1.lines().collect();
        let first = all.iter().position(|line| line.contains(self.first))?;
        let shown = &all[first..all.len().min(first + LINES)];
        let lit = shown
            .iter()
            .position(|line| line.contains(self.lit.0))
            .filter(|lit| lit + self.lit.1 <= LINES)?;
        let indent = shown.iter().filter_map(|line| line.find(|c: char| c != ' ')).min()?;
        let numbered = shown.iter().enumerate();
        Some(
            numbered
                .map(|(at, line)| {
                    (
                        first + at + 1,
                        line.get(indent..).unwrap_or_default(),
                        (lit..lit + self.lit.1).contains(&at),
                    )
                })
                .collect(),
        )
    }

    pub fn show(&self, slide: &mut Slide, top: f32) {
        slide.outline(line(top, HEIGHT), 2.0, DIM);
        let lines = self.lines().unwrap_or_default();
        let row = |index: usize| top + 6.0 + PITCH * index as f32;
        if let Some(first) = lines.iter().position(|(.., lit)| *lit) {
            slide.tint(rect(64.0, row(first), 1472.0, PITCH * self.lit.1 as f32), GOLD);
        }
        let longest = lines.iter().map(|(_, text, _)| text.len()).max().unwrap_or(0);
        let size = (1390.0 / 0.603 / longest as f32).min(29.0);
        for (index, (number, text, lit)) in lines.into_iter().enumerate() {
            slide.text(
                rect(64.0, row(index), 58.0, PITCH),
                Align2::RIGHT_CENTER,
                code(25.0),
                if lit { GOLD } else { DIM },
                &number.to_string(),
            );
            slide.left(
                rect(140.0, row(index), 1400.0, PITCH),
                code(size),
                if lit { WHITE } else { GREY },
                text,
            );
        }
    }

    pub fn file(&self) -> String {
        format!("examples/{}", self.source.0)
    }
}
