//! The small second picture: the cursor's Julia set or, in a Julia set, the place that it came from.

use std::time::{Duration, Instant};

use anyhow::Result;
use cardioid::gl;

use crate::engine::device::DeviceEngine;
use crate::engine::native::NativeEngine;
use crate::engine::{Compiler, Engine, Output, Request, Screen, Status};
use crate::fractal::{Scene, View};
use crate::job::Mode;

/// The inset finishes a picture even if the cursor has moved on, because otherwise a slow picture would never
/// appear. It abandons that picture only once the cursor has rested elsewhere for this long.
const PATIENCE: Duration = Duration::from_millis(300);

pub struct Inset {
    engine: Box<dyn Engine>,
    pub screen: Screen,
    /// What is being computed, and how far that has come.
    scene: Scene,
    status: Status,
    /// What was last asked for, and since when.
    wanted: Scene,
    wanted_since: Instant,
    /// What the screen holds.
    pub shown: Option<Scene>,
    /// How long the inset may work in each frame.
    time: Duration,
}

impl Inset {
    /// An inset that uses the device and the `compiler` of the `main` screen. If that screen has no device,
    /// the inset renders on the host.
    pub fn new(
        scene: &Scene,
        main: &Screen,
        compiler: Option<&Compiler>,
        gl: &gl::Context,
        mode: &Mode,
        fp64: bool,
    ) -> Result<Self> {
        let (engine, screen): (Box<dyn Engine>, Screen) = match main.link().zip(compiler) {
            Some((link, compiler)) => {
                (Box::new(DeviceEngine::new(compiler, fp64)?.without_map()), Screen::new(link, main.wanted()))
            }
            None => (Box::new(NativeEngine::new(mode.clone(), fp64)), Screen::for_host(gl)),
        };
        let is_gpu = compiler.is_some_and(|compiler| !compiler.device().info().is_cpu);
        let time = Duration::from_millis(if is_gpu { 2 } else { 15 });
        Ok(Self {
            engine,
            screen,
            scene: scene.clone(),
            status: Status::default(),
            wanted: scene.clone(),
            wanted_since: Instant::now(),
            shown: None,
            time,
        })
    }

    /// Works towards `wanted`, and follows the `main` screen's path.
    pub fn advance(&mut self, wanted: &Scene, main: &Screen) -> Result<()> {
        if self.screen.wanted() != main.wanted() {
            self.screen.switch_to(main.wanted());
        }
        if self.wanted != *wanted {
            self.wanted = wanted.clone();
            self.wanted_since = Instant::now();
        }
        if self.shown.as_ref() == Some(&self.scene) || self.wanted_since.elapsed() > PATIENCE {
            self.scene = wanted.clone();
        }
        self.status = self.engine.advance(&Request::new(&self.scene, self.time))?;
        Ok(())
    }

    /// If the inset has a new picture, returns the screen to show it on, the picture and its view. The caller
    /// must show it.
    pub fn new_picture(&mut self) -> Option<(&mut Screen, Output<'_>, &View)> {
        let is_due = self.status.changed || (self.screen.is_outdated() && self.status.waiting.is_none());
        let output = self.engine.output().filter(|_| is_due)?;
        self.shown = Some(if let Output::Host { scene, .. } = &output {
            (*scene).clone()
        } else {
            self.scene.clone()
        });
        Some((&mut self.screen, output, &self.scene.view))
    }

    /// Whether the inset wants another frame at once.
    pub fn is_working(&self) -> bool {
        self.status.waiting.is_none() && (!self.status.complete || self.scene != self.wanted)
    }

    pub fn is_waiting(&self) -> bool {
        self.status.waiting.is_some()
    }
}
