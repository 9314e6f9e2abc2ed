//! The formats of OpenGL's pictures that OpenCL has too.

use glow::*;
use opencl_sys::*;

/// One format in both APIs.
#[derive(Clone, Copy)]
pub struct Format {
    /// OpenGL's internal format.
    pub internal: u32,
    /// OpenGL's names for the channels, and for their type in memory.
    pub in_opengl: [u32; 2],
    /// OpenCL's names for the same.
    pub in_opencl: [u32; 2],
    /// The bytes of a pixel.
    pub bytes: usize,
}

const fn format(internal: u32, in_opengl: [u32; 2], in_opencl: [u32; 2], bytes: usize) -> Format {
    Format { internal, in_opengl, in_opencl, bytes }
}

/// Every format that can be imitated, if the OpenCL driver has it.
pub const FORMATS: &[Format] = &[
    format(RGBA8, [RGBA, UNSIGNED_BYTE], [CL_RGBA, CL_UNORM_INT8], 4),
    format(RGBA16, [RGBA, UNSIGNED_SHORT], [CL_RGBA, CL_UNORM_INT16], 8),
    format(RGBA16F, [RGBA, HALF_FLOAT], [CL_RGBA, CL_HALF_FLOAT], 8),
    format(RGBA32F, [RGBA, FLOAT], [CL_RGBA, CL_FLOAT], 16),
    format(RGBA8UI, [RGBA_INTEGER, UNSIGNED_BYTE], [CL_RGBA, CL_UNSIGNED_INT8], 4),
    format(RGBA16UI, [RGBA_INTEGER, UNSIGNED_SHORT], [CL_RGBA, CL_UNSIGNED_INT16], 8),
    format(RGBA32UI, [RGBA_INTEGER, UNSIGNED_INT], [CL_RGBA, CL_UNSIGNED_INT32], 16),
    format(RGBA8I, [RGBA_INTEGER, BYTE], [CL_RGBA, CL_SIGNED_INT8], 4),
    format(RGBA16I, [RGBA_INTEGER, SHORT], [CL_RGBA, CL_SIGNED_INT16], 8),
    format(RGBA32I, [RGBA_INTEGER, INT], [CL_RGBA, CL_SIGNED_INT32], 16),
    format(RG8, [RG, UNSIGNED_BYTE], [CL_RG, CL_UNORM_INT8], 2),
    format(RG16, [RG, UNSIGNED_SHORT], [CL_RG, CL_UNORM_INT16], 4),
    format(RG16F, [RG, HALF_FLOAT], [CL_RG, CL_HALF_FLOAT], 4),
    format(RG32F, [RG, FLOAT], [CL_RG, CL_FLOAT], 8),
    format(RG8UI, [RG_INTEGER, UNSIGNED_BYTE], [CL_RG, CL_UNSIGNED_INT8], 2),
    format(RG16UI, [RG_INTEGER, UNSIGNED_SHORT], [CL_RG, CL_UNSIGNED_INT16], 4),
    format(RG32UI, [RG_INTEGER, UNSIGNED_INT], [CL_RG, CL_UNSIGNED_INT32], 8),
    format(RG8I, [RG_INTEGER, BYTE], [CL_RG, CL_SIGNED_INT8], 2),
    format(RG16I, [RG_INTEGER, SHORT], [CL_RG, CL_SIGNED_INT16], 4),
    format(RG32I, [RG_INTEGER, INT], [CL_RG, CL_SIGNED_INT32], 8),
    format(R8, [RED, UNSIGNED_BYTE], [CL_R, CL_UNORM_INT8], 1),
    format(R16, [RED, UNSIGNED_SHORT], [CL_R, CL_UNORM_INT16], 2),
    format(R16F, [RED, HALF_FLOAT], [CL_R, CL_HALF_FLOAT], 2),
    format(R32F, [RED, FLOAT], [CL_R, CL_FLOAT], 4),
    format(R8UI, [RED_INTEGER, UNSIGNED_BYTE], [CL_R, CL_UNSIGNED_INT8], 1),
    format(R16UI, [RED_INTEGER, UNSIGNED_SHORT], [CL_R, CL_UNSIGNED_INT16], 2),
    format(R32UI, [RED_INTEGER, UNSIGNED_INT], [CL_R, CL_UNSIGNED_INT32], 4),
    format(R8I, [RED_INTEGER, BYTE], [CL_R, CL_SIGNED_INT8], 1),
    format(R16I, [RED_INTEGER, SHORT], [CL_R, CL_SIGNED_INT16], 2),
    format(R32I, [RED_INTEGER, INT], [CL_R, CL_SIGNED_INT32], 4),
    // Older programs give no size for the channels, or only count them.
    format(RGBA, [RGBA, UNSIGNED_BYTE], [CL_RGBA, CL_UNORM_INT8], 4),
    format(4, [RGBA, UNSIGNED_BYTE], [CL_RGBA, CL_UNORM_INT8], 4),
];

impl Format {
    pub(crate) fn of(internal: u32) -> Option<Self> {
        FORMATS.iter().copied().find(|format| format.internal == internal)
    }

    pub(crate) fn is_integer(self) -> bool {
        [RGBA_INTEGER, RG_INTEGER, RED_INTEGER].contains(&self.in_opengl[0])
    }
}
