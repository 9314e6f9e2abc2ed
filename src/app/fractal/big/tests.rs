//! Each way to take a step, against plain big integers.

use dashu_int::ops::Abs;

use super::*;

const METHODS: [Multiplier; 5] =
    [Multiplier::Short, Multiplier::Limbs, Multiplier::Vector, Multiplier::Team, Multiplier::Fourier];

/// Checks each step from the method's own last value, so that errors do not build up.
fn check(c: [&str; 2], most: usize, steps: usize) {
    let c = c.map(|part| part.parse::<Decimal>().unwrap());
    let scale = most + 400;
    let [re, im] = c.each_ref().map(|part| part.to_fixed(scale as i32));
    let is_short = limbs::limbs_for(most as f64) <= short::MOST_LIMBS;
    for method in METHODS
        .into_iter()
        .filter(|&method| method.is_available() && (is_short || method != Multiplier::Short))
    {
        let mut orbit = method.orbit(&c, most as f64);
        for step in 0..steps {
            let bits = if step % 7 == 5 { most / 2 } else { most };
            let [x, y] = orbit.value(scale);
            let expected = [((&x * &x - &y * &y) >> scale) + &re, ((&x * &y) >> (scale - 1)) + &im];
            let rounded = orbit.step(bits as f64);
            let found = orbit.value(scale);
            for (found, expected) in found.iter().zip(&expected) {
                assert!(
                    (found - expected).abs() >> (scale - bits) == IBig::ZERO,
                    "{method:?} at {most} bits, step {step}"
                );
            }
            let exact = Complex::from_fixed(&found, scale);
            let error = rounded + exact * Complex::new(-1.0, 0.0, 0);
            assert!(
                error == Complex::ZERO || error.exponent < exact.exponent - 49,
                "{method:?}, step {step}: {rounded:?} for {exact:?}"
            );
        }
    }
}

#[test]
fn every_method_is_right_at_every_length() {
    for bits in [60, 150, 200, 290, 350, 420, 484, 700, 1111, 3650, 9000, 21_700] {
        check(["-0.1234567", "0.6543219"], bits, 40);
    }
    check(["-1.1", "-0.2"], 99_000, 24);
}

#[test]
fn long_runs_of_equal_bits_and_tiny_values_are_right() {
    for c in [
        ["0", "1"],
        ["-2", "0"],
        ["-1", "1e-300"],
        ["-1e-200", "-1e-250"],
        ["-1.75", "0"],
        ["-1", "0"],
        ["-1", "-1e-40"],
    ] {
        check(c, 2500, 30);
        check(c, 480, 30);
    }
}

#[test]
fn helpers_and_their_dismissal_change_nothing() {
    let c = ["-0.7436", "0.1"].map(|part| part.parse::<Decimal>().unwrap());
    let after = |method: Multiplier| {
        let mut orbit = if method.is_available() { method } else { Multiplier::Limbs }.orbit(&c, 3000.0);
        (
            (0..4000).map(|step| orbit.step(3000.0 - f64::from(step % 900))).collect::<Vec<_>>(),
            orbit.value(3000),
        )
    };
    assert!(after(Multiplier::Team) == after(Multiplier::Vector));
}
