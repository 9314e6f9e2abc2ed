//! Ownership of one OpenCL object, and decoding of info queries.

use std::ffi::c_void;

type Release = unsafe fn(*mut c_void) -> Result<(), i32>;

/// One reference to an OpenCL object.
pub(crate) struct Handle {
    address: usize,
    release: Release,
}

impl Handle {
    /// # Safety
    /// The caller gives up one reference to `raw`, and `release` is the function for its type.
    pub(crate) unsafe fn new(raw: *mut c_void, release: Release) -> Self {
        Self { address: raw as usize, release }
    }

    pub(crate) fn raw(&self) -> *mut c_void {
        self.address as *mut c_void
    }

    /// The handle as `clSetKernelArg` takes it.
    pub(super) fn bytes(&self) -> &[u8] {
        bytemuck::bytes_of(&self.address)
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
