//! `cardioid lecture`: pages over the live fractal, each a few key presses long.

mod diagram;
mod mistakes;
mod pages;
mod race;
mod slide;
mod walk;

use anyhow::Result;
use cardioid::fractal::{Scene, View};
use cardioid::gl;
use cardioid::interop::lesson::{Mistake, Stepper};
use cardioid::render::{Job, Waker, Whole};

use super::input::Key;
use super::picture::Picture;
use mistakes::Mistakes;
pub use mistakes::commit as commit_mistake;
use race::Race;
use slide::Slide;
use walk::Walk;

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

/// What a page asks of the picture behind it.
#[derive(Default)]
pub struct Needs {
    pub recompute: bool,
    pub orbit: bool,
}

/// What the current page has running. Leaving the page drops it.
#[derive(Default)]
enum Exhibit {
    #[default]
    None,
    Walk(Box<Walk>),
    Race(Box<Race>),
}

pub struct Lecture {
    page: usize,
    step: usize,
    exhibit: Exhibit,
    mistakes: Mistakes,
    /// The built-in kernel, where there is OpenCL.
    painter: Option<Whole>,
    building: Option<Job<Whole>>,
    /// Where the diagram's screen is, in pixels.
    inset: Option<egui::Rect>,
    /// Where the cursor was when the orbit's page began.
    idle_cursor: std::cell::Cell<Option<[f64; 2]>>,
}

impl Lecture {
    pub fn new(picture: &Picture, waker: &Waker) -> Self {
        let building = picture.link().map(|link| {
            let queue = link.queue.clone();
            Job::build(Some(waker), move || Whole::new(&queue, &Scene::new(View::home(), [1, 1])))
        });
        Self {
            page: 0,
            step: 0,
            exhibit: Exhibit::None,
            mistakes: Mistakes::new(waker),
            painter: None,
            building,
            inset: None,
            idle_cursor: None.into(),
        }
    }

    fn current(&self) -> Page {
        PAGES[self.page].0
    }

    /// Returns whether the key was the lecture's.
    pub fn press(&mut self, key: Key) -> bool {
        let (page, step) = (self.page, self.step);
        (self.page, self.step) = match key {
            Key::Char(' ') | Key::PageDown | Key::Arrow(1, _) if step + 1 < PAGES[page].1 => (page, step + 1),
            Key::Char(' ') | Key::PageDown | Key::Arrow(1, _) | Key::Arrow(_, 1)
                if page + 1 < PAGES.len() =>
            {
                (page + 1, 0)
            }
            Key::PageUp | Key::Arrow(-1, _) if step > 0 => (page, step - 1),
            Key::PageUp | Key::Arrow(-1, _) if page > 0 => (page - 1, PAGES[page - 1].1 - 1),
            Key::Arrow(_, -1) => (page.saturating_sub(1), 0),
            Key::Char(digit @ '1'..='8') => (digit as usize - '1' as usize, 0),
            Key::Char(' ') | Key::PageDown | Key::PageUp | Key::Arrow(..) => (page, step),
            _ => return false,
        };
        // A call cannot be taken back, so going back makes the earlier ones again.
        if self.page != page || self.step < step || (self.current() == Page::Race && self.step != step) {
            self.exhibit = Exhibit::None;
            self.idle_cursor.take();
        }
        log::info!("lecture: {:?}, step {}", self.current(), self.step);
        true
    }

    pub fn needs(&self) -> Needs {
        Needs { recompute: self.current() == Page::Route, orbit: self.current() == Page::Buffers }
    }

    pub fn is_animated(&self) -> bool {
        matches!(&self.exhibit, Exhibit::Race(race) if race.is_running())
    }

    /// Until the mouse moves, the orbit is that of a point with a handsome one.
    pub fn orbit_position(&self, scene: &Scene, cursor: [f64; 2]) -> Option<[f64; 2]> {
        let idle = self.idle_cursor.get().unwrap_or(cursor);
        self.idle_cursor.set(Some(idle));
        let [width, height] = scene.size.map(f64::from);
        (self.current() == Page::Buffers && idle == cursor)
            .then_some([0.5 * width + 0.112 * height, 0.5 * height - 0.247 * height])
    }

    /// Makes the calls that the current page and step need.
    pub fn work(&mut self, scene: &Scene, picture: &mut Picture) -> Result<()> {
        if let Some(built) = Job::take(&mut self.building) {
            self.painter = Some(built?);
        }
        let page = self.current();
        if matches!(self.exhibit, Exhibit::None) {
            self.exhibit = match page {
                Page::Shared | Page::Copied => {
                    Exhibit::Walk(Box::new(Walk::new(picture.link(), page == Page::Shared, scene)))
                }
                Page::Race => Exhibit::Race(Box::new(Race::new(picture.link(), self.step, scene.palette))),
                _ => Exhibit::None,
            };
        }
        // Drivers hold up launches while they build.
        match (&mut self.exhibit, self.painter.as_mut().filter(|_| !picture.is_building())) {
            (Exhibit::Walk(walk), Some(painter)) => walk.go_to(self.step, painter, picture),
            (Exhibit::Race(race), Some(painter)) => race.lap(painter),
            _ if page == Page::Mistakes => self.mistakes.run(self.step, picture),
            _ => {}
        }
        Ok(())
    }

    /// `host_bytes` went through the host in the last frame, and `host_total` in all.
    pub fn show(&mut self, context: &egui::Context, picture: &Picture, host_bytes: u64, host_total: u64) {
        let slide = Slide::new(context);
        let mut screen = None;
        match (self.current(), &self.exhibit) {
            (Page::Title, _) => pages::title(&slide, picture),
            (Page::Route, _) => screen = Some(pages::route(&slide, picture, host_bytes, host_total)),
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
    pub fn draw_inset(&self, gl: &gl::Context, picture: &Picture, scene: &Scene) {
        let Some(inset) = self.inset else { return };
        let [width, height] = scene.size.map(|side| side as f32);
        let size = egui::vec2(width, height) * (inset.width() / width).min(inset.height() / height);
        let inset = egui::Rect::from_center_size(inset.center(), size);
        gl.set_viewport(
            [inset.left() as i32, (height - inset.bottom()) as i32],
            [size.x as i32, size.y as i32],
        );
        match &self.exhibit {
            Exhibit::Walk(walk) => walk.draw(),
            _ => picture.draw(scene),
        }
    }
}
