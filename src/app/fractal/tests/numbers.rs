//! Decimals, views and flights.

use crate::fractal::{Decimal, Flight, Place, Scene};
use crate::testing::seeded;
use proptest::prelude::*;

#[test]
fn numbers_are_read_as_people_write_them() {
    for (text, shown) in [
        ("1.00e014", "1e14"),
        ("1.3E4", "13000"),
        (" -.5 ", "-0.5"),
        ("+2.", "2"),
        ("1,25", "1.25"),
        ("0,125", "0.125"),
        ("-0", "0"),
        ("12e-9", "1.2e-8"),
    ] {
        assert_eq!(text.parse::<Decimal>().unwrap().to_string(), shown);
    }
    for text in ["", "-", ".", "NaN", "inf", "1e", "1.2.3", "0x10", "1_0", "1,000", "1e999999999999", "--1"] {
        assert!(text.parse::<Decimal>().is_err(), "{text:?}");
    }
}

#[test]
fn every_built_in_place_is_valid() {
    let places = Place::all();
    assert_eq!(places.len(), include_str!("../places.txt").lines().count() - 1);
    places.iter().for_each(|place| place.scene.check().unwrap());
    assert_ne!(Place::tour().scene, Scene::home([1280, 720]));
}

#[test]
fn a_flight_zooms_at_constant_speed_from_home() {
    let flight = Flight::to(Place::tour().scene);
    assert_eq!((flight.at(0.0), flight.at(1.0)), (Scene::home([1280, 720]), Place::tour().scene));
    for step in 0..10 {
        let [from, to] = [step, step + 1].map(|step| flight.at(f64::from(step) / 10.0).view.zoom.log10());
        assert!((to - from - flight.decades() / 10.0).abs() < 1e-6);
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn decimals_keep_every_digit(text in "-?[0-9]{1,60}\\.[0-9]{0,300}(e-?[0-9]{1,3})?") {
        let number: Decimal = text.parse().unwrap();
        prop_assert_eq!(number.to_string().parse::<Decimal>().unwrap(), number);
    }

    #[test]
    fn decimals_convert_as_the_standard_library_does(text in "-?[0-9]{1,20}\\.[0-9]{0,30}e-?[0-9]{1,2}") {
        prop_assert_eq!(text.parse::<Decimal>().unwrap().to_f64(), text.parse::<f64>().unwrap());
    }
}
