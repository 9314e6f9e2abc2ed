//! The kernels against their twins on the host.

use crate::engine::device::variants::{CountKernel, Group, Variant};
use crate::engine::source::{expand, relocate};
use crate::fractal::random::Random;
use crate::fractal::{Arithmetic, Colouring, Method, Palette, Precision, Shader, Srgb};
use crate::names::Named;
use cardioid::cl;

use crate::testing::*;

#[test]
fn counts_follow_the_definition() {
    // The pixels are at -2, -1, 0, 1, 2 and 3: |z| must exceed the radius, not just reach it.
    let mut scene = scene("0.5", "0", "4", 50, [6, 1]);
    scene.iteration.escape_radius = 2.0;
    for mut exporter in [on_device(true), native()] {
        assert_eq!(counts(&mut exporter, &scene), [50, 50, 50, 3, 2, 1]);
    }
}

#[test]
fn device_counts_equal_the_native_renderers() {
    let mut native = native();
    let mut on_devices = [Kind::Cpu, Kind::Gpu, Kind::SoftwareGpu].map(|kind| (kind, tuned_for(kind, true)));
    for precision in [Precision::F32, Precision::F64] {
        for limit in [1, 3, 17, 127, 1500, 5003] {
            let mut scene = scene("-0.745", "0.11", "40", limit, [131, 67]);
            scene.iteration.precision = precision;
            let expected = counts(&mut native, &scene);
            for (kind, on_device) in &mut on_devices {
                assert_eq!(counts(on_device, &scene), expected, "{kind:?}, {precision:?}, limit {limit}");
            }
        }
    }
}

#[test]
fn no_shortcut_changes_a_count() {
    let compiler = compiler();
    // Home, the cusp, the neck and a bulb's edge: where orbits linger and then leave.
    for (re, im, zoom) in
        [("-0.75", "0", "2"), ("0.25", "0", "3000"), ("-0.75", "0", "300"), ("-1.25", "0", "1000")]
    {
        let scene = scene(re, im, zoom, 20_000, [160, 91]);
        let run = |variant, group| {
            let kernel = CountKernel::new(&compiler, &scene, variant, Arithmetic::F32, group).unwrap();
            kernel.run().unwrap();
            kernel.counts().unwrap()
        };
        let tuned = run(Variant::Tuned, Group::Tuned);
        assert_eq!(tuned, run(Variant::NoShortcuts, Group::Tuned), "at {re}");
        assert!(agreement(&tuned, &run(Variant::Plain, Group::Square(16))) > 0.9, "at {re}");
    }
}

#[test]
fn device_colours_equal_the_native_renderers() {
    let [mut on_device, mut native] = [on_device(true), native()];
    for (index, palette) in Palette::all().enumerate() {
        let (relief, samples) = (index % 2 == 0, 1 + index as u32 % 3);
        let colouring =
            Colouring { method: Method::Classic, palette, relief, samples, ..Colouring::default() };
        let scene = Scene { colouring, ..Scene::home([97, 55]) };
        let (a, b) = (
            on_device.picture(&scene, Channel::Colour).unwrap(),
            native.picture(&scene, Channel::Colour).unwrap(),
        );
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
    let mut scene = scene("-0.745", "0.11", "40", 500, [70, 90]).with_samples(3);
    scene.colouring.relief = true;
    let mut exporter = on_device(true);
    let mut joined = Vec::new();
    for rows in [0..1, 1..67, 67..90] {
        joined.extend(exporter.strip(&scene, rows, Channel::Colour, &mut |_| Ok(())).unwrap());
    }
    assert_eq!(joined, exporter.picture(&scene, Channel::Colour).unwrap());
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
    let colour = |palette: Palette, count| {
        let mut scene = Scene::home([1, 1]);
        scene.colouring.palette = palette;
        let colours = scene.colouring.colours(1000);
        Shader::new(&scene, &colours).colour_of(count, &colours.table)
    };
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
    let queue = compiler().queue().clone();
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
fn a_log_that_ignores_line_directives_is_mended() {
    let expanded = expand("k.cl", "#include \"debug.h\"\n\noops\n", &mut |_| None);
    let line = expanded.lines().position(|line| line == "oops").unwrap() + 1;
    assert_eq!(relocate(&format!("<kernel>:{line}:1: error"), &expanded), "k.cl:3:1: error");
}

#[test]
fn disabled_logging_leaves_nothing() {
    let source = "#include \"debug.h\"\nkernel void k(global int *out DEBUG_PARAMETER) { LOG_INT(1); ASSERT(0); RAISE(\"boom\"); *out = 1; }";
    let (file, expanded) = (tempfile::NamedTempFile::new().unwrap(), expand("k.cl", source, &mut |_| None));
    std::fs::write(&file, &expanded).unwrap();
    let preprocessed =
        std::process::Command::new("cc").args(["-E", "-P", "-x", "c"]).arg(file.path()).output().unwrap();
    let tokens: String = String::from_utf8(preprocessed.stdout)
        .unwrap()
        .replace("((void)0);", "")
        .split_whitespace()
        .collect();
    assert_eq!(tokens, "kernelvoidk(globalint*out){*out=1;}");
    let program = cl::Program::build(compiler().queue().context(), &expanded, "").unwrap();
    assert_eq!(program.kernel("k").unwrap().parameters().unwrap().len(), 1);
}
