//! The curves by which the program Kalles Fraktaler turns a count into a place in the palette: the twin of
//! `kernels/engine/transfer.h`.

use bytemuck::{Pod, Zeroable};

use super::Scene;
use crate::names::Named;

/// Kalles Fraktaler spreads its colours over this many entries.
pub const ENTRIES: f64 = 1024.0;

/// What is done to the smooth count, or to the nearness, which is one over the distance to the set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Curve {
    Count = 1,
    SquareRoot,
    CubeRoot,
    FourthRoot,
    Log,
    LogLog,
    Arctangent,
    Nearness,
    NearnessLog,
    NearnessRoot,
    NearnessThenCount,
}

impl Named for Curve {
    const CHOICES: &[(Self, &str, &str)] = &[
        (Self::Count, "count", ""),
        (Self::SquareRoot, "square-root", ""),
        (Self::CubeRoot, "cube-root", ""),
        (Self::FourthRoot, "fourth-root", ""),
        (Self::Log, "log", ""),
        (Self::LogLog, "log-log", ""),
        (Self::Arctangent, "arctangent", ""),
        (Self::Nearness, "nearness", ""),
        (Self::NearnessLog, "nearness-log", ""),
        (Self::NearnessRoot, "nearness-root", ""),
        (Self::NearnessThenCount, "nearness-then-count", ""),
    ];
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transfer {
    pub curve: Curve,
    /// The escape radius that the palette was made for. Counts are moved to what they would be with it.
    pub radius: f64,
    /// The nearness is this times the slope of the count, in a picture that is 640 pixels wide.
    pub gain: f64,
    /// Whether the count's fraction is dropped.
    pub is_flat: bool,
    /// Whether colours jump from one entry to the next, with no blend.
    pub is_stepped: bool,
}

/// A [`Transfer`] for one scene, as the kernels take it. Zeros mean that there is none.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct TransferNumbers {
    pub curve: u32,
    pub is_flat: u32,
    pub is_stepped: u32,
    pub count_shift: f32,
    pub gain: f32,
    /// How far the curve's result goes from one entry to the next.
    pub entry: f32,
}

impl Transfer {
    /// The palette goes round `rate` times for each 1 of the curve's result.
    pub(super) fn numbers(self, scene: &Scene, rate: f64) -> TransferNumbers {
        // Kalles Fraktaler's smooth count lies just below the whole count, and Cardioid's just above.
        let steps_further =
            (self.radius.ln() / scene.iteration.escape_radius.ln()).log(scene.formula.power.into());
        TransferNumbers {
            curve: self.curve as u32,
            is_flat: self.is_flat.into(),
            is_stepped: self.is_stepped.into(),
            count_shift: (steps_further - 1.0) as f32,
            gain: (self.gain * f64::from(scene.view.size[0]) / 640.0) as f32,
            entry: (1.0 / rate / ENTRIES) as f32,
        }
    }
}

impl TransferNumbers {
    /// The curve's result for a `smooth` count whose slope is `steepness`.
    pub(super) fn apply(&self, smooth: f32, steepness: f32) -> f32 {
        let smooth = (smooth + self.count_shift).max(0.0);
        let (count, nearness) =
            (if self.is_flat == 1 { smooth.floor() } else { smooth }, steepness * self.gain);
        let most = ENTRIES as f32;
        let result = match Curve::CHOICES[self.curve as usize - 1].0 {
            Curve::Count => count,
            Curve::SquareRoot => count.sqrt(),
            Curve::CubeRoot => count.cbrt(),
            Curve::FourthRoot => count.sqrt().sqrt(),
            Curve::Log => count.max(1.0).ln(),
            Curve::LogLog => count.ln_1p().ln_1p(),
            Curve::Arctangent => count.atan(),
            Curve::Nearness => nearness.min(most),
            Curve::NearnessLog => nearness.ln_1p(),
            Curve::NearnessRoot => nearness.sqrt().min(most),
            Curve::NearnessThenCount if nearness.sqrt().min(most) > self.entry => smooth,
            Curve::NearnessThenCount => nearness.sqrt().min(most),
        };
        if self.is_stepped == 1 { ((result / self.entry).floor() + 0.125) * self.entry } else { result }
    }
}
