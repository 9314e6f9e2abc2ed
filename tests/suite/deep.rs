//! Every rung against direct iteration in big numbers.

use std::time::Duration;

use cardioid::fractal::{Decimal, Place, Precision, Rung, Scene};
use cardioid::render::{Exporter, Renderer};
use dashu_int::IBig;

use crate::support::*;

const SIZE: [u32; 2] = [48, 27];

fn true_count(scene: &Scene, position: [f64; 2]) -> u32 {
    let bits = (scene.view.zoom.log10() * 3.33) as usize + 100;
    let [cx, cy] = scene.view.point_at(position, scene.size).map(|part| part.to_fixed(bits as i32));
    let bailout = IBig::from(scene.view.escape_radius.powi(2) as u64) << bits;
    let (mut x, mut y) = (IBig::ZERO, IBig::ZERO);
    for n in 0..scene.view.limit() {
        let (xx, yy) = ((&x * &x) >> bits, (&y * &y) >> bits);
        if &xx + &yy > bailout {
            return n;
        }
        (x, y) = (xx - yy + &cx, ((&x * &y) >> (bits - 1)) + &cy);
    }
    scene.view.limit()
}

/// Checks `wanted` scattered pixels whose count is the same a 64th of a pixel away: with and without
/// fp64 on the device, and on the host. Returns the rung that each of the three took.
fn check(scene: &Scene, wanted: usize) -> [&'static str; 3] {
    let stable = |index: usize| {
        let [x, y] = [index % SIZE[0] as usize, index / SIZE[0] as usize].map(|n| n as f64 + 0.5);
        let count = true_count(scene, [x, y]);
        [[0.016, 0.0], [0.0, 0.016]]
            .iter()
            .all(|[dx, dy]| true_count(scene, [x + dx, y + dy]) == count)
            .then_some((index, count))
    };
    let truth: Vec<_> =
        (1..200).map(|n| n * 557 % (SIZE[0] * SIZE[1]) as usize).filter_map(stable).take(wanted).collect();
    assert_eq!(truth.len(), wanted);
    [(Some(device()), true), (Some(device()), false), (None, true)].map(|(device, fp64)| {
        let mut exporter = Exporter::new(device.as_ref(), fp64).unwrap();
        let counts = counts(&mut exporter, scene);
        let rung = exporter.rung.unwrap().name();
        assert_eq!(
            truth.iter().map(|&(index, _)| (index, counts[index])).collect::<Vec<_>>(),
            truth,
            "{rung} at {}",
            scene.view.zoom
        );
        rung
    })
}

#[test]
fn both_sides_of_each_rung_are_right() {
    let at = |zoom| check(&scene("0", "1", zoom, 5000, SIZE), 40);
    assert_eq!(at("4.7e3"), ["f32"; 3]);
    assert_eq!(at("5e3"), ["f64", "perturbation (f32)", "f64"]);
    assert_eq!(at("2.5e12"), ["f64", "perturbation (f32)", "f64"]);
    assert_eq!(at("2.7e12"), ["perturbation (f64)", "perturbation (f32)", "perturbation (f64)"]);
    // Where f32 and f64 offsets would underflow.
    for zoom in ["1e35", "1e39", "1e46", "1e305", "1e310", "1e326"] {
        at(zoom);
    }
}

#[test]
fn the_built_in_deep_places_are_right() {
    for (name, wanted) in [
        ("embroidery", 20),
        ("starfish", 20),
        ("snowflake", 6),
        ("far-minibrot", 3),
        ("dendrite", 6),
        ("abyss", 1),
    ] {
        check(&Scene::new(Place::named(name).unwrap().view, SIZE), wanted);
    }
}

#[test]
fn hard_references_are_right() {
    // The needle's tip; an exactly periodic centre; one that escapes early; one far outside.
    for (re, im, zoom) in
        [("-2", "0", "1e60"), ("-1", "0", "3"), ("0", "0", "1e40"), ("0.5", "0.5", "3"), ("5", "-7", "0.2")]
    {
        check(&Scene { precision: Precision::Perturbation, ..scene(re, im, zoom, 2000, SIZE) }, 30);
    }
}

#[test]
fn forced_precision_runs_out_and_says_so() {
    let sandbox = Sandbox::new();
    assert!(
        sandbox
            .run("render starfish --precision f64 --iterations 100 --size 32x18 -o a.png")
            .contains("run out of precision")
    );
    assert!(!sandbox.run("render starfish --size 32x18 -o a.png").contains("precision"));
    assert!(!Rung::F32.is_exhausted(&scene("0", "1", "1e3", 10, [1280, 720]).grid()));
}

#[test]
fn the_inside_of_a_deep_minibrot_finishes_early() {
    let mut scene = Scene::new(Place::named("far-minibrot").unwrap().view, [16, 9]);
    scene.view.zoom = &scene.view.zoom * &Decimal::from(30);
    scene.view.iterations = Some(4_000_000_000);
    let mut renderer = Renderer::new(&queue(), true, None).unwrap();
    while !renderer.advance(&scene, None, Duration::from_millis(50)).unwrap().complete {
        assert!(renderer.work() < 144.0 * 4e6, "a thousandth of the limit should be plenty");
    }
    assert!(renderer.cells().unwrap().iter().all(|cell| cell.count == u32::MAX));
}
