//! What a timed frame computes: the home view, a gradient, a heavy view or a user's kernel.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use cardioid::interop::{Link, Ring, Target};
use cardioid::{cl, gl};

use super::gradient::Gradient;
use super::{Plan, Workload};
use crate::engine::device::Speed;
use crate::engine::user::UserKernel;
use crate::engine::{Compiler, Output, Painter, PictureSource, compute_afresh};
use crate::fractal::{Decimal, Iteration, Precision, Scene, View};
use crate::job::Mode;

/// The user's kernel has failed. This ends the run, while other failures only make rows unavailable.
#[derive(Debug, thiserror::Error)]
#[error("the kernel cannot be measured")]
pub struct BadKernel;

/// An engine, and the scene that it computes for each frame.
pub struct Subject {
    pub source: PictureSource,
    pub scene: Scene,
    /// The format of its textures.
    pub format: gl::Format,
    /// Whether its rows are bottom first.
    is_mirrored: bool,
}

impl Subject {
    /// The scene called `name`, with its kernels built. If `format` is RGBA8, the textures get the
    /// format that the kernel needs.
    pub fn new(link: &Link, name: &str, size: [u32; 2], format: gl::Format, plan: &Plan) -> Result<Self> {
        let compiler = Compiler::new(link.queue(), Mode::unwatched());
        let scene =
            if let Workload::Kernel(flags) = &plan.workload { flags.home(size) } else { Scene::home(size) };
        let source = source(&compiler, name, plan)?;
        let mut subject = Self { source, scene, format: gl::Format::Rgba8, is_mirrored: false };
        if name == "heavy" {
            make_heavy(&compiler, &mut subject)?;
        }

        // The first picture builds the kernels, and shows what kind of texture they write.
        let (own_format, is_mirrored) = match compute_afresh(subject.source.engine(), &subject.scene) {
            Ok(Output::Device(painter)) => (painter.format(), painter.is_mirrored()),
            Ok(_) => (gl::Format::Rgba8, false),
            Err(error) if name == "kernel" => return Err(error.context(BadKernel)),
            Err(error) => bail!("{}", error.root_cause()),
        };
        ensure!(
            own_format == gl::Format::Rgba8 || format == gl::Format::Rgba8,
            "a kernel that calls write_imageui needs an integer texture"
        );
        let [width, height] = subject.user_kernel().map_or(size, |kernel| kernel.size_for(size));
        ensure!([width, height] == size, "the kernel's picture is {width}x{height}, so give that as --size");
        let format = if format == gl::Format::Rgba8 { own_format } else { format };
        Ok(Self { format, is_mirrored, ..subject })
    }

    pub fn user_kernel(&mut self) -> Option<&UserKernel> {
        self.source.kernel()?.kernel.as_ref()
    }

    /// Computes the scene again, but for the last launch, which the painter makes.
    fn painter(&mut self) -> Result<&mut dyn Painter> {
        match compute_afresh(self.source.engine(), &self.scene)? {
            Output::Device(painter) => Ok(painter),
            Output::Points(_) => bail!("points are drawn from a vertex buffer, and this row needs a texture"),
            Output::Host { .. } => bail!("the picture is not on the device"),
        }
    }

    /// Computes the scene again, into an ordinary OpenCL image.
    pub fn paint(&mut self, image: &cl::Image) -> Result<()> {
        self.painter()?.paint(Target::Image(image))
    }

    /// How long it takes to paint `image` and to wait for that, with nothing drawn.
    pub fn time_kernel(&mut self, queue: &cl::Queue, image: &cl::Image) -> Result<Duration> {
        let start = Instant::now();
        self.paint(image)?;
        queue.finish()?;
        Ok(start.elapsed())
    }

    /// Computes the scene again, as the next frame of `ring`.
    pub fn paint_into(&mut self, ring: &mut Ring) -> Result<()> {
        let format = self.format;
        let painter = self.painter()?;
        if painter.takes_buffer(format) {
            ring.paint_either(|target| painter.paint(target))
        } else {
            ring.paint(|image| painter.paint(Target::Image(image)))
        }
    }

    /// Draws the oldest frame of `ring`, the right way up.
    pub fn draw_from(&self, ring: &mut Ring) -> Result<()> {
        let (top, height) = if self.is_mirrored { (1.0, -1.0) } else { (0.0, 1.0) };
        ring.take()?.draw_part([0.0, top], [1.0, height]);
        Ok(())
    }
}

/// What computes the scene called `name`.
fn source(compiler: &Compiler, name: &str, plan: &Plan) -> Result<PictureSource> {
    let gradient = |time: Duration| Ok(PictureSource::Fractal(Box::new(Gradient::new(compiler, time)?)));
    match &plan.workload {
        Workload::Kernel(flags) => {
            let compiler = Compiler::new(compiler.queue(), Mode::Batch);
            PictureSource::on_device(&compiler, Some(flags.clone()), plan.devices.fp64).context(BadKernel)
        }
        Workload::Busy(time) => gradient(*time),
        Workload::Home if name == "floor" => gradient(Duration::ZERO),
        Workload::Home => PictureSource::on_device(compiler, None, plan.devices.fp64),
    }
}

/// Moves `subject` to the neck of the set, at -0.75, where orbits neither leave nor repeat for a very long
/// time. The iteration limit starts at what the device could do for every pixel in a tenth of a second.
/// It is then doubled until the kernel takes twice as long as the home view's.
fn make_heavy(compiler: &Compiler, subject: &mut Subject) -> Result<()> {
    let size = subject.scene.view.size;
    let image = cl::Image::new(compiler.queue().context(), size)?;
    let time = |subject: &mut Subject| {
        let mut once = || subject.time_kernel(compiler.queue(), &image);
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
