//! A zoom from home to a view at constant speed.

use super::{Decimal, View};

/// The path of the tour and of zoom videos.
#[derive(Clone, Debug)]
pub struct Flight {
    /// Where it ends.
    pub destination: View,
    home: View,
}

impl Flight {
    /// A flight to `destination`.
    pub fn to(destination: View) -> Self {
        Self { destination, home: View::home() }
    }

    /// How many powers of ten it zooms in; negative if it zooms out.
    pub fn decades(&self) -> f64 {
        self.destination.zoom.log10() - self.home.zoom.log10()
    }

    /// The view at `progress`, from 0 to 1.
    pub fn at(&self, progress: f64) -> View {
        let Self { destination, home } = self;
        if progress >= 1.0 {
            return destination.clone();
        }
        let zoomed = progress * self.decades();
        let depth = home.zoom.log10() + zoomed;
        // The destination glides to the middle of the picture over the first few decades.
        let glide = Decimal::approximately((1.0 - progress) * (-1.5 * zoomed.max(0.0)).exp(), 9);
        let share = &glide * &Decimal::from_log10(-zoomed.max(0.0));
        let centre = [0, 1].map(|axis| {
            &destination.centre[axis] + &(&(&home.centre[axis] - &destination.centre[axis]) * &share)
        });
        // Counts grow about as the depth does, so a high final limit is reached evenly.
        let iterations = destination
            .iterations
            .map(|last| View::automatic_limit(depth).max((f64::from(last) * progress) as u32).min(last));
        let zoom = if progress > 0.0 { Decimal::from_log10(depth) } else { home.zoom.clone() };
        View { centre, zoom, iterations, ..destination.clone() }
    }
}
