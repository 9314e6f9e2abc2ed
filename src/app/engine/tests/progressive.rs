//! The device's engine while somebody watches: what it reuses, and that reuse changes nothing.

use std::sync::Arc;
use std::time::Duration;

use crate::engine::device::DeviceEngine;
use crate::engine::{Engine, Request, Status, ZoomTarget};
use crate::fractal::random::Random;
use crate::fractal::{Colouring, Decimal, Method, Palette, Place};
use crate::job::Mode;
use crate::testing::*;

struct Live(DeviceEngine);

impl Live {
    fn new() -> Self {
        let compiler = Compiler::new(compiler().queue(), Mode::Interactive(Arc::new(|| ())));
        let mut engine = DeviceEngine::new(&compiler, true).unwrap();
        // Otherwise an orbit that another test left on the disk could stand in for the one planned.
        engine.forget();
        Self(engine)
    }

    fn frame(&mut self, scene: &Scene, time: Duration) -> Status {
        let status = self.0.advance(&Request::new(scene, time)).unwrap();
        if status.changed {
            self.0.read(Channel::Colour).unwrap();
        }
        status
    }

    fn counts(&mut self) -> Vec<u32> {
        numbers(self.0.read(Channel::Count).unwrap())
    }

    /// Returns the counts, and the steps that they took.
    fn finish(&mut self, scene: &Scene) -> (Vec<u32>, f64) {
        let before = self.0.work();
        // No time at all is one slice, and never the whole picture in one launch.
        until("the picture", || (0..200).any(|_| self.frame(scene, Duration::ZERO).complete).then_some(()));
        (self.counts(), self.0.work() - before)
    }
}

fn wander(mut scene: Scene, seed: u64, least_agreement: f64) {
    let (mut live, mut random) = (Live::new(), Random::at(seed << 32));
    let mut fresh = on_device(true);
    let limit = scene.limit();
    live.finish(&scene);
    for round in 0..12 {
        for _ in 0..6 {
            let mut below = |n: u32| random.uint() % n;
            let position = [below(scene.view.size[0]), below(scene.view.size[1])].map(f64::from);
            match below(9) {
                0..=3 => scene.view.pan([below(41), below(41)].map(|n| f64::from(n) - 20.0)),
                4 => scene
                    .view
                    .zoom_at(View::scaled_zoom(&scene.view.zoom, [0.8, 1.25][below(2) as usize]), position),
                6 => scene.view.turn_to(below(360).into()),
                5 => {
                    scene.view.size =
                        [1 + below(150), if below(2) == 0 { scene.view.size[1] } else { 1 + below(90) }]
                }
                _ => scene.iteration.limit = Some(limit / 8 + below(limit)),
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
fn counts_with_distances_do_not_depend_on_the_route() {
    let mut scene = scene("-0.7453", "0.1127", "60", 4000, [120, 70]);
    scene.colouring.method = Method::Distance;
    wander(scene, 3, 1.0);
}

#[test]
fn perturbed_counts_agree_whatever_the_route() {
    // Another reference rounds differently, which a few chaotic pixels show.
    let scene = Place::named("starfish").unwrap().scene.at_size([120, 70]);
    wander(Scene { iteration: Iteration::up_to(12_000), ..scene }, 7, 0.99);
}

#[test]
fn only_what_is_new_is_iterated() {
    let mut scene = scene("-0.743643887037158", "0.131825904205312", "1e9", 1500, [400, 300]);
    let mut live = Live::new();
    let (_, whole) = live.finish(&scene);
    assert!(!live.frame(&scene, Duration::from_millis(20)).changed);

    (scene.colouring.palette, scene.colouring.relief) = (Palette::Ember, true);
    assert_eq!(live.finish(&scene).1, 0.0);
    scene.colouring =
        Colouring { method: Method::Classic, density: 3.0, light_angle: 10.0, ..scene.colouring };
    assert_eq!(live.finish(&scene).1, 0.0);
    scene.view.pan([20.0, 0.0]);
    let (_, panned) = live.finish(&scene);
    assert!(panned > 0.0 && panned < 0.1 * whole, "{panned} of {whole}");
    scene.iteration.limit = Some(1600);
    let (_, continued) = live.finish(&scene);
    assert!(continued > 0.0 && continued < 0.1 * whole, "{continued} of {whole}");
}

#[test]
fn an_unfinished_zoom_shows_the_last_picture() {
    let mut scene = scene("0", "1", "1e6", 3000, [640, 360]);
    let mut live = Live::new();
    live.finish(&scene);
    scene.view.zoom_at(View::scaled_zoom(&scene.view.zoom, 1.25), [100.0, 50.0]);
    assert!(live.frame(&scene, Duration::ZERO).finished < 0.5);
    let stand_ins = live.counts();
    assert!(agreement(&stand_ins, &live.finish(&scene).0) > 0.85);
}

#[test]
fn a_zoom_has_its_next_orbit_before_it_needs_it() {
    let mut scene = scene("0", "1", "1e100", 2000, [16, 9]);
    let (mut live, mut depths) = (Live::new(), Vec::new());
    live.finish(&scene);
    for frame in 0..40 {
        let zoom_target = Some(ZoomTarget { point: scene.view.centre.clone(), end: None });
        let request = Request { zoom_target, ..Request::new(&scene, Duration::ZERO) };
        assert_eq!(live.0.advance(&request).unwrap().waiting, None, "frame {frame}");
        // The worker is given all the time that it wants, so only the engine's foresight is tested.
        until("the orbit", || live.0.advance(&request).ok().filter(|_| !live.0.orbits().1));
        depths.push(live.0.orbits().0.unwrap().log2_step);
        scene.view.zoom = &scene.view.zoom * &Decimal::new(1, 10);
    }
    depths.dedup();
    assert!((3..10).contains(&depths.len()), "each orbit should serve many frames: {depths:?}");
}

#[test]
fn the_edge_of_an_old_picture_is_not_drawn_out_into_stripes() {
    let near = scene("1e-4003", "1", "1e4000", 20_000, [320, 90]);
    let (mut far, mut aside) = (near.clone(), near.clone());
    far.view.zoom = View::scaled_zoom(&near.view.zoom, 0.05);
    aside.view.pan([-200.0, 0.0]);
    for scene in [far, aside] {
        let mut live = Live::new();
        // While an orbit is awaited, only the old picture is there to show.
        until("a frame without its orbit", || {
            live.finish(&near);
            live.0.forget_orbit();
            live.frame(&scene, Duration::ZERO).waiting
        });
        let counts = live.counts();
        assert!(counts.iter().any(|&count| count < near.limit()), "the old picture is there");
        assert!(counts.chunks(320).all(|row| row[..100].iter().all(|&count| count == scene.limit())));
    }
}
