//! What Cardioid makes of a user's kernel by watching it run, and what it warns of.

use crate::support::*;

/// Renders a kernel with these `parameters`, whose `body` has `x`, `y` and the pixel's index `i`.
fn render(sandbox: &Sandbox, status: i32, parameters: &str, body: &str, rest: &str) -> String {
    let place = "int x = get_global_id(0), y = get_global_id(1), i = y * get_global_size(0) + x;";
    sandbox.write("k.cl", format!("kernel void k({parameters}) {{ {place}\n{body} }}"));
    let output = if rest.contains("-o ") { "" } else { "-o a.ppm" };
    sandbox.expect(status, &format!("render --kernel k.cl --size 40x30 {rest} {output}"))
}

#[test]
fn a_layout_follows_from_what_is_written_and_not_from_the_arithmetic() {
    let sandbox = Sandbox::new();
    for (parameters, body, meaning) in [
        ("global int *out", "int n = 3 * x * y; out[i + 0 * n] = n % 50;", "counts ("),
        ("global int *out", "out[i] = x < (1 << 16) && y < (1 << 8) ? x : 0;", "counts ("),
        ("global int *out", "out[i] = x < 9 ? -1 : x < 20 ? 100000 : y;", "counts ("),
        ("global int *out", "out[i] = x * 65536 + y * 256;", "packed ("),
        ("global uint *out", "out[i] = x < 9 ? 0xffffff : 0;", "packed ("),
        ("global uchar *out", "for (int c = 0; c <= 2; c++) out[i + i + i + c] = x + c;", "rgb ("),
        ("global uchar *out", "((global uchar4 *)out)[i].xyz = (uchar3)(x);", "rgba ("),
        ("global float *out", "out[i] = 4 * x; out[i] += y;", "values ("),
        ("global float *out", "out[i] += 4 * x;", "values, starting"),
        ("global uchar *out", "out[i] = out[i] == 1 ? 0 : out[i] == 0;", "grey, starting"),
        ("global int *out, global int *rare", "out[i] = x; if (x < 0) atomic_inc(rare);", "counts ("),
    ] {
        let log = render(&sandbox, 0, parameters, body, "");
        assert!(log.contains(&format!("output: {meaning}")) && !log.contains("of `out`"), "{body}\n{log}");
    }
}

#[test]
fn an_input_has_as_many_channels_as_are_read() {
    let sandbox = Sandbox::new();
    sandbox.run("render seahorse-valley --device native --size 40x30 -o photo.png");
    let green: Vec<[u8; 3]> = sandbox.decode("photo.png").iter().map(|pixel| [pixel[1]; 3]).collect();
    for body in ["out[i] = in[i + i + i + 1];", "out[i] = ((global uchar4 *)in)[i].y;"] {
        render(&sandbox, 0, "global uchar *in, global uchar *out", body, "--arg in=photo.png");
        assert!(sandbox.decode("a.ppm") == green, "{body}");
    }
    let planes = "i += get_global_id(2) * 40 * 30; out[i] = in[i];";
    render(
        &sandbox,
        0,
        "global uchar *in, global uchar *out",
        planes,
        "--arg in=photo.png --arg in=rgb --arg out=rgb",
    );
    assert!(sandbox.decode("a.ppm") == sandbox.decode("photo.png"));
}

#[test]
fn n_is_the_number_of_pixels_or_the_side_by_how_far_the_kernel_writes() {
    let sandbox = Sandbox::new();
    for (body, meaning) in [
        ("if (id < n) out[id] = id;", "number of pixels"),
        ("if (id < n * n) out[id] = id;", "width and height"),
        ("out[id] = id % n + id / n;", "width and height"),
        ("if (id < n && get_global_id(1) < n) out[get_global_id(1) * n + id] = id;", "width and height"),
        ("out[get_global_id(1) * get_global_size(0) + id] = n * id + 1;", "slider at 1"),
    ] {
        sandbox.write(
            "k.cl",
            format!("kernel void k(global int *out, int n) {{ int id = get_global_id(0); {body} }}"),
        );
        let log = sandbox.run("render --kernel k.cl --size 30x30 -o a.ppm");
        assert!(log.contains(meaning), "{body}\n{log}");
    }
}

#[test]
fn wrong_results_are_named_with_their_likely_cause() {
    let sandbox = Sandbox::new();
    let sized = "global uchar *out, int width, int height";
    for (parameters, body, warning) in [
        (
            sized,
            "if (x < height && y < width) out[x * width + y] = 99;",
            "75% of `out`. It seems to take dimension 0",
        ),
        (
            "write_only image2d_t out, int across",
            "if (x < across) write_imagef(out, (int2)(x, y), (float4)(1));",
            "`across` is a size",
        ),
        (sized, "out[i] = 9; out[i + width] = 9;", "40 numbers past the end of `out`"),
        ("global float4 *out", "out[i + 1] = 1;", "4 numbers past the end of `out`"),
        ("global float *out", "out[i] = 1.0f / x;", "not finite, which are shown in magenta"),
        ("global float4 *out", "out[i] = (float4)(1, sqrt(x - 1.0f), 1, 1);", "not finite"),
        ("global const float *in, global float *out", "out[i] = in[i - 1] + x;", "not finite"),
        ("global float *out", "out[i] = (x, y);", "warning: k.cl:2:"),
    ] {
        let log = render(&sandbox, 0, parameters, body, "");
        assert!(log.contains(warning), "{body}\n{log}");
    }
    assert!(
        render(&sandbox, 0, "global int *out, int maxSteps", "out[i] = maxSteps;", "")
            .contains("slider at 100")
    );
    let (parameters, body) =
        ("global uint *out, global uint *shades, int shadesLength", "out[i] = shades[x % shadesLength];");
    assert!(render(&sandbox, 1, parameters, body, "").contains("`shades` has no data"));
    render(&sandbox, 0, parameters, body, "--arg shades=5,6,7 -o a.npy");
    assert_eq!(numbers(&sandbox, "a.npy", u32::from_le_bytes)[..4], [5, 6, 7, 5]);
}

#[test]
fn numbers_keep_their_sign_and_precision() {
    let sandbox = Sandbox::new();
    for (name, kind, bytes) in [
        ("int", "<i4", (-7_i32).to_le_bytes().to_vec()),
        ("uint", "<u4", u32::MAX.to_le_bytes().to_vec()),
        ("long", "<i8", (i64::MIN + 1).to_le_bytes().to_vec()),
        ("ulong", "<u8", (u64::MAX - 1).to_le_bytes().to_vec()),
        ("double", "<f8", 0.1_f64.to_le_bytes().to_vec()),
    ] {
        sandbox.write("in.npy", npy(kind, false, "30, 40", &bytes.repeat(1200)));
        let parameters = format!("global const {name} *in, global {name} *out");
        render(&sandbox, 0, &parameters, "out[i] = in[i];", "--arg in=in.npy -o a.npy");
        assert!(sandbox.read("a.npy") == sandbox.read("in.npy"), "{name}");
    }
}
