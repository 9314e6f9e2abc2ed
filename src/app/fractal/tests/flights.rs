//! Flights between two places.

use crate::fractal::Flight;

use crate::testing::*;

#[test]
fn a_flight_between_any_two_places_never_jumps() {
    let at = |re, zoom, limit, rotation| {
        let mut scene = scene(re, "0.1", zoom, limit, [320, 180]);
        scene.view.rotation = rotation;
        scene
    };
    let places = [
        at("-0.75", "1e30", 9000, 170.0),
        at("-0.7500001", "1e12", 500, -170.0),
        at("-0.75", "3", 100, 0.0),
        at("0.3", "3", 100, 0.0),
    ];
    for (from, to) in places.iter().flat_map(|from| places.iter().map(move |to| (from, to))) {
        let flight = Flight::between(from, to.clone());
        let scenes: Vec<Scene> =
            (0..=1000).map(|step| flight.at(Flight::eased(f64::from(step) / 1000.0))).collect();
        assert_eq!((&scenes[0].view, &scenes[1000]), (&from.view, to));
        for [before, after] in scenes.array_windows().map(|pair| pair.each_ref().map(|scene| &scene.view)) {
            let [x, y] = before.position_of(&after.centre);
            assert!((x - 160.0).hypot(y - 90.0) < 30.0, "{before:?} to {after:?}");
            assert!((before.zoom.log10() - after.zoom.log10()).abs() < 0.1);
            assert!(before.grid().turn[0] - after.grid().turn[0] < 0.01);
        }
    }
    assert!(Flight::eased(0.01) < 0.001 && Flight::eased(0.99) > 0.999 && Flight::eased(0.5) == 0.5);
}
