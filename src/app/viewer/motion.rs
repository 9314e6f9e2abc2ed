//! The view's movement over time: eased zooms and pans, and flights.

use crate::engine::ZoomTarget;
use crate::fractal::{Decimal, Flight, Scene, View};

/// The factor by which one notch of the wheel zooms.
pub const NOTCH: f64 = 1.25;
/// An eased move covers 63% of the remaining way in this many seconds.
const EASE: f64 = 0.05;

#[derive(Default)]
pub struct Motion {
    /// The zoom being approached, and the position that stays still.
    zoom: Option<(Decimal, [f64; 2])>,
    /// Pixels still to pan.
    pan: [f64; 2],
    /// A flight, and the share of it that has been flown.
    flight: Option<(Flight, f64)>,
    /// The seconds that the whole flight takes.
    flight_time: f64,
}

impl Motion {
    pub fn is_active(&self) -> bool {
        self.zoom.is_some() || self.pan != [0.0; 2] || self.flight.is_some()
    }

    pub fn is_flying(&self) -> bool {
        self.flight.is_some()
    }

    /// Where the present flight ends.
    pub fn destination(&self) -> Option<&Scene> {
        self.flight.as_ref().map(|(flight, _)| &flight.destination)
    }

    pub fn zoom_by(&mut self, view: &View, notches: f64, anchor: [f64; 2]) {
        let from = self.zoom.as_ref().map_or(&view.zoom, |(target, _)| target);
        if notches.is_finite() {
            let target = View::scaled_zoom(from, NOTCH.powf(notches.clamp(-50.0, 50.0)));
            self.zoom = Some((target, anchor));
            self.end_flight();
        }
    }

    pub fn pan_by(&mut self, pixels: [f64; 2]) {
        self.pan = [0, 1].map(|axis| self.pan[axis] + pixels[axis].round());
        self.end_flight();
    }

    pub fn end_flight(&mut self) {
        self.flight = None;
    }

    pub fn fly(&mut self, flight: Flight, seconds: f64) {
        *self = Self { flight: Some((flight, 0.0)), flight_time: seconds, ..Self::default() };
    }

    /// Where a zoom inwards is heading.
    pub fn zoom_target(&self, view: &View) -> Option<ZoomTarget> {
        if let Some((flight, _)) = &self.flight {
            return Some(ZoomTarget {
                point: flight.destination.view.centre.clone(),
                end: Some(flight.destination.clone()),
            });
        }
        let (_, anchor) = self.zoom.as_ref().filter(|(target, _)| (target - &view.zoom).is_positive())?;
        Some(ZoomTarget { point: view.point_at(*anchor), end: None })
    }

    /// Moves the scene's view on by `seconds`.
    pub fn advance(&mut self, scene: &mut Scene, seconds: f64) {
        let share = 1.0 - (-seconds / EASE).exp();
        if let Some((flight, flown)) = self.flight.take() {
            let flown = flown + seconds / self.flight_time;
            // If the viewer has raised an automatic limit, the flight must not lower it again.
            let least = scene.iteration.least;
            scene.move_to(&flight.at(flown));
            scene.iteration.least = scene.iteration.least.max(least);
            self.flight = (flown < 1.0).then_some((flight, flown));
        }
        let view = &mut scene.view;
        if let Some((target, anchor)) = self.zoom.take() {
            let left = target.log10() - view.zoom.log10();
            if left.abs() * (1.0 - share) < 2e-4 {
                view.zoom_at(target, anchor);
            } else {
                view.zoom_at(
                    View::scaled_zoom(&view.zoom, 10_f64.powf((left * share).clamp(-6.0, 6.0))),
                    anchor,
                );
                self.zoom = Some((target, anchor));
            }
        }
        // The view pans by whole pixels, so that the engine can reuse the samples that it has.
        let step = self.pan.map(|left| (left.abs() * share).ceil().copysign(left));
        if step != [0.0; 2] {
            view.pan(step);
            self.pan = [0, 1].map(|axis| self.pan[axis] - step[axis]);
        }
    }
}
