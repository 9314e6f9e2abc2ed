//! The inset, and Julia sets and powers in files.

use crate::support::*;

#[test]
fn the_mouse_goes_from_a_deep_place_to_its_julia_set_and_back() {
    let sandbox = Sandbox::new().with_display().with_labels().with_layer("good");
    let window = sandbox.open("--center 0,1 --zoom 1e40 --size 700x400 --samples 1 --stats stats.json");
    window.rests().click(&["Menu", "Show the cursor's", "Close"]);
    let inset = |position: [f32; 2]| -> Vec<[u8; 3]> {
        window
            .point_at(position)
            .pixels()
            .chunks(700)
            .skip(280)
            .take(60)
            .flat_map(|row| row[540..680].to_vec())
            .collect()
    };
    assert!(inset([150.0, 90.0]) != inset([300.0, 200.0]), "the inset follows the cursor");
    window.click_at([300.0, 200.0]).send("key s").rests();
    window.click(&["inset"]).send("key s").rests();
    assert_eq!(layer_count(&window.quit(), "leaks"), 0);
    let stats = sandbox.json("stats.json");
    assert_eq!(
        (&stats["view"]["zoom"], &stats["view"]["im"], &stats["host_pixel_bytes"]),
        (&"1e40".into(), &"1".into(), &0.into())
    );

    // The cursor was 50 pixels left of the centre, and a pixel is 1e-42 wide.
    let julia = String::from_utf8_lossy(&sandbox.read("cardioid-001.png")).into_owned();
    assert!(
        julia.contains("julia_real = \"-5e-41\"") && julia.contains("zoom = \"1.4e20\""),
        "{}",
        &julia[..600]
    );
    for name in ["cardioid-001.png", "cardioid-002.png"] {
        sandbox.run(&format!("render {name} -o again.png"));
        assert!(agreement(&sandbox.decode("again.png"), &sandbox.decode(name)) > 0.99, "{name}");
    }
    assert!(sandbox.expect(1, "find cardioid-001.png").contains("no minibrots"));
}

#[test]
fn the_inset_and_the_picture_share_an_acquire_on_every_path() {
    let sandbox = Sandbox::new().with_display().with_labels().with_layer("external");
    let mut pictures = Vec::new();
    for path in ["interop", "external", "mapped", "shared-pbo", "readback", "readback-pbo"] {
        let window =
            sandbox.open(&format!("--size 400x300 --samples 1 --zoom 2 --path {path} --trace trace.json"));
        window.rests().send("key i j").rests().point_at([200.0, 100.0]).send("key p p").rests();
        until("the message to go", || (!window.has("messages")).then_some(()));
        pictures.push(window.pixels());
        window.quit();
        assert!(pictures[0] == pictures[pictures.len() - 1], "{path}");
        if path == "interop" {
            let trace = sandbox.json("trace.json");
            let starts = |thread: u32, name: &str| -> Vec<f64> {
                let events = trace["traceEvents"].as_array().unwrap().iter();
                events
                    .filter(|event| event["tid"] == thread && event["name"] == name)
                    .map(|event| event["ts"].as_f64().unwrap())
                    .collect()
            };
            let acquires = starts(2, "acquire");
            assert!(acquires.len() >= 3, "{acquires:?}");
            for frame in starts(1, "frame").windows(2).skip(1) {
                assert!(acquires.iter().filter(|&&at| (frame[0]..frame[1]).contains(&at)).count() <= 1);
            }
        }
    }
}

#[test]
fn formulas_reach_videos_and_bad_ones_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.run("animate --power 3 --julia -0.5399,0.3333 --size 64x36 --frames 4 --samples 1 -o frames");
    sandbox.run("render --power 3 --julia -0.5399,0.3333 --size 64x36 -o home.png");
    assert!(sandbox.decode("frames/frame-000000.png") == sandbox.decode("home.png"));
    assert!(
        sandbox
            .expect(1, "animate --power 3 --size 64x36 --frames 4 --samples 1 -o frames")
            .contains("another")
    );
    sandbox.run("animate julia-mandala --zoom 1e12 --iterations 5000 --size 64x36 --frames 6 -o deep");
    assert!(
        sandbox.decode("deep/frame-000005.png").iter().collect::<std::collections::HashSet<_>>().len() > 50
    );
    for (flags, cause) in [
        ("--power 9", "2..=8"),
        ("--julia 5,0", "within 4"),
        ("--julia 3,3 --escape-radius 4", "at least 4.243"),
        ("--power 8 --escape-radius 1e6", "at most 46340"),
    ] {
        assert!(sandbox.expect(2, &format!("render {flags} -o a.png")).contains(cause), "{flags}");
    }
}
