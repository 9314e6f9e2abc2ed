//! The engine for a user's kernel. If somebody is watching, saving the file rebuilds it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::kernel::compile;
use super::waiting::{self, Stopwatch};
use super::watch::Watch;
use super::{Given, Inputs, KernelFlags, Report, Source, Text, UserKernel};
use crate::engine::{Awaited, Build, Channel, Compiler, Engine, Output, Request, Status, Strip, TooSlow};
use crate::fractal::Scene;
use crate::job::{Job, Mode};
use crate::process;

/// After this long, a launch is called stuck.
const PATIENCE: Duration = Duration::from_secs(4);
const MOST_STEPS: u32 = 1024;

/// What the user can ask of their kernel.
#[derive(Clone, Debug, PartialEq)]
pub enum Control {
    Pause,
    /// Pause, and take one step.
    Step,
    Reset,
    StartFromNoise,
    /// Move an input's file to the output, so that each step works on the last one's result.
    FeedBack,
    SetSteps(u32),
    ScaleSteps(f64),
    /// Set an argument's sliders.
    Slide(String, Vec<f64>),
    Drop(PathBuf),
}

pub struct UserEngine {
    /// The last kernel that built.
    pub kernel: Option<UserKernel>,
    /// Why the file, as it is now, does not build or run.
    pub error: Option<String>,
    /// The only pixel that may log.
    pub watched: Option<[u32; 2]>,
    /// The mouse in the window, once there is one, and its buttons that are down: 1 is left, 2 right and 4 middle.
    pub cursor: Option<[f64; 2]>,
    pub buttons: u8,
    pub paused: bool,
    /// In a window: the steps in each frame, and when the last frame began.
    pub steps: u32,
    last_frame: Instant,
    /// In a batch: the steps that are still to be taken, and the seconds that each stands for.
    due: u64,
    seconds_per_step: f64,
    /// How many of those are started at once. Too many would look like a kernel that is stuck.
    at_once: u64,
    /// What the user has asked for since the last frame: a new start, one step, and a new build.
    wants_start: bool,
    wants_step: bool,
    wants_build: bool,
    /// The sliders that the user has moved, which outlive a rebuild.
    sliders: BTreeMap<String, Vec<f64>>,
    flags: KernelFlags,
    /// A batch has none.
    watch: Option<Arc<Watch>>,
    build: Option<Build<UserKernel>>,
    /// Waits for a launch that has outlasted its frame.
    running: Option<Job<()>>,
    stopwatch: Stopwatch,
    has_warned: bool,
    /// When the output was last searched for numbers that are not finite.
    checked: Instant,
    /// The log as it was last printed, and when that was.
    printed: (Report, Option<Instant>),
    compiler: Compiler,
}

impl UserEngine {
    pub fn new(compiler: &Compiler, flags: KernelFlags) -> Result<Self> {
        let files = Text::read(&flags)?.files;
        let watch = match compiler.mode() {
            Mode::Interactive(waker) => {
                let watch = Watch::new(waker).context("cannot watch the kernel's file")?;
                watch.add(&files);
                Some(Arc::new(watch))
            }
            Mode::Batch => None,
        };
        Ok(Self {
            kernel: None,
            error: None,
            watched: None,
            cursor: None,
            buttons: 0,
            paused: false,
            steps: 1,
            due: 0,
            at_once: 1,
            seconds_per_step: 0.0,
            last_frame: Instant::now(),
            wants_start: false,
            wants_step: false,
            wants_build: true,
            sliders: BTreeMap::new(),
            flags,
            watch,
            build: None,
            running: None,
            stopwatch: Stopwatch::default(),
            has_warned: false,
            checked: Instant::now(),
            printed: (Report::default(), None),
            compiler: compiler.clone(),
        })
    }

    /// In a batch: asks for `steps` more steps before the next picture. Each stands for `seconds`.
    pub fn schedule(&mut self, steps: u64, seconds: f64) {
        self.due += steps;
        self.seconds_per_step = seconds;
    }

    /// In a batch: waits for the build.
    pub fn built(&mut self, scene: &Scene) -> Result<&UserKernel> {
        while !self.keep_built(scene)? {
            self.warn_if_stuck();
        }
        self.kernel.as_ref().context("the kernel is not built")
    }

    /// In a batch, once the steps have ended: prints what they logged, and checks their output.
    pub fn finished(&mut self) -> Result<&mut UserKernel> {
        let kernel = self.kernel.as_mut().context("the kernel is not built")?;
        kernel.report.lines().iter().for_each(|line| process::remark(line));
        kernel.check_finite()?;
        Ok(kernel)
    }

    pub fn control(&mut self, control: Control) {
        let output = self.kernel.as_ref().map(|kernel| kernel.output_name().to_owned());
        match control {
            Control::Pause => self.paused ^= true,
            Control::Step => (self.paused, self.wants_step) = (true, true),
            Control::Reset => self.wants_start = true,
            Control::SetSteps(steps) => self.steps = steps.clamp(1, MOST_STEPS),
            Control::ScaleSteps(factor) => {
                self.control(Control::SetSteps((factor * f64::from(self.steps)) as u32))
            }
            Control::Slide(name, values) => {
                if let Some(kernel) = &mut self.kernel {
                    kernel.set_sliders(&name, &values);
                    self.wants_step |= !kernel.is_simulation;
                }
                self.sliders.insert(name, values);
            }
            Control::Drop(path) => (self.flags.dropped, self.wants_build) = (Some(path), true),
            Control::StartFromNoise => {
                self.flags.given.retain(|(name, given)| {
                    Some(name) != output.as_ref() || !matches!(given, Given::File(_))
                });
                self.flags.given.extend(output.map(|name| (name, Given::Word("noise"))));
                (self.flags.dropped, self.wants_build) = (None, true);
            }
            Control::FeedBack => {
                if let Some((input, output)) =
                    self.kernel.as_ref().and_then(UserKernel::fixed_input).zip(output)
                {
                    self.flags.move_file(input, &output);
                    self.wants_build = true;
                }
            }
        }
    }

    /// Limits the log to the pixel at `position` in the window. A second click on that pixel lifts the limit.
    pub fn watch(&mut self, position: [f64; 2], window: [u32; 2]) {
        let pixel = Some(self.in_picture(position, window).map(|n| n as u32));
        self.watched = if self.watched == pixel { None } else { pixel };
    }

    /// Whether the kernel takes the mouse's buttons, which then do not move the view.
    pub fn takes_buttons(&self) -> bool {
        self.kernel
            .as_ref()
            .is_some_and(|kernel| kernel.step.uses(|source| matches!(source, Source::Buttons(_))))
    }

    /// Whether the view means nothing to the kernel.
    pub fn ignores_view(&self) -> bool {
        self.kernel
            .as_ref()
            .is_none_or(|kernel| !kernel.is_points() && !kernel.step.uses(Source::follows_view))
    }

    /// Where the picture's corner lies in a `window` that it is fitted into, and its scale.
    pub fn placement(&self, window: [u32; 2]) -> ([f64; 2], f64) {
        let size = self.kernel.as_ref().map_or(window, |kernel| kernel.size_for(window)).map(f64::from);
        let scale = (f64::from(window[0]) / size[0]).min(f64::from(window[1]) / size[1]);
        ([0, 1].map(|axis| (f64::from(window[axis]) - scale * size[axis]) / 2.0), scale)
    }

    fn in_picture(&self, position: [f64; 2], window: [u32; 2]) -> [f64; 2] {
        let (corner, scale) = self.placement(window);
        [0, 1].map(|axis| (position[axis] - corner[axis]) / scale)
    }

    /// Whether a launch is under way, so that anything else on its queue would wait.
    pub fn is_running(&self) -> bool {
        self.stopwatch.elapsed().is_some()
    }

    /// What to tell the user of a launch that does not end.
    pub fn stuck(&self) -> Option<String> {
        let seconds = self.stopwatch.elapsed().filter(|&time| time > PATIENCE)?.as_secs();
        let key = if self.watch.is_some() { "Esc" } else { "Ctrl-C" };
        Some(format!(
            "The kernel has run for {seconds} s, and may be stuck in a loop. OpenCL cannot stop it, but {key} quits."
        ))
    }

    fn warn_if_stuck(&mut self) {
        if !self.has_warned
            && let Some(message) = self.stuck()
        {
            self.has_warned = true;
            log::warn!("{message}");
        }
    }

    /// Starts and ends builds. Returns whether there is none under way.
    fn keep_built(&mut self, scene: &Scene) -> Result<bool> {
        match self.build.as_mut().and_then(|build| build.take().transpose()) {
            None => {}
            // A build ends by launching the kernel, which may take as long as it likes.
            Some(Err(error)) if error.is::<TooSlow>() && self.is_running() => {}
            Some(built) => {
                self.build = None;
                self.stopwatch.set(false);
                match built {
                    Ok(kernel) => self.adopt(kernel),
                    Err(error) => self.fail(error)?,
                }
            }
        }
        let is_saved = self.watch.as_ref().is_some_and(|watch| watch.has_changed());
        if self.build.is_none() && (self.wants_build || is_saved) {
            self.wants_build = false;
            self.build = Some(self.start_build(scene.clone()));
        }
        Ok(self.build.is_none() && !self.compiler.is_busy())
    }

    fn start_build(&self, scene: Scene) -> Build<UserKernel> {
        let (flags, watch, stopwatch) = (self.flags.clone(), self.watch.clone(), self.stopwatch.clone());
        self.compiler.start(move |builder| {
            if let Some(watch) = &watch {
                watch.settle();
            }
            let flags = flags.with_comments()?;
            let text = Text::read(&flags)?;
            if let Some(watch) = &watch {
                watch.add(&text.files);
            }
            let program = compile(builder, &flags, &text)?;
            if builder.context().device().info().is_cpu {
                process::report_kernel_crashes();
            }
            stopwatch.set(true);
            UserKernel::new(builder, &program, &flags, &text, &scene)
        })
    }

    /// Takes a kernel that has just been built into use.
    fn adopt(&mut self, mut kernel: UserKernel) {
        for (name, values) in &self.sliders {
            kernel.set_sliders(name, values);
        }
        if self.kernel.as_ref().is_none_or(|old| old.steps != kernel.steps) {
            self.control(Control::SetSteps(kernel.steps));
        }
        process::remark(&kernel.describe());
        kernel.warnings.iter().for_each(|warning| log::warn!("{warning}"));
        (self.kernel, self.error) = (Some(kernel), None);
    }

    /// A failure ends a batch. A window only shows it.
    fn fail(&mut self, error: anyhow::Error) -> Result<()> {
        let error = error.context(self.flags.path.display().to_string());
        if self.watch.is_none() {
            return Err(error);
        }
        log::error!("{error:#}");
        self.error = Some(format!("{error:#}"));
        Ok(())
    }

    /// Copies new messages to stderr. A picture that keeps changing does so once a second.
    fn print_log(&mut self) {
        let Some(kernel) = &self.kernel else { return };
        let (report, at) = &self.printed;
        let settled = !kernel.is_animated() && self.watched.is_some();
        if kernel.report != *report && (settled || at.is_none_or(|at| at.elapsed().as_secs() >= 1)) {
            process::remark(&kernel.report.lines().join("\n"));
            self.printed = (kernel.report.clone(), Some(Instant::now()));
        }
    }

    /// Launches whatever `request` calls for, and waits a while. Returns whether the picture changes.
    fn launch(&mut self, request: &Request) -> Result<bool> {
        let (window, is_batch) = (request.scene.view.size, self.watch.is_none());
        let mouse = self.in_picture(self.cursor.unwrap_or(request.scene.view.middle()), window);
        let Some(kernel) = &mut self.kernel else { return Ok(false) };

        // See what has changed since the last frame.
        let scene = request.scene.with_samples(1).at_size(kernel.size_for(window));
        let follows_mouse = kernel
            .step
            .uses(|source| matches!(source, Source::Mouse(_) | Source::MousePoint(_) | Source::Buttons(_)));
        let (mouse, buttons) = if follows_mouse { (mouse, self.buttons) } else { (scene.view.middle(), 0) };
        let old = &kernel.inputs;
        let resized = scene.view.size != old.scene.view.size && kernel.depends_on_size();
        let moved = kernel.step.uses(Source::follows_view)
            && (scene.view != old.scene.view || scene.iteration != old.scene.iteration);
        let new = Inputs { scene, mouse, buttons, watched: self.watched, ..old.clone() };
        let changed = new != *old;
        kernel.inputs = new;

        let starts = self.wants_start || !kernel.has_started() || resized || (moved && kernel.is_simulation);
        let is_outdated = !kernel.is_simulation && (starts || changed || request.recompute);
        let takes_one_step = self.wants_step || is_outdated;
        (self.wants_start, self.wants_step) = (false, false);
        let elapsed = self.last_frame.elapsed().as_secs_f64().min(1.0);
        self.last_frame = Instant::now();

        let mut last = None;
        if starts {
            if !is_batch {
                kernel.inputs.time = 0.0;
            }
            last = kernel.start()?;
        } else if moved {
            kernel.clear()?;
        }
        // The benchmark has each step taken as the frame is painted, and does its own waiting.
        kernel.steps_in_paint = is_batch && request.recompute;
        if kernel.steps_in_paint {
            return Ok(true);
        }

        let (count, seconds) = if is_batch {
            (self.due.min(self.at_once) as u32, self.seconds_per_step)
        } else if kernel.is_animated() && !self.paused {
            let count = if kernel.is_simulation { self.steps } else { 1 };
            (count, elapsed / f64::from(count))
        } else {
            (takes_one_step.into(), 0.0)
        };
        self.due = self.due.saturating_sub(count.into());
        if count > 0 {
            let frame = kernel.inputs.frame;
            last = kernel.take_steps(count, seconds)?;
            // A paused picture that is only drawn again, for another view, stays at its frame.
            if !kernel.is_simulation && self.paused && changed {
                kernel.inputs.frame = frame;
            }
        }
        if let Some(event) = last {
            self.compiler.queue().flush()?;
            self.stopwatch.set(true);
            let spin = !self.compiler.device().info().is_cpu;
            self.running = waiting::wait(event, request.time, spin, self.compiler.mode())?;
        }
        Ok(starts || changed || count > 0)
    }

    /// Returns whether there is a new picture.
    fn work(&mut self, request: &Request) -> Result<bool> {
        let has_launched = match Job::take(&mut self.running) {
            Some(ended) => ended.map(|()| true)?,
            None => self.running.is_none() && self.keep_built(request.scene)? && self.launch(request)?,
        };
        if !has_launched || self.running.is_some() {
            return Ok(false);
        }
        if let (Some(kernel), Some(time)) = (&mut self.kernel, self.stopwatch.elapsed()) {
            self.stopwatch.set(false);
            let at_once = if time < PATIENCE / 16 { self.at_once * 2 } else { self.at_once / 2 };
            self.at_once = at_once.clamp(1, 64);
            kernel.collect()?;
            if self.watch.is_some() && (!kernel.is_animated() || self.checked.elapsed().as_secs() >= 1) {
                self.checked = Instant::now();
                kernel.check_finite()?;
            }
        }
        Ok(true)
    }
}

impl Engine for UserEngine {
    fn advance(&mut self, request: &Request) -> Result<Status> {
        if self.watch.is_some() {
            self.print_log();
        }
        self.warn_if_stuck();
        let changed = match self.work(request) {
            Err(error) if self.kernel.is_some() => {
                self.kernel = None;
                self.stopwatch.set(false);
                self.fail(error)?;
                false
            }
            changed => changed?,
        };
        if self.running.is_some() {
            return Ok(Status::waiting_for(Awaited::Launch));
        }
        if self.build.is_some() || self.compiler.is_busy() {
            return Ok(Status::waiting_for(Awaited::Kernels));
        }
        let (complete, whole) = (self.due == 0, request.recompute);
        Ok(Status { finished: 1.0, samples: 1, complete, changed, whole, ..Status::default() })
    }

    fn output(&mut self) -> Option<Output<'_>> {
        let kernel = self.kernel.as_mut().filter(|kernel| kernel.has_started())?;
        Some(if kernel.is_points() { Output::Points(kernel) } else { Output::Device(kernel) })
    }

    fn read(&mut self, _: Channel) -> Result<Strip> {
        let kernel = self.finished()?;
        let (pixels, name) = (kernel.pixels()?, kernel.output_name());
        if !kernel.is_points() && pixels.iter().all(|pixel| pixel[..3].iter().all(|&byte| byte <= 1)) {
            kernel.warn(format!(
                "the picture is black. If the kernel writes small numbers, add --arg {name}=0..1; if it needs a start, add --arg {name}=noise or a file"
            ));
        }
        Ok(pixels)
    }
}
