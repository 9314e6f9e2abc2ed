//! The lecture and the examples, through the test layer.

use crate::support::*;

const LECTURE: &str = "lecture --size 1024x768 --samples 1";

const GOLD: [u8; 3] = [255, 200, 87];
const GREEN: [u8; 3] = [110, 232, 160];
const BLUE: [u8; 3] = [120, 196, 255];
const ORANGE: [u8; 3] = [255, 146, 100];
/// The colour of all that is recorded.
const VIOLET: [u8; 3] = [214, 164, 255];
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

/// Whether the page has the badge of a recording.
fn is_marked(pixels: &[[u8; 3]]) -> bool {
    within(pixels, [976, 18, 1544, 84]).contains(&VIOLET)
}

/// Whether the walk's little screen has a picture.
fn has_arrived(pixels: &[[u8; 3]]) -> bool {
    colours(&within(pixels, [1290, 690, 1526, 822])) > 100
}

fn shows(window: &Window, what: &str, check: impl Fn(&[[u8; 3]]) -> bool) -> Vec<[u8; 3]> {
    until(what, || Some(window.pixels()).filter(|pixels| check(pixels)))
}

/// The text of each page of a PDF, as Poppler reads it, with single spaces.
fn pages_of(sandbox: &Sandbox, name: &str) -> Vec<String> {
    let output = sandbox.command("pdftotext", &format!("{name} -")).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    let text = String::from_utf8(output.stdout).unwrap();
    text.split_terminator('\x0c').map(|page| page.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

fn shipped_recording() -> serde_json::Value {
    serde_json::from_str(include_str!("../../src/app/lecture/recording.json")).unwrap()
}

#[test]
fn the_step_through_shows_the_owner_and_draws_only_at_the_end() {
    let sandbox = Sandbox::new().with_display().with_layer("good");
    let window = sandbox.open(LECTURE);
    window.rests();
    // The colour of the texture's box. When copying, it is unlit until the upload.
    let (cl, gl) = (Some(GREEN), Some(BLUE));
    for (page, owners) in [(5, [gl, gl, cl, cl, gl]), (6, [None, None, None, gl, gl])] {
        window.send(&format!("key {page}"));
        for (step, owner) in (1..).zip(owners) {
            let pixels = window.send("key Next").rests().pixels();
            let texture = within(&pixels, [960, 700, 1210, 812]);
            assert_eq!(
                [GREEN, BLUE].into_iter().filter(|colour| texture.contains(colour)).collect::<Vec<_>>(),
                owner.as_slice(),
                "page {page}, step {step}"
            );
            assert!(!pixels.contains(&HELD) && !pixels.contains(&VIOLET), "page {page}, step {step}");
            assert_eq!(has_arrived(&pixels), step == 5, "page {page}, step {step}");
        }
    }
    // Back and forth, a resize, and out, all while OpenCL holds the texture.
    window.send("key --delay 150 5 space space space space Prior Left Right windowsize W 800 600").rests();
    assert_eq!(layer_count(&window.quit(), "leaks"), 0);
}

/// Where the machine cannot share, just the pages that need sharing show a recording.
fn every_page_runs(shares: bool) {
    let sandbox = Sandbox::new().with_display().with_layer(if shares { "good" } else { "error" });
    let window = sandbox.open(LECTURE);
    let turn = |keys: &str, place: &str, is_recorded: bool| {
        let pixels = window.send(&format!("key {keys}")).rests().pixels();
        let log = window.log();
        assert!(log.rsplit_once("lecture: ").unwrap().1.starts_with(place), "{place}: {log}");
        assert_eq!([is_marked(&pixels), pixels.contains(&VIOLET)], [is_recorded; 2], "{place}");
        pixels
    };

    let title = window.rests().pixels();
    assert!(colours(&within(&title, [0, 0, 1600, 500])) > 500);
    assert!(within(&title, [60, 732, 1540, 824]).contains(if shares { &GREEN } else { &VIOLET }));
    for (key, through_host) in [("2", false), ("space", true)] {
        let pixels = shows(window.send(&format!("key {key}")), "the route", |pixels| {
            colours(&within(pixels, [1280, 270, 1490, 410])) > 100
                && within(pixels, [1170, 330, 1220, 350]).contains(&BLUE)
                && within(pixels, [350, 500, 1140, 600]).contains(&ORANGE) == through_host
        });
        assert_eq!(is_marked(&pixels), !shares && !through_host);
    }
    // The corner of the examples' picture is far brighter than that of the viewer's.
    turn("3 space space", "Kernel, step 2", false);
    shows(&window, "the kernel's picture", |pixels| {
        colours(&within(pixels, [1060, 550, 1520, 810])) > 100
            && within(pixels, [1070, 560, 1080, 570])[0][2] > 120
    });
    let code = |keys: &str| within(&turn(keys, "Context, step 0", false), [60, 94, 1540, 490]);
    let languages = ["4", "l", "l", "l"].map(code);
    assert!(languages[0] != languages[1] && languages[1] != languages[2] && languages[0] == languages[3]);
    let context = turn("space", "Context, step 1", false);
    assert!(within(&context, [900, 632, 1540, 836]).contains(if shares { &GREEN } else { &ORANGE }));
    assert!(has_arrived(&turn("6 Left", "Shared, step 5", !shares)));
    assert!(has_arrived(&turn("7 Left", "Copied, step 5", false)));
    let timeline = turn("Down", "Timeline, step 0", !shares);
    for kernel_lane in [[200, 266, 1540, 302], [200, 574, 1540, 610]] {
        assert!(within(&timeline, kernel_lane).contains(&GREEN));
    }
    let ways = turn("8", "Ways, step 0", false);
    assert!(within(&ways, [250, 616, 660, 692]).contains(if shares { &GREEN } else { &ORANGE }));

    let has_readback = |pixels: &[[u8; 3]]| within(pixels, [310, 694, 345, 706]).contains(&ORANGE);
    let race = shows(window.send("key 9"), "readback's bar", has_readback);
    assert_eq!(
        within(&race, [310, 294, 345, 344]).contains(&GREEN),
        shares,
        "only a measured time has a bar"
    );
    if !shares {
        let [live, recorded] = [[60, 226, 790, 838], [810, 226, 1540, 838]].map(|side| within(&race, side));
        assert!(!live.contains(&VIOLET) && recorded.contains(&VIOLET));
        assert!([GREEN, ORANGE, GOLD].iter().all(|colour| !recorded.contains(colour)));
    }
    for (key, chosen) in [("plus", 1), ("minus", 0)] {
        shows(window.send(&format!("key {key}")), "the race at another cost", |pixels| {
            let is_lit =
                |chip: usize| within(pixels, [450 + 279 * chip, 154, 690 + 279 * chip, 210]).contains(&GOLD);
            (0..4).all(|chip| is_lit(chip) == (chip == chosen)) && has_readback(pixels)
        });
    }

    shows(window.send("key 0"), "the orbit", |pixels| {
        pixels.iter().filter(|[red, green, blue]| *red == 255 && *green < 140 && *blue > 130).count() > 500
    });
    for step in 0..8 {
        let is_answer = step % 2 == 1;
        let pixels = turn("space", &format!("Mistakes, step {step}"), is_answer && !shares);
        assert_eq!(within(&pixels, [60, 724, 1540, 836]).contains(&GREEN), is_answer, "the fix, step {step}");
    }
    turn("space space Down", "Summary, step 0", false);
    turn("Up", "Mistakes, step 0", false);
    turn("1 Up Left Down Down", "Kernel, step 0", false);
    let log = window.quit();
    for outcome in [
        "No acquire: No answer: the driver crashed",
        "Incomplete texture: clCreateFromGLTexture returned -60",
        "The wrong write: No error",
        "No synchronisation: ",
    ] {
        assert_eq!(log.contains(outcome), shares, "{log}");
    }
    assert_eq!(layer_count(&log, "leaks"), 0);
}

#[test]
fn every_page_runs_live_with_sharing() {
    every_page_runs(true);
}

#[test]
fn every_page_runs_without_sharing_and_marks_what_is_recorded() {
    every_page_runs(false);
}

#[test]
fn a_right_picture_without_a_wait_is_luck_only_where_the_driver_does_not_promise_it() {
    for (driver, words) in [("good", "That is luck"), ("unlisted", "cl_khr_gl_event, which promises that")] {
        // The mistake leaves its events to the process's exit, which the layer fails.
        let answer = Sandbox::new().with_display().with_layer(driver).expect(97, "lecture-mistake 3 0");
        assert!(answer.contains(words), "{answer}");
    }
}

#[test]
fn a_hung_mistake_ends_when_nobody_awaits_its_answer() {
    let sandbox = Sandbox::new().with_display().with_layer("hang");
    let mut command = sandbox.command(PROGRAM, "lecture-mistake 0 0");
    let mut child = command.stdout(std::process::Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    until("the child to end", || child.try_wait().unwrap());
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn s_saves_the_page_as_it_is_shown() {
    let sandbox = Sandbox::new().with_display();
    let window = sandbox.open(LECTURE);
    let shown = ["key 8", "key 6 Left"].map(|keys| window.rests().send(keys).rests().pixels());
    // The notice of the first file must not be in the second.
    window.send("key 8").rests().send("key s").rests().send("key 6 Left").rests().send("key s").rests();
    window.quit();
    assert!(is_marked(&shown[1]) && has_arrived(&shown[1]));
    for (name, shown) in ["cardioid-001.png", "cardioid-002.png"].into_iter().zip(shown) {
        assert!(sandbox.decode(name) == shown, "{name}");
    }
}

#[test]
fn the_handout_needs_no_display_and_another_program_reads_it() {
    let sandbox = Sandbox::new();
    sandbox.run("lecture --samples 1 --export handout.pdf");
    let mut pages = pages_of(&sandbox, "handout.pdf").into_iter();
    let badge = format!("Recorded on {}", shipped_recording()["lecture"]["device"].as_str().unwrap());
    // Each page's number, some of its words, how many sheets have them, and whether those are recorded.
    for (number, words, sheets, is_recorded) in [
        (1, "This machine cannot share", 1, false),
        (2, "Where the pixels go: interop", 1, true),
        (2, "Copied through the host: 7.4 MB a frame", 1, false),
        (3, "examples/mandelbrot.cl", 3, false),
        (4, "No sharing:", 1, false),
        (5, "One frame, shared", 5, true),
        (6, "One frame, copied", 5, false),
        (7, "The host waits in glFinish", 1, true),
        (7, "It waits again in clFinish", 1, true),
        (7, "Who waits for whom", 2, true),
        (8, "cl_khr_external_memory", 1, false),
        (9, "interop cannot run here, so there is no verdict", 5, true),
        (10, "Buffers share too", 1, false),
        (11, "That driver", 4, true),
        (12, "Let OpenGL finish, acquire", 1, false),
    ] {
        for _ in 0..sheets {
            let page = pages.next().unwrap();
            assert!(page.contains(words) && page.contains(&format!("{number} / 12")), "{words}: {page}");
            assert_eq!(page.contains(&badge), is_recorded, "{page}");
            assert!(!page.contains("Space") && !page.to_lowercase().contains("measuring"), "{page}");
        }
    }
    let appendix: Vec<String> = pages.collect();
    assert!(appendix[0].contains("Exercises") && appendix[0].contains("mend its failing assertion"));
    let without_spaces = |text: &str| text.split_whitespace().collect::<String>();
    let listing = without_spaces(&appendix[1..].concat());
    for line in include_str!("../../examples/five_steps.c").lines().filter(|line| line.contains("CHECK(")) {
        assert!(listing.contains(&without_spaces(line)), "{line}");
    }
    assert!(sandbox.expect(2, "lecture --export handout.png").contains("must end in .pdf"));
    assert_eq!(sandbox.files(), ["handout.pdf"]);
}

#[test]
fn another_recording_replaces_the_shipped_one() {
    let (sandbox, mut recording) = (Sandbox::new(), shipped_recording());
    let shipped = std::mem::replace(&mut recording["lecture"]["device"], "Abacus 9".into());
    recording["lecture"]["shared"][2]["ms"] = 12.345.into();
    sandbox.write("mine.json", recording.to_string());
    sandbox.run("lecture --device native --samples 1 --recorded mine.json --export handout.pdf");
    let pages = pages_of(&sandbox, "handout.pdf");
    assert!(
        pages.iter().any(|page| page.contains("12.345 ms") && page.contains("clEnqueueAcquireGLObjects →"))
    );
    for page in pages {
        assert!(!page.contains(shipped.as_str().unwrap()), "{page}");
        // With no OpenCL, every time is a recorded one.
        let has_times =
            (page.contains(" ms ") || page.contains("milliseconds")) && !page.starts_with("Exercises");
        assert!(!has_times || page.contains("Recorded on Abacus 9"), "{page}");
    }
}

#[test]
fn a_bad_recording_is_refused_by_name() {
    let (sandbox, mut copying) = (Sandbox::new(), shipped_recording());
    sandbox.write("cut.json", &copying.to_string()[..2000]);
    sandbox.write("odd.json", r#"{"lecture": {"shared": 5}}"#);
    sandbox.write("old.json", include_str!("../data/bench-first-release.json"));
    copying["lecture"]["refusals"] = serde_json::json!([["interop", "no such extension"]]);
    sandbox.write("copying.json", copying.to_string());
    let files = sandbox.files();
    for (name, complaint) in [
        ("missing.json", "No such file"),
        ("cut.json", "is not a benchmark's JSON"),
        ("odd.json", "is not a benchmark's JSON"),
        ("old.json", "has no recording"),
        ("copying.json", "on a machine that can share"),
    ] {
        for export in ["", "--export handout.pdf"] {
            let message = sandbox.expect(1, &format!("lecture --recorded {name} {export}"));
            assert!(message.contains(name) && message.contains(complaint), "{message}");
        }
    }
    assert_eq!(sandbox.files(), files);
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
        window.send("key Escape");
        assert_eq!(layer_count(&window.ends_with(0), "acquires") > 0, name != "readback");
    }
}

#[test]
fn an_example_that_cannot_share_says_so() {
    for name in ["five_steps", "shared_texture", "own_context"] {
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
