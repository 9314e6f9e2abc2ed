//! From input to the scene. It knows no window and no clock, so tests can replay input through it.

use cardioid::fractal::{Flight, Scene, View};
use cardioid::render::Aim;

use super::input::{Button, Input, Key};
use super::motion::Motion;

/// Notches a second while a zoom button or key is held.
const HELD_SPEED: f64 = 7.0;
/// Views remembered for going back.
const HISTORY: usize = 500;

/// A request that is not about the scene.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Request {
    Key(Key),
    /// A press and release of the left button, without a drag between.
    Click([f64; 2]),
}

pub struct Controls {
    pub scene: Scene,
    /// The cursor, once it has been in the window.
    cursor: Option<[f64; 2]>,
    motion: Motion,
    /// Where the left button went down, and whether the view has moved since.
    drag: Option<([f64; 2], bool)>,
    /// 1 while a button or key that zooms in is held, -1 for out.
    held: f64,
    back: Vec<View>,
    forward: Vec<View>,
    /// Seconds since the view last changed.
    pub still_for: f64,
}

impl Controls {
    pub fn new(scene: Scene) -> Self {
        Self {
            scene,
            cursor: None,
            motion: Motion::default(),
            drag: None,
            held: 0.0,
            back: Vec::new(),
            forward: Vec::new(),
            still_for: f64::INFINITY,
        }
    }

    /// The cursor, or else the middle of the window.
    pub fn cursor(&self) -> [f64; 2] {
        self.cursor.unwrap_or(self.scene.size.map(|side| f64::from(side) / 2.0))
    }

    /// Whether the view will move without further input.
    pub fn is_moving(&self) -> bool {
        self.motion.is_active() || self.held != 0.0
    }

    pub fn is_flying(&self) -> bool {
        self.motion.is_flying()
    }

    pub fn aim(&self) -> Option<Aim> {
        self.motion.aim(&self.scene)
    }

    pub fn resize(&mut self, size: [u32; 2]) {
        if std::mem::replace(&mut self.scene.size, size) != size {
            self.still_for = 0.0;
        }
    }

    /// Lets `seconds` pass.
    pub fn tick(&mut self, seconds: f64) {
        self.still_for = if self.is_moving() { 0.0 } else { self.still_for + seconds };
        // A long frame slows the motion and does not jump it.
        let seconds = seconds.min(0.1);
        if self.held != 0.0 {
            self.motion.zoom_by(&self.scene.view, self.held * HELD_SPEED * seconds, self.cursor());
        }
        self.motion.advance(&mut self.scene, seconds);
    }

    /// Jumps to `view`, remembering where it was.
    pub fn go_to(&mut self, view: View) {
        self.still_for = f64::INFINITY;
        self.begin_move();
        self.jump(view);
    }

    pub fn fly_to(&mut self, destination: View) {
        let flight = Flight::to(destination);
        self.go_to(flight.at(0.0));
        self.motion.fly(flight);
    }

    fn jump(&mut self, view: View) {
        (self.scene.view, self.motion, self.still_for) = (view, Motion::default(), 0.0);
    }

    /// A view that was looked at for a moment goes into the history when it is left.
    fn begin_move(&mut self) {
        if self.still_for > 0.5 && self.back.last() != Some(&self.scene.view) {
            self.back.drain(..self.back.len().saturating_sub(HISTORY));
            self.back.push(self.scene.view.clone());
        }
        self.forward.clear();
        self.still_for = 0.0;
    }

    fn zoom(&mut self, notches: f64) {
        self.begin_move();
        self.motion.zoom_by(&self.scene.view, notches, self.cursor());
    }

    fn hold(&mut self, direction: f64) {
        // A tap moves too; a key's repeats add nothing.
        if std::mem::replace(&mut self.held, direction) != direction {
            self.zoom(0.5 * direction);
        }
    }

    pub fn handle(&mut self, input: Input) -> Option<Request> {
        match input {
            Input::Cursor(position) => self.move_cursor(position),
            Input::Wheel(notches) => self.zoom(notches),
            Input::Press(Button::Left) => self.drag = Some((self.cursor(), false)),
            Input::Release(Button::Left) => {
                return self.drag.take().filter(|(_, moved)| !moved).map(|(at, _)| Request::Click(at));
            }
            Input::Press(Button::Right) | Input::KeyDown(Key::Char('z')) => self.hold(1.0),
            Input::Press(Button::Middle) | Input::KeyDown(Key::Char('x')) => self.hold(-1.0),
            Input::Release(_) | Input::KeyUp(Key::Char('z' | 'x') | Key::Command('z' | 'x')) => {
                self.held = 0.0
            }
            Input::FocusLost => (self.drag, self.held) = (None, 0.0),
            Input::KeyDown(key) => return self.press(key),
            Input::KeyUp(_) => {}
        }
        None
    }

    fn move_cursor(&mut self, position: [f64; 2]) {
        self.cursor = Some(position);
        let Some((from, _)) = self.drag else { return };
        let pixels = [0, 1].map(|axis| (from[axis] - position[axis]).round());
        if pixels != [0.0; 2] {
            self.begin_move();
            self.motion.pan_by([0.0; 2]); // Ends a flight.
            self.scene.view.pan(pixels, self.scene.size);
            self.drag = Some(([0, 1].map(|axis| from[axis] - pixels[axis]), true));
        }
    }

    fn press(&mut self, key: Key) -> Option<Request> {
        let limit = self.scene.view.limit();
        match key {
            Key::Arrow(right, down) => {
                self.begin_move();
                self.motion.pan_by(
                    [right, down].map(|step| f64::from(step) * (f64::from(self.scene.size[1]) / 12.0).ceil()),
                );
            }
            Key::PageUp => self.zoom(3.0),
            Key::PageDown => self.zoom(-3.0),
            Key::Char('r') => {
                self.go_to(View { escape_radius: self.scene.view.escape_radius, ..View::home() })
            }
            Key::Char('+' | '=') => {
                self.scene.view.iterations = Some(limit.saturating_mul(2).min(View::MAX_ITERATIONS))
            }
            Key::Char('-' | '_') => self.scene.view.iterations = Some((limit / 2).max(1)),
            Key::Char('a') => self.scene.view.iterations = None,
            Key::Char('p') => self.scene.palette = self.scene.palette.next(),
            Key::Char('l') => self.scene.relief ^= true,
            Key::Char(direction @ ('[' | ']')) => {
                let (from, to) = if direction == '[' {
                    (&mut self.back, &mut self.forward)
                } else {
                    (&mut self.forward, &mut self.back)
                };
                let view = from.pop()?;
                to.push(self.scene.view.clone());
                self.jump(view);
            }
            _ => return Some(Request::Key(key)),
        }
        None
    }
}
