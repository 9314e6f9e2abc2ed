//! The big-number step Z ← Z² + C, in fixed point and without allocating, and the steps of other formulas.
//!
//! There are several ways to take the step. The fastest for the numbers' length and the CPU is chosen at run
//! time.
//!
//! A limb is a 64-bit digit. A "half" product or square computes only its upper half, since fixed point drops
//! the rest.

mod fourier;
mod general;
mod limbs;
mod short;
#[cfg(target_arch = "x86_64")]
mod team;
#[cfg(target_arch = "x86_64")]
mod vector;

use dashu_int::IBig;

use super::{Complex, Decimal, Formula};

/// The orbit of one point.
/// Both parts of C must be at most 4 in size, and the caller stops before Z's grow larger.
pub trait Orbit {
    /// Takes a step that is right to `bits` after the point, and returns the new Z.
    fn step(&mut self, bits: f64) -> Complex;

    /// Z × 2^`bits`, without its fraction.
    fn value(&self, bits: usize) -> [IBig; 2];
}

/// A way to multiply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Multiplier {
    /// Two half products of a few 64-bit limbs, unrolled.
    Short,
    /// Three half squares of 64-bit limbs.
    Limbs,
    /// Three half squares with AVX-512 IFMA.
    Vector,
    /// The same, with a thread for each square for as long as that is faster.
    Team,
    /// One complex square by Fourier transform, whose cost grows as n log n.
    Fourier,
}

impl Multiplier {
    /// Setting `CARDIOID_NO_AVX512` rules out the two that need it.
    pub fn is_available(self) -> bool {
        #[cfg(target_arch = "x86_64")]
        if vector::is_available() && std::env::var_os("CARDIOID_NO_AVX512").is_none() {
            return true;
        }
        matches!(self, Self::Short | Self::Limbs | Self::Fourier)
    }

    /// The fastest way for an orbit that starts with `bits` and needs fewer as it goes.
    /// The thresholds were measured.
    pub fn best(bits: f64) -> Self {
        let has_cores = std::thread::available_parallelism().is_ok_and(|cores| cores.get() >= 4);
        match (bits as usize, Self::Vector.is_available()) {
            _ if limbs::limbs_for(bits) <= short::MOST_LIMBS => Self::Short,
            (6_000..100_000, true) if has_cores => Self::Team,
            (..60_000, true) => Self::Vector,
            (..8_500, _) => Self::Limbs,
            _ => Self::Fourier,
        }
    }

    /// An orbit that can be stepped at up to `bits`. This way to multiply must be available.
    pub fn orbit(self, c: &[Decimal; 2], bits: f64) -> Box<dyn Orbit> {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Vector | Self::Team => {
                Box::new(team::Team::new(vector::Numbers::new(c, bits), self == Self::Team))
            }
            Self::Short => Box::new(short::Short::new(c)),
            Self::Fourier => Box::new(fourier::Fourier::new(c, bits)),
            _ => Box::new(limbs::Limbs::new(c, bits)),
        }
    }
}

/// The orbit of the pixel at `point`, by the best method.
pub fn orbit(formula: &Formula, point: &[Decimal; 2], bits: f64) -> Box<dyn Orbit> {
    match (&formula.julia, formula.power) {
        (None, 2) => Multiplier::best(bits).orbit(point, bits),
        (None, power) => Box::new(general::General::new(&Default::default(), point, power, bits)),
        (Some(seed), power) => Box::new(general::General::new(point, seed, power, bits)),
    }
}

/// Splits `number` into `count` digits of `width` bits.
/// The first is the whole part, and only that one can be negative.
fn split(number: &Decimal, width: usize, count: usize) -> Vec<i64> {
    fn halve(value: IBig, width: usize, digits: &mut [i64]) {
        if let [digit] = digits {
            *digit = i64::try_from(value).unwrap_or_default();
            return;
        }
        let (upper, lower) = digits.split_at_mut(digits.len() / 2);
        let top = &value >> (width * lower.len());
        halve(value - (&top << (width * lower.len())), width, lower);
        halve(top, width, upper);
    }
    let mut digits = vec![0; count];
    halve(number.to_fixed((width * (count - 1)) as i32), width, &mut digits);
    digits
}

/// The reverse of `split`: the number that `digits` of `width` bits make, times 2^`bits`.
fn join(digits: &[i64], width: usize, bits: usize) -> IBig {
    fn whole(digits: &[i64], width: usize) -> IBig {
        match digits.split_at(digits.len() / 2) {
            ([], lower) => lower.first().copied().unwrap_or(0).into(),
            (upper, lower) => (whole(upper, width) << (width * lower.len())) + whole(lower, width),
        }
    }
    (whole(digits, width) << bits) >> (width * (digits.len() - 1))
}

#[cfg(test)]
mod tests;
