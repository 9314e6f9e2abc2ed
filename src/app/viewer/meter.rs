//! The frame times that the plot shows.

use std::collections::{HashMap, VecDeque};

use crate::engine::Route;
use crate::fractal::Scene;
use crate::stages::Stages;

/// The latest whole frames of each path, all of one scene.
#[derive(Default)]
pub struct Meter {
    scene: Option<Scene>,
    frames: HashMap<Route, VecDeque<(f64, Stages)>>,
}

impl Meter {
    /// Frames kept for each path.
    pub const FRAMES: usize = 90;

    /// Adds a frame. If the scene has changed, the earlier frames are dropped, because their times are not
    /// comparable.
    pub fn add(&mut self, scene: &Scene, route: Route, milliseconds: f64, stages: Stages) {
        if self.scene.as_ref() != Some(scene) {
            *self = Self { scene: Some(scene.clone()), frames: HashMap::new() };
        }
        let frames = self.frames.entry(route).or_default();
        if frames.len() == Self::FRAMES {
            frames.pop_front();
        }
        frames.push_back((milliseconds, stages));
    }

    /// Each frame's total and stages, oldest first.
    pub fn frames(&self, route: Route) -> impl Iterator<Item = &(f64, Stages)> {
        self.frames.get(&route).into_iter().flatten()
    }
}

#[test]
fn a_new_view_empties_the_plot_of_every_path() {
    let (mut meter, scene) = (Meter::default(), Scene::home([8, 8]));
    let other = Route::Path(cardioid::interop::Path::Readback);
    for route in [Route::CpuPalette, other] {
        meter.add(&scene, route, 1.0, Stages::default());
    }
    assert_eq!(meter.frames(Route::CpuPalette).count(), 1);
    meter.add(&scene.at_size([9, 9]), other, 2.0, Stages::default());
    assert_eq!((meter.frames(Route::CpuPalette).count(), meter.frames(other).count()), (0, 1));
}
