//! The two floating-point types that pixels are iterated in.

use bytemuck::Pod;

use super::Decimal;

/// `f32` or `f64`.
pub trait Real: Pod + Default + Send + Sync + Into<f64> {
    /// A reference point below 2^this is stored with an exponent of its own. Larger points cannot make z
    /// underflow within a block. This figure is for a power of 2: a higher power shrinks z more, so the
    /// figure is scaled by 2 / power.
    const TINY: i32;

    /// The nearest value.
    fn narrow(value: f64) -> Self;

    /// Two values whose sum is `number` to twice the precision.
    fn split(number: &Decimal) -> [Self; 2] {
        let high = Self::narrow(number.to_f64());
        [high, Self::narrow(number.beyond(high.into()))]
    }
}

impl Real for f32 {
    const TINY: i32 = -16;

    fn narrow(value: f64) -> Self {
        value as Self
    }
}

impl Real for f64 {
    const TINY: i32 = -120;

    fn narrow(value: f64) -> Self {
        value
    }
}
