//! Command queues: launching kernels and moving data.

use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;

use bytemuck::Pod;
use cl3::command_queue as api;
use cl3::ext::{CL_QUEUE_PROFILING_ENABLE, CL_TRUE};

use super::memory::sealed::Token;
use super::{Arg, Buffer, Context, Event, Handle, Image, Kernel};
use crate::Result;
use crate::error::{Named, require};

/// An in-order command queue. Clones refer to the same queue.
#[derive(Clone)]
pub struct Queue {
    handle: Arc<Handle>,
    context: Context,
}

impl Queue {
    /// A queue on the context's device, with profiling on.
    pub fn new(context: &Context) -> Result<Self> {
        // SAFETY: the device belongs to the context, and the new queue's one reference is ours.
        let handle = unsafe {
            let raw =
                api::create_command_queue(context.raw(), context.device().raw(), CL_QUEUE_PROFILING_ENABLE);
            Handle::new(raw.named("clCreateCommandQueue")?, api::release_command_queue)
        };
        Ok(Self { handle: Arc::new(handle), context: context.clone() })
    }

    /// The queue's context.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// Starts `kernel` on a grid of `items` work items.
    ///
    /// With a `group` size the grid is rounded up to whole groups, so the kernel must check its
    /// bounds. With `None` the grid is exact and the driver picks the groups.
    ///
    /// Every launch takes all of its arguments, so a kernel cannot keep a shared object past the
    /// guard that lent it.
    pub fn launch(
        &self,
        kernel: &Kernel,
        args: &[&dyn Arg],
        items: [u32; 2],
        group: Option<[u32; 2]>,
    ) -> Result<Event> {
        let Kernel { name, arity, .. } = kernel;
        require!(args.len() == *arity, "kernel `{name}` takes {arity} arguments, not {}", args.len());
        let local = group.unwrap_or([1, 1]).map(|n| n as usize);
        require!(
            !local.contains(&0) && !items.contains(&0),
            "kernel `{name}` was given an empty grid or group"
        );
        for (index, arg) in args.iter().enumerate() {
            let bytes = arg.encode(Token);
            // SAFETY: the driver copies `bytes` during the call, and `Kernel` is not `Sync`.
            unsafe {
                cl3::kernel::set_kernel_arg(
                    kernel.handle.raw(),
                    index as u32,
                    bytes.len(),
                    bytes.as_ptr().cast(),
                )
            }
            .named("clSetKernelArg")?;
        }
        let global = [0, 1].map(|axis| (items[axis] as usize).next_multiple_of(local[axis]));
        let local = group.map_or(ptr::null(), |_| local.as_ptr());
        // SAFETY: both arrays have the two dimensions named, and outlive the call.
        unsafe {
            Event::of(name, || {
                api::enqueue_nd_range_kernel(
                    self.raw(),
                    kernel.handle.raw(),
                    2,
                    ptr::null(),
                    global.as_ptr(),
                    local,
                    0,
                    ptr::null(),
                )
                .named("clEnqueueNDRangeKernel")
            })
        }
    }

    /// Copies the start of `buffer` into `data`, and waits.
    pub fn read<T: Pod>(&self, buffer: &Buffer, data: &mut [T]) -> Result<Event> {
        self.read_as("download", buffer, data)
    }

    /// [`Self::read`], under another name on the timeline.
    pub(crate) fn read_as<T: Pod>(&self, name: &str, buffer: &Buffer, data: &mut [T]) -> Result<Event> {
        let (size, target) = (size_of_val(data), data.as_mut_ptr().cast());
        // SAFETY: the call blocks, so it writes `size` bytes only while `data` is borrowed.
        unsafe {
            Event::of(name, || {
                api::enqueue_read_buffer(self.raw(), buffer.raw(), CL_TRUE, 0, size, target, 0, ptr::null())
                    .named("clEnqueueReadBuffer")
            })
        }
    }

    /// Copies `data` into the start of `buffer`, and waits.
    pub fn write<T: Pod>(&self, buffer: &Buffer, data: &[T]) -> Result<Event> {
        // SAFETY: the call blocks, so it reads `data` only while it is borrowed.
        unsafe {
            Event::of("write", || {
                api::enqueue_write_buffer(
                    self.raw(),
                    buffer.raw(),
                    CL_TRUE,
                    0,
                    size_of_val(data),
                    data.as_ptr().cast(),
                    0,
                    ptr::null(),
                )
                .named("clEnqueueWriteBuffer")
            })
        }
    }

    /// Copies all of `image` into `pixels`, and waits.
    pub fn read_image(&self, image: &Image, pixels: &mut [[u8; 4]]) -> Result<Event> {
        let region = region(image);
        require!(
            pixels.len() == region[0] * region[1],
            "{} pixels cannot hold an image of {:?}",
            pixels.len(),
            image.size()
        );
        let target = pixels.as_mut_ptr().cast();
        // SAFETY: the call blocks, and `pixels` has just been shown to hold the whole image.
        unsafe {
            Event::of("download", || {
                api::enqueue_read_image(
                    self.raw(),
                    image.raw(),
                    CL_TRUE,
                    [0; 3].as_ptr(),
                    region.as_ptr(),
                    0,
                    0,
                    target,
                    0,
                    ptr::null(),
                )
                .named("clEnqueueReadImage")
            })
        }
    }

    /// Starts setting every byte of `buffer` to zero.
    pub(crate) fn clear(&self, buffer: &Buffer) -> Result<Event> {
        let zero: u32 = 0;
        // SAFETY: the driver copies the pattern during the call, and checks the range.
        unsafe {
            Event::of("clear", || {
                api::enqueue_fill_buffer(
                    self.raw(),
                    buffer.raw(),
                    (&raw const zero).cast(),
                    4,
                    0,
                    buffer.size(),
                    0,
                    ptr::null(),
                )
                .named("clEnqueueFillBuffer")
            })
        }
    }

    /// Starts copying all of `image` into `buffer`, on the device.
    pub(crate) fn copy_image(&self, image: &Image, buffer: &Buffer) -> Result<Event> {
        // SAFETY: no host memory is written, and the driver checks the ranges.
        unsafe {
            Event::of("copy", || {
                api::enqueue_copy_image_to_buffer(
                    self.raw(),
                    image.raw(),
                    buffer.raw(),
                    [0; 3].as_ptr(),
                    region(image).as_ptr(),
                    0,
                    0,
                    ptr::null(),
                )
                .named("clEnqueueCopyImageToBuffer")
            })
        }
    }

    /// Waits for every command in the queue.
    pub fn finish(&self) -> Result<()> {
        api::finish(self.raw()).named("clFinish")
    }

    pub(crate) fn raw(&self) -> *mut c_void {
        self.handle.raw()
    }
}

fn region(image: &Image) -> [usize; 3] {
    [image.size()[0] as usize, image.size()[1] as usize, 1]
}
