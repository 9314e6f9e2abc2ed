//! The structs that the host shares with the kernels, and the check that both sides agree.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};

use super::kernels::Tuning;
use super::source;
use super::user::log::{Log, Message};
use crate::fractal::{Cell, Colours, Decimal, Grid, Point, Real, Rung, Skip, Srgb, View};
use crate::{Result, cl};

/// See `kernels/engine/frame.h`.
#[repr(C, packed)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Frame<R> {
    re: [R; 2],
    im: [R; 2],
    step: [R; 2],
    bailout: R,
    log2_bailout: R,
    middle_x: f32,
    middle_y: f32,
    down: f32,
    exponent: i32,
    width: u32,
    height: u32,
    top: u32,
    limit: u32,
    orbit_end: u32,
    leaves: u32,
}

/// What a perturbed frame needs to know of its reference orbit.
#[derive(Clone, Copy)]
pub(super) struct Origin<'a> {
    pub point: &'a [Decimal; 2],
    pub orbit_end: u32,
    pub leaves: u32,
}

/// The kernel argument for the rows of `grid` from `top`.
pub(super) fn frame(view: &View, grid: &Grid, top: u32, double: bool, origin: Option<Origin>) -> Vec<u8> {
    if double { frame_in::<f64>(view, grid, top, origin) } else { frame_in::<f32>(view, grid, top, origin) }
}

fn frame_in<R: Real>(view: &View, grid: &Grid, top: u32, origin: Option<Origin>) -> Vec<u8> {
    let [re, im, step] = match origin {
        Some(origin) => {
            let [re, im] = grid.steps_from(origin.point);
            [re, im, 1.0].map(|steps| [steps * grid.wide_step.mantissa, 0.0].map(R::narrow))
        }
        None => [&grid.centre[0], &grid.centre[1], &grid.step].map(R::split),
    };
    let bailout = view.escape_radius * view.escape_radius;
    let [middle_x, middle_y] = grid.middle().map(|n| n as f32);
    let frame = Frame {
        re,
        im,
        step,
        bailout: R::narrow(bailout),
        log2_bailout: R::narrow(bailout.log2()),
        middle_x,
        middle_y,
        down: grid.down as f32,
        exponent: grid.wide_step.exponent,
        width: grid.size[0],
        height: grid.size[1],
        top,
        limit: view.limit(),
        orbit_end: origin.map_or(0, |origin| origin.orbit_end),
        leaves: origin.map_or(0, |origin| origin.leaves),
    };
    bytemuck::bytes_of(&frame).to_vec()
}

/// See `kernels/engine/colour.h`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Look {
    divisor: u32,
    entries: u32,
    inside: [u8; 4],
    limit: u32,
}

impl Look {
    pub(super) fn new(colours: &Colours, limit: u32) -> Self {
        Self { divisor: colours.divisor, entries: colours.table.len() as u32, inside: colours.inside, limit }
    }
}

/// The size of a kernel's `State`, which the host only allocates.
pub(super) fn state_size(rung: Rung) -> usize {
    16 * (1 + usize::from(rung.double) + usize::from(rung.perturbed))
}

/// The C expression for a struct's size and each field's offset, with the host's value.
macro_rules! facts {
    ($name:literal, $host:ty: $($field:ident),*) => {
        vec![
            (format!("sizeof({})", $name), size_of::<$host>()),
            $((format!("(size_t)&((global {} *)0)->{}", $name, stringify!($field)), offset_of!($host, $field))),*
        ]
    };
}

/// Has the device report its sizes and offsets, and lists those that differ from the host's.
pub fn layout_mismatches(queue: &cl::Queue, rung: Rung) -> Result<Vec<String>> {
    fn in_precision<R>(perturbed: bool) -> Vec<(String, usize)> {
        let mut facts = facts!("Frame", Frame<R>: re, im, step, bailout, log2_bailout, middle_x, middle_y, down,
            exponent, width, height, top, limit, orbit_end, leaves);
        if perturbed {
            facts.extend(facts!("Point", Point<R>: z, leave, exponent));
            facts.extend(facts!("Skip", Skip<R>: a, b, exponents, bounds));
        }
        facts
    }
    let iterating = [
        if rung.double { in_precision::<f64>(rung.perturbed) } else { in_precision::<f32>(rung.perturbed) },
        facts!("Look", Look: divisor, entries, inside, limit),
        facts!("Cell", Cell: count, fraction),
        vec![
            ("(size_t)&((global Cell *)0)->dx".into(), offset_of!(Cell, offset)),
            ("sizeof(State)".into(), state_size(rung)),
        ],
    ];
    let logging = [
        facts!("DebugLog", Log: only, counts, messages),
        facts!("DebugMessage", Message: kind, line, item, value, file, text),
    ];
    let programs = [
        (source::engine("iterate.cl"), iterating.concat()),
        (source::engine("shade.cl"), facts!("Srgb", Srgb: light, byte)),
        (source::expand("layout", "#include \"debug.h\"", &mut |_| None), logging.concat()),
    ];

    let context = queue.context();
    let options = Tuning::of(context.device()).options(rung, true) + " -DCARDIOID_DEBUG";
    let mut mismatches = Vec::new();
    for (text, facts) in programs {
        let body: String = facts.iter().map(|(expression, _)| format!("*out++ = {expression};\n")).collect();
        let text = format!("{text}kernel void report(global uint *out) {{\n{body}}}");
        let mut answers = vec![0_u32; facts.len()];
        let buffer = cl::Buffer::from_slice(context, &answers)?;
        queue.launch(
            &cl::Program::build(context, &text, &options)?.kernel("report")?,
            &[&buffer],
            [1, 1],
            None,
        )?;
        queue.read(&buffer, &mut answers)?;
        let wrong = facts.iter().zip(answers).filter(|((_, host), device)| *host != *device as usize);
        mismatches.extend(
            wrong.map(|((expression, host), device)| {
                format!("{expression} is {device}, but {host} on the host")
            }),
        );
    }
    Ok(mismatches)
}
