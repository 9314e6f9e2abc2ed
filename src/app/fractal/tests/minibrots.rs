//! The minibrots that are found, against direct iteration in big numbers.

use dashu_int::IBig;

use crate::fractal::minibrot::{Minibrot, Region, search};
use crate::testing::*;

/// No row of pixels is on the real axis, which is all inside.
const SIZE: [u32; 2] = [48, 28];

fn find(scene: &Scene) -> Option<Minibrot> {
    search(&Region::whole(scene).unwrap(), &mut |_| true)
}

/// Checks that the minibrot of a view is one, and returns it.
fn check(re: &str, im: &str, zoom: &str) -> Minibrot {
    let from = scene(re, im, zoom, 1000, SIZE);
    let found = find(&from).unwrap_or_else(|| panic!("nothing at {re}, {im}, {zoom}"));
    let position = from.view.position_of(&found.nucleus);
    assert!([0, 1].iter().all(|&axis| (0.0..=f64::from(SIZE[axis])).contains(&position[axis])), "{found:?}");

    let bits = (found.depth * 3.33) as usize + 200;
    let [cx, cy] = found.nucleus.each_ref().map(|part| part.to_fixed(bits as i32));
    let (mut x, mut y, mut norms) = (IBig::ZERO, IBig::ZERO, Vec::new());
    for _ in 0..found.period {
        (x, y) = (((&x * &x - &y * &y) >> bits) + &cx, ((&x * &y) >> (bits - 1)) + &cy);
        norms.push(&x * &x + &y * &y);
        assert!(norms.last().unwrap() >> (2 * bits) < IBig::from(4), "{found:?} escapes");
    }
    // At the period Z is a million million times nearer to 0 than at any step before.
    let last = norms.pop().unwrap();
    assert!(&(last << 80) < norms.iter().min().unwrap(), "{found:?}");

    // In its frame it covers about as much as the whole set would, which is 74 pixels.
    let framed = found.frame(&from, 1.0);
    let inside = counts(&mut native(), &framed).iter().filter(|&&count| count == framed.limit()).count();
    assert!((55..95).contains(&inside), "{found:?} covers {inside} pixels");
    found
}

#[test]
fn shallow_nuclei_return_to_zero_at_their_period() {
    // The periods of these three are well known.
    assert_eq!(check("-1.75", "0", "30").period, 3);
    assert_eq!(check("-0.16", "1.035", "100").period, 4);
    assert_eq!(check("-1.6255", "0", "500").period, 5);
    check("-0.7453", "0.1127", "450");
    check("-0.743643887037158", "0.131825904205312", "1e10");
}

#[test]
fn deep_nuclei_return_to_zero_at_their_period() {
    // A minibrot beside a tip is about twice as deep as the view that it is found in.
    for (re, im, zoom, depth) in
        [("0", "1", "1e50", 100.0), ("-2", "0", "1e50", 100.0), ("0", "1", "1e100", 200.0)]
    {
        let found = check(re, im, zoom);
        assert!((found.depth - depth).abs() < 3.0, "{found:?}");
    }
}

#[test]
fn a_round_bulb_is_no_minibrot() {
    // Every multiple of a bulb's period is a candidate too. The last is a bulb of a minibrot.
    for (re, im, zoom) in [("-1", "0", "200"), ("-0.1226", "0.7449", "200"), ("-1.7729", "0", "5000")] {
        assert_eq!(find(&scene(re, im, zoom, 1000, SIZE)), None, "{re}, {im}");
    }
}

#[test]
fn a_search_stops_when_it_is_told_to() {
    let (region, mut calls) = (Region::whole(&scene("-1.75", "0", "30", 1000, SIZE)).unwrap(), 0);
    let found = search(&region, &mut |_| {
        calls += 1;
        false
    });
    assert_eq!((found, calls), (None, 1));
}

#[test]
fn every_view_of_a_spiral_has_one() {
    let first = find(&scene("-0.7493660008885925", "0.1249199738826533", "3e10", 1000, [1280, 720])).unwrap();
    assert!(first.period > 300, "{first:?}");
    // Each of these views holds that minibrot, somewhere off its centre.
    for index in 0..40 {
        let mut around = scene("0", "0", &format!("{}e9", 3 + 2 * index), 1000, [1280, 720]);
        around.view.centre = first.nucleus.clone();
        around.view.pan([f64::from(index * 137 % 1100) - 550.0, f64::from(index * 89 % 600) - 300.0]);
        assert!(find(&around).is_some(), "{:?}", around.view);
    }
}
