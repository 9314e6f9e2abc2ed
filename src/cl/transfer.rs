//! Moving data between the host, buffers and images.

use std::ops::Range;
use std::ptr::null;

use bytemuck::Pod;
use cl3::command_queue as api;
use cl3::ext::CL_TRUE;

use super::{Buffer, Event, Image, Queue};
use crate::Result;
use crate::error::{Named, require};

const ORIGIN: [usize; 3] = [0; 3];

/// Fails unless `bytes` is the size of all of `image`.
fn check_size(image: &Image, bytes: usize) -> Result<()> {
    let ([width, height], format) = (image.size(), image.format());
    let needed = format.bytes(image.size());
    require!(bytes == needed, "a {width}x{height} {format} image has {needed} bytes, not {bytes}");
    Ok(())
}

#[rustfmt::skip] // One call to a line, however many arguments C gives it.
impl Queue {
    /// Copies the start of `buffer` into `data`, and waits.
    pub fn read<T: Pod>(&self, buffer: &Buffer, data: &mut [T]) -> Result<Event> {
        let (size, target) = (size_of_val(data), data.as_mut_ptr().cast());
        // SAFETY: the call blocks, so it writes `size` bytes only while `data` is borrowed.
        unsafe {
            self.enqueue("download", &[&buffer.memory], |queue| {
                api::enqueue_read_buffer(queue, buffer.as_raw(), CL_TRUE, 0, size, target, 0, null())
                    .named("clEnqueueReadBuffer")
            })
        }
    }

    /// Copies `data` into the start of `buffer`, and waits.
    pub fn write<T: Pod>(&self, buffer: &Buffer, data: &[T]) -> Result<Event> {
        let (size, source) = (size_of_val(data), data.as_ptr().cast());
        // SAFETY: the call blocks, so it reads `data` only while it is borrowed.
        unsafe {
            self.enqueue("upload", &[&buffer.memory], |queue| {
                api::enqueue_write_buffer(queue, buffer.as_raw(), CL_TRUE, 0, size, source, 0, null())
                    .named("clEnqueueWriteBuffer")
            })
        }
    }

    /// Copies all of an `image` of four bytes a pixel into `pixels`, and waits.
    pub fn read_image(&self, image: &Image, pixels: &mut [[u8; 4]]) -> Result<Event> {
        self.read_pixels(image, pixels)
    }

    /// Copies all of an `image` of any format into `pixels`, and waits.
    pub fn read_pixels<T: Pod>(&self, image: &Image, pixels: &mut [T]) -> Result<Event> {
        check_size(image, size_of_val(pixels))?;
        let (region, target) = (image.region(), pixels.as_mut_ptr().cast());
        // SAFETY: the call blocks, and `pixels` has just been shown to hold the whole image.
        unsafe {
            self.enqueue("download", &[&image.memory], |queue| {
                api::enqueue_read_image(queue, image.as_raw(), CL_TRUE, ORIGIN.as_ptr(), region.as_ptr(), 0, 0, target, 0, null())
                    .named("clEnqueueReadImage")
            })
        }
    }

    /// Replaces all of `image` with `pixels`, and waits.
    pub fn write_pixels<T: Pod>(&self, image: &Image, pixels: &[T]) -> Result<Event> {
        check_size(image, size_of_val(pixels))?;
        let (region, source) = (image.region(), pixels.as_ptr().cast_mut().cast());
        // SAFETY: the call blocks and only reads `pixels`, which holds the whole image.
        unsafe {
            self.enqueue("upload", &[&image.memory], |queue| {
                api::enqueue_write_image(queue, image.as_raw(), CL_TRUE, ORIGIN.as_ptr(), region.as_ptr(), 0, 0, source, 0, null())
                    .named("clEnqueueWriteImage")
            })
        }
    }

    /// Starts setting every byte of `buffer` to zero.
    pub fn clear(&self, buffer: &Buffer) -> Result<Event> {
        let zeros = [0_u8; 4];
        let pattern = if buffer.size().is_multiple_of(zeros.len()) { zeros.len() } else { 1 };
        // SAFETY: the driver copies the pattern during the call, and checks the range.
        unsafe {
            self.enqueue("clear", &[&buffer.memory], |queue| {
                api::enqueue_fill_buffer(queue, buffer.as_raw(), zeros.as_ptr().cast(), pattern, 0, buffer.size(), 0, null())
                    .named("clEnqueueFillBuffer")
            })
        }
    }

    /// Starts setting every channel of every pixel of `image` to zero.
    pub fn clear_image(&self, image: &Image) -> Result<Event> {
        let (zeros, region) = ([0_u32; 4], image.region());
        // SAFETY: the driver copies the colour during the call, and checks the range.
        unsafe {
            self.enqueue("clear", &[&image.memory], |queue| {
                api::enqueue_fill_image(queue, image.as_raw(), zeros.as_ptr().cast(), ORIGIN.as_ptr(), region.as_ptr(), 0, null())
                    .named("clEnqueueFillImage")
            })
        }
    }

    /// Starts copying the bytes `range` of `from` into `to`, at byte `offset`, on the device.
    pub fn copy(&self, from: &Buffer, range: Range<usize>, to: &Buffer, offset: usize) -> Result<Event> {
        // SAFETY: no host memory is named, and the driver checks the ranges.
        unsafe {
            self.enqueue("copy", &[&from.memory, &to.memory], |queue| {
                api::enqueue_copy_buffer(queue, from.as_raw(), to.as_raw(), range.start, offset, range.len(), 0, null())
                    .named("clEnqueueCopyBuffer")
            })
        }
    }

    /// Starts copying all of `image` into the start of `buffer`, on the device.
    pub fn copy_to_buffer(&self, image: &Image, buffer: &Buffer) -> Result<Event> {
        let region = image.region();
        // SAFETY: no host memory is named, and the driver checks the ranges.
        unsafe {
            self.enqueue("copy", &[&image.memory, &buffer.memory], |queue| {
                api::enqueue_copy_image_to_buffer(queue, image.as_raw(), buffer.as_raw(), ORIGIN.as_ptr(), region.as_ptr(), 0, 0, null())
                    .named("clEnqueueCopyImageToBuffer")
            })
        }
    }

    /// Starts filling all of `image` from the start of `buffer`, on the device.
    pub fn copy_to_image(&self, buffer: &Buffer, image: &Image) -> Result<Event> {
        let region = image.region();
        // SAFETY: no host memory is named, and the driver checks the ranges.
        unsafe {
            self.enqueue("copy", &[&buffer.memory, &image.memory], |queue| {
                api::enqueue_copy_buffer_to_image(queue, buffer.as_raw(), image.as_raw(), 0, ORIGIN.as_ptr(), region.as_ptr(), 0, null())
                    .named("clEnqueueCopyBufferToImage")
            })
        }
    }
}
