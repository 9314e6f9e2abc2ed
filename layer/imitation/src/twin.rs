//! An OpenGL object's twin: a plain OpenCL object of the same shape, which an acquire and a release copy to and from.

use std::num::NonZeroU32;
use std::ptr::{null, null_mut};

use glow::*;
use opencl_sys::*;

use crate::{Format, Handle, Object, Shape, next};

/// What OpenGL sees while OpenCL holds an object.
const MAGENTA: [u8; 4] = [255, 0, 255, 255];

/// OpenGL's pixel storage modes, each with the value that gives rows with no padding.
#[rustfmt::skip]
const PACKED: [(u32, i32); 14] = [
    (PACK_ALIGNMENT, 1), (PACK_ROW_LENGTH, 0), (PACK_IMAGE_HEIGHT, 0), (PACK_SWAP_BYTES, 0),
    (PACK_SKIP_PIXELS, 0), (PACK_SKIP_ROWS, 0), (PACK_SKIP_IMAGES, 0),
    (UNPACK_ALIGNMENT, 1), (UNPACK_ROW_LENGTH, 0), (UNPACK_IMAGE_HEIGHT, 0), (UNPACK_SWAP_BYTES, 0),
    (UNPACK_SKIP_PIXELS, 0), (UNPACK_SKIP_ROWS, 0), (UNPACK_SKIP_IMAGES, 0),
];

/// An OpenGL object whose sharing can be imitated.
#[derive(Clone, Copy)]
pub struct Twin {
    /// The object in OpenGL.
    pub object: Object,
    shape: Shape,
    /// `None` for a buffer.
    format: Option<Format>,
}

/// Runs `calls` with packed rows and no pixel buffers, and then puts the program's own state back.
fn with_plain_transfers(gl: &Context, calls: impl FnOnce()) {
    let points = [
        (PIXEL_PACK_BUFFER, PIXEL_PACK_BUFFER_BINDING),
        (PIXEL_UNPACK_BUFFER, PIXEL_UNPACK_BUFFER_BINDING),
        (COPY_READ_BUFFER, COPY_READ_BUFFER_BINDING),
    ];
    // SAFETY: a context is current.
    unsafe {
        let modes = PACKED.map(|(mode, _)| (mode, gl.get_parameter_i32(mode)));
        let buffers = points.map(|(point, query)| (point, gl.get_parameter_buffer(query)));
        for (mode, value) in PACKED {
            gl.pixel_store_i32(mode, value);
        }
        for (point, _) in points {
            gl.bind_buffer(point, None);
        }
        calls();
        for (mode, value) in modes {
            gl.pixel_store_i32(mode, value);
        }
        for (point, buffer) in buffers {
            gl.bind_buffer(point, buffer);
        }
    }
}

impl Twin {
    /// The twin of `object`, which has `shape`, or why it can have none.
    pub fn of(gl: &Context, object: Object, shape: Shape) -> Result<Self, String> {
        let format = Format::of(shape.internal);
        if format.is_none() && !matches!(object, Object::Buffer(_)) {
            return Err(format!(
                "its format {:#x} is not one of those with 1, 2 or 4 channels",
                shape.internal
            ));
        }
        let can_copy = gl.supported_extensions().contains("GL_ARB_copy_image");
        if object.is_multisampled(gl) || (matches!(object, Object::Renderbuffer(_)) && !can_copy) {
            return Err("a renderbuffer must have one sample, and needs OpenGL 4.3".into());
        }
        Ok(Self { object, shape, format })
    }

    /// The bytes in it.
    pub fn bytes(self) -> usize {
        self.shape.size.iter().product::<usize>() * self.format.map_or(1, |format| format.bytes)
    }

    fn image_type(self) -> u32 {
        match self.object {
            Object::Texture { target: TEXTURE_3D, .. } => CL_MEM_OBJECT_IMAGE3D,
            Object::Texture { target: TEXTURE_2D_ARRAY, .. } => CL_MEM_OBJECT_IMAGE2D_ARRAY,
            _ => CL_MEM_OBJECT_IMAGE2D,
        }
    }

    /// Makes the OpenCL object.
    pub fn create(self, context: Handle, flags: u64, status: *mut i32) -> Handle {
        let Some(Format { in_opencl: [order, kind], .. }) = self.format else {
            return next!(clCreateBuffer(context, flags, self.bytes(), null_mut(), status));
        };
        let channels = cl_image_format { image_channel_order: order, image_channel_data_type: kind };
        // SAFETY: zeros are the description's defaults.
        let mut shape: cl_image_desc = unsafe { std::mem::zeroed() };
        shape.image_type = self.image_type();
        [shape.image_width, shape.image_height, shape.image_depth] = self.shape.size;
        shape.image_array_size = shape.image_depth;
        next!(clCreateImage(context, flags, &channels, &shape, null_mut(), status))
    }

    /// Copies OpenGL's contents into `memory`, and waits. OpenGL is left with magenta, so that a draw before
    /// the release shows. Returns OpenCL's status.
    #[rustfmt::skip] // One call to a line, however many arguments C gives it.
    pub fn to_opencl(self, gl: &Context, queue: Handle, memory: Handle) -> i32 {
        let (mut bytes, origin, region) = (self.download(gl), [0; 3], self.shape.size);
        let host = bytes.as_mut_ptr().cast();
        let status = match self.format {
            None => next!(clEnqueueWriteBuffer(queue, memory, CL_TRUE, 0, bytes.len(), host, 0, null(), null_mut())),
            Some(_) => next!(clEnqueueWriteImage(queue, memory, CL_TRUE, origin.as_ptr(), region.as_ptr(), 0, 0, host, 0, null(), null_mut())),
        };
        if status == CL_SUCCESS {
            bytes.as_chunks_mut().0.fill(MAGENTA);
            self.upload(gl, &bytes);
        }
        status
    }

    /// Waits for `queue`, and copies `memory` into OpenGL. Returns OpenCL's status.
    #[rustfmt::skip]
    pub fn to_opengl(self, gl: &Context, queue: Handle, memory: Handle) -> i32 {
        let (mut bytes, origin, region) = (vec![0_u8; self.bytes()], [0; 3], self.shape.size);
        let host = bytes.as_mut_ptr().cast();
        let status = match self.format {
            None => next!(clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, bytes.len(), host, 0, null(), null_mut())),
            Some(_) => next!(clEnqueueReadImage(queue, memory, CL_TRUE, origin.as_ptr(), region.as_ptr(), 0, 0, host, 0, null(), null_mut())),
        };
        if status == CL_SUCCESS {
            self.upload(gl, &bytes);
        }
        status
    }

    /// Whether OpenGL still has the object as it was. If not, nothing is copied.
    fn is_intact(self, gl: &Context) -> bool {
        self.object.shape(gl) == Some(self.shape)
    }

    /// OpenGL's contents.
    pub fn download(self, gl: &Context) -> Vec<u8> {
        let mut bytes = vec![0_u8; self.bytes()];
        let [channels, kind] = self.format.map_or([0; 2], |format| format.in_opengl);
        // SAFETY: a context is current, rows are packed, and `bytes` covers the object, which is intact.
        self.access(gl, false, |object| unsafe {
            match object {
                Object::Texture { target, level, .. } => {
                    gl.get_tex_image(target, level, channels, kind, PixelPackData::Slice(Some(&mut bytes)));
                }
                _ => gl.get_buffer_sub_data(ARRAY_BUFFER, 0, &mut bytes),
            }
        });
        bytes
    }

    /// Replaces OpenGL's contents with `bytes`, of which there must be [`Self::bytes`].
    pub fn upload(self, gl: &Context, bytes: &[u8]) {
        assert_eq!(bytes.len(), self.bytes());
        let [channels, kind] = self.format.map_or([0; 2], |format| format.in_opengl);
        let ([width, height, depth], pixels) =
            (self.shape.size.map(|side| side as i32), PixelUnpackData::Slice(Some(bytes)));
        // SAFETY: a context is current, rows are packed, and `bytes` covers the object, which is intact.
        self.access(gl, true, |object| unsafe {
            match object {
                Object::Texture { target, level, .. } if self.image_type() == CL_MEM_OBJECT_IMAGE2D => {
                    gl.tex_sub_image_2d(target, level, 0, 0, width, height, channels, kind, pixels);
                }
                Object::Texture { target, level, .. } => {
                    gl.tex_sub_image_3d(target, level, 0, 0, 0, width, height, depth, channels, kind, pixels);
                }
                // A buffer with fixed storage may refuse the host's bytes, but not another buffer's.
                _ => {
                    let Ok(source) = gl.create_buffer() else { return };
                    gl.bind_buffer(COPY_READ_BUFFER, Some(source));
                    gl.buffer_data_u8_slice(COPY_READ_BUFFER, bytes, STREAM_COPY);
                    gl.copy_buffer_sub_data(COPY_READ_BUFFER, ARRAY_BUFFER, 0, 0, width);
                    gl.delete_buffer(source);
                }
            }
        });
    }

    /// Binds the object and runs `transfer`, if the object is intact. The host cannot read or write a
    /// renderbuffer, so `transfer` is given a texture with a copy of it.
    fn access(self, gl: &Context, writes: bool, transfer: impl FnOnce(Object)) {
        if !self.is_intact(gl) {
            return;
        }
        with_plain_transfers(gl, || match (self.object, self.format) {
            (Object::Renderbuffer(name), Some(format)) => {
                self.through_a_texture(gl, name, format, writes, transfer)
            }
            (object, _) => drop(object.bound(gl, || transfer(object))),
        });
    }

    fn through_a_texture(
        self,
        gl: &Context,
        name: u32,
        format: Format,
        writes: bool,
        transfer: impl FnOnce(Object),
    ) {
        let ([width, height, _], [channels, kind]) =
            (self.shape.size.map(|side| side as i32), format.in_opengl);
        // SAFETY: a context is current and can copy images, and both have this size and format.
        unsafe {
            let (Ok(texture), Some(name)) = (gl.create_texture(), NonZeroU32::new(name)) else { return };
            let copy = |(from, source): (Texture, u32), (to, target): (Texture, u32)| {
                gl.copy_image_sub_data(from, source, 0, 0, 0, 0, to, target, 0, 0, 0, 0, width, height, 1);
            };
            let (renderbuffer, stand_in) = ((NativeTexture(name), RENDERBUFFER), (texture, TEXTURE_2D));
            let before = gl.get_parameter_texture(TEXTURE_BINDING_2D);
            gl.bind_texture(TEXTURE_2D, Some(texture));
            gl.tex_parameter_i32(TEXTURE_2D, TEXTURE_MIN_FILTER, NEAREST as i32);
            gl.tex_parameter_i32(TEXTURE_2D, TEXTURE_MAG_FILTER, NEAREST as i32);
            let empty = PixelUnpackData::Slice(None);
            gl.tex_image_2d(TEXTURE_2D, 0, format.internal as i32, width, height, 0, channels, kind, empty);
            copy(renderbuffer, stand_in);
            transfer(Object::Texture { name: texture.0.get(), target: TEXTURE_2D, level: 0 });
            if writes {
                copy(stand_in, renderbuffer);
            }
            gl.bind_texture(TEXTURE_2D, before);
            gl.delete_texture(texture);
        }
    }
}
