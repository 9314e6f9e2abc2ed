//! The structs that the host shares with the kernels.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use cardioid::cl;

use super::uploaded::Uploaded;
use crate::fractal::{Arithmetic, Cell, Real, Scene};

/// See `kernels/engine/frame.h`.
#[repr(C, packed)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Fields<R> {
    pub re: [R; 2],
    pub im: [R; 2],
    pub step: [R; 2],
    pub along: [R; 2],
    pub across: [R; 2],
    pub seed: [R; 2],
    pub bailout: R,
    pub log2_bailout: R,
    pub middle_x: f32,
    pub middle_y: f32,
    pub down: f32,
    pub exponent: i32,
    pub width: u32,
    pub height: u32,
    pub limit: u32,
    pub spare: u32,
}

/// A [`Fields`] in the precision of the kernel that takes it.
pub struct Frame {
    bytes: Vec<u8>,
    pub limit: u32,
}

impl Frame {
    /// The frame for all of `scene`. Perturbation needs the `reference` orbit.
    pub fn new(scene: &Scene, arithmetic: Arithmetic, reference: Option<&Uploaded>) -> Self {
        Self::of_rows(scene, arithmetic, reference, 0..scene.view.size[1])
    }

    /// A frame that treats these `rows` as a whole picture.
    pub fn of_rows(
        scene: &Scene,
        arithmetic: Arithmetic,
        reference: Option<&Uploaded>,
        rows: Range<u32>,
    ) -> Self {
        let bytes = if arithmetic.double {
            bytes::<f64>(scene, reference, rows)
        } else {
            bytes::<f32>(scene, reference, rows)
        };
        Self { bytes, limit: scene.limit() }
    }

    pub fn value(&self) -> cl::Value<'_> {
        cl::Value(&self.bytes)
    }
}

fn bytes<R: Real>(scene: &Scene, reference: Option<&Uploaded>, rows: Range<u32>) -> Vec<u8> {
    let grid = scene.view.grid();
    let [re, im, step, along, across] = match reference {
        Some(reference) => {
            let [re, im] = grid.steps_from(&reference.plan.point);
            [re, im, 1.0, grid.turn[0], grid.turn[1]]
                .map(|steps| [steps * grid.wide_step.mantissa, 0.0].map(R::narrow))
        }
        None => {
            let [along, across] = grid.span([1.0, 0.0]);
            [&grid.centre[0], &grid.centre[1], &grid.step, &along, &across].map(R::split)
        }
    };
    let bailout = scene.iteration.escape_radius.powi(2);
    let [middle_x, middle_y] = grid.middle().map(|n| n as f32);
    let frame = Fields {
        re,
        im,
        step,
        along,
        across,
        seed: scene.formula.seed().unwrap_or_default().map(R::narrow),
        bailout: R::narrow(bailout),
        log2_bailout: R::narrow(bailout.log2()),
        middle_x,
        middle_y: middle_y - rows.start as f32,
        down: grid.down as f32,
        exponent: grid.wide_step.exponent,
        width: grid.size[0],
        height: rows.len() as u32,
        limit: scene.limit(),
        spare: 0,
    };
    bytemuck::bytes_of(&frame).to_vec()
}

/// The size of a kernel's `Cell`.
pub fn cell_bytes(distance: bool) -> usize {
    if distance { 24 } else { 8 }
}

/// Reads a kernel's `Cell` from its 32-bit words.
pub fn cell_of(words: &[u32]) -> Cell {
    let float = |index: usize| words.get(index).map_or(0.0, |&bits| f32::from_bits(bits));
    Cell {
        count: words[0],
        fraction: float(1),
        offset: [0.0; 2],
        distance: float(2),
        outward: [3, 4].map(float),
    }
}

/// The size of a kernel's `State`, which the host only allocates.
pub fn state_size(Arithmetic { double, perturbed, distance, .. }: Arithmetic) -> usize {
    let (without_derivative, derivative) = match (double, perturbed) {
        (false, false) => (16, 16),
        (true, false) | (false, true) => (32, 16),
        (true, true) => (48, 32),
    };
    without_derivative + if distance { derivative } else { 0 }
}
