//! What the user did, in the viewer's own terms.

use std::fmt;

use winit::event::{MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{self, KeyCode, ModifiersState, NamedKey, PhysicalKey};

/// Touchpad travel that counts as one notch of a wheel, in pixels.
const PIXELS_PER_NOTCH: f64 = 60.0;

/// Something that can be pressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    /// A character, in lower case.
    Char(char),
    /// A character with Ctrl or Command.
    Command(char),
    Named(NamedKey),
    Alt(NamedKey),
    Mouse(MouseButton),
}

impl fmt::Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Char(character) => write!(formatter, "{}", character.to_ascii_uppercase()),
            Self::Command(character) => write!(formatter, "Ctrl+{}", Self::Char(*character)),
            Self::Named(NamedKey::ArrowLeft) => formatter.write_str("←"),
            Self::Named(NamedKey::ArrowRight) => formatter.write_str("→"),
            Self::Named(NamedKey::ArrowUp) => formatter.write_str("↑"),
            Self::Named(NamedKey::ArrowDown) => formatter.write_str("↓"),
            Self::Named(NamedKey::Escape) => formatter.write_str("Esc"),
            Self::Named(key) => write!(formatter, "{key:?}"),
            Self::Alt(key) => write!(formatter, "Alt+{}", Self::Named(*key)),
            Self::Mouse(button) => write!(formatter, "{button:?} button"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Input {
    /// The cursor is now here, in pixels from the top left.
    Cursor([f64; 2]),
    /// Notches of the wheel; positive zooms in.
    Wheel(f64),
    /// These modifier keys are now held.
    Modifiers(ModifiersState),
    Press(Key),
    Release(Key),
    /// The window has lost the focus, so it will not hear when held keys are released.
    FocusLost,
}

impl Input {
    pub fn from_event(event: &WindowEvent, modifiers: ModifiersState) -> Option<Self> {
        let (key, state) = match event {
            WindowEvent::CursorMoved { position, .. } => return Some(Self::Cursor([position.x, position.y])),
            WindowEvent::MouseWheel { delta, .. } => {
                return Some(Self::Wheel(match delta {
                    MouseScrollDelta::LineDelta(_, lines) => (*lines).into(),
                    MouseScrollDelta::PixelDelta(travel) => travel.y / PIXELS_PER_NOTCH,
                }));
            }
            WindowEvent::PinchGesture { delta, .. } => {
                return Some(Self::Wheel(delta / super::motion::NOTCH.ln()));
            }
            WindowEvent::ModifiersChanged(held) => return Some(Self::Modifiers(held.state())),
            WindowEvent::Focused(false) => return Some(Self::FocusLost),
            WindowEvent::MouseInput { state, button, .. } => (Key::Mouse(*button), state),
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => {
                (key(&event.logical_key, event.physical_key, modifiers)?, &event.state)
            }
            _ => return None,
        };
        Some(if state.is_pressed() { Self::Press(key) } else { Self::Release(key) })
    }
}

/// The character that an American keyboard has on this physical key.
fn american(place: PhysicalKey) -> Option<char> {
    let PhysicalKey::Code(code) = place else { return None };
    let signs = [
        (KeyCode::BracketLeft, '['),
        (KeyCode::BracketRight, ']'),
        (KeyCode::Period, '.'),
        (KeyCode::Comma, ','),
    ];
    let name = format!("{code:?}");
    let plain = name.strip_prefix("Key").or(name.strip_prefix("Digit")).and_then(|rest| rest.chars().next());
    plain.or(signs.into_iter().find(|(sign, _)| *sign == code).map(|(_, sign)| sign))
}

/// The key that the bindings know. They use only ASCII, so on a Russian keyboard, for example, a letter
/// counts as the American letter in the same place.
fn key(key: &keyboard::Key, place: PhysicalKey, modifiers: ModifiersState) -> Option<Key> {
    Some(match key {
        keyboard::Key::Character(text) => {
            let character = text.chars().next().filter(char::is_ascii).or_else(|| american(place))?;
            let character = character.to_ascii_lowercase();
            if modifiers.control_key() || modifiers.super_key() {
                Key::Command(character)
            } else {
                Key::Char(character)
            }
        }
        keyboard::Key::Named(named) if modifiers.alt_key() => Key::Alt(*named),
        keyboard::Key::Named(named) => Key::Named(*named),
        _ => return None,
    })
}
