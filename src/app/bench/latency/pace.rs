//! What starts each frame: nothing, a timer that stands in for a display, or a real window's vsync.

use std::time::{Duration, Instant};

use anyhow::Result;
use cardioid::gl;

use crate::bench::report::Pace;
use crate::figures::percentile;

/// Waits for the next refresh. Simulated refreshes come every `period`, counted from `start`.
pub struct Pacer {
    pace: Pace,
    period: Duration,
    start: Instant,
    gl: gl::Context,
}

impl Pacer {
    pub fn new(gl: &gl::Context, pace: Pace, hertz: Option<f64>) -> Self {
        let period = hertz.map_or(Duration::ZERO, |hertz| Duration::from_secs_f64(1.0 / hertz));
        Self { pace, period, start: Instant::now(), gl: gl.clone() }
    }

    /// Directs drawing to the window if its vsync sets the pace, and otherwise to `canvas`.
    pub fn begin_frame(&self, canvas: &gl::Canvas) {
        if self.pace == Pace::Vsync {
            self.gl.begin_frame();
        } else {
            canvas.bind();
        }
    }

    pub fn await_refresh(&self) -> Result<()> {
        match self.pace {
            Pace::FlatOut => {}
            Pace::Simulated => {
                let next = self.start.elapsed().div_duration_f64(self.period).floor() + 1.0;
                std::thread::sleep(self.period.mul_f64(next).saturating_sub(self.start.elapsed()));
            }
            Pace::Vsync => show(&self.gl)?,
        }
        Ok(())
    }

    /// How many refreshes brought no new frame, given when the wait for each frame's refresh ended.
    pub fn missed(&self, refreshes: &[Instant]) -> Option<u64> {
        if self.pace == Pace::FlatOut {
            return None;
        }
        let span = refreshes.last()?.duration_since(refreshes[0]);
        let passed = span.div_duration_f64(self.period).round() as u64;
        Some(passed.saturating_sub(refreshes.len() as u64 - 1))
    }
}

/// Swaps, and waits for the swap, so that the driver keeps no frames in flight of its own.
fn show(gl: &gl::Context) -> Result<()> {
    gl.swap()?;
    gl.finish();
    Ok(())
}

/// Shows the context's window at `size`. Returns its refresh rate if its swaps really wait for a display,
/// and otherwise hides it again: under Xvfb, for example, vsync is accepted and does nothing.
pub fn open_window(gl: &gl::Context, [width, height]: [u32; 2]) -> Option<f64> {
    let window = gl.window()?;
    window.set_title("Cardioid: measuring latency");
    let _ = window.request_inner_size(winit::dpi::PhysicalSize::new(width, height));
    window.set_visible(true);
    let rate = refresh_rate(gl).unwrap_or_else(|error| {
        log::debug!("there is no vsync: {error:#}");
        None
    });
    window.set_visible(rate.is_some());
    rate
}

/// The swaps a second with vsync, if vsync clearly slows them down.
fn refresh_rate(gl: &gl::Context) -> Result<Option<f64>> {
    let free = swap_seconds(gl, false)?;
    let paced = swap_seconds(gl, true)?;
    // No display refreshes more than 1000 times a second.
    Ok((paced > 1.5 * free && paced > 1e-3).then_some(1.0 / paced))
}

/// The median time of an empty frame.
fn swap_seconds(gl: &gl::Context, vsync: bool) -> Result<f64> {
    gl.set_vsync(vsync)?;
    let mut times = Vec::new();
    for _ in 0..25 {
        let start = Instant::now();
        gl.begin_frame();
        show(gl)?;
        times.push(start.elapsed().as_secs_f64());
    }
    Ok(percentile(&times, 0.5))
}
