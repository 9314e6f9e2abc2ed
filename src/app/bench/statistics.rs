//! Repeated runs, and how sure a ratio of two medians is.

use std::time::{Duration, Instant};

use anyhow::Result;

use crate::figures::percentile;
use crate::fractal::random::Random;

/// The fewest runs that give the median a 95% interval. With five, the true median lies outside all of
/// them one time in sixteen.
pub const FEWEST_RUNS: usize = 6;

/// With fewer runs, none lies beyond the 99th percentile.
pub const RUNS_FOR_P99: usize = 100;

/// The percentile at `share`, if at least one of the runs lies beyond it.
pub fn supported_percentile(samples: &[f64], share: f64) -> Option<f64> {
    (samples.len() as f64 * (1.0 - share) > 0.999).then(|| percentile(samples, share))
}

/// The ends of the median's 95% interval, from the samples' ranks.
pub fn median_interval(samples: &[f64]) -> Option<[f64; 2]> {
    let reach = 0.98 / (samples.len() as f64).sqrt();
    (samples.len() >= FEWEST_RUNS)
        .then(|| [0.5 - reach, (0.5 + reach).min(1.0)].map(|share| percentile(samples, share)))
}

/// The ends of the 95% interval of the ratio of the medians, from a seeded bootstrap.
pub fn ratio_interval(slow: &[f64], fast: &[f64]) -> Option<[f64; 2]> {
    if slow.len().min(fast.len()) < FEWEST_RUNS {
        return None;
    }
    let mut random = Random::at(0);
    let mut redraw = |samples: &[f64]| {
        let drawn: Vec<f64> =
            samples.iter().map(|_| samples[random.uint() as usize % samples.len()]).collect();
        percentile(&drawn, 0.5)
    };
    let ratios: Vec<f64> = (0..1000).map(|_| redraw(slow) / redraw(fast)).collect();
    Some([0.025, 0.975].map(|share| percentile(&ratios, share)))
}

pub fn milliseconds(time: Duration) -> f64 {
    1e3 * time.as_secs_f64()
}

/// Calls `run` at least `least` times, and up to `most` while `time` lasts.
pub fn repeat(least: usize, most: usize, time: Duration, mut run: impl FnMut() -> Result<()>) -> Result<()> {
    let start = Instant::now();
    for count in 0..most {
        if count >= least && start.elapsed() >= time {
            break;
        }
        run()?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn few_runs_support_no_tail_and_no_interval() {
        let runs = |count: u32| (1..=count).map(f64::from).collect::<Vec<_>>();
        let tails = |count| [0.95, 0.99].map(|share| supported_percentile(&runs(count), share));
        assert_eq!(
            [tails(19), tails(20), tails(100)],
            [[None, None], [Some(19.0), None], [Some(95.0), Some(99.0)]]
        );
        assert_eq!(
            [5, 6, 100].map(|count| median_interval(&runs(count))),
            [None, Some([1.0, 6.0]), Some([41.0, 60.0])]
        );
        assert_eq!(ratio_interval(&runs(3), &runs(100)), None);
    }

    #[test]
    fn the_interval_holds_the_ratio_and_widens_with_noise() {
        let around = |centre: f64, spread: f64| {
            (0..41).map(|n| centre + spread * (f64::from(n) / 20.0 - 1.0)).collect::<Vec<_>>()
        };
        let [low, high] = ratio_interval(&around(6.0, 0.1), &around(2.0, 0.1)).unwrap();
        let [wider_low, wider_high] = ratio_interval(&around(6.0, 2.0), &around(2.0, 0.1)).unwrap();
        assert!(wider_low < low && low < 3.0 && 3.0 < high && high < wider_high);
    }
}
