//! A zoom from home to a scene at constant speed.

use super::{Decimal, Iteration, Scene, View};

/// The path of the tour and of zoom videos.
#[derive(Clone, Debug)]
pub struct Flight {
    /// Where it ends.
    pub destination: Scene,
    home: View,
}

impl Flight {
    pub fn to(destination: Scene) -> Self {
        Self { home: View::home(destination.view.size), destination }
    }

    /// How many powers of ten it zooms in; negative if it zooms out.
    pub fn decades(&self) -> f64 {
        self.destination.view.zoom.log10() - self.home.zoom.log10()
    }

    /// The scene at `progress`, from 0 to 1.
    pub fn at(&self, progress: f64) -> Scene {
        let (mut scene, home) = (self.destination.clone(), &self.home);
        if progress >= 1.0 {
            return scene;
        }
        let zoomed = progress * self.decades();
        let depth = home.zoom.log10() + zoomed;
        // The destination glides to the middle of the picture over the first few decades.
        let glide = Decimal::approximately((1.0 - progress) * (-1.5 * zoomed.max(0.0)).exp(), 9);
        let share = &glide * &Decimal::from_log10(-zoomed.max(0.0));
        let end = &self.destination.view.centre;
        scene.view.centre = [0, 1].map(|axis| &end[axis] + &(&(&home.centre[axis] - &end[axis]) * &share));
        scene.view.zoom = if progress > 0.0 { Decimal::from_log10(depth) } else { home.zoom.clone() };
        // A high final limit is reached by equal factors, so that no palette that depends on it jumps.
        let first = f64::from(Iteration::automatic_limit(0.0));
        let rising = |last: u32| (first * (f64::from(last) / first).powf(progress)) as u32;
        let limit = |last: u32| Iteration::automatic_limit(depth).max(rising(last)).min(last);
        scene.iteration.limit = scene.iteration.limit.map(limit);
        scene
    }
}
