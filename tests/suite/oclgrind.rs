//! Every kernel under Oclgrind, at awkward sizes. It reports faults on stderr and still exits 0.

use crate::support::*;

fn sandbox() -> Sandbox {
    let sandbox =
        Sandbox::new().with_display().with("OCL_ICD_VENDORS", "/usr/lib/oclgrind/liboclgrind-rt-icd.so");
    let cache = sandbox.path("cache");
    // Optimising and inlining would use intrinsics that Oclgrind cannot interpret.
    let sandbox = sandbox
        .with("OCLGRIND_BUILD_OPTIONS", "-cl-opt-disable -DINLINE=")
        .with("XDG_CACHE_HOME", cache.to_str().unwrap());
    // Beside Mesa, Oclgrind needs its own LLVM loaded first.
    let libraries =
        sandbox.command("ldd", "/usr/lib/oclgrind/liboclgrind-rt-icd.so").output().unwrap().stdout;
    let libraries = String::from_utf8(libraries).unwrap();
    sandbox
        .with("OCLGRIND_DATA_RACES", "1")
        .with("LD_PRELOAD", libraries.split_whitespace().find(|name| name.starts_with("libLLVM")).unwrap())
}

fn is_clean(log: &str) -> bool {
    !log.contains("Kernel:") && !log.contains("OCLGRIND FATAL") && !log.contains("on the CPU")
}

#[test]
fn exported_pictures_are_clean() {
    let sandbox = sandbox();
    // A user's buffer has room to spare, so this write goes far past it.
    sandbox.write("bad.cl", "kernel void k(global int *out) { out[get_global_id(0) + 999999] = 1; }");
    assert!(!is_clean(&sandbox.run("render --size 3x3 --kernel bad.cl -o a.png")));

    let deep = "--center 0,1 --zoom 1e40 --iterations 200";
    let gallery = ["julia", "integer", "monte_carlo", "debugging", "life", "reaction_diffusion"]
        .map(|name| format!("--iterations 20 --kernel {ROOT}/kernels/gallery/{name}.cl"));
    let grouped =
        ["mirror_tiles", "fixed_tiles", "required", "copy_rgb --work-group 4x4", "count --work-group 64"]
            .map(|entry| format!("--kernel {ROOT}/tests/data/simulations.cl --entry {entry}"));
    let views: [&str; 8] = [
        "--iterations 1400 --samples 2 --relief",
        "--iterations 50 --precision f64 --colouring distance --rotate 9",
        deep,
        &format!("{deep} --colouring distance --relief"),
        "--power 5 --iterations 30",
        "--julia 0,1 --center 0,0 --zoom 1e20 --iterations 200",
        &format!("--kernel {ROOT}/kernels/gallery/wave.cl --steps 2"),
        &format!("--kernel {ROOT}/kernels/gallery/galaxy.cl --items 16 -D BODIES=4 --steps 2"),
    ];
    for view in views.into_iter().chain(gallery.iter().chain(&grouped).map(String::as_str)) {
        for size in ["1x1", "19x7"] {
            let log = sandbox.run(&format!("render {view} --size {size} -o a.png"));
            // A trial step finds out that this kernel checks no bounds by letting its rows overlap, which is a
            // race. The kernel is described after the trial, and must be clean from there on.
            let (trial, rest) = log.split_once("kernel mirror_tiles, on").unwrap_or(("", &log));
            assert!(is_clean(rest) && !trial.contains("Invalid"), "{view}: {log}");
        }
    }
    let log = sandbox.run("bench --quick --size 5x3");
    assert!(is_clean(&log) && log.contains("Oclgrind"), "{log}");
}

#[test]
fn the_viewer_is_clean() {
    // The viewer's workers call OpenCL at once, which the standard allows and Oclgrind cannot bear.
    let sandbox = sandbox().with_layer("error,serial");
    // The map has thousands of samples at any size. Exported pictures check the skips.
    for view in ["--iterations 30", "--precision perturbation --iterations 8"] {
        let window = sandbox.open(&format!("{view} --size 37x19 --samples 1 --path readback"));
        for events in ["key Right minus o", "key Prior Tab", "windowsize W 21 19 key l Next Next Next"] {
            window.rests().send(events);
        }
        window.rests();
        let log = window.quit();
        assert!(is_clean(&log) && layer_count(&log, "launches") > 0, "{log}");
    }
}
