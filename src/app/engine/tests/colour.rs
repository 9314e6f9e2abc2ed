//! The colourings, and other programs' palettes.

use crate::files::{Location, palette};
use crate::fractal::{Colouring, Gradient, Method, Place, Preset};
use crate::names::Named;

use crate::testing::*;

fn coloured(place: &str, size: [u32; 2], method: Method) -> Scene {
    let mut scene = Place::named(place).unwrap().scene.at_size(size);
    scene.colouring.method = method;
    scene
}

fn pixels(exporter: &mut Exporter, scene: &Scene) -> Vec<[u8; 4]> {
    exporter.picture(scene, Channel::Colour).unwrap()
}

/// The mean difference of two pictures' bytes.
fn difference(a: &[[u8; 4]], b: &[[u8; 4]]) -> f64 {
    let bytes = a.as_flattened().iter().zip(b.as_flattened());
    bytes.map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / (3 * a.len()) as f64
}

#[test]
fn every_built_in_place_has_contrast() {
    let mut exporter = on_device(true);
    let mut span = |place: &str, method| {
        let brightness =
            |[r, g, b, _]: [u8; 4]| (299 * u32::from(r) + 587 * u32::from(g) + 114 * u32::from(b)) / 1000;
        let mut all: Vec<_> =
            pixels(&mut exporter, &coloured(place, [320, 180], method)).into_iter().map(brightness).collect();
        all.sort();
        all[all.len() * 99 / 100] - all[all.len() / 100]
    };
    for Place { name, .. } in Place::all() {
        assert!(span(&name, Method::Auto) >= 100, "{name}");
    }
    assert!(span("dendrite", Method::Classic) < 20);
}

#[test]
fn the_device_colours_as_the_host_does() {
    let [mut device, mut host] = [on_device(true), native()];
    for (method, place) in Method::all().flat_map(|method| [(method, "period-three"), (method, "dendrite")]) {
        let mut scene = coloured(place, [96, 54], method);
        let plain = pixels(&mut device, &scene);
        assert!(difference(&plain, &pixels(&mut host, &scene)) < 0.5, "{method:?} at {place}");
        scene.view.rotation = 70.0;
        let gradient =
            Some(Gradient { cycle: Some(30.0), ..Gradient::through([[200, 0, 0], [0, 90, 255], [255; 3]]) });
        scene.colouring = Colouring {
            gradient,
            density: 1.5,
            offset: 0.3,
            relief: true,
            light_angle: 20.0,
            samples: 2,
            ..scene.colouring
        };
        let lit = pixels(&mut device, &scene);
        assert!(difference(&lit, &pixels(&mut host, &scene)) < 0.5, "{method:?} at {place}, lit");
        assert!(difference(&plain, &lit) > 10.0);
    }
}

#[test]
fn slopes_leave_no_seam_between_strips() {
    for mut exporter in [on_device(true), native()] {
        let scene = coloured("dendrite", [70, 90], Method::Auto).with_samples(3);
        let strips = [0..1, 1..47, 47..90]
            .map(|rows| exporter.strip(&scene, rows, Channel::Colour, &mut |_| Ok(())).unwrap());
        assert!(strips.concat() == pixels(&mut exporter, &scene));
    }
}

#[test]
fn colours_do_not_jump_in_a_zoom() {
    let mut exporter = on_device(true);
    // Slopes start to count at 10 and count fully at 100. Then the arithmetic changes twice.
    for zoom in [10.0, 100.0, 1.46e3, 7.8e11, 1e200] {
        let [before, after, later] = [0.99, 1.01, 3.0].map(|factor| {
            pixels(&mut exporter, &scene("0", "1", &format!("{:e}", zoom * factor), 5000, [160, 90]))
        });
        assert!(difference(&before, &after) < 0.3 * difference(&before, &later), "at {zoom:e}");
    }
}

#[test]
fn only_classic_relief_clips() {
    let mut exporter = on_device(true);
    let mut white = |method| {
        let mut scene = coloured("seahorse-valley", [160, 90], method);
        (scene.colouring.relief, scene.colouring.light_strength) = (true, 2.0);
        pixels(&mut exporter, &scene).iter().filter(|&&pixel| pixel == [255; 4]).count()
    };
    assert_eq!([white(Method::Auto), white(Method::Distance)], [0, 0]);
    assert!(white(Method::Classic) > 100);
}

#[test]
fn version_1_and_the_presets_are_classic() {
    let method = |table: &str| {
        let location = Location::parse(&format!("[location]\nreal = 0\nimag = 1\nzoom = 1e9\n{table}"));
        location.map(|location| location.scene.colouring.method).map_err(|error| error.to_string())
    };
    assert_eq!(method("[cardioid]\nversion = 1"), Ok(Method::Classic));
    assert_eq!([method("[cardioid]\nversion = 2"), method("")], [Ok(Method::Auto), Ok(Method::Auto)]);
    assert!(method("[cardioid]\nversion = 99").unwrap_err().contains("version 99"));
    assert!(method("[cardioid]\ngradient = \"#12\"").unwrap_err().contains("#12"));
    assert!(Preset::all().all(|preset| preset.scene().colouring.method == Method::Classic));
}

fn import(text: &str) -> Result<(Colouring, Option<String>), String> {
    let (file, mut colouring) = (tempfile::NamedTempFile::new().unwrap(), Colouring::default());
    std::fs::write(&file, text).unwrap();
    let warning = palette::import(file.path(), &mut colouring).map_err(|error| error.to_string())?;
    Ok((colouring, warning))
}

#[test]
fn palettes_are_imported() {
    let (map, _) = import("\u{feff}; mine\r\n  0 10 255 sky, 3 of 4\r\n\r\n1\t2\t3;x\r\n\x1a").unwrap();
    assert_eq!(
        (map.gradient.unwrap().stops.to_vec(), map.method),
        (vec![[0, 10, 255], [1, 2, 3]], Method::Auto)
    );

    let (noted, _) = import(&("256 257 1\n".repeat(256) + "Notes, by me")).unwrap();
    assert_eq!(noted.gradient.unwrap().stops.to_vec(), [[0, 1, 1]; 256]);

    let (kfp, warning) =
        import("IterDiv: 0.5\nColorOffset: 256\nColors: 1,2,3,40,50,60,\nColorMethod: 7").unwrap();
    let gradient = kfp.gradient.as_ref().unwrap();
    assert_eq!((&gradient.stops[..], gradient.cycle), (&[[3, 2, 1], [60, 50, 40]][..], Some(512.0)));
    // A quarter of the way between two colours, a sine has gone 14.6% of the way.
    assert_eq!(kfp.colours(1).table[512], [11, 9, 7, 255]);
    assert_eq!((kfp.offset, kfp.method), (0.25, Method::Classic));
    assert_eq!(warning, None);
    assert!(import("Colors: 1,2,3\nColorMethod: 4").unwrap().1.unwrap().contains("ColorMethod: 4"));

    for (text, cause) in [
        ("", "no colours"),
        ("0 0 0\n1 2 -3", "line 2: \"-3\""),
        ("0 0", "fewer than three"),
        ("Colors: 1,2,3,4", "4 numbers"),
        ("Colors: ", "number of colours"),
        ("Colors: 1,2,3\nIterDiv: 0", "round of colours"),
    ] {
        let error = import(text).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

/// Outside the unit disc, the Julia set of 0 has counts and distances in closed form.
#[test]
fn kalles_fraktalers_colour_methods_follow_their_definitions() {
    let mut scene = scene("1.1", "0", "10000", 100, [320, 3]);
    scene.formula.julia = Some(Default::default());
    let mut exporters = [on_device(true), native()];
    for (keys, divisor, curve) in [
        ("ColorMethod: 0", 0.004, (|count, _| count) as fn(f64, f64) -> f64),
        ("ColorMethod: 0\nFlat: 1", 0.01, |count, _| count.floor()),
        ("ColorMethod: 0\nSmoothMethod: 1", 0.004, |count, _| count + (2_f64.ln() / 1e4_f64.ln()).log2()),
        ("ColorMethod: 1", 0.001, |count, _| count.sqrt()),
        ("ColorMethod: 2", 0.001, |count, _| count.cbrt()),
        ("ColorMethod: 3", 0.001, |count, _| count.ln()),
        ("ColorMethod: 5\nDifferences: 7", 0.00001, |_, nearness| nearness),
        ("ColorMethod: 7\nDifferences: 3", 0.00001, |_, nearness| (4.081 * nearness).ln_1p()),
        ("ColorMethod: 8\nDifferences: 7", 0.0001, |_, nearness| nearness.sqrt()),
        ("ColorMethod: 9", 0.001, |count, _| count.ln_1p().ln_1p()),
        ("ColorMethod: 10", 0.001, |count, _| count.atan()),
        ("ColorMethod: 11", 0.001, |count, _| count.powf(0.25)),
    ] {
        (scene.colouring, _) =
            import(&format!("Colors: 0,0,0,255,255,255\nIterDiv: {divisor}\n{keys}")).unwrap();
        assert_eq!(
            crate::files::Location::parse(&crate::files::Location::text(&scene)).unwrap().scene,
            scene
        );
        for exporter in &mut exporters {
            let row = &exporter.picture(&scene, Channel::Colour).unwrap()[320..640];
            for column in (5..320).step_by(31) {
                let step = 4.0 / 10_000.0 / 3.0;
                let z = 1.1 + step * (column as f64 - 159.5);
                let (count, nearness) = ((1e4_f64.ln() / z.ln()).log2(), 0.5 * step / (z * z.ln()));
                let turns = curve(count, nearness) / divisor / 1024.0;
                let expected = 127.5 * (1.0 - (std::f64::consts::TAU * turns).cos());
                assert!(
                    (f64::from(row[column][0]) - expected).abs() < 4.0,
                    "{keys}: {:?} for {expected}",
                    row[column]
                );
            }
        }
    }

    // Without a blend, each of the 1024 entries is a flat band. The inside has the file's own colour.
    let mut scene = Scene::home([64, 36]);
    for (smooth, most) in [(0, 3), (1, 256)] {
        let keys =
            format!("Colors: {}\nSmooth: {smooth}\nInteriorColor: 9,8,7,", "0,0,0,255,255,255,".repeat(512));
        (scene.colouring, _) = import(&keys).unwrap();
        for exporter in &mut exporters {
            let colours: std::collections::HashSet<[u8; 4]> =
                exporter.picture(&scene, Channel::Colour).unwrap().into_iter().collect();
            assert!(
                colours.contains(&[7, 8, 9, 255]) && (most == 3) == (colours.len() <= 3),
                "{}",
                colours.len()
            );
        }
    }
}
