//! The skip table: runs of steps that act on a small offset as z ← Az + Bc.
//!
//! It is a binary heap. With `leaves` a power of two, node `leaves + i` is the run of [`LEAF`]
//! steps from step `1 + LEAF × i`, and node `n` joins nodes `2n` and `2n + 1`. A run is cut short
//! at the orbit's end.
//!
//! Each run has one bound for z and another for c. The table therefore depends on the orbit alone,
//! and survives panning and zooming either way.

use rayon::prelude::*;

use super::Complex;

/// Steps in the shortest run.
pub const LEAF: usize = 8;
/// A step counts as linear while |z| is below this many bits of |Z|.
const LOG2_EPSILON: f64 = -24.0;

/// A run of steps.
#[derive(Clone, Copy)]
pub struct Run {
    /// The factor of z.
    pub a: Complex,
    /// The factor of c.
    pub b: Complex,
    /// The base-2 logarithm of the largest |z| that it holds for.
    pub z_bound: f64,
    /// The same for |c|.
    pub c_bound: f64,
}

impl Run {
    const EMPTY: Self =
        Self { a: Complex::ONE, b: Complex::ZERO, z_bound: f64::INFINITY, c_bound: f64::INFINITY };

    fn step(z: Complex) -> Self {
        // Beyond 2 a pixel may escape, which a skip must not pass over.
        let [re, im] = z.plain();
        let z_bound = if re * re + im * im > 4.0 { f64::NEG_INFINITY } else { z.rough_log2() + LOG2_EPSILON };
        Self { a: z.doubled(), b: Complex::ONE, z_bound, c_bound: f64::INFINITY }
    }

    fn then(self, next: Self) -> Self {
        Self {
            a: next.a * self.a,
            b: next.a * self.b + next.b,
            z_bound: self.z_bound.min(next.z_bound - self.a.rough_log2()),
            c_bound: self.c_bound.min(next.c_bound).min(next.z_bound - self.b.rough_log2()),
        }
    }
}

/// The heap for `orbit`, built in parallel. Runs beyond the end are empty.
pub fn table(orbit: &[Complex]) -> Vec<Run> {
    let steps = &orbit[1..orbit.len() - 1];
    let leaves = steps.len().div_ceil(LEAF).next_power_of_two();
    let mut heap = Vec::new();
    let leaf = |node: usize| {
        let run =
            node.checked_sub(leaves).and_then(|index| steps.chunks(LEAF).nth(index)).unwrap_or_default();
        run.iter().map(|&z| Run::step(z)).fold(Run::EMPTY, Run::then)
    };
    (0..2 * leaves).into_par_iter().with_min_len(1024).map(leaf).collect_into_vec(&mut heap);

    for level in (0..leaves.ilog2()).rev() {
        let (upper, children) = heap.split_at_mut(2 << level);
        let parents = upper[1 << level..].par_iter_mut().enumerate().with_min_len(2048);
        parents.for_each(|(index, parent)| *parent = children[2 * index].then(children[2 * index + 1]));
    }
    heap
}
