//! The structs that the host shares with the kernels.

use bytemuck::{Pod, Zeroable};
use cardioid::cl;

use super::uploaded::Uploaded;
use crate::fractal::{Arithmetic, Cell, Real, Scene};

/// See `kernels/engine/frame.h`.
#[repr(C, packed)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Fields<R> {
    re: [R; 2],
    im: [R; 2],
    step: [R; 2],
    along: [R; 2],
    across: [R; 2],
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
}

/// A [`Fields`] in the precision of the kernel that takes it.
pub struct Frame(Vec<u8>);

impl Frame {
    /// The rows of `scene` from `top`. Perturbation needs the `reference` orbit.
    pub fn new(scene: &Scene, top: u32, arithmetic: Arithmetic, reference: Option<&Uploaded>) -> Self {
        Self(if arithmetic.double {
            bytes::<f64>(scene, top, reference)
        } else {
            bytes::<f32>(scene, top, reference)
        })
    }

    pub fn value(&self) -> cl::Value<'_> {
        cl::Value(&self.0)
    }
}

fn bytes<R: Real>(scene: &Scene, top: u32, reference: Option<&Uploaded>) -> Vec<u8> {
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
        bailout: R::narrow(bailout),
        log2_bailout: R::narrow(bailout.log2()),
        middle_x,
        middle_y,
        down: grid.down as f32,
        exponent: grid.wide_step.exponent,
        width: grid.size[0],
        height: grid.size[1],
        top,
        limit: scene.limit(),
    };
    bytemuck::bytes_of(&frame).to_vec()
}

/// The 32-bit words in a kernel's `Cell`.
pub fn cell_words(distance: bool) -> usize {
    if distance { 8 } else { 4 }
}

/// Reads those words.
pub fn cell_of(words: &[u32]) -> Cell {
    let float = |index: usize| words.get(index).map_or(0.0, |&bits| f32::from_bits(bits));
    let (offset, outward) = ([2, 3].map(float), [5, 6].map(float));
    Cell { count: words[0], fraction: float(1), offset, distance: float(4), outward }
}

/// The size of a kernel's `State`, which the host only allocates.
pub fn state_size(Arithmetic { double, perturbed, distance }: Arithmetic) -> usize {
    16 * [true, double, perturbed, distance, double && perturbed && distance]
        .map(usize::from)
        .iter()
        .sum::<usize>()
}

#[cfg(test)]
mod tests;
