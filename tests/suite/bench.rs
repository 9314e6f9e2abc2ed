//! The benchmark's rows and files. Its speeds are not tested.

use crate::support::*;

fn rows(sandbox: &Sandbox, arguments: &str) -> Vec<serde_json::Value> {
    sandbox.run(&format!("bench --quick --json a.json --csv a.csv --svg a.svg {arguments}"));
    let rows = sandbox.json("a.json")["rows"].as_array().unwrap().clone();
    assert_eq!(
        csv::Reader::from_reader(&sandbox.read("a.csv")[..]).records().map(Result::unwrap).count(),
        rows.len()
    );
    rows
}

#[test]
fn every_path_is_measured_without_a_display() {
    let rows = rows(&Sandbox::new().with_layer("unlisted,external"), "--size 160x90");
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
        assert!(row["p50_ms"].as_f64() <= row["p99_ms"].as_f64());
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
}
