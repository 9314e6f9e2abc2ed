//! `cardioid lecture`: pages over the live fractal, each a few key presses long.
//!
//! `measure` makes real calls and keeps the `facts`. `pages` turn those, or recorded ones, into a
//! `slide`, which the `projector` or the `handout` draws.

mod facts;
mod handout;
mod measure;
mod pages;
mod projector;
mod session;
mod slide;

use anyhow::Result;
use cardioid::interop::{Link, Path};

use crate::engine::{Channel, Devices, Exporter, Route};
use crate::fractal::Scene;
pub use facts::Facts;
use measure::{COSTS, SIZES};
pub use measure::{commit as commit_mistake, race_and_report};
use pages::listing::{self, Language};
use pages::race::heat;
use pages::{PAGES, Page, State};
pub use session::Lecture;
use slide::Picture;

/// A recording of the lecture, if `link` can share. A CPU device races at the smallest size only.
pub fn record(link: &Link) -> Result<Option<Facts>> {
    let sizes = if link.context().device().info().is_cpu { 1 } else { SIZES.len() };
    let heats: Vec<facts::Heat> =
        (0..sizes).flat_map(|size| (0..COSTS.len()).map(move |cost| heat(size, cost))).collect();
    link.check(Path::Interop).is_ok().then(|| measure::everything(link, &heats)).transpose()
}

/// The handout as a PDF: live where `link` allows, with `scene` as its picture.
pub fn export(link: Option<&Link>, recorded: &Facts, scene: &Scene, devices: &Devices) -> Result<Vec<u8>> {
    // Each race's size and cost.
    let races = [(0, 0), (1, 0), (2, 0), (3, 0), (2, 3)];
    let live = match link {
        Some(link) => measure::everything(link, &races.map(|(size, cost)| heat(size, cost)))?,
        None => measure::describe(None),
    };
    let mut slides = Vec::new();
    for (page, (kind, steps)) in PAGES.into_iter().enumerate() {
        let matters = |step: &usize| match kind {
            Page::Shared | Page::Copied => *step > 0,
            Page::Context | Page::Mistakes => step % 2 == 1,
            _ => true,
        };
        let states = if kind == Page::Race {
            races.to_vec()
        } else {
            (0..steps).filter(matters).map(|step| (step, 0)).collect()
        };
        for (step, cost) in states {
            let (path, calls) =
                if step == 0 { (Path::Interop, &live.shared) } else { (Path::Readback, &live.copied) };
            let (route, host_bytes) =
                (link.map(|_| Route::Path(path)), calls.iter().map(|call| call.host_bytes).sum());
            slides.push(
                State {
                    live: &live,
                    recorded,
                    page,
                    step,
                    cost,
                    route,
                    host_bytes,
                    language: Language::C,
                    on_paper: true,
                }
                .slide(),
            );
        }
    }
    slides.extend(pages::appendix::slides());
    let scene = scene.at_size([1280, 720]);
    let mut pictures = vec![(
        Picture::Viewer,
        Exporter::new(devices, None)?.picture(&scene, Channel::Colour)?,
        scene.view.size,
    )];
    if let Some(link) = link {
        pictures.push((
            Picture::Example,
            measure::run_kernel(link.queue(), listing::KERNEL.text)?,
            measure::EXAMPLE_SIZE,
        ));
    }
    handout::write(&slides, &pictures)
}
