//! The scenes in which a kernel makes a picture and OpenGL draws it.

use anyhow::{Context, Result, ensure};
use cardioid::interop::{Link, Path};
use cardioid::{cl, gl};

use super::Case;
use super::compute::ComputeGradient;
use super::timing::{Entrant, Race, take_canvas};
use crate::bench::Plan;
use crate::bench::report::Row;
use crate::bench::subject::{BadKernel, Subject, subject};
use crate::engine::{Output, Route, Screen, compute_afresh};
use crate::names::Named;

/// Frames between two waits, for sustained throughput.
const UNWAITED: u32 = 16;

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
    let mut subject = subject(link, case.scene, case.size, plan)?;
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
