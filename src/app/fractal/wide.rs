//! Floating point with an exponent wide enough for any zoom.

use std::ops::{Add, Div, Mul};

use dashu_int::IBig;
use dashu_int::ops::{BitTest, UnsignedAbs};

/// Exponents are clamped to this, so that sums of a few cannot overflow. Its negative means zero.
pub const EXPONENT_LIMIT: i32 = 1 << 27;

/// 2^`exponent`, or zero or infinity out of range.
pub fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023).clamp(0, 2047) as u64) << 52)
}

/// The exponent of a number that is not negative; -1023 for zero.
pub fn exponent_of(magnitude: f64) -> i32 {
    (magnitude.to_bits() >> 52) as i32 - 1023
}

/// The base-2 logarithm of a number that is not negative, to within 0.09 and never too high.
pub fn rough_log2(magnitude: f64) -> f64 {
    magnitude.to_bits() as i64 as f64 * power_of_two(-52) - 1023.0
}

/// A complex number with no exponent of its own.
pub type Plain = [f64; 2];

/// The square of the modulus.
pub fn norm([re, im]: Plain) -> f64 {
    re * re + im * im
}

pub fn scaled([re, im]: Plain, factor: f64) -> Plain {
    [re * factor, im * factor]
}

pub fn times(a: Plain, b: Plain) -> Plain {
    [a[0] * b[0] - a[1] * b[1], a[0] * b[1] + a[1] * b[0]]
}

/// a × b + c
pub fn multiply_add(a: Plain, b: Plain, c: Plain) -> Plain {
    let [re, im] = times(a, b);
    [re + c[0], im + c[1]]
}

/// `mantissa` × 2^`exponent`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wide {
    /// Zero, or of a size from 1 to 2.
    pub mantissa: f64,
    /// The power of two.
    pub exponent: i32,
}

impl Wide {
    /// Normalises `mantissa` × 2^`exponent`.
    pub fn new(mantissa: f64, exponent: i32) -> Self {
        let Complex { re, exponent, .. } = Complex::new(mantissa, 0.0, exponent);
        Self { mantissa: re, exponent }
    }

    /// The value divided by 2^`exponent`.
    pub fn scaled(self, exponent: i32) -> f64 {
        if self.mantissa == 0.0 { 0.0 } else { self.mantissa * power_of_two(self.exponent - exponent) }
    }

    /// The value divided by `other`, which may overflow to infinity.
    pub fn over(self, other: Self) -> f64 {
        self.scaled(other.exponent) / other.mantissa
    }

    /// The base-2 logarithm of the size.
    pub fn log2(self) -> f64 {
        self.mantissa.abs().log2() + f64::from(self.exponent)
    }
}

/// (`re` + i `im`) × 2^`exponent`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Complex {
    /// The real mantissa. The larger of the two has a size from 1 to 2, unless both are zero.
    pub re: f64,
    /// The imaginary mantissa.
    pub im: f64,
    /// The power of two.
    pub exponent: i32,
}

impl Complex {
    /// Zero.
    pub const ZERO: Self = Self { re: 0.0, im: 0.0, exponent: -EXPONENT_LIMIT };
    /// One.
    pub const ONE: Self = Self { re: 1.0, im: 0.0, exponent: 0 };

    /// Normalises (`re` + i `im`) × 2^`exponent`.
    #[inline]
    pub fn new(re: f64, im: f64, exponent: i32) -> Self {
        let shift = exponent_of(re.abs().max(im.abs()));
        if shift == -1023 {
            return Self::ZERO;
        }
        let scale = power_of_two(-shift);
        Self {
            re: re * scale,
            im: im * scale,
            exponent: (exponent + shift).clamp(-EXPONENT_LIMIT, EXPONENT_LIMIT),
        }
    }

    /// Joins two parts.
    pub fn from_parts(re: Wide, im: Wide) -> Self {
        let exponent = re.exponent.max(im.exponent);
        Self::new(re.scaled(exponent), im.scaled(exponent), exponent)
    }

    /// The value of two whole numbers, divided by 2^`bits`.
    pub fn from_fixed(parts: &[IBig; 2], bits: usize) -> Self {
        let spare =
            parts.iter().map(|part| part.unsigned_abs().bit_len()).max().unwrap_or(0).saturating_sub(62);
        let [re, im] = parts.each_ref().map(|part| (part >> spare).to_f64().value());
        Self::new(re, im, spare as i32 - bits as i32)
    }

    /// The value × 2^`bits`, without its fraction.
    pub fn to_fixed(self, bits: usize) -> [IBig; 2] {
        let shift = self.exponent + bits as i32 - 60;
        [self.re, self.im].map(|part| {
            IBig::from((part * power_of_two(60)) as i64) << shift.max(0) as usize >> (-shift).max(0) as usize
        })
    }

    /// The modulus, as a real number.
    pub fn size(self) -> Self {
        Self::new((self.re * self.re + self.im * self.im).sqrt(), 0.0, self.exponent)
    }

    /// Twice the value.
    pub fn doubled(self) -> Self {
        Self { exponent: self.exponent + 1, ..self }
    }

    /// The value to a `power`.
    pub fn raised(self, power: u32) -> Self {
        (0..power).fold(Self::ONE, |product, _| product * self)
    }

    /// One of the numbers that give this one when they are raised to `degree`.
    pub fn root(self, degree: u32) -> Self {
        if degree == 1 {
            return self;
        }
        let log2 = (self.re.hypot(self.im).log2() + f64::from(self.exponent)) / f64::from(degree);
        let (size, angle) = ((log2 - log2.floor()).exp2(), self.im.atan2(self.re) / f64::from(degree));
        Self::new(size * angle.cos(), size * angle.sin(), log2.floor() as i32)
    }

    /// Both parts as ordinary numbers, which may underflow.
    #[inline]
    pub fn plain(self) -> [f64; 2] {
        let scale = power_of_two(self.exponent.min(1000));
        [self.re * scale, self.im * scale]
    }

    /// The base-2 logarithm of the modulus, to within 0.05.
    #[inline]
    pub fn rough_log2(self) -> f64 {
        0.5 * rough_log2(norm([self.re, self.im])) + f64::from(self.exponent)
    }
}

impl Add for Complex {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        let exponent = self.exponent.max(other.exponent);
        let (a, b) = (power_of_two(self.exponent - exponent), power_of_two(other.exponent - exponent));
        Self::new(self.re * a + other.re * b, self.im * a + other.im * b, exponent)
    }
}

impl Mul for Complex {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        Self::new(
            self.re * other.re - self.im * other.im,
            self.re * other.im + self.im * other.re,
            self.exponent + other.exponent,
        )
    }
}

impl Div for Complex {
    type Output = Self;

    /// The divisor is not zero.
    fn div(self, other: Self) -> Self {
        let norm = other.re * other.re + other.im * other.im;
        self * Self { re: other.re / norm, im: -other.im / norm, exponent: -other.exponent }
    }
}
