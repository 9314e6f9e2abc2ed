//! Nothing is lost: the user's work and place outlast signals, lost displays and bad homes.

use std::os::unix::process::CommandExt;
use std::process::Stdio;

use crate::support::*;

/// Runs a line of shell, with `cardioid` standing for the program. Returns the status and stderr.
fn shell(sandbox: &Sandbox, line: &str) -> (Option<i32>, String) {
    let output =
        sandbox.command("sh", "-c").arg(line.replace("cardioid ", &format!("{PROGRAM} "))).output().unwrap();
    (output.status.code(), String::from_utf8_lossy(&output.stderr).into())
}

fn signal(sandbox: &Sandbox, arguments: &str) {
    assert!(shell(sandbox, &format!("kill {arguments}")).0 == Some(0));
}

fn parts(sandbox: &Sandbox) -> usize {
    sandbox.files().iter().filter(|name| name.ends_with(".part")).count()
}

#[test]
fn a_location_comes_from_a_pipe_from_text_or_from_a_bookmark() {
    let sandbox = Sandbox::new();
    let rest = "--device native --size 32x18 -o";
    sandbox.run(&format!("render --center -0.75,0.1 --zoom 100 {rest} expected.png"));
    std::fs::create_dir_all(sandbox.path("data/cardioid/bookmarks")).unwrap();
    sandbox
        .write("data/cardioid/bookmarks/my.valley.f3.toml", "Re: -0.75\nIm: 0.1\nZoom: 100\nImagPointsUp: 1");
    for line in [
        "cat data/*/*/* | cardioid render /dev/stdin",
        "cat expected.png | cardioid render /dev/stdin",
        "cardioid render --at '-0.75 + 0.1i, zoom 10^2'",
        "cardioid render --at '-0.75, 0.1' --zoom 100",
        "cardioid render my.valley",
    ] {
        let (status, stderr) = shell(&sandbox, &format!("rm -f a.png; {line} {rest} a.png"));
        assert!(status == Some(0) && !stderr.contains("warning"), "{line}: {stderr}");
        assert!(sandbox.read("a.png") == sandbox.read("expected.png"), "{line}");
    }
    assert!(sandbox.run(&format!("render --at 0.3,0.5 {rest} a.png")).contains("no zoom"));
    assert!(sandbox.expect(2, "render --at Re=0.3 -o a.png").contains("no Im"));
}

#[test]
fn nohup_protects_a_render_and_a_kill_leaves_no_litter() {
    let sandbox = Sandbox::new();
    let endless = format!("{PROGRAM} render --device native --size 60000x60000 -o a.ppm");
    let mut child = sandbox.command("nohup", &endless).stdout(Stdio::null()).spawn().unwrap();
    until("the temporary file", || (parts(&sandbox) == 1).then_some(()));
    signal(&sandbox, &format!("-HUP {}", child.id()));
    sandbox.run("render --device native --size 8x8 -o b.ppm");
    assert_eq!((child.try_wait().unwrap(), parts(&sandbox)), (None, 1), "a running render keeps its file");

    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(parts(&sandbox), 1);
    sandbox.run("render --device native --size 8x8 -o b.ppm");
    assert_eq!(sandbox.files(), ["b.ppm"]);
}

#[test]
fn empty_and_broken_frames_are_rendered_again() {
    let sandbox = Sandbox::new();
    let animate = || sandbox.run("animate seahorse-valley --device native --size 48x28 --frames 4 -o f");
    animate();
    let names = [0, 1, 2].map(|index| format!("f/frame-00000{index}.png"));
    let good = names.each_ref().map(|name| sandbox.read(name));
    let mut flipped = good[2].clone();
    flipped[good[2].len() - 40] ^= 1;
    for (name, bad) in names.iter().zip([&[][..], &good[1][..good[1].len() - 30], &flipped]) {
        sandbox.write(name, bad);
    }
    assert!(animate().contains("1 of 4 frames are there already"));
    assert!(names.map(|name| sandbox.read(&name)) == good);
}

#[test]
fn ctrl_c_during_an_mp4_prints_one_line() {
    let sandbox = Sandbox::new().with("RUST_LOG", "cardioid=warn");
    let mut command =
        sandbox.command(PROGRAM, "animate --device native --size 320x180 --frames 99999 -o a.mp4");
    let child = command.process_group(0).stderr(Stdio::piped()).spawn().unwrap();
    until("some video", || sandbox.files().first().filter(|name| !sandbox.read(name).is_empty()).map(drop));
    signal(&sandbox, &format!("-s INT -- -{}", child.id()));
    assert_eq!(String::from_utf8_lossy(&child.wait_with_output().unwrap().stderr), "error: interrupted\n");
    assert_eq!(sandbox.files(), [""; 0]);
}

#[test]
fn running_out_of_memory_is_a_message() {
    let sandbox = Sandbox::new().with("RAYON_NUM_THREADS", "2").with("MALLOC_ARENA_MAX", "1");
    let line = "ulimit -v 150000; cardioid render --device native --iterations 2 --size 8000x8000 -o a.gif";
    let (status, stderr) = shell(&sandbox, line);
    assert!(status == Some(1) && stderr.contains("error: out of memory"), "{status:?}: {stderr}");
    assert_eq!(sandbox.files(), [""; 0]);
}

#[test]
fn a_home_that_cannot_be_written_still_has_opencl_and_errors_name_the_users_file() {
    // Not even root can write under /proc.
    let sandbox = Sandbox::new();
    let temporary = sandbox.path("").display().to_string();
    let sandbox =
        sandbox.with("HOME", "/proc/home").with("XDG_CACHE_HOME", "/proc/cache").with("TMPDIR", &temporary);
    let kernel = format!("{ROOT}/kernels/gallery/integer.cl");
    sandbox.run(&format!("render --kernel {kernel} --size 8x8 -o a.png"));
    let error = sandbox.expect(1, "render -o /proc/a.png");
    assert!(error.contains("cannot write /proc/a.png") && !error.contains(".part"), "{error}");
}

#[test]
fn losing_the_window_or_the_display_keeps_the_place() {
    for (arguments, loss) in [("", "window"), ("--tour", "window"), ("", "display"), ("--tour", "display")] {
        let sandbox = Sandbox::new().with_display();
        let window =
            sandbox.open(&format!("starfish {arguments} --size 160x90 --samples 1 --stats stats.json"));
        window.wait_for(if arguments.is_empty() { "at rest" } else { "Using " });
        if loss == "window" {
            window.send("windowclose W");
        } else {
            signal(&sandbox, &format!("-KILL {}", sandbox.server()));
        }
        let log = window.ends_with(1);
        assert!(log.contains("was lost") && log.contains("You were at --center"), "{loss}: {log}");
        assert!(!log.contains("error: the viewer failed") && !log.contains("thread '"), "{loss}: {log}");
        sandbox.run("render recovered-001 --size 16x9 -o recovered.ppm");
        sandbox.run("render starfish --size 16x9 -o starfish.ppm");
        assert!(!arguments.is_empty() || sandbox.read("recovered.ppm") == sandbox.read("starfish.ppm"));
        assert_eq!(parts(&sandbox), 0);
    }
}

#[test]
fn esc_closes_a_panel_before_it_quits_and_russian_letters_work() {
    let sandbox = Sandbox::new().with_display();
    let window = sandbox.open("--device native --size 640x480 --samples 1");
    let bare = window.rests().send("key i").rests().pixels();
    assert!(sandbox.command("setxkbmap", "ru").status().unwrap().success());
    // 43 is the key that has H on an American keyboard.
    assert!(window.send("key 43").rests().pixels() != bare);
    assert!(window.send("key Escape").rests().pixels() == bare);
    window.send("key Escape");
    window.ends_with(0);
}

#[test]
fn a_picture_from_cpu_palette_records_what_it_shows() {
    let sandbox = Sandbox::new().with_display();
    let window = sandbox.open("--path cpu-palette --relief --samples 4 --size 96x64 --screenshot shown.png");
    window.rests();
    window.quit();
    sandbox.run("render shown.png -o again.png");
    assert!(agreement(&sandbox.decode("shown.png"), &sandbox.decode("again.png")) > 0.99);
}

#[test]
fn a_signal_keeps_the_viewers_place_and_its_stats() {
    for name in ["INT", "TERM", "HUP"] {
        let sandbox = Sandbox::new().with_display();
        let window = sandbox.open("seahorse-valley --size 64x36 --samples 1 --stats stats.json");
        signal(&sandbox, &format!("-s {name} {}", window.rests().process_id()));
        assert!(window.ends_with(1).contains("error: interrupted"), "{name}");
        assert_eq!((&sandbox.json("stats.json")["width"], parts(&sandbox)), (&64.into(), 0), "{name}");
        for place in ["last-view", "seahorse-valley"] {
            sandbox.run(&format!("render {place} --device native --size 16x9 -o {place}.ppm"));
        }
        assert!(sandbox.read("last-view.ppm") == sandbox.read("seahorse-valley.ppm"), "{name}");
    }
}

#[test]
fn an_orbit_that_is_cut_off_leaves_nothing_in_the_cache() {
    let sandbox = Sandbox::new().with_empty_cache();
    let slow =
        "render --device native --center -0.75,1e-8 --zoom 1e3000 --iterations 2e7 --size 4x4 -o a.png";
    let mut child = sandbox.command(PROGRAM, slow).spawn().unwrap();
    let (orbits, open_files) = (sandbox.path("cache/cardioid/orbits"), format!("/proc/{}/fd", child.id()));
    let is_orbit =
        |entry: std::fs::DirEntry| entry.path().read_link().is_ok_and(|path| path.starts_with(&orbits));
    until("the orbit's file", || {
        std::fs::read_dir(&open_files).unwrap().flatten().any(is_orbit).then_some(())
    });
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(orbits.read_dir().unwrap().count(), 0);
}

#[test]
fn an_ffmpeg_that_writes_nothing_spares_the_old_video() {
    let sandbox = Sandbox::new();
    sandbox.write("script", "#!/bin/sh\ncat >/dev/null\n");
    sandbox.write("a.mp4", "good");
    let animate = "cardioid animate --device native --size 16x8 --frames 2 -o a.mp4";
    let (status, stderr) =
        shell(&sandbox, &format!("install -m 755 script ffmpeg; PATH=$PWD:$PATH {animate}"));
    assert!(status == Some(1) && stderr.contains("wrote nothing"), "{stderr}");
    assert_eq!(sandbox.read("a.mp4"), b"good");
}

#[test]
fn a_folder_knows_which_animation_it_holds() {
    let sandbox = Sandbox::new();
    let source = "kernel void k(global float *out, float level) { out[get_global_id(1) * 8 + get_global_id(0)] = level; }";
    sandbox.write("k.cl", source);
    let animate = "animate --kernel k.cl --size 8x8 -o f";
    sandbox.run(&format!("{animate} --frames 4"));
    let shorter = sandbox.run(&format!("{animate} --frames 2"));
    assert!(shorter.contains("2 frames of a longer run") && shorter.contains("2 of 2 frames"), "{shorter}");
    for change in ["--arg level=2", "--steps 2", "--fps 7"] {
        assert!(sandbox.expect(1, &format!("{animate} {change}")).contains("another animation"), "{change}");
    }
    sandbox.write("k.cl", source.replace("= level", "= -level"));
    assert!(sandbox.expect(1, animate).contains("another kernel"));

    // Of two animations that start at once in one folder, one is refused.
    let part = |place: &str, range: &str| {
        format!("cardioid animate {place} --device native --size 16x9 --frames 8 --range {range} -o g")
    };
    let (_, stderr) =
        shell(&sandbox, &format!("{} & {}; wait", part("starfish", "0..2"), part("dendrite", "2..4")));
    assert_eq!(stderr.matches("another animation").count(), 1, "{stderr}");
    assert_eq!(sandbox.path("g").read_dir().unwrap().count(), 3);
}
