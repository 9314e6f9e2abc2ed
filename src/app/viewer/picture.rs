//! The picture behind the overlay: which engine makes it, and what happens when that one fails.

use anyhow::{Context, Result, bail};
use cardioid::interop::{Link, Path, Survey, Trial};
use cardioid::{cl, gl};

use crate::engine::cache::CACHE;
use crate::engine::device::DeviceEngine;
use crate::engine::native::NativeEngine;
use crate::engine::user::{KernelFlags, UserEngine};
use crate::engine::{Awaited, Compiler, Devices, Engine, Request, Route, Screen, Status, advice};
use crate::job::{Job, Mode};
use crate::names::Named;
use crate::process;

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
    pub status: Status,
}

/// Fields drop in this order, OpenCL before OpenGL.
pub struct Picture {
    /// `None` while the drivers are being tried.
    pub engine: Option<Box<dyn Engine>>,
    pub compiler: Option<Compiler>,
    /// The best device's survey, and whether it would share under X11 but does not here.
    trials: Option<Job<(Survey, bool)>>,
    pub screen: Screen,
    pub status: Status,
    /// A message for the screen, until it is taken.
    pub notice: Option<String>,
    /// Why earlier devices were given up.
    failures: Vec<String>,
    options: PictureOptions,
    mode: Mode,
    gl: gl::Context,
}

impl Picture {
    pub fn new(options: PictureOptions, gl: &gl::Context, mode: Mode) -> Result<Self> {
        let needs = [options.kernel.as_ref().map(|_| "--kernel"), options.route.map(|_| "--path")];
        needs.into_iter().flatten().try_for_each(|option| options.devices.needed_by(option).map(drop))?;
        let mut picture = Self {
            engine: None,
            compiler: None,
            trials: None,
            screen: Screen::for_host(gl),
            status: Status::waiting_for(Awaited::Trials),
            notice: None,
            failures: options.devices.absence.iter().cloned().collect(),
            options,
            mode,
            gl: gl.clone(),
        };
        picture.start();
        Ok(picture)
    }

    /// Starts trying the devices that are left or, if none is, rendering on the host.
    fn start(&mut self) {
        (self.engine, self.compiler, self.screen) = (None, None, Screen::for_host(&self.gl));
        let devices = self.options.devices.list.clone();
        if devices.is_empty() {
            self.engine = Some(Box::new(NativeEngine::new(self.mode.clone(), self.options.devices.fp64)));
            if let Some(reason) = self.fallback_reason() {
                self.notify(format!("Rendering on the CPU. {reason}"), "");
            }
            return;
        }
        let trial = CACHE.iter().cloned().fold(Trial::new(&self.gl), Trial::cached);
        let may_restart = self.failures.is_empty() && process::could_run_under_x11();
        let wanted = self.options.route;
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
        let link = Link::from_survey(&self.gl, survey)?;
        if let Some((route, Err(reason))) = self.options.route.map(|route| (route, route.check(&link))) {
            let advice = match route {
                Route::Path(Path::Mapped) => "It needs a device that has one memory with the CPU.".into(),
                _ => advice(&self.gl.description(), survey.device()),
            };
            bail!(
                "--path {} is not available on {}: {reason}. {advice}",
                route.name(),
                survey.device().name()
            );
        }
        self.screen = Screen::new(&link, self.options.route);
        self.screen.warm_up()?;
        let compiler = self.compiler.insert(Compiler::new(link.queue(), self.mode.clone()));
        self.engine = Some(match self.options.kernel.clone() {
            Some(flags) => Box::new(UserEngine::new(compiler, flags)?),
            None => Box::new(DeviceEngine::new(compiler, self.options.devices.fp64)?),
        });
        self.announce_path();
        Ok(())
    }

    /// Tells the user if the picture does not come the best way.
    fn announce_path(&mut self) {
        let (Some(device), Some(reason), Some(route)) =
            (self.device(), self.fallback_reason(), self.screen.route())
        else {
            return;
        };
        let (advice, place) =
            (advice(&self.gl.description(), device), format!("Using {} on {}", route.name(), device.name()));
        match route {
            Route::Path(Path::External) => log::info!("{place}. {reason}"),
            Route::Path(Path::Mapped) => {
                self.notify(format!("{place}, which copies nothing but is not sharing. {advice}"), &reason)
            }
            _ => self.notify(format!("{place}, which copies each frame through the host. {advice}"), &reason),
        }
    }

    /// The screen gets the `notice`, and stderr the `details` too.
    fn notify(&mut self, notice: String, details: &str) {
        log::warn!("{notice}{}{details}", if details.is_empty() { "" } else { "\n  Not in use: " });
        self.notice = Some(notice);
    }

    /// Opens the best device, if its trials have just ended. That is part of starting, and not of a frame.
    pub fn open_if_tried(&mut self) -> Result<()> {
        let Some((survey, better_under_x11)) = Job::take(&mut self.trials).transpose()? else {
            return Ok(());
        };
        if better_under_x11 {
            log::warn!("{} shares only under X11, so the window opens there", self.gl.description());
            crate::files::discard_unfinished();
            process::restart_under_x11();
        }
        self.open(&survey).or_else(|error| self.give_up(survey.device(), error))
    }

    /// Brings the texture up to date, as far as a frame has time for.
    pub fn update(&mut self, request: &Request) -> Result<FrameReport> {
        let frame = match (self.compute(request), self.device().cloned()) {
            (Err(error), Some(device)) => {
                return self.give_up(&device, error).and_then(|()| self.update(request));
            }
            (frame, _) => frame?,
        };
        self.status = frame.status;
        Ok(frame)
    }

    /// A device that fails gives way to the next, and the last to the host, unless the user has asked
    /// for something that needs it.
    fn give_up(&mut self, device: &cl::Device, error: anyhow::Error) -> Result<()> {
        if self.options.route.is_some() || self.options.kernel.is_some() {
            return Err(error);
        }
        self.failures.push(format!("OpenCL failed on {}: {error:#}", device.name()));
        self.options.devices.list.retain(|other| other != device);
        self.start();
        Ok(())
    }

    fn compute(&mut self, request: &Request) -> Result<FrameReport> {
        let Some(engine) = &mut self.engine else {
            return Ok(FrameReport {
                status: Status::waiting_for(Awaited::Trials),
                ..FrameReport::default()
            });
        };
        let status = engine.advance(request)?;
        let due = status.changed
            || (self.screen.is_outdated()
                && !matches!(status.waiting, Some(Awaited::Kernels | Awaited::Launch)));
        let Some(output) = engine.output().filter(|_| due) else {
            return Ok(FrameReport { status, ..FrameReport::default() });
        };
        let route = self.screen.route();
        let host_bytes =
            self.screen.show(output, &request.scene.view).context("the picture could not be shown")?;
        if self.screen.route() != route {
            self.announce_path();
        }
        Ok(FrameReport { computed: true, host_bytes, status })
    }

    /// Why the picture does not come through interop, unless the user chose so.
    pub fn fallback_reason(&self) -> Option<String> {
        self.failures.iter().cloned().chain(self.screen.reason()).reduce(|all, next| format!("{all}; {next}"))
    }

    pub fn device(&self) -> Option<&cl::Device> {
        self.screen.link().map(|link| link.context().device())
    }

    /// Whether there is nothing to launch yet, or nothing may be launched now.
    pub fn is_preparing(&self) -> bool {
        matches!(self.status.waiting, Some(Awaited::Trials | Awaited::Kernels | Awaited::Launch))
    }

    /// The devices that have not failed.
    pub fn devices(&self) -> Devices {
        self.options.devices.clone()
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

    /// Switches to the next path that can run, and says so.
    pub fn next_path(&mut self) -> String {
        let routes = self.screen.routes();
        let after =
            routes.iter().position(|&route| Some(route) == self.screen.route()).map_or(0, |index| index + 1);
        let Some(&route) = routes.iter().cycle().nth(after) else {
            return "There are no paths without OpenCL".into();
        };
        self.screen.switch_to(Some(route));
        format!("Path: {}", route.name())
    }

    pub fn user(&mut self) -> Option<&mut UserEngine> {
        self.engine.as_mut()?.user()
    }
}
