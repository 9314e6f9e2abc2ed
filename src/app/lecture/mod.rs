//! `cardioid lecture`: pages over the live fractal, each a few key presses long.
//!
//! `measure` makes real calls and keeps the `facts`. `pages` turn those, or recorded ones, into a
//! `slide`, which the `projector` or the `handout` draws. `session` runs it all in the viewer's window.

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

/// The handout's races, each as an index into [`SIZES`] and one into [`COSTS`].
const HANDOUT_RACES: [(usize, usize); 5] = [(0, 0), (1, 0), (2, 0), (3, 0), (2, 3)];

/// A recording of the lecture, if `link` can share. A CPU device races at the smallest size only.
pub fn record(link: &Link) -> Result<Option<Facts>> {
    if link.check(Path::Interop).is_err() {
        return Ok(None);
    }
    let sizes = if link.context().device().info().is_cpu { 1 } else { SIZES.len() };
    let heats: Vec<facts::Heat> =
        (0..sizes).flat_map(|size| (0..COSTS.len()).map(move |cost| heat(size, cost))).collect();
    measure::everything(link, &heats).map(Some)
}

/// The handout as a PDF: live where `link` allows, with `scene` as its picture.
pub fn export(link: Option<&Link>, recorded: &Facts, scene: &Scene, devices: &Devices) -> Result<Vec<u8>> {
    let live = match link {
        Some(link) => measure::everything(link, &HANDOUT_RACES.map(|(size, cost)| heat(size, cost)))?,
        None => measure::describe(None),
    };
    let mut slides = Vec::new();
    for (page, (kind, steps)) in PAGES.into_iter().enumerate() {
        for (step, cost) in printed_steps(kind, steps) {
            // Only the route's page uses these: its first step is shared, and its second copied.
            let (path, calls) =
                if step == 0 { (Path::Interop, &live.shared) } else { (Path::Readback, &live.copied) };
            let state = State {
                live: &live,
                recorded,
                page,
                step,
                cost,
                route: link.map(|_| Route::Path(path)),
                host_bytes: calls.iter().map(|call| call.host_bytes).sum(),
                language: Language::C,
                on_paper: true,
            };
            slides.push(state.slide());
        }
    }
    slides.extend(pages::appendix::slides());

    let scene = scene.at_size([1280, 720]);
    let pixels = Exporter::new(devices, None)?.picture(&scene, Channel::Colour)?;
    let mut pictures = vec![(Picture::Viewer, pixels, scene.view.size)];
    if let Some(link) = link {
        let pixels = measure::run_kernel(link.queue(), listing::KERNEL.text)?;
        pictures.push((Picture::Example, pixels, measure::EXAMPLE_SIZE));
    }
    handout::write(&slides, &pictures)
}

/// Which of a page's `steps` the handout has, each with an index into [`COSTS`]. It leaves out a step
/// that only leads up to the next, such as a question before its answer.
fn printed_steps(page: Page, steps: usize) -> Vec<(usize, usize)> {
    let is_printed = |step: &usize| match page {
        Page::Shared | Page::Copied => *step > 0,
        Page::Context | Page::Mistakes => step % 2 == 1,
        _ => true,
    };
    if page == Page::Race {
        HANDOUT_RACES.to_vec()
    } else {
        (0..steps).filter(is_printed).map(|step| (step, 0)).collect()
    }
}
