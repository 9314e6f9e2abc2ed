//! The step Z ← Z^power + C from any start, with a library's big integers. It is several times as slow as
//! the other ways, which serve only squares that start at 0.

use dashu_int::IBig;

use super::Orbit;
use crate::fractal::{Complex, Decimal};

/// Bits that are kept beyond those asked for, against the rounding of several products.
const SPARE_BITS: usize = 16;

pub struct General {
    power: u32,
    /// `z` and `c` have `bits` after the point.
    z: [IBig; 2],
    c: [IBig; 2],
    bits: usize,
    /// C with `most_bits` after the point.
    finest_c: [IBig; 2],
    most_bits: usize,
}

fn whole_bits(bits: f64) -> usize {
    bits.max(48.0) as usize + SPARE_BITS
}

impl General {
    /// An orbit that can be stepped at up to `bits`.
    pub fn new(start: &[Decimal; 2], c: &[Decimal; 2], power: u32, bits: f64) -> Self {
        let bits = whole_bits(bits);
        let [z, c] = [start, c].map(|point| point.each_ref().map(|part| part.to_fixed(bits as i32)));
        Self { power, z, finest_c: c.clone(), c, bits, most_bits: bits }
    }
}

impl Orbit for General {
    fn step(&mut self, bits: f64) -> Complex {
        let bits = whole_bits(bits).min(self.most_bits);
        if bits != self.bits {
            self.c = self.finest_c.each_ref().map(|part| part >> (self.most_bits - bits));
            (self.z, self.bits) = (self.value(bits), bits);
        }
        let [x, y] = &self.z;
        let (mut u, mut v) = (x.clone(), y.clone());
        for digit in (0..self.power.ilog2()).rev() {
            (u, v) = (((&u + &v) * (&u - &v)) >> bits, (u * v) >> (bits - 1));
            if self.power >> digit & 1 == 1 {
                (u, v) = ((&u * x - &v * y) >> bits, (u * y + v * x) >> bits);
            }
        }
        self.z = [u + &self.c[0], v + &self.c[1]];
        Complex::from_fixed(&self.z, bits)
    }

    fn value(&self, bits: usize) -> [IBig; 2] {
        self.z
            .each_ref()
            .map(|part| (part << bits.saturating_sub(self.bits)) >> self.bits.saturating_sub(bits))
    }
}
