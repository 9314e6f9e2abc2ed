//! Files that are dropped on the window.

use crate::support::*;

#[test]
fn a_location_and_a_palette_are_opened() {
    let sandbox = Sandbox::new().with_display().with_dropping();
    let flags = "--device native --size 160x90 --samples 1";
    sandbox.run(&format!("render {flags} --center -0.75,0.1 --zoom 100 -o place.png"));
    sandbox.write("two.map", "255 0 0\n0 0 255\n");
    sandbox.run(&format!("render place.png {flags} --palette two.map -o expected.ppm"));
    let window = sandbox.open(&format!("{flags} --screenshot shown.ppm"));
    window.drop_file("place.png").drop_file("two.map").rests();
    window.quit();
    assert!(agreement(&sandbox.decode("shown.ppm"), &sandbox.decode("expected.ppm")) > 0.99);
}

/// With an empty cache, the file comes while the drivers are being tried or the kernel is being built.
#[test]
fn a_photo_goes_to_a_kernel_that_has_yet_to_start() {
    let sandbox = Sandbox::new().with_display().with_dropping().with_empty_cache();
    sandbox.write(
        "k.cl",
        "kernel void k(read_only image2d_t photo, write_only image2d_t out) {
            int2 at = (int2)(get_global_id(0), get_global_id(1));
            write_imagef(out, at, read_imagef(photo, at)); }",
    );
    sandbox.run("render --device native --size 160x90 -o photo.png");
    let window = sandbox.open("--kernel k.cl --size 160x90 --screenshot shown.ppm");
    window.drop_file("photo.png").wait_for("input: photo.png").rests();
    window.quit();
    assert!(sandbox.decode("shown.ppm") == sandbox.decode("photo.png"));
}

#[test]
fn a_location_moves_a_kernel_that_takes_a_view() {
    let sandbox = Sandbox::new().with_display().with_dropping();
    let kernel = format!("--kernel {ROOT}/tests/data/tutorials.cl --entry image_float --size 160x90");
    sandbox.write("place.kfr", "Re: -0.75\nIm: 0\nZoom: 4\nIterations: 50\n");
    sandbox.run(&format!("render place.kfr {kernel} -o expected.ppm"));
    let window = sandbox.open(&format!("{kernel} --screenshot shown.ppm"));
    window.drop_file("place.kfr").wait_for("kernel image_float").rests();
    window.quit();
    assert!(sandbox.decode("shown.ppm") == sandbox.decode("expected.ppm"));
}
