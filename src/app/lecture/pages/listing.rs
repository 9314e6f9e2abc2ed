//! Code on a page. It is cut from the real files when Cardioid is built, so the two cannot drift.

use egui::Align2;

use crate::lecture::slide::{DIM, GOLD, GREY, Slide, WHITE, code, line, rect};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Language {
    #[default]
    C,
    Rust,
    Python,
}

impl Language {
    pub const ALL: [Self; 3] = [Self::C, Self::Rust, Self::Python];

    pub fn next(self) -> Self {
        Self::ALL[(self as usize + 1) % Self::ALL.len()]
    }
}

/// One thing for each language, in the order of [`Language::ALL`].
pub type InEach<T> = [T; 3];

/// A file of the project.
#[derive(Clone, Copy)]
pub struct Source {
    pub path: &'static str,
    pub text: &'static str,
}

macro_rules! source {
    ($path:literal) => {
        Source { path: $path, text: include_str!(concat!("../../../../", $path)) }
    };
}

pub const FIVE_STEPS: InEach<Source> =
    [source!("examples/five_steps.c"), source!("examples/five_steps.rs"), source!("examples/five_steps.py")];
pub const READBACK: InEach<Source> =
    [source!("lab/readback.c"), source!("examples/readback.rs"), source!("lab/readback.py")];
pub const KERNEL: Source = source!("examples/mandelbrot.cl");
pub const EXERCISES: Source = source!("lab/exercises.md");

const LINES: usize = 10;
const PITCH: f32 = 35.0;
/// The height of a listing.
pub const HEIGHT: f32 = LINES as f32 * PITCH + 12.0;

/// Which lines of a file to show. `("STEP 3", "NDRange", 2)` starts at the first line that contains
/// `STEP 3`, and lights two lines, from the first one there that contains `NDRange`.
pub type Place = (&'static str, &'static str, usize);

/// Some lines of a file.
#[derive(Clone, Copy)]
pub struct Listing {
    pub source: Source,
    pub place: Place,
}

impl Listing {
    pub fn of(language: Language, sources: InEach<Source>, places: InEach<Place>) -> Self {
        Self { source: sources[language as usize], place: places[language as usize] }
    }

    /// The same lines, with none lit.
    pub fn unlit(self) -> Self {
        Self { place: (self.place.0, self.place.1, 0), ..self }
    }

    /// The lines with their numbers and whether each is lit, or `None` if the file has changed too much.
    pub fn lines(&self) -> Option<Vec<(usize, &'static str, bool)>> {
        let (first_text, lit_text, count) = self.place;
        let all: Vec<&str> = self.source.text.lines().collect();
        let first = all.iter().position(|line| line.contains(first_text))?;
        let shown = &all[first..all.len().min(first + LINES)];
        let lit = shown.iter().position(|line| line.contains(lit_text)).filter(|lit| lit + count <= LINES)?;
        let indent = shown.iter().filter_map(|line| line.find(|c: char| c != ' ')).min()?;
        let mut lines = Vec::new();
        for (at, line) in shown.iter().enumerate() {
            lines.push((
                first + at + 1,
                line.get(indent..).unwrap_or_default(),
                (lit..lit + count).contains(&at),
            ));
        }
        Some(lines)
    }

    pub fn show(&self, slide: &mut Slide, top: f32) {
        slide.outline(line(top, HEIGHT), 2.0, DIM);
        let lines = self.lines().unwrap_or_default();
        let row = |index: usize| top + 6.0 + PITCH * index as f32;
        if let Some(first) = lines.iter().position(|(.., lit)| *lit) {
            slide.tint(rect(64.0, row(first), 1472.0, PITCH * self.place.2 as f32), GOLD);
        }
        let longest = lines.iter().map(|(_, text, _)| text.len()).max().unwrap_or(0);
        // A letter of the code font is 0.603 times as wide as the font's size.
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
}
