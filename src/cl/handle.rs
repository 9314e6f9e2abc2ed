//! Ownership of one OpenCL object, and decoding of info queries.

use std::ffi::c_void;

use super::{Context, Queue};

type Release = unsafe fn(*mut c_void) -> Result<(), i32>;

/// One reference to an OpenCL object.
pub struct Handle {
    address: usize,
    release: Release,
}

impl Handle {
    /// # Safety
    /// The caller gives up one reference to `raw`, and `release` is the function for its type.
    pub(super) unsafe fn new(raw: *mut c_void, release: Release) -> Self {
        Self { address: raw as usize, release }
    }

    pub(super) fn raw(&self) -> *mut c_void {
        self.address as *mut c_void
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: `new` was given this reference, and it is released once.
        if let Err(code) = unsafe { (self.release)(self.raw()) } {
            log::debug!("releasing an OpenCL object returned {code}");
        }
    }
}

/// An object in a context. It keeps the `Context` alive, and so also any OpenGL context that this
/// shares with.
pub struct Object {
    // Fields drop in this order.
    handle: Handle,
    pub(super) context: Context,
}

impl Object {
    /// # Safety
    /// As for [`Handle::new`], and the object belongs to `context`.
    pub(super) unsafe fn new(context: &Context, raw: *mut c_void, release: Release) -> Self {
        // SAFETY: passed on to the caller.
        Self { handle: unsafe { Handle::new(raw, release) }, context: context.clone() }
    }

    pub(crate) fn raw(&self) -> *mut c_void {
        self.handle.raw()
    }

    /// The handle as `clSetKernelArg` takes it.
    pub(super) fn bytes(&self) -> &[u8] {
        bytemuck::bytes_of(&self.handle.address)
    }
}

/// A buffer or an image.
pub struct Memory {
    pub(crate) object: Object,
    /// The queue that hands this memory's contents to OpenGL, by a release or by a download. If another
    /// queue uses the memory, `Queue::enqueue` first finishes this queue, and then waits for the command.
    pub(crate) acquired_by: Option<Queue>,
}

impl Memory {
    /// # Safety
    /// The caller gives up one reference to `raw`, a memory object of `context`.
    pub(super) unsafe fn new(context: &Context, raw: *mut c_void) -> Self {
        // SAFETY: passed on to the caller.
        let object = unsafe { Object::new(context, raw, cl3::memory::release_mem_object) };
        Self { object, acquired_by: None }
    }
}

/// A string from an info query, without its terminator. cl3's own conversions can panic.
pub(super) fn text(data: Vec<u8>) -> String {
    String::from_utf8_lossy(&data).trim_matches(['\0', ' ', '\n']).to_owned()
}

/// A 32- or 64-bit number from an info query; zero where the driver has no answer.
pub(super) fn number(data: Result<Vec<u8>, i32>) -> u64 {
    match data.as_deref() {
        Ok(bytes) if bytes.len() == 4 => bytemuck::pod_read_unaligned::<u32>(bytes).into(),
        Ok(bytes) if bytes.len() == 8 => bytemuck::pod_read_unaligned(bytes),
        _ => 0,
    }
}

/// The first three sizes or addresses from an info query; zeros where the driver has no answer.
pub(super) fn words(data: Result<Vec<u8>, i32>) -> [usize; 3] {
    let data = data.unwrap_or_default();
    let (words, _) = data.as_chunks();
    std::array::from_fn(|index| words.get(index).map_or(0, |&word| usize::from_ne_bytes(word)))
}
