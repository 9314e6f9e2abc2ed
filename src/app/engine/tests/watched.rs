//! The device's engine while somebody watches: what it reuses, and that reuse changes nothing.

use std::time::Duration;

use crate::engine::device::DeviceEngine;
use crate::engine::{Awaited, Engine, Request, Status, ZoomTarget};
use crate::fractal::random::Random;
use crate::fractal::{Colouring, Decimal, Method, Palette, Place, Precision};
use crate::job::Mode;
use crate::testing::*;

struct Live(DeviceEngine);

impl Live {
    fn new() -> Self {
        let compiler = Compiler::new(compiler().queue(), Mode::unwatched());
        let mut engine = DeviceEngine::new(&compiler, true).unwrap();
        // Otherwise an orbit that another test left on the disk could stand in for the one planned.
        engine.forget();
        Self(engine)
    }

    /// As in the viewer, a frame with a new picture is painted.
    fn advance(&mut self, request: &Request) -> Status {
        let status = self.0.advance(request).unwrap();
        if status.changed && self.0.output().is_some() {
            self.colours();
        }
        status
    }

    fn frame(&mut self, scene: &Scene, time: Duration) -> Status {
        self.advance(&Request::new(scene, time))
    }

    /// One frame of a moving view, with time for one short launch. It waits for kernels and orbits.
    fn moving_frame(&mut self, scene: &Scene) -> Status {
        let request = Request { moving: true, ..Request::new(scene, Duration::ZERO) };
        until("a frame", || Some(self.advance(&request)).filter(|status| status.waiting.is_none()))
    }

    /// The picture that a moving view would end with, if it had all the time that it wants.
    fn finish_moving(&mut self, scene: &Scene) -> Vec<[u8; 4]> {
        until("the map", || (0..200).any(|_| self.moving_frame(scene).complete).then_some(()));
        self.colours()
    }

    fn colours(&mut self) -> Vec<[u8; 4]> {
        self.0.read(Channel::Colour).unwrap()
    }

    /// Returns the counts, and the steps that they took.
    fn finish(&mut self, scene: &Scene) -> (Vec<u32>, f64) {
        let before = self.0.work();
        // No time at all is one slice, and never the whole picture in one launch.
        let is_done = |status: Status| status.complete && status.waiting.is_none();
        until("the picture", || (0..200).any(|_| is_done(self.frame(scene, Duration::ZERO))).then_some(()));
        (numbers(self.0.read(Channel::Count).unwrap()), self.0.work() - before)
    }
}

/// The mean square difference from the picture of `scene` that has many samples.
fn error_of(picture: &[[u8; 4]], scene: &Scene) -> f64 {
    difference(picture, &on_device(true).picture(&scene.with_samples(16), Channel::Colour).unwrap())
}

fn difference(picture: &[[u8; 4]], truth: &[[u8; 4]]) -> f64 {
    let bytes = picture.as_flattened().iter().zip(truth.as_flattened());
    bytes.map(|(a, b)| f64::from(a.abs_diff(*b)).powi(2)).sum::<f64>() / (3 * truth.len()) as f64
}

fn one_sample_error(scene: &Scene) -> f64 {
    error_of(&on_device(true).picture(scene, Channel::Colour).unwrap(), scene)
}

/// Whether it is as dark as the inside of the set.
fn is_black(pixel: &[u8; 4]) -> bool {
    pixel[..3].iter().all(|&byte| byte < 12)
}

fn zoomed(scene: &Scene, factor: f64, position: [f64; 2]) -> Scene {
    let mut scene = scene.clone();
    scene.view.zoom_at(View::scaled_zoom(&scene.view.zoom, factor), position);
    scene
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
    scene.iteration.limit = Some(1600);
    let (_, continued) = live.finish(&scene);
    assert!(continued > 0.0 && continued < 0.1 * whole, "{continued} of {whole}");

    let before = live.0.work();
    scene.view.pan([20.0, 0.0]);
    live.finish_moving(&scene);
    let panned = live.0.work() - before;
    assert!(panned > 0.0 && panned < 0.1 * whole, "{panned} of {whole}");
}

#[test]
fn a_moving_picture_is_nearer_the_truth_than_one_sample_in_every_shape_and_colouring() {
    let plain = Place::named("embroidery").unwrap().scene.at_size([150, 90]);
    let (mut turned, mut mirrored) = (plain.clone(), scene("-0.7453", "0.1127", "450", 2000, [150, 90]));
    (turned.view.rotation, turned.colouring.method, turned.colouring.relief) = (37.0, Method::Distance, true);
    (mirrored.view.rotation, mirrored.view.flipped) = (-110.0, true);
    (mirrored.colouring.method, mirrored.colouring.relief) = (Method::Classic, true);
    for kind in [Kind::Cpu, Kind::Gpu] {
        let mut live = Live::new();
        live.0.kind = Some(kind);
        for scene in [&plain, &turned, &mirrored] {
            let (error, still) = (error_of(&live.finish_moving(scene), scene), one_sample_error(scene));
            assert!(error < still, "{kind:?}: {error} against {still} for {scene:?}");
        }
    }
}

#[test]
fn the_way_back_is_there_at_once() {
    let start = Place::named("starfish").unwrap().scene.at_size([160, 90]);
    let mut live = Live::new();
    let there = live.finish_moving(&start);
    let mut aside = start.clone();
    aside.view.pan([300.0, 0.0]);
    for away in [zoomed(&start, 20.0, [40.0, 30.0]), aside] {
        assert!(agreement(&live.finish_moving(&away), &there) < 0.1);
        // With no orbit, nothing can be iterated for this frame.
        let status = until("a frame without its orbit", || {
            live.0.forget();
            Some(live.advance(&Request { moving: true, ..Request::new(&start, Duration::ZERO) }))
                .filter(|status| status.waiting == Some(Awaited::Reference))
        });
        assert!(status.changed && agreement(&live.colours(), &there) > 0.99);
    }
}

#[test]
fn slow_samples_are_finished_although_the_view_never_stops() {
    // The view fits in the gap between the cardioid and the largest bulb. Every point there escapes after
    // some 314,000 steps, which is several launches' worth.
    let mut scene = scene("-0.750000000055", "0.00001", "2e11", 400_000, [32, 18]);
    (scene.colouring.method, scene.iteration.precision) = (Method::Classic, Precision::F64);
    let mut live = Live::new();
    let mut zoom_on = || {
        let mut finished = 0.0;
        for _ in 0..50 {
            scene = zoomed(&scene, 1.0002, [5.0, 5.0]);
            finished = live.moving_frame(&scene).finished;
        }
        finished
    };
    until("a picture", || (zoom_on() == 1.0).then_some(()));
    // The last tile takes up to 50 frames to fade in.
    zoom_on();
    assert!(!live.colours().iter().any(is_black));
}

#[test]
fn a_higher_limit_shows_a_soft_picture_before_its_fine_tiles_are_finished() {
    // All of this view takes about 105,000 steps.
    let mut neck = scene("-0.7500000002", "0.00003", "1e12", 40_000, [160, 90]);
    (neck.colouring.method, neck.iteration.precision) = (Method::Classic, Precision::F64);
    let mut live = Live::new();
    assert!(live.finish_moving(&neck).iter().all(is_black));

    neck.iteration.limit = Some(160_000);
    let before = live.0.work();
    while live.colours().iter().any(is_black) {
        assert!(!live.moving_frame(&neck).complete);
    }
    let until_coloured = live.0.work() - before;
    live.finish_moving(&neck);
    let until_finished = live.0.work() - before;
    assert!(until_coloured < 0.5 * until_finished, "{until_coloured} of {until_finished}");
}

#[test]
fn a_higher_limit_that_changes_little_keeps_the_picture_sharp() {
    // This is a minibrot, whose inside stays black.
    let mut scene = scene("-1.7548776662", "0", "70", 3000, [160, 90]);
    let mut live = Live::new();
    let error = error_of(&live.finish_moving(&scene), &scene);
    let truth = on_device(true).picture(&scene.with_samples(16), Channel::Colour).unwrap();
    scene.iteration.limit = Some(300_000);
    let mut is_complete = false;
    while !is_complete {
        is_complete = live.moving_frame(&scene).complete;
        assert!(difference(&live.colours(), &truth) < 1.5 * error);
    }
}

#[test]
fn a_zoom_computes_ahead_of_itself() {
    let mut scene = scene("0", "1", "1e20", 500, [160, 90]);
    let mut live = Live::new();
    for _ in 0..20 {
        scene = zoomed(&scene, 1.1, [80.0, 45.0]);
        let request = Request { moving: true, ..Request::new(&scene, Duration::from_secs(60)) };
        until("the frame", || live.advance(&request).waiting.is_none().then_some(()));
    }
    let ahead = zoomed(&scene, 3.0, [80.0, 45.0]);
    let status = until("a frame without its orbit", || {
        live.0.forget();
        Some(live.advance(&Request { moving: true, ..Request::new(&ahead, Duration::ZERO) }))
            .filter(|status| status.waiting == Some(Awaited::Reference))
    });
    assert!(status.finished > 0.99, "{}", status.finished);
}

#[test]
fn little_memory_makes_the_map_softer_and_the_still_picture_no_different() {
    let mut scene = scene("-0.7453", "0.1127", "450", 3000, [320, 180]).with_samples(2);
    let mut live = Live::new();
    live.0.memory_limit = Some(1);
    for _ in 0..12 {
        scene = zoomed(&scene, 1.7, [200.0, 70.0]);
        live.finish_moving(&scene);
    }
    assert!(error_of(&live.colours(), &scene) < 8.0 * one_sample_error(&scene));
    live.finish(&scene);
    assert!(live.colours() == on_device(true).picture(&scene, Channel::Colour).unwrap());
}

#[test]
fn an_automatic_limit_rises_until_the_picture_shows_and_falls_again() {
    let follow = |live: &mut Live, scene: &mut Scene| loop {
        live.finish(scene);
        let least = live.frame(scene, Duration::ZERO).census.unwrap().least_limit(scene);
        if std::mem::replace(&mut scene.iteration.least, least) == least {
            break;
        }
    };
    // All of this view takes about 105,000 steps, and its depth gives a limit of 42,000.
    let mut neck = scene("-0.7500000002", "0.00003", "1e12", 1, [32, 18]);
    neck.iteration.limit = None;
    let (mut live, by_depth) = (Live::new(), neck.limit());
    let mut exporter = on_device(true);
    assert!(counts(&mut exporter, &neck).iter().all(|&count| count == by_depth));
    assert!(exporter.warning(&neck).unwrap().contains("higher --iterations"));

    follow(&mut live, &mut neck);
    assert!(live.finish(&neck).0.iter().all(|&count| count < neck.limit()) && neck.limit() < 20 * by_depth);
    let mut home = Scene { view: View::home([320, 180]), ..neck };
    follow(&mut live, &mut home);
    assert!(home.limit() < 4000, "{}", home.limit());

    // Home needs no more than it has, and neither does a view that is proved to be inside.
    for mut scene in [
        Scene::home([320, 180]),
        Scene { iteration: Iteration::default(), ..scene("0", "0", "50", 1, [32, 18]) },
    ] {
        follow(&mut live, &mut scene);
        counts(&mut exporter, &scene);
        assert_eq!((scene.iteration.least, exporter.warning(&scene)), (0, None));
    }
}

#[test]
fn a_zoom_has_its_next_orbit_before_it_needs_it() {
    let mut scene = scene("0", "1", "1e100", 2000, [16, 9]);
    let (mut live, mut depths) = (Live::new(), Vec::new());
    live.finish(&scene);
    // An idle frame starts to build the other kernels.
    live.frame(&scene, Duration::ZERO);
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
