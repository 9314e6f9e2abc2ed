//! What comes before the first frame: the kernel, and the context.

use egui::Align2;

use super::listing::{self, FIVE_STEPS, InEach, Listing, Place};
use super::{State, cut};
use crate::lecture::slide::{
    BLUE, GREEN, GREY, ORANGE, Picture, Slide, WHITE, code, column, line, prose, rect,
};

/// Each step's code, and its caption.
pub const KERNEL: [(Place, &str); 3] = [
    (
        ("kernel void", "kernel void", 1),
        "The output is an image2d_t. The kernel cannot tell whether it is shared, so sharing changes nothing here.",
    ),
    (
        ("kernel void", "get_global_id", 4),
        "There is no loop over pixels. One work item runs for each, asks which it is, and finds its point c.",
    ),
    (
        ("for (;", "write_imagef", 1),
        "write_imagef takes floats from 0 to 1, and the hardware turns them into the texture's format.",
    ),
];

/// The context's page lights its properties, and then the call that makes it.
pub const CONTEXT: [InEach<Place>; 2] = [
    [
        ("= first_device(", "properties[]", 6),
        ("= first_device()", "let properties", 6),
        ("An OpenCL context", "properties = [", 5),
    ],
    [
        ("= first_device(", "cl_context context", 2),
        ("= first_device()", "create_context(", 2),
        ("An OpenCL context", "cl.Context(", 1),
    ],
];

fn name_file(slide: &mut Slide, listing: &Listing, top: f32) {
    slide.text(line(top, 36.0), Align2::RIGHT_CENTER, code(26.0), GREY, listing.source.path);
}

pub fn kernel(state: &State) -> Slide {
    let (mut slide, (place, point)) = (Slide::titled("The kernel"), KERNEL[state.step]);
    let listing = Listing { source: listing::KERNEL, place };
    name_file(&mut slide, &listing, 94.0);
    listing.show(&mut slide, 134.0);
    slide.left(rect(60.0, 530.0, 940.0, 290.0), prose(46.0), WHITE, point);
    let screen = rect(1040.0, 534.0, 500.0, 288.0);
    if state.live.device.is_empty() {
        slide.text(
            screen,
            Align2::CENTER_CENTER,
            prose(34.0),
            GREY,
            "There is no OpenCL here to run this kernel.",
        );
    } else {
        slide.screen(screen, Some(Picture::Example));
    }
    slide
}

/// The code and the caption of the context's second step. If sharing has failed, they show the call that
/// the `refusal` names.
fn outcome(state: &State, refusal: Option<&str>) -> (Listing, &'static str) {
    let context = Listing::of(state.language, FIVE_STEPS, CONTEXT[1]);
    match refusal {
        None => {
            (context, "This needs cl_khr_gl_sharing. clGetGLContextInfoKHR tells which device runs OpenGL.")
        }
        Some(reason) if reason.contains("clCreateContext") => {
            (context, "It fails here, since this driver lacks cl_khr_gl_sharing or does not run OpenGL.")
        }
        Some(reason) if reason.contains("clCreateFromGLTexture") => (
            Listing::of(state.language, FIVE_STEPS, super::walk::SHARED[0].places),
            "This driver makes the context, but lacks cl_khr_gl_sharing, and fails a little later.",
        ),
        Some(_) => (context.unlit(), "Sharing needs cl_khr_gl_sharing, and one GPU that runs both APIs."),
    }
}

pub fn context(state: &State) -> Slide {
    let mut slide = Slide::titled("The context");
    let facts = state.facts(&mut slide, !state.live.properties.is_empty());
    let (listing, point) = if state.step == 0 {
        let point = "The OpenCL context is made from the OpenGL one, which must be current.";
        (Listing::of(state.language, FIVE_STEPS, CONTEXT[0]), point)
    } else {
        outcome(state, facts.refusal("interop"))
    };
    name_file(&mut slide, &listing, 94.0);
    listing.show(&mut slide, 134.0);
    slide.left(line(504.0, 60.0), prose(40.0), WHITE, point);

    let (left, right) = (column(line(576.0, 46.0), 0, 2).with_max_x(860.0), rect(900.0, 576.0, 640.0, 46.0));
    let whose = if state.is_live(facts) { "This machine's" } else { "That machine's" };
    slide.left(left, prose(32.0), GREY, &format!("{whose} properties"));
    for (index, [name, value]) in facts.properties.iter().enumerate() {
        let row = left.translate(egui::vec2(0.0, 54.0 + 52.0 * index as f32));
        slide.left(
            row,
            code(33.0),
            state.colour(facts, if name.contains("PLATFORM") { GREEN } else { BLUE }),
            name,
        );
        slide.text(row, Align2::RIGHT_CENTER, code(33.0), state.colour(facts, WHITE), value);
    }
    if state.step == 1 {
        slide.left(right, prose(32.0), GREY, "What came of it");
        let (colour, outcome) = match facts.refusal("interop") {
            None => {
                (state.colour(facts, GREEN), format!("{} can share with this OpenGL context.", facts.device))
            }
            Some(reason) => (ORANGE, format!("No sharing: {}.", cut(reason, 150))),
        };
        slide.text(rect(900.0, 632.0, 640.0, 204.0), Align2::LEFT_TOP, prose(36.0), colour, &outcome);
    }
    slide
}
