//! Images.

use std::ffi::c_void;
use std::ptr;

use cl3::ext as sys;

use super::handle::{Memory, number};
use super::{Context, Format};
use crate::error::{Named, require};
use crate::{Error, Result};

/// A picture in device memory: a kernel's `image2d_t`, for reading or for writing.
pub struct Image {
    pub(crate) memory: Memory,
    size: [u32; 2],
    format: Format,
}

/// The channel order and the channel type.
fn codes(format: Format) -> [u32; 2] {
    match format {
        Format::Rgba8 => [sys::CL_RGBA, sys::CL_UNORM_INT8],
        Format::Rgba8Ui => [sys::CL_RGBA, sys::CL_UNSIGNED_INT8],
        Format::Rgba16F => [sys::CL_RGBA, sys::CL_HALF_FLOAT],
        Format::Rgba32F => [sys::CL_RGBA, sys::CL_FLOAT],
        Format::R32F => [sys::CL_R, sys::CL_FLOAT],
    }
}

impl Image {
    /// Allocates an RGBA image for `write_imagef`, with undefined contents.
    pub fn new(context: &Context, size: [u32; 2]) -> Result<Self> {
        Self::with_format(context, size, Format::Rgba8)
    }

    /// Allocates an image of any format, with undefined contents.
    pub fn with_format(context: &Context, size: [u32; 2], format: Format) -> Result<Self> {
        // SAFETY: no host memory is named.
        unsafe { Self::create(context, 0, size, format, ptr::null_mut()) }
    }

    /// # Safety
    /// `host` is what `flags` call for in `clCreateImage`.
    pub(crate) unsafe fn create(
        context: &Context,
        flags: u64,
        size: [u32; 2],
        format: Format,
        host: *mut c_void,
    ) -> Result<Self> {
        let (channels, shape) = Self::describe(size, format);
        // SAFETY: passed on to the caller. The new image's one reference is ours.
        unsafe {
            let flags = sys::CL_MEM_READ_WRITE | flags;
            let raw = cl3::memory::create_image(context.as_raw(), flags, &channels, &shape, host);
            Ok(Self::own(context, raw.named("clCreateImage")?, size, format))
        }
    }

    /// The two structs that describe an image to the driver.
    pub(crate) fn describe(size: [u32; 2], format: Format) -> (sys::cl_image_format, sys::cl_image_desc) {
        let [image_channel_order, image_channel_data_type] = codes(format);
        // SAFETY: it is a C struct of numbers and a pointer, whose defaults are zero.
        let mut shape: sys::cl_image_desc = unsafe { std::mem::zeroed() };
        shape.image_type = sys::CL_MEM_OBJECT_IMAGE2D;
        [shape.image_width, shape.image_height] = size.map(|n| n as usize);
        (sys::cl_image_format { image_channel_order, image_channel_data_type }, shape)
    }

    /// Wraps a two-dimensional image of yours, and retains it. You keep your own reference.
    ///
    /// # Safety
    /// `raw` is a live `cl_mem` of `context`. Any host memory behind it outlives the result.
    pub unsafe fn from_raw(context: &Context, raw: *mut c_void) -> Result<Self> {
        let kind = number(cl3::memory::get_mem_object_data(raw, sys::CL_MEM_TYPE));
        require!(kind == sys::CL_MEM_OBJECT_IMAGE2D.into(), "the object is not a two-dimensional image");
        let query = |name: u32| cl3::memory::get_image_data(raw, name);
        let channels = query(sys::CL_IMAGE_FORMAT).named("clGetImageInfo")?;
        let format = Format::ALL.iter().find(|&&format| bytemuck::bytes_of(&codes(format)) == channels);
        let format = *format.ok_or_else(|| Error::Invalid("the image's format is not a `Format`".into()))?;
        let size = [sys::CL_IMAGE_WIDTH, sys::CL_IMAGE_HEIGHT].map(|name| number(query(name)) as u32);
        // SAFETY: the caller vouches for the handle, and the new reference is ours.
        unsafe {
            cl3::memory::retain_mem_object(raw).named("clRetainMemObject")?;
            Ok(Self::own(context, raw, size, format))
        }
    }

    /// # Safety
    /// The caller gives up one reference to `raw`, an image of `context` with this size and format.
    pub(crate) unsafe fn own(context: &Context, raw: *mut c_void, size: [u32; 2], format: Format) -> Self {
        // SAFETY: passed on to the caller.
        Self { memory: unsafe { Memory::new(context, raw) }, size, format }
    }

    /// Width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// What a pixel holds.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The `cl_mem`, which lives as long as this wrapper.
    pub fn as_raw(&self) -> *mut c_void {
        self.memory.object.raw()
    }

    /// The `region` argument that makes a transfer cover the whole image.
    pub(crate) fn region(&self) -> [usize; 3] {
        [self.size[0] as usize, self.size[1] as usize, 1]
    }
}
