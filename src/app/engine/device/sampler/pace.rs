//! Sizing launches from measured speed, so that none runs long.

use std::time::Duration;

/// Decides how many samples a launch takes, and how many steps each may make.
///
/// Samples times steps never exceeds the work that the device has been seen to do in the time allowed. So a
/// launch stays short even if every sample in it uses its whole budget.
pub struct Pace {
    /// How many samples it takes to keep the whole device busy.
    width: f64,
    /// The steps a second that the device has been seen to do.
    rate: f64,
    /// The steps that a sample has lately needed to finish, on average.
    pub typical: f64,
    /// The largest budget that the device can run.
    max_budget: f64,
}

/// With a smaller budget, loading and storing samples would take most of the time.
const MIN_BUDGET: f64 = 128.0;
/// Up to 32 work items add their steps to a pass's 32-bit count of work, which must not overflow.
const MAX_BUDGET: u32 = 1 << 26;

impl Pace {
    /// Starts far below any real device's speed.
    pub fn new(width: u32, max_budget: u32) -> Self {
        Self {
            width: width.into(),
            rate: 2e5 * f64::from(width),
            typical: MIN_BUDGET,
            max_budget: max_budget.min(MAX_BUDGET).into(),
        }
    }

    /// The steps that a launch of up to `time` may be given in all.
    pub fn allowance(&self, time: Duration) -> f64 {
        (self.rate * time.as_secs_f64()).max(self.width * MIN_BUDGET)
    }

    /// The largest budget within `allowance`.
    /// A launch of a few samples takes as long as one that fills the device.
    pub fn longest(&self, allowance: f64) -> f64 {
        (allowance / self.width).min(self.max_budget)
    }

    /// The budget for samples that have been allowed `spent` steps so far. After 1000 steps they get 1000
    /// more, then 2000, and so on. Quick samples drop out after each pass, so they do not sit idle beside
    /// slow ones for long.
    pub fn budget(&self, spent: f64, allowance: f64) -> f64 {
        self.typical.max(spent).max(MIN_BUDGET).min(self.longest(allowance))
    }

    /// Learns from a launch that was planned to take `planned`, and did `work` in `time` by the host's clock.
    /// One launch changes the rate by a factor of 4 at most.
    pub fn learn_rate(&mut self, work: f64, planned: Duration, time: Duration) {
        let seconds = time.as_secs_f64().max(1e-6);
        if time > planned {
            self.rate *= (planned.as_secs_f64() / seconds).max(0.25);
        }
        self.rate = self.rate.max((work / seconds).min(4.0 * self.rate));
    }

    /// Learns that `samples` have finished after `work` in all. The old average has the weight of many
    /// samples, so a few slow ones hardly move it.
    pub fn learn_need(&mut self, samples: f64, work: f64) {
        let memory = 4.0 * self.width;
        self.typical = ((memory * self.typical + work) / (memory + samples)).max(MIN_BUDGET);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TIME: Duration = Duration::from_millis(10);

    /// Plays a device that does `rate` steps a second, on samples that each take up to `steps`.
    /// Returns each launch's share of the time allowed.
    fn launches(pace: &mut Pace, rate: f64, steps: f64, count: usize) -> Vec<f64> {
        let launch = |_| {
            let allowance = pace.allowance(TIME);
            let budget = pace.budget(0.0, allowance);
            let work = (allowance / budget).floor() * budget.min(steps);
            pace.learn_rate(work, TIME, Duration::from_secs_f64(work / rate));
            work / rate / TIME.as_secs_f64()
        };
        (0..count).map(launch).collect()
    }

    #[test]
    fn launches_grow_to_fill_the_time_and_never_pass_it() {
        for (width, rate) in [(256, 1e9), (135_168, 2e12)] {
            let shares = launches(&mut Pace::new(width, u32::MAX), rate, f64::MAX, 20);
            assert!(shares.iter().all(|&share| share <= 1.001) && shares[19] > 0.9, "{shares:?}");
        }
    }

    #[test]
    fn cheap_samples_do_not_make_the_next_launch_long() {
        let mut pace = Pace::new(256, u32::MAX);
        launches(&mut pace, 1e9, 20.0, 20);
        assert!(launches(&mut pace, 1e9, f64::MAX, 1)[0] <= 1.001);
    }

    #[test]
    fn a_device_that_slows_down_is_followed() {
        let mut pace = Pace::new(256, u32::MAX);
        launches(&mut pace, 1e10, f64::MAX, 20);
        assert!(launches(&mut pace, 1e9, f64::MAX, 3)[2] <= 1.001);
    }

    #[test]
    fn a_budget_never_passes_what_the_device_can_run() {
        let mut pace = Pace::new(256, 4096);
        launches(&mut pace, 1e12, f64::MAX, 20);
        assert_eq!(pace.budget(1e9, pace.allowance(TIME)), 4096.0);
    }
}
