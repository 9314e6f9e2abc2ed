//! Downloads that do not block.

use std::ptr::null;

use cl3::command_queue as api;
use cl3::ext::CL_FALSE;

use super::{Buffer, Event, Image, Queue};
use crate::error::Named;
use crate::{Result, timeline};

/// The image or the buffer that a download reads. It always reads the whole of it.
#[derive(Clone, Copy)]
pub(crate) enum Source<'a> {
    Image(&'a Image),
    Buffer(&'a Buffer),
}

impl Source<'_> {
    pub fn bytes(self) -> usize {
        match self {
            Self::Image(image) => image.format().bytes(image.size()),
            Self::Buffer(buffer) => buffer.size(),
        }
    }

    /// Copies it into `bytes` on `queue`, and waits.
    pub fn read(self, queue: &Queue, bytes: &mut [u8]) -> Result<Event> {
        match self {
            Self::Image(image) => queue.read_pixels(image, bytes),
            Self::Buffer(buffer) => queue.read(buffer, bytes),
        }
    }
}

/// A copy to the host that may still be running. Dropping it waits for its end.
pub(crate) struct Download(Event);

impl Download {
    /// Starts copying `source` to `target` on the queue `transfers`, once the queue `kernels` has done
    /// all that it holds now. With two different queues, later kernels run beside the copy.
    ///
    /// # Safety
    /// `target` has room for all of `source`, and nothing else uses it until the result is dropped.
    #[rustfmt::skip] // One call to a line, however many arguments C gives it.
    pub unsafe fn start(kernels: &Queue, transfers: &Queue, source: Source, target: *mut u8) -> Result<Self> {
        let painted = if kernels.as_raw() == transfers.as_raw() { None } else { Some(kernels.marker()?) };
        let earlier = painted.as_ref().map(Event::as_raw);
        let (count, list) = match &earlier {
            Some(event) => (1, std::ptr::from_ref(event)),
            None => (0, null()),
        };
        let (origin, target) = ([0; 3], target.cast());
        // SAFETY: the caller vouches for `target`, and the driver reads the lists during the call.
        let event = unsafe {
            transfers.enqueue("download", &[], |queue| match source {
                Source::Image(image) => {
                    api::enqueue_read_image(queue, image.as_raw(), CL_FALSE, origin.as_ptr(), image.region().as_ptr(), 0, 0, target, count, list)
                        .named("clEnqueueReadImage")
                }
                Source::Buffer(buffer) => {
                    api::enqueue_read_buffer(queue, buffer.as_raw(), CL_FALSE, 0, buffer.size(), target, count, list)
                        .named("clEnqueueReadBuffer")
                }
            })
        };
        let download = Self(event?);
        transfers.flush()?;
        Ok(download)
    }

    /// Waits for the end of the copy.
    pub fn wait(self) -> Result<()> {
        timeline::host("download", || self.0.wait())
    }
}

impl Drop for Download {
    fn drop(&mut self) {
        if let Err(error) = self.0.wait() {
            log::debug!("a download has failed: {error}");
        }
    }
}

impl Queue {
    /// An event that ends when all that is in the queue now has ended. Other queues can wait for it.
    fn marker(&self) -> Result<Event> {
        // SAFETY: the call has no list to read, and returns a new event.
        let event = unsafe {
            self.enqueue("marker", &[], |queue| {
                api::enqueue_marker_with_wait_list(queue, 0, null()).named("clEnqueueMarkerWithWaitList")
            })
        }?;
        self.flush()?;
        Ok(event)
    }
}
