//! One perturbed pixel on the host: the twin of `kernels/engine/perturb.h`.

use std::sync::atomic::{AtomicBool, Ordering};

use super::skips::LEAF;
use super::tables::PLAIN_EXPONENT;
use super::{Cell, Complex, Tables};

/// The longest run of plain steps between two tests for a cycle.
const RUN: u32 = 256;

struct Pixel<'a> {
    tables: &'a Tables<f64>,
    c: Complex,
    z: Complex,
    /// The index into the reference orbit.
    m: usize,
    n: u32,
    limit: u32,
    bailout: f64,
}

/// Iterates the point that lies `c` from the reference. The result means nothing once cancelled.
pub fn cell(tables: &Tables<f64>, c: Complex, limit: u32, escape_radius: f64, cancel: &AtomicBool) -> Cell {
    let mut pixel =
        Pixel { tables, c, z: Complex::ZERO, m: 0, n: 0, limit, bailout: escape_radius * escape_radius };
    let mut seen = (pixel.z, pixel.m);
    while pixel.n < limit && !cancel.load(Ordering::Relaxed) {
        let before = pixel.n;
        if !pixel.skip() {
            pixel.step();
        }
        let whole = pixel.reference() + pixel.z;
        let norm = norm(whole.plain());
        if norm > pixel.bailout {
            return Cell::escaped(pixel.n, norm as f32, escape_radius);
        }
        if pixel.m + 1 == tables.points.len() || whole.rough_log2() < pixel.z.rough_log2() {
            (pixel.z, pixel.m) = (whole, 0);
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

impl Pixel<'_> {
    fn reference(&self) -> Complex {
        let point = self.tables.points[self.m];
        let [re, im] = point.z;
        Complex::new(re, im, point.exponent as i32)
    }

    /// Takes the longest skip that holds, if any does.
    fn skip(&mut self) -> bool {
        let (skips, left) = (&self.tables.skips, self.tables.points.len() - 1 - self.m);
        let holds = |node: usize, length: usize| {
            let [z_bound, c_bound] = skips[node].bounds;
            self.z.exponent < z_bound
                && self.c.exponent < c_bound
                && length.min(left) <= (self.limit - self.n) as usize
        };
        let (mut node, mut length) = (skips.len() / 2 + self.m / LEAF, LEAF);
        if self.m % LEAF != 1 || !holds(node, length) {
            return false;
        }
        while node % 2 == 0 && holds(node / 2, 2 * length) {
            (node, length) = (node / 2, 2 * length);
        }
        let super::tables::Skip { a, b, exponents, .. } = skips[node];
        let factor = |[re, im]: [f64; 2], exponent: i32| Complex { re, im, exponent };
        self.z = factor(a, exponents[0]) * self.z + factor(b, exponents[1]) * self.c;
        self.m += length.min(left);
        self.n += length.min(left) as u32;
        true
    }

    /// Takes one step with wide exponents or, where nothing can underflow, many plain ones.
    fn step(&mut self) {
        let point = self.tables.points[self.m];
        if self.z.exponent < PLAIN_EXPONENT || { point.exponent } != 0.0 {
            self.z = (self.reference().doubled() + self.z) * self.z + self.c;
            self.m += 1;
            self.n += 1;
            return;
        }
        let (c, mut z, mut reference) = (self.c.plain(), self.z.plain(), point.z);
        for _ in 0..RUN.min(self.limit - self.n) {
            let sum = [2.0 * reference[0] + z[0], 2.0 * reference[1] + z[1]];
            z = [sum[0] * z[0] - sum[1] * z[1] + c[0], sum[0] * z[1] + sum[1] * z[0] + c[1]];
            self.m += 1;
            self.n += 1;
            let point = self.tables.points[self.m];
            reference = point.z;
            let whole = [reference[0] + z[0], reference[1] + z[1]];
            if norm(z) < point.leave || norm(whole) > self.bailout {
                break;
            }
            if norm(whole) < norm(z) {
                (z, reference, self.m) = (whole, [0.0; 2], 0);
            }
        }
        self.z = Complex::new(z[0], z[1], 0);
    }
}
