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
    /// Have the fixed input's file start a simulation.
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
    /// Why the file as it stands does not.
    pub error: Option<String>,
    /// The only pixel that may log.
    pub watched: Option<[u32; 2]>,
    /// The mouse in the window, once there is one, and its buttons that are down: 1 is left, 2 right and 4 middle.
    pub cursor: Option<[f64; 2]>,
    pub buttons: u8,
    pub paused: bool,
    /// Launches for each frame.
    pub steps: u32,
    /// In a batch, the launches that are still to be made, and the seconds that each stands for.
    due: u64,
    seconds_per_step: f64,
    /// How many of those are launched at once. Too many would look like a kernel that is stuck.
    at_once: u64,
    last_frame: Instant,
    /// Whether to start again, to launch although nothing has changed, and to build again.
    reset: bool,
    nudged: bool,
    stale: bool,
    /// The sliders that the user has moved, which outlive a rebuild.
    sliders: BTreeMap<String, Vec<f64>>,
    flags: KernelFlags,
    /// A batch has none.
    watch: Option<Arc<Watch>>,
    build: Option<Build<UserKernel>>,
    running: Option<Job<()>>,
    stopwatch: Stopwatch,
    has_warned: bool,
    /// When the output was last searched for numbers that are not finite.
    checked: Instant,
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
            reset: false,
            nudged: false,
            stale: true,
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

    /// In a batch: has the next picture come `launches` later, each of which stands for `seconds`.
    pub fn schedule(&mut self, launches: u64, seconds: f64) {
        (self.due, self.seconds_per_step) = (self.due + launches, seconds);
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
            Control::Step => (self.paused, self.nudged) = (true, true),
            Control::Reset => self.reset = true,
            Control::SetSteps(steps) => self.steps = steps.clamp(1, MOST_STEPS),
            Control::ScaleSteps(factor) => {
                self.control(Control::SetSteps((factor * f64::from(self.steps)) as u32))
            }
            Control::Slide(name, values) => {
                if let Some(kernel) = &mut self.kernel {
                    kernel.set_sliders(&name, &values);
                    self.nudged |= !kernel.is_simulation;
                }
                self.sliders.insert(name, values);
            }
            Control::Drop(path) => (self.flags.dropped, self.stale) = (Some(path), true),
            Control::StartFromNoise => {
                self.flags.given.retain(|(name, given)| {
                    Some(name) != output.as_ref() || !matches!(given, Given::File(_))
                });
                self.flags.given.extend(output.map(|name| (name, Given::Word("noise"))));
                (self.flags.dropped, self.stale) = (None, true);
            }
            Control::FeedBack => {
                if let Some((input, output)) =
                    self.kernel.as_ref().and_then(UserKernel::fixed_input).zip(output)
                {
                    self.flags.move_file(input, &output);
                    self.stale = true;
                }
            }
        }
    }

    /// Limits the log to `pixel`, or lifts the limit.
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
        if let Some(message) = self.stuck().filter(|_| !std::mem::replace(&mut self.has_warned, true)) {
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
        if self.build.is_none() && (self.stale || is_saved) {
            self.stale = false;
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

    /// A failure ends a batch, and is otherwise only shown.
    fn fail(&mut self, error: anyhow::Error) -> Result<()> {
        let error = error.context(self.flags.path.display().to_string());
        if self.watch.is_none() {
            return Err(error);
        }
        log::error!("{}", self.error.insert(format!("{error:#}")));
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

    /// Launches whatever `request` calls for, and waits a while. Returns whether there was anything.
    fn launch(&mut self, request: &Request) -> Result<bool> {
        let (window, interactive) = (request.scene.view.size, self.watch.is_some());
        let mouse = self.in_picture(self.cursor.unwrap_or(request.scene.view.middle()), window);
        let Some(kernel) = &mut self.kernel else { return Ok(false) };
        let scene = request.scene.with_samples(1).at_size(kernel.size_for(window));
        let follows_mouse = kernel
            .step
            .uses(|source| matches!(source, Source::Mouse(_) | Source::MousePoint(_) | Source::Buttons(_)));
        let (mouse, buttons) = if follows_mouse { (mouse, self.buttons) } else { (scene.view.middle(), 0) };
        let new = Inputs { scene, mouse, buttons, watched: self.watched, ..kernel.inputs.clone() };
        let old = std::mem::replace(&mut kernel.inputs, new);
        let changed = old != kernel.inputs;
        let moved = kernel.step.uses(Source::follows_view)
            && (&old.scene.view, old.scene.iteration)
                != (&kernel.inputs.scene.view, kernel.inputs.scene.iteration);
        let starts = std::mem::take(&mut self.reset)
            || !kernel.has_started()
            || (old.scene.view.size != kernel.inputs.scene.view.size && kernel.depends_on_size())
            || (moved && kernel.is_simulation);

        let seconds = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f64();
        let runs = kernel.is_animated() && !self.paused;
        let once = std::mem::take(&mut self.nudged)
            || (!kernel.is_simulation && (starts || changed || request.recompute));
        let (count, seconds) = match () {
            () if !interactive && request.recompute => (1, 0.0),
            () if !interactive => (self.due.min(self.at_once) as u32, self.seconds_per_step),
            () if runs && kernel.is_simulation => (self.steps, seconds.min(1.0) / f64::from(self.steps)),
            () if runs => (1, seconds.min(1.0)),
            () => (once.into(), 0.0),
        };
        self.due = self.due.saturating_sub(count.into());

        let mut last = None;
        if starts {
            kernel.inputs.time = if interactive { 0.0 } else { kernel.inputs.time };
            last = kernel.start()?;
        } else if moved {
            kernel.clear()?;
        }
        // The benchmark does its own waiting.
        let repeats = !interactive && request.recompute;
        kernel.steps_in_paint = repeats;
        if count > 0 && !repeats {
            let frame = kernel.inputs.frame;
            last = kernel.take_steps(count, seconds)?;
            if !kernel.is_simulation && self.paused && changed {
                kernel.inputs.frame = frame;
            }
        }
        if let Some(event) = last.filter(|_| !repeats) {
            let queue = self.compiler.queue();
            queue.flush()?;
            self.stopwatch.set(true);
            let spin = !self.compiler.device().info().is_cpu;
            self.running = waiting::wait(event, request.time, spin, self.compiler.mode())?;
        }
        Ok(starts || changed || count > 0)
    }

    /// Returns whether there is a new picture.
    fn work(&mut self, request: &Request) -> Result<bool> {
        let launched = match Job::take(&mut self.running) {
            Some(ended) => ended.map(|()| true)?,
            None if self.running.is_none() && self.keep_built(request.scene)? => self.launch(request)?,
            None => false,
        };
        let has_ended = launched && self.running.is_none();
        if let Some(kernel) = self.kernel.as_mut().filter(|_| has_ended && self.stopwatch.elapsed().is_some())
        {
            let was_quick = self.stopwatch.elapsed() < Some(PATIENCE / 16);
            self.at_once = if was_quick { self.at_once * 2 } else { self.at_once / 2 }.clamp(1, 64);
            self.stopwatch.set(false);
            kernel.collect()?;
            if self.watch.is_some() && (!kernel.is_animated() || self.checked.elapsed().as_secs() >= 1) {
                self.checked = Instant::now();
                kernel.check_finite()?;
            }
        }
        Ok(has_ended)
    }
}

impl Engine for UserEngine {
    fn advance(&mut self, request: &Request) -> Result<Status> {
        if self.watch.is_some() {
            self.print_log();
        }
        self.warn_if_stuck();
        let changed = match self.work(request) {
            Err(error) if self.kernel.take().is_some() => {
                self.stopwatch.set(false);
                self.fail(error).map(|()| false)?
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
