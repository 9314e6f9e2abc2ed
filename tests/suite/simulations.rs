//! Users' kernels that have state, inputs and work groups.

use crate::support::*;

fn kernel(entry: &str) -> String {
    format!("--kernel {ROOT}/tests/data/simulations.cl --entry {entry}")
}

#[test]
fn life_equals_the_hosts_after_100_steps_on_every_path() {
    let (width, height) = (70_usize, 45_usize);
    let mut cells: Vec<u8> =
        (0..width * height).map(|i| ((i * i).wrapping_mul(2_654_435_761) >> 20) as u8 & 1).collect();
    let sandbox = Sandbox::new().with_display().with_layer("external");
    sandbox.write(
        "start.npy",
        npy("|u1", false, "45, 70", &cells.iter().map(|cell| 255 * cell).collect::<Vec<_>>()),
    );
    for _ in 0..100 {
        let around = |at: usize, i: usize| {
            cells[(at / width + height + i / 3 - 1) % height * width + (at + width + i % 3 - 1) % width]
        };
        let sums: Vec<u8> = (0..cells.len()).map(|at| (0..9).map(|i| around(at, i)).sum()).collect();
        cells = sums
            .iter()
            .zip(&cells)
            .map(|(&sum, &alive)| u8::from(sum == 3 || (alive == 1 && sum == 4)))
            .collect();
    }
    let expected: Vec<[u8; 3]> = cells.iter().map(|cell| [255 * cell; 3]).collect();
    assert!(cells.iter().filter(|&&cell| cell == 1).count() > 100);

    for life in [kernel("life_image"), kernel("life_bytes") + " --work-group 16x16"] {
        let life = format!("{life} --arg next=start.npy");
        for (steps, matches) in [(99, false), (100, true)] {
            sandbox.run(&format!("render {life} --steps {steps} -o a.ppm"));
            assert_eq!(sandbox.decode("a.ppm") == expected, matches, "{life}");
        }
        for path in ["interop", "external", "mapped", "shared-pbo", "readback", "readback-pbo", "cpu-palette"]
        {
            let window =
                sandbox.open(&format!("{life} --steps 100 --path {path} --screenshot a.ppm --stats a.json"));
            window.wait_for("kernel life").send("key space n").rests();
            window.quit();
            assert!(sandbox.decode("a.ppm") == expected, "{life} on {path}");
            let copies = path.contains("readback") || path == "cpu-palette";
            assert_eq!(sandbox.json("a.json")["host_pixel_bytes"] != 0, copies);
        }
    }
}

#[test]
fn a_lone_buffer_keeps_its_contents_and_frames_count_from_zero() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("render {} --size 3x1 --steps 100 -o a.npy", kernel("add_frames")));
    assert!(String::from_utf8_lossy(&sandbox.read("a.npy")).contains("'<f4'"));
    assert_eq!(numbers(&sandbox, "a.npy", f32::from_le_bytes), [4950.0, 5050.0, 5150.0]);
    sandbox.run(&format!("render {} --size 3x1 --steps 100 --palette grey -o a.ppm", kernel("add_frames")));
    assert_eq!(sandbox.decode("a.ppm"), [[0; 3], [127; 3], [254; 3]]);
}

#[test]
fn state_starts_from_init_or_noise_or_a_list() {
    let sandbox = Sandbox::new();
    let step = "kernel void step_on(global float *out, global const float *in) { out[get_global_id(0)] = 2 * in[get_global_id(0)]; }";
    sandbox.write("k.cl", format!("kernel void init(global float *u, float first) {{ u[get_global_id(0)] = first + get_global_id(0); }} {step}"));
    let after = |rest: &str| {
        sandbox.run(&format!("render --kernel k.cl --size 2x1 {rest} -o a.npy"));
        numbers(&sandbox, "a.npy", f32::from_le_bytes)
    };
    assert_eq!(after("--steps 3 --arg first=5"), [40.0, 48.0]);
    assert_eq!(after("--steps 2 --arg out=7,9"), [28.0, 36.0]);
    assert_eq!(after("--steps 2 --arg in=7,9"), [14.0, 18.0], "an input that is given stays as it is");
    let noise = after("--steps 0 --arg in=noise");
    assert!(noise[0] != noise[1] && noise.iter().all(|value| (0.0..1.0).contains(value)));
    assert_eq!(after("--steps 1 --arg in=noise"), [2.0 * noise[0], 2.0 * noise[1]]);
}

#[test]
fn a_video_of_a_simulation_is_the_same_however_it_is_split() {
    let sandbox = Sandbox::new();
    let life = format!("{} --size 40x30 --arg next=noise", kernel("life_image"));
    sandbox.run(&format!("animate {life} --steps 3 --frames 5 -o whole"));
    sandbox.run(&format!("animate {life} --steps 3 --frames 5 --range 4.. -o part"));
    sandbox.run(&format!("render {life} --steps 15 -o last.png"));
    assert!(sandbox.read("whole/frame-000004.png") == sandbox.read("part/frame-000004.png"));
    assert!(sandbox.decode("whole/frame-000004.png") == sandbox.decode("last.png"));
    assert!(sandbox.decode("whole/frame-000003.png") != sandbox.decode("last.png"));
}

#[test]
fn keys_pause_step_and_reset_and_the_mouse_paints() {
    let sandbox = Sandbox::new().with_display();
    let window = sandbox.open(&format!(
        "{} --arg out=0..256 --palette grey --size 640x480 --screenshot a.ppm",
        kernel("count")
    ));
    window.wait_for("kernel count").send("key space").rests().send("key 0").rests();
    for _ in 0..3 {
        window.send("key n").rests();
    }
    window.quit();
    assert_eq!(sandbox.decode("a.ppm")[0], [2; 3], "entry 3 of 256 greys");

    let window =
        sandbox.open(&format!("{} --size 640x480 --screenshot a.ppm --stats a.json", kernel("paint")));
    window.wait_for("kernel paint").send("key i mousemove --window W 100 400 mousedown 1");
    until("the dot", || (window.pixels()[400 * 640 + 100] == [200; 3]).then_some(()));
    window.send("mousemove --window W 120 410");
    until("the next dot", || (window.pixels()[410 * 640 + 120] == [200; 3]).then_some(()));
    window.send("mouseup 1").send("key space").rests();
    window.quit();
    assert_eq!(sandbox.decode("a.ppm").iter().filter(|pixel| **pixel != [0; 3]).count(), 2);
    assert_eq!(sandbox.json("a.json")["view"]["re"], "-0.75", "painting does not pan");
}

#[test]
fn a_filter_shows_a_photo_at_its_size_and_the_right_way_up() {
    let sandbox = Sandbox::new().with_display();
    sandbox.run("render seahorse-valley --device native --size 75x41 -o photo.png");
    for entry in ["copy_image", "copy_rgb", "copy_rgba"] {
        sandbox.run(&format!("render {} --arg in=photo.png --work-group 8x4 -o a.png", kernel(entry)));
        assert!(sandbox.decode("a.png") == sandbox.decode("photo.png"), "{entry}");
    }
    let window = sandbox.open(&format!("{} --arg in=photo.png --screenshot a.png", kernel("copy_rgb")));
    window.wait_for("kernel copy").send("key i");
    until("the window to take the photo's size", || {
        window.rests().shows(&sandbox.decode("photo.png"), 75).then_some(())
    });
    window.send("windowsize W 300 100").rests();
    window.quit();
    assert!(sandbox.decode("a.png") == sandbox.decode("photo.png"));

    // A camera held upright stores its picture sideways, and says so in EXIF.
    assert!(
        sandbox
            .command("ffmpeg", "-v error -i photo.png -vf transpose=2 -q:v 1 -pix_fmt yuvj444p a.jpg")
            .status()
            .unwrap()
            .success()
    );
    let exif = b"\xff\xe1\x00\x22Exif\0\0MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let jpeg = sandbox.read("a.jpg");
    sandbox.write("b.jpg", [&jpeg[..2], exif, &jpeg[2..]].concat());
    sandbox.run(&format!("render {} --arg in=b.jpg -o a.png", kernel("copy_image")));
    let (found, photo) = (sandbox.decode("a.png"), sandbox.decode("photo.png"));
    assert!(
        found.iter().zip(&photo).map(|(a, b)| usize::from(a[1].abs_diff(b[1]))).sum::<usize>()
            < 4 * photo.len()
    );

    let frame = jpeg.windows(2).position(|marker| marker == b"\xff\xc0").unwrap();
    let mut huge = jpeg.clone();
    huge[frame + 5..][..4].copy_from_slice(&[0x3e, 0x80, 0x3e, 0x80]);
    let thumbnail = b"\xff\xe2\x00\x04\xff\xd9";
    let half = [&jpeg[..2], thumbnail, &jpeg[2..jpeg.len() / 2]].concat();
    for (file, cause) in [(half, "cut short"), (huge, "16000x16000 is too large")] {
        sandbox.write("b.jpg", file);
        let error = sandbox.expect(1, &format!("render {} --arg in=b.jpg -o a.png", kernel("copy_image")));
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn arrays_and_lists_are_converted_and_wrong_ones_name_the_argument() {
    let sandbox = Sandbox::new();
    let look_up = |status, rest: &str| {
        sandbox.expect(status, &format!("render {} --arg table=5,6,7,8 {rest} -o a.npy", kernel("look_up")))
    };
    let big_endian: Vec<u8> =
        [0_f64, 3.0, 1.0, 0.0, 2.0, 1.0].iter().flat_map(|value| value.to_be_bytes()).collect();
    sandbox.write("columns.npy", npy(">f8", true, "2, 3", &big_endian));
    look_up(0, "--arg index=columns.npy");
    assert_eq!(numbers(&sandbox, "a.npy", u32::from_le_bytes), [5, 6, 7, 8, 5, 6]);

    sandbox.write("halves.npy", npy("<f4", false, "2, 1", &[0.5_f32.to_le_bytes(); 2].concat()));
    sandbox.write("short.npy", npy("<f4", false, "2, 3", &[0; 8]));
    sandbox.write("complex.npy", npy("<c8", false, "1,", &[0; 8]));
    sandbox.write("notes.txt", "hello");
    for (rest, cause) in [
        ("--arg index=columns.npy --size 4x4", "is 3x2, and the picture is 4x4"),
        ("--arg index=halves.npy", "0.5, which is no short"),
        ("--arg index=short.npy", "cut short"),
        ("--arg index=complex.npy", "<c8"),
        ("--arg index=notes.txt", "not a PNG, a JPEG or an .npy"),
        ("", "has no data"),
    ] {
        let error = look_up(1, rest);
        assert!(error.contains(cause) && error.contains("index`"), "{rest}: {error}");
    }
    assert!(look_up(2, "--arg index=missing.png").contains("index=missing.png"));
}

#[test]
fn work_groups_run_at_any_size() {
    let sandbox = Sandbox::new();
    let mirrored = |side: u32| {
        (0..21 * 37)
            .map(|at| 1000 * (at / 37) + at % 37 / side * side + side - 1 - at % 37 % side)
            .collect::<Vec<u32>>()
    };
    for (entry, rest, side) in
        [("mirror_tiles", "", 16), ("mirror_tiles", "--work-group 5x3", 5), ("fixed_tiles", "", 8)]
    {
        sandbox.run(&format!("render {} {rest} --size 37x21 -o a.npy", kernel(entry)));
        assert_eq!(numbers(&sandbox, "a.npy", u32::from_le_bytes), mirrored(side), "{entry} {rest}");
    }
    sandbox.run(&format!("render {} --size 37x21 -o a.ppm", kernel("required")));
    assert_eq!(sandbox.decode("a.ppm")[20 * 37 + 36], [4, 4, 0]);
    assert!(
        sandbox
            .expect(1, &format!("render {} --work-group 8x8 -o a.ppm", kernel("required")))
            .contains("16x16")
    );
    assert!(
        sandbox
            .expect(1, &format!("render {} --work-group 999x999 -o a.ppm", kernel("fixed_tiles")))
            .contains("too large")
    );
}

#[test]
fn cells_in_an_image_are_shown_with_a_range_and_a_black_picture_is_explained() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "k.cl",
        "kernel void keep(read_only image2d_t front, write_only image2d_t back) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        write_imageui(back, at, read_imageui(front, at).x == 1);
    }",
    );
    assert!(sandbox.run("render --kernel k.cl --size 32x32 -o a.ppm").contains("--arg back=0..1"));
    assert!(
        !sandbox
            .run("render --kernel k.cl --size 32x32 --arg back=noise --arg back=0..1 -o a.ppm")
            .contains("black")
    );
    let white = sandbox.decode("a.ppm").iter().filter(|&&pixel| pixel == [255; 3]).count();
    assert!((400..624).contains(&white), "{white}");
}
