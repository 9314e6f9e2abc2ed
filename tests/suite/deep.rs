//! Long reference orbits, and `cardioid find`.

use std::sync::LazyLock;

use dashu_int::IBig;

use crate::support::*;

/// A point in the neck between the cardioid and the largest bulb, which takes about π / 1.2e-7 steps to leave.
const NECK: &str = "--center -0.75,0.00000012 --zoom 1e19 --escape-radius 2 --size 3x3";

/// Its count, by direct iteration in big numbers.
static NECK_COUNT: LazyLock<u32> = LazyLock::new(|| {
    const BITS: usize = 120;
    let (cx, cy) = (IBig::from(-3) << (BITS - 2), (IBig::from(12) << BITS) / 100_000_000);
    let (mut x, mut y, bailout) = (IBig::ZERO, IBig::ZERO, IBig::from(4) << BITS);
    for count in 0.. {
        let (xx, yy) = ((&x * &x) >> BITS, (&y * &y) >> BITS);
        if &xx + &yy > bailout {
            return count;
        }
        (x, y) = (xx - yy + &cx, ((&x * &y) >> (BITS - 1)) + &cy);
    }
    unreachable!()
});

fn counts(sandbox: &Sandbox, name: &str) -> Vec<u32> {
    sandbox.read(name)[128..].as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

/// The length of the one orbit in a log.
fn orbit_steps(log: &str) -> u32 {
    let rest = log.split_once("an orbit of ").unwrap_or_else(|| panic!("no orbit was made:\n{log}")).1;
    rest.split(' ').next().unwrap().parse().unwrap()
}

fn a_long_orbit_is_right(options: &str) {
    let sandbox = Sandbox::new().with_empty_cache();
    let log = sandbox.run(&format!("render {NECK} --iterations 3e7 {options} -o a.npy"));
    assert!(orbit_steps(&log) > 1 << 24 && !log.contains("on the CPU"), "{log}");
    assert_eq!(*NECK_COUNT, 26_179_939);
    assert_eq!(counts(&sandbox, "a.npy"), [*NECK_COUNT; 9]);
}

#[test]
fn an_orbit_beyond_2_to_the_24_steps_is_right() {
    a_long_orbit_is_right("");
}

#[test]
fn an_orbit_beyond_2_to_the_24_steps_is_right_without_fp64() {
    a_long_orbit_is_right("--no-fp64");
}

#[test]
fn an_orbit_that_is_drawn_to_a_cycle_stops_early() {
    // An orbit that went on would soon run out of this, and fail.
    let sandbox = Sandbox::new().with("CARDIOID_ORBIT_MB", "10");
    for device in ["", "--no-fp64", "--device native"] {
        let view = "--center -0.1,0.1 --zoom 1e500 --size 16x9 --iterations 4e9";
        let log = sandbox.run(&format!("render {view} {device} -o a.npy"));
        assert!(orbit_steps(&log) < 5000 && log.contains("Cycle"), "{log}");
        assert_eq!(counts(&sandbox, "a.npy"), [4_000_000_000; 144], "{device}");
    }
}

#[test]
fn an_orbit_with_no_room_fails_clearly_and_leaves_no_file() {
    for device in ["", "--no-fp64", "--device native"] {
        let sandbox = Sandbox::new().with("CARDIOID_ORBIT_MB", "1");
        let log = sandbox.expect(1, &format!("render {NECK} --iterations 3e7 {device} -o a.npy"));
        let steps = orbit_steps(&log);
        let message =
            format!("error: the reference orbit needs more than the {steps} steps that there is memory for");
        assert!(log.contains(&message) && log.contains("lower the iteration limit"), "{log}");
        assert!((1_000_000 / 64..1_000_000 / 16).contains(&steps), "{log}");
        assert_eq!(sandbox.files(), [""; 0]);

        // The message's advice works.
        sandbox.run(&format!("render {NECK} --iterations {} {device} -o a.npy", steps - 1));
        assert_eq!(counts(&sandbox, "a.npy"), [steps - 1; 9], "{device}");
    }
}

#[test]
fn find_prints_text_or_json_and_saves_a_location() {
    let sandbox = Sandbox::new();
    let json = sandbox.run("find --center -1.75,0 --zoom 30 --json -o found.f3.toml");
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    let [re, im, zoom] = ["re", "im", "zoom"].map(|name| json[name].as_str().unwrap());
    // The real root of c³ + 2c² + c + 1.
    assert!(json["period"] == 3 && re.starts_with("-1.754877666246692") && im == "0", "{json}");
    assert_eq!(
        sandbox.run("find --center -1.75,0 --zoom 30"),
        format!("Period = 3\nRe = {re}\nIm = {im}\nZoom = {zoom}\nIterations = 3000\n")
    );

    sandbox.run("render found.f3.toml --size 33x19 -o saved.npy");
    sandbox.run(&format!(
        "render --center {re},{im} --zoom {zoom} --iterations 3000 --size 33x19 -o printed.npy"
    ));
    let saved = counts(&sandbox, "saved.npy");
    assert_eq!(saved, counts(&sandbox, "printed.npy"));
    assert!(saved[saved.len() / 2] == 3000 && saved[0] < 3000);
}

#[test]
fn find_says_when_there_is_nothing() {
    let sandbox = Sandbox::new();
    // Outside the set, inside it, and far from it.
    for view in ["--center 1,1 --zoom 100", "--center -0.1,0.1 --zoom 1e5", "--center 50,0"] {
        let output = sandbox.command(PROGRAM, &format!("find {view} --json -o a.f3.toml")).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && output.stdout.is_empty(), "{view}: {output:?}");
        assert!(message.contains("no minibrot was found in this view"), "{view}: {message}");
    }
    assert!(sandbox.expect(2, "find -o a.png").contains("must end in .f3.toml"));
    assert_eq!(sandbox.files(), [""; 0]);
}

#[test]
fn a_limit_in_the_environment_that_is_no_number_is_named_once() {
    let sandbox = Sandbox::new().with("CARDIOID_ORBIT_MB", "2GB").with("CARDIOID_SAMPLES_MB", "-1");
    let log = sandbox.run("render embroidery --size 32x18 -o a.png");
    for name in ["CARDIOID_ORBIT_MB", "CARDIOID_SAMPLES_MB"] {
        assert_eq!(log.matches(&format!("{name} is ignored")).count(), 1, "{log}");
    }
}
