//! The pages that only the handout has: the exercises, and one whole program.

use egui::Align2;

use super::listing::{EXERCISES, FIVE_STEPS, Language};
use crate::lecture::slide::{DIM, GOLD, GREEN, Slide, WHITE, code, column, line, prose, rect};

/// The lines in each of a page's two columns.
const LINES: usize = 36;

pub fn slides() -> Vec<Slide> {
    let mut slides = vec![exercises()];
    slides.extend(whole_listing());
    slides
}

fn exercises() -> Slide {
    let mut slide = Slide::titled("Exercises");
    let numbered = EXERCISES
        .text
        .lines()
        .filter_map(|line| line.split_once(". "))
        .filter(|(number, _)| number.parse::<u8>().is_ok());
    for (index, (number, exercise)) in numbered.enumerate() {
        let top = 116.0 + 126.0 * index as f32;
        slide.text(rect(60.0, top, 50.0, 110.0), Align2::LEFT_TOP, prose(32.0), GOLD, number);
        slide.text(
            rect(110.0, top, 1430.0, 110.0),
            Align2::LEFT_TOP,
            prose(32.0),
            WHITE,
            &exercise.replace('`', ""),
        );
    }
    slide
}

fn whole_listing() -> Vec<Slide> {
    let source = FIVE_STEPS[Language::C as usize];
    let lines: Vec<(usize, &str)> = (1..).zip(source.text.lines()).collect();
    let mut slides = Vec::new();
    for page in lines.chunks(2 * LINES) {
        let mut slide = Slide::titled(source.path);
        for (index, &(number, text)) in page.iter().enumerate() {
            let row = column(line(100.0 + 21.5 * (index % LINES) as f32, 21.5), index / LINES, 2);
            let colour = if text.trim_start().starts_with("//") { GREEN } else { WHITE };
            slide.text(
                row.with_max_x(row.left() + 28.0),
                Align2::RIGHT_CENTER,
                code(13.0),
                DIM,
                &number.to_string(),
            );
            slide.left(row.with_min_x(row.left() + 36.0), code(14.0), colour, text);
        }
        slides.push(slide);
    }
    slides
}
