//! Smooth gradients through a ring of colours.

use std::f64::consts::PI;
use std::sync::Arc;

use super::srgb::{to_gamma, to_linear};
use super::transfer::Transfer;

/// Evenly spaced colours, the last of which leads back to the first.
#[derive(Clone, Debug, PartialEq)]
pub struct Gradient {
    pub stops: Arc<[[u8; 3]]>,
    /// If the file that it came from says so: the counts in one round, under the classic method.
    pub cycle: Option<f64>,
    /// Whether it eases from each colour to the next by a sine, as Kalles Fraktaler does, and not along a curve.
    pub sine: bool,
    /// What that program does to a count before it takes the colour, and its colour for the inside.
    pub transfer: Option<Transfer>,
    pub inside: Option<[u8; 3]>,
}

impl Gradient {
    pub const MAX_STOPS: usize = 4096;

    pub fn through(stops: impl Into<Arc<[[u8; 3]]>>) -> Self {
        Self { stops: stops.into(), cycle: None, sine: false, transfer: None, inside: None }
    }
}

/// Entries in a smooth table.
pub(super) const GRADIENT: usize = 4096;

/// A closed Catmull-Rom curve through `stops`, in a lightness that looks even.
pub(super) fn gradient(stops: &[[u8; 3]]) -> Vec<[u8; 4]> {
    let entry = |index: usize| {
        let position = (index * stops.len()) as f64 / GRADIENT as f64;
        let t = position.fract();
        let stop = |offset: usize| stops[(position as usize + offset + stops.len() - 1) % stops.len()];
        opaque([0, 1, 2].map(|channel| {
            let [a, b, c, d] = [0, 1, 2, 3].map(|offset| to_linear(stop(offset)[channel]).cbrt());
            let eased =
                b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)));
            to_gamma(eased.clamp(0.0, 1.0).powi(3))
        }))
    };
    (0..GRADIENT).map(entry).collect()
}

/// Half a sine wave from each of the `stops` to the next, on their sRGB bytes.
pub(super) fn sine_gradient(stops: &[[u8; 3]]) -> Vec<[u8; 4]> {
    let entry = |index: usize| {
        let position = (index * stops.len()) as f64 / GRADIENT as f64;
        let [from, to] = [0, 1].map(|ahead| stops[(position as usize + ahead) % stops.len()].map(f64::from));
        let share = (1.0 - (PI * position.fract()).cos()) / 2.0;
        opaque([0, 1, 2].map(|channel| (from[channel] + share * (to[channel] - from[channel])).round() as u8))
    };
    (0..GRADIENT).map(entry).collect()
}

pub(super) fn opaque([red, green, blue]: [u8; 3]) -> [u8; 4] {
    [red, green, blue, 255]
}
