//! What comes before the first frame: the kernel, and the context.

use egui::Align2;

use super::listing::{self, FIVE_STEPS, Listing};
use super::{Stage, cut};
use crate::lecture::slide::{BLUE, GREEN, GREY, ORANGE, Slide, WHITE, code, column, line, prose, rect};

const fn of_kernel(first: &'static str, lit: (&'static str, usize)) -> Listing {
    Listing { source: listing::KERNEL, first, lit }
}

/// Each step's code, and its point.
pub const KERNEL: [(Listing, &str); 3] = [
    (
        of_kernel("kernel void", ("kernel void", 1)),
        "The output is an image2d_t. The kernel cannot tell whether it is shared, so sharing changes nothing here.",
    ),
    (
        of_kernel("kernel void", ("get_global_id", 4)),
        "There is no loop over pixels. One work item runs for each, asks which it is, and finds its point c.",
    ),
    (
        of_kernel("for (;", ("write_imagef", 1)),
        "write_imagef takes floats from 0 to 1, and the hardware turns them into the texture's format.",
    ),
];

pub const CONTEXT: [(Listing, &str); 2] = [
    (
        Listing { source: FIVE_STEPS, first: "= first_device()", lit: ("let properties", 6) },
        "The OpenCL context is made from the OpenGL one, which must be current.",
    ),
    (
        Listing { source: FIVE_STEPS, first: "= first_device()", lit: ("create_context(", 2) },
        "This is where it fails if the two APIs run on different GPUs or drivers.",
    ),
];

fn name_file(slide: &mut Slide, listing: &Listing, top: f32) {
    slide.text(line(top, 36.0), Align2::RIGHT_CENTER, code(26.0), GREY, &listing.file());
}

pub fn kernel(stage: &Stage) -> Slide {
    let (mut slide, (listing, point)) = (Slide::titled("The kernel"), KERNEL[stage.step]);
    name_file(&mut slide, &listing, 94.0);
    listing.show(&mut slide, 134.0);
    slide.left(rect(60.0, 530.0, 940.0, 290.0), prose(46.0), WHITE, point);
    slide.screen(rect(1040.0, 534.0, 500.0, 288.0), true);
    slide
}

pub fn context(stage: &Stage) -> Slide {
    let (mut slide, (listing, point)) = (Slide::titled("The context"), CONTEXT[stage.step]);
    name_file(&mut slide, &listing, 94.0);
    listing.show(&mut slide, 134.0);
    slide.left(line(504.0, 60.0), prose(40.0), WHITE, point);

    let facts = stage.facts(&mut slide, !stage.live.properties.is_empty());
    let (left, right) = (column(line(576.0, 46.0), 0, 2).with_max_x(860.0), rect(900.0, 576.0, 640.0, 46.0));
    let whose = if std::ptr::eq(facts, stage.live) { "This machine's" } else { "That machine's" };
    slide.left(left, prose(32.0), GREY, &format!("{whose} properties"));
    for (index, [name, value]) in facts.properties.iter().enumerate() {
        let row = left.translate(egui::vec2(0.0, 54.0 + 52.0 * index as f32));
        slide.left(
            row,
            code(33.0),
            stage.colour(facts, if name.contains("PLATFORM") { GREEN } else { BLUE }),
            name,
        );
        slide.text(row, Align2::RIGHT_CENTER, code(33.0), stage.colour(facts, WHITE), value);
    }
    if stage.step == 1 {
        slide.left(right, prose(32.0), GREY, "What came of it");
        let (colour, outcome) = match facts.refusal("interop") {
            None => {
                (stage.colour(facts, GREEN), format!("{} can share with this OpenGL context.", facts.device))
            }
            Some(reason) => (ORANGE, format!("No sharing: {}.", cut(reason, 150))),
        };
        slide.text(rect(900.0, 632.0, 640.0, 204.0), Align2::LEFT_TOP, prose(36.0), colour, &outcome);
    }
    slide
}
