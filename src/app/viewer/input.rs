//! What the user did, free of the window system's types.

use winit::event::{MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{self, ModifiersState, NamedKey};

/// Touchpad travel that counts as one notch of a wheel, in pixels.
const PIXELS_PER_NOTCH: f64 = 60.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    /// A character, in lower case.
    Char(char),
    /// A character with Ctrl or Command.
    Command(char),
    /// A step of this much to the right and down.
    Arrow(i8, i8),
    PageUp,
    PageDown,
    Tab,
    Escape,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Button {
    Left,
    Right,
    Middle,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Input {
    /// The cursor is now here, in pixels from the top left.
    Cursor([f64; 2]),
    /// Notches of the wheel; positive zooms in.
    Wheel(f64),
    Press(Button),
    Release(Button),
    KeyDown(Key),
    KeyUp(Key),
    /// Releases will no longer arrive.
    FocusLost,
}

impl Input {
    pub fn from_event(event: &WindowEvent, modifiers: ModifiersState) -> Option<Self> {
        Some(match event {
            WindowEvent::CursorMoved { position, .. } => Self::Cursor([position.x, position.y]),
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, lines), .. } => {
                Self::Wheel((*lines).into())
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(travel), .. } => {
                Self::Wheel(travel.y / PIXELS_PER_NOTCH)
            }
            WindowEvent::PinchGesture { delta, .. } => Self::Wheel(delta / super::motion::NOTCH.ln()),
            WindowEvent::Focused(false) => Self::FocusLost,
            WindowEvent::MouseInput { state, button, .. } => {
                let button = match button {
                    MouseButton::Left => Button::Left,
                    MouseButton::Right => Button::Right,
                    MouseButton::Middle => Button::Middle,
                    MouseButton::Back if state.is_pressed() => return Some(Self::KeyDown(Key::Char('['))),
                    MouseButton::Forward if state.is_pressed() => return Some(Self::KeyDown(Key::Char(']'))),
                    _ => return None,
                };
                if state.is_pressed() { Self::Press(button) } else { Self::Release(button) }
            }
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => {
                let key = key(&event.logical_key, modifiers)?;
                if event.state.is_pressed() { Self::KeyDown(key) } else { Self::KeyUp(key) }
            }
            _ => return None,
        })
    }
}

fn key(key: &keyboard::Key, modifiers: ModifiersState) -> Option<Key> {
    Some(match key {
        keyboard::Key::Character(text) => {
            let character = text.chars().next()?.to_ascii_lowercase();
            if modifiers.control_key() || modifiers.super_key() {
                Key::Command(character)
            } else {
                Key::Char(character)
            }
        }
        keyboard::Key::Named(named) => match named {
            NamedKey::ArrowLeft if modifiers.alt_key() => Key::Char('['),
            NamedKey::ArrowRight if modifiers.alt_key() => Key::Char(']'),
            NamedKey::ArrowLeft => Key::Arrow(-1, 0),
            NamedKey::ArrowRight => Key::Arrow(1, 0),
            NamedKey::ArrowUp => Key::Arrow(0, -1),
            NamedKey::ArrowDown => Key::Arrow(0, 1),
            NamedKey::PageUp => Key::PageUp,
            NamedKey::PageDown => Key::PageDown,
            NamedKey::Tab if !modifiers.alt_key() => Key::Tab,
            NamedKey::Escape => Key::Escape,
            NamedKey::Space => Key::Char(' '),
            NamedKey::Backspace => Key::Char('['),
            NamedKey::Home => Key::Char('r'),
            NamedKey::F1 => Key::Char('h'),
            NamedKey::F11 => Key::Char('f'),
            _ => return None,
        },
        _ => return None,
    })
}
