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
    dispatch!(Level::new(), simd => if double {
        in_lanes::<_, f64x8<_>>(simd, points, rules, cells);
    } else {
        in_lanes::<_, f32x16<_>>(simd, points, rules, cells);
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
    for (points, cells) in points.chunks(V::LEN).zip(cells.chunks_mut(V::LEN)) {
        let (mut cx, mut cy, mut live) = (zero, zero, 0_u64);
        for (lane, &point) in points.iter().enumerate() {
            cx.as_mut_slice()[lane] = V::Element::narrow(point[0]);
            cy.as_mut_slice()[lane] = V::Element::narrow(point[1]);
            live |= u64::from(!(rules.shortcuts && in_main_body(point))) << lane;
        }
        cells.fill(Cell::INSIDE);

        let (mut z, mut seen, mut n) = ([zero; 2], [zero; 2], 0_u32);
        while live != 0 && n < rules.limit && !rules.cancel.load(Ordering::Relaxed) {
            let steps = BLOCK.min(rules.limit - n);
            let mut ahead = z;
            for _ in 0..steps {
                ahead = step::<S, V>(ahead, cx, cy);
            }
            // Lanes that left, or overflowed, are replayed a step at a time to find when.
            let mut left = live & !norm::<S, V>(ahead).simd_le(bailout).to_bitmask();
            live &= !left;
            let mut count = n;
            while left != 0 {
                z = step::<S, V>(z, cx, cy);
                count += 1;
                let norms = norm::<S, V>(z);
                let mut now = left & !norms.simd_le(bailout).to_bitmask();
                left &= !now;
                while now != 0 {
                    let lane = now.trailing_zeros() as usize;
                    cells[lane] =
                        Cell::escaped(count, norms.as_slice()[lane].into() as f32, rules.escape_radius);
                    now &= now - 1;
                }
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
            measure::<S, V>(simd, [cx, cy], V::splat(simd, V::Element::narrow(spacing)), rules.cancel, cells);
        }
    }
}

/// Takes the steps of the points that escaped again, with their derivatives.
#[inline(always)]
fn measure<S: Simd, V: SimdFloat<S, Element: Real>>(
    simd: S,
    [cx, cy]: [V; 2],
    spacing: V,
    cancel: &AtomicBool,
    cells: &mut [Cell],
) {
    let zero = V::splat(simd, V::Element::narrow(0.0));
    let (mut z, mut d, mut n) = ([zero; 2], [zero; 2], 0_u32);
    while let Some(next) =
        cells.iter().map(|cell| cell.count).filter(|&count| count > n && count < u32::MAX).min()
    {
        while n < next && !cancel.load(Ordering::Relaxed) {
            let [x, y] = [z[0] + z[0], z[1] + z[1]];
            d = [x.mul_add(d[0], (-y).mul_add(d[1], spacing)), x.mul_add(d[1], y * d[0])];
            (z, n) = (step::<S, V>(z, cx, cy), n + 1);
        }
        n = next;
        for (lane, cell) in cells.iter_mut().enumerate().filter(|(_, cell)| cell.count == n) {
            let [z, d]: [[f64; 2]; 2] = [z, d].map(|number| number.map(|part| part.as_slice()[lane].into()));
            cell.measure(z, d, 0);
        }
    }
}

#[inline(always)]
fn step<S: Simd, V: SimdFloat<S>>([x, y]: [V; 2], cx: V, cy: V) -> [V; 2] {
    [(-y).mul_add(y, x.mul_add(x, cx)), (x + x).mul_add(y, cy)]
}

#[inline(always)]
fn norm<S: Simd, V: SimdFloat<S>>([x, y]: [V; 2]) -> V {
    x.mul_add(x, y * y)
}
