//! What a kernel can take as an argument.

use bytemuck::Pod;

use super::{Buffer, Image, Sampler};
use sealed::{Encode, Encoded, Token};

/// A kernel argument.
///
/// | The kernel declares | Pass |
/// |---|---|
/// | a number, or a vector such as `float2` | the number, or an array of them |
/// | a struct | a [`Value`] |
/// | a `global` or `constant` pointer | a [`Buffer`], or an `Option<&Buffer>` if it may be null |
/// | a `local` pointer | a [`Local`] |
/// | `image2d_t` | an [`Image`] |
/// | `sampler_t` | a [`Sampler`] |
///
/// A number must have the declared size, and be a float exactly where a float is declared. A `float3`
/// takes four numbers.
pub trait Arg: Encode {}

impl<T: Encode> Arg for T {}

pub(crate) mod sealed {
    use crate::cl::handle::{Memory, Object};

    /// Keeps handles private, so that a shared one cannot be copied out of its guard.
    pub struct Token(pub(crate) ());

    pub enum Encoded<'a> {
        Value(&'a [u8]),
        /// The numbers' bytes, the name of their type in OpenCL C, and how many numbers there are.
        Numbers(&'a [u8], &'static str, usize),
        Buffer(Option<&'a Memory>),
        Image(&'a Memory),
        Sampler(&'a Object),
        Local(usize),
    }

    pub trait Encode {
        fn encode(&self, token: Token) -> Encoded<'_>;
    }
}

/// An argument that is passed as its bytes, such as a `#[repr(C)]` struct.
#[derive(Clone, Copy, Debug)]
pub struct Value<'a>(pub &'a [u8]);

impl<'a> Value<'a> {
    /// The bytes of `value`.
    pub fn of(value: &'a impl Pod) -> Self {
        Self(bytemuck::bytes_of(value))
    }
}

/// This many bytes of `local` memory for each work group.
#[derive(Clone, Copy, Debug)]
pub struct Local(pub usize);

impl Encode for Value<'_> {
    fn encode(&self, _: Token) -> Encoded<'_> {
        Encoded::Value(self.0)
    }
}

impl Encode for Local {
    fn encode(&self, _: Token) -> Encoded<'_> {
        Encoded::Local(self.0)
    }
}

impl Encode for Buffer {
    fn encode(&self, _: Token) -> Encoded<'_> {
        Encoded::Buffer(Some(&self.memory))
    }
}

impl Encode for Option<&Buffer> {
    fn encode(&self, _: Token) -> Encoded<'_> {
        Encoded::Buffer(self.map(|buffer| &buffer.memory))
    }
}

impl Encode for Image {
    fn encode(&self, _: Token) -> Encoded<'_> {
        Encoded::Image(&self.memory)
    }
}

impl Encode for Sampler {
    fn encode(&self, _: Token) -> Encoded<'_> {
        Encoded::Sampler(&self.0)
    }
}

macro_rules! encode_numbers {
    ($($number:ty: $name:literal),+) => {$(
        impl Encode for $number {
            fn encode(&self, _: Token) -> Encoded<'_> {
                Encoded::Numbers(bytemuck::bytes_of(self), $name, 1)
            }
        }

        impl<const N: usize> Encode for [$number; N] {
            fn encode(&self, _: Token) -> Encoded<'_> {
                Encoded::Numbers(bytemuck::cast_slice(self), $name, N)
            }
        }
    )+};
}
encode_numbers!(
    i8: "char", u8: "uchar", i16: "short", u16: "ushort", i32: "int", u32: "uint", i64: "long", u64: "ulong",
    f32: "float", f64: "double"
);

/// The scalar type and the size in bytes of a built-in type such as `float3`.
fn scalar_and_size(type_name: &str) -> Option<(&str, usize)> {
    let scalar = type_name.trim_end_matches(|c: char| c.is_ascii_digit());
    let lanes = match &type_name[scalar.len()..] {
        "" => 1,
        "2" => 2,
        "3" | "4" => 4,
        "8" => 8,
        "16" => 16,
        _ => return None,
    };
    let size = match scalar {
        "char" | "uchar" => 1,
        "short" | "ushort" => 2,
        "int" | "uint" | "float" => 4,
        "long" | "ulong" | "double" => 8,
        _ => return None,
    };
    Some((scalar, lanes * size))
}

impl Encoded<'_> {
    /// Whether this argument is wrong for a parameter of the type `declared`, as an `f64` or an `i32`
    /// is for a `float`. An `i32` may be given for a `uint`. A struct's size is not known, so anything
    /// passes for one.
    pub(super) fn misfits(&self, declared: &str) -> bool {
        let Some((scalar, size)) = scalar_and_size(declared) else { return false };
        let is_float = |name: &str| matches!(name, "float" | "double");
        match *self {
            Self::Value(bytes) => bytes.len() != size,
            Self::Numbers(bytes, given, _) => {
                bytes.len() != size || (given != scalar && (is_float(given) || is_float(scalar)))
            }
            _ => false,
        }
    }

    /// Words for this argument's type, for an error message.
    pub(super) fn describe(&self) -> String {
        match *self {
            Self::Numbers(_, name, 1) => format!("`{name}`"),
            Self::Numbers(bytes, name, count) => {
                format!("{count} of `{name}`, which are {} bytes", bytes.len())
            }
            Self::Value(bytes) => format!("{} bytes", bytes.len()),
            _ => "something of another size".into(),
        }
    }
}
