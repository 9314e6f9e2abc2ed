//! The lecture and the examples, through the test layer.

use crate::support::*;

const GREEN: [u8; 3] = [110, 232, 160];
const BLUE: [u8; 3] = [120, 196, 255];
/// What the layer puts in a texture while OpenCL holds it.
const HELD: [u8; 3] = [255, 0, 255];

/// The pixels of a 1024x768 window within a rectangle of the 1600x900 sheet.
fn within(pixels: &[[u8; 3]], [left, top, right, bottom]: [usize; 4]) -> Vec<[u8; 3]> {
    (96 + top * 64 / 100..96 + bottom * 64 / 100)
        .flat_map(|y| &pixels[y * 1024..][left * 64 / 100..right * 64 / 100])
        .copied()
        .collect()
}

fn colours(pixels: &[[u8; 3]]) -> usize {
    pixels.iter().collect::<std::collections::HashSet<_>>().len()
}

#[test]
fn the_step_through_shows_the_owner_and_draws_only_at_the_end() {
    let sandbox = Sandbox::new().with_display().with_layer("good");
    let window = sandbox.open("lecture --size 1024x768 --samples 1");
    window.rests();
    for (page, owners) in [(3, [BLUE, BLUE, GREEN, GREEN, BLUE]), (4, [BLUE; 5])] {
        window.send(&format!("key {page}"));
        for (step, owner) in (1..).zip(owners) {
            let pixels = window.send("key Next").rests().pixels();
            assert!(
                within(&pixels, [1230, 710, 1540, 822]).contains(&owner) && !pixels.contains(&HELD),
                "page {page}, step {step}"
            );
            assert_eq!(
                colours(&within(&pixels, [1280, 480, 1490, 630])) > 100,
                step == 5,
                "page {page}, step {step}"
            );
        }
    }
    // Back and forth, a resize, and out, all while OpenCL holds the texture.
    window.send("key --delay 150 3 space space space space Prior Left Right windowsize W 800 600").rests();
    assert_eq!(layer_count(&window.quit(), "leaks"), 0);
}

#[test]
fn every_page_runs_with_and_without_sharing() {
    for shares in [true, false] {
        let sandbox = Sandbox::new().with_display().with_layer(if shares { "good" } else { "error" });
        let window = sandbox.open("lecture --size 1024x768 --samples 1");
        let shows = |what: &str, check: &dyn Fn(&[[u8; 3]]) -> bool| {
            until(what, || check(&window.pixels()).then_some(()))
        };
        assert!(colours(&within(&window.rests().pixels(), [0, 0, 1600, 500])) > 500);
        window.send("key 2");
        shows("the route's screen", &|pixels| {
            colours(&within(pixels, [1280, 270, 1490, 410])) > 100
                && within(pixels, [1170, 330, 1220, 350]).contains(&BLUE)
        });
        window.send("key 5");
        shows("readback's bar", &|pixels| within(pixels, [62, 630, 68, 660]).contains(&[255, 146, 100]));
        assert_eq!(
            within(&window.pixels(), [62, 310, 68, 340]).contains(&GREEN),
            shares,
            "only a measured time has a bar"
        );
        window.send("key 6");
        shows("the orbit", &|pixels| {
            pixels.iter().filter(|[red, green, blue]| *red == 255 && *green < 140 && *blue > 130).count()
                > 500
        });
        for _ in 0..4 {
            window.send("key space").rests();
        }
        let log = window.wait_for("Summary").log();
        for outcome in [
            "No acquire: No answer: the driver crashed",
            "Incomplete texture: clCreateFromGLTexture returned -60",
            "The wrong write: No error",
        ] {
            assert_eq!(log.contains(outcome), shares, "{log}");
        }
        assert_eq!(layer_count(&window.quit(), "leaks"), 0);
    }
}

#[test]
fn the_examples_draw_their_pictures() {
    let sandbox = Sandbox::new().with_display().with_layer("good");
    sandbox.run("render --zoom 1.6666667 --iterations 100 --escape-radius 16 --palette steps --size 1280x720 -o set.ppm");
    let black = |pixels: &[[u8; 3]]| pixels.iter().map(|pixel| *pixel == [0; 3]).collect::<Vec<_>>();
    let set = black(&sandbox.decode("set.ppm"));
    for (name, title) in [
        ("five_steps", "Five"),
        ("shared_texture", "Shared"),
        ("own_context", "Own"),
        ("readback", "Readback"),
        ("particles", "Particles"),
    ] {
        let window = sandbox.open_program(&built(&format!("examples/{name}")), "", title);
        until(name, || {
            let dark = black(&window.pixels());
            // The particles gather around a curve, and leave the sides empty.
            let lit = dark.iter().filter(|dark| !**dark).count();
            (if name == "particles" {
                lit > 50_000 && dark.chunks(1280).all(|row| row[0] && row[1279])
            } else {
                agreement(&dark, &set) > 0.999
            })
            .then_some(())
        });
        assert_eq!(layer_count(&window.quit(), "acquires") > 0, name != "readback");
    }
}

#[test]
fn an_example_that_cannot_share_says_so() {
    for name in ["five_steps", "shared_texture", "own_context", "particles"] {
        // On this path out, `five_steps` leaves its objects to the process's exit, which the layer would fail.
        let driver = if name == "five_steps" {
            Sandbox::new().with_display()
        } else {
            Sandbox::new().with_display().with_layer("error")
        };
        let output = driver.command(built(&format!("examples/{name}")), "").output().unwrap();
        assert!(
            output.status.success() && String::from_utf8_lossy(&output.stderr).contains("cannot share"),
            "{name}"
        );
    }
}

#[test]
fn five_steps_shows_the_log_of_a_kernel_that_does_not_build() {
    // The driver's own options turn a word of the kernel into a typo.
    let sandbox = Sandbox::new().with_display().with("POCL_EXTRA_BUILD_FLAGS", "-Dwrite_only=wirte_only");
    let output = sandbox.command(built("examples/five_steps"), "").output().unwrap();
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(1) && log.contains("wirte_only") && !log.contains("cannot share"),
        "{log}"
    );
}
