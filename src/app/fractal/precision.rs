//! The arithmetic that a user can ask for.

use crate::names::Named;

/// The user's choice of arithmetic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Precision {
    #[default]
    Auto,
    F32,
    F64,
    Perturbation,
}

impl Named for Precision {
    const CHOICES: &[(Self, &str, &str)] = &[
        (Self::Auto, "auto", "The fastest that is accurate for the view"),
        (Self::F32, "f32", "Single precision, which turns blocky near a zoom of 1e5"),
        (Self::F64, "f64", "Double precision, which turns blocky near a zoom of 1e14"),
        (Self::Perturbation, "perturbation", "Offsets from a big-number orbit, for any depth"),
    ];
}
