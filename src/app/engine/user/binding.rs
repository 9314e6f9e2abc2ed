//! Deciding, from its name, its type and its use, what each of a kernel's arguments is given.

use anyhow::{Context, Result, anyhow, bail, ensure};
use cardioid::cl::{Edge, Filter, Parameter, ParameterKind};

use super::data::{Data, Layout};
use super::element::{Element, Scalar};
use super::source::{Inputs, Rows, Source};
use super::{Given, KernelFlags, Text, names};

/// An image or a buffer.
#[derive(Clone, Debug)]
pub(super) struct Memory {
    pub is_image: bool,
    pub layout: Layout,
    pub purpose: Purpose,
    /// What an input holds, or what an output starts as.
    pub contents: Contents,
    /// Whether it is `constant`, or is called a mask or the like, and so is never a picture.
    pub is_table: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Purpose {
    Output,
    /// What the output with this index among the arguments held after the last step.
    Previous(usize),
    Input,
}

#[derive(Clone, Debug)]
pub(super) enum Contents {
    Zeros,
    /// Over the range that the user has given, if any.
    Noise(Option<[f64; 2]>),
    Data(Data),
}

#[derive(Clone, Debug)]
pub(super) enum Role {
    Numbers(Element),
    Memory(Memory),
    /// With the bytes in an element, and the number of them if the user has said.
    Local(usize, Option<usize>),
    Sampler(Filter, Edge),
    Log,
}

/// One argument, and what it is given.
#[derive(Clone, Debug)]
pub struct Binding {
    /// Its name in the kernel.
    pub name: String,
    /// Its type, with a `typedef` seen through.
    pub type_name: String,
    /// One for each part of a number or a vector.
    pub sources: Vec<Source>,
    pub(super) role: Role,
}

/// Binds each parameter by itself. [`connect`] then settles the images and buffers.
pub(super) fn bind(parameters: &[Parameter], text: &Text, flags: &KernelFlags) -> Result<Vec<Binding>> {
    let bind = |parameter: &Parameter| {
        let base = text.resolve(parameter.type_name.trim_end_matches(['*', ' '])).replace("unsigned ", "u");
        let type_name = if parameter.type_name.ends_with('*') { format!("{base}*") } else { base.clone() };
        let name = parameter.name.clone();
        let role = role(parameter, &base, text, flags)
            .with_context(|| format!("cannot bind the argument `{type_name} {name}`"))?;
        Ok(Binding { name, type_name, sources: Vec::new(), role })
    };
    parameters.iter().map(bind).collect()
}

fn role(parameter: &Parameter, base: &str, text: &Text, flags: &KernelFlags) -> Result<Role> {
    let (name, element) = (&parameter.name, Element::named(base));
    let says = |word: &str| flags.says(name, word);
    let role = match parameter.kind {
        _ if base == "DebugLog" => Role::Log,
        ParameterKind::Value => Role::Numbers(
            element
                .filter(|element| element.lanes <= 4)
                .context("a value must be a number, or a vector of up to four")?,
        ),
        ParameterKind::Sampler => {
            let edge =
                [("repeat", Edge::Repeat), ("zero", Edge::Zero)].into_iter().find(|(word, _)| says(word));
            let filter = if says("linear") { Filter::Linear } else { Filter::Nearest };
            Role::Sampler(filter, edge.map_or(Edge::Extend, |(_, edge)| edge))
        }
        ParameterKind::Local => {
            let element = element.context("local memory must be of numbers or vectors")?;
            let count = flags.given_for(name).find_map(|given| match given {
                Given::Numbers(numbers) => Some(numbers[0] as usize),
                _ => None,
            });
            Role::Local(element.slots() * element.scalar.bytes(), count)
        }
        ParameterKind::Image | ParameterKind::Buffer => {
            Role::Memory(memory(parameter, element, text, flags)?)
        }
        _ => bail!("only 2-D images, buffers, local memory, samplers and numbers can be given"),
    };
    for given in flags.given_for(name) {
        let fits = match (&role, given) {
            (Role::Numbers(element), Given::Numbers(all)) => {
                all.len() == element.lanes && all.iter().all(|&number| element.scalar.holds(number))
            }
            (Role::Local(..), Given::Numbers(all)) => {
                matches!(all[..], [count] if count >= 1.0 && Scalar::Int.holds(count))
            }
            (role, Given::Word("linear" | "repeat" | "zero")) => matches!(role, Role::Sampler(..)),
            (role, _) => matches!(role, Role::Memory(_)),
        };
        ensure!(fits, "--arg cannot set it to {given}");
    }
    Ok(role)
}

fn memory(
    parameter: &Parameter,
    element: Option<Element>,
    text: &Text,
    flags: &KernelFlags,
) -> Result<Memory> {
    let (name, is_image) = (&parameter.name, parameter.kind == ParameterKind::Image);
    let says = |word: &str| flags.says(name, word);
    let is_table = parameter.constant || (parameter.read_only && names::is_table(name));
    let layout = if is_image {
        let verb = if parameter.read_only { "read_image" } else { "write_image" };
        ensure!(
            !text.uses_image_as(name, verb, "i"),
            "{verb}i needs an image of signed numbers: use {verb}f or {verb}ui"
        );
        let scalar = if text.uses_image_as(name, verb, "ui") { Scalar::Uchar } else { Scalar::Float };
        Layout { scalar, channels: 4, slots: 4, packed: false }
    } else {
        let element = element
            .context("a buffer must be of numbers or vectors, since a struct's layout is not known")?;
        let said = [("grey", 1), ("rgb", 3), ("rgba", 4)].into_iter().find(|(word, _)| says(word));
        let channels = match element.lanes {
            1 if !is_table => said.map_or_else(|| text.channels(name), |(_, channels)| channels),
            lanes => lanes,
        };
        let can_pack = matches!(element.scalar, Scalar::Int | Scalar::Uint) && channels == 1;
        let packed =
            can_pack && (says("packed") || (text.packs_colours() && !says("counts") && !says("values")));
        Layout { scalar: element.scalar, channels, slots: channels.max(element.slots()), packed }
    };
    let mut contents = if says("noise") { Contents::Noise(flags.range_of(name)) } else { Contents::Zeros };
    for given in flags.given_for(name) {
        match given {
            Given::File(path) => contents = Contents::Data(Data::open(path)?),
            Given::Numbers(numbers) => contents = Contents::Data(Data::list(numbers)),
            _ => {}
        }
    }
    ensure!(!(parameter.read_only && says("output")), "it is read-only, so it cannot be the output");
    let purpose = if parameter.read_only || says("input") { Purpose::Input } else { Purpose::Output };
    Ok(Memory { is_image, layout, purpose, contents, is_table })
}

/// Tells outputs from inputs, and joins each input that has no file to an output of its type. Returns
/// the index of the output that is shown.
pub(super) fn connect(bindings: &mut [Binding], text: &Text, flags: &KernelFlags) -> Result<usize> {
    let with = |bindings: &[Binding], purpose: Purpose| -> Vec<usize> {
        (0..bindings.len())
            .filter(|&at| bindings[at].memory().is_some_and(|memory| memory.purpose == purpose))
            .collect()
    };
    // Many kernels leave `const` off their inputs.
    let writable = with(bindings, Purpose::Output);
    let is_written = |binding: &Binding| {
        binding.memory().is_some_and(|memory| memory.is_image)
            || text.writes(&binding.name)
            || flags.says(&binding.name, "output")
    };
    let mut outputs: Vec<usize> = writable.iter().copied().filter(|&at| is_written(&bindings[at])).collect();
    if outputs.is_empty() {
        let by_name = writable.iter().find(|&&at| names::is_output(&bindings[at].name));
        outputs.extend(by_name.or(writable.last()));
    }
    for &at in writable.iter().filter(|at| !outputs.contains(at)) {
        bindings[at].memory_mut().into_iter().for_each(|memory| memory.purpose = Purpose::Input);
    }
    let rank = |binding: &Binding| {
        (
            !flags.says(&binding.name, "output"),
            !binding.memory().is_some_and(|memory| memory.is_image || memory.layout.channels > 2),
        )
    };
    let shown = outputs
        .iter()
        .copied()
        .min_by_key(|&at| rank(&bindings[at]))
        .context("it has no output: give it an image2d_t or a global buffer")?;

    let inputs = with(bindings, Purpose::Input);
    if let Some(path) = &flags.dropped {
        let is_table = |at: usize| bindings[at].memory().is_some_and(|memory| memory.is_table);
        let at = inputs.iter().copied().min_by_key(|&at| is_table(at)).unwrap_or(shown);
        let data = Data::open(path).with_context(|| format!("the argument `{}`", bindings[at].name))?;
        bindings[at]
            .memory_mut()
            .into_iter()
            .for_each(|memory| memory.contents = Contents::Data(data.clone()));
    }
    for at in inputs {
        let Some(input) =
            bindings[at].memory().filter(|input| !matches!(input.contents, Contents::Data(_))).cloned()
        else {
            continue;
        };
        let is_alike = |output: &Memory| {
            (output.is_image, output.layout) == (input.is_image, input.layout) && !input.is_table
        };
        match outputs.iter().position(|&output| bindings[output].memory().is_some_and(is_alike)) {
            Some(free) => {
                let output = outputs.remove(free);
                if matches!(input.contents, Contents::Noise(_)) {
                    bindings[output]
                        .memory_mut()
                        .into_iter()
                        .for_each(|memory| memory.contents = input.contents.clone());
                }
                bindings[at]
                    .memory_mut()
                    .into_iter()
                    .for_each(|memory| memory.purpose = Purpose::Previous(output));
            }
            None if matches!(input.contents, Contents::Noise(_)) => {}
            None => {
                let Binding { name, type_name, .. } = &bindings[at];
                return Err(anyhow!(
                    "the input `{type_name} {name}` has no data: give it a PNG, a JPEG, an .npy or a list with --arg {name}=..."
                ));
            }
        }
    }
    Ok(shown)
}

impl Binding {
    pub(super) fn memory(&self) -> Option<&Memory> {
        if let Role::Memory(memory) = &self.role { Some(memory) } else { None }
    }

    pub(super) fn memory_mut(&mut self) -> Option<&mut Memory> {
        if let Role::Memory(memory) = &mut self.role { Some(memory) } else { None }
    }

    pub fn has_slider(&self) -> bool {
        matches!(self.sources.first(), Some(Source::Slider(_)))
    }

    /// Whether it takes whole numbers only.
    pub fn is_whole(&self) -> bool {
        matches!(self.role, Role::Numbers(element) if element.scalar.is_whole())
    }

    /// Its value as the kernel takes it.
    pub(super) fn bytes(&self, inputs: &Inputs, rows: Rows) -> Vec<u8> {
        let mut bytes = Vec::new();
        if let Role::Numbers(element) = self.role {
            self.sources
                .iter()
                .for_each(|source| element.scalar.push(source.value(inputs, rows), &mut bytes));
            bytes.resize(element.slots() * element.scalar.bytes(), 0);
        }
        bytes
    }
}
