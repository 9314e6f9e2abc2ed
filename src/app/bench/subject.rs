//! What a timed frame computes: the home view, a gradient, a heavy view or a user's kernel.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use cardioid::cl;
use cardioid::interop::{Link, Target};

use super::gradient::Gradient;
use super::{Plan, Workload};
use crate::engine::device::Speed;
use crate::engine::{Compiler, Output, PictureSource, compute_afresh};
use crate::fractal::{Decimal, Iteration, Precision, Scene, View};
use crate::job::Mode;

/// Marks the failure of a user's kernel, which ends the run.
#[derive(Debug, thiserror::Error)]
#[error("the kernel cannot be measured")]
pub struct BadKernel;

/// An engine, and the scene that it computes for each frame.
pub struct Subject {
    pub source: PictureSource,
    pub scene: Scene,
}

impl Subject {
    /// Computes the scene again, into an image that no path has prepared.
    pub fn paint(&mut self, image: &cl::Image) -> Result<()> {
        match compute_afresh(self.source.engine(), &self.scene)? {
            Output::Device(painter) => painter.paint(Target::Image(image)),
            Output::Host { .. } => anyhow::bail!("the picture is not on the device"),
        }
    }
}

pub fn subject(link: &Link, name: &str, size: [u32; 2], plan: &Plan) -> Result<Subject> {
    let (compiler, scene) = (Compiler::new(link.queue(), Mode::unwatched()), Scene::home(size));
    let gradient =
        |time: Duration| anyhow::Ok(PictureSource::Fractal(Box::new(Gradient::new(&compiler, time)?)));
    let source = match (&plan.workload, name) {
        (Workload::Kernel(flags), _) => {
            let compiler = Compiler::new(link.queue(), Mode::Batch);
            PictureSource::on_device(&compiler, Some(flags.clone()), plan.devices.fp64).context(BadKernel)?
        }
        (Workload::Busy(time), _) => gradient(*time)?,
        (_, "floor") => gradient(Duration::ZERO)?,
        _ => PictureSource::on_device(&compiler, None, plan.devices.fp64)?,
    };
    let mut subject = Subject { source, scene };
    if name == "heavy" {
        make_heavy(&compiler, &mut subject)?;
    }
    Ok(subject)
}

/// Goes to the neck of the set, where orbits neither leave nor repeat for a very long time. The
/// limit starts at what the device could do for every pixel in a tenth of a second, and is raised
/// until the kernel takes twice as long as the home view's.
fn make_heavy(compiler: &Compiler, subject: &mut Subject) -> Result<()> {
    let size = subject.scene.view.size;
    let image = cl::Image::new(compiler.queue().context(), size)?;
    let time = |subject: &mut Subject| {
        let mut once = || -> Result<Duration> {
            let start = Instant::now();
            subject.paint(&image)?;
            compiler.queue().finish()?;
            Ok(start.elapsed())
        };
        // The first frame at a higher limit only goes on from the last limit, so it does not count.
        once()?;
        anyhow::Ok(once()?.min(once()?).min(once()?))
    };
    let home = time(subject)?;
    let steps = 0.1 * compiler.run(Speed::of)?.single / 4.0 / f64::from(size[0]) / f64::from(size[1]);
    let mut limit = steps.log2().round().exp2().clamp(1024.0, 1e6) as u32;
    subject.scene.view = View::new([Decimal::new(-75, -2), Decimal::default()], Decimal::new(4, 3), size);
    loop {
        subject.scene.iteration = Iteration { precision: Precision::F32, ..Iteration::up_to(limit) };
        let heavy = time(subject)?;
        log::debug!("the heavy kernel takes {heavy:?} at a limit of {limit}, and the home view's {home:?}");
        if limit >= 1_000_000 || heavy >= 2 * home {
            return Ok(());
        }
        limit *= 2;
    }
}
