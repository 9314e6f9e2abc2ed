//! Command queues, and launching kernels.

use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;

use cl3::command_queue as api;
use cl3::ext as sys;

use super::handle::{Memory, Object, number, words};
use super::sealed::{Encoded, Token};
use super::{Arg, Context, Device, Event, Kernel};
use crate::Result;
use crate::error::{Named, require};

/// An in-order command queue. Clones refer to the same queue.
///
/// Any queue of a context may use a shared object while it is acquired. On a queue other than the
/// one that acquired it, each such command waits for that queue first and is then waited for, so
/// that it falls between the acquire and the release.
#[derive(Clone)]
pub struct Queue(Arc<Object>);

impl Queue {
    /// A queue on the context's device, with profiling on.
    pub fn new(context: &Context) -> Result<Self> {
        // SAFETY: the device belongs to the context, and the new queue's one reference is ours.
        unsafe {
            let device = context.device().as_raw();
            let raw = api::create_command_queue(context.as_raw(), device, sys::CL_QUEUE_PROFILING_ENABLE);
            Ok(Self::own(context, raw.named("clCreateCommandQueue")?))
        }
    }

    /// Wraps an in-order queue of yours, with its context and its device, and retains the queue and
    /// the context. You keep your own references.
    ///
    /// # Safety
    /// `raw` is a live `cl_command_queue`, whose device outlives the result.
    pub unsafe fn from_raw(raw: *mut c_void) -> Result<Self> {
        let query = |name: u32| api::get_command_queue_data(raw, name);
        let handle = |name: u32| query(name).named("clGetCommandQueueInfo").map(|data| words(Ok(data))[0]);
        require!(
            number(query(sys::CL_QUEUE_PROPERTIES)) & sys::CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0,
            "the queue runs commands out of order, and an in-order one is needed"
        );
        // SAFETY: a live queue names a live context and device, and the new reference is ours.
        unsafe {
            let device = Device::from_raw(handle(sys::CL_QUEUE_DEVICE)? as *mut c_void);
            let context = Context::from_raw(&device, handle(sys::CL_QUEUE_CONTEXT)? as *mut c_void)?;
            api::retain_command_queue(raw).named("clRetainCommandQueue")?;
            Ok(Self::own(&context, raw))
        }
    }

    /// # Safety
    /// The caller gives up one reference to `raw`, an in-order queue of `context`.
    unsafe fn own(context: &Context, raw: *mut c_void) -> Self {
        // SAFETY: passed on to the caller.
        Self(Arc::new(unsafe { Object::new(context, raw, api::release_command_queue) }))
    }

    /// The queue's context.
    pub fn context(&self) -> &Context {
        &self.0.context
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
        self.launch_grid(kernel, args, items, group)
    }

    /// [`Self::launch`] on a grid of one, two or three dimensions.
    pub fn launch_grid<const N: usize>(
        &self,
        kernel: &Kernel,
        args: &[&dyn Arg],
        items: [u32; N],
        group: Option<[u32; N]>,
    ) -> Result<Event> {
        const { assert!(1 <= N && N <= 3, "a grid has one, two or three dimensions") };
        let (name, arity) = (kernel.name(), kernel.arity);
        require!(args.len() == arity, "kernel `{name}` takes {arity} arguments, not {}", args.len());
        require!(
            kernel.object.context.as_raw() == self.context().as_raw(),
            "kernel `{name}` was built in another OpenCL context"
        );
        let local = group.unwrap_or([1; N]).map(|n| n as usize);
        require!(
            !local.contains(&0) && !items.contains(&0),
            "kernel `{name}` was given an empty grid or group"
        );
        let mut memories: Vec<&Memory> = Vec::new();
        let mut local_bytes = 0_u64;
        for (index, arg) in args.iter().enumerate() {
            let encoded = arg.encode(Token(()));
            kernel.set(index, &encoded)?;
            match encoded {
                Encoded::Buffer(Some(memory)) | Encoded::Image(memory) => memories.push(memory),
                Encoded::Local(size) => local_bytes = local_bytes.saturating_add(size as u64),
                _ => {}
            }
        }
        let room = self.context().device().info().local_memory;
        require!(
            local_bytes <= room,
            "kernel `{name}` was given {local_bytes} bytes of local memory, and the device has {room}"
        );
        let global: [usize; N] =
            std::array::from_fn(|axis| (items[axis] as usize).next_multiple_of(local[axis]));
        let global = global.as_ptr();
        let local = if group.is_some() { local.as_ptr() } else { ptr::null() };
        // SAFETY: both arrays have the dimensions named, and outlive the call.
        unsafe {
            self.enqueue(name, &memories, |queue| {
                let kernel = kernel.as_raw();
                api::enqueue_nd_range_kernel(
                    queue,
                    kernel,
                    N as u32,
                    ptr::null(),
                    global,
                    local,
                    0,
                    ptr::null(),
                )
                .named("clEnqueueNDRangeKernel")
            })
        }
    }

    /// Enqueues a `command` that uses `memories`. If another queue has acquired one of them, this waits for
    /// that queue first, and for the command afterwards.
    ///
    /// # Safety
    /// `command` is given this queue's handle, and returns a new event.
    pub(crate) unsafe fn enqueue(
        &self,
        name: &str,
        memories: &[&Memory],
        command: impl FnOnce(*mut c_void) -> Result<*mut c_void>,
    ) -> Result<Event> {
        let mut borrowed = false;
        for memory in memories {
            require!(
                memory.object.context.as_raw() == self.context().as_raw(),
                "the memory belongs to another OpenCL context"
            );
            if let Some(owner) = memory.acquired_by.as_ref().filter(|owner| owner.as_raw() != self.as_raw()) {
                owner.finish()?;
                borrowed = true;
            }
        }
        // SAFETY: passed on to the caller.
        let event = unsafe { Event::of(self.context(), name, || command(self.as_raw())) }?;
        if borrowed {
            event.wait()?;
        }
        Ok(event)
    }

    /// Sends the commands in the queue to the device, without waiting for them.
    pub fn flush(&self) -> Result<()> {
        api::flush(self.as_raw()).named("clFlush")
    }

    /// Waits for every command in the queue.
    pub fn finish(&self) -> Result<()> {
        api::finish(self.as_raw()).named("clFinish")
    }

    /// The `cl_command_queue`, which lives as long as this wrapper.
    pub fn as_raw(&self) -> *mut c_void {
        self.0.raw()
    }
}
