//! Going from a point of the Mandelbrot set to its Julia set, and back.
//!
//! Close to c, the Julia set of c looks like the Mandelbrot set does there. One step takes 0 to c, so the
//! same pattern also appears around 0: twice for a power of 2, and n times for a power of n. It is larger
//! there. What takes a zoom of 1e20 at c takes only 1e10 at 0, for a power of 2.

use super::{Decimal, Formula, Iteration, Scene, View};

/// Up to a zoom of 10^this, the whole Julia set is shown.
/// From twice that depth on, its view matches the Mandelbrot view.
const WHOLE_UNTIL: f64 = 3.0;

impl Scene {
    /// The Julia set of the point at `position`, with every digit that the position has.
    pub fn julia_at(&self, position: [f64; 2]) -> Self {
        let (depth, power) = (self.view.zoom.log10(), self.formula.power);
        let within_reach = |part: Decimal| match part.to_f64() {
            value if value.abs() > Formula::REACH => {
                Decimal::approximately(Formula::REACH.copysign(value), 0)
            }
            _ => part.to_places(depth.max(0.0) as i32 + 7),
        };
        let formula = Formula { power, julia: Some(self.view.point_at(position).map(within_reach)) };
        let mut view = formula.home(self.view.size);
        if depth > WHOLE_UNTIL {
            let own_depth = depth.min(2.0 * (depth - WHOLE_UNTIL)) / f64::from(power);
            view.zoom = Decimal::from_log10(view.zoom.log10() + own_depth).to_digits(4);
        }
        let [re, im] = formula.seed().unwrap_or_default();
        let escape_radius = self.iteration.escape_radius.max(re.hypot(im).ceil());
        let iteration = Iteration { least: self.limit(), escape_radius, ..self.iteration };
        Self { view, formula, iteration, colouring: self.colouring.clone() }
    }

    /// A view of the Mandelbrot set around this Julia set's c, as deep as the digits of that c allow.
    pub fn around_seed(&self) -> Option<Self> {
        let (seed, formula) = (self.formula.julia.clone()?, self.formula.without_seed());
        let mut depth = (self.view.zoom.log10() - 0.2) * f64::from(formula.power);
        while depth > 1.0 && seed.iter().all(|part| part.to_places(depth as i32) == *part) {
            depth = 0.95 * depth - 1.0;
        }
        let view = match depth {
            ..1.0 => formula.home(self.view.size),
            _ => View::new(
                seed,
                Decimal::from_log10(depth.min(View::DEPTHS[1].into())).to_digits(3),
                self.view.size,
            ),
        };
        Some(Self { view, formula, ..self.clone() })
    }
}
