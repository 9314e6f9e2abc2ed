//! The scenes in which a kernel makes a picture and OpenGL draws it.

use anyhow::{Result, ensure};
use cardioid::interop::{Link, Path};
use cardioid::{cl, gl};

use super::Case;
use super::compute::ComputeGradient;
use super::timing::{Contest, Entrant, take_canvas};
use crate::bench::Plan;
use crate::bench::in_flight::InFlight;
use crate::bench::report::Row;
use crate::bench::subject::Subject;
use crate::engine::{Route, Screen};
use crate::names::Named;

/// How many frames a `-sustained` row makes before it waits for OpenGL.
const UNWAITED: u32 = 16;

/// Larger pictures get no rows with frames in flight. The rings of all paths exist at once, and would
/// need gigabytes.
const MOST_PIXELS_IN_FLIGHT: u64 = 3840 * 2160;

pub fn names(case: Case) -> Vec<String> {
    let extra: &[&str] = match case.scene {
        "stand-in" => &["nothing-shared", "kernel-alone"],
        _ if case.format != gl::Format::Rgba8 => &["nothing-shared"],
        "home" => &["interop-explicit", "interop-sustained", "external-sustained", "nothing-shared"],
        "floor" => &["nothing-shared", "gl-compute"],
        _ => &["nothing-shared"],
    };
    let mut names: Vec<String> = Route::all().map(|route| route.name().into()).collect();
    if case.is_main && case.pixels() <= MOST_PIXELS_IN_FLIGHT {
        for way in [InFlight::PIPELINED, InFlight::PAIRED] {
            names.extend(Path::ALL.iter().map(|&path| way.name_on(path)));
        }
    }
    names.extend(extra.iter().map(|&name| name.into()));
    names
}

pub fn measure(link: &Link, case: Case, plan: &Plan) -> Result<Vec<Row>> {
    let canvas = gl::Canvas::new(link.gl(), case.size)?;
    canvas.bind();
    let mut subject = Subject::new(link, case.scene, case.size, case.format, plan)?;
    // No two frames of a simulation are alike, so its pictures cannot be checked against readback's.
    let evolves = subject.user_kernel().is_some_and(|kernel| kernel.is_simulation);
    let mut entrants = Vec::new();
    for name in names(case) {
        let mut entrant = entrant(link, &name, case.size, subject.format);
        if evolves && let Ok(entrant) = &mut entrant {
            entrant.tolerance = None;
        }
        entrants.push((name, entrant));
    }
    Contest { link, case, subject, entrants, take_picture: &|_| take_canvas(link, case.size) }.run(plan.quick)
}

fn entrant<'a>(
    link: &'a Link,
    name: &str,
    size: [u32; 2],
    format: gl::Format,
) -> Result<Entrant<'a, Subject>> {
    if let Some((path, way)) = InFlight::named(name).filter(|(_, way)| way.frames > 1) {
        let mut ring = link.ring_on(path, size, format, way.frames as usize)?;
        let step = move |subject: &mut Subject| {
            while !ring.is_full() {
                subject.paint_into(&mut ring)?;
            }
            for _ in 0..way.batch {
                subject.draw_from(&mut ring)?;
            }
            Ok(ring.host_bytes())
        };
        return Ok(Entrant { frames: way.batch, in_flight: way.frames, ..Entrant::new(step) });
    }
    let on_screen = |link: &Link, route: Route, frames: u32| {
        route.check(link)?;
        ensure!(frames == 1 || !link.context().device().info().is_cpu, "a CPU device has no work to overlap");
        let mut screen = Screen::new(link, Some(route)).in_format(format);
        let step = move |subject: &mut Subject| {
            let mut host_bytes = 0;
            for _ in 0..frames {
                host_bytes = screen.draw_afresh(subject.source.engine(), &subject.scene)?;
            }
            Ok(host_bytes)
        };
        // The host may round a square root differently, and so pick the palette's next entry.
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
        "kernel-alone" => {
            let image = cl::Image::with_format(link.context(), size, format)?;
            let step = move |subject: &mut Subject| {
                subject.paint(&image)?;
                link.queue().finish()?;
                Ok(0)
            };
            Ok(Entrant { tolerance: None, ..Entrant::new(step) })
        }
        // The kernel writes one picture, and OpenGL draws another.
        "nothing-shared" => {
            let image = cl::Image::with_format(link.context(), size, format)?;
            let texture = gl::Texture::new(link.gl(), size, format)?;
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
