//! A mapped OpenGL buffer that OpenCL uses in place, with `CL_MEM_USE_HOST_PTR`.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::ptr::NonNull;

use cl3::ext::CL_MEM_USE_HOST_PTR;

use crate::interop::Link;
use crate::{Error, Result, cl, gl};

/// Intel's GPUs work in place only on whole pages.
const PAGE: usize = 4096;

/// The OpenCL object over the memory. There is only ever one, because two over the same memory are undefined.
enum Face {
    Buffer(cl::Buffer),
    Image(cl::Image),
}

/// Host memory that OpenGL draws from, and that is lent to OpenCL for each frame's kernels.
///
/// A loan starts with an unmap and ends with a map, because OpenCL's specification lets others use the
/// memory only while it is mapped. With a driver that works in place, neither call copies anything.
pub struct InPlace {
    // Fields drop in this order.
    face: Option<Face>,
    /// What OpenCL's map returned, while it is mapped.
    mapped: Option<*mut c_void>,
    /// The event of that map, until the host has waited for it.
    returning: Option<cl::Event>,
    queue: cl::Queue,
    start: NonNull<u8>,
    pub buffer: gl::Buffer,
}

impl InPlace {
    /// The error's text for a driver that accepts the memory but works on a copy of it.
    pub const COPIED: &str = "the device has memory of its own, so the buffer would be copied";

    /// Fails if the driver would keep a copy of its own.
    pub fn new(link: &Link, size: usize) -> Result<Self> {
        let mut buffer =
            gl::Buffer::streaming(link.gl(), size.checked_next_multiple_of(PAGE).unwrap_or(size))?;
        let start =
            buffer.mapping.ok_or_else(|| Error::Sharing("OpenGL cannot keep a buffer mapped".into()))?;
        buffer.truncate(size);
        let mut memory =
            Self { face: None, mapped: None, returning: None, queue: link.queue().clone(), start, buffer };
        memory.check_in_place(|queue, buffer| queue.clear(buffer))?;
        Ok(memory)
    }

    /// Fails if the driver works on a copy of the memory. `write` must set the buffer's last byte to
    /// anything but 0x5a.
    pub fn check_in_place(
        &mut self,
        write: impl FnOnce(&cl::Queue, &cl::Buffer) -> Result<cl::Event>,
    ) -> Result<()> {
        self.become_buffer()?;
        let arrived = self.arrives(|queue, face| match face {
            Face::Buffer(buffer) => write(queue, buffer).map(drop),
            Face::Image(_) => Ok(()),
        })?;
        if arrived { Ok(()) } else { Err(Error::Sharing(Self::COPIED.into())) }
    }

    /// Marks the memory's last byte, and returns whether `write` has replaced the mark before OpenCL maps the
    /// memory again. That happens only if the driver works in place.
    fn arrives(&mut self, write: impl FnOnce(&cl::Queue, &Face) -> Result<()>) -> Result<bool> {
        const MARK: u8 = 0x5a;
        self.buffer.wait_until_idle()?;
        // SAFETY: the byte is within the mapping, and both APIs are idle when it is used.
        unsafe {
            let (last, queue) = (self.start.add(self.buffer.size() - 1), self.queue.clone());
            last.write_volatile(MARK);
            let arrived = self.lend(|face| {
                write(&queue, face)?;
                queue.finish()?;
                Ok(last.read_volatile() != MARK)
            })?;
            self.take_back()?;
            arrived
        }
    }

    /// Gives the memory to OpenCL as a buffer while `work` starts kernels. Call [`Self::take_back`] next.
    pub fn lend_buffer<T>(&mut self, work: impl FnOnce(&cl::Buffer) -> T) -> Result<T> {
        self.become_buffer()?;
        self.lend(|face| if let Face::Buffer(buffer) = face { Some(work(buffer)) } else { None })?
            .ok_or_else(wrong_face)
    }

    /// Like [`Self::lend_buffer`], as an image. [`Self::become_image`] must have returned true.
    pub fn lend_image<T>(&mut self, work: impl FnOnce(&cl::Image) -> T) -> Result<T> {
        self.lend(|face| if let Face::Image(image) = face { Some(work(image)) } else { None })?
            .ok_or_else(wrong_face)
    }

    fn become_buffer(&mut self) -> Result<()> {
        if !matches!(self.face, Some(Face::Buffer(_))) {
            self.forget_face()?;
            let (size, start) = (self.buffer.size().next_multiple_of(64), self.start.as_ptr().cast());
            // SAFETY: the mapping has whole pages, and `drop` is done with the face before it goes.
            let mut buffer =
                unsafe { cl::Buffer::create(self.queue.context(), CL_MEM_USE_HOST_PTR, size, start) }?;
            buffer.memory.acquired_by = Some(self.queue.clone());
            self.face = Some(Face::Buffer(buffer));
            self.map()?;
            self.take_back()?;
        }
        Ok(())
    }

    /// Makes the memory an image, with undefined contents unless it was one. Returns whether the
    /// driver uses that in place, which most GPUs do not: they keep images in tiles.
    pub fn become_image(&mut self, size: [u32; 2], format: gl::Format) -> Result<bool> {
        if matches!(self.face, Some(Face::Image(_))) {
            return Ok(true);
        }
        crate::error::require!(format.bytes(size) == self.buffer.size(), "the image does not fit the buffer");
        self.forget_face()?;
        // SAFETY: the mapping has the image's size, and `drop` is done with the face before it goes.
        let image = unsafe {
            cl::Image::create(
                self.queue.context(),
                CL_MEM_USE_HOST_PTR,
                size,
                format,
                self.start.as_ptr().cast(),
            )
        };
        let Ok(mut image) = image else { return Ok(false) };
        image.memory.acquired_by = Some(self.queue.clone());
        self.face = Some(Face::Image(image));
        self.map()?;
        self.take_back()?;
        let in_place = self.arrives(|queue, face| match face {
            Face::Image(image) => queue.clear_image(image).map(drop),
            Face::Buffer(_) => Ok(()),
        })?;
        if !in_place {
            self.forget_face()?;
        }
        Ok(in_place)
    }

    fn lend<T>(&mut self, work: impl FnOnce(&Face) -> T) -> Result<T> {
        self.buffer.wait_until_idle()?;
        self.unmap()?;
        let result = work(self.face.as_ref().ok_or_else(wrong_face)?);
        crate::timeline::labelled("release", || self.map())?;
        Ok(result)
    }

    /// Waits for the kernels that the memory was last lent to, after which OpenGL may use the memory.
    pub fn take_back(&mut self) -> Result<()> {
        self.returning.take().map_or(Ok(()), |map| crate::timeline::host("release", || map.wait()))
    }

    fn map(&mut self) -> Result<()> {
        let (start, event) = match self.face.as_ref().ok_or_else(wrong_face)? {
            Face::Buffer(buffer) => self.queue.start_map(buffer)?,
            Face::Image(image) => self.queue.start_map_image(image)?,
        };
        (self.mapped, self.returning) = (Some(start), Some(event));
        Ok(())
    }

    fn unmap(&mut self) -> Result<()> {
        let (Some(face), Some(start)) = (&self.face, self.mapped.take()) else { return Ok(()) };
        let memory = match face {
            Face::Buffer(buffer) => &buffer.memory,
            Face::Image(image) => &image.memory,
        };
        // SAFETY: `start` is this face's one mapping, and no slice of it is alive.
        crate::timeline::labelled("acquire", || unsafe { self.queue.unmap(memory, start) })
    }

    /// Releases OpenCL's object once it has no work left.
    pub fn forget_face(&mut self) -> Result<()> {
        let finished = self.unmap().and(self.queue.finish());
        self.face = None;
        finished
    }
}

fn wrong_face() -> Error {
    Error::Sharing("the mapped memory is not ready for this kind of kernel".into())
}

impl Drop for InPlace {
    fn drop(&mut self) {
        if let Err(error) = self.forget_face() {
            log::debug!("cannot finish with mapped memory: {error}");
        }
    }
}
