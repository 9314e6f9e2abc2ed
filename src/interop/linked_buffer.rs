//! A buffer that kernels fill, whatever the path.

use super::routes::{InPlace, Staging, buffer_for};
use super::{Link, Path, SharedBuffer};
use crate::{Error, Result, cl, gl};

enum Storage {
    Shared(SharedBuffer),
    Mapped(InPlace),
    /// The download goes straight into OpenGL's buffer.
    Staged(cl::Buffer, Staging),
    /// The download goes to the host, and is uploaded from there.
    Copied(cl::Buffer, cl::Pinned, gl::Buffer),
}

/// A buffer that kernels write and OpenGL reads, such as vertices, from [`Link::buffer`].
///
/// It keeps what kernels last wrote. A launch on another queue than the link's is waited for.
pub struct LinkedBuffer {
    storage: Storage,
    path: Path,
    queue: cl::Queue,
}

impl LinkedBuffer {
    pub(super) fn new(link: &Link, path: Path, size: usize) -> Result<Self> {
        let queue = link.queue();
        let own = || buffer_for(queue, size);
        let storage = match path {
            Path::Mapped => {
                link.check(path)?;
                Storage::Mapped(InPlace::new(link, size)?)
            }
            Path::Interop | Path::External | Path::SharedPbo => {
                Storage::Shared(link.sharing(path)?.buffer(size)?)
            }
            Path::ReadbackPbo => Storage::Staged(own()?, Staging::new(link, size)?),
            Path::Readback => {
                Storage::Copied(own()?, cl::Pinned::new(queue, size)?, gl::Buffer::new(link.gl(), size)?)
            }
        };
        Ok(Self { storage, path, queue: queue.clone() })
    }

    /// The path in use.
    pub fn path(&self) -> Path {
        self.path
    }

    /// The bytes that each [`Self::write`] and draw copy to and from the host's memory.
    pub fn host_bytes(&self) -> u64 {
        if self.path.copies_through_host() { 2 * self.gl().size() as u64 } else { 0 }
    }

    /// Has `launch` start the kernels that write the buffer, and brings the result to OpenGL.
    pub fn write<T, E: From<Error>>(
        &mut self,
        launch: impl FnOnce(&cl::Buffer) -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        let queue = &self.queue;
        Ok(match &mut self.storage {
            Storage::Shared(shared) => {
                let buffer = shared.acquire()?;
                let value = launch(&buffer)?;
                buffer.release()?;
                value
            }
            Storage::Mapped(memory) => {
                let value = memory.lend_buffer(launch)?;
                memory.take_back()?;
                value?
            }
            Storage::Staged(buffer, staging) => {
                let value = launch(buffer)?;
                staging.start_fill(queue, cl::Source::Buffer(buffer))?;
                staging.finish_fill(cl::Source::Buffer(buffer))?;
                value
            }
            Storage::Copied(buffer, host, target) => {
                let value = launch(buffer)?;
                queue.read::<u8>(buffer, host.contents())?;
                target.upload(host.contents())?;
                value
            }
        })
    }

    /// The OpenGL buffer, for drawing.
    pub fn gl(&self) -> &gl::Buffer {
        match &self.storage {
            Storage::Shared(shared) => shared.gl(),
            Storage::Mapped(memory) => &memory.buffer,
            Storage::Staged(_, staging) => &staging.buffer,
            Storage::Copied(.., buffer) => buffer,
        }
    }
}
