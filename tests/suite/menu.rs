//! The side panel and the search for a minibrot, in a real window of 800x720.

use crate::support::*;

fn stored(sandbox: &Sandbox, name: &str) -> String {
    String::from_utf8(sandbox.read(&format!("data/cardioid/{name}.f3.toml"))).unwrap()
}

#[test]
fn the_mouse_finds_turns_recolours_names_and_saves() {
    let sandbox = Sandbox::new().with_display().with_labels();
    let window = sandbox.open("--center -1.76,0 --zoom 20 --size 800x720 --samples 1");
    window.rests();
    window.click(&["Menu", "Find a minibrot"]).wait_for("minibrot of period 3").rests();
    window.click_beside("Rotation", [130.0, 27.0]).click(&["Colour", "ember", "Relief"]);
    // A click on the bar adds a stop, between the fourth and the fifth.
    window.click_beside("Drag a stop", [-16.0, -58.0]).click(&["Places", "A name"]);
    // As shortcuts, these letters would quit, save, go home and change the palette.
    window.send("type qsrp").rests().click(&["Add this view", "Files", "Window", "Save"]);
    window.quit();

    let place = stored(&sandbox, "bookmarks/qsrp");
    for part in ["real = \"-1.754877666", "#96202e #ea5f22 #f", "0.25 0.375 0.4", "relief = true"] {
        assert!(place.contains(part) && !place.contains("rotate = 0.0"), "{place}");
    }
    assert_eq!(place, stored(&sandbox, "last-view"));
    assert_eq!(sandbox.files(), ["cardioid.png", "data", "log"]);
    sandbox.run("render cardioid.png -o reopened.png");
    sandbox.run("render qsrp --samples 4 -o named.png");
    for name in ["reopened.png", "named.png"] {
        assert!(sandbox.decode(name) == sandbox.decode("cardioid.png"), "{name}");
    }
}

#[test]
fn the_files_tab_previews_a_video_makes_it_and_cancels_another() {
    let sandbox = Sandbox::new().with_display().with_labels();
    sandbox.write("cardioid.mp4", "mine");
    let window = sandbox.open("--center -1.76,0 --zoom 20 --size 800x720 --samples 1");
    window.rests();
    window.click(&["Menu", "Files", "Make a video", "360p", "Preview", "Make the video"]);
    until("the video", || sandbox.path("cardioid-002.mp4").exists().then_some(()));
    window.rests().click_beside("720p", [105.0, 0.0]);
    window.point_at(window.find("Make the video")).send("click 1");
    let has_part = || sandbox.files().iter().any(|name| name.ends_with(".part"));
    until("the second video to begin", || has_part().then_some(()));
    let [x, y] = until("its card", || window.has("Cancel").then(|| window.find("Cancel")));
    window.send(&format!("mousemove --window W {x:.0} {y:.0}"));
    until("the cancel", || {
        window.send("sleep 0.5 click 1");
        (!has_part()).then_some(())
    });
    window.quit();
    assert_eq!(sandbox.files(), ["cardioid-002.mp4", "cardioid.mp4", "data", "log"]);
    assert_eq!(
        (sandbox.read("cardioid.mp4"), sandbox.decode("cardioid-002.mp4").len()),
        (b"mine".into(), 240 * 640 * 360)
    );
}

#[test]
fn places_are_typed_renamed_and_deleted_and_none_is_replaced() {
    let sandbox = Sandbox::new().with_display().with_labels();
    let window = sandbox.open("--size 800x720 --samples 1");
    window.rests().send("key m e").rests();
    window.click(&["-0.75 + 0.1i"]);
    window.send("type 0.28,0.01,zoom=50").rests().send("key Return").rests().send("key m b").rests();
    let [rename, delete] = ["Rename", "Delete"].map(|label| window.find(label));
    window.click_at(rename);
    for name in ["bookmark-002", "../escaped", "whole"] {
        window
            .click_at(rename)
            .send("key ctrl+a")
            .rests()
            .send(&format!("type {name}"))
            .rests()
            .send("key Return")
            .rests();
        assert!(window.has(name), "a refused name stays in its field");
    }
    window.wait_for("already a place called").wait_for("A name cannot");
    assert!(stored(&sandbox, "bookmarks/whole").contains("real = \"-0.75\""));
    assert!(stored(&sandbox, "bookmarks/bookmark-002").contains("real = \"0.28\""));

    let count = || sandbox.path("data/cardioid/bookmarks").read_dir().unwrap().count();
    window.click_at(delete).click_at(delete);
    assert_eq!(count(), 2);
    window.click_at(delete).click_at(rename);
    assert_eq!(count(), 1);
    window.quit();
}

#[test]
fn a_key_finds_a_minibrot_and_stops_half_way() {
    let sandbox = Sandbox::new().with_display();
    let window = sandbox.open("--center 0,1 --zoom 1e8 --size 160x120 --samples 1 --stats stats.json");
    window.rests().send("mousemove --window W 80 60 key d").wait_for("found a minibrot").rests();
    window.send("key 1").rests().send("key Escape").rests();
    let log = window.quit();
    let depth: f64 = log.split_once("zoom of 1e").unwrap().1.lines().next().unwrap().parse().unwrap();
    let zoom: f64 = sandbox.json("stats.json")["view"]["zoom"].as_str().unwrap().parse().unwrap();
    assert!(depth > 14.0 && (zoom.log10() - (8.0 + depth) / 2.0).abs() < 0.1, "{zoom:e}, {depth}");

    let window = sandbox.open("--center 0,0.1 --zoom 1000 --size 160x120 --samples 1");
    window.rests().send("key d").wait_for("No minibrot was found");
    window.quit();
}
