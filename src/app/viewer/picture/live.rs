//! A user's kernel, rebuilt whenever its file is saved.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use cardioid::cl;
use cardioid::fractal::Scene;
use cardioid::render::user::{Inputs, Recipe, Report, Source, Text, UserKernel};
use cardioid::render::{Awaited, Job, Status, Waker};
use notify::{RecursiveMode, Watcher};

use super::Order;
use crate::describe::describe_bindings;
use crate::process::{self, START};

/// An editor's save is several events; this lets them all happen.
const SAVE_TIME: Duration = Duration::from_millis(60);

/// Notices changes to a set of files. It watches their folders, so a save by rename counts too.
struct Watch {
    watcher: notify::RecommendedWatcher,
    files: Arc<Mutex<Vec<PathBuf>>>,
    changed: Arc<AtomicBool>,
}

impl Watch {
    fn new(waker: &Waker) -> notify::Result<Self> {
        let (files, changed) = (Arc::<Mutex<Vec<PathBuf>>>::default(), Arc::new(AtomicBool::new(false)));
        let (watched, flag, wake) = (Arc::clone(&files), Arc::clone(&changed), waker.clone());
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            let watched = watched.lock().unwrap_or_else(PoisonError::into_inner);
            if event.is_ok_and(|event| {
                !event.kind.is_access() && event.paths.iter().any(|path| watched.contains(path))
            }) {
                flag.store(true, Ordering::SeqCst);
                wake();
            }
        })?;
        Ok(Self { watcher, files, changed })
    }

    fn add(&mut self, files: &[PathBuf]) {
        for file in files.iter().filter_map(|file| file.canonicalize().ok()) {
            let watching = self.watcher.watch(file.parent().unwrap_or(&file), RecursiveMode::NonRecursive);
            watching
                .unwrap_or_else(|error| log::warn!("saving {} will not rebuild it: {error}", file.display()));
            let mut files = self.files.lock().unwrap_or_else(PoisonError::into_inner);
            if !files.contains(&file) {
                files.push(file);
            }
        }
    }
}

type Built = (Vec<PathBuf>, cardioid::Result<UserKernel>);

pub struct Live {
    /// The last kernel that built.
    pub kernel: Option<UserKernel>,
    /// Why the file as it stands does not.
    pub error: Option<String>,
    /// The only pixel that may log.
    pub watched: Option<[u32; 2]>,
    /// Set when a slider has moved.
    pub adjusted: bool,
    /// The sliders that the user has moved, which outlive a rebuild.
    pub moved: Vec<String>,
    pub recipe: Recipe,
    watch: Watch,
    job: Option<Job<Built>>,
    frames: u64,
    printed: (Report, Option<Instant>),
    waker: Waker,
    queue: cl::Queue,
}

impl Live {
    pub fn new(queue: &cl::Queue, recipe: Recipe, scene: &Scene, waker: &Waker) -> Result<Self> {
        let mut watch = Watch::new(waker).context("cannot watch the kernel's file")?;
        watch.add(&Text::read(&recipe.path)?.files);
        let mut live = Self {
            kernel: None,
            error: None,
            watched: None,
            adjusted: false,
            moved: Vec::new(),
            recipe,
            watch,
            job: None,
            frames: 0,
            printed: (Report::default(), None),
            waker: waker.clone(),
            queue: queue.clone(),
        };
        live.rebuild(scene);
        Ok(live)
    }

    fn rebuild(&mut self, scene: &Scene) {
        let (queue, recipe, scene, changed) =
            (self.queue.clone(), self.recipe.clone(), scene.clone(), Arc::clone(&self.watch.changed));
        self.job = Some(Job::build(Some(&self.waker), move || {
            while changed.swap(false, Ordering::SeqCst) {
                std::thread::sleep(SAVE_TIME);
            }
            let text = Text::read(&recipe.path)?;
            Ok((text.files.clone(), UserKernel::build(&queue, &recipe, &text, &scene)))
        }));
    }

    fn adopt(&mut self, built: cardioid::Result<Built>) {
        let built = built.and_then(|(files, kernel)| {
            self.watch.add(&files);
            kernel
        });
        self.error = built.as_ref().err().map(|error| format!("{}: {error}", self.recipe.path.display()));
        self.error.iter().for_each(|error| log::error!("{error}"));
        let Ok(mut kernel) = built else { return };
        for old in
            self.kernel.iter().flat_map(|old| &old.bindings).filter(|old| self.moved.contains(&old.name))
        {
            if let Some(new) =
                kernel.bindings.iter_mut().find(|new| new.name == old.name && new.type_name == old.type_name)
            {
                new.sources.clone_from(&old.sources);
            }
        }
        process::remark(&describe_bindings(&kernel));
        (self.kernel, self.adjusted) = (Some(kernel), true);
    }

    /// Gives the kernel this frame's inputs. The status says whether they call for a new picture.
    pub fn prepare(&mut self, order: &Order) -> (Option<&mut UserKernel>, Status) {
        if let Some(built) = Job::take(&mut self.job) {
            self.adopt(built);
        }
        if self.job.is_none() && self.watch.changed.load(Ordering::SeqCst) {
            self.rebuild(order.scene);
        }
        let waiting = self.job.as_ref().map(|_| Awaited::Kernels);
        let mut status =
            Status { waiting, finished: 1.0, samples: 1, complete: waiting.is_none(), ..Status::default() };
        // Drivers hold up launches while they build, so the last picture stays meanwhile.
        let Some(kernel) = self.kernel.as_mut().filter(|_| waiting.is_none()) else { return (None, status) };

        let mut inputs =
            Inputs { watched: self.watched, ..Inputs::still(Scene { samples: 1, ..order.scene.clone() }) };
        if kernel.uses(|source| matches!(source, Source::Mouse(_) | Source::MousePoint(_))) {
            inputs.mouse = order.cursor;
        }
        if kernel.uses(|source| matches!(source, Source::Time | Source::Frame)) {
            (inputs.time, inputs.frame) = (START.elapsed().as_secs_f64(), self.frames);
        }
        status.changed = std::mem::take(&mut self.adjusted) || order.recompute || inputs != kernel.inputs;
        self.frames += u64::from(status.changed);
        kernel.inputs = inputs;
        (Some(kernel), status)
    }

    /// Copies new messages to stderr. A picture that keeps changing does so once a second.
    pub fn print_log(&mut self) {
        let Some(kernel) = &self.kernel else { return };
        let (report, at) = &self.printed;
        let settled =
            !kernel.uses(|source| matches!(source, Source::Time | Source::Frame)) && self.watched.is_some();
        if kernel.report != *report && (settled || at.is_none_or(|at| at.elapsed().as_secs() >= 1)) {
            process::remark(&kernel.report.lines().join("\n"));
            self.printed = (kernel.report.clone(), Some(Instant::now()));
        }
    }
}
