//! A reference orbit and its skip table, laid out as `kernels/engine/reference.h` reads them.

use bytemuck::{Pod, Zeroable};

use super::reference::{Ending, Piece};
pub use super::skips::LEAF;
use super::skips::{Run, TERMS, Tree};
use super::wide::times;
use super::{Complex, Real};

/// Plain steps must stop at a tiny point, and at the last point. Those are stored 2^this times too large, so
/// that they look like an escape and need no test of their own.
const MARK: i32 = 40;

/// A node of the skip table.
#[repr(C, packed)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Skip<R> {
    /// The exponents of z and c must be below these.
    pub bounds: [i32; 2],
    /// The exponents of A and B.
    pub exponents: [i32; 2],
    /// The mantissa of A, and its products with p₁ to p₄.
    pub series: [[R; 2]; TERMS + 1],
    /// The mantissa of B.
    pub b: [R; 2],
}

/// Block i holds the `LEAF` points of the orbit from index 1 + `LEAF` × i on, and two runs of the skip table.
#[repr(C, packed)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Block<R> {
    /// Z / 2^exponent.
    pub z: [[R; 2]; LEAF],
    /// Zero unless Z is tiny, or is the last point.
    pub exponents: [i32; LEAF],
    /// The shortest run that starts at this block.
    pub leaf: Skip<R>,
    /// The longer run whose first half ends with this block.
    pub node: Skip<R>,
}

/// What there is to know of an orbit besides its blocks.
#[repr(C, packed)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Summary<R> {
    /// The run from Z₁ to the end.
    pub whole: Skip<R>,
    /// The last point's index.
    pub end: u32,
    /// The index at which pixels go on from the last point.
    pub again: u32,
    /// The blocks in each of the buffers that hold them.
    pub page: u32,
    /// The first block of the orbit that the fields above describe. That is the orbit of 0 in a Julia set,
    /// where the orbit of the view's centre comes before it.
    pub first: u32,
    /// With `centre_again`, the `end` and the `again` of the orbit of a Julia view's centre.
    pub centre_end: u32,
    pub centre_again: u32,
    /// See [`super::OrbitPlan::merged_exponent`].
    pub merged: i32,
    pub spare: u32,
}

/// Turns an orbit's pieces into blocks.
#[derive(Default)]
pub struct Builder<R> {
    power: u32,
    tree: Tree,
    /// The blocks that have not been taken yet.
    blocks: Vec<Block<R>>,
    /// How many blocks have been taken.
    taken: usize,
    pub points: usize,
    /// Nodes that were completed after their blocks had been taken, with those blocks' indices.
    pub late: Vec<(usize, Skip<R>)>,
}

impl<R: Real> Skip<R> {
    fn new(run: &Run) -> Self {
        let a = [run.a.re, run.a.im];
        let mut series = [a; TERMS + 1];
        for (factor, &term) in series[1..].iter_mut().zip(&run.terms) {
            *factor = times(a, term);
        }
        Self {
            bounds: [run.z_exponent(), run.c_exponent()],
            exponents: [run.a.exponent, run.b.exponent],
            series: series.map(|factor| factor.map(R::narrow)),
            b: [run.b.re, run.b.im].map(R::narrow),
        }
    }
}

/// A point as a block holds it: its mantissa and its exponent.
fn stored<R: Real>(z: Complex, is_last: bool, power: u32) -> ([R; 2], i32) {
    let z = if z == Complex::ZERO { Complex { re: 1.0, ..z } } else { z };
    let exponent = if z.exponent < 2 * R::TINY / power as i32 || is_last { z.exponent - MARK } else { 0 };
    (Complex { exponent: z.exponent - exponent, ..z }.plain().map(R::narrow), exponent)
}

impl<R: Real> Builder<R> {
    pub fn new(power: u32) -> Self {
        Self { power, ..Self::default() }
    }

    /// Adds the blocks for a piece of the orbit. Returns the summary if that piece is the last.
    pub fn add(&mut self, Piece { points, ending }: &Piece) -> Option<Summary<R>> {
        self.points += points.len();
        for (index, eight) in points.chunks(LEAF).enumerate() {
            self.add_block(eight, ending.is_some() && LEAF * (index + 1) >= points.len());
        }
        let Self { tree, blocks, taken, late, .. } = self;
        let whole = ending.map(|_| tree.finish(|at, run| place_node(blocks, *taken, late, at, run)));

        let again = if let Some(Ending::Cycle(index)) = ending { *index } else { 0 };
        whole.map(|whole| Summary {
            whole: Skip::new(&whole),
            end: self.points as u32,
            again,
            page: u32::MAX,
            ..Summary::zeroed()
        })
    }

    fn add_block(&mut self, points: &[Complex], has_end: bool) {
        // No step starts from the orbit's last point.
        let steps = &points[..points.len() - usize::from(has_end)];
        let mut block = Block::<R>::zeroed();
        let (mut mantissas, mut exponents) = (block.z, block.exponents);
        for (at, &z) in points.iter().enumerate() {
            (mantissas[at], exponents[at]) = stored(z, at == steps.len(), self.power);
        }
        (block.z, block.exponents) = (mantissas, exponents);
        if !steps.is_empty() {
            let Self { power, tree, blocks, taken, late, .. } = self;
            block.leaf =
                Skip::new(&tree.add(steps, *power, |at, run| place_node(blocks, *taken, late, at, run)));
            block.node = block.leaf;
        }
        self.blocks.push(block);
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.blocks[..])
    }

    pub fn take(&mut self) -> Vec<Block<R>> {
        self.taken += self.blocks.len();
        std::mem::take(&mut self.blocks)
    }
}

/// Puts the node for block `at` into that block or, if it is among those already `taken`, into `late`.
fn place_node<R: Real>(
    blocks: &mut [Block<R>],
    taken: usize,
    late: &mut Vec<(usize, Skip<R>)>,
    at: usize,
    run: &Run,
) {
    match at.checked_sub(taken) {
        Some(index) => blocks[index].node = Skip::new(run),
        None => late.push((at, Skip::new(run))),
    }
}
