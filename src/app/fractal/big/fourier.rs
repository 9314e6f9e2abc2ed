//! The step by Fourier transform. With x and y as the two parts of each complex digit, Z² is one
//! convolution: a transform, a square of each entry, and the transform back.

use std::sync::Arc;

use dashu_int::IBig;
use rustfft::num_complex::Complex64;
use rustfft::{Fft, FftPlanner};

use super::{Orbit, join, split};
use crate::fractal::{Complex, Decimal, Wide};

/// Adding this to a double rounds it to a whole number, which can then be read from the sum's low bits.
const ROUNDER: f64 = (3_u64 << 51) as f64;

pub struct Fourier {
    /// The bits in a digit. Digits lie on both sides of zero, and run from the whole part down.
    width: usize,
    c: Vec<[i64; 2]>,
    /// Z's digits, and zeros after them.
    z: Vec<Complex64>,
    length: usize,
    planner: FftPlanner<f64>,
    /// Forwards and backwards.
    plans: Vec<Arc<dyn Fft<f64>>>,
    work: Vec<Complex64>,
    scratch: Vec<Complex64>,
}

/// The digits that hold `bits`. The last three lack the carries from below.
fn digits_for(bits: f64, width: usize) -> usize {
    (bits.max(0.0) as usize + 12).div_ceil(width) + 4
}

/// The least length from `wanted` on that transforms quickly.
fn quick_length(wanted: usize) -> usize {
    [8, 9, 27, 3]
        .map(|odd: usize| odd * wanted.div_ceil(odd).next_power_of_two())
        .into_iter()
        .min()
        .unwrap_or(wanted)
}

impl Fourier {
    pub fn new(c: &[Decimal; 2], bits: f64) -> Self {
        // Even a column of equal digits stays below 2^47, so that rounding finds it exactly.
        let width = (47 - digits_for(bits, 16).ilog2() as usize) / 2;
        let length = digits_for(bits, width);
        let [re, im] = c.each_ref().map(|part| split(part, width, length));
        Self {
            width,
            c: re.into_iter().zip(im).map(Into::into).collect(),
            z: vec![Complex64::ZERO; length],
            length,
            planner: FftPlanner::new(),
            plans: Vec::new(),
            work: Vec::new(),
            scratch: Vec::new(),
        }
    }

    fn rounded(&self, part: fn(&Complex64) -> f64) -> Wide {
        let first = self.z.iter().position(|digit| part(digit) != 0.0).unwrap_or(0);
        let digits = self.z[first..].iter().take(5).rev();
        Wide::new(
            digits.fold(0.0, |below, digit| part(digit) + below / (1 << self.width) as f64),
            -((self.width * first) as i32),
        )
    }
}

impl Orbit for Fourier {
    fn step(&mut self, bits: f64) -> Complex {
        let length = digits_for(bits, self.width).min(self.c.len());
        let size = quick_length(2 * length);
        if size != self.work.len() {
            self.plans = vec![self.planner.plan_fft_forward(size), self.planner.plan_fft_inverse(size)];
            self.work.resize(size, Complex64::ZERO);
            self.scratch.resize(
                self.plans.iter().map(|plan| plan.get_inplace_scratch_len()).max().unwrap_or(0),
                Complex64::ZERO,
            );
        }
        self.work[..length].copy_from_slice(&self.z[..length]);
        self.work[length..].fill(Complex64::ZERO);
        self.plans[0].process_with_scratch(&mut self.work, &mut self.scratch);
        self.work.iter_mut().for_each(|entry| *entry = *entry * *entry);
        self.plans[1].process_with_scratch(&mut self.work, &mut self.scratch);

        let (scale, half, mut carries) = (1.0 / size as f64, 1_i64 << (self.width - 1), [0_i64; 2]);
        for ((digit, column), c) in self.z[..length].iter_mut().zip(&self.work).zip(&self.c).rev() {
            let [re, im] = [(column.re, 0), (column.im, 1)].map(|(sum, part)| {
                let whole = (sum * scale + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()) as i64;
                let raised = whole + c[part] + half + carries[part];
                carries[part] = raised >> self.width;
                ((raised & (2 * half - 1)) - half) as f64
            });
            *digit = Complex64 { re, im };
        }
        self.z[length..self.length.max(length)].fill(Complex64::ZERO);
        self.length = length;
        Complex::from_parts(self.rounded(|digit| digit.re), self.rounded(|digit| digit.im))
    }

    fn value(&self, bits: usize) -> [IBig; 2] {
        let digits: (Vec<i64>, Vec<i64>) =
            self.z.iter().map(|digit| (digit.re as i64, digit.im as i64)).unzip();
        <[Vec<i64>; 2]>::from(digits).map(|digits| join(&digits, self.width, bits))
    }
}
