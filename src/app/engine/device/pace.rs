//! Sizing launches from measured speed, so that none runs long.

use std::time::Duration;

/// Decides how many pixels a launch takes, and how many steps each may make.
///
/// Their product never exceeds the work that the device has been seen to do in the target time. So
/// a launch stays short even if every pixel in it uses its whole budget.
pub struct Pace {
    /// Pixels that keep the device busy.
    width: f64,
    /// Steps a second that the device has proved.
    rate: f64,
    /// Steps that a pixel used in the last launch, on average.
    typical: f64,
    /// The largest budget that the device can run.
    max_budget: f64,
}

/// The kernels' tally of work has 32 bits for one work item in eight or more.
const MAX_WORK: f64 = 3e10;
/// Below this, loading and storing pixels would take most of the time.
const MIN_BUDGET: f64 = 128.0;

impl Pace {
    /// Starts far below any real device's speed.
    pub fn new(width: u32, max_budget: u32) -> Self {
        Self {
            width: width.into(),
            rate: 2e5 * f64::from(width),
            typical: MIN_BUDGET,
            max_budget: max_budget.into(),
        }
    }

    /// The pixels to take of those `waiting`, and each one's budget, for a launch of up to `time`.
    pub fn plan(&self, waiting: u32, limit: u32, time: Duration) -> (u32, u32) {
        let work = (self.rate * time.as_secs_f64()).min(MAX_WORK);
        let wanted = (2.0 * self.typical).min(limit.into()).clamp(MIN_BUDGET, self.max_budget);
        // Whole multiples of the width leave no lanes idle at the end.
        let pixels = ((work / wanted / self.width).floor().max(1.0) * self.width).min(waiting.into());
        (pixels as u32, (work / pixels.max(self.width)).clamp(MIN_BUDGET, self.max_budget) as u32)
    }

    /// Learns from a launch of `pixels` that was planned for `planned`, and did `work` in `time` by
    /// the host's clock.
    pub fn learn(&mut self, pixels: u32, work: f64, planned: Duration, time: Duration) {
        let seconds = time.as_secs_f64().max(1e-6);
        self.typical = work / f64::from(pixels);
        if time > planned {
            self.rate *= (planned.as_secs_f64() / seconds).max(0.25);
        }
        self.rate = self.rate.max((work / seconds).min(4.0 * self.rate));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TIME: Duration = Duration::from_millis(10);

    /// Plays a device that does `rate` steps a second, on pixels that each take up to `steps`.
    /// Returns each launch's share of the time allowed.
    fn launches(pace: &mut Pace, rate: f64, steps: u32, count: usize) -> Vec<f64> {
        let launch = |_| {
            let (pixels, budget) = pace.plan(2_000_000, 1_000_000, TIME);
            let work = f64::from(pixels) * f64::from(budget.min(steps));
            pace.learn(pixels, work, TIME, Duration::from_secs_f64(work / rate));
            work / rate / TIME.as_secs_f64()
        };
        (0..count).map(launch).collect()
    }

    #[test]
    fn launches_grow_to_fill_the_time_and_never_pass_it() {
        for (width, rate) in [(256, 1e9), (135_168, 2e12)] {
            let shares = launches(&mut Pace::new(width, u32::MAX), rate, u32::MAX, 20);
            assert!(shares.iter().all(|&share| share <= 1.001) && shares[19] > 0.9, "{shares:?}");
        }
    }

    #[test]
    fn cheap_pixels_do_not_make_the_next_launch_long() {
        let mut pace = Pace::new(256, u32::MAX);
        launches(&mut pace, 1e9, 20, 20);
        assert!(launches(&mut pace, 1e9, u32::MAX, 1)[0] <= 1.001);
    }

    #[test]
    fn a_device_that_slows_down_is_followed() {
        let mut pace = Pace::new(256, u32::MAX);
        launches(&mut pace, 1e10, u32::MAX, 20);
        assert!(launches(&mut pace, 1e9, u32::MAX, 3)[2] <= 1.001);
    }

    #[test]
    fn a_budget_never_passes_what_the_device_can_run() {
        let mut pace = Pace::new(256, 4096);
        launches(&mut pace, 1e12, u32::MAX, 20);
        assert_eq!(pace.plan(10, u32::MAX, TIME), (10, 4096));
    }
}
