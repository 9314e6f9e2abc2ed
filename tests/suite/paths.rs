//! Choosing a path: the trials, their cache, and falling back.

use crate::support::*;

/// Runs the viewer until it rests, checks its picture, and returns its stats and stderr.
pub fn view(sandbox: &Sandbox, arguments: &str) -> (serde_json::Value, String) {
    let window = sandbox
        .open(&format!("{arguments} --size 640x480 --samples 6 --stats stats.json --screenshot shown.ppm"));
    window
        .rests()
        .send("key Right")
        .rests()
        .send("key Left")
        .rests()
        .send("key Up")
        .rests()
        .send("key Down")
        .rests();
    let log = window.quit();
    Sandbox::new().run(&format!(
        "render --device native --size 640x480 --samples 6 -o {}",
        sandbox.path("expected.ppm").display()
    ));
    assert!(agreement(&sandbox.decode("shown.ppm"), &sandbox.decode("expected.ppm")) > 0.97, "{log}");
    (sandbox.json("stats.json"), log)
}

pub fn falls_back(sandbox: &Sandbox, path: &str, cause: &str) {
    let (stats, log) = view(sandbox, "");
    assert_eq!(stats["path"], path, "{log}");
    assert!(stats["fallback_reason"].as_str().unwrap().contains(cause) && log.contains(cause), "{log}");
    assert_eq!(stats["host_pixel_bytes"] == 0, ["external", "mapped"].contains(&path));
}

#[test]
fn auto_takes_the_first_path_that_passes_its_trial() {
    for (driver, path, cause) in [
        ("crash,external", "external", "crashed"),
        ("scramble,external,other-gpu", "mapped", "external: OpenGL runs on another device"),
        ("scramble,external,external-crash", "mapped", "external: the driver crashed"),
        ("error,external,external-scramble", "mapped", "external: the driver scrambled"),
        ("error,own-memory", "readback-pbo", "mapped: the device has memory of its own"),
    ] {
        falls_back(&Sandbox::new().with_display().with_layer(driver), path, cause);
    }
    let sandbox = Sandbox::new().with_display().with_layer("scramble,own-memory");
    for (path, cause) in
        [("interop", "scrambled"), ("external", "cl_khr_external_memory"), ("mapped", "would be copied")]
    {
        assert!(sandbox.expect(1, &format!("--path {path}")).contains(cause), "{path}");
    }
}

#[test]
fn pocl_alone_gets_mapped() {
    falls_back(&Sandbox::new().with_display(), "mapped", "interop: ");
}

#[test]
fn no_vulkan_is_only_a_reason() {
    let sandbox = Sandbox::new().with_display().with_empty_cache().with_layer("error,external");
    falls_back(
        &sandbox.with("VK_ICD_FILENAMES", "/nowhere.json"),
        "mapped",
        "external: Vulkan did not start",
    );
}

#[test]
fn a_path_that_fails_later_gives_way_to_the_next_on_the_same_device() {
    falls_back(
        &Sandbox::new().with_display().with_layer("fails-later,external"),
        "external",
        "clEnqueueAcquireGLObjects returned -5",
    );
}

#[test]
fn a_trial_that_hangs_freezes_nothing_and_is_remembered_for_an_hour() {
    let sandbox = Sandbox::new().with_display().with_empty_cache().with_layer("hang");
    let window = sandbox.open("--size 640x480");
    let log = window.send("key h").wait_for("pressed H").log();
    assert!(!log.contains("hung"), "the key waited for the trial:\n{log}");
    window.wait_for("the driver hung");
    window.quit();

    // The same driver, as far as its name and version tell, but it would now pass.
    let sandbox = sandbox.with("LAYER_DRIVER", "good");
    let path = || {
        sandbox.run("--size 64x48 --exit-after 0 --stats stats.json");
        sandbox.json("stats.json")["path"].clone()
    };
    assert_eq!(path(), "mapped");
    for entry in sandbox.path("cache/cardioid").read_dir().unwrap() {
        let earlier = std::time::SystemTime::now() - std::time::Duration::from_secs(3700);
        std::fs::File::open(entry.unwrap().path()).unwrap().set_modified(earlier).unwrap();
    }
    assert_eq!(path(), "interop");
}

#[test]
fn a_kernel_that_still_awaits_the_trials_has_no_inset_and_leaves_no_last_view() {
    let sandbox = Sandbox::new().with_display().with_empty_cache().with_layer("hang");
    let window = sandbox.open(&format!("--kernel {ROOT}/kernels/gallery/julia.cl --zoom 5 --size 320x240"));
    window.send("key j").wait_for("has no Julia sets");
    window.quit();
    assert!(!sandbox.path("data/cardioid/last-view.f3.toml").exists());
}

#[test]
fn a_hung_trial_does_not_outlive_the_viewer() {
    let sandbox = Sandbox::new().with_display().with_empty_cache().with_layer("hang");
    let window = sandbox.open("--size 320x240");
    // Only the trial of `interop` hangs. A process that has ended has no environment.
    let is_hung_trial = |process: &str| {
        let environment = std::fs::read(format!("/proc/{process}/environ")).unwrap_or_default();
        String::from_utf8_lossy(&environment).contains("CARDIOID_TRIAL=interop")
    };
    let child = until("the trial", || {
        let children = sandbox.command("pgrep", &format!("-P {}", window.process_id())).output().unwrap();
        let children = String::from_utf8(children.stdout).unwrap();
        children.lines().find(|child| is_hung_trial(child)).map(str::to_owned)
    });
    window.quit();
    until("the trial to end", || (!is_hung_trial(&child)).then_some(()));
}

#[test]
fn a_crash_is_remembered_until_the_doctor_comes_or_the_device_changes() {
    let mut sandbox = Sandbox::new().with_display().with_empty_cache().with_layer("crash");
    for (driver, doctor, expected) in [
        ("crash", false, "mapped"),
        ("good", false, "mapped"),
        ("no-fp64", false, "interop"),
        ("good", true, "interop"),
    ] {
        sandbox = sandbox.with("LAYER_DRIVER", driver);
        assert!(!doctor || sandbox.run("doctor").contains("interop   works"));
        sandbox.run("--size 64x48 --exit-after 0 --stats stats.json");
        assert_eq!(sandbox.json("stats.json")["path"], expected, "{driver}");
    }
}

#[test]
fn a_driver_that_cannot_pin_still_copies() {
    let (stats, log) = view(&Sandbox::new().with_display().with_layer("bad-pinning"), "--path readback-pbo");
    assert_eq!(stats["path"], "readback-pbo", "{log}");
    let sandbox = Sandbox::new().with_display().with_layer("error,pinning-crash");
    assert!(sandbox.succeed(&built("scenarios"), "link").contains("readback-pbo, then readback-pbo"));
}

#[test]
fn a_driver_that_shares_unlisted_is_used() {
    let sandbox = Sandbox::new().with_display().with_layer("unlisted");
    let (stats, log) = view(&sandbox, "");
    assert_eq!(
        (&stats["path"], &stats["fallback_reason"], &stats["host_pixel_bytes"]),
        (&"interop".into(), &().into(), &0.into())
    );
    assert!(layer_count(&log, "acquires") >= stats["computed_frames"].as_u64().unwrap());
    let report = sandbox.run("doctor");
    assert!(report.contains("cl_khr_gl_sharing: no") && report.contains("Sharing works"), "{report}");
}

#[test]
fn the_layer_catches_a_kernel_without_acquire() {
    let sandbox = Sandbox::new().with_display().with_layer("good");
    assert!(sandbox.expect(97, "lecture-mistake 0 0").contains("not acquired"));
}

fn with_wayland(sandbox: Sandbox) -> Sandbox {
    let runtime = sandbox.path("");
    let mut sandbox = sandbox.with("XDG_RUNTIME_DIR", runtime.to_str().unwrap());
    sandbox.serve("weston", "--backend=headless-backend.so --socket=wayland-test --idle-time=0");
    until("weston", || sandbox.path("wayland-test").exists().then_some(()));
    sandbox.with("WAYLAND_DISPLAY", "wayland-test")
}

#[test]
fn a_driver_that_shares_only_through_glx_moves_the_window_to_x11() {
    let sandbox = with_wayland(Sandbox::new()).with_display().with_layer("glx-only");
    let log = sandbox.run("--size 64x48 --exit-after 0 --stats stats.json");
    assert!(
        log.contains("shares only under X11") && sandbox.json("stats.json")["path"] == "interop",
        "{log}"
    );
    assert!(!sandbox.files().iter().any(|name| name.starts_with('.')), "{:?}", sandbox.files());
}

#[test]
fn it_shares_through_egl_under_wayland() {
    let sandbox = with_wayland(Sandbox::new()).with_layer("good");
    let log = until("a finished picture", || {
        let log = sandbox
            .run("--size 320x200 --samples 1 --exit-after 4 --stats stats.json --screenshot shown.ppm");
        (sandbox.json("stats.json")["complete"] == true).then_some(log)
    });
    sandbox.run("render --size 320x200 -o expected.ppm");
    assert!(log.contains("EGL") && sandbox.json("stats.json")["path"] == "interop", "{log}");
    assert_eq!(sandbox.read("shown.ppm"), sandbox.read("expected.ppm"));
}

#[test]
fn latency_takes_its_pace_from_a_compositor_that_has_one() {
    let sandbox = with_wayland(Sandbox::new());
    sandbox.run("bench --suite latency --quick --size 32x18 --json a.json");
    let rows = sandbox.json("a.json")["rows"].clone();
    assert!(rows.as_array().unwrap().iter().any(|row| row["pace"] == "vsync" && row["status"] == "ok"));
}

#[test]
fn external_memory_is_preferred_to_a_restart_under_x11() {
    let sandbox = with_wayland(Sandbox::new()).with_display().with_layer("glx-only,external");
    let log = sandbox.run("--size 64x48 --exit-after 0 --stats stats.json");
    assert!(!log.contains("under X11") && sandbox.json("stats.json")["path"] == "external", "{log}");
}

#[test]
fn under_wayland_a_frame_waits_for_the_compositors_word_and_not_in_the_swap() {
    let sandbox = with_wayland(Sandbox::new()).with("WAYLAND_DEBUG", "client");
    let log = sandbox.run("--size 64x48 --device native --tour --exit-after 1 --stats stats.json");
    // Mesa asks for one frame callback in each swap. The other is winit's, for the next redraw.
    let (callbacks, frames) =
        (log.matches(".frame(").count() as u64, sandbox.json("stats.json")["frames"].as_u64().unwrap());
    assert!(frames > 1 && callbacks >= 2 * frames, "{callbacks} callbacks for {frames} frames");
}

#[test]
fn a_path_that_was_chosen_by_tab_and_fails_does_not_cost_the_device() {
    let sandbox = Sandbox::new().with_display().with_layer("fails-later,external");
    let window = sandbox.open("--size 96x64 --samples 1 --stats stats.json");
    window.rests().send("key Right").rests().send("key Left").rests();
    // From external, the keys lead to mapped and then to shared-pbo, whose acquire fails.
    window.send("key Tab").rests().send("key Tab").rests();
    let log = window.quit();
    assert!(log.contains("The path shared-pbo failed") && !log.contains("OpenCL failed"), "{log}");
    assert_eq!(sandbox.json("stats.json")["path"], "external", "{log}");
}

#[test]
fn a_second_device_that_shares_is_said_to_and_draws_the_orbit() {
    let sandbox = Sandbox::new()
        .with_display()
        .with_empty_cache()
        .with_layer("twin-lost")
        .with("POCL_DEVICES", "pthread pthread");
    let window = sandbox.open("--size 96x64 --samples 1 --stats stats.json");
    window.rests().send("key o").rests();
    sandbox.write("lose", "");
    window.send("key Right").wait_for("another device failed").rests();
    window.send("mousemove --window W 40 30").rests();
    let log = window.quit();
    assert!(!log.contains("copies each frame") && sandbox.json("stats.json")["path"] == "interop", "{log}");
}
