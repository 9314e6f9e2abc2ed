//! The picture behind the overlay: which engine makes it, and what happens when that one fails.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use cardioid::interop::{Link, Path, Survey, Trial};
use cardioid::{cl, gl};

use super::inset::Inset;
use super::preview::Preview;
use crate::engine::cache::{is_news, with_cache};
use crate::engine::user::{KernelFlags, UserEngine};
use crate::engine::{Awaited, Compiler, Devices, PictureSource, Request, Route, Screen, Status, advice};
use crate::fractal::Scene;
use crate::job::{Job, Mode};
use crate::names::Named;
use crate::process;

/// While kernels are being built, the last picture is moved to follow the view for this long. After that, the
/// preview takes over.
const PATIENCE: Duration = Duration::from_millis(200);

/// What the user has said about how the picture is made.
#[derive(Clone)]
pub struct PictureOptions {
    pub devices: Devices,
    /// `None` for the best that works.
    pub route: Option<Route>,
    pub kernel: Option<KernelFlags>,
}

/// What a frame did.
#[derive(Default)]
pub struct FrameReport {
    /// Whether the texture got a new picture.
    pub computed: bool,
    pub host_bytes: u64,
    /// The bytes that the preview uploaded, if it has a new picture.
    pub preview_bytes: Option<u64>,
    pub status: Status,
}

/// Fields drop in this order, OpenCL before OpenGL.
pub struct Picture {
    /// `None` while the drivers are being tried.
    pub source: Option<PictureSource>,
    pub inset: Option<Inset>,
    pub compiler: Option<Compiler>,
    /// The trials of the drivers. They give the best device's survey, and whether that device would share
    /// under X11 although it does not here.
    trials: Option<Job<(Survey, bool)>>,
    pub screen: Screen,
    preview: Option<Preview>,
    /// Since when the device has been unable to work on the scene.
    unable_since: Option<Instant>,
    pub status: Status,
    /// A message that the session has yet to show.
    pub notice: Option<String>,
    devices: Devices,
    /// The route that the command line named. If a route that the user chooses later fails, this one takes
    /// over.
    first_route: Option<Route>,
    kernel: Option<KernelFlags>,
    mode: Mode,
    gl: gl::Context,
}

impl Picture {
    pub fn new(options: PictureOptions, gl: &gl::Context, mode: Mode) -> Result<Self> {
        let PictureOptions { mut devices, route, kernel } = options;
        if kernel.is_some() {
            devices.need_for("--kernel")?;
        }
        let mut screen = Screen::for_host(gl);
        if route.is_some() {
            devices.need_for("--path")?;
            screen.switch_to(route);
        }
        let mut picture = Self {
            source: None,
            inset: None,
            compiler: None,
            trials: None,
            screen,
            preview: None,
            unable_since: None,
            status: Status::waiting_for(Awaited::Trials),
            notice: None,
            devices,
            first_route: route,
            kernel,
            mode,
            gl: gl.clone(),
        };
        picture.start();
        Ok(picture)
    }

    /// Starts the trials of the devices that have not failed. If there are none, starts rendering on the
    /// host.
    fn start(&mut self) {
        let devices = self.devices.list.clone();
        if devices.is_empty() {
            self.source = Some(PictureSource::on_host(self.mode.clone(), self.devices.fp64));
            if let Some(reason) = self.fallback_reason() {
                if self.devices.failures.is_empty() {
                    self.tell_of_no_gpu(&reason);
                } else {
                    self.notify(format!("Rendering on the CPU. {reason}"), "");
                }
            }
            return;
        }
        let trial = with_cache(Trial::new(&self.gl));
        let may_restart = self.devices.failures.is_empty() && process::could_run_under_x11();
        let wanted = self.screen.wanted();
        self.trials = Some(Job::start(&self.mode, move |_| {
            let survey = trial.best_of(&devices)?;
            let suffices = |survey: &Survey| match wanted {
                None => survey.shares(),
                Some(Route::Path(path)) => survey.verdict(path).is_ok(),
                Some(Route::CpuPalette) => true,
            };
            let better_under_x11 =
                may_restart && !suffices(&survey) && suffices(&trial.under_x11().survey(survey.device()));
            Ok((survey, better_under_x11))
        }));
    }

    /// Links the surveyed device to the window, on the path that was asked for or else the best.
    fn open(&mut self, survey: &Survey) -> Result<()> {
        let (link, wanted) = (Link::from_survey(&self.gl, survey)?, self.screen.wanted());
        if let Some(route) = wanted
            && let Err(reason) = route.check(&link)
        {
            let advice = match route {
                Route::Path(Path::Mapped) => {
                    "It needs a driver that works in the host's memory, as those for CPUs do.".into()
                }
                _ => advice(&self.gl.description(), survey.device()),
            };
            bail!(
                "--path {} is not available on {}: {reason}. {advice}",
                route.name(),
                survey.device().name()
            );
        }
        self.screen = Screen::new(&link, wanted);
        self.screen.warm_up()?;
        let compiler = self.compiler.insert(Compiler::new(link.queue(), self.mode.clone()));
        self.source = Some(PictureSource::on_device(compiler, self.kernel.clone(), self.devices.fp64)?);
        self.announce_path();
        Ok(())
    }

    /// Tells the user which path is in use, if the viewer had to fall back to it.
    fn announce_path(&mut self) {
        let (Some(device), Some(reason), Some(route)) =
            (self.device(), self.fallback_reason(), self.screen.route())
        else {
            return;
        };
        let advice = advice(&self.gl.description(), device);
        let place = format!("Using {} on {}", route.name(), device.name());
        match route {
            Route::Path(Path::Interop | Path::External) if !self.devices.failures.is_empty() => {
                self.notify(format!("{place}, which shares, because another device failed."), &reason)
            }
            Route::Path(Path::External) => log::info!("{place}. {reason}"),
            _ if device.info().is_cpu && self.devices.failures.is_empty() => {
                self.tell_of_no_gpu(&format!("{place}. {advice}\n  Not in use: {reason}"))
            }
            Route::Path(Path::Mapped) => self.notify(
                format!("{place}, where the kernel writes memory that OpenGL then reads. {advice}"),
                &reason,
            ),
            _ => self.notify(format!("{place}, which copies each frame through the host. {advice}"), &reason),
        }
    }

    /// Says that no GPU is in use. That is not a fault, so it is said only on the first start.
    fn tell_of_no_gpu(&mut self, details: &str) {
        const NOTICE: &str = "No GPU is in use, so the processor draws the picture, more slowly.";
        if is_news("no GPU") {
            process::remark(&format!("{NOTICE} `cardioid doctor` says more."));
            self.notice = Some(NOTICE.into());
        }
        log::info!("{details}");
    }

    /// Shows `notice` on the screen, and writes it to stderr with the `details`.
    fn notify(&mut self, notice: String, details: &str) {
        log::warn!("{notice}{}{details}", if details.is_empty() { "" } else { "\n  Not in use: " });
        self.notice = Some(notice);
    }

    /// Opens the best device, if the trials have just ended. This is kept apart from `update` so that it does
    /// not count towards a frame's time.
    pub fn open_if_tried(&mut self) -> Result<()> {
        let Some((survey, better_under_x11)) = Job::take(&mut self.trials).transpose()? else {
            return Ok(());
        };
        if better_under_x11 {
            log::warn!("{} shares only under X11, so the window opens there", self.gl.description());
            crate::files::discard_unfinished();
            process::restart_under_x11();
        }
        self.open(&survey).or_else(|error| self.move_on_from(survey.device(), error))
    }

    /// Brings the texture up to date, as far as one frame has time for. If `inset` is given, it does the same
    /// for the inset's texture.
    pub fn update(&mut self, request: &Request, inset: Option<&Scene>) -> Result<FrameReport> {
        let mut frame = match (self.compute(request, inset), self.device().cloned()) {
            (Err(error), Some(device)) => {
                self.move_on_from(&device, error)?;
                return self.update(request, inset);
            }
            (frame, _) => frame?,
        };
        self.status = frame.status;
        frame.preview_bytes = self.keep_preview(request)?;
        Ok(frame)
    }

    /// Goes on without a device that has failed, if that is allowed.
    fn move_on_from(&mut self, device: &cl::Device, error: anyhow::Error) -> Result<()> {
        self.devices.give_up(device, error, &self.mode)?;
        (self.source, self.inset) = (None, None);
        (self.compiler, self.screen) = (None, Screen::for_host(&self.gl));
        self.start();
        Ok(())
    }

    /// Has the inset work towards `scene`, and opens it first if necessary. With no scene, closes the inset.
    fn advance_inset(&mut self, scene: Option<&Scene>) -> Result<()> {
        let Some(scene) = scene.filter(|_| self.source.is_some()) else {
            self.inset = None;
            return Ok(());
        };
        let inset = match &mut self.inset {
            Some(inset) => inset,
            None => {
                let (compiler, fp64) = (self.compiler.as_ref(), self.devices.fp64);
                self.inset.insert(Inset::new(scene, &self.screen, compiler, &self.gl, &self.mode, fp64)?)
            }
        };
        inset.advance(scene, &self.screen)
    }

    fn compute(&mut self, request: &Request, inset: Option<&Scene>) -> Result<FrameReport> {
        self.advance_inset(inset)?;
        let Some(engine) = self.source.as_mut().map(PictureSource::engine) else {
            return Ok(FrameReport {
                status: Status::waiting_for(Awaited::Trials),
                ..FrameReport::default()
            });
        };
        let status = engine.advance(request)?;
        let may_launch = !matches!(status.waiting, Some(Awaited::Kernels | Awaited::Launch));
        let due = status.changed || (self.screen.is_outdated() && may_launch);
        let computed =
            |host_bytes: u64| FrameReport { computed: true, host_bytes, preview_bytes: None, status };
        let (route, wanted, view) = (self.screen.route(), self.screen.wanted(), &request.scene.view);
        let main_picture = engine.output().filter(|_| due);
        let inset_picture = self.inset.as_mut().and_then(Inset::new_picture);
        let shown = match (main_picture, inset_picture) {
            (Some(output), Some(inset)) => Screen::show_both([(&mut self.screen, output, view), inset]),
            (Some(output), None) => self.screen.show(output, view),
            (None, Some((screen, output, view))) => {
                let host_bytes = screen.show(output, view).context("the inset could not be shown")?;
                return Ok(computed(host_bytes));
            }
            (None, None) => return Ok(FrameReport { status, ..FrameReport::default() }),
        };
        // If the user has switched to a path that fails, the first path takes over again.
        if let Err(error) = &shown
            && let Some(chosen) = wanted
            && wanted != self.first_route
        {
            let notice = format!("The path {} failed: {error:#}", chosen.name());
            self.screen.switch_to(self.first_route);
            let shown = self.screen.show(engine.output().context("there is no picture")?, view);
            self.notify(notice, "");
            return Ok(computed(shown?));
        }
        let host_bytes = shown.context("the picture could not be shown")?;
        if self.screen.route() != route {
            self.announce_path();
        }
        Ok(computed(host_bytes))
    }

    /// Starts, updates or ends the preview. Returns the bytes that it uploaded, if it has a new picture.
    fn keep_preview(&mut self, request: &Request) -> Result<Option<u64>> {
        if self.kernel.is_some() || !self.is_preparing() || self.status.complete {
            self.unable_since = None;
            // At rest, a sharp preview stays until the picture that replaces it is as sharp.
            let has_caught_up =
                |preview: &mut Preview| request.moving || self.status.finished >= preview.status.finished;
            if self.screen.has_picture() {
                self.preview.take_if(has_caught_up);
            }
            // A preview that has no picture yet would only take the CPU from the device.
            self.preview.take_if(|preview| !preview.screen.has_picture());
        } else {
            let since = *self.unable_since.get_or_insert_with(Instant::now);
            if self.preview.is_none() && (!self.screen.has_picture() || since.elapsed() > PATIENCE) {
                self.preview = Some(Preview::new(&self.gl, self.mode.clone(), self.devices.fp64));
            }
        }
        self.preview.as_mut().map_or(Ok(None), |preview| preview.update(request))
    }

    /// The screen to draw: the preview's while it has a picture, and otherwise the device's.
    pub fn front_screen(&self) -> &Screen {
        self.preview
            .as_ref()
            .filter(|preview| preview.screen.has_picture())
            .map_or(&self.screen, |preview| &preview.screen)
    }

    /// Whether there is anything to draw.
    pub fn has_picture(&self) -> bool {
        self.front_screen().has_picture()
    }

    /// Why the picture does not come through interop, unless the user chose so.
    pub fn fallback_reason(&self) -> Option<String> {
        let reasons =
            self.devices.absence.iter().chain(&self.devices.failures).cloned().chain(self.screen.reason());
        reasons.reduce(|all, next| format!("{all}; {next}"))
    }

    pub fn device(&self) -> Option<&cl::Device> {
        self.screen.link().map(|link| link.context().device())
    }

    /// Whether no kernel can be launched now, because the trials, a build or a user's kernel is still
    /// running.
    pub fn is_preparing(&self) -> bool {
        matches!(self.status.waiting, Some(Awaited::Trials | Awaited::Kernels | Awaited::Launch))
    }

    /// The devices that have not failed.
    pub fn devices(&self) -> Devices {
        self.devices.clone()
    }

    pub fn path_name(&self) -> &'static str {
        self.screen.route().map_or("native", Route::name)
    }

    pub fn device_name(&self) -> String {
        self.device().map_or_else(
            || format!("CPU, {} threads", rayon::current_num_threads()),
            |device| device.name().into(),
        )
    }

    /// Switches to the next path that can run, and returns a message that names it.
    pub fn next_path(&mut self) -> String {
        let routes = self.screen.routes();
        let current = routes.iter().position(|&route| Some(route) == self.screen.route());
        let next = current.map_or(0, |index| (index + 1) % routes.len());
        let Some(&route) = routes.get(next) else {
            return "There are no paths without OpenCL".into();
        };
        self.screen.switch_to(Some(route));
        format!("Path: {}", route.name())
    }

    /// Whether the user's kernel makes the picture, or will once the drivers have been tried.
    pub fn is_of_a_kernel(&self) -> bool {
        self.kernel.is_some()
    }

    /// The engine of the user's kernel, once that makes the picture.
    pub fn kernel(&mut self) -> Option<&mut UserEngine> {
        self.source.as_mut()?.kernel()
    }
}
