//! `render` and `animate`, with ffmpeg as the other program's decoder.

use crate::support::*;

#[test]
fn every_format_holds_the_same_picture() {
    let sandbox = Sandbox::new();
    for name in ["a.png", "a.PPM", "a.gif", "a.npy"] {
        sandbox.run(&format!("render --preset classic --size 33x21 -o {name}"));
    }
    let npy = sandbox.read("a.npy");
    assert!(
        npy.starts_with(
            b"\x93NUMPY\x01\x00\x76\x00{'descr': '<u4', 'fortran_order': False, 'shape': (21, 33), }"
        ) && npy[127] == b'\n'
    );
    let colour = |bytes: &[u8; 4]| match u32::from_le_bytes(*bytes) {
        64 => [0; 3],
        count => [0, ((32 * count) >> 8) as u8, (32 * count) as u8],
    };
    let expected: Vec<_> = npy[128..].as_chunks().0.iter().map(colour).collect();
    for name in ["a.png", "a.PPM", "a.gif"] {
        assert_eq!(sandbox.decode(name), expected, "{name}");
    }
    sandbox
        .run("render --bounds -2.25,0.75,-1.5,1.5 --iterations 64 --escape-radius 2 --size 33x21 -o b.npy");
    assert_eq!(sandbox.read("b.npy"), npy);
}

#[test]
fn a_png_reopens_to_the_same_pixels() {
    let sandbox = Sandbox::new();
    sandbox.run("render starfish --size 64x36 --samples 3 --relief --palette aurora -o a.png");
    sandbox.run("render a.png -o b.png");
    assert_eq!(sandbox.read("a.png"), sandbox.read("b.png"));
}

#[test]
fn parts_equal_the_whole_and_finished_frames_are_skipped() {
    let sandbox = Sandbox::new();
    let animate = |rest: &str| sandbox.run(&format!("animate starfish --size 48x28 --frames 9 {rest}"));
    animate("-o whole");
    animate("--range 6..9 -o parts");
    assert!(!animate("--range 0..2 -o parts").contains("precision"));
    assert!(animate("--range 0..8 -o parts").contains("4 of 8 frames are there already"));
    for index in 0..9 {
        let [whole, part] =
            ["whole", "parts"].map(|folder| sandbox.read(&format!("{folder}/frame-{index:06}.png")));
        assert_eq!(whole, part, "frame {index}");
    }
    assert!(
        sandbox.expect(1, "animate snowflake --size 48x28 --frames 9 -o parts").contains("another animation")
    );
    for name in ["a.gif", "a.mp4"] {
        animate(&format!("--sweep iterations --fps 20 -o {name}"));
        assert_eq!(sandbox.decode(name).len(), 9 * 48 * 28, "{name}");
    }
}

#[test]
fn bad_arguments_are_named_and_leave_nothing() {
    let sandbox = Sandbox::new();
    let options = [
        "render -o a.png --zoom",
        "render -o a.png --iterations",
        "render -o a.png --escape-radius",
        "render -o a.png --size",
        "render -o a.png --samples",
        "render -o a.png --center",
        "render -o a.png --bounds",
        "render -o a.png --palette",
        "animate -o a.gif --frames",
        "animate -o a.gif --range",
        "animate -o a.gif --fps",
        "bench --size",
        "view --path",
    ];
    for option in options {
        for value in ["0", "-1", "NaN", "1e999999", "99999999999999999999e199980", ""] {
            assert!(sandbox.expect(2, &format!("{option}={value}")).starts_with("error: "));
        }
    }
    for option in ["--density 0", "--offset 1e9", "--rotate 1e9", "--light-strength 3", "--channel smooth"] {
        sandbox.expect(2, &format!("render -o a.png {option}"));
    }
    assert!(sandbox.expect(1, "render -o a.png --palette none.map").contains("none.map"));
    sandbox.expect(2, "animate -o a.gif --from starfish --sweep iterations");
    sandbox.expect(2, "render -o a.jpg");
    sandbox.expect(2, "--exit-after=-1");
    sandbox.expect(2, "render --size 60000x60000 -o a.gif");
    assert!(sandbox.expect(1, "render -o missing/a.png").contains("no folder"));
    assert!(sandbox.expect(1, "--stats a.json").contains("display"));
    let sandbox = sandbox.with("PATH", "/nowhere");
    assert!(sandbox.expect(1, "animate -o a.mp4").contains("needs ffmpeg"));
    assert_eq!(sandbox.files(), [""; 0]);
}

#[test]
fn an_interrupted_or_failed_write_harms_no_old_file() {
    let sandbox = Sandbox::new();
    sandbox.write("a.ppm", "old");
    let mut child =
        sandbox.command(PROGRAM, "render --device native --size 60000x60000 -o a.ppm").spawn().unwrap();
    until("the temporary file", || (sandbox.files().len() == 2).then_some(()));
    sandbox.command("kill", &format!("-INT {}", child.id())).status().unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(1));

    // A limit on file size stands in for a full disk.
    let script =
        format!("trap '' XFSZ; ulimit -f 8; exec {PROGRAM} render --device native --size 300x300 -o a.ppm");
    let output = sandbox.command("sh", "-c").arg(script).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write"));
    assert_eq!((sandbox.files(), sandbox.read("a.ppm")), (vec!["a.ppm".into()], b"old".into()));
}

#[test]
fn a_video_between_two_places_is_the_same_however_it_is_split() {
    let sandbox = Sandbox::new();
    let video = "animate starfish --from seahorse-valley --rotate 40 --size 64x36 --frames 6 --ease --hold 0.2 --fps 10";
    sandbox.run(&format!("{video} -o whole"));
    for range in ["7..8", "2..7", "0..9"] {
        sandbox.run(&format!("{video} --range {range} -o parts"));
    }
    let frames = |folder: &str| {
        let mut names: Vec<_> =
            sandbox.path(folder).read_dir().unwrap().map(|entry| entry.unwrap().file_name()).collect();
        names.retain(|name| name != "animation.json");
        names.sort();
        names.iter().map(|name| sandbox.decode(&format!("{folder}/{}", name.display()))).collect::<Vec<_>>()
    };
    let whole = frames("whole");
    assert!(whole == frames("parts") && whole.len() == 8 && whole[5] == whole[7] && whole[4] != whole[5]);
    sandbox.run("render seahorse-valley --size 64x36 -o first.png");
    sandbox.run(&format!("{video} --samples 1 --range ..1 -o plain"));
    assert!(sandbox.decode("plain/frame-000000.png") == sandbox.decode("first.png"));
    assert!(sandbox.expect(1, &format!("{video} --samples 1 -o whole")).contains("other --samples"));
}

#[test]
fn filtered_frames_are_as_clean_as_four_samples_in_every_colouring_and_split_alike() {
    for (name, flags) in [
        ("auto", "--from starfish --rotate 70"),
        ("classic", "--colouring classic --relief"),
        ("distance", "--colouring distance --rotate 30 --ease"),
    ] {
        let sandbox = Sandbox::new();
        let video = format!("animate seahorse-valley {flags} --size 96x54 --speed 2 --fps 30");
        sandbox.run(&format!("{video} --range 60..90 -o whole"));
        for index in [64, 71, 78, 85] {
            let frame = |folder: &str, samples: &str| {
                sandbox.run(&format!("{video} {samples} --range {index}..{} -o {folder}", index + 1));
                sandbox.decode(&format!("{folder}/frame-{index:06}.png")).into_flattened()
            };
            let (filtered, truth) = (frame("whole", ""), frame("truth", "--samples 32"));
            assert!(frame("part", "") == filtered, "{name}, frame {index}");
            let error = |picture: &[u8]| {
                picture.iter().zip(&truth).map(|(a, b)| f64::from(a.abs_diff(*b)).powi(2)).sum::<f64>()
            };
            let loss = 10.0 * (error(&filtered) / error(&frame("four", "--samples 4"))).log10();
            assert!(loss < 1.0, "{name}, frame {index}: {loss} dB");
        }
    }
}

#[test]
fn speed_sets_the_number_of_frames() {
    let sandbox = Sandbox::new();
    // That is four doublings from home.
    let video = "animate --center -0.75,0.1 --zoom 32.5 --device native --size 16x8 --fps 10";
    sandbox.run(&format!("{video} --speed 2 -o a.gif"));
    assert_eq!(sandbox.decode("a.gif").len(), 21 * 16 * 8);
    assert!(
        sandbox
            .expect(2, &format!("{video} --speed 2 --sweep iterations -o b.gif"))
            .contains("--speed needs")
    );
    assert!(sandbox.expect(2, "animate abyss --speed 0.001 -o b.gif").contains("the limit is a million"));
}

#[test]
fn channels_hold_floats_and_a_palette_file_is_kept_in_the_picture() {
    let sandbox = Sandbox::new();
    // The pixels are at -0.5 and at 4.5, which escapes in three steps and is 4.1 from the set.
    let numbers = |channel: &str| {
        sandbox.run(&format!("render --center 2,0 --zoom 0.8 --size 2x1 --channel {channel} -o a.npy"));
        let bytes = sandbox.read("a.npy");
        assert!(String::from_utf8_lossy(&bytes).contains("'<f4'"));
        [128, 132].map(|at| f32::from_le_bytes(*bytes[at..].first_chunk().unwrap()))
    };
    let (smooth, distance) = (numbers("smooth"), numbers("distance"));
    assert!(smooth[0] == 1000.0 && (3.1..4.0).contains(&smooth[1]), "{smooth:?}");
    assert!(distance[0] == 0.0 && (0.5..2.0).contains(&(5.0 * distance[1] / 4.1)), "{distance:?}");

    sandbox.write("red.map", "255 0 0\n40 0 0\n");
    sandbox.run("render starfish --size 64x36 --palette red.map --colouring distance --density 2 -o red.png");
    std::fs::remove_file(sandbox.path("red.map")).unwrap();
    sandbox.run("render red.png -o again.png");
    let pixels = sandbox.decode("again.png");
    assert!(pixels == sandbox.decode("red.png") && pixels.iter().all(|[_, green, _]| *green <= 3));
}

#[test]
fn a_gif_keeps_time() {
    let sandbox = Sandbox::new();
    sandbox.run("animate --device native --size 8x6 --frames 60 --sweep iterations -o a.gif");
    let bytes = sandbox.read("a.gif");
    let frames = gif::DecodeOptions::new().read_info(&bytes[..]).unwrap().into_iter();
    assert_eq!(frames.map(|frame| frame.unwrap().delay).sum::<u16>(), 200);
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
}

#[test]
fn a_damaged_cache_entry_is_rebuilt() {
    let sandbox = Sandbox::new().with_empty_cache();
    let cache = sandbox.path("cache");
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

#[test]
fn an_ffmpeg_without_libx264_still_writes_a_good_video_and_says_so() {
    let sandbox = Sandbox::new();
    let script = "#!/bin/sh\ncase \"$*\" in\n*-encoders*) /usr/bin/ffmpeg \"$@\" | grep -v 264;;\n*264*) exit 1;;\n*) exec /usr/bin/ffmpeg \"$@\";;\nesac\n";
    sandbox.write("script", script);
    assert!(sandbox.command("install", "-m 755 script ffmpeg").status().unwrap().success());
    let path = format!("{}:/usr/bin:/bin", sandbox.path("").display());
    let (sandbox, arguments) = (
        sandbox.with("PATH", &path),
        "seahorse-valley --size 640x360 --palette grey --samples 1 --device native",
    );
    assert!(sandbox.run(&format!("animate {arguments} --frames 60 -o a.mp4")).contains("no libx264"));
    sandbox.run(&format!("render {arguments} -o last.ppm"));
    let (video, last) = (sandbox.decode("a.mp4"), sandbox.decode("last.ppm"));
    let error: usize =
        video.iter().rev().zip(last.iter().rev()).map(|(a, b)| usize::from(a[1].abs_diff(b[1]))).sum();
    assert!(error < 3 * last.len(), "a mean error of {}", error / last.len());
}
