//! Which key does what. The help is made from this table.

use winit::event::MouseButton;
use winit::keyboard::NamedKey::{self, ArrowDown, ArrowLeft, ArrowRight, ArrowUp};

use super::action::{Action, Switch};
use super::input::Key::{self, Alt, Char, Command, Mouse, Named};
use crate::engine::user::Control;

/// A line of the help, and the keys that it is about.
pub struct Shortcut {
    /// What the keys do. If this is empty, the help leaves the line out.
    pub help: &'static str,
    /// A mouse gesture that does the same, or an empty string.
    pub gesture: &'static str,
    pub keys: &'static [(Key, Action)],
}

/// A heading of the help, and its lines.
pub type Section = (&'static str, &'static [Shortcut]);

pub const fn bind(help: &'static str, keys: &'static [(Key, Action)]) -> Shortcut {
    Shortcut { help, gesture: "", keys }
}

const fn gesture(gesture: &'static str, help: &'static str, keys: &'static [(Key, Action)]) -> Shortcut {
    Shortcut { help, gesture, keys }
}

#[rustfmt::skip] // One line of the help to a line.
pub const VIEWER: &[Section] = &[
    ("Move", &[
        gesture("Wheel", "Zoom at the cursor", &[]),
        gesture("Drag", "Pan", &[(Named(ArrowLeft), Action::Pan(-1, 0)), (Named(ArrowRight), Action::Pan(1, 0)), (Named(ArrowUp), Action::Pan(0, -1)), (Named(ArrowDown), Action::Pan(0, 1))]),
        bind("Hold to zoom in", &[(Mouse(MouseButton::Right), Action::KeepZooming(1)), (Char('z'), Action::KeepZooming(1))]),
        bind("Hold to zoom out", &[(Mouse(MouseButton::Middle), Action::KeepZooming(-1)), (Char('x'), Action::KeepZooming(-1))]),
        gesture("Shift+drag", "Zoom to a box", &[]),
        gesture("Ctrl+drag", "Turn", &[]),
        gesture("Double click", "Centre", &[]),
        bind("Find a minibrot at the cursor", &[(Char('d'), Action::FindNearCursor)]),
        bind("Fly half, 3/4, all the way to it", &[(Char('1'), Action::FlyToMinibrot(0.5)), (Char('2'), Action::FlyToMinibrot(0.75)), (Char('3'), Action::FlyToMinibrot(1.0))]),
        bind("Julia set of the cursor; go in or out", &[(Char('j'), Action::Toggle(Switch::Inset)), (Char('k'), Action::SwapInset)]),
        bind("Back, forward", &[(Char('['), Action::Back), (Char(']'), Action::Forward)]),
        bind("Home, tour", &[(Char('r'), Action::Home), (Char('t'), Action::Tour)]),
        bind("", &[(Named(NamedKey::PageUp), Action::Zoom(3.0)), (Named(NamedKey::PageDown), Action::Zoom(-3.0))]),
        bind("", &[(Alt(ArrowLeft), Action::Back), (Mouse(MouseButton::Back), Action::Back), (Named(NamedKey::Backspace), Action::Back)]),
        bind("", &[(Alt(ArrowRight), Action::Forward), (Mouse(MouseButton::Forward), Action::Forward), (Named(NamedKey::Home), Action::Home)]),
    ]),
    ("Look", &[
        bind("The menu", &[(Char('e'), Action::Toggle(Switch::Menu))]),
        bind("Double, halve the iterations", &[(Char('+'), Action::ScaleLimit(2.0)), (Char('-'), Action::ScaleLimit(0.5))]),
        bind("Automatic iterations", &[(Char('a'), Action::SetLimit(None))]),
        bind("Next palette, relief", &[(Char('p'), Action::NextPalette), (Char('l'), Action::ToggleRelief)]),
        bind("Undo, redo colours", &[(Command('z'), Action::Undo), (Command('y'), Action::Redo)]),
        bind("Cycle the colours", &[(Char('y'), Action::Toggle(Switch::Cycling))]),
        bind("Orbit under the cursor", &[(Char('o'), Action::Toggle(Switch::Orbit))]),
        bind("Fullscreen, hide the figures", &[(Char('f'), Action::Toggle(Switch::Fullscreen)), (Char('i'), Action::Toggle(Switch::Hud))]),
        bind("This help", &[(Char('h'), Action::Toggle(Switch::Help))]),
        bind("Close a panel, or quit", &[(Named(NamedKey::Escape), Action::Close)]),
        bind("", &[(Char('='), Action::ScaleLimit(2.0)), (Char('_'), Action::ScaleLimit(0.5))]),
        bind("", &[(Char('?'), Action::Toggle(Switch::Help)), (Named(NamedKey::F1), Action::Toggle(Switch::Help)), (Named(NamedKey::F11), Action::Toggle(Switch::Fullscreen))]),
        bind("", &[(Char('q'), Action::Quit), (Command('q'), Action::Quit), (Command('w'), Action::Quit)]),
    ]),
    ("Keep", &[
        bind("Save the picture", &[(Char('s'), Action::SavePicture)]),
        bind("Add, list places", &[(Char('m'), Action::AddBookmark), (Char('b'), Action::Toggle(Switch::Places))]),
        bind("Copy, paste the location", &[(Command('c'), Action::Copy), (Command('v'), Action::Paste)]),
        gesture("Drop a file", "Open its location or palette", &[]),
    ]),
    ("Measure", &[
        bind("Next path", &[(Named(NamedKey::Tab), Action::NextPath)]),
        bind("Plot frame times", &[(Char('g'), Action::Toggle(Switch::Plot))]),
        bind("Recompute every frame", &[(Char('c'), Action::Toggle(Switch::Recompute))]),
        bind("Vsync", &[(Char('v'), Action::Toggle(Switch::Vsync))]),
    ]),
];

/// The keys that are added while a user's kernel runs.
#[rustfmt::skip]
pub const KERNEL: Section = ("Your kernel", &[
    bind("Pause, take one step", &[(Named(NamedKey::Space), Action::Kernel(Control::Pause)), (Char('n'), Action::Kernel(Control::Step))]),
    bind("Fewer, more steps a frame", &[(Char(','), Action::Kernel(Control::ScaleSteps(0.5))), (Char('.'), Action::Kernel(Control::ScaleSteps(2.0)))]),
    bind("Start again", &[(Char('0'), Action::Kernel(Control::Reset))]),
    gesture("Drop a file", "Give it to an input", &[]),
]);

/// What `key` does in the first of `sections` that binds it.
pub fn action_of(sections: &[Section], key: Key) -> Option<Action> {
    let mut bound = sections.iter().flat_map(|(_, bindings)| *bindings).flat_map(|binding| binding.keys);
    bound.find(|(bound, _)| *bound == key).map(|(_, action)| action.clone())
}

impl Shortcut {
    /// The gesture and the keys, as the help shows them.
    pub fn label(&self) -> String {
        let mut parts: Vec<String> = self.keys.iter().map(|(key, _)| key.to_string()).collect();
        if !self.gesture.is_empty() {
            parts.insert(0, self.gesture.into());
        }
        parts.join("  ")
    }
}

/// The keys that `sections` bind to two different actions.
#[cfg(test)]
pub fn clashes(sections: &[Section]) -> Vec<String> {
    let bound = sections.iter().flat_map(|(_, bindings)| *bindings).flat_map(|binding| binding.keys);
    let is_hidden = |(key, action): &&(Key, Action)| action_of(sections, *key).as_ref() != Some(action);
    bound.filter(is_hidden).map(|(key, _)| key.to_string()).collect()
}

#[test]
fn no_key_is_bound_twice() {
    assert_eq!(clashes(&[VIEWER, &[KERNEL]].concat()), [""; 0]);
}
