//! The engine for a user's kernel. If somebody is watching, saving the file rebuilds it.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};

use super::watch::Watch;
use super::{Inputs, Recipe, Report, Source, Text, UserKernel};
use crate::engine::{Awaited, Build, Channel, Compiler, Engine, Output, Request, Status, Strip};
use crate::fractal::Scene;
use crate::job::Mode;
use crate::process::{self, START};

type Built = (Vec<PathBuf>, Result<UserKernel>);

pub struct UserEngine {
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
    watch: Option<Watch>,
    build: Option<Build<Built>>,
    frames: u64,
    printed: (Report, Option<Instant>),
    compiler: Compiler,
}

impl UserEngine {
    pub fn new(compiler: &Compiler, recipe: Recipe) -> Result<Self> {
        let (files, mut watch) = (Text::read(&recipe.path)?.files, None);
        if let Mode::Interactive(waker) = compiler.mode() {
            watch.insert(Watch::new(waker).context("cannot watch the kernel's file")?).add(&files);
        }
        Ok(Self {
            kernel: None,
            error: None,
            watched: None,
            adjusted: false,
            moved: Vec::new(),
            recipe,
            watch,
            build: None,
            frames: 0,
            printed: (Report::default(), None),
            compiler: compiler.clone(),
        })
    }

    /// Limits the log to the pixel at `position`, or lifts the limit.
    pub fn watch(&mut self, position: [f64; 2]) {
        let pixel = Some(position.map(|n| n as u32));
        self.watched = if self.watched == pixel { None } else { pixel };
    }

    fn rebuild(&mut self, scene: &Scene) {
        let (recipe, scene, settle) =
            (self.recipe.clone(), scene.clone(), self.watch.as_ref().map(Watch::settle));
        self.build = Some(self.compiler.start(move |workshop| {
            settle.into_iter().for_each(|settle| settle());
            let text = Text::read(&recipe.path)?;
            Ok((text.files.clone(), UserKernel::build(workshop, &recipe, &text, &scene)))
        }));
    }

    /// Takes a finished build into use. A failure ends a batch, and is otherwise only shown.
    fn adopt(&mut self, built: Result<Built>) -> Result<()> {
        let built = built.and_then(|(files, kernel)| {
            self.watch.iter_mut().for_each(|watch| watch.add(&files));
            kernel
        });
        let mut kernel = match built.with_context(|| self.recipe.path.display().to_string()) {
            Err(error) if self.watch.is_some() => {
                log::error!("{}", self.error.insert(format!("{error:#}")));
                return Ok(());
            }
            built => built?,
        };
        for old in
            self.kernel.iter().flat_map(|old| &old.bindings).filter(|old| self.moved.contains(&old.name))
        {
            if let Some(new) =
                kernel.bindings.iter_mut().find(|new| new.name == old.name && new.type_name == old.type_name)
            {
                new.sources.clone_from(&old.sources);
            }
        }
        process::remark(&kernel.describe());
        (self.kernel, self.error, self.adjusted) = (Some(kernel), None, true);
        Ok(())
    }

    /// Copies new messages to stderr. A picture that keeps changing does so once a second.
    fn print_log(&mut self) {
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

impl Engine for UserEngine {
    fn advance(&mut self, request: &Request) -> Result<Status> {
        self.print_log();
        if let Some(built) = self.build.as_mut().and_then(|build| build.take().transpose()) {
            self.build = None;
            self.adopt(built)?;
        }
        let unbuilt = self.kernel.is_none() && self.error.is_none();
        if self.build.is_none() && (unbuilt || self.watch.as_ref().is_some_and(Watch::has_changed)) {
            self.rebuild(request.scene);
        }
        if self.build.is_some() || self.compiler.is_busy() {
            return Ok(Status::waiting_for(Awaited::Kernels));
        }
        let status = Status { finished: 1.0, samples: 1, complete: true, ..Status::default() };
        let Some(kernel) = &mut self.kernel else { return Ok(status) };

        let mut inputs = Inputs { watched: self.watched, ..Inputs::still(request.scene.with_samples(1)) };
        if kernel.uses(|source| matches!(source, Source::Mouse(_) | Source::MousePoint(_))) {
            inputs.mouse = request.cursor;
        }
        if self.watch.is_some() && kernel.uses(|source| matches!(source, Source::Time | Source::Frame)) {
            (inputs.time, inputs.frame) = (START.elapsed().as_secs_f64(), self.frames);
        }
        let changed = std::mem::take(&mut self.adjusted) || request.recompute || inputs != kernel.inputs;
        self.frames += u64::from(changed);
        kernel.inputs = inputs;
        Ok(Status { changed, whole: request.recompute, ..status })
    }

    fn output(&mut self) -> Option<Output<'_>> {
        Some(Output::Device(self.kernel.as_mut()?))
    }

    fn read(&mut self, channel: Channel) -> Result<Strip> {
        let kernel = self.kernel.as_mut().context("the kernel is not built")?;
        let strip = if channel == Channel::Colour { kernel.pixels() } else { kernel.counts() };
        kernel.report.lines().iter().for_each(|line| process::remark(line));
        strip
    }

    fn user(&mut self) -> Option<&mut UserEngine> {
        Some(self)
    }
}
