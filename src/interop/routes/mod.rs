//! How each path brings a picture from a kernel to OpenGL, and back. There is one file for each.

mod in_place;
mod mapped;
mod readback;
mod readback_pbo;
mod shared;
mod shared_pbo;
mod staging;

pub(super) use in_place::InPlace;
pub(super) use staging::Staging;

use super::shared::Ownership;
use super::{Link, Path, Target};
use crate::{Result, cl, gl};

/// Starts the caller's kernels on a target.
pub(super) type Work<'a> = &'a mut dyn FnMut(Target);

/// What the caller's kernels can write.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wants {
    Image,
    Either,
}

/// The objects of one path, for pictures of one size and format.
pub(super) trait Transport {
    /// What OpenCL must acquire before [`Self::start`] and release before [`Self::finish`], if anything.
    fn shared(&self) -> Option<&Ownership> {
        None
    }

    /// Has `work` launch its kernels, and starts any download on the queue `transfers`. It waits for
    /// neither. Returns the bytes that the frame copies to and from the host.
    fn start(&mut self, wants: Wants, transfers: &cl::Queue, work: Work) -> Result<usize>;

    /// Waits for what [`Self::start`] began, and brings the picture to OpenGL.
    fn finish(&mut self) -> Result<()>;

    /// Brings the texture to an image for `work` to read. Returns the bytes copied to and from the host.
    fn inspect(&mut self, work: Work) -> Result<usize>;

    fn texture(&mut self) -> Result<&gl::Texture>;

    fn draw_part(&self, corner: [f32; 2], extent: [f32; 2]);
}

/// Makes one whole frame, all on the link's `queue`. Returns the bytes copied to and from the host.
pub(super) fn paint(
    transport: &mut dyn Transport,
    wants: Wants,
    queue: &cl::Queue,
    work: Work,
) -> Result<usize> {
    if let Some(shared) = transport.shared() {
        shared.take()?;
    }
    let started = transport.start(wants, queue, work);
    if let Some(shared) = transport.shared() {
        shared.give_back()?;
    }
    let bytes = started?;
    transport.finish()?;
    Ok(bytes)
}

pub(super) fn open(
    link: &Link,
    path: Path,
    size: [u32; 2],
    format: gl::Format,
) -> Result<Box<dyn Transport>> {
    link.check(path)?;
    let texture = || gl::Texture::new(link.gl(), size, format);
    Ok(match path {
        Path::Mapped => Box::new(mapped::Mapped::new(link, size, format)?),
        Path::Interop | Path::External => Box::new(link.sharing(path)?.texture(size, format)?),
        Path::SharedPbo => Box::new(shared_pbo::SharedPbo::new(link, texture()?)?),
        Path::ReadbackPbo => Box::new(readback_pbo::ReadbackPbo::new(link, texture()?)?),
        Path::Readback => Box::new(readback::Readback::new(link, texture()?)?),
    })
}

/// The object in `slot`, which is made now if it is not there yet.
fn or_make<T>(slot: &mut Option<T>, make: impl FnOnce() -> Result<T>) -> Result<&mut T> {
    match slot {
        Some(object) => Ok(object),
        None => Ok(slot.insert(make()?)),
    }
}

/// An unshared image whose contents `queue` copies to and from OpenGL.
fn image_for(queue: &cl::Queue, size: [u32; 2], format: gl::Format) -> Result<cl::Image> {
    let mut image = cl::Image::with_format(queue.context(), size, format)?;
    image.memory.acquired_by = Some(queue.clone());
    Ok(image)
}

/// Like [`image_for`], with the size and format of `texture`.
fn image_like(queue: &cl::Queue, texture: &gl::Texture) -> Result<cl::Image> {
    image_for(queue, texture.size(), texture.format())
}

/// An unshared buffer whose contents `queue` copies to OpenGL.
pub(super) fn buffer_for(queue: &cl::Queue, size: usize) -> Result<cl::Buffer> {
    let mut buffer = cl::Buffer::new(queue.context(), size)?;
    buffer.memory.acquired_by = Some(queue.clone());
    Ok(buffer)
}
