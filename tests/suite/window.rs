//! The real window, driven by real events, sharing through the test layer.

use cardioid::fractal::View;

use crate::support::*;

fn sandbox() -> Sandbox {
    Sandbox::new().with_display().with_layer("good")
}

fn view_of(stats: &serde_json::Value) -> View {
    let part = |key: &str| stats["view"][key].as_str().unwrap();
    scene(part("re"), part("im"), part("zoom"), stats["view"]["iterations"].as_u64().unwrap() as u32, [1, 1])
        .view
}

#[test]
fn wheel_drag_keys_and_resize_move_the_view() {
    let sandbox = sandbox();
    let window = sandbox
        .open("--size 640x480 --samples 1 --stats stats.json --screenshot shown.png --trace trace.json");
    window.sleeps().send("mousemove --window W 500 100 click --repeat 4 --delay 20 4 click 5").sleeps();
    window
        .send("mousedown 1 mousemove --window W 470 140 mouseup 1 key plus plus minus windowsize W 1 1")
        .sleeps();
    window.send("windowunmap --sync W windowsize W 601 333 windowmap --sync W windowfocus --sync W").sleeps();
    assert_eq!(layer_count(&window.quit(), "leaks"), 0);

    let mut expected = View { iterations: Some(2000), ..View::home() };
    expected.zoom_at(View::scaled_zoom(&expected.zoom, 1.25_f64.powi(3)), [500.0, 100.0], [640, 480]);
    expected.pan([30.0, -40.0], [640, 480]);
    let stats = sandbox.json("stats.json");
    let view = view_of(&stats);
    let moved = cardioid::fractal::Grid::new(&view, [640, 480]).steps_from(&expected.centre);
    assert!(
        moved[0].hypot(moved[1]) < 1e-6 && (view.zoom.log10() - expected.zoom.log10()).abs() < 1e-12,
        "{view:?}"
    );
    assert_eq!(
        (view.limit(), &stats["width"], &stats["path"], &stats["host_pixel_bytes"]),
        (2000, &601.into(), &"interop".into(), &0.into())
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
    let sandbox = sandbox();
    let window = sandbox.open("--size 700x400 --palette polynomial --samples 1");
    let first = window.sleeps().send("key i").sleeps().pixels();
    // The top rows show the path's name for a moment.
    let lower = |pixels: &[[u8; 3]]| pixels[700 * 70..].to_vec();
    for _ in 0..5 {
        assert!(lower(&window.send("key Tab").sleeps().pixels()) == lower(&first));
    }
    window.quit();
    sandbox.run("render --size 700x400 --palette polynomial -o expected.ppm");
    assert!(first == sandbox.decode("expected.ppm"));
}

#[test]
fn an_unchanged_view_launches_nothing() {
    let sandbox = sandbox();
    let launches = |events: &str| {
        let window = sandbox.open("--size 320x240 --samples 1");
        window.sleeps().send(events).sleeps();
        layer_count(&window.quit(), "launches")
    };
    launches("key h"); // Fills the caches.
    assert_eq!(launches("key h h i mousemove --window W 10 10"), launches("sleep 0"));
}

#[test]
fn pictures_bookmarks_and_the_clipboard_keep_the_view() {
    let sandbox = sandbox();
    sandbox.write("cardioid-001.png", "mine");
    let window = sandbox.open("seahorse-valley --size 640x480 --samples 1 --stats stats.json");
    window.sleeps().send("key s m ctrl+c r").sleeps().send("key ctrl+v").sleeps();
    window.quit();
    assert_eq!(sandbox.read("cardioid-001.png"), b"mine");
    let place = cardioid::fractal::Place::named("seahorse-valley").unwrap().view;
    for name in ["cardioid-002.png", "data/cardioid/bookmarks/bookmark-001.f3.toml"] {
        assert_eq!(cardioid::files::Location::open(&sandbox.path(name)).unwrap().view, place);
    }
    assert_eq!(view_of(&sandbox.json("stats.json")).centre, place.centre);
}

#[test]
fn a_hidpi_window_has_every_pixel() {
    let sandbox = sandbox().with("WINIT_X11_SCALE_FACTOR", "1.5");
    sandbox.run("--exit-after 0 --device native --stats stats.json");
    assert_eq!(sandbox.json("stats.json")["computed_frames"], 1, "the clock starts at the first picture");
    assert_eq!(sandbox.json("stats.json")["width"], 1920);
}

#[test]
fn a_storm_of_resizes_path_switches_and_reloads_leaks_nothing() {
    let kernel = std::fs::read(format!("{ROOT}/kernels/gallery/integer.cl")).unwrap();
    for arguments in ["starfish", "--kernel k.cl"] {
        let sandbox = sandbox();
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
        window.sleeps();
        let log = window.quit();
        assert!(layer_count(&log, "leaks") == 0 && layer_count(&log, "peak_objects") < 80, "{log}");
    }
}
