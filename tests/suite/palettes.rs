//! Making and keeping colours in the window.

use crate::support::*;

fn last_view(sandbox: &Sandbox) -> String {
    String::from_utf8(sandbox.read("data/cardioid/last-view.f3.toml")).unwrap()
}

#[test]
fn the_mouse_makes_undoes_redoes_names_and_reuses_a_palette() {
    let sandbox = Sandbox::new().with_display().with_labels();
    let arguments = "period-three --size 800x720 --samples 1 --device native";
    let window = sandbox.open(arguments);
    let picture = || -> Vec<[u8; 3]> {
        window.pixels().chunks(800).skip(100).take(400).flat_map(|row| row[..400].to_vec()).collect()
    };
    window.rests().click(&["Menu", "Colour", "Random"]);
    let random = picture();
    // The middle one of eight stops is dragged to the right, in two moves.
    let [x, y] = window.find("Drag a stop");
    window
        .point_at([x, y - 32.0])
        .send("mousedown 1")
        .rests()
        .point_at([x + 14.0, y - 32.0])
        .point_at([x + 25.0, y - 32.0]);
    window.send("mouseup 1").rests();
    let dragged = picture();
    assert!(dragged != random);
    window.click(&["Undo"]);
    assert!(picture() == random, "one Undo takes back the whole drag");
    window.click(&["Redo", "ocean", "Undo"]);
    assert!(picture() == dragged);
    window.click(&["Keep palette", "Export .map"]);
    window.quit();
    let kept = last_view(&sandbox);
    assert!(kept.contains("gradient_positions = \"0 0.125 0.25 0.375 0.5"), "{kept}");

    let window = sandbox.open(arguments);
    window.rests().click(&["Menu", "Colour", "mine-1"]);
    window
        .click(&["mine-2"])
        .send("type ocean")
        .rests()
        .click(&["Keep palette"])
        .wait_for("already a palette");
    assert_eq!(
        window.layout().iter().filter(|item| item.text == "ocean").count(),
        2,
        "the name stays in its field"
    );
    window.quit();
    assert_eq!(last_view(&sandbox), kept);

    for (palette, file) in [("mine-1", "named.ppm"), ("mine-1.map", "exported.ppm")] {
        sandbox.run(&format!("render period-three --size 80x60 --palette {palette} -o {file}"));
    }
    let pairs = sandbox
        .decode("named.ppm")
        .into_flattened()
        .into_iter()
        .zip(sandbox.decode("exported.ppm").into_flattened());
    assert!(pairs.map(|(a, b)| a.abs_diff(b)).max() < Some(8));
}

#[test]
fn a_kfrs_colours_are_one_click_away_and_nan_is_no_number() {
    let sandbox = Sandbox::new().with_display().with_labels();
    sandbox.write(
        "a.kfr",
        "Re: -1.76\nIm: 0\nZoom: 20\nColors: 1,2,3,250,250,250,\nColorMethod: 7\nIterDiv: 0.01",
    );
    let window = sandbox.open("a.kfr --size 800x720 --samples 1 --device native");
    window.rests().click(&["Use them", "Menu", "Colour"]).click_beside("Density", [-55.0, 0.0]);
    window.send("type nan").rests().send("key Return").rests();
    window.quit();
    let kept = last_view(&sandbox);
    assert!(kept.contains("gradient_curve = \"nearness-log\"") && kept.contains("density = 1.0"), "{kept}");
}

#[test]
fn cycling_changes_the_colours_and_iterates_nothing() {
    let sandbox = Sandbox::new().with_display();
    let window = sandbox.open("seahorse-valley --size 320x200 --samples 1 --trace trace.json");
    let before = window.rests().send("key i").rests().pixels();
    window.send("key y");
    let other = until("other colours", || Some(window.pixels()).filter(|pixels| *pixels != before));
    until("yet other colours", || (window.pixels() != other).then_some(()));
    window.send("sleep 0.5");
    let log = window.quit();
    let began: f64 =
        log.split_once("] pressed Y").unwrap().0.rsplit('[').next().unwrap().trim().parse().unwrap();
    let trace = sandbox.json("trace.json");
    let later = trace["traceEvents"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|event| event["tid"] == 2 && event["ts"].as_f64() > Some(1e6 * began));
    let names: Vec<&str> = later.map(|event| event["name"].as_str().unwrap()).collect();
    assert!(
        names.len() > 2 && !names.iter().any(|name| *name == "iterate" || name.starts_with("whole")),
        "{names:?}"
    );
}
