//! Frames in flight: several pictures, so that kernels fill one while OpenGL draws another.

use std::collections::VecDeque;

use super::linked_texture::on_image;
use super::routes::{self, Transport, Wants};
use super::shared::Ownership;
use super::{Link, Path, Sharing, Target};
use crate::error::require;
use crate::{Error, Result, cl, gl};

/// One of a ring's pictures.
struct Slot {
    transport: Box<dyn Transport>,
    /// Marks the end of OpenGL's last use of the picture.
    drawn: gl::Fence,
    /// The release that gives the picture to OpenGL, on a path that shares.
    released: Option<cl::Event>,
}

/// A queue of pictures that kernels write and OpenGL draws, from [`Link::ring`].
///
/// A [`LinkedTexture`](super::LinkedTexture) waits for each frame before it starts the next. A ring's
/// [`paint`](Self::paint) only starts a frame, and its [`take`](Self::take) waits for the oldest. So this
/// loop draws each frame while the next ones are being computed and copied:
///
/// ```no_run
/// # use cardioid::{cl, gl, interop::Link};
/// # fn run(link: &Link, paint: &cl::Kernel) -> cardioid::Result<()> {
/// let mut ring = link.ring([1920, 1080], gl::Format::Rgba8, 2)?;
/// loop {
///     while !ring.is_full() {
///         ring.paint(|image| link.queue().launch(paint, &[image], image.size(), None))?;
///     }
///     ring.take()?.draw();
///     link.gl().swap()?;
/// }
/// # }
/// ```
///
/// To work in batches, take every frame before you paint again. The GPU then changes between the two APIs
/// once for each batch, and the batch has one acquire and one release.
///
/// Frames come out whole and in the order that they were painted. Each extra frame in flight adds one frame
/// of delay between input and screen. Write every pixel in every frame, and launch on the link's own queue.
/// A ring stays on its path: if a call fails, make another ring.
pub struct Ring {
    /// The frames that have been painted and not yet taken, oldest first.
    painted: VecDeque<Slot>,
    /// The other pictures, with the one that was taken last at the back.
    free: VecDeque<Slot>,
    /// How many frames have been taken.
    taken: u64,
    /// Whether the frame that was taken last has yet to get its fence.
    is_unfenced: bool,
    /// Downloads have a queue of their own, so that they run beside the next frame's kernels.
    transfers: cl::Queue,
    sharing: Option<Sharing>,
    path: Path,
    size: [u32; 2],
    format: gl::Format,
    host_bytes: usize,
    link: Link,
}

impl Ring {
    /// The most frames that a ring can have in flight.
    pub const MOST_FRAMES: usize = 16;

    pub(super) fn new(
        link: &Link,
        path: Path,
        size: [u32; 2],
        format: gl::Format,
        frames: usize,
    ) -> Result<Self> {
        let most = Self::MOST_FRAMES;
        require!((1..=most).contains(&frames), "a ring has from 1 to {most} frames, not {frames}");
        let mut free = VecDeque::new();
        for _ in 0..frames {
            let transport = routes::open(link, path, size, format)?;
            free.push_back(Slot { transport, drawn: gl::Fence::new(link.gl())?, released: None });
        }
        Ok(Self {
            painted: VecDeque::new(),
            free,
            taken: 0,
            is_unfenced: false,
            transfers: cl::Queue::new(link.context())?,
            sharing: link.sharing(path).ok().cloned(),
            path,
            size,
            format,
            host_bytes: 0,
            link: link.clone(),
        })
    }

    /// The path in use.
    pub fn path(&self) -> Path {
        self.path
    }

    /// Width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// The bytes that the last frame copies to and from the host's memory.
    pub fn host_bytes(&self) -> u64 {
        self.host_bytes as u64
    }

    /// Whether a frame must be taken before another can be painted.
    pub fn is_full(&self) -> bool {
        self.free.is_empty()
    }

    /// Whether there is no frame to take.
    pub fn is_empty(&self) -> bool {
        self.painted.is_empty()
    }

    /// Changes the size and format of the ring's pictures, which empties the ring. The frames that were in it
    /// are never shown, and their numbers are skipped. Nothing changes if the ring has this size and format
    /// already, or if the call fails.
    pub fn reshape(&mut self, size: [u32; 2], format: gl::Format) -> Result<()> {
        if (size, format) != (self.size, self.format) {
            let mut new =
                Self::new(&self.link, self.path, size, format, self.painted.len() + self.free.len())?;
            new.taken = self.taken + self.painted.len() as u64;
            *self = new;
        }
        Ok(())
    }

    /// Has `launch` start the kernels that write the next frame, and does not wait for them. It waits only
    /// until OpenGL has drawn the frame whose place this one takes. If `launch` fails, no frame is added.
    pub fn paint<T, E: From<Error>>(
        &mut self,
        launch: impl FnMut(&cl::Image) -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        self.add(Wants::Image, on_image(launch))
    }

    /// Like [`Self::paint`], for a caller with one kernel for an image and another for a buffer.
    pub fn paint_either<T, E: From<Error>>(
        &mut self,
        launch: impl FnMut(Target) -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        self.add(Wants::Either, launch)
    }

    fn add<T, E: From<Error>>(
        &mut self,
        wants: Wants,
        mut launch: impl FnMut(Target) -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        self.reclaim()?;
        let mut outcome = None;
        let mut work = |target: Target| outcome = Some(launch(target));
        self.host_bytes = self.free[0].transport.start(wants, &self.transfers, &mut work)?;
        let value = outcome.ok_or_else(|| Error::Sharing("no kernel ran".into()))??;
        self.link.queue().flush()?;
        if let Some(slot) = self.free.pop_front() {
            self.painted.push_back(slot);
        }
        Ok(value)
    }

    /// Gets the first free picture ready for OpenCL. An acquire has a fixed cost, so on a path that shares,
    /// this acquires every free picture at once.
    fn reclaim(&mut self) -> Result<()> {
        require!(!self.is_full(), "the ring is full: take a frame before you paint another");
        self.fence_last_frame()?;
        let first = &self.free[0];
        let Some((sharing, shared)) = self.sharing.as_ref().zip(first.transport.shared()) else {
            return first.drawn.wait();
        };
        if shared.is_acquired() {
            return Ok(());
        }
        for slot in &self.free {
            slot.drawn.wait()?;
        }
        let all: Vec<&Ownership> = self.free.iter().filter_map(|slot| slot.transport.shared()).collect();
        Ownership::acquire_idle(sharing, &all)
    }

    /// Waits for the oldest frame, and lends it to OpenGL until the result is dropped.
    pub fn take(&mut self) -> Result<Frame<'_>> {
        require!(!self.is_empty(), "the ring is empty: paint a frame before you take one");
        self.fence_last_frame()?;
        self.release_painted()?;
        let oldest = &mut self.painted[0];
        if let Some((sharing, release)) = self.sharing.as_ref().zip(oldest.released.as_ref()) {
            sharing.await_release(release)?;
        }
        oldest.released = None;
        oldest.transport.finish()?;
        if let Some(slot) = self.painted.pop_front() {
            self.free.push_back(slot);
        }
        self.taken += 1;
        self.is_unfenced = true;
        Ok(Frame(self))
    }

    /// Starts one release for all the frames that have been painted since the last release.
    fn release_painted(&mut self) -> Result<()> {
        let Some(sharing) = &self.sharing else { return Ok(()) };
        let all: Vec<&Ownership> = self.painted.iter().filter_map(|slot| slot.transport.shared()).collect();
        if let Some(release) = Ownership::start_release(sharing, &all)? {
            for slot in &mut self.painted {
                slot.released.get_or_insert_with(|| release.clone());
            }
        }
        sharing.queue().flush()
    }

    /// Marks the end of OpenGL's use of the frame that was taken last.
    fn fence_last_frame(&mut self) -> Result<()> {
        if self.is_unfenced
            && let Some(slot) = self.free.back_mut()
        {
            slot.drawn = gl::Fence::new(self.link.gl())?;
        }
        self.is_unfenced = false;
        Ok(())
    }
}

/// A finished frame, from [`Ring::take`]. Give all the OpenGL commands that use it before you drop it.
pub struct Frame<'a>(&'a mut Ring);

impl Frame<'_> {
    /// How many frames were painted before this one.
    pub fn number(&self) -> u64 {
        self.0.taken - 1
    }

    /// Draws it over the whole viewport.
    pub fn draw(&self) {
        self.draw_part([0.0, 0.0], [1.0, 1.0]);
    }

    /// Draws a part of it, as [`gl::Texture::draw_part`] does.
    pub fn draw_part(&self, corner: [f32; 2], extent: [f32; 2]) {
        self.0.free[self.0.free.len() - 1].transport.draw_part(corner, extent);
    }

    /// Its texture, for drawing code of your own. On [`Path::Mapped`] this makes a copy.
    pub fn gl(&mut self) -> Result<&gl::Texture> {
        let last = self.0.free.len() - 1;
        self.0.free[last].transport.texture()
    }
}

impl Drop for Frame<'_> {
    fn drop(&mut self) {
        // The ring's next call tries again, and returns the error.
        if let Err(error) = self.0.fence_last_frame() {
            log::debug!("cannot put a fence after a frame: {error}");
        }
    }
}
