//! Timing the paths in turn, on an offscreen target of any size.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use cardioid::gl;
use cardioid::interop::{Link, Path, Ring};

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
/// Frames in the median that is shown.
const WINDOW: usize = 31;

enum Pictures {
    One(Box<Screen>),
    Two(Box<Ring>),
}

struct Runner {
    name: &'static str,
    pictures: Pictures,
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
    link: Link,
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
        let mut runners = VecDeque::new();
        for (name, path) in RUNNERS.into_iter().filter(|&(_, path)| link.check(path).is_ok()) {
            let pictures = if name == PIPELINED {
                Pictures::Two(link.ring_on(path, heat.size, gl::Format::Rgba8, 2)?.into())
            } else {
                Pictures::One(Screen::new(link, Some(Route::Path(path))).into())
            };
            runners.push_back(Runner { name, pictures, times: None });
        }
        let extra = Duration::from_millis(heat.extra_ms.into());
        let busy = (!extra.is_zero()).then(|| compiler.run(move |builder| Busy::lasting(builder, extra)));
        Ok(Self {
            heat,
            runners,
            engine: DeviceEngine::new(compiler, true)?,
            is_cpu: compiler.device().info().is_cpu,
            busy: busy.transpose()?,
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
        self.busy.iter().try_for_each(Busy::start)?;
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
                    let Output::Device(painter) = self.compute(&scene)? else {
                        bail!("the picture is not on the device")
                    };
                    ring.paint_either(|target| painter.paint(target))?;
                }
                ring.take()?.draw();
                ring.host_bytes()
            }
        };
        self.link.gl().finish();
        Ok((start.elapsed(), host_bytes))
    }

    /// One runner's turn. A pipeline is timed once it is flowing, and is emptied before the next runner starts.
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
        if let Some(times) = &mut runner.times {
            times.truncate(WINDOW - 1);
            times.push_front(1e3 * time.as_secs_f64());
            let ms = percentile(times.make_contiguous(), 0.5);
            facts.note_lap(Lap { heat: self.heat, path: runner.name.into(), ms, host_bytes });
        }
        runner.times.get_or_insert_default();
        self.runners.push_back(runner);
    }
}
