//! Buffers, images, and what a kernel can take as an argument.

use std::ffi::c_void;
use std::ptr;

use bytemuck::Pod;
use cl3::ext as sys;

use super::{Context, Handle};
use crate::Result;
use crate::error::Named;

/// Linear device memory: a kernel's `global` pointer.
pub struct Buffer {
    handle: Handle,
    size: usize,
}

impl Buffer {
    /// Allocates `size` bytes, with undefined contents.
    pub fn new(context: &Context, size: usize) -> Result<Self> {
        // SAFETY: no host memory is named, and the new buffer's one reference is ours.
        unsafe {
            let raw =
                cl3::memory::create_buffer(context.raw(), sys::CL_MEM_READ_WRITE, size, ptr::null_mut());
            Ok(Self::from_raw(raw.named("clCreateBuffer")?, size))
        }
    }

    /// Allocates a copy of `data`.
    pub fn from_slice<T: Pod>(context: &Context, data: &[T]) -> Result<Self> {
        let flags = sys::CL_MEM_READ_WRITE | sys::CL_MEM_COPY_HOST_PTR;
        let (size, source) = (size_of_val(data), data.as_ptr().cast_mut().cast());
        // SAFETY: the driver only reads `data`, and only during the call.
        unsafe {
            let raw = cl3::memory::create_buffer(context.raw(), flags, size, source);
            Ok(Self::from_raw(raw.named("clCreateBuffer")?, size))
        }
    }

    /// # Safety
    /// The caller gives up one reference to `raw`, a buffer of `size` bytes.
    pub(crate) unsafe fn from_raw(raw: *mut c_void, size: usize) -> Self {
        // SAFETY: passed on to the caller.
        Self { handle: unsafe { Handle::new(raw, cl3::memory::release_mem_object) }, size }
    }

    /// The size in bytes.
    pub fn size(&self) -> usize {
        self.size
    }

    pub(crate) fn raw(&self) -> *mut c_void {
        self.handle.raw()
    }
}

/// How a kernel writes an image's four 8-bit channels.
#[derive(Clone, Copy)]
pub(crate) enum Channels {
    /// With `write_imagef`.
    Normalised,
    /// With `write_imageui`.
    Unsigned,
}

/// A picture of four bytes a pixel in device memory: a kernel's `image2d_t`.
pub struct Image {
    handle: Handle,
    size: [u32; 2],
}

impl Image {
    /// Allocates an RGBA image for `write_imagef`, with undefined contents.
    pub fn new(context: &Context, size: [u32; 2]) -> Result<Self> {
        Self::with_channels(context, size, Channels::Normalised)
    }

    pub(crate) fn with_channels(context: &Context, size: [u32; 2], channels: Channels) -> Result<Self> {
        let format = sys::cl_image_format {
            image_channel_order: sys::CL_RGBA,
            image_channel_data_type: match channels {
                Channels::Normalised => sys::CL_UNORM_INT8,
                Channels::Unsigned => sys::CL_UNSIGNED_INT8,
            },
        };
        // SAFETY: the description is a C struct of numbers and a pointer, whose defaults are zero.
        // No host memory is named, and the new image's one reference is ours.
        unsafe {
            let mut shape: sys::cl_image_desc = std::mem::zeroed();
            shape.image_type = sys::CL_MEM_OBJECT_IMAGE2D;
            [shape.image_width, shape.image_height] = size.map(|n| n as usize);
            let raw = cl3::memory::create_image(
                context.raw(),
                sys::CL_MEM_READ_WRITE,
                &format,
                &shape,
                ptr::null_mut(),
            );
            Ok(Self::from_raw(raw.named("clCreateImage")?, size))
        }
    }

    /// # Safety
    /// The caller gives up one reference to `raw`, an image of `size` and four bytes a pixel.
    pub(crate) unsafe fn from_raw(raw: *mut c_void, size: [u32; 2]) -> Self {
        // SAFETY: passed on to the caller.
        Self { handle: unsafe { Handle::new(raw, cl3::memory::release_mem_object) }, size }
    }

    /// Width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    pub(crate) fn raw(&self) -> *mut c_void {
        self.handle.raw()
    }
}

/// A kernel argument: a [`Buffer`], an [`Image`], a number, an array of numbers for a vector type,
/// or an `Option<&Buffer>` for a pointer that may be null.
pub trait Arg: sealed::Encode {}

impl<T: sealed::Encode> Arg for T {}

pub(super) mod sealed {
    /// Keeps handles private, so that a shared one cannot be copied out of its guard.
    pub struct Token;

    pub trait Encode {
        fn encode(&self, token: Token) -> &[u8];
    }
}
use sealed::{Encode, Token};

/// An argument given as its bytes, such as a struct.
pub(crate) struct Bytes<'a>(pub &'a [u8]);

impl<'a> Bytes<'a> {
    pub(crate) fn of(value: &'a impl Pod) -> Self {
        Self(bytemuck::bytes_of(value))
    }
}

impl Encode for Bytes<'_> {
    fn encode(&self, _: Token) -> &[u8] {
        self.0
    }
}

impl Encode for Buffer {
    fn encode(&self, _: Token) -> &[u8] {
        self.handle.bytes()
    }
}

impl Encode for Option<&Buffer> {
    fn encode(&self, _: Token) -> &[u8] {
        self.map_or(&[0; size_of::<usize>()], |buffer| buffer.handle.bytes())
    }
}

impl Encode for Image {
    fn encode(&self, _: Token) -> &[u8] {
        self.handle.bytes()
    }
}

macro_rules! encode_numbers {
    ($($number:ty),+) => {$(
        impl Encode for $number {
            fn encode(&self, _: Token) -> &[u8] {
                bytemuck::bytes_of(self)
            }
        }

        impl<const N: usize> Encode for [$number; N] {
            fn encode(&self, _: Token) -> &[u8] {
                bytemuck::cast_slice(self)
            }
        }
    )+};
}
encode_numbers!(i8, u8, i16, u16, i32, u32, i64, u64, f32, f64);
