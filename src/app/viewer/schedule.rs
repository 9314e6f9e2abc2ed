//! When the next frame is due, and when the viewer quits.

use std::time::{Duration, Instant};

/// How long `--exit-after` waits for a first picture.
const LONGEST_START: Duration = Duration::from_secs(60);

pub struct Schedule {
    /// Whether anything has happened that the window does not show yet.
    pub dirty: bool,
    hidden: bool,
    pub quit: bool,
    deadline: Option<Instant>,
    /// The time of `--exit-after`. It is taken when the first picture starts the countdown.
    lifetime: Option<Duration>,
    last_tick: Instant,
}

impl Schedule {
    pub fn new(lifetime: Option<Duration>) -> Self {
        let deadline = lifetime.map(|time| Instant::now() + time + LONGEST_START);
        Self { dirty: true, hidden: false, quit: false, deadline, lifetime, last_tick: Instant::now() }
    }

    /// No frames are drawn while the window is hidden, and one is due when it shows again.
    pub fn set_hidden(&mut self, hidden: bool) {
        self.hidden = hidden;
        self.dirty = true;
    }

    /// The seconds since the last call.
    pub fn tick(&mut self) -> f64 {
        std::mem::replace(&mut self.last_tick, Instant::now()).elapsed().as_secs_f64()
    }

    /// The moment that is `seconds` after the last tick.
    pub fn after_tick(&self, seconds: f64) -> Instant {
        self.last_tick + Duration::from_secs_f64(seconds.max(0.0))
    }

    pub fn note_picture(&mut self) {
        if let Some(time) = self.lifetime.take() {
            self.deadline = Some(Instant::now() + time);
        }
    }

    pub fn is_over(&self) -> bool {
        self.quit
            || crate::process::is_interrupted()
            || self.deadline.is_some_and(|deadline| deadline <= Instant::now())
    }

    /// Whether a frame is due now, and when to ask again if no event comes. `timer` is the next
    /// moment at which the window changes by itself.
    pub fn next(&self, timer: Option<Instant>) -> (bool, Option<Instant>) {
        if self.hidden {
            return (false, self.deadline);
        }
        if self.dirty || timer.is_some_and(|time| time <= Instant::now()) {
            return (true, self.deadline);
        }
        (false, [timer, self.deadline].into_iter().flatten().min())
    }
}
