//! The benchmark's rows and files. Its speeds are not tested.

use crate::support::*;

fn rows(sandbox: &Sandbox, arguments: &str) -> Vec<serde_json::Value> {
    sandbox.run(&format!("bench --quick --json a.json --csv a.csv --svg a.svg --markdown a.md {arguments}"));
    let rows = sandbox.json("a.json")["rows"].as_array().unwrap().clone();
    assert_eq!(
        csv::Reader::from_reader(&sandbox.read("a.csv")[..]).records().map(Result::unwrap).count(),
        rows.len()
    );
    sandbox.run("compare a.json --markdown again.md --svg again.svg");
    let text = |name: &str| String::from_utf8(sandbox.read(name)).unwrap();
    assert_eq!([text("again.md"), text("again.svg")], [text("a.md"), text("a.svg")]);
    assert!(text("a.md").starts_with("# ") && !text("a.svg").contains("NaN"));
    rows
}

#[test]
fn every_path_is_measured_without_a_display() {
    let sandbox = Sandbox::new().with_layer("unlisted,external");
    let rows = rows(&sandbox, "--size 160x90");
    let report = String::from_utf8(sandbox.read("a.md")).unwrap();
    for part in
        ["- floor: ", "- heavy: ", "- nothing-shared: ", "- PATH-paired: ", "For throughput at 160x90"]
    {
        assert!(report.contains(part), "{part}\n{report}");
    }
    for (name, bytes, stage) in [
        ("interop", 0, "acquire"),
        ("interop-explicit", 0, "release"),
        ("external", 0, "release"),
        ("mapped", 0, "kernel"),
        ("shared-pbo", 0, "upload"),
        ("readback", 115_200, "download"),
        ("readback-pbo", 115_200, "kernel"),
        ("cpu-palette", 115_200, "colour"),
    ] {
        let row = rows.iter().find(|row| row["name"] == name && row["scene"] == "home").unwrap();
        assert!(
            row["status"] == "ok" && row["host_bytes"] == bytes && row["stages_ms"][stage].is_number(),
            "{row}"
        );
        let [low, median, high] =
            ["p50_low_ms", "p50_ms", "p50_high_ms"].map(|key| row[key].as_f64().unwrap());
        assert!(low <= median && median <= high, "{row}");
        assert_eq!(row["p99_ms"].is_number(), row["runs"].as_u64().unwrap() >= 100, "{row}");
    }
    for path in ["interop", "external", "mapped", "shared-pbo", "readback-pbo", "readback"] {
        let find = |name: &str| rows.iter().find(|row| row["name"] == name).unwrap();
        assert_eq!(find(path)["frames_in_flight"], 1);
        for row in ["pipelined", "paired"].map(|way| find(&format!("{path}-{way}"))) {
            assert!(row["frames_in_flight"] == 2 && row["host_bytes"] == find(path)["host_bytes"], "{row}");
        }
    }
    for (scene, name) in [
        ("floor", "nothing-shared"),
        ("floor", "gl-compute"),
        ("vertices", "external"),
        ("gl-to-cl", "interop"),
    ] {
        assert!(
            rows.iter().any(|row| row["scene"] == scene && row["name"] == name && row["status"] == "ok"),
            "{scene} {name}"
        );
    }
}

#[test]
fn what_cannot_run_is_a_row_with_a_reason() {
    for row in rows(&Sandbox::new().with_display().with_layer("error"), "--size 64x48 --size 65535x65535") {
        let runs = row["width"] == 64
            && !["interop", "external", "shared"]
                .iter()
                .any(|start| row["name"].as_str().unwrap().starts_with(start));
        assert_eq!(
            (row["status"] == "ok", row["reason"].is_null(), row["p50_ms"].is_number()),
            (runs, runs, runs),
            "{row}"
        );
    }
}

#[test]
fn a_full_run_gives_each_path_of_the_main_table_a_p99() {
    let sandbox = Sandbox::new();
    assert!(sandbox.run("bench --size 32x18 --kernel-ms 8 --json a.json").contains("p95 / p99 ms: stand-in"));
    let report = sandbox.json("a.json");
    for name in ["mapped", "readback", "readback-pbo", "cpu-palette"] {
        let row = report["rows"].as_array().unwrap().iter().find(|row| row["name"] == name).unwrap();
        assert!(row["p99_ms"].is_number(), "{row}");
    }
}

#[test]
fn latency_is_measured_for_every_path_and_says_that_its_pace_is_simulated() {
    let sandbox = Sandbox::new().with_layer("external,late");
    let rows = rows(&sandbox, "--suite latency --size 32x18 --refresh 200");
    assert_eq!(rows.len(), 6 * (5 + 3));
    for row in &rows {
        let is_paced = row["pace"] == "simulated" && row["refresh_hz"] == 200.0;
        assert!(row["status"] == "ok" && (is_paced || row["pace"] == "flat-out"), "{row}");
        assert_eq!(row["missed_frames"].is_number(), is_paced, "{row}");
        // Each further frame in flight holds an input back for a whole refresh.
        let least = if is_paced { 5.0 * (row["frames_in_flight"].as_f64().unwrap() - 1.0) } else { 0.0 };
        assert!(row["p50_ms"].as_f64().unwrap() > least, "{row}");
    }
    assert!(String::from_utf8(sandbox.read("a.md")).unwrap().contains("home, simulated 200 Hz"));
    assert!(sandbox.expect(2, "bench --refresh 60").contains("only --suite latency"));
}

#[test]
fn the_ladder_counts_only_steps_taken() {
    for row in rows(&Sandbox::new(), "--suite kernels --size 48x32") {
        assert_eq!(
            (&row["status"], row["iterations_per_second"].is_null()),
            (&"ok".into(), row["name"] == "tuned"),
            "{row}"
        );
    }
}

#[test]
fn a_location_name_stays_text() {
    let sandbox = Sandbox::new();
    sandbox.write("=<b>&.kfr", "Re: 0\nIm: 1\nZoom: 1e30");
    let names: Vec<_> =
        rows(&sandbox, "=<b>&.kfr --size 32x18").iter().map(|row| row["name"].clone()).collect();
    assert_eq!(names, ["reference", "table", "pixels", "total", "download"]);
    let [csv, svg] = ["a.csv", "a.svg"].map(|name| String::from_utf8(sandbox.read(name)).unwrap());
    assert!(csv.contains(",'=<b>&.kfr,") && svg.contains("=&lt;b&gt;&amp;.kfr"));
    assert!(String::from_utf8(sandbox.read("a.md")).unwrap().contains(r"| =\<b\>\&.kfr"));
}

#[test]
fn every_format_is_measured_on_every_path_that_can_carry_it() {
    let formats = "--format rgba16f --format rgba32f --format r32f";
    let rows =
        rows(&Sandbox::new().with_layer("external"), &format!("--size 40x30 --kernel-ms 0.1 {formats}"));
    for (format, bytes) in [("rgba16f", 8), ("rgba32f", 16), ("r32f", 4)] {
        let rows: Vec<_> = rows.iter().filter(|row| row["format"] == format).collect();
        let unavailable: Vec<_> =
            rows.iter().filter(|row| row["status"] != "ok").map(|row| &row["name"]).collect();
        assert_eq!((rows.len(), unavailable), (21, vec![&"cpu-palette".into()]), "{format}");
        assert!(
            rows.iter().any(|row| row["name"] == "readback-pbo" && row["host_bytes"] == 2 * 1200 * bytes)
        );
    }
}

#[test]
fn a_users_kernel_gets_fits_and_advice_and_a_broken_one_an_error() {
    let sandbox = Sandbox::new().with_layer("good");
    let sizes = "--size 64x36 --size 128x72 --size 256x144";
    let rows = rows(&sandbox, &format!("{sizes} --kernel {ROOT}/kernels/gallery/integer.cl"));
    assert!(rows.iter().all(|row| row["scene"] == "kernel"
        && (row["status"] == "ok") != row["name"].as_str().unwrap().starts_with("external")));
    let report = sandbox.json("a.json");
    assert!(report["quick"] == true && report["date"].as_str().unwrap().len() == 10);
    assert!(report["advice"].as_str().unwrap().starts_with("For kernel, rgba8: "), "{}", report["advice"]);
    assert_eq!(
        (report["fits"].as_array().unwrap().len(), &report["fits"][0]["held_out"]),
        (6, &"128x72".into())
    );
    sandbox.write("k.cl", "oops");
    assert!(sandbox.expect(1, "bench --kernel k.cl").contains("k.cl:1:"));
    sandbox.expect(2, "bench --suite kernels --kernel-ms 1");
}

#[test]
fn runs_are_compared_with_those_of_the_first_release() {
    let sandbox = Sandbox::new();
    rows(&sandbox, "--size 64x36 --kernel-ms 0.1");
    let old = format!("{ROOT}/tests/data/bench-first-release.json");
    let table = sandbox.run(&format!("compare {old} a.json --markdown both.md --svg both.svg"));
    assert!(table.contains("NVIDIA H200") && table.contains("64x36, mapped"), "{table}");
    let [markdown, svg] = ["both.md", "both.svg"].map(|name| String::from_utf8(sandbox.read(name)).unwrap());
    assert!(
        markdown.contains("| 1920x1080, interop | 0.728 |") && svg.contains("bench-first-release: home"),
        "{markdown}"
    );
    assert!(sandbox.expect(1, "compare a.csv").contains("a.csv is not a file from `cardioid bench --json`"));
}

#[test]
fn two_locations_with_one_file_name_are_both_reported() {
    let sandbox = Sandbox::new();
    for (folder, zoom) in [("a", "1e20"), ("b", "1e30")] {
        std::fs::create_dir(sandbox.path(folder)).unwrap();
        sandbox.write(&format!("{folder}/x.kfr"), format!("Re: 0\nIm: 1\nZoom: {zoom}\nIterations: 200"));
    }
    let summary = sandbox.run("bench --quick --size 16x9 --json run.json a/x.kfr b/x.kfr");
    assert!(summary.contains("x.kfr (1)") && summary.contains("x.kfr (2)"), "{summary}");

    let run = String::from_utf8(sandbox.read("run.json")).unwrap();
    sandbox.write("old.json", run.replace("x.kfr (1)", "x.kfr").replace("x.kfr (2)", "x.kfr"));
    assert_eq!(sandbox.run("compare old.json old.json").matches("Median ms: x.kfr").count(), 2);
    assert_eq!(sandbox.run("compare old.json").matches("\nx.kfr").count(), 2);
}

#[test]
fn a_saved_run_with_odd_numbers_gives_a_sound_chart_or_an_error() {
    let sandbox = Sandbox::new();
    let run = std::fs::read(format!("{ROOT}/tests/data/bench-first-release.json")).unwrap();
    for (key, value, is_sound) in [("p50_ms", 0, true), ("p50_ms", -1, false), ("width", 0, false)] {
        for suite in ["paths", "deep"] {
            let mut run: serde_json::Value = serde_json::from_slice(&run).unwrap();
            for row in run["rows"].as_array_mut().unwrap() {
                (row[key], row["suite"]) = (value.into(), suite.into());
            }
            sandbox.write("odd.json", run.to_string());
            for files in ["odd.json", "odd.json odd.json"] {
                let output = sandbox.expect((!is_sound).into(), &format!("compare {files} --svg a.svg"));
                let chart = String::from_utf8(sandbox.read("a.svg")).unwrap();
                assert!(!chart.contains("NaN") && !chart.contains("inf\""), "{key} {suite}");
                assert_eq!(output.contains("no run can give"), !is_sound);
            }
        }
    }
}
