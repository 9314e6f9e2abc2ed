//! Turns input into actions, and applies actions to the scene. This module uses no window and no clock, so
//! tests can replay input through it.

use winit::event::MouseButton;
use winit::keyboard::ModifiersState;

use super::action::{Action, Switch};
use super::bindings::{self, Section};
use super::history::History;
use super::input::{Input, Key};
use super::motion::{Motion, NOTCH};
use crate::engine::ZoomTarget;
use crate::fractal::{Census, Colouring, Flight, Formula, Iteration, Place, Scene, View};

/// Doublings of the zoom in a second, while a button or key that zooms is held.
pub const HELD_DOUBLINGS: f64 = 2.25;
/// Rounds of the palette in a second, while the colours cycle.
const CYCLING_SPEED: f64 = 0.12;

/// The longest wait between the two halves of a double click, in seconds.
const DOUBLE_CLICK: f64 = 0.4;

/// What the left button is doing.
#[derive(Clone, Copy)]
enum Drag {
    /// The point that was at `from` follows the cursor. If the view never moves, the drag was a click.
    Pan { from: [f64; 2], has_moved: bool },
    /// A box is being drawn between `corner` and the cursor.
    Box { corner: [f64; 2] },
    /// The view turns with the cursor. When the drag began, the view had this `rotation`, and the cursor
    /// was at this `angle`.
    Turn { rotation: f64, angle: f64 },
}

pub struct Controls {
    pub scene: Scene,
    /// The tables of keys. If several bind the same key, the first wins.
    pub bindings: Vec<Section>,
    /// The cursor, once it has been in the window.
    cursor: Option<[f64; 2]>,
    motion: Motion,
    drag: Option<Drag>,
    modifiers: ModifiersState,
    /// Where the last click was, and the seconds since.
    last_click: Option<([f64; 2], f64)>,
    /// Whether the view may be turned. It may not while a user's kernel runs.
    pub can_turn: bool,
    /// 1 while a button or key that zooms in is held, -1 for out.
    held: i8,
    /// Whether the mouse's buttons go to a user's kernel, and do not move the view.
    pub kernel_takes_buttons: bool,
    /// For that kernel, a bit for each button that is down.
    buttons_down: u8,
    /// A bit for each button that has been pressed since [`Self::take_buttons`] was last called.
    buttons_pressed: u8,
    /// The last position that the cursor had on the picture, and not on a panel.
    pub pointed: Option<[f64; 2]>,
    /// The Julia set that was last entered, and the scene that it was entered from.
    entered: Option<(Formula, Scene)>,
    places: History<Scene>,
    pub colourings: History<Colouring>,
    pub is_cycling: bool,
    /// Seconds since the view last changed.
    pub still_for: f64,
}

impl Controls {
    pub fn new(scene: Scene) -> Self {
        Self {
            scene,
            bindings: bindings::VIEWER.to_vec(),
            cursor: None,
            motion: Motion::default(),
            drag: None,
            modifiers: ModifiersState::default(),
            last_click: None,
            can_turn: true,
            held: 0,
            kernel_takes_buttons: false,
            buttons_down: 0,
            buttons_pressed: 0,
            pointed: None,
            entered: None,
            places: History::default(),
            colourings: History::default(),
            is_cycling: false,
            still_for: f64::INFINITY,
        }
    }

    /// The cursor, or else the middle of the window.
    pub fn cursor(&self) -> [f64; 2] {
        self.cursor.unwrap_or(self.scene.view.middle())
    }

    /// The corners of the box that is being drawn.
    pub fn selection(&self) -> Option<[[f64; 2]; 2]> {
        if let Some(Drag::Box { corner }) = self.drag { Some([corner, self.cursor()]) } else { None }
    }

    /// The buttons that are down, or have been since the last call. So a click between two frames is not
    /// lost.
    pub fn take_buttons(&mut self) -> u8 {
        self.buttons_down | std::mem::take(&mut self.buttons_pressed)
    }

    /// Whether the view will move without further input.
    pub fn is_moving(&self) -> bool {
        self.motion.is_active() || self.held != 0
    }

    pub fn has_moved(&self) -> bool {
        self.places.last().is_some() || self.is_moving()
    }

    pub fn is_flying(&self) -> bool {
        self.motion.is_flying()
    }

    pub fn zoom_target(&self) -> Option<ZoomTarget> {
        self.motion.zoom_target(&self.scene.view)
    }

    pub fn resize(&mut self, size: [u32; 2]) {
        if self.scene.view.size != size {
            self.scene.view.size = size;
            self.still_for = 0.0;
        }
    }

    /// Moves the view and the cycling colours on by `seconds`.
    pub fn tick(&mut self, seconds: f64) {
        self.still_for = if self.is_moving() { 0.0 } else { self.still_for + seconds };
        self.last_click = self.last_click.map(|(at, age)| (at, age + seconds));
        // After a long frame, the motion slows down and does not jump.
        let seconds = seconds.min(0.1);
        if self.is_cycling {
            self.scene.colouring.offset =
                (self.scene.colouring.offset - CYCLING_SPEED * seconds).rem_euclid(1.0);
        }
        if self.held != 0 {
            let notches = f64::from(self.held) * HELD_DOUBLINGS / NOTCH.log2() * seconds;
            self.motion.zoom_by(&self.scene.view, notches, self.cursor());
        }
        self.motion.advance(&mut self.scene, seconds);
    }

    /// Follows the mouse, and returns the action that `input` asks for.
    pub fn interpret(&mut self, input: Input) -> Option<Action> {
        const LEFT: Key = Key::Mouse(MouseButton::Left);
        let bit = |button: MouseButton| match button {
            MouseButton::Left => 1,
            MouseButton::Right => 2,
            MouseButton::Middle => 4,
            _ => 0,
        };
        match input {
            Input::Press(Key::Mouse(button)) if self.kernel_takes_buttons => {
                self.buttons_down |= bit(button);
                self.buttons_pressed |= bit(button);
            }
            Input::Release(Key::Mouse(button)) if self.buttons_down & bit(button) != 0 => {
                self.buttons_down &= !bit(button)
            }
            Input::Cursor(position) => self.move_cursor(position),
            Input::Wheel(notches) => return Some(Action::Zoom(notches)),
            Input::Modifiers(held) => self.modifiers = held,
            Input::Press(LEFT) => self.drag = Some(self.new_drag()),
            Input::Release(LEFT) => return self.end_drag(),
            Input::Press(Key::Command('z')) if self.modifiers.shift_key() => return Some(Action::Redo),
            Input::Press(key) => return bindings::action_of(&self.bindings, key),
            // The user may have pressed Ctrl while holding the key, and that must not hide the key's release.
            Input::Release(Key::Command(character)) => {
                return self.interpret(Input::Release(Key::Char(character)));
            }
            Input::Release(key) => {
                let zooms = matches!(bindings::action_of(&self.bindings, key), Some(Action::KeepZooming(_)));
                return zooms.then_some(Action::KeepZooming(0));
            }
            Input::FocusLost => {
                self.drag = None;
                self.held = 0;
                self.buttons_down = 0;
                self.buttons_pressed = 0;
            }
        }
        None
    }

    /// Carries out `action` if it changes only the scene, and otherwise returns it.
    pub fn act(&mut self, action: Action) -> Option<Action> {
        let size = self.scene.view.size;
        match action {
            Action::Zoom(notches) => self.zoom(notches),
            Action::KeepZooming(direction) => {
                // A new press zooms by half a notch at once, so that a tap moves too. A key's repeats do not.
                let is_new_press = direction != 0 && direction != self.held;
                self.held = direction;
                if is_new_press {
                    self.zoom(0.5 * f64::from(direction));
                }
            }
            Action::Pan(right, down) => {
                self.begin_move();
                self.motion
                    .pan_by([right, down].map(|step| f64::from(step) * (f64::from(size[1]) / 12.0).ceil()));
            }
            Action::Centre(position) => {
                self.begin_move();
                self.motion.pan_by([0, 1].map(|axis| position[axis] - self.scene.view.middle()[axis]));
            }
            Action::ZoomToBox(corners) => self.zoom_to_box(corners),
            Action::TurnTo(degrees) => self.turn_to(degrees),
            Action::Back => self.retrace(true),
            Action::Forward => self.retrace(false),
            Action::Home => {
                let iteration = Iteration { limit: None, least: 0, ..self.scene.iteration };
                self.go_to(&Scene { iteration, view: self.scene.formula.home(size), ..self.scene.clone() });
            }
            Action::SetPower(power) => {
                let formula = Formula { power, julia: None };
                self.go_to(&Scene { formula: formula.clone(), ..Scene::new(formula.home(size)) });
            }
            Action::Tour => {
                let flight = Flight::to(Place::tour_of(&self.scene.formula));
                self.fly(flight.tour_seconds(None), flight);
            }
            Action::Preview(seconds) => self.fly(seconds, Flight::to(self.destination())),
            Action::ScaleLimit(factor) => {
                let limit = (factor * f64::from(self.scene.limit())) as u32;
                self.scene.iteration.limit = Some(limit.clamp(1, Iteration::MAX_LIMIT));
            }
            Action::SetLimit(limit) => (self.scene.iteration.limit, self.scene.iteration.least) = (limit, 0),
            Action::NextPalette => {
                let (mut colouring, depth) = (self.scene.colouring.clone(), self.scene.view.zoom.log10());
                colouring.set_palette(colouring.palette.next_for(depth, self.scene.limit()));
                self.recolour(colouring);
            }
            Action::ToggleRelief => self
                .recolour(Colouring { relief: !self.scene.colouring.relief, ..self.scene.colouring.clone() }),
            Action::Recolour(colouring) => self.recolour(*colouring),
            // This counts as movement, so that anti-aliasing waits until the drag has ended.
            Action::KeepRecolouring(colouring) => {
                self.scene.colouring = *colouring;
                self.still_for = 0.0;
            }
            Action::Undo | Action::Redo => {
                if let Some(colouring) =
                    self.colourings.retrace(action == Action::Undo, &self.scene.colouring)
                {
                    self.scene.colouring = colouring;
                }
            }
            Action::Toggle(Switch::Cycling) => {
                self.is_cycling ^= true;
                if self.is_cycling {
                    self.colourings.note_change(Some(self.scene.colouring.clone()));
                }
            }
            other => return Some(other),
        }
        None
    }

    /// Changes the colouring, and remembers the old one for Undo.
    pub fn recolour(&mut self, colouring: Colouring) {
        if colouring != self.scene.colouring {
            let old = std::mem::replace(&mut self.scene.colouring, colouring);
            self.colourings.note_change(Some(old));
        }
    }

    /// Jumps to the place of `scene`, and remembers the old place for Back.
    pub fn go_to(&mut self, scene: &Scene) {
        // The old place goes into the history however briefly it was seen.
        self.still_for = f64::INFINITY;
        self.begin_move();
        self.jump(scene);
    }

    /// The scene that the inset shows: the Julia set of the point under the cursor. Inside a Julia set, it is
    /// the place that the user came from, or else the surroundings of that set's point.
    pub fn inset_scene(&self) -> Scene {
        let scene = &self.scene;
        let place = match &self.entered {
            Some((formula, parent)) if *formula == scene.formula => parent.clone(),
            _ => scene
                .around_seed()
                .unwrap_or_else(|| scene.julia_at(self.pointed.unwrap_or(scene.view.middle()))),
        };
        Scene { colouring: scene.colouring.clone(), ..place }
    }

    /// Goes to the scene that the inset shows.
    pub fn enter_inset(&mut self) {
        let other = self.inset_scene();
        self.entered = other.formula.julia.is_some().then(|| (other.formula.clone(), self.scene.clone()));
        self.go_to(&other);
        self.last_click = None;
    }

    /// Jumps to the start of `flight`, and flies it in `seconds`.
    pub fn fly(&mut self, seconds: f64, flight: Flight) {
        self.go_to(&flight.at(0.0));
        self.motion.fly(flight, seconds);
    }

    /// The scene as it will be when any flight has ended.
    pub fn destination(&self) -> Scene {
        let mut scene = self.scene.clone();
        if let Some(end) = self.motion.destination() {
            scene.move_to(end);
        }
        scene
    }

    /// Raises or lowers an automatic limit to suit the `census` of the current picture. Returns whether the
    /// limit changed.
    pub fn adapt_limit(&mut self, census: Census) -> bool {
        let least = census.least_limit(&self.scene);
        let has_changed = least != self.scene.iteration.least;
        self.scene.iteration.least = least;
        has_changed
    }

    /// Flies quickly from the current view to `destination`.
    pub fn hop_to(&mut self, destination: Scene) {
        self.begin_move();
        let flight = Flight::between(&self.scene, destination);
        let seconds = (0.5 * flight.decades().sqrt()).clamp(0.3, 8.0);
        self.motion.fly(flight, seconds);
    }

    fn jump(&mut self, scene: &Scene) {
        self.scene.move_to(scene);
        if !self.can_turn {
            self.scene.view.rotation = 0.0;
        }
        self.motion = Motion::default();
        self.still_for = 0.0;
    }

    fn retrace(&mut self, backwards: bool) {
        if let Some(scene) = self.places.retrace(backwards, &self.scene) {
            self.jump(&scene);
        }
    }

    /// Called before the view moves. If the view has been still for half a second, it goes into the history.
    fn begin_move(&mut self) {
        let is_here = |last: &Scene| {
            last.formula == self.scene.formula
                && View { size: self.scene.view.size, ..last.view.clone() } == self.scene.view
        };
        let is_new = self.still_for > 0.5 && !self.places.last().is_some_and(is_here);
        self.places.note_change(is_new.then(|| self.scene.clone()));
        self.still_for = 0.0;
    }

    fn zoom(&mut self, notches: f64) {
        self.begin_move();
        self.motion.zoom_by(&self.scene.view, notches, self.cursor());
    }

    fn turn_to(&mut self, degrees: f64) {
        self.begin_move();
        self.motion = Motion::default();
        self.scene.view.turn_to(degrees);
    }

    fn zoom_to_box(&mut self, [from, to]: [[f64; 2]; 2]) {
        let (mut scene, view) = (self.scene.clone(), &self.scene.view);
        let sides = [0, 1].map(|axis| (to[axis] - from[axis]).abs());
        if sides[0].max(sides[1]) >= 4.0 {
            let factor = (f64::from(view.size[0]) / sides[0]).min(f64::from(view.size[1]) / sides[1]);
            scene.view.pan([0, 1].map(|axis| (from[axis] + to[axis]) / 2.0 - view.middle()[axis]));
            scene.view.zoom = View::scaled_zoom(&view.zoom, factor);
            self.hop_to(scene);
        }
    }

    /// The cursor's direction from the middle of the window, in degrees from the real towards the imaginary
    /// axis.
    fn cursor_angle(&self) -> f64 {
        let [right, down] = [0, 1].map(|axis| self.cursor()[axis] - self.scene.view.middle()[axis]);
        (if self.scene.view.flipped { down } else { -down }).atan2(right).to_degrees()
    }

    fn new_drag(&self) -> Drag {
        if self.modifiers.shift_key() {
            Drag::Box { corner: self.cursor() }
        } else if self.can_turn && (self.modifiers.control_key() || self.modifiers.super_key()) {
            Drag::Turn { rotation: self.scene.view.rotation, angle: self.cursor_angle() }
        } else {
            Drag::Pan { from: self.cursor(), has_moved: false }
        }
    }

    fn end_drag(&mut self) -> Option<Action> {
        match self.drag.take()? {
            Drag::Box { corner } => Some(Action::ZoomToBox([corner, self.cursor()])),
            Drag::Pan { from: at, has_moved: false } => {
                let is_near = |[x, y]: [f64; 2]| (x - at[0]).hypot(y - at[1]) < 6.0;
                if self.last_click.take().is_some_and(|(first, age)| age < DOUBLE_CLICK && is_near(first)) {
                    return Some(Action::Centre(at));
                }
                self.last_click = Some((at, 0.0));
                Some(Action::Click(at))
            }
            _ => None,
        }
    }

    fn move_cursor(&mut self, position: [f64; 2]) {
        self.cursor = Some(position);
        match self.drag {
            Some(Drag::Turn { rotation, angle }) => self.turn_to(rotation + angle - self.cursor_angle()),
            Some(Drag::Pan { from, .. }) => {
                let pixels = [0, 1].map(|axis| (from[axis] - position[axis]).round());
                if pixels != [0.0; 2] {
                    self.begin_move();
                    self.motion.end_flight();
                    self.scene.view.pan(pixels);
                    let from = [0, 1].map(|axis| from[axis] - pixels[axis]);
                    self.drag = Some(Drag::Pan { from, has_moved: true });
                }
            }
            _ => {}
        }
    }
}
