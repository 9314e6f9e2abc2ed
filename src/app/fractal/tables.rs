//! A reference orbit and its skip table, laid out as `kernels/engine/perturb.h` reads them.

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use super::skips::{self, LEAF, Run};
use super::wide::{EXPONENT_LIMIT, power_of_two};
use super::{Complex, Decimal, Reference};

/// An offset of 2^this or more can take a step in plain `f32` without underflow.
pub(super) const PLAIN_EXPONENT: i32 = -46;
/// A reference point below 2^this keeps its own exponent.
const TINY_EXPONENT: i32 = -100;

/// `f32` or `f64`.
pub trait Real: Pod + Send + Sync + Into<f64> {
    /// The nearest value.
    fn narrow(value: f64) -> Self;

    /// Two values whose sum is `number` to twice the precision.
    fn split(number: &Decimal) -> [Self; 2] {
        let high = Self::narrow(number.to_f64());
        [high, Self::narrow(number.beyond(high.into()))]
    }
}

impl Real for f32 {
    fn narrow(value: f64) -> Self {
        value as Self
    }
}

impl Real for f64 {
    fn narrow(value: f64) -> Self {
        value
    }
}

/// A point of the orbit.
#[repr(C, packed)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Point<R> {
    /// Z / 2^`exponent`.
    pub z: [R; 2],
    /// A plain run stops here if |z|² is below this: a skip may apply, or z may underflow. It is
    /// infinite at the end of the orbit and where Z is tiny.
    pub leave: R,
    /// Zero unless Z is tiny.
    pub exponent: R,
}

/// A node of the skip table.
#[repr(C, packed)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Skip<R> {
    /// The mantissa of A.
    pub a: [R; 2],
    /// The mantissa of B.
    pub b: [R; 2],
    /// The exponents of A and B.
    pub exponents: [i32; 2],
    /// The exponents of z and c must be below these.
    pub bounds: [i32; 2],
}

/// All that a perturbed pixel reads.
pub struct Tables<R> {
    /// The orbit.
    pub points: Vec<Point<R>>,
    /// The heap of runs.
    pub skips: Vec<Skip<R>>,
}

impl<R: Real> Tables<R> {
    /// Builds the skip table of `reference`, and rounds both to `R`.
    pub fn new(reference: &Reference) -> Self {
        let mantissa = |z: Complex| [z.re, z.im].map(R::narrow);
        let bound = |log2: f64| {
            (log2 - 0.5).floor().clamp((-2 * EXPONENT_LIMIT).into(), EXPONENT_LIMIT.into()) as i32
        };
        let skip = |run: &Run| Skip {
            a: mantissa(run.a),
            b: mantissa(run.b),
            exponents: [run.a.exponent, run.b.exponent],
            bounds: [bound(run.z_bound), bound(run.c_bound)],
        };
        let skips: Vec<Skip<R>> =
            skips::table(&reference.orbit).par_iter().with_min_len(4096).map(skip).collect();

        let end = reference.orbit.len() - 1;
        let point = |(index, &z): (usize, &Complex)| {
            let tiny = index > 0 && z.exponent < TINY_EXPONENT;
            let leave = match index % LEAF {
                _ if tiny || index == end => f64::INFINITY,
                1 => {
                    power_of_two(2 * { skips[skips.len() / 2 + index / LEAF].bounds }[0].max(PLAIN_EXPONENT))
                }
                _ => power_of_two(2 * PLAIN_EXPONENT),
            };
            let (z, exponent) = if tiny { (mantissa(z), z.exponent) } else { (z.plain().map(R::narrow), 0) };
            Point { z, leave: R::narrow(leave), exponent: R::narrow(exponent.into()) }
        };
        let points = reference.orbit.par_iter().enumerate().with_min_len(16384).map(point).collect();
        Self { points, skips }
    }
}
