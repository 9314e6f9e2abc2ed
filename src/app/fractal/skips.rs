//! The skip table: runs of steps that act on a small offset as z ← Az + Bc.
//!
//! The runs form a binary tree. Leaf i is the run of [`LEAF`] steps from step 1 + LEAF × i, and each
//! node above joins two neighbours. A run is cut short at the orbit's end.
//!
//! Each run has one bound for z and another for c. The table therefore depends on the orbit alone,
//! and survives panning and zooming either way.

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

    /// The steps from `points`. If none is tiny, plain numbers will do, and are several times as fast.
    fn leaf(points: &[Complex]) -> Self {
        if points.iter().any(|z| !(-50..1).contains(&z.exponent)) {
            return points.iter().map(|&z| Self::step(z)).fold(Self::EMPTY, Self::then);
        }
        let norm = |[re, im]: [f64; 2]| re * re + im * im;
        let (mut a, mut b, mut tightest) = ([1.0, 0.0], [0.0; 2], [0.0_f64; 2]);
        for z in points.iter().map(|z| z.plain()) {
            let inverse = 1.0 / norm(z);
            tightest = [tightest[0].max(norm(a) * inverse), tightest[1].max(norm(b) * inverse)];
            let times = |[re, im]: [f64; 2]| [2.0 * (z[0] * re - z[1] * im), 2.0 * (z[0] * im + z[1] * re)];
            (a, b) = (times(a), [times(b)[0] + 1.0, times(b)[1]]);
        }
        let escapes = points.iter().any(|z| norm(z.plain()) > 4.0);
        let [z_bound, c_bound] = tightest.map(|ratio| LOG2_EPSILON - 0.5 * ratio.log2());
        let [a, b] = [a, b].map(|[re, im]| Complex::new(re, im, 0));
        Self { a, b, z_bound: if escapes { f64::NEG_INFINITY } else { z_bound }, c_bound }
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

/// Builds the tree from left to right.
#[derive(Default)]
pub struct Tree {
    leaves: usize,
    /// The runs that still wait for their right neighbours, longest first, each with its first leaf.
    open: Vec<(usize, Run)>,
}

impl Tree {
    /// Adds the leaf for the steps from `points`, and returns it. `joined` hears of each node that this
    /// completes: the last leaf of its left half, and its run.
    pub fn add(&mut self, points: &[Complex], mut joined: impl FnMut(usize, Run)) -> Run {
        let leaf = Run::leaf(points);
        self.open.push((self.leaves, leaf));
        self.leaves += 1;
        (0..self.leaves.trailing_zeros()).for_each(|_| self.join(&mut joined));
        leaf
    }

    /// Completes the nodes that the orbit's end cuts short, and returns the run of all steps.
    pub fn finish(&mut self, mut joined: impl FnMut(usize, Run)) -> Run {
        (1..self.open.len()).for_each(|_| self.join(&mut joined));
        self.open.pop().map_or(Run::EMPTY, |(_, run)| run)
    }

    fn join(&mut self, joined: &mut impl FnMut(usize, Run)) {
        if let Some(((middle, right), (_, left))) = self.open.pop().zip(self.open.last_mut()) {
            *left = left.then(right);
            joined(middle - 1, *left);
        }
    }
}
