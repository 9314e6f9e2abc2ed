//! Julia sets and powers against direct iteration in big numbers.

use std::collections::HashSet;
use std::time::Duration;

use dashu_int::IBig;

use super::deep::{SIZE, check};
use crate::engine::device::DeviceEngine;
use crate::engine::{Engine, Request};
use crate::fractal::minibrot::{Region, search};
use crate::fractal::{Arithmetic, Decimal, DoubleSpeed, Formula, Place, Precision};
use crate::testing::*;

/// The host, a CPU's kernels with doubles, and a GPU's without.
fn renderers() -> Vec<(String, Exporter)> {
    let all = [("native", native()), ("fp64", on_device(true)), ("no fp64", tuned_for(Kind::Gpu, false))];
    all.map(|(name, exporter)| (name.to_owned(), exporter)).into()
}

fn point(re: &str, im: &str) -> [Decimal; 2] {
    [re, im].map(|part| part.parse().unwrap())
}

fn of(formula: &Formula, centre: &[Decimal; 2], zoom: &str, limit: u32) -> Scene {
    let view = View::new(centre.clone(), zoom.parse().unwrap(), SIZE);
    Scene { formula: formula.clone(), iteration: Iteration::up_to(limit), ..Scene::new(view) }
}

/// Improves `start` to 900 digits, as a root of z^power + linear z + constant.
fn root(start: [f64; 2], power: u32, linear: i32, constant: &[Decimal; 2]) -> [Decimal; 2] {
    const BITS: usize = 3100;
    let times = |[a, b]: &[IBig; 2], [x, y]: &[IBig; 2]| [(a * x - b * y) >> BITS, (a * y + b * x) >> BITS];
    let mut z = start.map(|part| Decimal::approximately(part, 12).to_fixed(BITS as i32));
    for _ in 0..30 {
        let lower = (2..power).fold(z.clone(), |product, _| times(&product, &z));
        let raised = times(&lower, &z);
        let value = [0, 1].map(|at| &raised[at] + &z[at] * linear + constant[at].to_fixed(BITS as i32));
        let [re, im] = [&lower[0] * power + (IBig::from(linear) << BITS), &lower[1] * power];
        let norm = &re * &re + &im * &im;
        let step = times(&value, &[re, -im]).map(|part| (part << (2 * BITS)) / &norm);
        z = [&z[0] - &step[0], &z[1] - &step[1]];
    }
    z.each_ref().map(|part| Decimal::from_fixed(part, BITS, 900))
}

/// A c on the edge of the set of this `power`: the orbit of 0 stands still from its third step on.
fn edge(power: u32) -> [Decimal; 2] {
    let angle = std::f64::consts::TAU / f64::from(power);
    let [re, im] = root([angle.cos(), angle.sin()], power, 0, &point("-1", "0"));
    let start = Formula { power, julia: None }.point_on_edge().map(|part| part.to_f64());
    root(start, power - 1, 0, &[&Decimal::from(1) - &re, -&im])
}

/// Checks the zooms on both sides of each change of arithmetic, and then the `deeper` ones.
fn check_all_depths(
    renderers: &mut [(String, Exporter)],
    formula: &Formula,
    centre: &[Decimal; 2],
    deeper: &[&str],
) {
    let at = |tenths: i32| {
        of(formula, centre, &Decimal::from_log10(f64::from(tenths) / 10.0).to_digits(3).to_string(), 4000)
    };
    let chosen = |scene: &Scene| Arithmetic::choose(scene, &scene.view.grid(), DoubleSpeed::Free).unwrap();
    let changes: Vec<i32> =
        (-10..140).filter(|&tenths| chosen(&at(tenths)) != chosen(&at(tenths + 1))).collect();
    assert!(!changes.is_empty(), "{formula:?}");
    let edges = changes.into_iter().flat_map(|tenths| [at(tenths), at(tenths + 1)]);
    for scene in edges.chain(deeper.iter().map(|zoom| of(formula, centre, zoom, 10_000))) {
        check(renderers, &scene, 16);
        let different: HashSet<u32> = counts(&mut renderers[0].1, &scene).into_iter().collect();
        assert!(different.len() > 2, "{formula:?} is flat at {}", scene.view.zoom);
    }
}

#[test]
fn julia_sets_are_right_at_every_depth() {
    let (mut renderers, deeper) = (renderers(), ["1e20", "1e40", "1e160", "1e300"]);
    // One is connected and has an inside, and one is dust. Each is entered at a fixed point. The dust's first
    // repels so weakly that 1e300 takes 12,000 steps, over which f32 drifts by a hundredth of a pixel.
    for (seed, start, deeper) in [
        (point("-0.12", "0.75"), [-0.27, 0.48], &deeper[..]),
        (point("0.4", "0.3"), [0.16, 0.44], &deeper[..3]),
        (point("0.4", "0.3"), [0.8, -0.49], &deeper[..]),
    ] {
        let centre = root(start, 2, -1, &seed);
        check_all_depths(&mut renderers, &Formula { power: 2, julia: Some(seed) }, &centre, deeper);
    }
    // The critical point, and a point that lands on it after one step.
    let dendrite = Formula { power: 2, julia: Some(point("0", "1")) };
    check_all_depths(&mut renderers, &dendrite, &point("0", "0"), &deeper);
    check_all_depths(&mut renderers, &dendrite, &root([0.7, -0.7], 2, 0, &point("0", "1")), &deeper);
}

#[test]
fn the_julia_set_of_a_deep_place_is_right_near_0() {
    let mut renderers = renderers();
    for (name, zooms) in [("embroidery", ["1.4", "1e8", "1e16"]), ("far-minibrot", ["1e20", "1e66", "5e88"])]
    {
        let place = Place::named(name).unwrap().scene;
        let formula = Formula { power: 2, julia: Some(place.view.centre.clone()) };
        for zoom in zooms {
            check(&mut renderers, &of(&formula, &point("0", "0"), zoom, place.limit().min(60_000)), 6);
        }
    }
}

#[test]
fn powers_are_right_at_every_depth() {
    let mut renderers = renderers();
    for power in [3, 8] {
        let (mandelbrot, edge) = (Formula { power, julia: None }, edge(power));
        check_all_depths(&mut renderers, &mandelbrot, &edge, &["1e20", "1e40", "1e100"]);
        let julia = Formula { power, julia: Some(edge) };
        check_all_depths(&mut renderers, &julia, &point("0", "0"), &["1e20", "1e100"]);
    }
}

#[test]
fn minibrots_of_powers_are_found_framed_and_right() {
    let mut renderers = renderers();
    for power in [3, 8] {
        let from = of(&Formula { power, julia: None }, &edge(power), "1e20", 4000);
        let minibrot = search(&Region::whole(&from).unwrap(), &mut |_| true).unwrap();
        let mut framed = minibrot.frame(&from, 1.0);
        framed.iteration.limit = Some(100 * minibrot.period);
        check(&mut renderers, &framed, 16);
        let inside = |scene: &Scene| {
            counts(&mut native(), scene).iter().filter(|&&count| count == scene.limit()).count()
        };
        let whole = inside(&of(&from.formula, &point("0", "0"), "1", 100));
        assert!(inside(&framed).abs_diff(whole) < whole / 4, "{power}: {} against {whole}", inside(&framed));
    }
    let julia = Formula { power: 2, julia: Some(point("0", "1")) };
    assert!(Region::whole(&of(&julia, &point("0", "0"), "1", 9)).is_err());
}

#[test]
fn every_power_has_continuous_counts_and_true_distances() {
    // The Julia set of 0 is the unit disc. There, the estimate of the distance is |z| ln|z|.
    for (power, precision) in
        Formula::POWERS.zip([Precision::F32, Precision::Perturbation].into_iter().cycle())
    {
        let mut scene =
            of(&Formula { power, julia: Some(point("0", "0")) }, &point("1.25", "0"), "1000", 100);
        (scene.view.size, scene.iteration.precision) = ([99, 1], precision);
        for mut exporter in [native(), tuned_for(Kind::Gpu, false)] {
            let [smooth, distances] = [Channel::Smooth, Channel::Distance]
                .map(|channel| exporter.picture(&scene, channel).unwrap());
            for pixel in 0..99 {
                let z = 1.25 + 0.004 * (pixel as f32 - 49.0);
                let expected = [1.0 + (256_f32.ln() / z.ln()).log(power as f32), z * z.ln() / 0.004];
                let found = [smooth[pixel], distances[pixel]].map(f32::from_ne_bytes);
                let is_near =
                    (found[0] - expected[0]).abs() < 0.01 && (found[1] / expected[1] - 1.0).abs() < 0.01;
                assert!(is_near, "{power}, {precision:?}, {z}: {found:?} for {expected:?}");
            }
        }
    }
}

#[test]
fn nothing_that_is_kept_serves_another_formula() {
    let seeds = [None, Some(point("0", "1")), Some(point("0", "1.0001"))];
    for precision in [Precision::F32, Precision::Perturbation] {
        let mut kept = renderers();
        for (julia, power) in seeds.iter().map(|seed| (seed.clone(), 2)).chain([(None, 3), (None, 2)]) {
            let mut scene = of(&Formula { power, julia }, &point("0", "1"), "300", 300);
            scene.iteration.precision = precision;
            for ((name, kept), (_, mut fresh)) in kept.iter_mut().zip(renderers()) {
                assert!(counts(kept, &scene) == counts(&mut fresh, &scene), "{name}, {:?}", scene.formula);
            }
        }
    }
}

#[test]
fn the_inside_of_a_julia_set_finishes_early_and_the_far_outside_takes_no_step() {
    for centre in [point("0", "0"), point("0.05", "0.02")] {
        let formula = Formula { power: 2, julia: Some(point("-0.12", "0.7")) };
        let scene = of(&formula, &centre, "1e30", 4_000_000_000);
        let mut engine = DeviceEngine::new(&compiler(), true).unwrap();
        while !engine.advance(&Request::new(&scene, Duration::from_millis(50))).unwrap().complete {
            assert!(engine.work() < 1296.0 * 1e4);
        }
        assert!(numbers(engine.read(Channel::Count).unwrap()).iter().all(|&count| count == 4_000_000_000));
        let mut wide = of(&formula, &centre, "1", 50);
        wide.iteration.escape_radius = 2.0;
        for precision in [Precision::F32, Precision::Perturbation] {
            wide.iteration.precision = precision;
            check(&mut renderers(), &wide, 40);
        }
    }
}
