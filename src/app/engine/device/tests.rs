//! The host's structs against the kernels'.

use std::mem::offset_of;

use anyhow::Result;

use cardioid::cl;

use super::layout::{Fields, cell_bytes, state_size};
use super::map::{Layer, Placement};
use super::sampler::{Pass, Square};
use super::tuning::Tuning;
use crate::engine::source;
use crate::engine::user::display::Written;
use crate::engine::user::log::{Log, Message};
use crate::fractal::tables::{Block, Skip, Summary};
use crate::fractal::transfer::TransferNumbers;
use crate::fractal::{Arithmetic, Shader, Srgb};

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
fn mismatches(queue: &cl::Queue, arithmetic: Arithmetic) -> Result<Vec<String>> {
    fn in_precision<R>(perturbed: bool) -> Vec<(String, usize)> {
        let mut facts = facts!("Frame", Fields<R>: re, im, step, along, across, seed, bailout, log2_bailout, middle_x, middle_y, down,
            exponent, width, height, limit);
        if perturbed {
            facts.extend(facts!("Block", Block<R>: z, exponents, leaf, node));
            facts.extend(facts!("Summary", Summary<R>: whole, end, again, page, first, centre_end, centre_again, merged));
            facts.extend(facts!("Skip", Skip<R>: bounds, exponents, series, b));
        }
        facts
    }
    let iterating = [
        if arithmetic.double {
            in_precision::<f64>(arithmetic.perturbed)
        } else {
            in_precision::<f32>(arithmetic.perturbed)
        },
        facts!("Colouring", Shader: divisor, entries, inside, limit, stride, first, rate, shift, linear,
            adaptation, head_start, calming, height, relief, light_x, light_y, strength, transfer),
        facts!("Transfer", TransferNumbers: curve, is_flat, is_stepped, count_shift, gain, entry),
        facts!("Pass", Pass: slot, source, listed, budget, undecided, unfinished, escaped, work),
        vec![
            ("(size_t)&((global Pass *)0)->pitch".into(), offset_of!(Square, pitch)),
            ("sizeof(Cell)".into(), cell_bytes(arithmetic.distance)),
            ("sizeof(State)".into(), state_size(arithmetic)),
        ],
    ];
    let logging = [
        facts!("DebugLog", Log: only, counts, messages),
        facts!("DebugMessage", Message: kind, line, item, value, file, text),
    ];
    let drawing = [
        facts!("Srgb", Srgb: light, byte),
        facts!("Placement", Placement: cells, first_texel, pitch, spacing, is_measured),
        facts!("Layer", Layer: corner, along, down, first_texel, pitch, first_opacity, columns, narrowing, sharpening),
    ];
    let context = queue.context();
    let tuned = Tuning::new(context.device(), true).options(arithmetic, true);
    let programs = [
        (source::engine("iterate.cl") + &source::engine("colour.h"), tuned.as_str(), iterating.concat()),
        (
            source::engine("convert.cl"),
            "",
            facts!("Written", Written: kind, scalar, channels, slots, width, height, row, low, high),
        ),
        (source::engine("map.cl"), tuned.as_str(), drawing.concat()),
        (
            source::expand("layout", "#include \"debug.h\"", &mut |_| None),
            "-DCARDIOID_DEBUG",
            logging.concat(),
        ),
    ];

    let mut mismatches = Vec::new();
    for (text, options, facts) in programs {
        let body: String = facts.iter().map(|(expression, _)| format!("*out++ = {expression};\n")).collect();
        let text = format!("{text}kernel void report(global uint *out) {{\n{body}}}");
        let mut answers = vec![0_u32; facts.len()];
        let buffer = cl::Buffer::from_slice(context, &answers)?;
        queue.launch(
            &cl::Program::build(context, &text, options)?.kernel("report")?,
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

#[test]
fn host_and_device_agree_on_every_struct() {
    let compiler = crate::testing::compiler();
    for (double, perturbed) in [(false, false), (true, false), (false, true), (true, true)] {
        if !double || compiler.device().info().has_fp64 {
            for distance in [false, true] {
                assert_eq!(
                    mismatches(
                        compiler.queue(),
                        Arithmetic { double, perturbed, distance, ..Arithmetic::F32 }
                    )
                    .unwrap(),
                    [""; 0]
                );
            }
        }
    }
}
