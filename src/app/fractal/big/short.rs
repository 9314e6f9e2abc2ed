//! The step for numbers of a few limbs, where loops and signs would cost more than the products do.
//!
//! A step takes two products, x ← (x + y)(x − y) + Re C and y ← 2xy + Im C, in two's complement.
//! Each length has its own copy of the code, which the compiler unrolls.

use dashu_int::IBig;

use super::Orbit;
use super::limbs::{INTEGER_BITS, limbs_for, to_limbs};
use crate::fractal::wide::power_of_two;
use crate::fractal::{Complex, Decimal};

/// The most limbs that a number can have.
pub const MOST_LIMBS: usize = 8;

/// Least significant limb first. A step at less precision leaves the lowest limbs at zero.
type Number = [u64; MOST_LIMBS];

pub struct Short {
    c: [Number; 2],
    z: [Number; 2],
    /// The limbs that the last step used.
    length: usize,
}

impl Short {
    pub fn new(c: &[Decimal; 2]) -> Self {
        let mut limbs = [[0; MOST_LIMBS]; 2];
        for (limbs, part) in limbs.iter_mut().zip(c) {
            limbs.copy_from_slice(&to_limbs(part, MOST_LIMBS));
        }
        Self { c: limbs, z: [[0; MOST_LIMBS]; 2], length: MOST_LIMBS }
    }

    fn step_with<const N: usize>(&mut self) {
        let upper = |number: &Number| -> [u64; N] { std::array::from_fn(|at| number[MOST_LIMBS - N + at]) };
        let (x, y) = (upper(&self.z[0]), upper(&self.z[1]));
        let re = product(add(x, y), subtract(x, y), INTEGER_BITS);
        let im = product(x, y, INTEGER_BITS + 1);
        self.z[0][MOST_LIMBS - N..].copy_from_slice(&add(re, upper(&self.c[0])));
        self.z[1][MOST_LIMBS - N..].copy_from_slice(&add(im, upper(&self.c[1])));
    }

    /// Z in floating point.
    fn rounded(&self) -> Complex {
        // Leading limbs that only repeat the sign in both parts tell nothing.
        let is_sign = |number: &Number, top: usize| number[top] as i64 == number[top - 1] as i64 >> 63;
        let mut top = MOST_LIMBS - 1;
        while top > 1 && is_sign(&self.z[0], top) && is_sign(&self.z[1], top) {
            top -= 1;
        }
        let leading = |number: &Number| {
            let (high, low) = (number[top] as i64, number[top - 1] as i64);
            // The lower limb is read as signed, so the upper one takes its carry.
            high.wrapping_sub(low >> 63) as f64 + low as f64 * power_of_two(-64)
        };
        let exponent = 64 * (top as i32 - MOST_LIMBS as i32) + INTEGER_BITS as i32;
        Complex::new(leading(&self.z[0]), leading(&self.z[1]), exponent)
    }
}

impl Orbit for Short {
    fn step(&mut self, bits: f64) -> Complex {
        let length = limbs_for(bits).min(MOST_LIMBS);
        if length < self.length {
            self.z[0][..MOST_LIMBS - length].fill(0);
            self.z[1][..MOST_LIMBS - length].fill(0);
        }
        self.length = length;
        match length {
            ..=2 => self.step_with::<2>(),
            3 => self.step_with::<3>(),
            4 => self.step_with::<4>(),
            5 => self.step_with::<5>(),
            6 => self.step_with::<6>(),
            7 => self.step_with::<7>(),
            _ => self.step_with::<MOST_LIMBS>(),
        }
        self.rounded()
    }

    fn value(&self, bits: usize) -> [IBig; 2] {
        self.z.map(|number| {
            let whole = IBig::from_le_bytes(number.map(u64::to_le_bytes).as_flattened());
            (whole << bits) >> (64 * MOST_LIMBS - INTEGER_BITS as usize)
        })
    }
}

#[inline(always)]
fn add<const N: usize>(mut a: [u64; N], b: [u64; N]) -> [u64; N] {
    let mut carry = false;
    for at in 0..N {
        (a[at], carry) = a[at].carrying_add(b[at], carry);
    }
    a
}

#[inline(always)]
fn subtract<const N: usize>(mut a: [u64; N], b: [u64; N]) -> [u64; N] {
    let mut borrow = false;
    for at in 0..N {
        (a[at], borrow) = a[at].borrowing_sub(b[at], borrow);
    }
    a
}

/// The upper half of a × b, times 2^`shift`.
#[inline(always)]
fn product<const N: usize>(a: [u64; N], b: [u64; N], shift: u32) -> [u64; N] {
    // The columns of the unsigned product are summed from one below the upper half.
    let (mut upper, mut low, mut high) = ([0; N], 0_u128, 0_u64);
    for column in 0..N {
        for at in column..N {
            let (sum, overflow) = low.overflowing_add(u128::from(a[at]) * u128::from(b[N - 1 + column - at]));
            (low, high) = (sum, high + u64::from(overflow));
        }
        if column > 0 {
            upper[column - 1] = low as u64;
        }
        (low, high) = (low >> 64 | u128::from(high) << 64, 0);
    }
    upper[N - 1] = low as u64;

    // Read as unsigned, a negative factor is too large by 2^(64 N). That has added the other factor.
    let sign_of = |number: [u64; N]| (number[N - 1] as i64 >> 63) as u64;
    let upper = subtract(upper, b.map(|limb| limb & sign_of(a)));
    let upper = subtract(upper, a.map(|limb| limb & sign_of(b)));
    std::array::from_fn(|at| upper[at] << shift | if at > 0 { upper[at - 1] >> (64 - shift) } else { 0 })
}
