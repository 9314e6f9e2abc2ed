//! Fences: waiting for some of OpenGL's commands, where `glFinish` would wait for all.

use glow::HasContext;

use super::Context;
use crate::{Error, Result};

/// A sync object that marks the end of the commands given so far.
pub struct Fence {
    context: Context,
    name: glow::Fence,
}

impl Fence {
    /// Puts a fence after the last command, with `glFenceSync`.
    pub fn new(context: &Context) -> Result<Self> {
        // SAFETY: the context is current.
        let name = unsafe { context.current()?.fence_sync(glow::SYNC_GPU_COMMANDS_COMPLETE, 0) };
        Ok(Self { context: context.clone(), name: name.map_err(Error::Gl)? })
    }

    /// Waits until OpenGL has finished every command before the fence.
    pub fn wait(&self) -> Result<()> {
        let api = self.context.current()?;
        loop {
            // SAFETY: the context is current, and the fence is live.
            match unsafe { api.client_wait_sync(self.name, glow::SYNC_FLUSH_COMMANDS_BIT, i32::MAX) } {
                glow::TIMEOUT_EXPIRED => {}
                glow::WAIT_FAILED => return Err(Error::Gl("OpenGL cannot wait for a fence".into())),
                _ => return Ok(()),
            }
        }
    }
}

impl Drop for Fence {
    fn drop(&mut self) {
        // SAFETY: the context is current, and this is the name's only owner.
        self.context.run(|api| unsafe { api.delete_sync(self.name) });
    }
}
