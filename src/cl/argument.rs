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
pub trait Arg: Encode {}

impl<T: Encode> Arg for T {}

pub(crate) mod sealed {
    use crate::cl::handle::{Memory, Object};

    /// Keeps handles private, so that a shared one cannot be copied out of its guard.
    pub struct Token(pub(crate) ());

    pub enum Encoded<'a> {
        Value(&'a [u8]),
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
    ($($number:ty),+) => {$(
        impl Encode for $number {
            fn encode(&self, _: Token) -> Encoded<'_> {
                Encoded::Value(bytemuck::bytes_of(self))
            }
        }

        impl<const N: usize> Encode for [$number; N] {
            fn encode(&self, _: Token) -> Encoded<'_> {
                Encoded::Value(bytemuck::cast_slice(self))
            }
        }
    )+};
}
encode_numbers!(i8, u8, i16, u16, i32, u32, i64, u64, f32, f64);
