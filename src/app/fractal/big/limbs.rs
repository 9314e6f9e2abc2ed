//! The step with 64-bit limbs, for any CPU.
//!
//! A step takes three squares, of |x|, |y| and |x| + |y|, where the textbook takes two products. A
//! square needs each cross term once, and only the terms of its upper half, so all three together
//! cost three quarters of one full product.

use dashu_int::{IBig, UBig};

use super::Orbit;
use crate::fractal::{Complex, Decimal, Wide};

/// Bits of the top limb that stand before the point, the sign among them.
pub const INTEGER_BITS: u32 = 8;

/// A sum of limb products: 128 low bits and 64 high ones.
type Column = (u128, u64);

/// Numbers are two's complement, least significant limb first.
pub struct Limbs {
    c: Vec<[u64; 2]>,
    z: Vec<[u64; 2]>,
    /// |x|, |y| and their sum.
    sizes: Vec<[u64; 3]>,
    negative: [bool; 2],
    columns: Vec<[Column; 3]>,
    /// The limbs below this are zero in `sizes`.
    lowest: usize,
}

/// The limbs that hold `bits` after the point, with room for the error of a half square.
pub fn limbs_for(bits: f64) -> usize {
    ((bits.max(0.0) as usize + 2 * INTEGER_BITS as usize + 12).div_ceil(64)).max(2)
}

/// `number` in two's complement, least significant limb first.
pub fn to_limbs(number: &Decimal, limbs: usize) -> Vec<u64> {
    let modulus = IBig::ONE << (64 * limbs);
    let wrapped = (number.to_fixed(64 * limbs as i32 - INTEGER_BITS as i32) + &modulus) % modulus;
    let mut bytes = UBig::try_from(wrapped).unwrap_or_default().to_le_bytes().into_vec();
    bytes.resize(8 * limbs, 0);
    bytes.as_chunks().0.iter().map(|&limb| u64::from_le_bytes(limb)).collect()
}

impl Orbit for Limbs {
    fn step(&mut self, bits: f64) -> Complex {
        let lowest = self.z.len().saturating_sub(limbs_for(bits));
        if lowest > self.lowest {
            self.sizes[self.lowest..lowest].fill([0; 3]);
        }
        self.lowest = lowest;
        self.square();
        self.combine();
        self.measure();
        Complex::from_parts(self.part(0), self.part(1))
    }

    fn value(&self, bits: usize) -> [IBig; 2] {
        [0, 1].map(|part| {
            let bytes: Vec<u8> = self.sizes.iter().flat_map(|sizes| sizes[part].to_le_bytes()).collect();
            let size = IBig::from(
                (UBig::from_le_bytes(&bytes) << bits) >> (8 * bytes.len() - INTEGER_BITS as usize),
            );
            if self.negative[part] { -size } else { size }
        })
    }
}

impl Limbs {
    pub fn new(c: &[Decimal; 2], bits: f64) -> Self {
        let limbs = limbs_for(bits);
        let [re, im] = c.each_ref().map(|part| to_limbs(part, limbs));
        Self {
            c: re.into_iter().zip(im).map(<[u64; 2]>::from).collect(),
            z: vec![[0; 2]; limbs],
            sizes: vec![[0; 3]; limbs],
            negative: [false; 2],
            columns: vec![[(0, 0); 3]; limbs + 1],
            lowest: 0,
        }
    }

    /// Sums each column of the three squares, from one below the upper half.
    fn square(&mut self) {
        let sizes = &self.sizes[self.lowest..];
        let columns = &mut self.columns[..sizes.len()];
        columns.iter_mut().enumerate().for_each(|(index, sums)| *sums = column(&sizes[index..]));
        self.columns[sizes.len()] = [(0, 0); 3];
    }

    /// x ← x² − y² + Re C and y ← ±((|x| + |y|)² − x² − y²) + Im C, carrying as it goes.
    fn combine(&mut self) {
        let carry_out = |(low, high): Column| (low >> 64) | u128::from(high) << 64;
        let mut carries = self.columns[0].map(carry_out);
        let mut totals = [0_i128; 2];
        let opposite = self.negative[0] != self.negative[1];
        for ((z, c), sums) in
            self.z[self.lowest..].iter_mut().zip(&self.c[self.lowest..]).zip(&self.columns[1..])
        {
            let mut limbs = [0_i128; 3];
            for index in 0..3 {
                let (low, overflow) = sums[index].0.overflowing_add(carries[index]);
                carries[index] = carry_out((low, sums[index].1 + u64::from(overflow)));
                limbs[index] = (low as u64).into();
            }
            let [xx, yy, ss] = limbs;
            let terms = [xx - yy, if opposite { xx + yy - ss } else { ss - xx - yy }];
            for part in 0..2 {
                totals[part] += (terms[part] << INTEGER_BITS) + i128::from(c[part]);
                z[part] = totals[part] as u64;
                totals[part] >>= 64;
            }
        }
    }

    /// Fills `sizes` and `negative` from `z`.
    fn measure(&mut self) {
        self.negative = self.z[self.z.len() - 1].map(|top| (top as i64) < 0);
        let masks = self.negative.map(|negative| if negative { u64::MAX } else { 0 });
        let (mut borrows, mut carry) = (self.negative, false);
        for (z, sizes) in self.z[self.lowest..].iter().zip(&mut self.sizes[self.lowest..]) {
            for part in 0..2 {
                (sizes[part], borrows[part]) = (z[part] ^ masks[part]).overflowing_add(borrows[part].into());
            }
            (sizes[2], carry) = sizes[0].carrying_add(sizes[1], carry);
        }
    }

    fn part(&self, part: usize) -> Wide {
        let Some(top) = self.sizes.iter().rposition(|sizes| sizes[part] != 0) else {
            return Wide::new(0.0, 0);
        };
        let below = top.checked_sub(1).map_or(0, |index| self.sizes[index][part]);
        let shift = self.sizes[top][part].leading_zeros();
        let leading = ((u128::from(self.sizes[top][part]) << 64 | u128::from(below)) << shift >> 65) as i64;
        let exponent = 64 * (top as i32 - self.sizes.len() as i32) + INTEGER_BITS as i32 + 1 - shift as i32;
        Wide::new(if self.negative[part] { -leading } else { leading } as f64, exponent)
    }
}

/// For each of the three numbers, the sum of the products of limbs that mirror each other in `span`.
#[inline]
fn column(span: &[[u64; 3]]) -> [Column; 3] {
    let add = |(low, high): Column, a: u64, b: u64| {
        let (low, overflow) = low.overflowing_add(u128::from(a) * u128::from(b));
        (low, high + u64::from(overflow))
    };
    let (lower, upper) = span.split_at(span.len() / 2);
    let mut sums: [Column; 3] = [(0, 0); 3];
    for (a, b) in lower.iter().zip(upper.iter().rev()) {
        sums = [add(sums[0], a[0], b[0]), add(sums[1], a[1], b[1]), add(sums[2], a[2], b[2])];
    }
    let middle = if span.len() % 2 == 1 { upper[0] } else { [0; 3] };
    let finish = |index: usize| {
        let (low, high) = sums[index];
        add((low << 1, high << 1 | (low >> 127) as u64), middle[index], middle[index])
    };
    [finish(0), finish(1), finish(2)]
}
