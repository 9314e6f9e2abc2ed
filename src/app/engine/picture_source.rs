//! The two kinds of picture.

use anyhow::Result;

use super::device::DeviceEngine;
use super::native::NativeEngine;
use super::user::{KernelFlags, UserEngine};
use super::{Compiler, Engine};
use crate::job::Mode;

/// What a picture comes from.
pub enum PictureSource {
    /// The Mandelbrot set, from a device or from the host's cores.
    Fractal(Box<dyn Engine>),
    /// A user's kernel, which has controls of its own.
    Kernel(Box<UserEngine>),
}

impl PictureSource {
    /// The kernel that `flags` name or, without any, the fractal.
    pub fn on_device(compiler: &Compiler, flags: Option<KernelFlags>, fp64: bool) -> Result<Self> {
        Ok(match flags {
            Some(flags) => Self::Kernel(Box::new(UserEngine::new(compiler, flags)?)),
            None => Self::Fractal(Box::new(DeviceEngine::new(compiler, fp64)?)),
        })
    }

    pub fn on_host(mode: Mode, fp64: bool) -> Self {
        Self::Fractal(Box::new(NativeEngine::new(mode, fp64)))
    }

    pub fn engine(&mut self) -> &mut dyn Engine {
        match self {
            Self::Fractal(engine) => engine.as_mut(),
            Self::Kernel(engine) => engine.as_mut(),
        }
    }

    pub fn kernel(&mut self) -> Option<&mut UserEngine> {
        match self {
            Self::Fractal(_) => None,
            Self::Kernel(engine) => Some(engine),
        }
    }
}
