//! The ways to iterate, and which of them a view needs.

use anyhow::{Result, anyhow};

use super::{Grid, Precision, Scene};

/// One way to iterate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Arithmetic {
    /// Whether numbers are `f64`, and not `f32`.
    pub double: bool,
    /// Whether pixels iterate offsets from a reference orbit.
    pub perturbed: bool,
    /// Whether pixels follow their derivatives too, which gives the distance to the set.
    pub distance: bool,
    /// The formula's power.
    pub power: u32,
    /// Whether the formula is a Julia set's.
    /// The value of its c is an argument, and needs no kernel of its own.
    pub julia: bool,
}

/// What a device offers in double precision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DoubleSpeed {
    /// None, or the user turned it off.
    Missing,
    /// So slow that single-precision perturbation is faster.
    Slow,
    /// Within a few times of single precision: worth it for direct iteration only.
    Fast,
    /// As fast as single precision one pixel at a time, as on a CPU.
    Free,
}

impl Arithmetic {
    /// Direct iteration in single precision.
    pub const F32: Self = Self { double: false, perturbed: false, distance: false, power: 2, julia: false };
    /// Direct iteration in double precision.
    pub const F64: Self = Self { double: true, ..Self::F32 };

    /// The arithmetic for `scene`, at the depth of `grid`.
    pub fn choose(scene: &Scene, grid: &Grid, double: DoubleSpeed) -> Result<Self> {
        let fast_double = matches!(double, DoubleSpeed::Fast | DoubleSpeed::Free);
        // Rounding builds up along an orbit, so a pixel must span hundreds of representable values.
        let resolution = scene.formula.log2_resolution(grid.wide_step.log2(), scene.limit());
        let accurate = |direct: Self| direct.spare_bits(resolution) >= 9.0;
        let chosen = match scene.iteration.precision {
            Precision::F32 => Self::F32,
            Precision::F64 if double == DoubleSpeed::Missing => {
                return Err(anyhow!(
                    "--precision f64 needs double precision, which this device lacks or --no-fp64 turned off"
                ));
            }
            Precision::F64 => Self::F64,
            Precision::Auto if accurate(Self::F32) => Self::F32,
            Precision::Auto if fast_double && accurate(Self::F64) => Self::F64,
            Precision::Auto | Precision::Perturbation => {
                Self { double: double == DoubleSpeed::Free, perturbed: true, ..Self::F32 }
            }
        };
        let (power, julia) = (scene.formula.power, scene.formula.julia.is_some());
        Ok(Self { distance: scene.needs_distances(), power, julia, ..chosen })
    }

    /// How many bits of a number near 1 are finer than a step of 2^`log2_step`.
    fn spare_bits(self, log2_step: f64) -> f64 {
        log2_step + if self.double { 53.0 } else { 24.0 }
    }

    /// Whether neighbouring pixels of `grid` round to the same point.
    pub fn is_exhausted(self, grid: &Grid) -> bool {
        !self.perturbed && self.spare_bits(grid.wide_step.log2()) < 1.0
    }

    /// A name for people.
    pub fn name(self) -> &'static str {
        match (self.perturbed, self.double) {
            (false, false) => "f32",
            (false, true) => "f64",
            (true, false) => "perturbation (f32)",
            (true, true) => "perturbation (f64)",
        }
    }
}
