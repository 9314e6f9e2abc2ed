//! The step with AVX-512 IFMA, which makes eight products of 52-bit digits at once.
//!
//! A step takes the squares of x, y and s = x + y. Each of the three is stored with 8 added, so that no digit
//! is negative. Digits run from the whole part down, so a step at less precision simply stops early.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use dashu_int::IBig;

use super::{join, split};
use crate::fractal::{Complex, Decimal, Wide};

const WIDTH: usize = 52;
const MASK: i64 = (1 << WIDTH) - 1;
const OFFSET: i64 = 8;
/// Zeros before and after the digits, so that any load near them is allowed.
const PAD: usize = 16;
/// The next x, y and s as sums of x², y² and s².
const FACTORS: [[i64; 3]; 3] = [[1, -1, 0], [-1, -1, 1], [0, -2, 1]];

pub fn is_available() -> bool {
    is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512ifma")
}

/// The digits that hold `bits`, with room for the error of a half square.
pub fn digits_for(bits: f64) -> usize {
    ((bits.max(0.0) as usize + 20).div_ceil(WIDTH) + 2).next_multiple_of(8)
}

/// Eight digits, in a cache line of their own.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub struct Line([i64; 8]);

/// One of x, y and s. A `Number` can only be made on a CPU that has the instructions.
#[derive(Clone)]
pub struct Number {
    /// Which of the three it is.
    index: usize,
    padded: Vec<i64>,
    /// What each step adds to it: the real part of C, the imaginary part or their sum, plus `OFFSET`.
    constant: Vec<Line>,
    /// The digits from this one on are zero.
    length: usize,
}

pub struct Numbers(pub [Number; 3]);

impl Numbers {
    pub fn new(c: &[Decimal; 2], bits: f64) -> Self {
        // A column's sum must fit 64 bits.
        let length = digits_for(bits);
        assert!(is_available() && length <= 2040);
        let [re, im] = c.each_ref().map(|part| split(part, WIDTH, length));
        let sum = re.iter().zip(&im).map(|(re, im)| re + im).collect();
        let mut constants = [re, im, sum];
        Self(std::array::from_fn(|index| {
            let mut padded = vec![0; length + 2 * PAD];
            padded[PAD] = OFFSET;
            constants[index][0] += OFFSET;
            let constant = constants[index].as_chunks().0.iter().copied().map(Line).collect();
            Number { index, padded, constant, length }
        }))
    }

    /// The most lines that a square has.
    pub fn lines(&self) -> usize {
        self.0[0].constant.len()
    }

    pub fn rounded(&self) -> Complex {
        Complex::from_parts(self.0[0].rounded(), self.0[1].rounded())
    }

    pub fn value(&self, bits: usize) -> [IBig; 2] {
        [0, 1].map(|part| join(self.0[part].digits(), WIDTH, bits) - (IBig::from(OFFSET) << bits))
    }
}

impl Number {
    fn digits(&self) -> &[i64] {
        &self.padded[PAD..][..self.length]
    }

    fn rounded(&self) -> Wide {
        let digits = self.digits();
        let (mut leading, mut next) = (digits[0] - OFFSET, 1);
        while leading.abs() < 256 && next + 1 < digits.len() {
            (leading, next) = ((leading << WIDTH) + digits[next], next + 1);
        }
        Wide::new(
            leading as f64 + digits[next] as f64 / (1_u64 << WIDTH) as f64,
            -((WIDTH * (next - 1)) as i32),
        )
    }

    /// Writes the upper part of its square, in digits that may be a little too large or negative.
    pub fn square(&self, square: &mut [Line]) {
        assert!(square.len() <= self.constant.len());
        // SAFETY: `Numbers::new` has checked the CPU, and there are enough digits for this many lines.
        unsafe { self.square_unchecked(square) }
    }

    /// # Safety
    /// It has at least as many lines of digits as `square`.
    #[target_feature(enable = "avx512f,avx512ifma")]
    unsafe fn square_unchecked(&self, square: &mut [Line]) {
        // SAFETY: every index below is within PAD of the digits.
        let digits = unsafe { self.padded.as_ptr().add(PAD) };
        // SAFETY: as above.
        let load = |at: isize| unsafe { _mm512_loadu_epi64(digits.offset(at)) };
        // SAFETY: as above.
        let spread = |at: isize| _mm512_set1_epi64(unsafe { *digits.offset(at) });
        let zero = _mm512_setzero_si512();
        // Column k sums the products of digits i and k - i. Their high halves belong to column k - 1.
        let (mut highs_below, mut carries_below) = (zero, zero);
        for (pair, lines) in square.chunks_mut(2).enumerate().rev() {
            let (first, middle) = (16 * pair as isize, 8 * pair as isize);
            let (mut low, mut high) = ([zero; 2], [zero; 2]);
            let mut add = |line: usize, lanes: u8, a: __m512i, b: __m512i| {
                low[line] = _mm512_mask_madd52lo_epu64(low[line], lanes, a, b);
                high[line] = _mm512_mask_madd52hi_epu64(high[line], lanes, a, b);
            };
            // Each product of two different digits is made once, and doubled.
            if lines.len() == 2 {
                for i in 0..middle {
                    add(0, !0, spread(i), load(first - i));
                    add(1, !0, spread(i), load(first + 8 - i));
                }
                for i in middle..middle + 4 {
                    add(1, !0, spread(i), load(first + 8 - i));
                }
            } else {
                for i in 0..middle {
                    add(0, !0, spread(i), load(first - i));
                }
            }
            for (line, output) in lines.iter_mut().enumerate().rev() {
                let (first, middle) = (first + 8 * line as isize, middle + 4 * line as isize);
                let (mut low, mut high) = if line == 0 { (low[0], high[0]) } else { (low[1], high[1]) };
                for i in 0..4 {
                    let (lanes, a, b) = (0xfe << (2 * i), spread(middle + i), load(first - middle - i));
                    low = _mm512_mask_madd52lo_epu64(low, lanes, a, b);
                    high = _mm512_mask_madd52hi_epu64(high, lanes, a, b);
                }
                let same = _mm512_maskz_expand_epi64(0x55, load(middle));
                let low = _mm512_madd52lo_epu64(_mm512_add_epi64(low, low), same, same);
                let high = _mm512_madd52hi_epu64(_mm512_add_epi64(high, high), same, same);

                let columns = _mm512_add_epi64(low, _mm512_alignr_epi64::<1>(highs_below, high));
                let carries = _mm512_srli_epi64::<52>(columns);
                let kept = _mm512_and_si512(columns, _mm512_set1_epi64(MASK));
                let carried = _mm512_add_epi64(kept, _mm512_alignr_epi64::<1>(carries_below, carries));
                (highs_below, carries_below) = (high, carries);
                // x² = (x + 8)² - 16 (x + 8) + 64
                let linear = _mm512_sub_epi64(carried, _mm512_slli_epi64::<4>(load(first)));
                output.set(_mm512_mask_add_epi64(
                    linear,
                    u8::from(first == 0),
                    linear,
                    _mm512_set1_epi64(OFFSET * OFFSET),
                ));
            }
        }
    }

    /// Replaces the number with its next value, given the squares of x, y and s.
    pub fn combine(&mut self, squares: [&[Line]; 3]) {
        let length = 8 * squares[0].len();
        self.padded[PAD + length..PAD + self.length.max(length)].fill(0);
        self.length = length;
        // SAFETY: `Numbers::new` has checked the CPU.
        let settled = unsafe {
            match self.index {
                0 => self.combine_as::<0>(squares),
                1 => self.combine_as::<1>(squares),
                _ => self.combine_as::<2>(squares),
            }
        };
        // A carry goes further than one digit only through a long run of equal bits.
        if !settled {
            for at in (PAD + 1..PAD + length).rev() {
                self.padded[at - 1] += self.padded[at] >> WIDTH;
                self.padded[at] &= MASK;
            }
        }
    }

    /// Returns whether every digit is in range.
    #[target_feature(enable = "avx512f")]
    fn combine_as<const INDEX: usize>(&mut self, squares: [&[Line]; 3]) -> bool {
        let (mut carries_below, mut all) = (_mm512_setzero_si512(), _mm512_setzero_si512());
        for (line, digits) in
            self.padded[PAD..][..self.length].as_chunks_mut::<8>().0.iter_mut().enumerate().rev()
        {
            let mut sum = self.constant[line].get();
            for (factor, square) in FACTORS[INDEX].into_iter().zip(squares) {
                for _ in 0..factor.abs() {
                    sum = if factor > 0 {
                        _mm512_add_epi64(sum, square[line].get())
                    } else {
                        _mm512_sub_epi64(sum, square[line].get())
                    };
                }
            }
            let (carries, fractions) = (_mm512_srai_epi64::<52>(sum), if line == 0 { 0xfe } else { 0xff });
            let kept = _mm512_mask_and_epi64(sum, fractions, sum, _mm512_set1_epi64(MASK));
            let carried = _mm512_add_epi64(kept, _mm512_alignr_epi64::<1>(carries_below, carries));
            (carries_below, all) = (carries, _mm512_mask_or_epi64(all, fractions, all, carried));
            // SAFETY: `digits` has eight of them.
            unsafe { _mm512_storeu_epi64(digits.as_mut_ptr(), carried) };
        }
        _mm512_test_epi64_mask(all, _mm512_set1_epi64(!MASK)) == 0
    }
}

impl Line {
    #[target_feature(enable = "avx512f")]
    fn get(&self) -> __m512i {
        // SAFETY: a line has the vector's size and alignment.
        unsafe { _mm512_load_epi64(self.0.as_ptr()) }
    }

    #[target_feature(enable = "avx512f")]
    fn set(&mut self, value: __m512i) {
        // SAFETY: as for `get`.
        unsafe { _mm512_store_epi64(self.0.as_mut_ptr(), value) }
    }
}
