//! The native renderer's picture, which is shown for as long as the device has none.
//!
//! A device is tried and its kernels are built before it can draw, which takes seconds the first time.

use anyhow::Result;
use cardioid::gl;

use crate::engine::native::NativeEngine;
use crate::engine::{Engine, Request, Screen, Status};
use crate::job::Mode;

pub struct Preview {
    engine: NativeEngine,
    pub screen: Screen,
    pub status: Status,
}

impl Preview {
    pub fn new(gl: &gl::Context, mode: Mode, fp64: bool) -> Self {
        Self {
            engine: NativeEngine::new(mode, fp64),
            screen: Screen::for_host(gl),
            status: Status::default(),
        }
    }

    /// Goes on with the picture. Returns the bytes that were uploaded, if there is a new one.
    pub fn update(&mut self, request: &Request) -> Result<Option<u64>> {
        // One sample a pixel is enough, and leaves more of the CPU to the OpenCL compiler.
        let scene = request.scene.with_samples(1);
        self.status = self.engine.advance(&Request { scene: &scene, recompute: false, ..request.clone() })?;
        match self.engine.output() {
            Some(output) if self.status.changed => self.screen.show(output, &scene.view).map(Some),
            _ => Ok(None),
        }
    }
}
