//! What the releases promised: programs written against them build and run, and their files open.

use crate::support::*;

#[test]
fn a_program_written_against_the_first_release_runs() {
    let sandbox = Sandbox::new().with_display().with_layer("good");
    sandbox.succeed(&built("first-release"), "hidden");
    sandbox.succeed(&built("first-release"), "window");
}

#[test]
fn pictures_of_format_version_1_reopen_to_the_same_pixels() {
    let sandbox = Sandbox::new();
    // The deep picture was made with linear skips, which round differently from a series.
    for (name, may_round) in [("version-1-deep.png", 2), ("version-1-relief.png", 0)] {
        let stored = format!("{ROOT}/tests/data/{name}");
        sandbox.run(&format!("render {stored} --device native -o again.png"));
        let (again, stored) = (sandbox.decode("again.png"), sandbox.decode(&stored));
        assert_eq!(again.len(), stored.len(), "{name}");
        let bytes = again.as_flattened().iter().zip(stored.as_flattened());
        let differences: Vec<u8> = bytes.map(|(a, b)| a.abs_diff(*b)).filter(|&by| by > 0).collect();
        assert!(differences.len() <= may_round && differences.iter().all(|&by| by == 1), "{name}");
    }
}

#[test]
fn a_bookmark_of_format_version_1_opens_whole() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!(
        "render {ROOT}/tests/data/version-1.f3.toml --device native --size 64x48 -o small.png"
    ));
    assert!(
        sandbox.decode("small.png") == sandbox.decode(&format!("{ROOT}/tests/data/version-1-bookmark.png"))
    );
    sandbox.run(&format!("render {ROOT}/tests/data/version-1.f3.toml --samples 1 -o whole.ppm"));
    assert!(sandbox.read("whole.ppm").starts_with(b"P6\n800 600\n"));
}

#[test]
fn a_folder_that_the_second_release_began_is_resumed_and_kept_from_other_animations() {
    let sandbox = Sandbox::new();
    sandbox.succeed("cp".as_ref(), &format!("-r {ROOT}/tests/data/frames-version-2 f"));
    let rest = "--device native --size 32x18 --frames 4 -o f";
    assert!(
        sandbox.expect(1, &format!("animate starfish --range 3..4 {rest}")).contains("another animation")
    );
    assert!(sandbox.run(&format!("animate seahorse-valley {rest}")).contains("2 of 4 frames are there"));
    sandbox.run("animate seahorse-valley --device native --size 32x18 --frames 4 --samples 1 -o plain");
    assert!(sandbox.decode("f/frame-000003.png") == sandbox.decode("plain/frame-000003.png"));
}

#[test]
fn files_of_format_version_2_reopen_to_the_same_pixels_and_so_do_their_new_copies() {
    let sandbox = Sandbox::new();
    for (file, picture) in
        [("-turned.png", "turned"), ("-distance.png", "distance"), (".f3.toml", "bookmark")]
    {
        let stored = sandbox.decode(&format!("{ROOT}/tests/data/version-2-{picture}.png"));
        sandbox.run(&format!("render {ROOT}/tests/data/version-2{file} --device native -o new.png"));
        sandbox.run("render new.png --device native -o again.png");
        assert!(sandbox.decode("new.png") == stored && sandbox.decode("again.png") == stored, "{file}");
    }
}
