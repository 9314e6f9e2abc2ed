//! The mouse and the keys, as one frame sees them.

use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};

/// How many pixels of a touchpad's scrolling count as one notch of a wheel.
const PIXELS_A_NOTCH: f32 = 40.0;

/// What a frame of [`interact`](super::interact) is told.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Input {
    /// The window's size in pixels, which is never zero.
    pub size: [u32; 2],
    /// The seconds since the start.
    pub time: f32,
    /// Where the cursor is, in pixels from the top left, or `None` if it is outside the window.
    pub cursor: Option<[f32; 2]>,
    /// How many notches the wheel has turned away from the user since the last frame.
    pub wheel: f32,
    /// The mouse buttons that are held.
    pub buttons: Vec<MouseButton>,
    /// The keys that are held, named by their places on a US keyboard.
    pub held: Vec<KeyCode>,
    /// The keys that have gone down since the last frame.
    pub pressed: Vec<KeyCode>,
}

impl Input {
    pub(super) fn note(&mut self, event: &WindowEvent) {
        match *event {
            WindowEvent::CursorMoved { position, .. } => self.cursor = Some(position.cast::<f32>().into()),
            WindowEvent::CursorLeft { .. } => self.cursor = None,
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, notches), .. } => {
                self.wheel += notches
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(pixels), .. } => {
                self.wheel += pixels.y as f32 / PIXELS_A_NOTCH;
            }
            WindowEvent::MouseInput { button, state, .. } => {
                self.buttons.retain(|&held| held != button);
                if state.is_pressed() {
                    self.buttons.push(button);
                }
            }
            WindowEvent::KeyboardInput {
                event: KeyEvent { physical_key: PhysicalKey::Code(key), state, repeat: false, .. },
                ..
            } => {
                self.held.retain(|&held| held != key);
                if state.is_pressed() {
                    self.held.push(key);
                    self.pressed.push(key);
                }
            }
            // Without the focus, the window is not told when a key or a button is let go.
            WindowEvent::Focused(false) => {
                self.buttons.clear();
                self.held.clear();
            }
            _ => {}
        }
    }

    /// Forgets what only one frame should see.
    pub(super) fn end_frame(&mut self) {
        self.wheel = 0.0;
        self.pressed.clear();
    }
}
