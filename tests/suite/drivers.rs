//! Faulty and missing drivers: each ends in a working viewer and a true message.

use crate::paths::{falls_back, view};
use crate::support::*;

#[test]
fn a_device_that_fails_at_the_start_gives_way_to_the_cpu() {
    let sandbox = Sandbox::new().with_display().with_layer("error,own-memory,no-reads");
    let log = sandbox.run("--size 64x48 --exit-after 0 --stats stats.json");
    assert!(log.contains("OpenCL failed") && sandbox.json("stats.json")["path"] == "native", "{log}");
}

#[test]
fn a_render_whose_finished_pixels_cannot_be_read_moves_to_the_cpu() {
    let sandbox = Sandbox::new().with_layer("no-large-reads");
    assert!(sandbox.run("render --size 640x480 -o moved.ppm").contains("rendering on the CPU, because"));
    sandbox.run("render --size 640x480 --device native -o native.ppm");
    assert!(sandbox.read("moved.ppm") == sandbox.read("native.ppm"));
}

#[test]
fn without_opencl_it_renders_on_the_cpu() {
    let sandbox = Sandbox::new().with_display();
    let empty = sandbox.path("vendors");
    std::fs::create_dir(&empty).unwrap();
    let sandbox = sandbox.with("OCL_ICD_VENDORS", empty.to_str().unwrap());
    falls_back(&sandbox, "native", "pocl-opencl-icd");
    let report: serde_json::Value =
        serde_json::from_slice(&sandbox.command(PROGRAM, "doctor --json").output().unwrap().stdout).unwrap();
    assert!(report["sharing"] == false && report["fix"].as_str().unwrap().contains("Install"));
}

/// Intel's CPU runtime from conda needs its own libstdc++, which Mesa's OpenGL would displace.
#[test]
fn the_doctor_and_its_trials_load_opencl_before_opengl() {
    let sandbox = Sandbox::new().with_display().with("LD_DEBUG", "files").with("LD_DEBUG_OUTPUT", "loads");
    sandbox.run("doctor");
    let order = |name: &String| {
        let log = String::from_utf8_lossy(&sandbox.read(name)).into_owned();
        log.find("libpocl").zip(log.find("libGLX"))
    };
    let orders: Vec<_> =
        sandbox.files().iter().filter(|name| name.starts_with("loads")).filter_map(order).collect();
    assert!(orders.len() >= 4 && orders.iter().all(|(opencl, opengl)| opencl < opengl), "{orders:?}");
}

#[test]
fn a_failing_device_keeps_the_location() {
    falls_back(&Sandbox::new().with_display().with_layer("small-memory"), "native", "out of memory");
    let sandbox = Sandbox::new().with_display().with_layer("lost");
    falls_back(&sandbox, "native", "was lost");
    let log = sandbox.expect(1, "--path interop --tour --size 64x48");
    assert!(log.contains("was lost") && log.contains("You were at --center"), "{log}");
    sandbox.run("render data/cardioid/bookmarks/recovered-001.f3.toml --device native -o a.png");
}

#[test]
fn a_device_without_fp64_still_goes_deep() {
    let sandbox = Sandbox::new().with_layer("no-fp64");
    sandbox.run("render dendrite --size 48x27 -o single.ppm");
    sandbox.run("render dendrite --size 48x27 --device native -o double.ppm");
    assert!(agreement(&sandbox.decode("single.ppm"), &sandbox.decode("double.ppm")) > 0.9);
    assert!(sandbox.expect(1, "render --precision f64 -o a.png").contains("double precision"));
}

#[test]
fn options_that_need_opencl_are_bad_arguments_with_the_native_device() {
    let (sandbox, kernel) =
        (Sandbox::new().with_display(), format!("--kernel {ROOT}/kernels/gallery/julia.cl"));
    for arguments in ["--path readback", &kernel, &format!("render {kernel} -o a.png")] {
        assert!(sandbox.expect(2, &format!("{arguments} --device native")).contains("needs OpenCL"));
    }
}

/// The counts of a small picture, and what was logged.
fn counts(sandbox: &Sandbox, arguments: &str) -> (Vec<[u8; 4]>, String) {
    let log = sandbox.run(&format!("render {arguments} --size 64x36 -o counts.npy"));
    (sandbox.read("counts.npy")[128..].as_chunks().0.to_vec(), log)
}

#[test]
fn rusticl_gives_the_right_counts_with_mad_and_the_hosts_clock() {
    let sandbox = Sandbox::new().with_mesa();
    // The last takes more steps than llvmpipe lets one launch loop for.
    for view in ["--zoom 2", "dendrite", "starfish", "--center -0.75,0.00001 --zoom 1e11 --iterations 400000"]
    {
        let (found, log) = counts(&sandbox, &format!("{view} --device rusticl"));
        let (right, _) = counts(&sandbox, &format!("{view} --device native"));
        assert!(agreement(&found, &right) > 0.95, "{view}: {}", agreement(&found, &right));
        assert!(log.contains("fused: false, honest_events: false"), "{log}");
    }
    assert!(counts(&sandbox, "--device portable").1.contains("fused: true, honest_events: true"));
}

#[test]
fn the_viewer_runs_on_rusticl() {
    let (stats, log) = view(&Sandbox::new().with_display().with_mesa(), "--device rusticl");
    assert!(stats["device"].as_str().unwrap().contains("llvmpipe") && stats["complete"] == true, "{log}");
}

/// The viewer chooses a single launch by the device's speed. This picture is cheap enough for any.
#[test]
fn rusticl_draws_a_picture_in_a_single_launch() {
    let sandbox = Sandbox::new().with_display().with_mesa();
    let view = "--size 163x121 --iterations 20 --samples 1";
    let window = sandbox.open(&format!("{view} --device rusticl --trace trace.json --screenshot shown.ppm"));
    window.rests().send("key c").wait_for("pressed C").send("sleep 1");
    window.quit();
    assert!(String::from_utf8_lossy(&sandbox.read("trace.json")).contains("whole_"));
    sandbox.run(&format!("render {view} --device native -o expected.ppm"));
    assert!(agreement(&sandbox.decode("shown.ppm"), &sandbox.decode("expected.ppm")) > 0.97);
}

#[test]
fn a_wrong_clock_changes_neither_the_speed_nor_the_benchmark() {
    let (log, share_of_ceiling) = {
        let sandbox = Sandbox::new().with_empty_cache().with_layer("wrong-clock");
        let log = sandbox.run("bench --suite kernels --quick --size 96x64 --json a.json");
        let report = sandbox.json("a.json");
        let row = report["rows"]
            .as_array()
            .unwrap()
            .iter()
            .find(|row| row["name"] == "tuned-no-shortcuts" && row["scene"] == "interior");
        (
            log,
            row.map(|row| {
                row["iterations_per_second"].as_f64().unwrap() / row["ceiling_per_second"].as_f64().unwrap()
            }),
        )
    };
    // No loop can beat the ceiling, as one timed by this clock would by far.
    assert!(
        log.contains("honest_events: false") && share_of_ceiling.unwrap() < 4.0,
        "{share_of_ceiling:?}\n{log}"
    );
}

#[test]
fn a_device_older_than_opencl_1_2_comes_last_and_is_not_used() {
    let sandbox = Sandbox::new().with_layer("old");
    assert!(counts(&sandbox, "").1.contains("rendering on the CPU. There is no OpenCL: pthread"));
    assert!(sandbox.expect(1, "render --device 0 -o a.png").contains("only OpenCL 1.1"));
    // It calls itself a GPU, and still a CPU with a newer driver is preferred.
    let (_, log) = counts(&sandbox.with_mesa(), "");
    assert!(log.contains("llvmpipe") && !log.contains("pthread"), "{log}");
    assert!(
        Sandbox::new().with_mesa().expect(1, "render --device clover -o a.png").contains("only OpenCL 1.1")
    );
}

#[test]
fn work_groups_keep_to_each_sides_limit() {
    let (stats, log) = view(&Sandbox::new().with_display().with_layer("narrow-groups"), "");
    assert_eq!(stats["path"], "interop", "{log}");
}

#[test]
fn a_build_that_never_ends_gives_way_to_the_next_device_or_the_cpu() {
    let sandbox = Sandbox::new().with_display().with_layer("slow-build").with("CARDIOID_BUILD_SECONDS", "1");
    let (found, log) = counts(&sandbox, "");
    assert!(log.contains("rendering on the CPU, because") && log.contains("more than 1 s"), "{log}");
    assert_eq!(found, counts(&sandbox, "--device native").0);
    assert!(sandbox.expect(1, "render --device 0 -o a.png").contains("more than 1 s"));
    let log = sandbox.run("--size 64x48 --exit-after 0 --stats stats.json");
    assert!(log.contains("more than 1 s") && sandbox.json("stats.json")["path"] == "native", "{log}");
    assert!(counts(&sandbox.with_mesa(), "").1.contains("rendering on llvmpipe"));
}
