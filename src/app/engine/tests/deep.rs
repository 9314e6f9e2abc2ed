//! Every arithmetic against direct iteration in big numbers.

use std::time::Duration;

use crate::engine::device::{DeviceEngine, Speed};
use crate::engine::{Engine, Request};
use crate::fractal::{Arithmetic, Decimal, DoubleSpeed, Formula, Place, Precision, Scene};
use dashu_int::IBig;

use crate::testing::*;

pub(super) const SIZE: [u32; 2] = [48, 27];

/// The count by the definition. A Julia set's pixels that pass near 0 need several times the view's bits.
fn true_count(scene: &Scene, position: [f64; 2]) -> u32 {
    let Formula { power, julia } = &scene.formula;
    let times_as_many = if julia.is_some() { *power as usize } else { 1 };
    let bits = ((scene.view.zoom.log10() * 3.33) as usize + 100) * times_as_many;
    let fixed = |point: &[Decimal; 2]| point.each_ref().map(|part| part.to_fixed(bits as i32));
    let pixel = fixed(&scene.view.point_at(position));
    let ([mut x, mut y], [cx, cy]) = match julia {
        Some(seed) => (pixel, fixed(seed)),
        None => ([IBig::ZERO; 2], pixel),
    };
    let bailout = IBig::from(scene.iteration.escape_radius.powi(2) as u64) << (2 * bits);
    for n in 0..scene.limit() {
        if &x * &x + &y * &y > bailout {
            return n;
        }
        let (mut u, mut v) = (x.clone(), y.clone());
        for _ in 1..*power {
            (u, v) = ((&u * &x - &v * &y) >> bits, (u * &y + v * &x) >> bits);
        }
        (x, y) = (u + &cx, v + &cy);
    }
    scene.limit()
}

/// Checks `wanted` scattered pixels whose count is the same a 64th of a pixel away, with each of the
/// `renderers`. Returns the arithmetic that each took.
pub(super) fn check(renderers: &mut [(String, Exporter)], scene: &Scene, wanted: usize) -> Vec<&'static str> {
    let stable = |index: usize| {
        let [x, y] = [index % SIZE[0] as usize, index / SIZE[0] as usize].map(|n| n as f64 + 0.5);
        let count = true_count(scene, [x, y]);
        [[0.016, 0.0], [0.0, 0.016]]
            .iter()
            .all(|[dx, dy]| true_count(scene, [x + dx, y + dy]) == count)
            .then_some((index, count))
    };
    let truth: Vec<_> =
        (1..400).map(|n| n * 557 % (SIZE[0] * SIZE[1]) as usize).filter_map(stable).take(wanted).collect();
    assert_eq!(truth.len(), wanted);
    let mut taken = Vec::new();
    for (name, exporter) in renderers {
        let counts = counts(exporter, scene);
        let found: Vec<_> = truth.iter().map(|&(index, _)| (index, counts[index])).collect();
        assert_eq!(found, truth, "{name} at {}{}", scene.view.zoom, scene.formula.flags());
        taken.push(exporter.status.arithmetic.unwrap().name());
    }
    taken
}

/// Zooms on either side of where f32 ends, and of where f64 does.
const EDGES: [&str; 4] = ["4.7e3", "5e3", "2.5e12", "2.7e12"];

#[test]
fn each_kind_of_device_changes_arithmetic_where_it_should() {
    let (single, double) = ("perturbation (f32)", "perturbation (f64)");
    for (doubles, expected) in [
        (DoubleSpeed::Missing, ["f32", single, single, single]),
        (DoubleSpeed::Slow, ["f32", single, single, single]),
        (DoubleSpeed::Fast, ["f32", "f64", "f64", single]),
        (DoubleSpeed::Free, ["f32", "f64", "f64", double]),
    ] {
        let choose = |zoom| {
            let scene = scene("0", "1", zoom, 1, SIZE);
            Arithmetic::choose(&scene, &scene.view.grid(), doubles)
        };
        assert_eq!(EDGES.map(|zoom| choose(zoom).unwrap().name()), expected, "{doubles:?}");
    }
    assert!(!Arithmetic::F32.is_exhausted(&scene("0", "1", "1e3", 10, [1280, 720]).view.grid()));
}

#[test]
fn doubles_count_as_fast_within_six_times_of_singles() {
    let on_gpu = |double, fp64| {
        Speed { single: 60.0, double, fused: true, honest_events: true }.of_doubles(false, fp64)
    };
    assert_eq!(
        [on_gpu(30.0, true), on_gpu(11.0, true), on_gpu(9.0, true), on_gpu(0.0, true), on_gpu(30.0, false)],
        [DoubleSpeed::Fast, DoubleSpeed::Fast, DoubleSpeed::Slow, DoubleSpeed::Missing, DoubleSpeed::Missing]
    );
}

#[test]
fn both_sides_of_each_arithmetic_are_right() {
    let compiler = compiler();
    let doubles = compiler.run(Speed::of).unwrap().of_doubles(compiler.device().info().is_cpu, true);
    let mut renderers = every_renderer();
    let mut at = |zoom| {
        let scene = scene("0", "1", zoom, 5000, SIZE);
        let expected = |doubles| Arithmetic::choose(&scene, &scene.view.grid(), doubles).unwrap().name();
        assert_eq!(
            check(&mut renderers, &scene, 40)[..3],
            [DoubleSpeed::Free, doubles, DoubleSpeed::Missing].map(expected)
        );
    };
    EDGES.into_iter().for_each(&mut at);
    // Where f32 and f64 offsets would underflow.
    for zoom in ["1e35", "1e39", "1e46", "1e305", "1e310", "1e326"] {
        at(zoom);
    }
}

/// The count and the distance in pixels. The point comes from the definition of a turned view.
fn true_distance(scene: &Scene, [x, y]: [f64; 2]) -> (u32, f64) {
    let (view, (sin, cos)) = (&scene.view, scene.view.rotation.to_radians().sin_cos());
    let (bits, step) = ((view.zoom.log10() * 3.33) as usize + 100, view.grid().step);
    let (right, up) = (x - view.middle()[0], (view.middle()[1] - y) * if view.flipped { -1.0 } else { 1.0 });
    let steps = [right * cos - up * sin, right * sin + up * cos];
    let [cx, cy] = [0, 1].map(|axis| {
        (&view.centre[axis] + &(&step * &Decimal::approximately(steps[axis], 12))).to_fixed(bits as i32)
    });
    let float = |n: &IBig| (n >> (bits - 60)).to_f64().value() / 2_f64.powi(60);
    let (mut z, mut d) = ([IBig::ZERO; 2], [IBig::ZERO; 2]);
    for n in 0..scene.limit() {
        let ([x, y], [dx, dy]) = (&z, &d);
        let size = float(x).hypot(float(y));
        if size > scene.iteration.escape_radius {
            return (n, size * size.ln() / float(dx).hypot(float(dy)));
        }
        d = [((x * dx - y * dy) >> (bits - 1)) + step.to_fixed(bits as i32), (x * dy + y * dx) >> (bits - 1)];
        z = [((x * x - y * y) >> bits) + &cx, ((x * y) >> (bits - 1)) + &cy];
    }
    (scene.limit(), 0.0)
}

#[test]
fn distances_in_turned_views_are_right_on_both_sides_of_each_arithmetic() {
    let mut exporters = [on_device(true), on_device(false), tuned_for(Kind::Gpu, false), native()];
    let edges = EDGES
        .into_iter()
        .chain(["1e35", "1e46", "1e305", "1e326"])
        .map(|zoom| scene("0", "1", zoom, 5000, SIZE));
    // Home has points inside, and near a minibrot whole periods are taken at once.
    let others = [Scene::home(SIZE), Place::named("far-minibrot").unwrap().scene.at_size(SIZE)];
    for (index, mut scene) in edges.chain(others).enumerate() {
        (scene.view.rotation, scene.view.flipped) = (33.0 + 47.0 * index as f64, index % 2 == 1);
        let truth = (1..=16).map(|n| n * 557 % (SIZE[0] * SIZE[1])).map(|pixel| {
            (
                pixel as usize,
                true_distance(&scene, [pixel % SIZE[0], pixel / SIZE[0]].map(|n| f64::from(n) + 0.5)),
            )
        });
        // Very near the set, a point's last bits decide everything.
        let near = if scene.view.zoom.log10() < 20.0 { 0.02 } else { 0.002 };
        let truth: Vec<_> = truth.filter(|(_, (_, distance))| !(1e-300..near).contains(distance)).collect();
        assert!(truth.len() >= 3, "at {}", scene.view.zoom);
        for exporter in &mut exporters {
            let [smooth, distances] = [Channel::Smooth, Channel::Distance]
                .map(|channel| exporter.picture(&scene, channel).unwrap());
            for &(pixel, (count, distance)) in &truth {
                let [smooth, found] =
                    [&smooth, &distances].map(|all| f64::from(f32::from_ne_bytes(all[pixel])));
                let context =
                    format!("{:?} at {}, pixel {pixel}", exporter.status.arithmetic, scene.view.zoom);
                assert!(
                    (-0.05..1.05).contains(&(smooth - f64::from(count))),
                    "{smooth} for {count}: {context}"
                );
                assert!((found - distance).abs() <= 0.05 * distance, "{found} for {distance}: {context}");
            }
        }
    }
}

#[test]
fn the_built_in_deep_places_are_right() {
    let mut renderers = every_renderer();
    for (name, wanted) in
        [("embroidery", 60), ("starfish", 60), ("snowflake", 30), ("far-minibrot", 20), ("dendrite", 20)]
    {
        check(&mut renderers, &Place::named(name).unwrap().scene.at_size(SIZE), wanted);
    }
}

/// Near i, the set repeats itself each time that it is turned and scaled by 4 + 4i. Eight such steps
/// turn it all the way round, scale it by 2²⁰, and add 16 to every count. So the deepest place has
/// the counts of a shallow twin, which is cheap to iterate in big numbers.
#[test]
fn every_stable_pixel_of_the_deepest_place_is_right() {
    let deep = Place::named("abyss").unwrap().scene.at_size(SIZE);
    let (mut twin, rounds) = (deep.clone(), 1656);
    let factor = (0..rounds).fold(Decimal::from(1), |factor, _| &factor * &Decimal::from(1 << 20));
    twin.view.zoom = deep.view.zoom.divide(&factor, 30);
    let centre_of = |index: u32| [index % SIZE[0], index / SIZE[0]].map(|n| f64::from(n) + 0.5);
    assert_eq!(true_count(&deep, centre_of(557)), true_count(&twin, centre_of(557)) + 16 * rounds);

    let mut truth = Vec::new();
    for index in 0..SIZE[0] * SIZE[1] {
        let [x, y] = centre_of(index);
        let counts = [[x, y], [x + 0.016, y], [x, y + 0.016]].map(|position| true_count(&twin, position));
        if counts == [counts[0]; 3] {
            truth.push((index as usize, counts[0] + 16 * rounds));
        }
    }
    assert!(truth.len() > 1000, "{}", truth.len());
    for (name, mut exporter) in every_renderer() {
        let counts = counts(&mut exporter, &deep);
        assert!(truth.iter().all(|&(index, count)| counts[index] == count), "{name}");
    }
}

#[test]
fn skips_hold_where_an_orbit_lingers_or_grazes_the_escape_radius() {
    let mut renderers = every_renderer();
    // Near a cusp the series' terms add up over thousands of steps. Near -2, Z stays just within 2.
    for (re, im, zoom) in
        [("0.2500001", "0", "1e11"), ("-0.75", "0.0003", "1e10"), ("-1.9999999", "0", "1e13")]
    {
        let mut scene = scene(re, im, zoom, 20_000, SIZE);
        (scene.iteration.precision, scene.iteration.escape_radius) = (Precision::Perturbation, 2.0);
        check(&mut renderers, &scene, 40);
    }
}

#[test]
fn hard_references_are_right() {
    let mut renderers = every_renderer();
    // The needle's tip; an exactly periodic centre; one that escapes early; one far outside.
    for (re, im, zoom) in
        [("-2", "0", "1e60"), ("-1", "0", "3"), ("0", "0", "1e40"), ("0.5", "0.5", "3"), ("5", "-7", "0.2")]
    {
        let mut scene = scene(re, im, zoom, 2000, SIZE);
        scene.iteration.precision = Precision::Perturbation;
        check(&mut renderers, &scene, 30);
    }
}

#[test]
fn the_inside_of_a_deep_minibrot_finishes_early() {
    let mut scene = Place::named("far-minibrot").unwrap().scene.at_size([16, 9]);
    scene.view.zoom = &scene.view.zoom * &Decimal::from(30);
    scene.iteration.limit = Some(4_000_000_000);
    let mut engine = DeviceEngine::new(&compiler(), true).unwrap();
    while !engine.advance(&Request::new(&scene, Duration::from_millis(50))).unwrap().complete {
        assert!(engine.work() < 144.0 * 4e6, "a thousandth of the limit should be plenty");
    }
    assert!(numbers(engine.read(Channel::Count).unwrap()).iter().all(|&count| count == 4_000_000_000));
}
