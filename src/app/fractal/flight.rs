//! A zoom from one scene to another at constant speed.

use super::{Decimal, Iteration, Scene, View};

/// The path of the tour and of zoom videos. Between distant places it first zooms out until both are in sight.
#[derive(Clone, Debug)]
pub struct Flight {
    /// Where it ends.
    pub destination: Scene,
    start: View,
    /// The widest view on the way.
    top: View,
    /// The iteration limit at the start, and the highest on the way.
    limits: [u32; 2],
    /// Whether the limit is automatic at both ends, but has been raised at one.
    is_raised: bool,
}

/// The view that is `progress` of the way down from `top` to `end`, and its depth.
fn descend(top: &View, end: &View, progress: f64) -> (View, f64) {
    let zoomed = progress * (end.zoom.log10() - top.zoom.log10());
    let depth = top.zoom.log10() + zoomed;
    // The end point glides to the middle of the picture during the first few powers of ten.
    let glide = Decimal::approximately((1.0 - progress) * (-1.5 * zoomed.max(0.0)).exp(), 9);
    let share = &glide * &Decimal::from_log10(-zoomed.max(0.0));
    let centre = [0, 1].map(|axis| &end.centre[axis] + &(&(&top.centre[axis] - &end.centre[axis]) * &share));
    let zoom = if progress > 0.0 { Decimal::from_log10(depth) } else { top.zoom.clone() };
    (View { centre, zoom, ..end.clone() }, depth)
}

impl Flight {
    /// A flight from the home view.
    pub fn to(destination: Scene) -> Self {
        let View { size, rotation, .. } = destination.view;
        let (home, first) =
            (View { rotation, ..destination.formula.home(size) }, Iteration::automatic_limit(0.0));
        Self {
            start: home.clone(),
            top: home,
            limits: [first, destination.limit()],
            is_raised: false,
            destination,
        }
    }

    pub fn between(start: &Scene, destination: Scene) -> Self {
        let (from, to) = (&start.view, &destination.view);
        let apart = [0, 1].map(|axis| (&from.centre[axis] - &to.centre[axis]).log10());
        let in_sight = (3_f64.log10() - apart[0].max(apart[1])).max(View::DEPTHS[0].into());
        let wider = if from.zoom.log10() <= to.zoom.log10() { from } else { to };
        let mut top = wider.clone();
        if in_sight < wider.zoom.log10() {
            top.centre = [0, 1].map(|axis| &(&from.centre[axis] + &to.centre[axis]) * &Decimal::new(5, -1));
            top.zoom = Decimal::from_log10(in_sight);
        }
        let limits = [start.limit(), start.limit().max(destination.limit())];
        let ends = [start.iteration, destination.iteration];
        let is_raised = ends.iter().all(|end| end.limit.is_none()) && ends.iter().any(|end| end.least > 0);
        Self { start: from.clone(), top, limits, is_raised, destination }
    }

    /// The powers of ten that it zooms out, and then in.
    fn legs(&self) -> [f64; 2] {
        [&self.start, &self.destination.view].map(|view| (view.zoom.log10() - self.top.zoom.log10()).abs())
    }

    /// How many powers of ten it zooms, in all.
    pub fn decades(&self) -> f64 {
        self.legs().iter().sum()
    }

    /// The seconds that the flight takes at `speed` doublings of the zoom a second. The default speed is
    /// about 4, adjusted so that the flight takes from 4 to 40 seconds.
    pub fn tour_seconds(&self, speed: Option<f64>) -> f64 {
        match speed {
            Some(speed) => (self.decades() * std::f64::consts::LOG2_10).max(1.0) / speed,
            None => (0.8 * self.decades()).clamp(4.0, 40.0),
        }
    }

    /// The progress at a share of the time, for a flight that starts and stops gently.
    pub fn eased(time: f64) -> f64 {
        const RAMP: f64 = 0.2;
        let covered = |time: f64| if time < RAMP { time * time / (2.0 * RAMP) } else { time - RAMP / 2.0 };
        if time < 0.5 { covered(time) / (1.0 - RAMP) } else { 1.0 - covered(1.0 - time) / (1.0 - RAMP) }
    }

    /// The scene at `progress`, from 0 to 1.
    pub fn at(&self, progress: f64) -> Scene {
        let (mut scene, end) = (self.destination.clone(), &self.destination.view);
        if progress >= 1.0 {
            return scene;
        }
        let outward = self.legs()[0] / self.decades().max(1e-300);
        let (view, depth) = if progress < outward {
            descend(&self.top, &self.start, 1.0 - progress / outward)
        } else {
            descend(&self.top, end, (progress - outward) / (1.0 - outward))
        };
        let view = if progress > 0.0 { view } else { self.start.clone() };
        let turn = (end.rotation - self.start.rotation + 180.0).rem_euclid(360.0) - 180.0;
        let rotation = self.start.rotation + progress * turn;
        scene.view = View { centre: view.centre, zoom: view.zoom, rotation, ..end.clone() };

        // The limit changes by equal factors, so that no palette that depends on it jumps.
        let ([first, highest], last) = (self.limits, self.destination.limit());
        let between = f64::from(first) * (f64::from(last) / f64::from(first)).powf(progress);
        if self.is_raised {
            scene.iteration.least = between as u32;
        } else if scene.iteration.limit.is_some()
            || first != Iteration::automatic_limit(self.start.zoom.log10())
        {
            scene.iteration.limit = Some(Iteration::automatic_limit(depth).max(between as u32).min(highest));
        }
        scene
    }
}
