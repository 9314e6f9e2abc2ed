//! Smooth gradients through a ring of colours.

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::random::Random;
use super::srgb::{to_gamma, to_linear};
use super::transfer::Transfer;

/// Colours, the last of which leads back to the first.
#[derive(Clone, Debug, PartialEq)]
pub struct Gradient {
    pub stops: Arc<[[u8; 3]]>,
    /// Where each stop lies in one round, rising from 0 to below 1.
    /// Without positions, the stops are evenly spaced.
    pub positions: Option<Arc<[f64]>>,
    /// The counts in one round under the classic method, if the gradient's file gives them.
    pub cycle: Option<f64>,
    /// Whether colours blend by half a sine wave, as in Kalles Fraktaler. Otherwise they follow a spline.
    pub sine: bool,
    /// The curve that Kalles Fraktaler applies to a count before it looks up the colour.
    pub transfer: Option<Transfer>,
    /// The colour of the set itself, if the gradient has one.
    pub inside: Option<[u8; 3]>,
}

impl Gradient {
    pub const MAX_STOPS: usize = 4096;

    pub fn through(stops: impl Into<Arc<[[u8; 3]]>>) -> Self {
        Self { stops: stops.into(), positions: None, cycle: None, sine: false, transfer: None, inside: None }
    }

    /// A ring from dark to light through one family of hues, and back through another. Each `seed` gives its own.
    pub fn random(seed: u64) -> Self {
        let mut random = Random::at(seed << 8 >> 8);
        let mut share = || f64::from(random.float());
        let (first_hue, drift) = (TAU * share(), (0.5 + share()) * if share() < 0.5 { -1.0 } else { 1.0 });
        let second_hue = first_hue + drift + PI * (0.6 + 0.8 * share());
        let vividness = 0.75 + 0.4 * share();
        let stops = [
            (0.16, 0.035, first_hue),
            (0.33, 0.09, first_hue + 0.25 * drift),
            (0.56, 0.14, first_hue + 0.6 * drift),
            (0.80, 0.11, first_hue + drift),
            (0.97, 0.025, first_hue + 1.2 * drift),
            (0.80, 0.10, second_hue),
            (0.57, 0.13, second_hue + 0.35 * drift),
            (0.32, 0.08, second_hue + 0.7 * drift),
        ];
        Self::through(stops.map(|(lightness, chroma, hue)| from_oklch(lightness, vividness * chroma, hue)))
    }

    pub(super) fn check_positions(&self) -> Result<()> {
        let Some(positions) = &self.positions else { return Ok(()) };
        let are_in_range = positions.iter().all(|position| (0.0..1.0).contains(position));
        ensure!(
            positions.len() == self.stops.len() && are_in_range && positions.is_sorted_by(|a, b| a < b),
            "a gradient needs one position for each colour, rising from 0 to below 1"
        );
        Ok(())
    }

    /// Each colour, with its position.
    pub fn placed(&self) -> Vec<(f64, [u8; 3])> {
        let position = |index: usize| match &self.positions {
            Some(positions) => positions[index],
            None => index as f64 / self.stops.len() as f64,
        };
        self.stops.iter().enumerate().map(|(index, &colour)| (position(index), colour)).collect()
    }

    /// The same gradient through other colours, whose positions rise.
    pub fn with_placed(&self, placed: &[(f64, [u8; 3])]) -> Self {
        let (positions, stops): (Vec<f64>, Vec<[u8; 3]>) = placed.iter().copied().unzip();
        Self { stops: stops.into(), positions: Some(positions.into()), ..self.clone() }
    }

    /// The stop at or before the table's entry `index`, and how far that entry is on the way to the next stop.
    fn locate(&self, index: usize) -> (usize, f64) {
        let count = self.stops.len();
        let Some(positions) = &self.positions else {
            let position = (index * count) as f64 / GRADIENT as f64;
            return (position as usize, position.fract());
        };
        let position = index as f64 / GRADIENT as f64;
        let stop = (positions.partition_point(|&other| other <= position) + count - 1) % count;
        let length = 1.0 - (positions[stop] - positions[(stop + 1) % count]).rem_euclid(1.0);
        (stop, (position - positions[stop]).rem_euclid(1.0) / length)
    }

    /// The colour of the table's entry `index`.
    pub fn entry(&self, index: usize) -> [u8; 3] {
        let ((stop, t), count) = (self.locate(index), self.stops.len());
        let around = [0, 1, 2, 3].map(|offset| self.stops[(stop + offset + count - 1) % count]);
        [0, 1, 2].map(|channel| {
            let bytes = around.map(|colour| colour[channel]);
            if self.sine { along_sine(bytes, t) } else { along_curve(bytes, t) }
        })
    }

    pub(super) fn table(&self) -> Vec<[u8; 4]> {
        (0..GRADIENT).map(|index| opaque(self.entry(index))).collect()
    }
}

/// Entries in a smooth table.
pub const GRADIENT: usize = 4096;

/// From the second of four bytes to the third, along a Catmull-Rom curve in a lightness that looks even.
fn along_curve(bytes: [u8; 4], t: f64) -> u8 {
    let [a, b, c, d] = bytes.map(|byte| to_linear(byte).cbrt());
    let eased = b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)));
    to_gamma(eased.clamp(0.0, 1.0).powi(3))
}

/// From the second of four bytes to the third, along half a sine wave.
fn along_sine([_, from, to, _]: [u8; 4], t: f64) -> u8 {
    let (from, to, share) = (f64::from(from), f64::from(to), (1.0 - (PI * t).cos()) / 2.0);
    (from + share * (to - from)).round() as u8
}

/// A colour of Björn Ottosson's Oklab space, in which equal steps look equal.
fn from_oklch(lightness: f64, chroma: f64, hue: f64) -> [u8; 3] {
    const TO_CONES: [[f64; 2]; 3] =
        [[0.396_338, 0.215_804], [-0.105_561, -0.063_854], [-0.089_484, -1.291_486]];
    const TO_RGB: [[f64; 3]; 3] = [
        [4.076_742, -3.307_712, 0.230_970],
        [-1.268_438, 2.609_757, -0.341_319],
        [-0.004_196, -0.703_419, 1.707_615],
    ];
    let cones = TO_CONES.map(|[a, b]| (lightness + chroma * (a * hue.cos() + b * hue.sin())).powi(3));
    TO_RGB.map(|row| to_gamma((row[0] * cones[0] + row[1] * cones[1] + row[2] * cones[2]).clamp(0.0, 1.0)))
}

pub(super) fn opaque([red, green, blue]: [u8; 3]) -> [u8; 4] {
    [red, green, blue, 255]
}
