//! Repeated runs, and how sure a ratio of two medians is.

use std::time::{Duration, Instant};

use crate::fractal::random::Random;
use anyhow::Result;

use crate::figures::percentile;

/// The ratio of the medians, and the ends of its 95% interval from a seeded bootstrap.
pub fn ratio(slow: &[f64], fast: &[f64]) -> [f64; 3] {
    let mut random = Random::at(0);
    let mut redraw = |samples: &[f64]| {
        let drawn: Vec<f64> =
            samples.iter().map(|_| samples[random.uint() as usize % samples.len()]).collect();
        percentile(&drawn, 0.5)
    };
    let ratios: Vec<f64> = (0..1000).map(|_| redraw(slow) / redraw(fast)).collect();
    [percentile(slow, 0.5) / percentile(fast, 0.5), percentile(&ratios, 0.025), percentile(&ratios, 0.975)]
}

pub fn milliseconds(time: Duration) -> f64 {
    1e3 * time.as_secs_f64()
}

/// Calls `run` at least `least` times, and up to `most` while `time` lasts.
pub fn repeat(
    least: usize,
    most: usize,
    time: Duration,
    mut run: impl FnMut(usize) -> Result<()>,
) -> Result<()> {
    let start = Instant::now();
    (0..most).take_while(|&count| count < least || start.elapsed() < time).try_for_each(&mut run)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_holds_the_ratio_and_widens_with_noise() {
        let around = |centre: f64, spread: f64| {
            (0..41).map(|n| centre + spread * (f64::from(n) / 20.0 - 1.0)).collect::<Vec<_>>()
        };
        let [value, low, high] = ratio(&around(6.0, 0.1), &around(2.0, 0.1));
        let [_, wider_low, wider_high] = ratio(&around(6.0, 2.0), &around(2.0, 0.1));
        assert_eq!(value, 3.0);
        assert!(wider_low < low && low < 3.0 && 3.0 < high && high < wider_high);
    }
}
