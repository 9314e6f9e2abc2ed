//! `--kernel`, with kernels written as tutorials write them.

use crate::support::*;

/// Off centre, so that a picture shown upside down cannot pass.
const VIEW: &str =
    "--center -0.5,0.4 --zoom 2.5 --size 97x61 --iterations 40 --escape-radius 2 --palette grey";
const STYLES: [&str; 7] = [
    "image_float",
    "image_uint",
    "counts_corner",
    "counts_flat",
    "bytes_bounds",
    "floats_centre",
    "top_left",
];

#[test]
fn every_style_draws_the_view_on_every_path() {
    let sandbox = Sandbox::new().with_display().with_layer("external");
    sandbox.run(&format!("render {VIEW} -o expected.ppm"));
    let inside = |name: &str| sandbox.decode(name).iter().map(|pixel| *pixel == [0; 3]).collect::<Vec<_>>();
    for (index, entry) in STYLES.into_iter().enumerate() {
        let kernel = format!("{VIEW} --kernel {ROOT}/tests/data/tutorials.cl --entry {entry}");
        sandbox.run(&format!("render {kernel} -o rendered.ppm"));
        assert!(agreement(&inside("rendered.ppm"), &inside("expected.ppm")) > 0.98, "{entry}");
        for path in [
            "interop",
            ["shared-pbo", "readback", "readback-pbo", "cpu-palette", "mapped", "external"][index % 6],
        ] {
            let window = sandbox.open(&format!("{kernel} --path {path} --screenshot shown.ppm"));
            window.wait_for("kernel ").rests();
            window.quit();
            assert_eq!(sandbox.read("shown.ppm"), sandbox.read("rendered.ppm"), "{entry} on {path}");
        }
    }
}

#[test]
fn mistakes_are_named() {
    let sandbox = Sandbox::new();
    let render = |status, source: &[u8], rest: &str| {
        sandbox.write("k.cl", source);
        sandbox.expect(status, &format!("render --size 4x2 --kernel k.cl -o a.npy {rest}"))
    };
    assert!(
        render(1, b"typedef struct { int a; } S; kernel void k(global S *items) {}", "").contains("items")
    );
    assert!(render(1, b"kernel void k(global int *out, global const float *table) {}", "").contains("table"));
    assert!(
        render(1, b"kernel void a(global int *o) {} kernel void b(global int *o) {}", "").contains("--entry")
    );
    assert!(render(1, b"int helper(void) { return 1; }", "").contains("no kernel function"));
    assert!(render(1, b"kernel void k(global int *out, int n) {}", "--arg n=3e9").contains("cannot set"));
    assert!(render(1, b"kernel void k(global int *out) {}", "--arg gain=1").contains("gain"));
    assert!(
        render(
            1,
            b"\xef\xbb\xbf// caf\xe9\r\n#include \"random.h\"\r\n\r\nkernel void k() { oops; }\r\n",
            ""
        )
        .contains("k.cl:4:")
    );

    render(0, b"kernel void k(uint Max_Iter, global uint *out, int gain) { out[get_global_id(0)] = gain * Max_Iter; }", "--arg GAIN=3");
    assert_eq!(sandbox.read("a.npy")[128..], 3000_u32.to_le_bytes().repeat(8));
}

#[test]
fn saving_rebuilds_and_a_failed_build_keeps_the_picture() {
    let sandbox = Sandbox::new().with_display().with_layer("good");
    let flat = |colour: &str| {
        format!(
            "kernel void k(write_only image2d_t i) {{\nwrite_imagef(i, (int2)(get_global_id(0), get_global_id(1)), (float4)({colour}, 1)); }}"
        )
    };
    sandbox.write("k.cl", flat("1, 0, 0"));
    let window = sandbox.open("--kernel k.cl --size 900x600 --screenshot last.ppm");
    let shows = |colour| until("the new colour", || (window.pixels().last() == Some(&colour)).then_some(()));
    shows([255, 0, 0]);
    sandbox.write("k.cl", flat("0, 1, 0"));
    shows([0, 255, 0]);
    sandbox.write("k.new", flat("0, 0, 1"));
    std::fs::rename(sandbox.path("k.new"), sandbox.path("k.cl")).unwrap();
    shows([0, 0, 255]);
    sandbox.write("k.cl", flat("oops"));
    window.wait_for("k.cl:2:").rests();
    window.quit();
    assert!(sandbox.decode("last.ppm").iter().all(|pixel| *pixel == [0, 0, 255]));
}

#[test]
fn a_kernel_that_never_built_leaves_no_screenshot() {
    let sandbox = Sandbox::new().with_display();
    sandbox.write("k.cl", "oops");
    assert!(sandbox.expect(1, "--kernel k.cl --exit-after 0 --screenshot a.png").contains("no picture"));
    assert_eq!(sandbox.files(), ["k.cl"]);
}

const LOGGING: &str = "#include \"debug.h\"
kernel void k(global int *out DEBUG_PARAMETER) {
    int x = get_global_id(0), y = get_global_id(1);
    LOG_INT(x - y);
    if (x == 2 && y == 1) { ASSERT(x < y); RAISE(\"boom\"); }
    out[y * get_global_size(0) + x] = x;
}";

#[test]
fn the_log_is_bounded_and_can_follow_one_pixel() {
    let sandbox = Sandbox::new().with_display();
    sandbox.write("k.cl", LOGGING);
    let log = sandbox.run("render --size 10x10 --kernel k.cl -o a.png");
    for line in [
        "k.cl:5 (2, 1): assertion failed: x < y",
        "k.cl:5 (2, 1): error: boom",
        "36 more messages were dropped",
    ] {
        assert!(log.contains(line), "{log}");
    }
    assert!(!sandbox.run("render --size 4x4 --kernel k.cl --no-debug -o a.png").contains("boom"));
    let window = sandbox.open("--kernel k.cl --size 1000x600");
    window
        .wait_for("dropped")
        .send("mousemove --window W 400 550 click 1")
        .wait_for("k.cl:4 (400, 550): x - y = -150");
    window.quit();
    let log = sandbox.run(&format!(
        "render --size 1x1 --center 1,0 --kernel {ROOT}/kernels/gallery/debugging.cl -o a.png"
    ));
    assert!(log.contains("length(z) = 2.0") && log.contains("colour = (0.04, 0.07, 0.1)"), "{log}");
}

#[test]
fn the_gallery_draws_pictures() {
    let sandbox = Sandbox::new();
    for name in [
        "julia",
        "integer",
        "monte_carlo",
        "debugging",
        "life",
        "reaction_diffusion",
        "blur",
        "wave",
        "galaxy",
    ] {
        sandbox.run(&format!(
            "render --size 170x90 --steps 30 --kernel {ROOT}/kernels/gallery/{name}.cl -o a.ppm"
        ));
        assert!(
            sandbox.decode("a.ppm").iter().collect::<std::collections::HashSet<_>>().len() > 15,
            "{name}"
        );
    }
}

#[test]
fn a_kernel_that_never_ends_is_reported_and_esc_quits() {
    // The second follows the view, so it is already run while it is being built.
    for parameters in ["int width", "int width, float y0"] {
        let sandbox = Sandbox::new().with_display();
        let source = |body: &str| {
            format!(
                "kernel void k(global uint *out, {parameters}) {{ volatile uint n = 0; {body} out[get_global_id(0)] = n; }}"
            )
        };
        sandbox.write("k.cl", source(""));
        let window = sandbox.open("--kernel k.cl --size 640x360 --screenshot last.ppm");
        let before = window.wait_for("kernel k").send("key i").rests().pixels();
        sandbox.write("k.cl", source("while (width > 0) n++;"));
        window.wait_for("may be stuck").send("key Tab o");
        until("the message", || (window.pixels()[180 * 640 + 320] != before[180 * 640 + 320]).then_some(()));
        window.send("key Escape");
        window.ends_with(0);
        assert!(sandbox.decode("last.ppm")[42 * 640..] == before[42 * 640..]);
    }
}

#[test]
fn a_kernel_that_leaves_its_memory_is_blamed() {
    let sandbox = Sandbox::new();
    sandbox.write("k.cl", "kernel void k(global int *out) { out[get_global_id(0) + (1L << 44)] = 1; }");
    assert!(
        sandbox
            .expect(1, "render --device pthread --kernel k.cl --size 8x8 -o a.png")
            .contains("outside its memory")
    );
    assert_eq!(sandbox.files(), ["k.cl"]);
}

#[test]
fn escape_bounds_and_julia_constants_start_well() {
    let sandbox = Sandbox::new();
    let source = "kernel void julia(global int *out, int w, float x0, float y0, float step, int iter, float cx, float cy, float magicNumber) {
        float2 z = (float2)(x0, y0) + step * (float2)(get_global_id(0), get_global_id(1)); int n = 0;
        for (; n < iter && dot(z, z) < magicNumber; n++) z = (float2)(z.x * z.x - z.y * z.y + cx, 2 * z.x * z.y + cy);
        out[get_global_id(1) * w + get_global_id(0)] = n; }";
    sandbox.write("k.cl", source);
    sandbox.run("render --kernel k.cl --size 64x36 -o guessed.npy");
    sandbox.run("render --kernel k.cl --size 64x36 --center 0,0 --zoom 1.8 --arg cx=-0.8 --arg cy=0.156 --arg magicNumber=4 -o given.npy");
    assert!(sandbox.read("guessed.npy") == sandbox.read("given.npy"));
}

#[test]
fn a_slider_takes_a_typed_number() {
    let sandbox = Sandbox::new().with_display().with_labels();
    sandbox.write("k.cl", "kernel void k(global float4 *o, float gain) { o[get_global_id(0)] = -gain; }");
    let window = sandbox.open("--kernel k.cl --size 900x600 --stats stats.json --screenshot shown.ppm");
    window.wait_for("kernel k").rests().click(&["1.000"]);
    window.send("type -- -0.2").send("key Return").rests();
    window.quit();
    assert_eq!(sandbox.decode("shown.ppm")[0], [51; 3]);
    assert_eq!(sandbox.json("stats.json")["view"]["iterations"], 1000);
}

#[test]
fn macros_and_flags_come_from_the_command_line_or_a_comment() {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("lab")).unwrap();
    sandbox.run("render --device native --size 2x1 --center 9,9 --iterations 7 -o lab/in.npy");
    let render = |status, comment: &str, rest: &str| {
        let kernels = "kernel void other(global int *out) {}
            kernel void k(global int *out, global const int *in, int gain) { out[get_global_id(0)] += in[0] / in[1] * gain * LEVEL; }";
        sandbox.write("lab/k.cl", format!("// cardioid: {comment}\r\n{kernels}"));
        sandbox.expect(status, &format!("render --kernel lab/k.cl --size 2x1 -o a.npy {rest}"))
    };
    let comment = "--entry k -D 'LEVEL=(2 + 1)' --arg in=in.npy\n  //cardioid: --arg gain=5 --steps 2";
    for (rest, expected) in [("", 30_u32), ("-DLEVEL", 10), ("--define LEVEL=7 --arg GAIN=1 --steps 1", 7)] {
        render(0, comment, rest);
        assert_eq!(sandbox.read("a.npy")[128..], expected.to_le_bytes().repeat(2), "{rest}");
    }
    for flag in ["-o stolen.png", "--screenshot stolen.png", "--kernel other.cl", "--help"] {
        let error = render(1, flag, "");
        assert!(error.contains("`// cardioid:` comment") && error.contains(flag.split(' ').next().unwrap()));
    }
    assert!(render(2, comment, "-D 1x=2").contains("name of a macro"));
    assert_eq!(sandbox.files(), ["a.npy", "lab"]);
}
