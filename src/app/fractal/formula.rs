//! The formula z ← z^power + c: the twin of `kernels/engine/formula.h`.

use std::f64::consts::TAU;
use std::fmt;
use std::ops::RangeInclusive;

use anyhow::{Result, ensure};

use super::wide::{Plain, multiply_add, norm, times};
use super::{Complex, Decimal, View};

/// What is iterated.
#[derive(Clone, Debug, PartialEq)]
pub struct Formula {
    pub power: u32,
    /// A Julia set's c. Each pixel is then the first z. Without one, each pixel is a c, and z starts at 0.
    pub julia: Option<[Decimal; 2]>,
}

impl Default for Formula {
    /// The Mandelbrot set.
    fn default() -> Self {
        Self { power: 2, julia: None }
    }
}

impl Formula {
    pub const POWERS: RangeInclusive<u32> = 2..=8;
    /// Each part of a Julia set's c stays within this of zero.
    pub const REACH: f64 = 4.0;

    /// The same power, with each pixel a c.
    pub fn without_seed(&self) -> Self {
        Self { power: self.power, julia: None }
    }

    /// The view of the whole set.
    pub fn home(&self, size: [u32; 2]) -> View {
        if *self == Self::default() {
            return View::home(size);
        }
        View::new(Default::default(), Decimal::new(14, -1), size)
    }

    /// A Julia set's c, rounded.
    pub fn seed(&self) -> Option<Plain> {
        self.julia.as_ref().map(|seed| seed.each_ref().map(Decimal::to_f64))
    }

    /// Fails if the formula is out of range, or does not suit the escape `radius`.
    pub fn check(&self, radius: f64) -> Result<()> {
        let power = self.power;
        ensure!(Self::POWERS.contains(&power), "the power must be from 2 to 8, not {power}");
        // The step that escapes must fit an `f32`.
        let most = (124.0 / f64::from(power)).exp2().floor();
        ensure!(
            radius <= most,
            "with a power of {power} the escape radius must be at most {most}, not {radius}"
        );
        if let Some([re, im]) = self.seed() {
            ensure!(
                re.abs().max(im.abs()) <= Self::REACH,
                "each part of a Julia set's c must be within 4 of zero, and here c is {re},{im}"
            );
            // Beyond a smaller radius, a point could still come back.
            let least = re.hypot(im);
            ensure!(
                radius >= least,
                "this Julia set needs an escape radius of at least {least:.3}, not {radius}"
            );
        }
        Ok(())
    }

    /// The base-2 logarithm of the least distance between the values of two pixels, at any step. The pixels
    /// are 2^`log2_step` apart.
    ///
    /// In a Julia set, pixels near 0 crowd together: at a spacing of 1e-5, their squares are 1e-10 apart.
    /// That matters only as far as the orbit of 0 magnifies small differences, which this measures.
    pub fn log2_resolution(&self, log2_step: f64, limit: u32) -> f64 {
        const MOST_STEPS: u32 = 20_000;
        let Some(seed) = self.seed() else { return log2_step };
        let (mut z, mut growth, mut greatest) = (seed, 1.0_f64, 1.0_f64);
        let power = f64::from(self.power);
        for step in 0..limit {
            if norm(z) > 16.0 || growth < 1e-40 || greatest > 1e40 {
                break;
            }
            if step == MOST_STEPS {
                greatest = f64::INFINITY;
            }
            let factor = raised(z, self.power - 1);
            growth *= power * norm(factor).sqrt();
            greatest = greatest.max(growth);
            z = multiply_add(factor, z, seed);
        }
        let log2_nearest = log2_step.max(-greatest.log2() / power);
        log2_step + ((power - 1.0) * log2_nearest + power.log2()).min(0.0)
    }

    /// A point on the edge of its set, for a tour to go to.
    pub fn point_on_edge(&self) -> [Decimal; 2] {
        let root = |[re, im]: Plain, degree: u32, turns: f64| {
            let (size, angle) = (re.hypot(im).powf(1.0 / f64::from(degree)), im.atan2(re) + TAU * turns);
            [f64::cos, f64::sin].map(|part| size * part(angle / f64::from(degree)))
        };
        let point = match self.seed() {
            // Steps backwards are drawn to the Julia set.
            Some([re, im]) => (0..500).fold([1.0, 1.0], |z, _| root([z[0] - re, z[1] - im], self.power, 1.0)),
            // The orbit of this c stands still from its third step on.
            None => {
                let [re, im] = root([1.0, 0.0], self.power, 1.0);
                root([re - 1.0, im], self.power - 1, 0.0)
            }
        };
        point.map(|part| Decimal::approximately(part, 15))
    }

    /// The command-line options that choose this formula, each after a space.
    pub fn flags(&self) -> String {
        let julia = self.julia.as_ref().map_or(String::new(), |[re, im]| format!(" --julia {re},{im}"));
        if self.power == 2 { julia } else { format!(" --power {}{julia}", self.power) }
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let name = if self.julia.is_some() { "Julia set" } else { "Mandelbrot set" };
        if self.power == 2 {
            formatter.write_str(name)
        } else {
            write!(formatter, "{name}, power {}", self.power)
        }
    }
}

/// z to a `power` of at least 1.
pub fn raised(z: Plain, power: u32) -> Plain {
    (1..power).fold(z, |product, _| times(product, z))
}

/// How much a step from `z` magnifies a small change: power × z^(power - 1).
#[inline(always)]
pub fn slope(z: Complex, power: u32) -> Complex {
    if power == 2 { z.doubled() } else { Complex::new(power.into(), 0.0, 0) * z.raised(power - 1) }
}

/// What a step multiplies the offset `z` from the reference's `point` by: (whole^p - point^p) / z.
#[inline(always)]
pub fn offset_factor(point: Complex, z: Complex, power: u32) -> Complex {
    let (mut factor, mut point_raised) = (point.doubled() + z, point);
    for _ in 2..power {
        point_raised = point_raised * point;
        factor = factor * (point + z) + point_raised;
    }
    factor
}

/// [`offset_factor`] in plain numbers.
#[inline(always)]
pub fn plain_offset_factor(point: Plain, z: Plain, power: u32) -> Plain {
    let (mut factor, mut point_raised) = ([2.0 * point[0] + z[0], 2.0 * point[1] + z[1]], point);
    for _ in 2..power {
        point_raised = times(point_raised, point);
        factor = multiply_add(factor, [point[0] + z[0], point[1] + z[1]], point_raised);
    }
    factor
}
