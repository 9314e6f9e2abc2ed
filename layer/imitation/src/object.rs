//! Asking OpenGL about an object of the program's, and leaving its state as it was.

use std::fmt;
use std::num::NonZeroU32;

use glow::*;

use crate::Format;

/// Something of OpenGL's that OpenCL can be given.
#[derive(Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs, reason = "the fields are those of the OpenCL calls")]
pub enum Object {
    Buffer(u32),
    Renderbuffer(u32),
    Texture { name: u32, target: u32, level: i32 },
}

/// An object's storage.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Shape {
    /// The width, the height and the depth. A buffer is one row of bytes.
    pub size: [usize; 3],
    /// The internal format, or zero for a buffer.
    pub internal: u32,
}

impl fmt::Display for Object {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Buffer(name) => write!(formatter, "buffer {name}"),
            Self::Renderbuffer(name) => write!(formatter, "renderbuffer {name}"),
            Self::Texture { name, .. } => write!(formatter, "texture {name}"),
        }
    }
}

/// The binding point for a texture of `target`, and the query that tells what is bound there.
fn binding_point(target: u32) -> Option<[u32; 2]> {
    Some(match target {
        TEXTURE_2D => [target, TEXTURE_BINDING_2D],
        TEXTURE_RECTANGLE => [target, TEXTURE_BINDING_RECTANGLE],
        TEXTURE_3D => [target, TEXTURE_BINDING_3D],
        TEXTURE_2D_ARRAY => [target, TEXTURE_BINDING_2D_ARRAY],
        TEXTURE_CUBE_MAP_POSITIVE_X..=TEXTURE_CUBE_MAP_NEGATIVE_Z => {
            [TEXTURE_CUBE_MAP, TEXTURE_BINDING_CUBE_MAP]
        }
        _ => return None,
    })
}

impl Object {
    /// Whether it is of a kind that this crate can look at.
    pub fn is_known(self, gl: &Context) -> bool {
        let has_target =
            if let Self::Texture { target, .. } = self { binding_point(target).is_some() } else { true };
        has_target && !gl.version().is_embedded && gl.version().major >= 3
    }

    /// Runs `calls` with the object bound, unless OpenGL has no such object.
    pub fn bound<T>(self, gl: &Context, calls: impl FnOnce() -> T) -> Option<T> {
        let (Self::Buffer(name) | Self::Renderbuffer(name) | Self::Texture { name, .. }) = self;
        let name = NonZeroU32::new(name)?;
        // SAFETY: a context is current, and OpenGL checks the names.
        unsafe {
            let (exists, [point, query]) = match self {
                Self::Buffer(_) => (gl.is_buffer(NativeBuffer(name)), [ARRAY_BUFFER, ARRAY_BUFFER_BINDING]),
                Self::Renderbuffer(_) => {
                    (gl.is_renderbuffer(NativeRenderbuffer(name)), [RENDERBUFFER, RENDERBUFFER_BINDING])
                }
                Self::Texture { target, .. } => (gl.is_texture(NativeTexture(name)), binding_point(target)?),
            };
            let bind = |name: Option<NonZeroU32>| match self {
                Self::Buffer(_) => gl.bind_buffer(point, name.map(NativeBuffer)),
                Self::Renderbuffer(_) => gl.bind_renderbuffer(point, name.map(NativeRenderbuffer)),
                Self::Texture { .. } => gl.bind_texture(point, name.map(NativeTexture)),
            };
            let now_bound = || NonZeroU32::new(gl.get_parameter_i32(query) as u32);
            if !exists {
                return None;
            }
            let before = now_bound();
            bind(Some(name));
            // OpenGL refuses to bind a texture that was made for another target.
            let result = (now_bound() == Some(name)).then(calls);
            bind(before);
            result
        }
    }

    /// Its storage now, which may be empty. `None` if OpenGL has no such object.
    pub fn shape(self, gl: &Context) -> Option<Shape> {
        // SAFETY: a context is current, and the object is bound.
        let [width, height, depth, internal] = self.bound(gl, || unsafe {
            match self {
                Self::Buffer(_) => [gl.get_buffer_parameter_i32(ARRAY_BUFFER, BUFFER_SIZE), 1, 1, 0],
                Self::Renderbuffer(_) => {
                    let [width, height, internal] =
                        [RENDERBUFFER_WIDTH, RENDERBUFFER_HEIGHT, RENDERBUFFER_INTERNAL_FORMAT]
                            .map(|fact| gl.get_renderbuffer_parameter_i32(RENDERBUFFER, fact));
                    [width, height, 1, internal]
                }
                Self::Texture { target, level, .. } => {
                    [TEXTURE_WIDTH, TEXTURE_HEIGHT, TEXTURE_DEPTH, TEXTURE_INTERNAL_FORMAT]
                        .map(|fact| gl.get_tex_level_parameter_i32(target, level, fact))
                }
            }
        })?;
        Some(Shape {
            size: [width, height, depth].map(|side| side.max(0) as usize),
            internal: internal as u32,
        })
    }

    /// Whether it is a renderbuffer with several samples in each pixel.
    pub(crate) fn is_multisampled(self, gl: &Context) -> bool {
        // SAFETY: a context is current, and the renderbuffer is bound.
        let samples = || unsafe { gl.get_renderbuffer_parameter_i32(RENDERBUFFER, RENDERBUFFER_SAMPLES) };
        matches!(self, Self::Renderbuffer(_)) && self.bound(gl, samples) > Some(0)
    }

    /// If this is a texture that is not complete, returns why.
    pub fn incompleteness(self, gl: &Context) -> Option<&'static str> {
        let Self::Texture { name, target, .. } = self else { return None };
        let [point, _] = binding_point(target)?;
        let facts = [TEXTURE_MIN_FILTER, TEXTURE_MAG_FILTER, TEXTURE_BASE_LEVEL, TEXTURE_MAX_LEVEL];
        // SAFETY: a context is current, and the texture is bound.
        let ask = |fact: u32| self.bound(gl, || unsafe { gl.get_tex_parameter_i32(point, fact) });
        let [shrinking, growing, base, last] = facts.map(|fact| ask(fact).unwrap_or(0));
        let shape_of = |level: i32| Self::Texture { name, target, level }.shape(gl);
        let first = shape_of(base)?;

        let is_nearest =
            growing as u32 == NEAREST && [NEAREST, NEAREST_MIPMAP_NEAREST].contains(&(shrinking as u32));
        if Format::of(first.internal).is_some_and(Format::is_integer) && !is_nearest {
            return Some("it holds integers, and its filters are not both GL_NEAREST");
        }
        let has_fixed_levels = gl.supported_extensions().contains("GL_ARB_texture_storage")
            && ask(TEXTURE_IMMUTABLE_FORMAT)? != 0;
        if has_fixed_levels || [NEAREST, LINEAR].contains(&(shrinking as u32)) {
            return None;
        }
        let halvings = first.size[0].max(first.size[1]).checked_ilog2()? as i32;
        let is_there = |level: i32| {
            let halved = [0, 1].map(|axis| (first.size[axis] >> (level - base)).max(1));
            shape_of(level).is_some_and(|shape| shape.size[..2] == halved && shape.internal == first.internal)
        };
        let has_mipmaps = (base..=last.min(base + halvings)).all(is_there);
        (!has_mipmaps)
            .then_some("its GL_TEXTURE_MIN_FILTER needs mipmaps, as the default does, and it has none")
    }
}
