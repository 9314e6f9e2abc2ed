//! One run of the viewer: its state, and what happens in a frame.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use cardioid::{gl, timeline};
use winit::dpi::{PhysicalSize, Size};
use winit::monitor::MonitorHandle;

use super::action::{Action, Switch};
use super::controls::Controls;
use super::inset::Inset;
use super::orbit::OrbitLine;
use super::overlay::{self, Overlay, Panels, ViewerState};
use super::picture::{FrameReport, Picture};
use super::record::Record;
use super::schedule::Schedule;
use super::{Presenter, Setup, bindings, rescue};
use crate::engine::cache::is_news;
use crate::engine::{Request, Route, frame_time};
use crate::files::bookmarks;
use crate::fractal::{Formula, Method, Scene, View};
use crate::job::Mode;
use crate::stages::stage_times;

/// Seconds that a view must be still before anti-aliasing starts.
const SETTLE: f64 = 0.25;
/// Seconds between frames while a worker is busy. These frames show its progress and check its time limit.
const HEARTBEAT: f64 = 0.25;

/// Fields drop in this order: OpenCL's objects go before the OpenGL context.
pub struct Session {
    pub schedule: Schedule,
    pub(super) controls: Controls,
    pub(super) panels: Panels,
    pub(super) mode: Mode,
    record: Record,
    pub(super) presenter: Option<Box<dyn Presenter>>,
    orbit: Option<OrbitLine>,
    /// The size of the kernel's input that the window was last fitted to.
    fitted_to: Option<[u32; 2]>,
    /// Whether the flight of `--tour` is still to begin.
    tour_is_pending: bool,
    /// The files that were dropped on the window and have yet to be opened.
    pub(super) dropped: Vec<PathBuf>,
    pub(super) picture: Picture,
    pub(super) overlay: Overlay,
    pub(super) gl: gl::Context,
}

impl Session {
    pub fn new(setup: Setup, gl: &gl::Context, mode: Mode) -> Result<Self> {
        let Setup { scene, tour, exit_after, options, record, presenter, exact_size, offer } = setup;
        let shows_only_the_fractal = presenter.is_none() && options.kernel.is_none();
        let fitted_to = exact_size.then_some(scene.view.size);
        let mut controls = Controls::new(scene);
        controls.can_turn = options.kernel.is_none();
        if options.kernel.is_some() {
            controls.bindings.push(bindings::KERNEL);
        }
        if let Some(presenter) = &presenter {
            controls.bindings.insert(0, presenter.bindings());
        }
        let picture = Picture::new(options, gl, mode.clone())?;
        let tour_is_pending = tour.is_some();
        if let Some((flight, seconds)) = tour {
            controls.fly(seconds, flight);
        }
        let mut session = Self {
            schedule: Schedule::new(exit_after),
            controls,
            panels: Panels {
                vsync: gl.set_vsync(true).is_ok(),
                greets: shows_only_the_fractal && is_news("zooming"),
                offer: offer.filter(|_| shows_only_the_fractal),
                ..Panels::default()
            },
            mode,
            record,
            presenter,
            orbit: None,
            fitted_to,
            tour_is_pending,
            dropped: Vec::new(),
            picture,
            overlay: Overlay::new(gl)?,
            gl: gl.clone(),
        };
        session.resize(gl.begin_frame());
        Ok(session)
    }

    /// Gives the view the window's size. A window with no area is ignored.
    pub(super) fn resize(&mut self, size: [u32; 2]) {
        if size != self.controls.scene.view.size && !size.contains(&0) {
            self.controls.resize(size);
            self.schedule.dirty = true;
        }
    }

    /// Brings the controls' clock up to now.
    pub(super) fn tick(&mut self) {
        let seconds = self.schedule.tick();
        self.controls.tick(if self.flight_is_held() { 0.0 } else { seconds });
    }

    /// Whether the flight of `--tour` is waiting at its start for the device's first picture.
    fn flight_is_held(&self) -> bool {
        self.tour_is_pending && self.controls.is_flying()
    }

    /// Requests a frame if one is due. Returns when to call this again if no event comes first.
    pub fn wait(&mut self) -> Option<Instant> {
        let until_settled = SETTLE - self.controls.still_for;
        let settling = (until_settled > 0.0 && !self.flight_is_held()).then_some(until_settled);
        let heartbeat = self.awaits_a_worker().then_some(HEARTBEAT);
        let work = [settling, heartbeat]
            .into_iter()
            .flatten()
            .map(|seconds| self.schedule.after_tick(seconds))
            .min();
        let timer = [work, self.panels.next_expiry(), self.overlay.repaint_at].into_iter().flatten().min();
        let (due, wake_at) = self.schedule.next(timer);
        match self.gl.window() {
            Some(window) if due => window.request_redraw(),
            _ if work.is_none() && crate::job::busy_workers() == 0 && !self.panels.saving.is_busy() => {
                log::debug!("at rest")
            }
            _ => {}
        }
        wake_at
    }

    fn awaits_a_worker(&self) -> bool {
        self.picture.status.waiting.is_some()
            || self.picture.inset.as_ref().is_some_and(Inset::is_waiting)
            || self.picture.compiler.as_ref().is_some_and(|compiler| compiler.is_busy())
            || self.panels.shows_progress()
    }

    pub fn frame(&mut self) -> Result<()> {
        self.record.keep_timeline(self.panels.plot);
        self.schedule.dirty = false;
        self.picture.open_if_tried()?;
        let start = Instant::now();
        let frame = timeline::host("frame", || self.compose(false))?;
        let milliseconds = 1e3 * start.elapsed().as_secs_f64();
        // Under Wayland, this call holds back the next redraw while the window is hidden. Without it, the
        // swap would block until the window was shown again.
        if let Some(window) = self.gl.window() {
            window.pre_present_notify();
        }
        timeline::host("swap", || self.gl.swap())?;

        self.fit_window();
        self.open_dropped_files();
        let spans = self.record.take_spans();
        if self.panels.plot
            && frame.status.whole
            && let Some(route) = self.picture.screen.route()
        {
            self.panels.meter.add(&self.controls.scene, route, milliseconds, stage_times(&spans));
        }
        self.panels.readout.add(&frame, milliseconds);
        if (frame.computed && frame.status.finished > 0.0) || frame.status.complete {
            self.schedule.note_picture();
            self.tour_is_pending = false;
        }
        self.tour_is_pending &= self.controls.is_flying();
        if let Some(census) = frame.status.census {
            self.schedule.dirty |= self.controls.adapt_limit(census);
        }
        self.record.add(&frame, self.controls.is_moving(), milliseconds, spans);
        // A frame's time is shown by the next frame, so every computed frame is followed by another.
        let working = !frame.status.complete && frame.status.waiting.is_none();
        self.schedule.dirty |= frame.computed
            || working
            || self.controls.is_cycling
            || self.picture.inset.as_ref().is_some_and(Inset::is_working)
            || (self.controls.is_moving() && !self.flight_is_held())
            || self.presenter.as_ref().is_some_and(|presenter| presenter.is_animated());
        Ok(())
    }

    /// Resizes the window to the size of a kernel's input, such as a photo, unless `--size` was given. This
    /// happens once for each size, so that the user can resize the window afterwards.
    fn fit_window(&mut self) {
        let Some(size) = self.picture.kernel().and_then(|user| user.kernel.as_ref()?.own_size) else {
            return;
        };
        if self.fitted_to == Some(size) {
            return;
        }
        self.fitted_to = Some(size);
        if let Some(window) = self.gl.window() {
            let _ = window.request_inner_size(fitted(size, window.current_monitor()));
        }
    }

    /// Does a frame's work and draws it, up to the swap.
    fn compose(&mut self, for_screenshot: bool) -> Result<FrameReport> {
        self.collect_work();
        self.tick();
        rescue::note(&self.controls.scene);
        if self.controls.has_moved() {
            self.panels.greets = false;
            self.panels.offer.take_if(|offer| matches!(offer.action, Action::Visit(_)));
        }
        let cursor = self.controls.cursor();
        let needs = self
            .presenter
            .as_mut()
            .map(|presenter| presenter.needs(&self.controls.scene, cursor))
            .unwrap_or_default();
        let recompute = self.panels.recomputes() || needs.recompute;
        let moving = self.controls.still_for < SETTLE || self.controls.is_cycling;
        let scene = &if recompute { self.drawn_scene().with_samples(1) } else { self.drawn_scene() };
        let time = frame_time(self.picture.device(), moving);
        let request = if recompute { Request::afresh(scene) } else { Request::new(scene, time) };
        let buttons = if self.picture.is_preparing() { 0 } else { self.controls.take_buttons() };
        if let Some(kernel) = self.picture.kernel() {
            kernel.cursor = Some(cursor);
            kernel.buttons = buttons;
        }
        let request = Request { moving, zoom_target: self.controls.zoom_target(), ..request };
        let frame = self.picture.update(&request, self.inset_scene().as_ref())?;
        if let Some(notice) = self.picture.notice.take() {
            self.panels.notify(notice);
            self.orbit = None;
        }
        let compiler = self.picture.compiler.as_ref();
        self.orbit.take_if(|orbit| !compiler.is_some_and(|compiler| orbit.is_on(compiler.device())));
        if !for_screenshot
            && let Some(presenter) = &mut self.presenter
            && let Err(error) = presenter.work(&self.controls.scene, &mut self.picture, &self.mode)
        {
            self.complain(&format!("{error:#}"));
        }
        // `begin_frame` comes after the computing, because it waits for the display, which may still be busy
        // with the last swap.
        let size = self.gl.begin_frame();
        self.draw_picture(scene);
        if !self.picture.is_preparing()
            && let Some(position) = needs.orbit.or(self.panels.orbit.then_some(cursor))
        {
            self.draw_orbit(scene, position)?;
        }
        self.draw_inset(size);

        let actions = timeline::host("overlay", || self.draw_overlay());
        if let Some(presenter) = &self.presenter {
            presenter.draw(&self.gl, &self.picture, scene);
        }
        self.gl.finish();
        for action in actions {
            self.act(action);
        }
        self.resize(size);
        Ok(frame)
    }

    /// Draws the panels, and returns the actions that the user has chosen in them.
    fn draw_overlay(&mut self) -> Vec<Action> {
        let Self { controls, panels, picture, mode, overlay, presenter, .. } = self;
        let mut actions = Vec::new();
        panels.drop_old_messages();
        overlay.draw(|context| {
            if let Some(presenter) = presenter {
                presenter.show(context, picture, &panels.readout);
                overlay::show_over_lecture(context, panels, &controls.bindings);
            } else {
                let (scene, mut switches) = (&controls.scene, panels.switches());
                if controls.is_cycling {
                    switches.push(Switch::Cycling);
                }
                let can_retrace = controls.colourings.can_go();
                let mut viewer =
                    ViewerState { scene, picture, switches, can_retrace, mode, actions: &mut actions };
                overlay::show(context, panels, &controls.bindings, &mut viewer);
            }
            if let Some(corners) = controls.selection() {
                overlay::show_box(context, corners);
            }
        });
        actions
    }

    /// Draws the texture. While the engine waits for a worker, the texture may hold an older view, so it is
    /// moved and scaled to fit `scene`. A user's kernel need not follow the view, so its picture is only
    /// centred in the window.
    fn draw_picture(&mut self, scene: &Scene) {
        let Some(user) = self.picture.kernel() else {
            return self.picture.front_screen().draw_within(&scene.view);
        };
        let window = scene.view.size.map(f64::from);
        let (margin, _) = user.placement(scene.view.size);
        let extent = [0, 1].map(|axis| (window[axis] / (window[axis] - 2.0 * margin[axis])) as f32);
        self.picture.screen.draw_part(extent.map(|extent| (1.0 - extent) / 2.0), extent);
    }

    fn draw_orbit(&mut self, scene: &Scene, position: [f64; 2]) -> Result<()> {
        let Some((link, compiler)) = self.picture.screen.link().zip(self.picture.compiler.as_ref()) else {
            return Ok(());
        };
        let orbit = match &mut self.orbit {
            Some(orbit) => orbit,
            None => self.orbit.insert(OrbitLine::new(link, compiler)?),
        };
        orbit.draw(scene, position)
    }

    fn inset_scene(&self) -> Option<Scene> {
        let place =
            self.panels.inset_place.filter(|place| self.panels.inset && place.size().min_elem() >= 1.0)?;
        let mut scene = self.controls.inset_scene().at_size(size_of_rect(place));
        scene.iteration.limit = Some(scene.limit());
        scene.colouring.samples = scene.colouring.samples.min(4);
        Some(self.drawable(scene))
    }

    fn draw_inset(&self, window: [u32; 2]) {
        if let Some((inset, place)) = self.picture.inset.as_ref().zip(self.panels.inset_place) {
            let corner =
                [place.left(), window[1] as f32 - place.bottom()].map(|pixels| pixels.round() as i32);
            self.gl.set_viewport(corner, size_of_rect(place));
            inset.screen.draw();
            self.gl.set_viewport([0, 0], window);
        }
    }

    fn drawn_scene(&self) -> Scene {
        self.drawable(self.controls.scene.clone())
    }

    /// `scene` without the effects that the current path cannot draw.
    fn drawable(&self, mut scene: Scene) -> Scene {
        if self.picture.screen.route() == Some(Route::CpuPalette) {
            scene.colouring.relief = false;
            scene.colouring.samples = 1;
            if scene.needs_distances() {
                scene.colouring.method = Method::Auto;
            }
        }
        scene
    }

    /// The scene that the texture shows, with the number of samples that it has reached so far.
    pub(super) fn shown_scene(&mut self) -> Scene {
        let window = self.controls.scene.view.size;
        let kernel =
            self.picture.kernel().filter(|_| self.presenter.is_none()).and_then(|user| user.kernel.as_ref());
        let size = kernel.map_or(window, |kernel| kernel.size_for(window));
        self.drawn_scene().at_size(size).with_samples(self.picture.status.samples.max(1))
    }

    /// The pixels of a screenshot, top row first: the presenter's page, or else the picture without the
    /// overlay.
    pub(super) fn capture(&mut self) -> Result<Vec<[u8; 4]>> {
        if self.presenter.is_some() {
            self.panels.toast = None;
            let size = self.controls.scene.view.size;
            // A key that was pressed just before may have asked the presenter for a call, so one ordinary
            // frame comes first.
            self.compose(false)?;
            self.compose(true)?;
            return Ok(self.gl.read_pixels(size)?);
        }
        ensure!(self.picture.has_picture(), "there is no picture to save yet");
        let scene = self.shown_scene();
        let canvas = gl::Canvas::new(&self.gl, scene.view.size)?;
        canvas.bind();
        self.draw_picture(&scene);
        Ok(self.gl.read_pixels(scene.view.size)?)
    }

    /// Ends the session, and writes the files that the command line asked for. After a failure, it also
    /// bookmarks the view.
    pub fn finish(mut self, failed: bool) -> Result<()> {
        self.panels.finder.close();
        if self.panels.saving.progress().is_some() {
            crate::process::remark("Finishing the picture that is being saved. Ctrl+C gives it up.");
        }
        while self.panels.saving.is_busy() && !crate::process::is_interrupted() {
            std::thread::sleep(Duration::from_millis(5));
            self.collect_work();
        }
        // The home view is not kept, so that opening and closing the viewer does not overwrite the last view.
        let scene = &self.controls.scene;
        if self.presenter.is_none()
            && !self.picture.is_of_a_kernel()
            && (scene.view != View::home(scene.view.size) || scene.formula != Formula::default())
        {
            bookmarks::keep_last_view(scene).unwrap_or_else(|error| log::debug!("{error:#}"));
        }
        if failed {
            rescue::keep();
            self.presenter = None;
        }
        let screenshot = if self.record.wants_screenshot() { self.capture() } else { Ok(Vec::new()) };
        let scene = self.shown_scene();
        let written = std::mem::take(&mut self.record).finish(&scene, &self.picture, screenshot);
        // Releasing OpenCL's objects would wait for the user's kernel, which may never end.
        if self.picture.kernel().is_some_and(|user| user.is_running()) {
            std::mem::forget(self);
        }
        written
    }
}

fn size_of_rect(rect: egui::Rect) -> [u32; 2] {
    [rect.width(), rect.height()].map(|side| side.round() as u32)
}

/// `size`, shrunk if necessary to fit on the monitor.
pub(super) fn fitted(size: [u32; 2], monitor: Option<MonitorHandle>) -> Size {
    let screen = monitor.map_or(PhysicalSize::new(1920, 1080), |monitor| monitor.size());
    let [width, height] = size.map(f64::from);
    let scale = (f64::from(screen.width) / width).min(f64::from(screen.height) / height).min(1.0);
    PhysicalSize::new((scale * width).max(1.0), (scale * height).max(1.0)).into()
}
