//! OpenCL's numbers and vectors, as bytes.

/// In the order of `kernels/engine/convert.cl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Char,
    Uchar,
    Short,
    Ushort,
    Int,
    Uint,
    Long,
    Ulong,
    Float,
    Double,
}

/// Each with its name in OpenCL and in NumPy.
const SCALARS: [(Scalar, &str, &str); 10] = [
    (Scalar::Char, "char", "i1"),
    (Scalar::Uchar, "uchar", "u1"),
    (Scalar::Short, "short", "i2"),
    (Scalar::Ushort, "ushort", "u2"),
    (Scalar::Int, "int", "i4"),
    (Scalar::Uint, "uint", "u4"),
    (Scalar::Long, "long", "i8"),
    (Scalar::Ulong, "ulong", "u8"),
    (Scalar::Float, "float", "f4"),
    (Scalar::Double, "double", "f8"),
];

/// Runs `$body` with `$type` standing for the Rust type of `$scalar`.
macro_rules! with_type {
    ($scalar:expr, $type:ident => $body:expr) => {
        with_type!($scalar, $type => $body; Char i8, Uchar u8, Short i16, Ushort u16, Int i32, Uint u32,
            Long i64, Ulong u64, Float f32, Double f64)
    };
    ($scalar:expr, $type:ident => $body:expr; $($name:ident $rust:ty),+) => {
        match $scalar {
            $(Scalar::$name => {
                type $type = $rust;
                $body
            })+
        }
    };
}

#[allow(clippy::unnecessary_cast, reason = "each cast is also made for `f64` itself")]
impl Scalar {
    pub fn of_numpy(name: &str) -> Option<Self> {
        SCALARS.iter().find(|(.., numpy)| *numpy == name.replace("b1", "u1")).map(|(scalar, ..)| *scalar)
    }

    pub fn name(self) -> &'static str {
        SCALARS[self as usize].1
    }

    pub fn numpy_name(self) -> &'static str {
        SCALARS[self as usize].2
    }

    pub fn bytes(self) -> usize {
        with_type!(self, Number => size_of::<Number>())
    }

    pub fn is_whole(self) -> bool {
        !matches!(self, Self::Float | Self::Double)
    }

    /// Whether it can hold `value`, if only rounded to a float.
    pub fn holds(self, value: f64) -> bool {
        !self.is_whole() || with_type!(self, Number => value as Number as f64 == value)
    }

    /// Appends `value`. One that is too large saturates.
    pub fn push(self, value: f64, bytes: &mut Vec<u8>) {
        with_type!(self, Number => bytes.extend_from_slice(&(value as Number).to_ne_bytes()));
    }

    /// Number `index` in `bytes`.
    pub fn get(self, bytes: &[u8], index: usize) -> f64 {
        let bytes = &bytes[index * self.bytes()..][..self.bytes()];
        with_type!(self, Number => bytemuck::pod_read_unaligned::<Number>(bytes) as f64)
    }
}

/// A number, or a vector of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Element {
    pub scalar: Scalar,
    pub lanes: usize,
}

impl Element {
    /// Parses `float4` and the like. A `bool` is taken for a byte.
    pub fn named(name: &str) -> Option<Self> {
        let base = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let (scalar, ..) = SCALARS.iter().find(|(_, name, _)| *name == base.replace("bool", "uchar"))?;
        let lanes = if base == name { Some(1) } else { name[base.len()..].parse().ok() };
        Some(Self { scalar: *scalar, lanes: lanes.filter(|lanes| [1, 2, 3, 4, 8, 16].contains(lanes))? })
    }

    /// The numbers that it has room for. A vector of three is as large as one of four.
    pub fn slots(self) -> usize {
        self.lanes.next_power_of_two()
    }

    pub fn bytes(self) -> usize {
        self.slots() * self.scalar.bytes()
    }
}
