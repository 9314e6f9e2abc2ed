//! Users' kernels with several passes, and particles.

use crate::support::*;

const WAVE: &str = "
kernel void init(global float *u, int width) {
    u[get_global_id(1) * width + get_global_id(0)] = get_global_id(0) == 11 && get_global_id(1) == 7;
}
kernel void pull(global const float *u, global float *v, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1), i = y * width + x;
    if (x > 0 && y > 0 && x < width - 1 && y < height - 1)
        v[i] += 0.25f * (u[i - 1] + u[i + 1] + u[i - width] + u[i + width] - 4 * u[i]);
}
kernel void go(global const float *v, global float *u) { u[get_global_id(0)] += v[get_global_id(0)]; }";

#[test]
fn a_wave_in_two_passes_equals_the_hosts_after_100_steps() {
    let (width, height) = (37, 21);
    let (mut u, mut v) = (vec![0.0_f32; width * height], vec![0.0_f32; width * height]);
    u[7 * width + 11] = 1.0;
    for _ in 0..100 {
        for i in (1..height - 1).flat_map(|y| (1..width - 1).map(move |x| y * width + x)) {
            v[i] += 0.25 * (u[i - 1] + u[i + 1] + u[i - width] + u[i + width] - 4.0 * u[i]);
        }
        u.iter_mut().zip(&v).for_each(|(u, v)| *u += v);
    }
    let sandbox = Sandbox::new();
    sandbox.write("k.cl", WAVE);
    for (rest, matches) in
        [("--steps 99", false), ("--steps 100", true), ("--steps 100 --arg u=output", true)]
    {
        let log = sandbox.run(&format!("render --kernel k.cl --entry pull,go --size 37x21 {rest} -o a.npy"));
        let found = numbers(&sandbox, "a.npy", f32::from_le_bytes);
        assert_eq!(found.iter().zip(&u).all(|(a, b)| (a - b).abs() < 1e-5), matches, "{rest}");
        assert!(!log.contains("warning"), "{log}");
    }
    assert!(sandbox.expect(1, "render --kernel k.cl -o a.png").contains("--entry pull,go"));
    assert!(sandbox.expect(1, "render --kernel k.cl --entry pull,og -o a.png").contains("`og`"));
    sandbox.write("k.cl", WAVE.replace("global const float *v", "global const int *v"));
    assert!(sandbox.expect(1, "render --kernel k.cl --entry pull,go -o a.png").contains("another type"));
}

/// Each step moves the points right by their velocity, which it never writes.
const PARTICLES: &str = "
kernel void init(global float2 *pos, global float2 *vel, int n) {
    int i = get_global_id(0);
    pos[i] = (float2)(-1, 2.0f * i / n - 1);
    vel[i] = (float2)(0.125f, 0);
}
kernel void move(global float2 *pos, global float2 *vel, int frame) {
    if (frame < 8) pos[get_global_id(0)] += vel[get_global_id(0)];
}
kernel void draw(global const float2 *pos, write_only image2d_t image) {
    write_imagef(image, convert_int2(8 * pos[get_global_id(0)] + 8), (float4)(1));
}";

#[test]
fn points_move_and_look_alike_in_a_file_and_on_every_path() {
    let sandbox = Sandbox::new().with_display().with_layer("external");
    sandbox.write("k.cl", PARTICLES);
    let points =
        "--kernel k.cl --entry move --items 4 --arg pos=points --size 200x100 --center 0.5,0.25 --zoom 1";
    sandbox.run(&format!("render {points} --steps 4 -o a.npy"));
    assert_eq!(
        numbers(&sandbox, "a.npy", f32::from_le_bytes),
        [-0.5, -1.0, -0.5, -0.5, -0.5, 0.0, -0.5, 0.5]
    );

    sandbox.run(&format!("render {points} --steps 8 -o a.ppm"));
    let rendered = sandbox.decode("a.ppm");
    assert!(rendered[81 * 200 + 87][0] > 200 && rendered[43 * 200 + 87][2] > 150 && rendered[0] == [0; 3]);
    sandbox.run(&format!("animate {points} --steps 4 --frames 2 -o frames"));
    assert!(sandbox.decode("frames/frame-000001.png") == rendered);
    for path in ["interop", "external", "mapped", "shared-pbo", "readback", "readback-pbo", "cpu-palette"] {
        let window =
            sandbox.open(&format!("{points} --steps 8 --path {path} --screenshot a.ppm --stats a.json"));
        window.wait_for("kernel move").send("key space n").rests();
        window.quit();
        let shown = sandbox.decode("a.ppm");
        let worst =
            shown.as_flattened().iter().zip(rendered.as_flattened()).map(|(a, b)| a.abs_diff(*b)).max();
        assert!(worst <= Some(3), "{path}: {worst:?}");
        let copies = path.contains("readback") || path == "cpu-palette";
        assert_eq!(sandbox.json("a.json")["host_pixel_bytes"] != 0, copies, "{path}");
    }
}

#[test]
fn points_take_a_file_and_mistakes_are_named() {
    let sandbox = Sandbox::new();
    sandbox.write("k.cl", "kernel void k(global float4 *pos) { pos[get_global_id(0)].x += 1; }");
    sandbox.write(
        "start.npy",
        npy("<f4", false, "2, 3", bytemuck::cast_slice(&[50_f32, 60.0, 7.0, 90.0, 80.0, 9.0])),
    );
    let render =
        |status, rest: &str| sandbox.expect(status, &format!("render --kernel k.cl --size 64x48 {rest}"));
    let log = render(0, "--items 2 --arg pos=points --arg pos=start.npy -o a.npy");
    assert!(log.contains("--bounds 51.00,91.00,60.00,80.00"), "{log}");
    assert_eq!(numbers(&sandbox, "a.npy", f32::from_le_bytes), [51.0, 60.0, 7.0, 1.0, 91.0, 80.0, 9.0, 1.0]);
    assert!(render(1, "--items 3 --arg pos=points --arg pos=start.npy -o a.png").contains("--items is 3"));
    assert!(render(1, "--arg pos=points -o a.png").contains("--items N"));
    assert!(render(0, "--items 9 -o a.png").contains("--arg pos=points"));
    assert!(render(2, "--items 1000000000 -o a.png").contains("--items"));

    render(0, "--items 100 --arg pos=points --steps 0 -o a.npy");
    let start = numbers(&sandbox, "a.npy", f32::from_le_bytes);
    assert!(start.chunks(4).all(|point| point[0].abs() <= 1.0 && point[3] == 1.0) && start[0] != start[4]);
}

#[test]
fn an_image_that_particles_draw_into_keeps_their_trails_unless_it_is_cleared() {
    let sandbox = Sandbox::new();
    sandbox.write("k.cl", PARTICLES);
    for (rest, lit) in [("", 4 * 5), ("--arg image=clear", 4)] {
        sandbox.run(&format!(
            "render --kernel k.cl --entry move,draw --items 4 --size 16x16 --steps 5 {rest} -o a.ppm"
        ));
        assert_eq!(sandbox.decode("a.ppm").iter().filter(|pixel| **pixel == [255; 3]).count(), lit);
    }
}
