//! Deciding, from its name and type, what each of a kernel's arguments is given.

use super::source::{Inputs, Rows, Source};
use super::{Text, names};
use anyhow::{Result, anyhow};
use cardioid::cl::{Parameter, ParameterKind};

/// What a kernel writes. The buffers' numbers are those of `kernels/engine/convert.cl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Output {
    Counts = 0,
    Bytes = 1,
    Floats = 2,
    Image,
    UnsignedImage,
}

#[derive(Clone, Debug)]
pub(super) enum Role {
    Output(Output),
    Log,
    Numbers,
}

/// One argument, and what it is given.
#[derive(Clone, Debug)]
pub struct Binding {
    /// Its name in the kernel.
    pub name: String,
    /// Its type, with a `typedef` seen through.
    pub type_name: String,
    /// One for a scalar, two for a pair, none for memory.
    pub sources: Vec<Source>,
    pub(super) role: Role,
}

impl Binding {
    pub(super) fn new(parameter: &Parameter, text: &Text) -> Result<Self> {
        let Parameter { name, kind, read_only, .. } = parameter;
        let pointer = parameter.type_name.ends_with('*');
        let base = text.resolve(parameter.type_name.trim_end_matches(['*', ' '])).replace("unsigned ", "u");
        let type_name = if pointer { format!("{base}*") } else { base };
        let unbound = |why: &str| anyhow!("cannot bind the argument `{type_name} {name}`: {why}");

        let output = |output: Output| (Role::Output(output), Vec::new());
        let (role, sources) = match type_name.as_str() {
            "DebugLog*" => (Role::Log, Vec::new()),
            _ if *read_only && (pointer || type_name == "image2d_t") => {
                return Err(unbound("there is no input data to give it"));
            }
            _ if pointer && *kind != ParameterKind::Buffer => {
                return Err(unbound("only a global pointer can be the output"));
            }
            "image2d_t" => {
                output(if text.has("write_imageui") { Output::UnsignedImage } else { Output::Image })
            }
            "int*" | "uint*" => output(Output::Counts),
            "uchar4*" => output(Output::Bytes),
            "float4*" => output(Output::Floats),
            _ if pointer => return Err(unbound("an output buffer must be of int, uint, uchar4 or float4")),
            "int" | "uint" | "long" | "ulong" | "float" | "double" => {
                (Role::Numbers, vec![names::scalar(name).unwrap_or(Source::Slider(names::first_value(name)))])
            }
            "int2" | "uint2" | "float2" | "double2" => {
                (Role::Numbers, names::pair(name).unwrap_or([Source::Slider(0.0); 2]).to_vec())
            }
            _ => {
                return Err(unbound(
                    "a value must be an int, uint, long, ulong, float or double, or a pair of them",
                ));
            }
        };
        Ok(Self { name: name.clone(), type_name, sources, role })
    }

    /// Whether `name` means this argument, whatever its case and underscores.
    pub fn is_called(&self, name: &str) -> bool {
        names::normalise(name) == names::normalise(&self.name)
    }

    /// Whether it takes whole numbers only.
    pub fn is_whole(&self) -> bool {
        self.type_name.contains("int") || self.type_name.contains("long")
    }

    /// Fixes it at `values`, one for each component.
    pub(super) fn set(&mut self, values: &[f64]) -> Result<()> {
        let bits = if self.type_name.contains("long") { 64 } else { 32 };
        let half = 2_f64.powi(bits - 1);
        let range = if self.type_name.starts_with('u') { 0.0..2.0 * half } else { -half..half };
        let fits = |value: &f64| !self.is_whole() || (value.fract() == 0.0 && range.contains(value));
        if values.len() != self.sources.len() || !values.iter().all(fits) {
            return Err(anyhow!("--arg cannot set `{} {}` to {values:?}", self.type_name, self.name));
        }
        self.sources = values.iter().copied().map(Source::Slider).collect();
        Ok(())
    }

    /// Its value as the kernel takes it. A number too large for its type saturates.
    pub(super) fn bytes(&self, inputs: &Inputs, rows: Rows) -> Vec<u8> {
        let encode = |value: f64| match self.type_name.trim_end_matches('2') {
            "int" => (value as i32).to_ne_bytes().to_vec(),
            "uint" => (value as u32).to_ne_bytes().to_vec(),
            "long" => (value as i64).to_ne_bytes().to_vec(),
            "ulong" => (value as u64).to_ne_bytes().to_vec(),
            "float" => (value as f32).to_ne_bytes().to_vec(),
            _ => value.to_ne_bytes().to_vec(),
        };
        self.sources.iter().flat_map(|source| encode(source.value(inputs, rows))).collect()
    }

    /// What it is given, in words.
    pub fn meaning(&self) -> String {
        match self.role {
            Role::Output(Output::Counts) => "output: counts".into(),
            Role::Output(Output::Bytes | Output::Floats) => "output: pixels".into(),
            Role::Output(Output::Image) => "output: the texture".into(),
            Role::Output(Output::UnsignedImage) => "output: an integer texture".into(),
            Role::Log => "the debug log".into(),
            Role::Numbers => self.sources.iter().map(Source::to_string).collect::<Vec<String>>().join("; "),
        }
    }
}
