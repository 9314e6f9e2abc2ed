//! A reference orbit and its skip table, laid out as `kernels/engine/perturb.h` reads them.

use bytemuck::{Pod, Zeroable};

use super::reference::{Ending, Piece};
pub use super::skips::LEAF;
use super::skips::{Run, Tree};
use super::wide::EXPONENT_LIMIT;
use super::{Complex, Decimal};

/// A point that is no ordinary number is stored 2^this too large. It then looks like an escape, which
/// stops a run of plain steps with no test of its own.
const MARK: i32 = 40;

/// `f32` or `f64`.
pub trait Real: Pod + Default + Send + Sync + Into<f64> {
    /// A reference point below 2^this keeps its own exponent.
    const TINY: i32;

    /// The nearest value.
    fn narrow(value: f64) -> Self;

    /// Two values whose sum is `number` to twice the precision.
    fn split(number: &Decimal) -> [Self; 2] {
        let high = Self::narrow(number.to_f64());
        [high, Self::narrow(number.beyond(high.into()))]
    }
}

impl Real for f32 {
    const TINY: i32 = -60;

    fn narrow(value: f64) -> Self {
        value as Self
    }
}

impl Real for f64 {
    const TINY: i32 = -450;

    fn narrow(value: f64) -> Self {
        value
    }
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

/// Block i has the points from Z at 1 + LEAF × i on.
#[repr(C, packed)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Block<R> {
    /// Z / 2^exponent.
    pub z: [[R; 2]; LEAF],
    /// If z's exponent is below this, a skip from here is long enough to leave plain steps for.
    pub leave: i32,
    pub spare: [i32; 3],
    /// Zero unless Z is tiny, or is the last point.
    pub exponents: [i32; LEAF],
    /// The leaf that starts here, and the node whose left half ends here.
    pub skips: [Skip<R>; 2],
}

/// What there is to know of an orbit besides its blocks.
#[repr(C, packed)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Summary<R> {
    /// The run from Z₁ to the end.
    pub whole: Skip<R>,
    /// The last point's index, and the index at which pixels go on from there.
    pub end: u32,
    pub again: u32,
    /// The blocks in each of the buffers that hold them.
    pub page: u32,
    pub spare: u32,
}

/// Turns an orbit's pieces into blocks.
#[derive(Default)]
pub struct Builder<R> {
    tree: Tree,
    /// The blocks that have not been taken, and the number that have.
    blocks: Vec<Block<R>>,
    taken: usize,
    pub points: usize,
    /// Nodes that were completed after their blocks had been taken, with those blocks' indices.
    pub late: Vec<(usize, Skip<R>)>,
}

fn round<R: Real>(run: Run) -> Skip<R> {
    let bound =
        |log2: f64| (log2 - 0.5).floor().clamp((-2 * EXPONENT_LIMIT).into(), EXPONENT_LIMIT.into()) as i32;
    let [a, b] = [run.a, run.b].map(|z| [z.re, z.im].map(R::narrow));
    Skip {
        a,
        b,
        exponents: [run.a.exponent, run.b.exponent],
        bounds: [bound(run.z_bound), bound(run.c_bound)],
    }
}

impl<R: Real> Builder<R> {
    /// Returns the summary after the last piece.
    pub fn add(&mut self, (points, ending): &Piece) -> Option<Summary<R>> {
        let (mut nodes, first) = (Vec::new(), self.blocks.len());
        self.points += points.len();
        for (index, eight) in points.chunks(LEAF).enumerate() {
            let has_end = ending.is_some() && LEAF * (index + 1) >= points.len();
            let (mut block, steps) = (Block::<R>::zeroed(), &eight[..eight.len() - usize::from(has_end)]);
            let (mut all, mut exponents) = (block.z, [0; LEAF]);
            for (at, &z) in eight.iter().enumerate() {
                let z = if z == Complex::ZERO { Complex { re: 1.0, ..z } } else { z };
                let is_marked = z.exponent < R::TINY || at == steps.len();
                let exponent = if is_marked { z.exponent - MARK } else { 0 };
                (all[at], exponents[at]) =
                    (Complex { exponent: z.exponent - exponent, ..z }.plain().map(R::narrow), exponent);
            }
            (block.z, block.exponents, block.leave) = (all, exponents, -EXPONENT_LIMIT);
            if !steps.is_empty() {
                block.skips = [round(self.tree.add(steps, |at, run| nodes.push((at, run)))); 2];
            }
            self.blocks.push(block);
        }
        let whole = ending.map(|_| self.tree.finish(|at, run| nodes.push((at, run))));
        for (at, run) in nodes {
            match at.checked_sub(self.taken) {
                Some(at) => self.blocks[at].skips = [{ self.blocks[at].skips }[0], round(run)],
                None => self.late.push((at, round(run))),
            }
        }
        // The node of four leaves is in the second of their blocks, unless the end comes before that.
        for four in self.blocks[first..].chunks_mut(4) {
            let node = { four[usize::from(four.len() > 2)].skips }[1];
            four[0].leave = { node.bounds }[0];
        }
        let again = if let Some(Ending::Cycle(index)) = ending { *index } else { 0 };
        whole.map(|whole| Summary {
            whole: round(whole),
            end: self.points as u32,
            again,
            page: u32::MAX,
            spare: 0,
        })
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.blocks[..])
    }

    pub fn take(&mut self) -> Vec<Block<R>> {
        self.taken += self.blocks.len();
        std::mem::take(&mut self.blocks)
    }
}
