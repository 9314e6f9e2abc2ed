//! What iteration finds for a pixel: the twin of `kernels/engine/cell.h`.

use super::Complex;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cell {
    /// The count. At or above the limit, the point did not escape.
    pub count: u32,
    /// Added to the count to make it smooth.
    pub fraction: f32,
    /// From the pixel's centre to where the sample was really taken, in pixels.
    pub offset: [f32; 2],
    /// If the derivative was followed: how far the set is, in pixels, and the direction away from it.
    pub distance: f32,
    pub outward: [f32; 2],
}

impl Cell {
    /// A point that did not escape.
    pub const INSIDE: Self =
        Self { count: u32::MAX, fraction: 0.0, offset: [0.0; 2], distance: 0.0, outward: [0.0; 2] };

    /// A point that reached a squared modulus of `norm` at `count`.
    #[inline(always)]
    pub fn escaped(count: u32, norm: f64, escape_radius: f64, power: u32) -> Self {
        let log2_norm = if power == 2 { (norm as f32).log2() } else { norm.log2() as f32 };
        let beyond = log2_norm / (2.0 * escape_radius.log2() as f32);
        let fraction = 1.0 - beyond.log2() / (power as f32).log2();
        Self { count, fraction: fraction.clamp(0.0, 1.0), ..Self::INSIDE }
    }

    /// Notes the distance, from the `z` that escaped and its change over one pixel. The direction is
    /// along the plane's axes.
    pub fn measure(&mut self, z: [f64; 2], derivative: [f64; 2], exponent: i32) {
        let (size, change) = (z[0].hypot(z[1]), derivative[0].hypot(derivative[1]));
        let distance = Complex::new(size * size.ln() / change, 0.0, -exponent);
        self.distance = 1e-30;
        if change.is_normal() {
            self.distance = (distance.plain()[0] as f32).clamp(1e-30, 1e30);
            let ([x, y], [dx, dy]) = (z.map(|part| part / size), derivative.map(|part| part / change));
            self.outward = [x * dx + y * dy, y * dx - x * dy].map(|part| part as f32);
        }
    }
}
