//! Timing the paths in turn, on an offscreen target of any size.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use cardioid::gl;
use cardioid::interop::{Link, Path, Ring};

use super::painter_of;
use crate::engine::device::{Busy, DeviceEngine};
use crate::engine::{Compiler, Engine, Output, Request, Route, Screen, compute_afresh};
use crate::figures::percentile;
use crate::fractal::Scene;
use crate::lecture::facts::{Facts, Heat, Lap};

pub const SIZES: [(&str, [u32; 2]); 4] =
    [("720p", [1280, 720]), ("1080p", [1920, 1080]), ("4K", [3840, 2160]), ("8K", [7680, 4320])];
/// Milliseconds that can be added to the kernel.
pub const COSTS: [u32; 4] = [0, 1, 4, 16];
/// The runner that has two frames in flight.
pub const PIPELINED: &str = "readback-pbo-pipelined";
/// Each runner's name, and its path.
pub const RUNNERS: [(&str, Path); 6] = [
    ("interop", Path::Interop),
    ("external", Path::External),
    ("mapped", Path::Mapped),
    ("readback-pbo", Path::ReadbackPbo),
    (PIPELINED, Path::ReadbackPbo),
    ("readback", Path::Readback),
];
/// The time that is shown is the median of this many of a runner's latest frames.
const WINDOW: usize = 31;

enum Pictures {
    One(Box<Screen>),
    Two(Box<Ring>),
}

struct Runner {
    name: &'static str,
    pictures: Pictures,
    /// Whether it has made its first frame, which pays for allocation and so is not counted.
    is_warm: bool,
    /// In milliseconds, the latest first.
    times: VecDeque<f64>,
}

pub struct Race {
    heat: Heat,
    /// The runner at the front has the next turn.
    runners: VecDeque<Runner>,
    engine: DeviceEngine,
    is_cpu: bool,
    busy: Option<Busy>,
    canvas: gl::Canvas,
    link: Link,
}

/// Computes `scene` in one launch, however long that takes. Only a CPU device allows so long a launch.
fn compute_at_once<'a>(engine: &'a mut dyn Engine, scene: &Scene) -> Result<Output<'a>> {
    let request = Request { time: Duration::from_secs(3600), ..Request::afresh(scene) };
    while !engine.advance(&request)?.complete {
        std::thread::sleep(Duration::from_millis(1));
    }
    engine.output().context("there is no picture")
}

impl Race {
    pub fn new(link: &Link, compiler: &Compiler, heat: Heat) -> Result<Self> {
        let mut runners = VecDeque::new();
        for (name, path) in RUNNERS.into_iter().filter(|&(_, path)| link.check(path).is_ok()) {
            let pictures = if name == PIPELINED {
                Pictures::Two(link.ring_on(path, heat.size, gl::Format::Rgba8, 2)?.into())
            } else {
                Pictures::One(Screen::new(link, Some(Route::Path(path))).into())
            };
            runners.push_back(Runner { name, pictures, is_warm: false, times: VecDeque::new() });
        }
        let extra = Duration::from_millis(heat.extra_ms.into());
        let busy = if extra.is_zero() {
            None
        } else {
            Some(compiler.run(move |builder| Busy::lasting(builder, extra))?)
        };
        Ok(Self {
            heat,
            runners,
            engine: DeviceEngine::new(compiler, true)?,
            is_cpu: compiler.device().info().is_cpu,
            busy,
            canvas: gl::Canvas::new(link.gl(), heat.size)?,
            link: link.clone(),
        })
    }

    /// How many runners are still in the race.
    pub fn runners(&self) -> usize {
        self.runners.len()
    }

    /// Computes a frame, and starts the kernel that makes it slower.
    fn compute(&mut self, scene: &Scene) -> Result<Output<'_>> {
        let compute = if self.is_cpu { compute_at_once } else { compute_afresh };
        let output = compute(&mut self.engine, scene)?;
        if let Some(busy) = &self.busy {
            busy.start()?;
        }
        Ok(output)
    }

    /// Draws one frame and waits for that. Returns its time, and its bytes through the host.
    fn frame(&mut self, pictures: &mut Pictures) -> Result<(Duration, u64)> {
        let scene = Scene::home(self.heat.size);
        let start = Instant::now();
        let host_bytes = match pictures {
            Pictures::One(screen) => {
                let bytes = screen.show(self.compute(&scene)?, &scene.view)?;
                screen.draw();
                bytes
            }
            Pictures::Two(ring) => {
                while !ring.is_full() {
                    let painter = painter_of(self.compute(&scene)?)?;
                    ring.paint_either(|target| painter.paint(target))?;
                }
                ring.take()?.draw();
                ring.host_bytes()
            }
        };
        self.link.gl().finish();
        Ok((start.elapsed(), host_bytes))
    }

    /// One runner's turn. A ring first gets an untimed frame, which fills it. Afterwards it is emptied, so
    /// that its last frame does not slow the next runner.
    fn turn(&mut self, pictures: &mut Pictures) -> Result<(Duration, u64)> {
        self.canvas.bind();
        self.link.gl().finish();
        if matches!(pictures, Pictures::Two(_)) {
            self.frame(pictures)?;
        }
        let timed = self.frame(pictures)?;
        if let Pictures::Two(ring) = pictures {
            ring.take()?;
        }
        Ok(timed)
    }

    /// Times one frame of the runner whose turn it is, and puts its median into `facts`.
    pub fn lap(&mut self, facts: &mut Facts) {
        let Some(mut runner) = self.runners.pop_front() else { return };
        let (time, host_bytes) = match self.turn(&mut runner.pictures) {
            Ok(timed) => timed,
            Err(error) => return log::warn!("{} has left the race: {error:#}", runner.name),
        };
        if runner.is_warm {
            runner.times.truncate(WINDOW - 1);
            runner.times.push_front(1e3 * time.as_secs_f64());
            let ms = percentile(runner.times.make_contiguous(), 0.5);
            facts.note_lap(Lap { heat: self.heat, path: runner.name.into(), ms, host_bytes });
        }
        runner.is_warm = true;
        self.runners.push_back(runner);
    }
}
