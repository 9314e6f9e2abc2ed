//! The real window, driven by real events, sharing through the test layer.

use crate::support::*;

fn sandbox() -> Sandbox {
    Sandbox::new().with_display().with_layer("good")
}

/// The centre and the zoom.
fn view_of(stats: &serde_json::Value) -> [f64; 3] {
    ["re", "im", "zoom"].map(|key| stats["view"][key].as_str().unwrap().parse().unwrap())
}

#[test]
fn wheel_drag_keys_and_resize_move_the_view() {
    let sandbox = sandbox();
    let window = sandbox
        .open("--size 640x480 --samples 1 --stats stats.json --screenshot shown.png --trace trace.json");
    window.rests().send("mousemove --window W 500 100 click --repeat 4 --delay 20 4 click 5").rests();
    window
        .send("mousedown 1 mousemove --window W 470 140 mouseup 1 key plus plus minus windowsize W 1 1")
        .rests();
    window.send("windowunmap --sync W windowsize W 601 333 windowmap --sync W windowfocus --sync W").rests();
    assert_eq!(layer_count(&window.quit(), "leaks"), 0);

    // Three notches in at 180 right of and 140 above the middle, then a drag.
    let (home, zoom) = (128.0 / 63.0, 128.0 / 63.0 * 1.25_f64.powi(3));
    let [before, after] = [home, zoom].map(|zoom| 4.0 / zoom / 480.0);
    let expected =
        [-0.75 + 180.0 * (before - after) + 30.0 * after, 140.0 * (before - after) + 40.0 * after, zoom];
    let stats = sandbox.json("stats.json");
    assert!(view_of(&stats).iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-10), "{stats}");
    assert_eq!(
        (&stats["view"]["iterations"], &stats["width"], &stats["path"], &stats["host_pixel_bytes"]),
        (&2000.into(), &601.into(), &"interop".into(), &0.into())
    );

    sandbox.run("render shown.png -o fresh.png");
    assert!(sandbox.decode("shown.png") == sandbox.decode("fresh.png"));
    let trace = sandbox.json("trace.json");
    for (thread, name) in [(1, "frame"), (2, "acquire"), (2, "whole_image"), (3, "draw")] {
        assert!(
            trace["traceEvents"]
                .as_array()
                .unwrap()
                .iter()
                .any(|event| event["tid"] == thread && event["name"] == name),
            "{name}"
        );
    }
}

#[test]
fn every_path_shows_the_same_picture() {
    let sandbox = Sandbox::new().with_display().with_layer("external");
    sandbox.run("render --size 700x400 --palette polynomial -o expected.ppm");
    // Each run ends on a different path, and its figures show that the frame really went that way.
    for (tabs, (path, copies)) in [
        ("interop", false),
        ("external", false),
        ("mapped", false),
        ("shared-pbo", false),
        ("readback", true),
        ("readback-pbo", true),
        ("cpu-palette", true),
    ]
    .into_iter()
    .enumerate()
    {
        let window = sandbox.open(
            "--size 700x400 --palette polynomial --samples 1 --stats stats.json --screenshot shown.ppm",
        );
        window.rests().send(&format!("key i {}", "Tab ".repeat(tabs))).rests();
        until("the message to go", || window.shows(&sandbox.decode("expected.ppm"), 700).then_some(()));
        window.quit();
        let stats = sandbox.json("stats.json");
        assert_eq!((&stats["path"], stats["host_pixel_bytes"] != 0), (&path.into(), copies));
        assert!(sandbox.read("shown.ppm") == sandbox.read("expected.ppm"), "{path}");
    }
}

#[test]
fn an_unchanged_view_launches_nothing() {
    let sandbox = Sandbox::new().with_display().with_layer("talkative");
    let window = sandbox.open("--size 320x240 --samples 1");
    let launches_after = |events: &str| window.send(events).rests().log().matches("layer: a launch").count();
    let at_first = launches_after("sleep 0");
    assert_eq!(launches_after("key h h i mousemove --window W 10 10"), at_first);
    assert!(launches_after("key Right") > at_first);
    window.quit();
}

#[test]
fn pictures_bookmarks_and_the_clipboard_keep_the_view() {
    let sandbox = sandbox();
    sandbox.write("cardioid-001.png", "mine");
    let window = sandbox.open("seahorse-valley --size 640x480 --samples 1 --stats stats.json");
    window.rests().send("key s m ctrl+c r").rests().send("key ctrl+v").rests();
    window.quit();
    assert_eq!(sandbox.read("cardioid-001.png"), b"mine");
    sandbox.run("render seahorse-valley --size 640x480 -o expected.npy");
    for name in ["cardioid-002.png", "data/cardioid/bookmarks/bookmark-001.f3.toml"] {
        sandbox.run(&format!("render {name} -o reopened.npy"));
        assert!(sandbox.read("reopened.npy") == sandbox.read("expected.npy"), "{name}");
    }
    assert_eq!(view_of(&sandbox.json("stats.json")), [-0.7453, 0.1127, 450.0]);
}

#[test]
fn a_hidpi_window_has_every_pixel_and_fits_the_screen() {
    for (factor, width) in [("1.05", 1344), ("2", 1400)] {
        let sandbox = sandbox().with("WINIT_X11_SCALE_FACTOR", factor);
        sandbox.run("--exit-after 0 --device native --stats stats.json");
        assert_eq!(sandbox.json("stats.json")["computed_frames"], 1, "the clock starts at the first picture");
        assert_eq!(sandbox.json("stats.json")["width"], width);
    }
}

#[test]
fn a_storm_of_resizes_path_switches_and_reloads_leaks_nothing() {
    let kernel = std::fs::read(format!("{ROOT}/kernels/gallery/integer.cl")).unwrap();
    for arguments in ["starfish", "--kernel k.cl"] {
        let sandbox = Sandbox::new().with_display().with_layer("external");
        sandbox.write("k.cl", &kernel);
        let window = sandbox.open(&format!("{arguments} --size 96x64 --stats stats.json"));
        // A CPU driver compiles a user's kernel again for each new size, so they repeat.
        let sizes = ["1 1", "97 65", "33 1", "128 128"];
        for round in 0..25 {
            let resizes = sizes.map(|size| format!("windowsize W {size} key Tab sleep 0.03")).join(" ");
            window.send(&resizes).send("windowunmap --sync W windowmap --sync W windowfocus --sync W");
            if round % 5 == 0 {
                sandbox.write("k.cl", &kernel);
            }
        }
        window.rests();
        let log = window.quit();
        assert!(log.matches("pressed Tab").count() >= 50, "the storm did not arrive: {log}");
        assert!(layer_count(&log, "leaks") == 0 && layer_count(&log, "peak_objects") < 80, "{log}");
    }
}

#[test]
fn the_plot_goes_on_after_its_keys_in_any_order() {
    let sandbox = sandbox();
    let window = sandbox.open("--size 700x500 --samples 1");
    const KERNEL: [u8; 3] = [60, 200, 150];
    window.rests().send("key g c Tab");
    // The second path's column is the second of six.
    let has_bars = |pixels: &[[u8; 3]]| {
        pixels
            .chunks(700)
            .skip(300)
            .any(|row| row[140..230].iter().filter(|pixel| **pixel == KERNEL).count() > 30)
    };
    until("bars for the second path", || has_bars(&window.pixels()).then_some(()));
    window.send("key c g").rests();
    window.quit();
}
