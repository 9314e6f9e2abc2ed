//! The kernels against their twins on the host.

use cardioid::cl;
use cardioid::fractal::random::Random;
use cardioid::fractal::{Palette, Precision, Rung, Scene, Srgb, View};
use cardioid::render::ladder::{Contender, Group, Variant};
use cardioid::render::{Exporter, Strip, expand, layout_mismatches};
use clap::ValueEnum;

use crate::support::*;

#[test]
fn host_and_device_agree_on_every_struct() {
    for (double, perturbed) in [(false, false), (true, false), (false, true), (true, true)] {
        assert_eq!(layout_mismatches(&queue(), Rung { double, perturbed }).unwrap(), [""; 0]);
    }
}

#[test]
fn counts_follow_the_definition() {
    // The pixels are at -2, -1, 0, 1, 2 and 3: |z| must exceed the radius, not just reach it.
    let mut scene = scene("0.5", "0", "4", 50, [6, 1]);
    scene.view.escape_radius = 2.0;
    for device in [Some(device()), None] {
        assert_eq!(counts(&mut Exporter::new(device.as_ref(), true).unwrap(), &scene), [50, 50, 50, 3, 2, 1]);
    }
}

#[test]
fn device_counts_equal_the_native_renderers() {
    let [mut on_device, mut native] =
        [Some(device()), None].map(|device| Exporter::new(device.as_ref(), true).unwrap());
    for precision in [Precision::F32, Precision::F64] {
        for limit in [1, 3, 17, 127, 1500, 5003] {
            let scene = Scene { precision, ..scene("-0.745", "0.11", "40", limit, [131, 67]) };
            assert_eq!(
                counts(&mut on_device, &scene),
                counts(&mut native, &scene),
                "{precision:?}, limit {limit}"
            );
        }
    }
}

#[test]
fn no_shortcut_changes_a_count() {
    let queue = queue();
    // Home, the cusp, the neck and a bulb's edge: where orbits linger and then leave.
    for (re, im, zoom) in
        [("-0.75", "0", "2"), ("0.25", "0", "3000"), ("-0.75", "0", "300"), ("-1.25", "0", "1000")]
    {
        let scene = scene(re, im, zoom, 20_000, [160, 91]);
        let run = |variant, group| {
            let contender = Contender::new(&queue, &scene, variant, Rung::F32, group).unwrap();
            contender.run().unwrap();
            contender.counts().unwrap()
        };
        let tuned = run(Variant::Tuned, Group::Tuned);
        assert_eq!(tuned, run(Variant::NoShortcuts, Group::Tuned), "at {re}");
        assert!(agreement(&tuned, &run(Variant::Plain, Group::Square(16))) > 0.9, "at {re}");
    }
}

#[test]
fn device_colours_equal_the_native_renderers() {
    let [mut on_device, mut native] =
        [Some(device()), None].map(|device| Exporter::new(device.as_ref(), true).unwrap());
    for (index, &palette) in Palette::value_variants().iter().enumerate() {
        let scene = Scene {
            palette,
            relief: index % 2 == 0,
            samples: 1 + index as u32 % 3,
            ..Scene::new(View::home(), [97, 55])
        };
        let (a, b) = (on_device.pixels(&scene).unwrap(), native.pixels(&scene).unwrap());
        let close = a
            .iter()
            .zip(&b)
            .filter(|(a, b)| (0..4).all(|channel| a[channel].abs_diff(b[channel]) <= 2))
            .count();
        assert!(close * 100 >= a.len() * 99, "{palette:?}: {close} of {}", a.len());
    }
}

#[test]
fn strips_join_without_a_seam() {
    let scene = Scene { relief: true, samples: 3, ..scene("-0.745", "0.11", "40", 500, [70, 90]) };
    let mut exporter = Exporter::new(Some(&device()), true).unwrap();
    let mut joined = Vec::new();
    for rows in [0..1, 1..67, 67..90] {
        let Strip::Pixels(pixels) = exporter.strip(&scene, rows, false, &mut |_| ()).unwrap() else {
            unreachable!()
        };
        joined.extend(pixels);
    }
    assert_eq!(joined, exporter.pixels(&scene).unwrap());
}

#[test]
fn samples_are_averaged_in_linear_light() {
    let (srgb, mut sum) = (Srgb::default(), [0; 3]);
    srgb.add(&mut sum, [0, 255, 10, 255]);
    srgb.add(&mut sum, [255, 255, 10, 255]);
    assert!(matches!(srgb.mean(sum, 2), [187 | 188, 255, 10, 255]));
}

#[test]
fn the_classic_palettes_follow_their_formulas() {
    let colour = |palette: Palette, count| palette.colours(1000).colour(count);
    assert_eq!(colour(Palette::Polynomial, 500), [143, 239, 135, 255]);
    assert_eq!(colour(Palette::Cosine, 250), [74, 74, 255, 255]);
    assert_eq!(colour(Palette::Cosine, u32::MAX), [255; 4]);
    assert_eq!(colour(Palette::Grey, 500), [127, 127, 127, 255]);
    assert_eq!(colour(Palette::Steps, 9), [0, 1, 32, 255]);
    assert_eq!(colour(Palette::Sine, 255 + 1023), [255, 64, 64, 255]);
}

#[test]
fn the_generator_equals_its_twin_and_skipping_equals_stepping() {
    let mut random = Random(7 << 32 | 5);
    assert_eq!((random.uint(), random.0), (5 ^ 7, 5 * 4_294_883_355 + 7));

    let source = "#include \"random.h\"
        kernel void draw(global uint *out, ulong frame) {
            Random random = random_stream(frame, 3);
            for (int i = 0; i < 3; i++) out[3 * (get_global_id(1) * 50 + get_global_id(0)) + i] = random_uint(&random);
        }";
    let queue = queue();
    let kernel = cl::Program::build(queue.context(), &expand("draw", source, &mut |_| None), "")
        .unwrap()
        .kernel("draw")
        .unwrap();
    let buffer = cl::Buffer::new(queue.context(), 4 * 6000).unwrap();
    for frame in [0_u64, 1, 123_456_789_012_345] {
        let mut drawn = vec![0_u32; 6000];
        queue.launch(&kernel, &[&buffer, &frame], [50, 40], None).unwrap();
        queue.read(&buffer, &mut drawn).unwrap();
        let mut stepped = Random::at(frame * 6000);
        assert_eq!(drawn, (0..6000).map(|_| stepped.uint()).collect::<Vec<_>>());
        assert_eq!(stepped, Random::at((frame + 1) * 6000));
    }
}

#[test]
fn a_damaged_cache_entry_is_rebuilt() {
    let sandbox = Sandbox::new();
    let (cache, driver_cache) = (sandbox.path("cache"), dirs::cache_dir().unwrap().join("pocl/kcache"));
    let sandbox = sandbox
        .with("XDG_CACHE_HOME", cache.to_str().unwrap())
        .with("POCL_CACHE_DIR", driver_cache.to_str().unwrap());
    sandbox.run("render --size 40x30 -o first.ppm");
    let entries: Vec<_> =
        cache.join("cardioid").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    let largest = entries.iter().max_by_key(|path| path.metadata().unwrap().len()).unwrap();
    let whole = largest.metadata().unwrap().len();
    for path in &entries {
        let bytes = std::fs::read(path).unwrap();
        std::fs::write(path, &bytes[..bytes.len() / 2]).unwrap();
    }
    sandbox.run("render --size 40x30 -o second.ppm");
    assert_eq!(sandbox.read("first.ppm"), sandbox.read("second.ppm"));
    assert!(largest.metadata().unwrap().len() > whole * 3 / 4);
}
