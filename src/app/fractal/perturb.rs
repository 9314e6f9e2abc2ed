//! One perturbed pixel on the host: the twin of `kernels/engine/perturb.h`.

use std::sync::atomic::{AtomicBool, Ordering};

use super::skips::LEAF;
use super::tables::{Block, Skip, Summary};
use super::wide::{exponent_of, power_of_two};
use super::{Cell, Complex, Wide};

/// The most steps, or periods, between two tests for a cycle.
const RUN: u32 = 256;
/// An offset of 2^this or more can take a step in plain `f64` without underflow.
const PLAIN_EXPONENT: i32 = -400;
/// With a c of 2^this or more, whatever underflows is too small to matter.
const SAFE_EXPONENT: i32 = -900;

/// All that a perturbed pixel reads.
pub struct Tables {
    pub blocks: Vec<Block<f64>>,
    pub summary: Summary<f64>,
}

/// With `DISTANCE`, it follows its derivative too.
struct Pixel<'a, const DISTANCE: bool> {
    tables: &'a Tables,
    c: Complex,
    z: Complex,
    /// The pixel spacing, and how much z changes over it.
    step: Complex,
    derivative: Complex,
    /// The index into the reference orbit.
    m: usize,
    n: u32,
    limit: u32,
    bailout: f64,
}

/// Iterates the point that lies `c` from the reference. The result means nothing once cancelled.
pub fn cell<const DISTANCE: bool>(
    tables: &Tables,
    c: Complex,
    step: Wide,
    limit: u32,
    escape_radius: f64,
    cancel: &AtomicBool,
) -> Cell {
    let (z, step, bailout) =
        (Complex::ZERO, Complex::new(step.mantissa, 0.0, step.exponent), escape_radius.powi(2));
    let mut pixel = Pixel::<DISTANCE> { tables, c, z, step, derivative: z, m: 0, n: 0, limit, bailout };
    let (Summary { end, again, .. }, mut seen) = (tables.summary, (pixel.z, pixel.m));
    while pixel.n < limit && !cancel.load(Ordering::Relaxed) {
        let before = pixel.n;
        if !(pixel.take_periods() || pixel.skip() || pixel.run_plainly()) {
            pixel.derive(|pixel| pixel.reference(pixel.m) + pixel.z);
            pixel.z = (pixel.reference(pixel.m).doubled() + pixel.z) * pixel.z + pixel.c;
            (pixel.m, pixel.n) = (pixel.m + 1, pixel.n + 1);
        }
        let whole = pixel.reference(pixel.m) + pixel.z;
        let norm = norm(whole.plain());
        if norm > pixel.bailout {
            let mut cell = Cell::escaped(pixel.n, norm as f32, escape_radius);
            if DISTANCE {
                let Complex { re, im, exponent } = pixel.derivative;
                cell.measure(whole.plain(), [re, im], exponent);
            }
            return cell;
        }
        if whole.rough_log2() < pixel.z.rough_log2() || (pixel.m, again) == (end as usize, 0) {
            (pixel.z, pixel.m) = (whole, 0);
        } else if pixel.m == end as usize {
            pixel.m = again as usize;
        }
        if (pixel.z, pixel.m) == seen {
            break;
        }
        if pixel.n ^ before > before {
            seen = (pixel.z, pixel.m);
        }
    }
    Cell::INSIDE
}

fn norm([re, im]: [f64; 2]) -> f64 {
    re * re + im * im
}

/// a × b + c
fn multiply_add(a: [f64; 2], b: [f64; 2], c: [f64; 2]) -> [f64; 2] {
    [a[0] * b[0] - a[1] * b[1] + c[0], a[0] * b[1] + a[1] * b[0] + c[1]]
}

fn factors(Skip { a, b, exponents, .. }: Skip<f64>) -> [Complex; 2] {
    [(a, exponents[0]), (b, exponents[1])].map(|([re, im], exponent)| Complex { re, im, exponent })
}

impl<const DISTANCE: bool> Pixel<'_, DISTANCE> {
    /// Takes the derivative through a step from the whole value `w`.
    fn derive(&mut self, w: impl FnOnce(&Self) -> Complex) {
        if DISTANCE {
            self.derivative = w(self).doubled() * self.derivative + self.step;
        }
    }

    fn reference(&self, m: usize) -> Complex {
        let Some(index) = m.checked_sub(1) else { return Complex::ZERO };
        let block = &self.tables.blocks[index / LEAF];
        let [re, im] = block.z[index % LEAF];
        Complex::new(re, im, block.exponents[index % LEAF])
    }

    fn is_plain(&self) -> bool {
        self.z.exponent >= PLAIN_EXPONENT || self.c.exponent >= SAFE_EXPONENT
    }

    /// Near a minibrot, takes whole periods as v ← v² + k.
    fn take_periods(&mut self) -> bool {
        let Summary { whole, end, again, .. } = self.tables.summary;
        let ([a, b], [z_bound, c_bound]) = (factors(whole), whole.bounds);
        let holds = self.c.exponent < c_bound.min(z_bound - 2) && 2 * self.z.exponent + 6 < z_bound;
        if self.m != 0 || again != 0 || !holds || end <= LEAF as u32 || a == Complex::ZERO {
            return false;
        }
        let (k, v) = (a * ((a + b) * self.c + self.reference(end as usize)), a * self.z);
        if k.exponent.abs() > 30 || v.exponent > 20 {
            return false;
        }
        let bound = power_of_two((z_bound + 2 * a.exponent - 1).min(60));
        let (k, mut v, before) = (k.plain(), v.plain(), self.n);
        for _ in 0..RUN.min((self.limit - self.n) / end) {
            if norm(v) >= bound {
                break;
            }
            if DISTANCE {
                self.derivative = Complex::new(v[0], v[1], 1) * self.derivative + (a + b) * self.step;
            }
            (v, self.n) = (multiply_add(v, v, k), self.n + end);
        }
        if self.n > before {
            self.z = Complex::new(v[0], v[1], 0) / a;
        }
        self.n > before
    }

    /// Takes the longest skip that holds, if any does.
    fn skip(&mut self) -> bool {
        let (blocks, first, left) =
            (&self.tables.blocks, self.m / LEAF, self.tables.summary.end as usize - self.m);
        let holds = |run: Skip<f64>, leaves: usize| {
            let [z_bound, c_bound] = run.bounds;
            self.z.exponent < z_bound
                && self.c.exponent < c_bound
                && left.min(LEAF * leaves) <= (self.limit - self.n) as usize
        };
        if self.m % LEAF != 1
            || (self.is_plain() && self.z.exponent >= blocks[first].leave)
            || !holds(blocks[first].skips[0], 1)
        {
            return false;
        }
        let (mut run, mut leaves) = (blocks[first].skips[0], 1);
        while first & leaves == 0
            && LEAF * leaves < left
            && holds(blocks[first + leaves - 1].skips[1], 2 * leaves)
        {
            (run, leaves) = (blocks[first + leaves - 1].skips[1], 2 * leaves);
        }
        let [a, b] = factors(run);
        self.z = a * self.z + b * self.c;
        if DISTANCE {
            self.derivative = a * self.derivative + b * self.step;
        }
        self.m += left.min(LEAF * leaves);
        self.n += left.min(LEAF * leaves) as u32;
        true
    }

    /// Where nothing can underflow, takes plain steps until one needs more care or a skip may hold.
    fn run_plainly(&mut self) -> bool {
        if !self.is_plain() {
            return false;
        }
        let floor = if self.c.exponent >= SAFE_EXPONENT { 0.0 } else { power_of_two(2 * PLAIN_EXPONENT) };
        let (c, mut z, before) = (self.c.plain(), self.z.plain(), self.n);
        for _ in 0..RUN.min(self.limit - self.n) {
            let mut reference = [0.0; 2];
            if let Some(index) = self.m.checked_sub(1) {
                let block = &self.tables.blocks[index / LEAF];
                reference = block.z[index % LEAF];
                let whole = [reference[0] + z[0], reference[1] + z[1]];
                let may_skip = index % LEAF == 0
                    && self.n > before
                    && exponent_of(z[0].abs().max(z[1].abs())) < block.leave;
                if may_skip || norm(whole) > self.bailout || norm(whole).min(norm(z)) < floor {
                    break;
                }
                if norm(whole) < norm(z) {
                    (z, reference, self.m) = (whole, [0.0; 2], 0);
                }
            }
            self.derive(|_| Complex::new(reference[0] + z[0], reference[1] + z[1], 0));
            z = multiply_add([2.0 * reference[0] + z[0], 2.0 * reference[1] + z[1]], z, c);
            (self.m, self.n) = (self.m + 1, self.n + 1);
        }
        if self.n > before {
            self.z = Complex::new(z[0], z[1], 0);
        }
        self.n > before
    }
}
