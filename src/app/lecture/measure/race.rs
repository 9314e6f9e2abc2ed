//! Timing the paths in turn, on an offscreen target of any size.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use cardioid::gl;
use cardioid::interop::{Link, Path};

use crate::engine::device::{Busy, DeviceEngine};
use crate::engine::{Compiler, Engine, Output, Request, Route, Screen, compute_afresh};
use crate::figures::percentile;
use crate::fractal::Scene;
use crate::lecture::facts::{Facts, Heat, Lap};

pub const SIZES: [(&str, [u32; 2]); 4] =
    [("720p", [1280, 720]), ("1080p", [1920, 1080]), ("4K", [3840, 2160]), ("8K", [7680, 4320])];
/// Milliseconds that can be added to the kernel.
pub const COSTS: [u32; 4] = [0, 1, 4, 16];
pub const RUNNERS: [Path; 5] =
    [Path::Interop, Path::External, Path::Mapped, Path::ReadbackPbo, Path::Readback];
/// Frames in the median that is shown.
const WINDOW: usize = 31;

struct Runner {
    path: Path,
    screen: Screen,
    /// `None` until the first frame, which pays for allocation.
    times: Option<VecDeque<f64>>,
}

pub struct Race {
    heat: Heat,
    /// The first has the next turn.
    runners: VecDeque<Runner>,
    engine: DeviceEngine,
    is_cpu: bool,
    busy: Option<Busy>,
    canvas: gl::Canvas,
    gl: gl::Context,
}

/// Computes `scene` in one launch, however long, which a CPU device allows.
fn compute_at_once<'a>(engine: &'a mut dyn Engine, scene: &Scene) -> Result<Output<'a>> {
    let request = Request { time: Duration::from_secs(3600), ..Request::afresh(scene) };
    while !engine.advance(&request)?.complete {
        std::thread::sleep(Duration::from_millis(1));
    }
    engine.output().context("there is no picture")
}

impl Race {
    pub fn new(link: &Link, compiler: &Compiler, heat: Heat) -> Result<Self> {
        let runner =
            |path: Path| Runner { path, screen: Screen::new(link, Some(Route::Path(path))), times: None };
        let extra = Duration::from_millis(heat.extra_ms.into());
        let busy = (!extra.is_zero()).then(|| compiler.run(move |builder| Busy::lasting(builder, extra)));
        Ok(Self {
            heat,
            runners: RUNNERS.into_iter().filter(|&path| link.check(path).is_ok()).map(runner).collect(),
            engine: DeviceEngine::new(compiler, true)?,
            is_cpu: compiler.device().info().is_cpu,
            busy: busy.transpose()?,
            canvas: gl::Canvas::new(link.gl(), heat.size)?,
            gl: link.gl().clone(),
        })
    }

    /// Times one frame of the path whose turn it is, and puts its median into `facts`.
    pub fn lap(&mut self, facts: &mut Facts) {
        let Some(mut runner) = self.runners.pop_front() else { return };
        let (scene, path) = (Scene::home(self.heat.size), runner.path.name());
        self.canvas.bind();
        self.gl.finish();
        let start = Instant::now();
        let compute = if self.is_cpu { compute_at_once } else { compute_afresh };
        let shown = compute(&mut self.engine, &scene).and_then(|output| {
            self.busy.iter().try_for_each(Busy::start)?;
            runner.screen.show(output, &scene.view)
        });
        runner.screen.draw();
        self.gl.finish();
        let host_bytes = match shown {
            Ok(bytes) => bytes,
            Err(error) => return log::warn!("{path} has left the race: {error:#}"),
        };
        if let Some(times) = &mut runner.times {
            times.truncate(WINDOW - 1);
            times.push_front(1e3 * start.elapsed().as_secs_f64());
            facts.race.retain(|lap| lap.heat != self.heat || lap.path != path);
            facts.race.push(Lap {
                heat: self.heat,
                path: path.into(),
                ms: percentile(times.make_contiguous(), 0.5),
                host_bytes,
            });
        }
        runner.times.get_or_insert_default();
        self.runners.push_back(runner);
    }
}
