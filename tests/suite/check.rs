//! `cardioid check`, on the twins of `five_steps`, on the lab, and on a C program that makes each mistake.

use std::path::Path;

use serde_json::Value;

use crate::support::*;

/// The system's own, which has its packages.
const PYTHON: &str = "/usr/bin/python3";

/// A folder with the kernels and the Python programs, and a display.
fn workplace() -> Sandbox {
    let sandbox = Sandbox::new().with_display().with("PYTHONPATH", ".").with("RUST_LOG", "cardioid=warn");
    for folder in ["examples", "lab", "lab/solutions"] {
        for entry in Path::new(ROOT).join(folder).read_dir().unwrap().map(Result::unwrap) {
            if entry.path().extension().is_some_and(|extension| extension == "cl" || extension == "py") {
                std::fs::copy(entry.path(), sandbox.path("").join(entry.file_name())).unwrap();
            }
        }
    }
    sandbox
}

/// Builds the C file `source`, and returns the command that starts it.
fn compile(sandbox: &Sandbox, source: &str) -> String {
    let name = Path::new(source).file_stem().unwrap().display();
    let flags = "-Wall -Wextra -Werror -O1 -lglfw -lGL -lOpenCL";
    sandbox.succeed(Path::new("cc"), &format!("-I{ROOT}/lab {ROOT}/{source} -o {name} {flags}"));
    format!("./{name}")
}

/// The commands for the C and the Python version of the program `stem`.
fn twins(sandbox: &Sandbox, stem: &str) -> [String; 2] {
    [compile(sandbox, &format!("{stem}.c")), format!("{PYTHON} {}.py", stem.rsplit('/').next().unwrap())]
}

fn kinds(findings: &Value) -> Vec<&str> {
    let mut kinds: Vec<&str> =
        findings.as_array().unwrap().iter().map(|one| one["kind"].as_str().unwrap()).collect();
    kinds.dedup();
    kinds
}

fn check(sandbox: &Sandbox, status: i32, arguments: &str) -> (Value, String) {
    let output = sandbox.expect(status, &format!("check --json report.json {arguments}"));
    (sandbox.json("report.json"), output)
}

#[test]
fn each_mistake_is_caught_in_a_c_program() {
    let sandbox = workplace();
    let program = compile(&sandbox, "tests/programs/mistakes.c");
    for (name, kind, call) in [
        ("no-acquire", "no-acquire", "clEnqueueNDRangeKernel"),
        ("buffer-read-no-acquire", "no-acquire", "clEnqueueReadBuffer"),
        ("buffer-part-no-acquire", "no-acquire", "clEnqueueNDRangeKernel"),
        ("no-release", "no-release", "clEnqueueAcquireGLObjects"),
        ("no-release-once", "no-release", "clReleaseMemObject"),
        ("double-release", "double-release", "clEnqueueReleaseGLObjects"),
        ("plain-context", "context", "clCreateFromGLTexture"),
        ("null-context", "context", "clCreateContext"),
        ("incomplete", "incomplete-texture", "clCreateFromGLTexture"),
        ("no-storage", "no-storage", "clCreateFromGLTexture"),
        ("deleted", "deleted", "clEnqueueAcquireGLObjects"),
        ("redefined", "redefined", "clEnqueueAcquireGLObjects"),
        ("no-wait", "no-wait", "clEnqueueReleaseGLObjects"),
        ("no-wait-once", "no-wait", "clEnqueueReleaseGLObjects"),
        ("not-shared", "not-shared", "clEnqueueAcquireGLObjects"),
    ] {
        let (report, output) = check(&sandbox, 1, &format!("-- {program} {name}"));
        let first = &report["mistakes"][0];
        assert!(kinds(&report["mistakes"]) == [kind] && first["call"] == call, "{name}: {output}");
        assert!(output.contains(&format!("Mistake 1, in {call}")) && output.contains("Fix: "), "{output}");
        assert!(report["imitated"] == true && first["message"].is_string() && first["fix"].is_string());
    }
}

#[test]
fn right_programs_get_their_pixels_and_no_complaint() {
    let sandbox = workplace();
    let program = compile(&sandbox, "tests/programs/mistakes.c");
    let objects = ["texture", "buffer", "renderbuffer", "floats", "halves", "mipmaps", "old-calls"];
    for name in objects.into_iter().chain(["wait-for-event", "poll", "second-queue", "many-steps"]) {
        let (report, output) = check(&sandbox, 0, &format!("-- {program} {name}"));
        assert!(
            report["acquires"] == 5 && output.contains("No mistake was seen in 5 acquires"),
            "{name}: {output}"
        );
        assert!(output.contains("imitated by copying") && output.contains("cannot see"), "{output}");
        assert_eq!(kinds(&report["remarks"]), ["no-gpu"], "{name}");
    }
    let (_, output) = check(&sandbox, 0, &format!("-- {program} leak"));
    assert!(output.contains("without releasing 5 events"), "{output}");
}

#[test]
fn what_was_not_checked_is_not_called_right_and_the_status_is_the_programs() {
    let sandbox = workplace();
    let program = compile(&sandbox, "tests/programs/mistakes.c");
    for (command, status, words) in [
        (format!("{program} odd-format"), 3, "cannot be imitated: its format"),
        (format!("{program} crash"), 137, "ended by a signal"),
        (format!("{} 32 32 1", compile(&sandbox, "lab/readback.c")), 0, "never acquired"),
        ("ls --no-such-flag".into(), 2, "made no OpenCL call"),
    ] {
        let (report, output) = check(&sandbox, status, &format!("-- {command}"));
        assert!(output.split_whitespace().collect::<Vec<_>>().join(" ").contains(words), "{output}");
        assert!(
            kinds(&report["mistakes"]).is_empty() && (status == 137 || !output.contains("No mistake")),
            "{output}"
        );
    }
    assert!(sandbox.expect(1, "check -- ./absent").contains("cannot start ./absent"));
    assert!(
        sandbox
            .with("CARDIOID_LAYER", "gone.so")
            .expect(1, "check ls")
            .contains("the layer is not at gone.so")
    );
}

#[test]
fn a_driver_that_shares_is_only_watched_and_may_need_no_wait() {
    // The test layer plays the driver, and finds OpenGL only because the program is linked with it.
    for (driver, flag, is_imitated, is_wrong) in
        [("good", "", false, true), ("unlisted", "", false, false), ("unlisted", "--imitate", true, true)]
    {
        let sandbox = workplace().with_layer(driver);
        let program = compile(&sandbox, "tests/programs/mistakes.c");
        let (report, output) = check(&sandbox, is_wrong.into(), &format!("{flag} -- {program} no-wait"));
        assert_eq!(report["imitated"], is_imitated, "{output}");
        assert_eq!(output.contains("layer: acquires=5"), !is_imitated, "{output}");
    }
}

#[test]
fn the_twins_of_five_steps_draw_the_set_under_check() {
    let sandbox = workplace();
    sandbox.run("render --zoom 1.6666667 --iterations 100 --escape-radius 16 --palette steps --size 1280x720 -o set.ppm");
    let black = |pixels: &[[u8; 3]]| pixels.iter().map(|pixel| *pixel == [0; 3]).collect::<Vec<_>>();
    let set = black(&sandbox.decode("set.ppm"));
    for command in twins(&sandbox, "examples/five_steps") {
        let window = sandbox.open_program(Path::new(PROGRAM), &format!("check -- {command}"), "Five");
        until(&command, || (agreement(&black(&window.pixels()), &set) > 0.999).then_some(()));
        window.send("key Escape");
        let log = window.ends_with(0);
        assert!(log.contains("No mistake was seen") && !log.contains("without releasing"), "{log}");
    }
}

#[test]
fn an_interrupted_check_still_reports() {
    let sandbox = workplace();
    let command = compile(&sandbox, "lab/broken.c");
    let window =
        sandbox.open_program(Path::new(PROGRAM), &format!("check --json report.json -- {command}"), "Lab");
    window.wait_for("Mistake 3");
    sandbox.succeed(Path::new("kill"), &window.process_id().to_string());
    assert!(window.ends_with(1).contains("Found 3 mistakes"));
    assert_eq!(kinds(&sandbox.json("report.json")["mistakes"]).len(), 3);
}

#[test]
fn a_check_that_fails_does_not_leave_the_program_running() {
    let sandbox = Sandbox::new();
    sandbox.write("a.sh", "echo $$ >pid; echo unknown >>$CARDIOID_CHECK_REPORT; exec sleep 600 >&- 2>&-");
    assert!(sandbox.expect(1, "check -- sh a.sh").contains("another version"));
    let process = String::from_utf8(sandbox.read("pid")).unwrap();
    let was_running = sandbox.command("kill", &process).output().unwrap().status.success();
    assert!(!was_running);
}

#[test]
fn the_labs_starters_and_solutions_do_what_its_sheet_says() {
    let sandbox = workplace();
    for (stem, has_bar, mistakes) in [
        ("readback", false, &[][..]),
        ("solutions/shared", false, &[]),
        ("broken", false, &["incomplete-texture", "no-acquire", "no-wait"]),
        ("solutions/mended", true, &[]),
    ] {
        for command in twins(&sandbox, &format!("lab/{stem}")) {
            let arguments = format!("check --json report.json -- {command} 640 360");
            let window = sandbox.open_program(Path::new(PROGRAM), &arguments, "Lab");
            // The blue of the rings grows from left to right, whatever the time.
            let is_right = |(index, pixel): (usize, &[u8; 3])| match index / 640 {
                ..36 if has_bar => *pixel == [255; 3],
                _ => usize::from(pixel[2]).abs_diff(index % 640 * 255 / 640) <= 1,
            };
            until(&command, || window.pixels().iter().enumerate().all(is_right).then_some(()));
            if !mistakes.is_empty() {
                window.wait_for("Mistake 3");
            }
            window.send("key Escape");
            let log = window.ends_with((!mistakes.is_empty()).into());
            let report = sandbox.json("report.json");
            assert_eq!(kinds(&report["mistakes"]), mistakes, "{command}: {log}");
            assert_eq!(report["acquires"] == 0, stem == "readback", "{command}: {log}");
        }
    }
}

#[test]
fn the_labs_programs_refuse_a_narrow_picture() {
    let sandbox = workplace();
    for command in twins(&sandbox, "lab/readback") {
        let (program, script) = command.split_once(' ').unwrap_or((&command, ""));
        let output = sandbox.command(program, &format!("{script} 31 32")).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && message.contains("from 32 to 8192"), "{command}: {message}");
    }
}
