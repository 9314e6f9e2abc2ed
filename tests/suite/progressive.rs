//! The live renderer: what it reuses, and that reuse changes nothing.

use std::sync::Arc;
use std::time::Duration;

use cardioid::cl;
use cardioid::fractal::random::Random;
use cardioid::fractal::{Palette, Place, Scene, View};
use cardioid::interop::paths::{Painter, Target};
use cardioid::render::{Exporter, Renderer, Status};

use crate::support::*;

struct Live(Renderer, cl::Buffer);

impl Live {
    fn new() -> Self {
        let queue = queue();
        Self(
            Renderer::new(&queue, true, Some(Arc::new(|| ()))).unwrap(),
            cl::Buffer::new(queue.context(), 1 << 22).unwrap(),
        )
    }

    fn frame(&mut self, scene: &Scene, time: Duration) -> Status {
        let status = self.0.advance(scene, None, time).unwrap();
        if status.changed {
            self.0.paint(Target::Pixels(&self.1)).unwrap();
        }
        status
    }

    /// Returns the counts, and the steps that they took.
    fn finish(&mut self, scene: &Scene) -> (Vec<u32>, f64) {
        let before = self.0.work();
        // No time at all is one slice, and never the fused kernel.
        until("the picture", || (0..200).any(|_| self.frame(scene, Duration::ZERO).complete).then_some(()));
        (
            self.0.cells().unwrap().iter().map(|cell| cell.count.min(scene.view.limit())).collect(),
            self.0.work() - before,
        )
    }
}

fn wander(mut scene: Scene, seed: u64, least_agreement: f64) {
    let (mut live, mut random) = (Live::new(), Random::at(seed << 32));
    let mut fresh = Exporter::new(Some(&device()), true).unwrap();
    let limit = scene.view.limit();
    live.finish(&scene);
    for round in 0..12 {
        for _ in 0..6 {
            let mut below = |n: u32| random.uint() % n;
            let position = [below(scene.size[0]), below(scene.size[1])].map(f64::from);
            match below(8) {
                0..=3 => scene.view.pan([below(41), below(41)].map(|n| f64::from(n) - 20.0), scene.size),
                4 => scene.view.zoom_at(
                    View::scaled_zoom(&scene.view.zoom, [0.8, 1.25][below(2) as usize]),
                    position,
                    scene.size,
                ),
                5 => scene.size = [1 + below(150), if below(2) == 0 { scene.size[1] } else { 1 + below(90) }],
                _ => scene.view.iterations = Some(limit / 8 + below(limit)),
            }
            for _ in 0..below(8) {
                live.frame(&scene, Duration::from_millis([0, 0, 30][below(3) as usize]));
            }
        }
        let share = agreement(&live.finish(&scene).0, &counts(&mut fresh, &scene));
        assert!(share >= least_agreement, "seed {seed}, round {round}: {share} of {scene:?}");
    }
}

#[test]
fn direct_counts_do_not_depend_on_the_route() {
    for seed in 0..3 {
        wander(scene("-0.7453", "0.1127", "60", 4000, [120, 70]), seed, 1.0);
        wander(scene("-0.743643887037158", "0.131825904205312", "1e7", 4000, [120, 70]), seed, 1.0);
    }
}

#[test]
fn perturbed_counts_agree_whatever_the_route() {
    // Another reference rounds differently, which a few chaotic pixels show.
    let view = View { iterations: Some(12_000), ..Place::named("starfish").unwrap().view };
    wander(Scene::new(view, [120, 70]), 7, 0.99);
}

#[test]
fn only_what_is_new_is_iterated() {
    let mut scene = scene("-0.743643887037158", "0.131825904205312", "1e9", 1500, [400, 300]);
    let mut live = Live::new();
    let (_, whole) = live.finish(&scene);
    assert!(!live.frame(&scene, Duration::from_millis(20)).changed);

    (scene.palette, scene.relief) = (Palette::Ember, true);
    assert_eq!(live.finish(&scene).1, 0.0);
    scene.view.pan([20.0, 0.0], scene.size);
    let (_, panned) = live.finish(&scene);
    assert!(panned > 0.0 && panned < 0.1 * whole, "{panned} of {whole}");
    scene.view.iterations = Some(1600);
    let (_, continued) = live.finish(&scene);
    assert!(continued > 0.0 && continued < 0.1 * whole, "{continued} of {whole}");
}

#[test]
fn an_unfinished_zoom_shows_the_last_picture() {
    let mut scene = scene("0", "1", "1e6", 3000, [640, 360]);
    let mut live = Live::new();
    live.finish(&scene);
    scene.view.zoom_at(View::scaled_zoom(&scene.view.zoom, 1.25), [100.0, 50.0], scene.size);
    assert!(live.frame(&scene, Duration::ZERO).finished < 0.5);
    let stand_ins: Vec<_> = live.0.cells().unwrap().iter().map(|cell| cell.count).collect();
    assert!(agreement(&stand_ins, &live.finish(&scene).0) > 0.85);
}
