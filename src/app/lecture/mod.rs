//! `cardioid lecture`: pages over the live fractal, each a few key presses long.

mod diagram;
mod mistakes;
mod pages;
mod race;
mod slide;
mod steps;
mod walk;
mod wrong;

use anyhow::Result;
use cardioid::gl;
use cardioid::interop::Path;
use winit::keyboard::NamedKey::{ArrowDown, ArrowLeft, ArrowRight, ArrowUp, PageDown, PageUp, Space};

use crate::fractal::Scene;
use crate::job::Mode;
use crate::viewer::action::Action;
use crate::viewer::bindings::{Section, bind};
use crate::viewer::input::Key::{Char, Named};
use crate::viewer::{Needs, Picture, Presenter, Readout};
pub use mistakes::commit as commit_mistake;
use mistakes::{Mistake, Mistakes};
use race::Race;
use slide::Slide;
use steps::Stepper;
use walk::Walk;

#[rustfmt::skip] // One line of the help to a line.
const BINDINGS: Section = ("Lecture", &[
    bind("Next step", &[(Named(Space), Action::Step(1)), (Named(ArrowRight), Action::Step(1)), (Named(PageDown), Action::Step(1))]),
    bind("Previous step", &[(Named(ArrowLeft), Action::Step(-1)), (Named(PageUp), Action::Step(-1))]),
    bind("Next, previous page", &[(Named(ArrowDown), Action::TurnPage(1)), (Named(ArrowUp), Action::TurnPage(-1))]),
    bind("That page, and so on", &[(Char('1'), Action::GoToPage(0)), (Char('2'), Action::GoToPage(1)), (Char('3'), Action::GoToPage(2))]),
    bind("", &[(Char('4'), Action::GoToPage(3)), (Char('5'), Action::GoToPage(4)), (Char('6'), Action::GoToPage(5))]),
    bind("", &[(Char('7'), Action::GoToPage(6)), (Char('8'), Action::GoToPage(7))]),
]);

fn can_share(picture: &Picture) -> bool {
    picture.screen.link().is_some_and(|link| link.check(Path::Interop).is_ok())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Page {
    Title,
    Route,
    Shared,
    Copied,
    Race,
    Buffers,
    Mistakes,
    Summary,
}

/// The pages in order, and how many states each has.
const PAGES: [(Page, usize); 8] = [
    (Page::Title, 1),
    (Page::Route, 1),
    (Page::Shared, Stepper::STEPS + 1),
    (Page::Copied, Stepper::STEPS + 1),
    (Page::Race, race::SIZES.len()),
    (Page::Buffers, 1),
    (Page::Mistakes, Mistake::ALL.len()),
    (Page::Summary, 1),
];

/// What the current page has running. Leaving the page drops it.
#[derive(Default)]
enum Exhibit {
    #[default]
    None,
    Walk(Box<Walk>),
    Race(Box<Race>),
}

#[derive(Default)]
pub struct Lecture {
    page: usize,
    step: usize,
    exhibit: Exhibit,
    mistakes: Mistakes,
    /// Where the diagram's screen is, in pixels.
    inset: Option<egui::Rect>,
    /// Where the cursor was when the orbit's page began.
    idle_cursor: Option<[f64; 2]>,
}

impl Lecture {
    fn current(&self) -> Page {
        PAGES[self.page].0
    }
}

impl Presenter for Lecture {
    fn bindings(&self) -> Section {
        BINDINGS
    }

    fn act(&mut self, action: Action) -> Option<Action> {
        let (page, step) = (self.page, self.step);
        (self.page, self.step) = match action {
            Action::Step(1) if step + 1 < PAGES[page].1 => (page, step + 1),
            Action::Step(1) | Action::TurnPage(1) if page + 1 < PAGES.len() => (page + 1, 0),
            Action::Step(-1) if step > 0 => (page, step - 1),
            Action::Step(-1) if page > 0 => (page - 1, PAGES[page - 1].1 - 1),
            Action::TurnPage(-1) => (page.saturating_sub(1), 0),
            Action::GoToPage(page) => (page.min(PAGES.len() - 1), 0),
            Action::Step(_) | Action::TurnPage(_) => (page, step),
            other => return Some(other),
        };
        // A call cannot be taken back, so going back makes the earlier ones again.
        if self.page != page || self.step < step || (self.current() == Page::Race && self.step != step) {
            self.exhibit = Exhibit::None;
            self.idle_cursor.take();
        }
        log::info!("lecture: {:?}, step {}", self.current(), self.step);
        None
    }

    fn needs(&mut self, scene: &Scene, cursor: [f64; 2]) -> Needs {
        // Until the mouse moves, the orbit is that of a point with a handsome one.
        let [width, height] = scene.view.size.map(f64::from);
        let idle = *self.idle_cursor.get_or_insert(cursor) == cursor;
        let point = if idle { [0.5 * width + 0.112 * height, 0.5 * height - 0.247 * height] } else { cursor };
        Needs {
            recompute: self.current() == Page::Route,
            orbit: (self.current() == Page::Buffers).then_some(point),
        }
    }

    fn is_animated(&self) -> bool {
        matches!(&self.exhibit, Exhibit::Race(race) if race.is_running())
    }

    fn work(&mut self, scene: &Scene, picture: &mut Picture, mode: &Mode) -> Result<()> {
        if picture.is_preparing() {
            return Ok(());
        }
        let page = self.current();
        if matches!(self.exhibit, Exhibit::None) {
            self.exhibit = match page {
                Page::Shared | Page::Copied => {
                    Exhibit::Walk(Box::new(Walk::new(picture.screen.link(), page == Page::Shared, scene)))
                }
                Page::Race => Exhibit::Race(Box::new(Race::new(picture, self.step, scene))),
                _ => Exhibit::None,
            };
        }
        match &mut self.exhibit {
            Exhibit::Walk(walk) => walk.go_to(self.step, picture),
            Exhibit::Race(race) => race.lap(),
            _ if page == Page::Mistakes => self.mistakes.run(self.step, picture, mode),
            _ => {}
        }
        Ok(())
    }

    fn show(&mut self, context: &egui::Context, picture: &Picture, readout: &Readout) {
        let slide = Slide::new(context);
        let mut screen = None;
        match (self.current(), &self.exhibit) {
            (Page::Title, _) => pages::title(&slide, picture),
            (Page::Route, _) => {
                screen = Some(pages::route(&slide, picture, readout.host_bytes, readout.host_total))
            }
            (Page::Buffers, _) => pages::buffers(&slide, picture),
            (Page::Mistakes, _) => self.mistakes.show(&slide, self.step),
            (Page::Summary, _) => pages::summary(&slide),
            (_, Exhibit::Walk(walk)) => screen = Some(walk.show(&slide, self.step)),
            (_, Exhibit::Race(race)) => race.show(&slide),
            (_, Exhibit::None) => {}
        }
        slide.footer(self.page, PAGES.len());
        self.inset = screen.map(|screen| slide.place(screen) * context.pixels_per_point());
    }

    /// Draws into the diagram's screen what has reached it.
    fn draw(&self, gl: &gl::Context, picture: &Picture, scene: &Scene) {
        let Some(inset) = self.inset else { return };
        let [width, height] = scene.view.size.map(|side| side as f32);
        let size = egui::vec2(width, height) * (inset.width() / width).min(inset.height() / height);
        let inset = egui::Rect::from_center_size(inset.center(), size);
        gl.set_viewport(
            [inset.left() as i32, (height - inset.bottom()) as i32],
            [size.x as u32, size.y as u32],
        );
        match &self.exhibit {
            Exhibit::Walk(walk) => walk.draw(),
            _ => picture.screen.draw(),
        }
    }
}
