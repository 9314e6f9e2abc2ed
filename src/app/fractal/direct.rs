//! Direct iteration in SIMD lanes: the twin of `kernels/engine/direct.h`, with the same arithmetic.

use std::sync::atomic::{AtomicBool, Ordering};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16, f64x8};

use super::{Cell, Real};

/// Steps between two tests for escape.
const BLOCK: u32 = 16;

/// What all the points of a call share.
#[derive(Clone, Copy)]
pub struct Rules<'a> {
    pub power: u32,
    /// A Julia set's c.
    pub seed: Option<[f64; 2]>,
    /// The iteration limit.
    pub limit: u32,
    /// The escape radius.
    pub escape_radius: f64,
    /// Whether to use the cardioid, bulb and cycle tests.
    pub shortcuts: bool,
    /// The pixel spacing, if distances are wanted.
    pub step: Option<f64>,
    /// Once this is set, the results mean nothing.
    pub cancel: &'a AtomicBool,
}

/// Iterates `points` in single or double precision.
pub fn iterate(points: &[[f64; 2]], double: bool, rules: Rules, cells: &mut [Cell]) {
    dispatch!(Level::new(), simd => match (double, rules.power == 2) {
        (true, true) => in_lanes::<_, f64x8<_>>(simd, points, Rules { power: 2, ..rules }, cells),
        (false, true) => in_lanes::<_, f32x16<_>>(simd, points, Rules { power: 2, ..rules }, cells),
        // These are compiled apart, so that the squares have no test of the power in their loop.
        (true, false) => in_lanes::<_, f64x8<_>>(simd, points, rules, cells),
        (false, false) => in_lanes::<_, f32x16<_>>(simd, points, rules, cells),
    });
}

/// Whether a point is safely within the main cardioid or the period-2 bulb.
fn in_main_body([x, y]: [f64; 2]) -> bool {
    let q = (x - 0.25) * (x - 0.25) + y * y;
    q * (q + x - 0.25) < 0.25 * y * y - 1e-6 || (x + 1.0) * (x + 1.0) + y * y < 0.0625 - 1e-6
}

#[inline(always)]
fn in_lanes<S: Simd, V: SimdFloat<S, Element: Real>>(
    simd: S,
    points: &[[f64; 2]],
    rules: Rules,
    cells: &mut [Cell],
) {
    let zero = V::splat(simd, V::Element::narrow(0.0));
    let bailout = V::splat(simd, V::Element::narrow(rules.escape_radius * rules.escape_radius));
    let (power, has_main_body) = (rules.power, rules.shortcuts && rules.power == 2 && rules.seed.is_none());
    for (points, cells) in points.chunks(V::LEN).zip(cells.chunks_mut(V::LEN)) {
        let (mut pixels, mut live) = ([zero; 2], 0_u64);
        for (lane, &point) in points.iter().enumerate() {
            pixels[0].as_mut_slice()[lane] = V::Element::narrow(point[0]);
            pixels[1].as_mut_slice()[lane] = V::Element::narrow(point[1]);
            live |= u64::from(!(has_main_body && in_main_body(point))) << lane;
        }
        let (start, c) = match rules.seed {
            Some(seed) => (pixels, seed.map(|part| V::splat(simd, V::Element::narrow(part)))),
            None => ([zero; 2], pixels),
        };
        cells.fill(Cell::INSIDE);
        if rules.seed.is_some() {
            live &= !note_escapes::<S, V>(live, start, 0, bailout, rules, cells);
        }

        let (mut z, mut seen, mut n) = (start, start, 0_u32);
        while live != 0 && n < rules.limit && !rules.cancel.load(Ordering::Relaxed) {
            let steps = BLOCK.min(rules.limit - n);
            let mut ahead = z;
            for _ in 0..steps {
                ahead = step::<S, V>(ahead, c, power);
            }
            // Lanes that escaped or overflowed are replayed a step at a time, to find the exact count.
            let mut left = live & !norm::<S, V>(ahead).simd_le(bailout).to_bitmask();
            live &= !left;
            let mut count = n;
            while left != 0 {
                z = step::<S, V>(z, c, power);
                count += 1;
                left &= !note_escapes::<S, V>(left, z, count, bailout, rules, cells);
            }
            z = ahead;
            if rules.shortcuts {
                live &= !(z[0].simd_eq(seen[0]).to_bitmask() & z[1].simd_eq(seen[1]).to_bitmask());
                if (n + steps) ^ n > n {
                    seen = z;
                }
            }
            n += steps;
        }
        if let Some(spacing) = rules.step {
            measure::<S, V>(simd, [start, c], V::splat(simd, V::Element::narrow(spacing)), rules, cells);
        }
    }
}

/// Writes the cells of those `lanes` that have escaped with `z`, and returns those lanes. As a closure,
/// this would be compiled without the SIMD instructions of its caller.
#[inline(always)]
fn note_escapes<S: Simd, V: SimdFloat<S, Element: Real>>(
    lanes: u64,
    z: [V; 2],
    count: u32,
    bailout: V,
    rules: Rules,
    cells: &mut [Cell],
) -> u64 {
    let norms = norm::<S, V>(z);
    let escaped = lanes & !norms.simd_le(bailout).to_bitmask();
    let mut left = escaped;
    while left != 0 {
        let lane = left.trailing_zeros() as usize;
        // With a high power, the norm is too large for an `f32`.
        let [x, y]: [f64; 2] = [z[0].as_slice()[lane].into(), z[1].as_slice()[lane].into()];
        let size = if rules.power == 2 { norms.as_slice()[lane].into() } else { x * x + y * y };
        cells[lane] = Cell::escaped(count, size, rules.escape_radius, rules.power);
        left &= left - 1;
    }
    escaped
}

/// Finds the distances of the points that escaped, by iterating them again with their derivatives.
#[inline(always)]
fn measure<S: Simd, V: SimdFloat<S, Element: Real>>(
    simd: S,
    [mut z, c]: [[V; 2]; 2],
    spacing: V,
    rules: Rules,
    cells: &mut [Cell],
) {
    let [zero, power] = [0.0, rules.power.into()].map(|number| V::splat(simd, V::Element::narrow(number)));
    // From pixel to pixel, a Julia set's first z changes, and otherwise c does.
    let (mut d, added) = if rules.seed.is_some() { ([spacing, zero], zero) } else { ([zero; 2], spacing) };
    let (mut n, mut first_wanted) = (0_u32, 0_u32);
    while let Some(next) =
        cells.iter().map(|cell| cell.count).filter(|&count| count >= first_wanted && count < u32::MAX).min()
    {
        while n < next && !rules.cancel.load(Ordering::Relaxed) {
            let [u, v] = raised::<S, V>(z, rules.power - 1);
            let [x, y] = [power * u, power * v];
            d = [x.mul_add(d[0], (-y).mul_add(d[1], added)), x.mul_add(d[1], y * d[0])];
            (z, n) = (step::<S, V>(z, c, rules.power), n + 1);
        }
        (n, first_wanted) = (next, next + 1);
        for (lane, cell) in cells.iter_mut().enumerate().filter(|(_, cell)| cell.count == n) {
            let [z, d]: [[f64; 2]; 2] = [z, d].map(|number| number.map(|part| part.as_slice()[lane].into()));
            cell.measure(z, d, 0);
        }
    }
}

#[inline(always)]
fn step<S: Simd, V: SimdFloat<S>>([x, y]: [V; 2], [cx, cy]: [V; 2], power: u32) -> [V; 2] {
    if power == 2 {
        return [(-y).mul_add(y, x.mul_add(x, cx)), (x + x).mul_add(y, cy)];
    }
    let [u, v] = raised::<S, V>([x, y], power);
    [u + cx, v + cy]
}

/// Squares for each binary digit of the `power` after the first, and multiplies by z for each 1.
#[inline(always)]
fn raised<S: Simd, V: SimdFloat<S>>([x, y]: [V; 2], power: u32) -> [V; 2] {
    let [mut u, mut v] = [x, y];
    for digit in (0..power.ilog2()).rev() {
        [u, v] = [(-v).mul_add(v, u * u), (u + u) * v];
        if power >> digit & 1 == 1 {
            [u, v] = [(-v).mul_add(y, u * x), u.mul_add(y, v * x)];
        }
    }
    [u, v]
}

#[inline(always)]
fn norm<S: Simd, V: SimdFloat<S>>([x, y]: [V; 2]) -> V {
    x.mul_add(x, y * y)
}
