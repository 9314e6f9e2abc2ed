//! Sizing launches from measured speed, so that none runs long.

use std::time::Duration;

/// Decides how many pixels a launch takes, and how many steps each may make.
///
/// Their product never exceeds the work that the device has been seen to do in the target time. So
/// a launch stays short even if every pixel in it uses its whole budget.
pub(super) struct Pace {
    /// Pixels that keep the device busy.
    width: f64,
    /// Steps a second that the device has proved.
    rate: f64,
    /// Steps that a pixel used in the last launch, on average.
    typical: f64,
}

/// The kernels' tally of work has 32 bits for one work item in eight or more.
const MAX_WORK: f64 = 3e10;
/// Below this, loading and storing pixels would take most of the time.
const MIN_BUDGET: f64 = 128.0;

impl Pace {
    /// Starts far below any real device's speed.
    pub fn new(width: u32) -> Self {
        Self { width: width.into(), rate: 2e5 * f64::from(width), typical: MIN_BUDGET }
    }

    /// The pixels to take of those `waiting`, and each one's budget, for a launch of up to `time`.
    pub fn plan(&self, waiting: u32, limit: u32, time: Duration) -> (u32, u32) {
        let work = (self.rate * time.as_secs_f64()).min(MAX_WORK);
        let wanted = (2.0 * self.typical).min(limit.into()).max(MIN_BUDGET);
        // Whole multiples of the width leave no lanes idle at the end.
        let pixels = ((work / wanted / self.width).floor().max(1.0) * self.width).min(waiting.into());
        (pixels as u32, (work / pixels.max(self.width)).max(MIN_BUDGET) as u32)
    }

    /// Learns from a launch of `pixels` that was planned for `planned`, and did `work` in `time`.
    pub fn learn(&mut self, pixels: u32, work: f64, planned: Duration, time: Duration) {
        let seconds = time.as_secs_f64().max(1e-6);
        self.typical = work / f64::from(pixels);
        if time > planned {
            self.rate *= (planned.as_secs_f64() / seconds).max(0.25);
        }
        self.rate = self.rate.max((work / seconds).min(4.0 * self.rate));
    }
}
