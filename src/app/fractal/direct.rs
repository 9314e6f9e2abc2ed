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
