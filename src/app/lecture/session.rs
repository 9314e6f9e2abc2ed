//! The lecture in the window: its keys, and the calls that each page makes.

use anyhow::{Context, Result};
use cardioid::gl;
use cardioid::interop::Path;
use winit::keyboard::NamedKey::{ArrowDown, ArrowLeft, ArrowRight, ArrowUp, PageDown, PageUp, Space};

use super::facts::Facts;
use super::measure::{self, COSTS, Mistake, Racer, Stepper};
use super::pages::listing::{self, Language};
use super::pages::{PAGES, Page, State, race};
use super::projector::{self, Projection};
use super::slide::{self, column};
use crate::engine::{Output, Route};
use crate::fractal::Scene;
use crate::job::{Job, Mode};
use crate::viewer::action::Action;
use crate::viewer::bindings::{Section, bind};
use crate::viewer::input::Key::{Char, Named};
use crate::viewer::{Needs, Picture, Presenter, Readout};

#[rustfmt::skip] // One line of the help to a line.
const BINDINGS: Section = ("Lecture", &[
    bind("Next step", &[(Named(Space), Action::Step(1)), (Named(ArrowRight), Action::Step(1)), (Named(PageDown), Action::Step(1))]),
    bind("Previous step", &[(Named(ArrowLeft), Action::Step(-1)), (Named(PageUp), Action::Step(-1))]),
    bind("Next, previous page", &[(Named(ArrowDown), Action::TurnPage(1)), (Named(ArrowUp), Action::TurnPage(-1))]),
    bind("That page, and so on", &[(Char('1'), Action::GoToPage(0)), (Char('2'), Action::GoToPage(1)), (Char('3'), Action::GoToPage(2))]),
    bind("", &[(Char('4'), Action::GoToPage(3)), (Char('5'), Action::GoToPage(4)), (Char('6'), Action::GoToPage(5))]),
    bind("", &[(Char('7'), Action::GoToPage(6)), (Char('8'), Action::GoToPage(7)), (Char('9'), Action::GoToPage(8)), (Char('0'), Action::GoToPage(9))]),
    bind("C, Rust or Python", &[(Char('l'), Action::NextLanguage)]),
]);

/// What the current page has running. Leaving the page drops it.
#[derive(Default)]
enum Exhibit {
    #[default]
    NotStarted,
    /// The page has chosen the picture's path. It restores the one from `before` when it is left.
    Route {
        before: Option<Route>,
    },
    /// A frame that is made a call at a time. If it `is_mirrored`, its rows are bottom first.
    Walk {
        stepper: Box<Stepper>,
        is_mirrored: bool,
    },
    Race(Racer),
    /// It has ended, or could not start.
    Over,
}

#[derive(Default)]
pub struct Lecture {
    page: usize,
    step: usize,
    cost: usize,
    language: Language,
    /// The picture of the examples' kernel, and the worker that makes it.
    example: Option<gl::Texture>,
    example_job: Option<Job<Vec<[u8; 4]>>>,
    live: Facts,
    recorded: Facts,
    exhibit: Exhibit,
    /// Whether the exhibit belongs to an earlier page or step, and must be started again.
    outdated: bool,
    /// The worker that makes a mistake. It returns the mistake's name, and what the driver did.
    mistake: Option<Job<[String; 2]>>,
    /// The window's size in pixels.
    window: egui::Vec2,
    /// Where the page shows the picture small, on the sheet.
    screen: Option<(egui::Rect, slide::Picture)>,
    /// Where the cursor was when the orbit's page began.
    idle_cursor: Option<[f64; 2]>,
}

impl Lecture {
    pub fn new(recorded: Facts) -> Self {
        Self { recorded, ..Self::default() }
    }

    fn current(&self) -> Page {
        PAGES[self.page].0
    }

    /// Which of the race's chips of `row` is at `position`, if any is.
    fn chip_at(&self, row: usize, [x, y]: [f64; 2]) -> Option<usize> {
        let chip = |index: usize| {
            Projection::new(self.window).place(column(race::controls()[row], index, COSTS.len()))
        };
        (0..COSTS.len()).find(|&index| chip(index).contains(egui::pos2(x as f32, y as f32)))
    }

    fn start_exhibit(&mut self, scene: &Scene, picture: &mut Picture, mode: &Mode) -> Result<Exhibit> {
        let Some((link, compiler)) = picture.screen.link().zip(picture.compiler.as_ref()) else {
            return Ok(Exhibit::Over);
        };
        let (page, shares) = (self.current(), self.live.can_share());
        Ok(match page {
            Page::Route if shares || self.step == 1 => {
                let before = picture.screen.wanted();
                let path = if self.step == 0 { Path::Interop } else { Path::Readback };
                picture.screen.switch_to(Some(Route::Path(path)));
                Exhibit::Route { before }
            }
            Page::Shared | Page::Copied if shares || page == Page::Copied => {
                let stepper = Stepper::new(link, scene.view.size, page == Page::Shared)?;
                Exhibit::Walk { stepper: Box::new(stepper), is_mirrored: false }
            }
            Page::Kernel if self.example.is_none() && self.example_job.is_none() => {
                let queue = link.queue().clone();
                self.example_job =
                    Some(Job::start(mode, move |_| measure::run_kernel(&queue, listing::KERNEL.text)));
                Exhibit::Over
            }
            Page::Race => {
                Exhibit::Race(Racer::start(compiler.device(), race::heat(self.step, self.cost), mode)?)
            }
            Page::Timeline if shares => {
                self.live.timelines = measure::timelines(link, compiler)?;
                Exhibit::Over
            }
            _ => Exhibit::Over,
        })
    }

    fn run_exhibit(&mut self, scene: &Scene, picture: &mut Picture, mode: &Mode) -> Result<()> {
        if matches!(self.exhibit, Exhibit::NotStarted) {
            self.exhibit = self.start_exhibit(scene, picture, mode)?;
        }
        let example_pixels = Job::take(&mut self.example_job).transpose()?;
        if let (Some(pixels), Some(link)) = (example_pixels, picture.screen.link()) {
            let texture = gl::Texture::new(link.gl(), measure::EXAMPLE_SIZE, gl::Format::Rgba8)?;
            self.example.insert(texture).upload(&pixels)?;
        }
        let page = self.current();
        match &mut self.exhibit {
            // The walk borrows the kernel that paints the picture behind the page.
            Exhibit::Walk { stepper, is_mirrored } => {
                if let Some(Output::Device(painter)) =
                    picture.source.as_mut().and_then(|source| source.engine().output())
                {
                    *is_mirrored = painter.is_mirrored();
                    for _ in stepper.calls().len()..self.step {
                        stepper.step(painter)?;
                    }
                }
                let calls = if page == Page::Shared { &mut self.live.shared } else { &mut self.live.copied };
                *calls = stepper.calls().to_vec();
            }
            Exhibit::Race(race) => race.collect(&mut self.live, mode)?,
            _ => {}
        }
        Ok(())
    }

    /// Makes the mistake that is on screen, once, while the class thinks about it.
    fn make_mistake(&mut self, picture: &Picture, mode: &Mode) -> Result<()> {
        if let Some([name, outcome]) = Job::take(&mut self.mistake).transpose()? {
            log::info!("{name}: {outcome}");
            self.live.mistakes.push([name, outcome]);
        }
        let mistake = Mistake::ALL[self.step / 2];
        if self.live.can_share() && self.mistake.is_none() && self.live.mistake(mistake.name()).is_none() {
            let device = picture.device().context("there is no device")?.clone();
            let outcome = move || mistake.in_child(&device).unwrap_or_else(|error| format!("{error:#}"));
            self.mistake = Some(Job::start(mode, move |_| Ok([mistake.name().into(), outcome()])));
        }
        Ok(())
    }
}

impl Presenter for Lecture {
    fn bindings(&self) -> Section {
        BINDINGS
    }

    fn act(&mut self, action: Action) -> Option<Action> {
        let (page, step, cost, racing) = (self.page, self.step, self.cost, self.current() == Page::Race);
        (self.page, self.step) = match action {
            Action::Step(1) if step + 1 < PAGES[page].1 => (page, step + 1),
            Action::Step(1) | Action::TurnPage(1) if page + 1 < PAGES.len() => (page + 1, 0),
            Action::Step(-1) if step > 0 => (page, step - 1),
            Action::Step(-1) if page > 0 => (page - 1, PAGES[page - 1].1 - 1),
            Action::TurnPage(-1) => (page.saturating_sub(1), 0),
            Action::GoToPage(page) => (page.min(PAGES.len() - 1), 0),
            Action::Step(_) | Action::TurnPage(_) => (page, step),
            Action::NextLanguage => {
                self.language = self.language.next();
                (page, step)
            }
            // The shared route is only a recording here, so the key goes on to the copied one, which is live.
            Action::NextPath if self.current() == Page::Route && step == 0 && !self.live.can_share() => {
                (page, 1)
            }
            Action::ScaleLimit(factor) if racing => {
                self.cost =
                    if factor > 1.0 { (cost + 1).min(COSTS.len() - 1) } else { cost.saturating_sub(1) };
                (page, step)
            }
            Action::Click(position) if racing => {
                self.cost = self.chip_at(1, position).unwrap_or(cost);
                (page, self.chip_at(0, position).unwrap_or(step))
            }
            other => return Some(other),
        };
        // A call cannot be taken back, so going back makes the earlier ones again.
        let keeps_exhibit = match self.current() {
            Page::Shared | Page::Copied => self.step >= step,
            Page::Timeline => true,
            _ => (self.step, self.cost) == (step, cost),
        };
        if self.page != page || !keeps_exhibit {
            (self.outdated, self.idle_cursor) = (true, None);
        }
        log::info!("lecture: {:?}, step {}", self.current(), self.step);
        None
    }

    fn needs(&mut self, scene: &Scene, cursor: [f64; 2]) -> Needs {
        // Until the mouse moves, the page shows a fixed point that has a handsome orbit.
        let [width, height] = scene.view.size.map(f64::from);
        let first_cursor = *self.idle_cursor.get_or_insert(cursor);
        let idle = cursor == first_cursor;
        let point = if idle { [0.5 * width + 0.112 * height, 0.5 * height - 0.247 * height] } else { cursor };
        Needs {
            recompute: matches!(self.exhibit, Exhibit::Route { .. }),
            orbit: (self.current() == Page::Buffers).then_some(point),
        }
    }

    fn is_animated(&self) -> bool {
        matches!(self.exhibit, Exhibit::Route { .. }) || self.outdated
    }

    fn work(&mut self, scene: &Scene, picture: &mut Picture, mode: &Mode) -> Result<()> {
        if std::mem::take(&mut self.outdated) {
            if let Exhibit::Route { before } = std::mem::take(&mut self.exhibit) {
                picture.screen.switch_to(before);
            }
            (self.live.shared, self.live.copied) = Default::default();
        }
        if picture.is_preparing() {
            return Ok(());
        }
        if self.live.date.is_empty()
            || self.live.device != picture.device().map_or("", |device| device.name())
        {
            self.live = measure::describe(picture.screen.link());
        }
        if self.current() == Page::Mistakes {
            return self.make_mistake(picture, mode);
        }
        let outcome = self.run_exhibit(scene, picture, mode);
        if outcome.is_err() {
            // Otherwise every frame would try again, and report the same error.
            self.exhibit = Exhibit::Over;
        }
        outcome
    }

    fn show(&mut self, context: &egui::Context, picture: &Picture, readout: &Readout) {
        // Until this machine has been described, no page can choose between live and recorded figures.
        // So the title is shown meanwhile.
        let (page, step) = if self.live.date.is_empty() { (0, 0) } else { (self.page, self.step) };
        let (route, host_bytes) = (picture.screen.route(), readout.host_bytes);
        let state = State {
            live: &self.live,
            recorded: &self.recorded,
            page,
            step,
            cost: self.cost,
            route,
            host_bytes,
            language: self.language,
            on_paper: false,
        };
        let slide = state.slide();
        projector::draw(context, &slide);
        self.screen = slide.screen;
        self.window = context.content_rect().size() * context.pixels_per_point();
    }

    /// Draws the picture in the page's little screen. A walk's screen stays black until its last step.
    fn draw(&self, gl: &gl::Context, picture: &Picture, _: &Scene) {
        let Some((screen, shown)) = self.screen else { return };
        let inset = Projection::new(self.window).place(screen);
        let is_example = shown == slide::Picture::Example;
        let shape =
            if is_example { measure::EXAMPLE_SIZE.map(|side| side as f32).into() } else { self.window };
        let size = shape * (inset.size() / shape).min_elem();
        let inset = egui::Rect::from_center_size(inset.center(), size);
        gl.set_viewport(
            [inset.left() as i32, (self.window.y - inset.bottom()) as i32],
            [size.x as u32, size.y as u32],
        );
        match &self.exhibit {
            _ if is_example => {
                if let Some(texture) = &self.example {
                    texture.draw();
                }
            }
            Exhibit::Walk { stepper, is_mirrored } => match stepper.finished() {
                Some(texture) if *is_mirrored => texture.draw_part([0.0, 1.0], [1.0, -1.0]),
                Some(texture) => texture.draw(),
                None => {}
            },
            _ => picture.front_screen().draw(),
        }
    }
}

#[test]
fn the_lecture_takes_over_only_its_own_keys() {
    use crate::viewer::bindings::{KERNEL, VIEWER, clashes};
    assert_eq!(clashes(&[BINDINGS]), [""; 0]);
    let moves =
        [ArrowLeft, ArrowRight, ArrowUp, ArrowDown].map(Named).into_iter().chain(['1', '2', '3'].map(Char));
    let taken = moves.chain([Named(PageUp), Named(PageDown), Named(Space), Char('0'), Char('l')]);
    let mut taken: Vec<String> = taken.map(|key| key.to_string()).collect();
    let mut found = clashes(&[&[BINDINGS], VIEWER, &[KERNEL]].concat());
    taken.sort();
    found.sort();
    assert_eq!(found, taken);
}
