//! The library, through the scenarios of `tests/programs`. Each needs a process of its own.

use crate::support::*;

fn scenario(name: &str, driver: &str) -> String {
    Sandbox::new().with_display().with_layer(driver).succeed(&built("scenarios"), name)
}

#[test]
fn an_argument_of_the_wrong_kind_is_refused() {
    scenario("wrong-arguments", "good");
}

#[test]
fn structs_local_memory_samplers_and_grids_reach_the_kernel() {
    scenario("arguments", "good");
}

#[test]
fn every_format_goes_both_ways_on_every_path() {
    assert!(
        scenario("formats", "external")
            .contains("[Interop, External, Mapped, SharedPbo, ReadbackPbo, Readback]")
    );
}

#[test]
fn several_objects_take_one_acquire() {
    assert_eq!(layer_count(&scenario("group", "good"), "acquires"), 1);
}

#[test]
fn textures_that_are_painted_together_outlive_a_failed_launch() {
    scenario("together", "external");
}

#[test]
fn a_second_queue_is_put_in_order() {
    scenario("second-queue", "good");
    scenario("second-queue-on-paths", "external");
}

#[test]
fn a_shared_texture_resizes() {
    scenario("resize", "good");
}

#[test]
fn opengl_may_be_dropped_first() {
    scenario("drop-order", "good");
}

#[test]
fn foreign_objects_come_in_and_stay_their_owners() {
    scenario("foreign", "good");
}

#[test]
fn a_link_says_which_path_it_chose_and_why() {
    assert!(scenario("link", "good").contains("interop, then interop: None"));
    let refused = scenario("link", "error,own-memory");
    assert!(refused.contains("readback-pbo, then readback-pbo") && refused.contains("-9999"), "{refused}");
    let failed = scenario("link", "fails-later");
    assert!(
        failed.contains("interop, then mapped") && failed.contains("clEnqueueAcquireGLObjects"),
        "{failed}"
    );
}

#[test]
fn a_probe_works_after_required_arguments_or_says_what_to_do() {
    assert!(scenario("probe", "good").contains("Ok(())"));
    assert!(scenario("unreachable-probe", "good").contains("serve_trial()` first in `main`"));
}

#[test]
fn a_trials_child_never_starts_a_trial() {
    let sandbox = Sandbox::new();
    assert!(sandbox.succeed(&built("scenarios"), "unserved-trial").contains("serve_trial()` first"));
    assert_eq!(sandbox.files(), ["depth-0", "depth-1"]);
}

#[test]
fn a_laptops_strong_gpu_beats_the_weak_one_that_shares() {
    let sandbox = Sandbox::new().with_display().with_layer("laptop").with("POCL_DEVICES", "basic pthread");
    let log = sandbox.succeed(&built("scenarios"), "device");
    for line in ["first: pthread", "mapped on pthread", "shares: basic"] {
        assert!(log.contains(line), "{line}: {log}");
    }
}

#[test]
fn a_driver_can_find_mesas_own_functions() {
    scenario("mesa-symbols", "good");
}

#[test]
fn external_memory_that_cannot_be_imported_is_explained_and_leaks_nothing() {
    assert!(scenario("link", "error,external,dma-buf-only").contains("not opaque handles"));
    scenario("failed-import", "external,import-fails");
}

#[test]
fn a_ring_keeps_its_order_through_mistakes_and_a_new_size() {
    scenario("ring", "external,late");
    scenario("ring-pbo", "late,bad-pinning");
    scenario("ring", "external,own-memory");
}

#[test]
fn uniforms_reach_the_shaders_or_are_refused_by_name() {
    scenario("uniforms", "good");
}

#[test]
fn the_particles_follow_the_mouse_and_the_keys_where_nothing_shares() {
    let sandbox = Sandbox::new().with_display();
    let window = sandbox.open_program(&built("examples/particles"), "", "Particles");
    let lit = |x: usize, y: usize| {
        let pixels = window.pixels();
        let square = (y..y + 20).flat_map(|row| &pixels[1280 * row + x..][..20]);
        square.filter(|pixel| **pixel != [0; 3]).count()
    };
    until("the first set", || (lit(315, 218) > 350).then_some(()));
    // The Julia set of 0 is the unit circle, and four notches make it wider than the window is high.
    window.send("mousemove --window W 640 360 mousedown 1");
    until("a circle", || (lit(315, 218) < 200 && lit(882, 350) > 350).then_some(()));
    window.send("mouseup 1 click --repeat 4 4");
    until("a larger circle", || (lit(882, 350) < 200).then_some(()));
    window.send("key space");
    until("the first set again", || (lit(315, 218) > 350).then_some(()));
}

#[test]
fn the_example_of_frames_in_flight_measures_each_path() {
    let output = Sandbox::new().succeed(&built("examples/frames_in_flight"), "18");
    let row = output.lines().find(|line| line.starts_with("readback-pbo")).unwrap();
    assert_eq!(row.split_whitespace().filter(|word| word.parse::<u32>().is_ok_and(|n| n > 0)).count(), 3);
}
