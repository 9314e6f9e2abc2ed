//! The scenes in which a kernel makes a picture and OpenGL draws it.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use cardioid::interop::{Link, Path, Target};
use cardioid::{cl, gl};

use super::Case;
use super::compute::ComputeGradient;
use super::gradient::Gradient;
use super::timing::{Entrant, Race, take_canvas};
use crate::bench::report::Row;
use crate::bench::{Plan, Workload};
use crate::engine::device::Speed;
use crate::engine::{Compiler, Output, PictureSource, Route, Screen, compute_afresh};
use crate::fractal::{Decimal, Iteration, Precision, Scene, View};
use crate::job::Mode;
use crate::names::Named;

/// Frames between two waits, for sustained throughput.
const UNWAITED: u32 = 16;

/// Marks the failure of a user's kernel, which ends the run.
#[derive(Debug, thiserror::Error)]
#[error("the kernel cannot be measured")]
pub struct BadKernel;

/// An engine, and the scene that it computes for each frame.
struct Subject {
    source: PictureSource,
    scene: Scene,
}

impl Subject {
    /// Computes the scene again, into an image that no path has prepared.
    fn paint(&mut self, image: &cl::Image) -> Result<()> {
        match compute_afresh(self.source.engine(), &self.scene)? {
            Output::Device(painter) => painter.paint(Target::Image(image)),
            Output::Host { .. } => anyhow::bail!("the picture is not on the device"),
        }
    }
}

pub fn names(case: Case) -> Vec<&'static str> {
    let extra: &[&str] = match case.scene {
        _ if case.format != gl::Format::Rgba8 => &["nothing-shared"],
        "home" => &[
            "interop-explicit",
            "interop-sustained",
            "external-sustained",
            "external-paired",
            "nothing-shared",
        ],
        "floor" => &["nothing-shared", "gl-compute"],
        _ => &["nothing-shared"],
    };
    Route::all().map(Route::name).chain(extra.iter().copied()).collect()
}

pub fn measure(link: &Link, case: Case, plan: &Plan) -> Result<Vec<Row>> {
    let canvas = gl::Canvas::new(link.gl(), case.size)?;
    canvas.bind();
    let mut subject = subject(link, case, plan)?;
    let native_format = match compute_afresh(subject.source.engine(), &subject.scene).context(BadKernel) {
        Ok(Output::Device(painter)) => painter.format(),
        Ok(Output::Host { .. }) => gl::Format::Rgba8,
        Err(error) if case.scene == "kernel" => return Err(error),
        Err(error) => anyhow::bail!("{}", error.root_cause()),
    };
    ensure!(
        native_format == gl::Format::Rgba8 || case.format == gl::Format::Rgba8,
        "a kernel that calls write_imageui needs an integer texture"
    );
    let format = if case.format == gl::Format::Rgba8 { native_format } else { case.format };
    let kernel = subject.source.kernel().and_then(|user| user.kernel.as_ref());
    let [width, height] = kernel.map_or(case.size, |kernel| kernel.size_for(case.size));
    ensure!([width, height] == case.size, "the kernel's picture is {width}x{height}, so give that as --size");
    // No two frames of a simulation are alike.
    let evolves = kernel.is_some_and(|kernel| kernel.is_simulation);
    let entrant = |name: &str| {
        let entrant = entrant(link, name, case.size, format)?;
        Ok(Entrant { tolerance: entrant.tolerance.filter(|_| !evolves), ..entrant })
    };
    let entrants = names(case).into_iter().map(|name| (name, entrant(name))).collect();
    Race { link, case, subject, entrants, take_picture: &|_| take_canvas(link, case.size) }.run(plan.quick)
}

fn subject(link: &Link, case: Case, plan: &Plan) -> Result<Subject> {
    let (compiler, scene) = (Compiler::new(link.queue(), Mode::unwatched()), Scene::home(case.size));
    let gradient =
        |time: Duration| anyhow::Ok(PictureSource::Fractal(Box::new(Gradient::new(&compiler, time)?)));
    let source = match (&plan.workload, case.scene) {
        (Workload::Kernel(flags), _) => {
            let compiler = Compiler::new(link.queue(), Mode::Batch);
            PictureSource::on_device(&compiler, Some(flags.clone()), plan.devices.fp64).context(BadKernel)?
        }
        (Workload::Busy(time), _) => gradient(*time)?,
        (_, "floor") => gradient(Duration::ZERO)?,
        _ => PictureSource::on_device(&compiler, None, plan.devices.fp64)?,
    };
    let mut subject = Subject { source, scene };
    if case.scene == "heavy" {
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

fn entrant<'a>(
    link: &'a Link,
    name: &str,
    size: [u32; 2],
    format: gl::Format,
) -> Result<Entrant<'a, Subject>> {
    let on_screen = |link: &Link, route: Route, frames: u32| {
        route.check(link)?;
        ensure!(frames == 1 || !link.context().device().info().is_cpu, "a CPU device has no work to overlap");
        let mut screen = Screen::new(link, Some(route)).in_format(format);
        let step = move |subject: &mut Subject| {
            (0..frames).try_fold(0, |_, _| screen.draw_afresh(subject.source.engine(), &subject.scene))
        };
        // The host's square root may pick the palette's next entry.
        Ok(Entrant {
            frames,
            tolerance: Some(if route == Route::CpuPalette { 2 } else { 0 }),
            ..Entrant::new(step)
        })
    };
    match name {
        "interop-explicit" => {
            let sharing = link.sharing(Path::Interop)?;
            ensure!(
                sharing.is_implicit(),
                "the driver lacks cl_khr_gl_event, so `interop` is already explicit"
            );
            on_screen(&Link::from_sharing(&sharing.explicit()), Route::Path(Path::Interop), 1)
        }
        "interop-sustained" => on_screen(link, Route::Path(Path::Interop), UNWAITED),
        "external-sustained" => on_screen(link, Route::Path(Path::External), UNWAITED),
        // Two frames for each change of hands, at the price of one frame's delay.
        "external-paired" => {
            let sharing = link.sharing(Path::External)?;
            let mut pair = [sharing.texture(size, format)?, sharing.texture(size, format)?];
            let step = move |subject: &mut Subject| {
                sharing.with_acquired(pair.each_mut(), |images| {
                    images.into_iter().try_for_each(|image| subject.paint(image))
                })?;
                pair.iter().for_each(|shared| shared.gl().draw());
                Ok(0)
            };
            Ok(Entrant { frames: 2, ..Entrant::new(step) })
        }
        // The kernel writes one picture, and OpenGL draws another.
        "nothing-shared" => {
            let (image, texture) = (
                cl::Image::with_format(link.context(), size, format)?,
                gl::Texture::new(link.gl(), size, format)?,
            );
            texture.write(&vec![0_u8; format.bytes(size)])?;
            let step = move |subject: &mut Subject| {
                subject.paint(&image)?;
                link.queue().finish()?;
                texture.draw();
                Ok(0)
            };
            Ok(Entrant { tolerance: None, ..Entrant::new(step) })
        }
        "gl-compute" => {
            let gradient = ComputeGradient::new(link.gl(), size)?;
            Ok(Entrant::new(move |_| gradient.draw().map(|()| 0)))
        }
        path => on_screen(link, Route::named(path)?, 1),
    }
}
