//! What all the built-in kernels are launched with.

use anyhow::Result;
use bytemuck::Pod;
use cardioid::cl::{self, Arg};
use cardioid::interop::Target;
use cardioid::timeline;

use crate::engine::ProgramBuilder;

/// The work group for kernels that pass over memory.
pub const ROWS: [u32; 2] = [64, 4];

/// A kernel with its queue and its work group.
pub struct Launcher {
    kernel: cl::Kernel,
    queue: cl::Queue,
    group: [u32; 2],
}

impl Launcher {
    /// The kernel `name` of `program`. The `group` is shrunk until the device can run it.
    pub fn new(builder: &ProgramBuilder, program: &cl::Program, name: &str, group: [u32; 2]) -> Result<Self> {
        let kernel = program.kernel(name)?;
        Ok(Self { group: kernel.fit_group(group), kernel, queue: builder.queue.clone() })
    }

    /// Every kernel checks its bounds, so an empty picture gets one group that does nothing.
    pub fn launch(&self, args: &[&dyn Arg], items: [u32; 2]) -> Result<cl::Event> {
        Ok(self.queue.launch(&self.kernel, args, items.map(|n| n.max(1)), Some(self.group))?)
    }
}

/// The two forms of a kernel that colours: for an image, and for a buffer.
pub struct Pair {
    image: Launcher,
    pub buffer: Launcher,
}

impl Pair {
    /// The kernels `name_image` and `name_buffer`.
    pub fn new(builder: &ProgramBuilder, program: &cl::Program, name: &str, group: [u32; 2]) -> Result<Self> {
        let kernel = |kind: &str| Launcher::new(builder, program, &format!("{name}_{kind}"), group);
        Ok(Self { image: kernel("image")?, buffer: kernel("buffer")? })
    }

    /// Launches the form that suits `target`, which is added as the last argument.
    pub fn launch(&self, args: &[&dyn Arg], target: Target, items: [u32; 2]) -> Result<cl::Event> {
        let launcher = if matches!(target, Target::Buffer(_)) { &self.buffer } else { &self.image };
        launcher.launch(&[args, &[&target]].concat(), items)
    }
}

pub fn area(size: [u32; 2]) -> usize {
    size[0] as usize * size[1] as usize
}

/// A buffer to hold a place until the true size is known.
pub fn small_buffer(context: &cl::Context) -> Result<cl::Buffer> {
    Ok(cl::Buffer::new(context, 64)?)
}

/// Replaces `buffer` if it is too small for `size` bytes. Its contents are then undefined.
pub fn reserve(context: &cl::Context, buffer: &mut cl::Buffer, size: usize) -> Result<()> {
    if buffer.size() < size {
        *buffer = small_buffer(context)?; // Frees the old one first.
        *buffer = cl::Buffer::new(context, size)?;
    }
    Ok(())
}

/// Writes a table of `items` to the start of `buffer`, which grows as needed. The timeline labels this
/// "table", so that it is not mistaken for an upload of pixels.
pub fn send<T: Pod>(queue: &cl::Queue, buffer: &mut cl::Buffer, items: &[T]) -> Result<()> {
    reserve(queue.context(), buffer, size_of_val(items).next_power_of_two())?;
    timeline::labelled("table", || queue.write(buffer, items))?;
    Ok(())
}

/// Waits for the queue, and reads what a kernel has reported in `buffer`.
pub fn receive<T: Pod>(queue: &cl::Queue, buffer: &cl::Buffer, items: &mut [T]) -> Result<()> {
    timeline::labelled("tally", || queue.read(buffer, items))?;
    Ok(())
}
