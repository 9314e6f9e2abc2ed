//! One run of the viewer: its state, and what happens in a frame.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use cardioid::fractal::{Place, Scene};
use cardioid::gl;
use cardioid::render::{Job, Waker};
use cardioid::timeline::{self, Recording};
use winit::keyboard::ModifiersState;

use super::controls::Controls;
use super::lecture::Lecture;
use super::meter::Meter;
use super::overlay::{self, Overlay, Panels, Readout};
use super::picture::{Frame, Order, Picture};
use super::record::Record;
use crate::cli::ViewArgs;
use crate::machine::Devices;
use crate::process;
use crate::stages::stage_times;

/// Seconds that a view must be still before anti-aliasing starts.
const SETTLE: f64 = 0.25;

/// How long `--exit-after` waits for a first picture.
const LONGEST_START: Duration = Duration::from_secs(60);

/// All that is known before the window opens.
pub struct Setup<'a> {
    pub args: &'a ViewArgs,
    pub scene: Scene,
    pub devices: Devices,
    pub record: Record,
    pub lecture: bool,
}

/// Fields drop in this order: OpenCL's objects go before the OpenGL context.
pub struct Session {
    pub(super) controls: Controls,
    pub(super) panels: Panels,
    pub(super) modifiers: ModifiersState,
    /// Whether anything has happened that the window does not show yet.
    pub dirty: bool,
    pub quit: bool,
    pub deadline: Option<Instant>,
    /// `--exit-after`, until the first picture starts its clock.
    lifetime: Option<Duration>,
    /// The window's size, as its last event gave it.
    pub(super) size: [u32; 2],
    pub(super) hidden: bool,
    pub(super) vsync: bool,
    pub(super) saving: Vec<Option<Job<String>>>,
    pub(super) waker: Waker,
    pub(super) meter: Meter,
    readout: Readout,
    last_tick: Instant,
    settled: bool,
    record: Record,
    recording: Option<Recording>,
    pub(super) lecture: Option<Lecture>,
    pub(super) picture: Picture,
    pub(super) overlay: Overlay,
    pub(super) gl: gl::Context,
}

impl Session {
    pub fn new(setup: Setup, gl: &gl::Context, waker: Waker) -> Result<Self> {
        let Setup { args, scene, devices, record, lecture } = setup;
        let vsync = gl.set_vsync(true).is_ok();
        let picture = Picture::new(args, &scene, &devices, gl, &waker)?;
        let mut controls = Controls::new(scene);
        if args.tour {
            let view = &controls.scene.view;
            controls.fly_to(if args.scene.has_place() { view.clone() } else { Place::tour().view });
        }
        let lecture = lecture.then(|| Lecture::new(&picture, &waker));
        Ok(Self {
            controls,
            panels: Panels::default(),
            modifiers: ModifiersState::default(),
            dirty: true,
            quit: false,
            overlay: Overlay::new(gl)?,
            deadline: args.exit_after.map(|time| Instant::now() + time + LONGEST_START),
            lifetime: args.exit_after,
            size: gl.begin_frame(),
            hidden: false,
            vsync,
            saving: Vec::new(),
            waker,
            meter: Meter::default(),
            readout: Readout::default(),
            last_tick: Instant::now(),
            settled: true,
            record,
            recording: None,
            lecture,
            picture,
            gl: gl.clone(),
        })
    }

    /// Brings the controls' clock up to now. Time spent asleep moves nothing.
    pub(super) fn tick(&mut self) {
        let seconds = std::mem::replace(&mut self.last_tick, Instant::now()).elapsed().as_secs_f64();
        self.controls.tick(if self.flight_is_held() { 0.0 } else { seconds });
    }

    /// A flight waits for its first picture, and for the kernels of each depth.
    fn flight_is_held(&self) -> bool {
        self.controls.is_flying() && (self.readout.frame_ms.is_none() || self.picture.is_building())
    }

    /// Asks for a frame if one is due, and returns when to ask again without an event.
    pub fn schedule(&mut self) -> Option<Instant> {
        let visible = !self.hidden && !self.size.contains(&0);
        let settles = (!self.settled)
            .then(|| self.last_tick + Duration::from_secs_f64((SETTLE - self.controls.still_for).max(0.0)));
        let timers = [settles, self.panels.toast_expiry(), self.overlay.repaint_at]
            .into_iter()
            .flatten()
            .min()
            .filter(|_| visible);
        let due = self.dirty || timers.is_some_and(|time| time <= Instant::now());
        if let Some(window) = self.gl.window().filter(|_| due && visible) {
            window.request_redraw();
        }
        timers.filter(|_| !due).into_iter().chain(self.deadline).min()
    }

    pub fn frame(&mut self) -> Result<()> {
        if self.recording.is_some() != (self.panels.plot || self.record.is_tracing()) {
            self.recording = self.recording.is_none().then(Recording::start);
        }
        let start = Instant::now();
        self.dirty = false;
        let Some(frame) = timeline::host("frame", || self.compose(false))? else { return Ok(()) };
        let milliseconds = 1e3 * start.elapsed().as_secs_f64();
        timeline::host("swap", || self.gl.swap())?;

        let spans = self.recording.as_ref().map(Recording::take).unwrap_or_default();
        if let Some(path) = self.picture.path().filter(|_| frame.whole && self.panels.plot) {
            self.meter.add(path, milliseconds, stage_times(&spans));
        }
        if frame.computed {
            self.readout = Readout {
                frame_ms: Some(milliseconds),
                host_bytes: frame.host_bytes,
                host_total: self.record.host_pixel_bytes + frame.host_bytes,
            };
        }
        if let Some(time) = self.lifetime.take_if(|_| frame.computed || frame.status.complete) {
            self.deadline = Some(Instant::now() + time);
        }
        self.record.add(&frame, self.controls.is_moving(), milliseconds, spans);
        // One more frame after the last computed one shows that one's time.
        let working = !frame.status.complete && frame.status.waiting.is_none();
        self.dirty |= frame.computed
            || working
            || (self.controls.is_moving() && !self.flight_is_held())
            || self.lecture.as_ref().is_some_and(Lecture::is_animated);
        Ok(())
    }

    /// Does a frame's work and draws it, up to the swap. `None` if the window has no area.
    fn compose(&mut self, for_screenshot: bool) -> Result<Option<Frame>> {
        self.collect_saves();
        if self.size.contains(&0) {
            return Ok(None);
        }
        self.controls.resize(self.size);
        self.tick();

        let page = self.lecture.as_ref().map(Lecture::needs).unwrap_or_default();
        let recompute = self.panels.recompute || page.recompute;
        self.settled = self.controls.still_for >= SETTLE;
        let scene = Scene {
            samples: if self.settled && !recompute { self.controls.scene.samples } else { 1 },
            ..self.controls.scene.clone()
        };
        let order = Order {
            scene: &scene,
            aim: self.controls.aim(),
            moving: !self.settled,
            recompute,
            cursor: self.controls.cursor(),
        };
        let frame = self.picture.update(&order)?;
        if let Some(notice) = self.picture.notice.take() {
            self.panels.notice = Some(notice);
        }
        if let Some(lecture) = self.lecture.as_mut().filter(|_| !for_screenshot) {
            lecture.work(&self.controls.scene, &mut self.picture)?;
        }
        // Only now, because it waits for the display, which may still be busy with the last swap.
        let size = self.gl.begin_frame();
        self.dirty |= std::mem::replace(&mut self.size, size) != size;
        self.picture.draw(&scene);
        if self.panels.orbit || page.orbit {
            let cursor = self
                .lecture
                .as_ref()
                .and_then(|lecture| lecture.orbit_position(&scene, order.cursor))
                .unwrap_or(order.cursor);
            self.picture.draw_orbit(&scene, cursor)?;
        }

        let mut chosen = None;
        timeline::host("overlay", || {
            self.overlay.draw(|context| match &mut self.lecture {
                Some(lecture) => {
                    lecture.show(context, &self.picture, self.readout.host_bytes, self.readout.host_total);
                    overlay::show_messages(context, &mut self.panels);
                }
                None => {
                    chosen = overlay::show(
                        context,
                        &mut self.panels,
                        &self.controls.scene,
                        &mut self.picture,
                        &self.readout,
                        &self.meter,
                    )
                }
            });
        });
        if let Some(lecture) = &self.lecture {
            lecture.draw_inset(&self.gl, &self.picture, &scene);
        }
        if let Some(location) = chosen {
            self.visit(location);
        }
        self.gl.finish();
        Ok(Some(frame))
    }

    /// The scene as the picture has it so far.
    pub(super) fn shown_scene(&self) -> Scene {
        Scene { samples: self.picture.status.samples.max(1), ..self.controls.scene.clone() }
    }

    /// The picture without the overlay, top row first.
    pub(super) fn capture(&self) -> Result<Vec<[u8; 4]>> {
        ensure!(self.readout.frame_ms.is_some(), "there is no picture to save yet");
        let canvas = gl::Canvas::new(&self.gl, self.controls.scene.size)?;
        canvas.bind();
        self.picture.draw(&self.controls.scene);
        Ok(self.gl.read_pixels(self.controls.scene.size))
    }

    /// Writes the files that were asked for. After a failure, it also keeps the location.
    pub fn finish(mut self, failed: bool) -> Result<()> {
        while !self.saving.is_empty() {
            std::thread::sleep(Duration::from_millis(5));
            self.collect_saves();
        }
        if failed {
            process::remark(&self.keep_location());
        }
        let screenshot = match self.lecture {
            _ if !self.record.wants_screenshot() => Ok(Vec::new()),
            Some(_) if !failed && !self.size.contains(&0) => {
                self.compose(true).map(|_| self.gl.read_pixels(self.controls.scene.size))
            }
            _ => self.capture(),
        };
        let scene = self.shown_scene();
        let record = std::mem::take(&mut self.record);
        record.finish(&scene, &self.picture, screenshot)
    }
}
