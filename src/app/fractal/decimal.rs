//! Exact decimal numbers of any length: how centres and zooms are typed, shown and stored.

use std::fmt;
use std::ops::{Add, Mul, Neg, Sub};
use std::str::FromStr;

use dashu_int::ops::{BitTest, UnsignedAbs};
use dashu_int::{IBig, Sign, UBig};

use super::Wide;
use anyhow::{Result, anyhow, ensure};

/// `digits` × 10^`exponent`. Sums and products are exact.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Decimal {
    /// Never ends in zero, so that equal numbers compare equal.
    digits: IBig,
    exponent: i32,
}

fn power(base: u8, exponent: i32) -> IBig {
    IBig::from(base).pow(exponent.max(0) as usize)
}

impl Decimal {
    /// The most digits, and the largest power of ten, that parsing accepts.
    pub const MAX_DIGITS: usize = 200_000;

    /// What editors and web pages turn a minus into.
    pub const DASHES: [char; 10] = ['‐', '‑', '‒', '–', '—', '―', '−', '﹘', '﹣', '－'];

    /// `digits` × 10^`exponent`.
    pub fn new(digits: impl Into<IBig>, exponent: i32) -> Self {
        let (sign, mut magnitude) = digits.into().into_parts();
        match magnitude.remove(&UBig::from(10_u8)) {
            Some(zeros) => {
                Self { digits: IBig::from_parts(sign, magnitude), exponent: exponent + zeros as i32 }
            }
            None => Self::default(),
        }
    }

    /// `value` to `places` decimal places, for factors and pixel positions.
    pub fn approximately(value: f64, places: i32) -> Self {
        Self::new((value * 10_f64.powi(places)).round() as i128, -places)
    }

    /// `value` / 2^`bits`, to `places` decimal places.
    pub fn from_fixed(value: &IBig, bits: usize, places: i32) -> Self {
        Self::new((value * power(10, places) + (IBig::ONE << bits >> 1)) >> bits, -places)
    }

    /// 10^`logarithm`, to ten digits.
    pub fn from_log10(logarithm: f64) -> Self {
        let whole = logarithm.floor();
        &Self::approximately(10_f64.powf(logarithm - whole), 9) * &Self::new(1, whole as i32)
    }

    /// Whether it is above zero.
    pub fn is_positive(&self) -> bool {
        self.digits > IBig::ZERO
    }

    /// The base-10 logarithm of the size.
    pub fn log10(&self) -> f64 {
        let spare = self.bits().saturating_sub(60);
        (&self.digits >> spare).to_f64().value().abs().log10()
            + spare as f64 * std::f64::consts::LOG10_2
            + f64::from(self.exponent)
    }

    fn bits(&self) -> usize {
        (&self.digits).unsigned_abs().bit_len()
    }

    /// Rounds to `places` digits after the point.
    pub fn to_places(&self, places: i32) -> Self {
        let excess = -places - self.exponent;
        if excess <= 0 {
            return self.clone();
        }
        let half = power(10, excess - 1) * 5 * self.digits.signum();
        Self::new((&self.digits + half) / power(10, excess), -places)
    }

    /// Rounds to `count` significant digits.
    pub fn to_digits(&self, count: i32) -> Self {
        if self.digits.is_zero() {
            Self::default()
        } else {
            self.to_places(count - 1 - self.log10().floor() as i32)
        }
    }

    /// The quotient to `count` significant digits. `divisor` is not zero.
    pub fn divide(&self, divisor: &Self, count: i32) -> Self {
        let shift = count + 2 + (divisor.bits() / 3) as i32;
        let quotient = &self.digits * power(10, shift) / &divisor.digits;
        Self::new(quotient, self.exponent - divisor.exponent - shift).to_digits(count)
    }

    /// The value × 2^`bits`, without its fraction.
    pub fn to_fixed(&self, bits: i32) -> IBig {
        let twos = bits + self.exponent;
        let numerator = (&self.digits * power(5, self.exponent)) << twos.max(0) as usize;
        numerator / (power(5, -self.exponent) << (-twos).max(0) as usize)
    }

    /// The value to 53 bits, at any size.
    pub fn to_wide(&self) -> Wide {
        let bits =
            if self.digits.is_zero() { 0 } else { 100 - (self.log10() * std::f64::consts::LOG2_10) as i32 };
        Wide::new(self.to_fixed(bits).to_f64().value(), -bits)
    }

    /// The nearest `f64`.
    pub fn to_f64(&self) -> f64 {
        self.to_wide().scaled(0)
    }

    /// This number minus `value`, which must be finite.
    /// The subtraction is exact, and only the result is rounded.
    pub fn beyond(&self, value: f64) -> f64 {
        let Wide { mantissa, exponent } = Wide::new(value, 0);
        let twos = if mantissa == 0.0 { 0 } else { exponent - 52 };
        let whole = IBig::from((mantissa * (1_u64 << 52) as f64) as i64);
        (self - &Self::new(whole * power(2, twos) * power(5, -twos), twos.min(0))).to_f64()
    }
}

impl From<u32> for Decimal {
    fn from(value: u32) -> Self {
        Self::new(value, 0)
    }
}

impl FromStr for Decimal {
    type Err = anyhow::Error;

    /// Takes `-1.5`, `.5`, `1.00e014` and `1,3E4`, with white space anywhere.
    fn from_str(text: &str) -> Result<Self> {
        let compact: String = text.split_whitespace().collect::<String>().replace(Self::DASHES, "-");
        let shown: String = text.trim().chars().take(40).collect();
        let not_a_number = || anyhow!("{shown:?} is not a decimal number");

        let (number, exponent) = compact.split_once(['e', 'E']).unwrap_or((&compact, "0"));
        let exponent: i64 = exponent.parse().map_err(|_| not_a_number())?;
        let unsigned = number.strip_prefix(['-', '+']).unwrap_or(number);
        let (whole, fraction) = unsigned.split_once(['.', ',']).unwrap_or((unsigned, ""));
        let digits = format!("{whole}{fraction}");
        if !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(not_a_number());
        }
        let grouped = unsigned.contains(',')
            && fraction.len() == 3
            && (1..=3).contains(&whole.len())
            && !whole.starts_with('0');
        ensure!(
            !grouped || number != compact,
            "{shown:?} could have a decimal or a thousands comma: write it with a point or with neither"
        );
        let limit = Self::MAX_DIGITS;
        ensure!(digits.len() <= limit, "a number has {} digits; the limit is {limit}", digits.len());
        let exponent = exponent.saturating_sub(fraction.len() as i64);
        ensure!(
            exponent.unsigned_abs() <= limit as u64,
            "{shown:?} is out of range: exponents are limited to {limit}"
        );
        let magnitude: UBig = digits.parse().map_err(|_| not_a_number())?;
        let sign = if number.starts_with('-') { Sign::Negative } else { Sign::Positive };
        Ok(Self::new(IBig::from_parts(sign, magnitude), exponent as i32))
    }
}

impl fmt::Display for Decimal {
    /// Every digit, with an exponent only for very large and very small numbers.
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let sign = if self.digits < IBig::ZERO { "-" } else { "" };
        let digits = (&self.digits).unsigned_abs().to_string();
        let before_point = digits.len() as i32 + self.exponent;
        let point = |at: usize| match digits.split_at(at) {
            (whole, "") => whole.to_owned(),
            (whole, fraction) => format!("{whole}.{fraction}"),
        };
        match before_point {
            -6..=0 => write!(formatter, "{sign}0.{}{digits}", "0".repeat(-before_point as usize)),
            1..=6 if self.exponent >= 0 => {
                write!(formatter, "{sign}{digits}{}", "0".repeat(self.exponent as usize))
            }
            1..=6 => write!(formatter, "{sign}{}", point(before_point as usize)),
            _ => write!(formatter, "{sign}{}e{}", point(1), before_point - 1),
        }
    }
}

#[expect(clippy::suspicious_arithmetic_impl, reason = "the digits are aligned first")]
impl Add for &Decimal {
    type Output = Decimal;

    fn add(self, other: Self) -> Decimal {
        let exponent = self.exponent.min(other.exponent);
        let aligned = |number: &Decimal| &number.digits * power(10, number.exponent - exponent);
        Decimal::new(aligned(self) + aligned(other), exponent)
    }
}

impl Neg for &Decimal {
    type Output = Decimal;

    fn neg(self) -> Decimal {
        Decimal { digits: -&self.digits, exponent: self.exponent }
    }
}

impl Sub for &Decimal {
    type Output = Decimal;

    fn sub(self, other: Self) -> Decimal {
        self.add(&-other)
    }
}

impl Mul for &Decimal {
    type Output = Decimal;

    fn mul(self, other: Self) -> Decimal {
        Decimal::new(&self.digits * &other.digits, self.exponent + other.exponent)
    }
}
