//! Faulty and missing drivers: each ends in a working viewer and a true message.

use crate::support::*;

/// Runs the viewer until it rests, checks its picture, and returns its stats and stderr.
fn view(sandbox: &Sandbox) -> (serde_json::Value, String) {
    let window = sandbox.open("--size 640x480 --samples 6 --stats stats.json --screenshot shown.ppm");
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

fn falls_back(sandbox: &Sandbox, path: &str, cause: &str) {
    let (stats, log) = view(sandbox);
    assert_eq!(stats["path"], path, "{log}");
    assert!(stats["fallback_reason"].as_str().unwrap().contains(cause) && log.contains(cause), "{log}");
    assert!(stats["host_pixel_bytes"].as_u64().unwrap() > 0);
}

#[test]
fn a_driver_that_cannot_share_gets_readback() {
    for (driver, cause) in
        [("crash", "crashed"), ("hang", "hung"), ("scramble", "scrambled"), ("error", "-9999")]
    {
        let sandbox = Sandbox::new().with_display().with_layer(driver);
        falls_back(&sandbox, "readback-pbo", cause);
        assert!(sandbox.expect(1, "--path interop").contains(cause));
    }
}

#[test]
fn a_driver_that_cannot_pin_still_copies() {
    falls_back(&Sandbox::new().with_display().with_layer("error,bad-pinning"), "readback-pbo", "-9999");
}

#[test]
fn a_device_that_fails_at_the_start_gives_way_to_the_cpu() {
    let sandbox = Sandbox::new().with_display().with_layer("error,no-reads");
    let log = sandbox.run("--size 64x48 --exit-after 0 --stats stats.json");
    assert!(log.contains("OpenCL failed") && sandbox.json("stats.json")["path"] == "native", "{log}");
}

#[test]
fn a_driver_that_shares_unlisted_is_used() {
    let sandbox = Sandbox::new().with_display().with_layer("unlisted");
    let (stats, log) = view(&sandbox);
    assert_eq!(
        (&stats["path"], &stats["fallback_reason"], &stats["host_pixel_bytes"]),
        (&"interop".into(), &().into(), &0.into())
    );
    assert!(layer_count(&log, "acquires") >= stats["computed_frames"].as_u64().unwrap());
    let report = sandbox.run("doctor");
    assert!(report.contains("cl_khr_gl_sharing: no") && report.contains("Sharing works"), "{report}");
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
fn options_that_need_opencl_are_bad_arguments_with_the_native_device() {
    let (sandbox, kernel) =
        (Sandbox::new().with_display(), format!("--kernel {ROOT}/kernels/gallery/julia.cl"));
    for arguments in ["--path readback", &kernel, &format!("render {kernel} -o a.png")] {
        assert!(sandbox.expect(2, &format!("{arguments} --device native")).contains("needs OpenCL"));
    }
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
