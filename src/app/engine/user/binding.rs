//! What kind of thing each of a kernel's arguments is, from its declaration.

use anyhow::{Context, Result, bail, ensure};
use cardioid::cl::{Edge, Filter, Parameter, ParameterKind};

use super::element::{Element, Scalar};
use super::memory::Memory;
use super::source::{Inputs, Source};
use super::tokens::Tokens;
use super::{Given, KernelFlags, names};

#[derive(Clone, Copy, Debug)]
pub(super) enum Role {
    Numbers(Element),
    /// An image or a buffer, by its index among those of all passes.
    Memory(usize),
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

fn role(
    parameter: &Parameter,
    base: &str,
    tokens: &Tokens,
    flags: &KernelFlags,
    memories: &mut Vec<Memory>,
) -> Result<Role> {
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
            Role::Memory(Memory::declared(parameter, element, tokens, flags)?.join(memories)?)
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

impl Binding {
    /// An image or a buffer is added to `memories`, unless an earlier pass has one of its name.
    pub(super) fn new(
        parameter: &Parameter,
        tokens: &Tokens,
        flags: &KernelFlags,
        memories: &mut Vec<Memory>,
    ) -> Result<Self> {
        let base = tokens.resolve(parameter.type_name.trim_end_matches(['*', ' '])).replace("unsigned ", "u");
        let type_name = if parameter.type_name.ends_with('*') { format!("{base}*") } else { base.clone() };
        let name = parameter.name.clone();
        let role = role(parameter, &base, tokens, flags, memories)
            .with_context(|| format!("cannot bind the argument `{type_name} {name}`"))?;
        Ok(Self { name, type_name, sources: Vec::new(), role })
    }

    pub(super) fn memory(&self) -> Option<usize> {
        if let Role::Memory(index) = self.role { Some(index) } else { None }
    }

    /// Whether `name` is its own, whatever the case and the underscores.
    pub(super) fn is_called(&self, name: &str) -> bool {
        names::normalise(&self.name) == names::normalise(name)
    }

    pub fn has_slider(&self) -> bool {
        matches!(self.sources.first(), Some(Source::Slider(_)))
    }

    /// Whether it takes whole numbers only.
    pub fn is_whole(&self) -> bool {
        matches!(self.role, Role::Numbers(element) if element.scalar.is_whole())
    }

    /// Its value as the kernel takes it.
    pub(super) fn bytes(&self, inputs: &Inputs) -> Vec<u8> {
        let mut bytes = Vec::new();
        if let Role::Numbers(element) = self.role {
            for source in &self.sources {
                element.scalar.push(source.value(inputs), &mut bytes);
            }
            bytes.resize(element.slots() * element.scalar.bytes(), 0);
        }
        bytes
    }
}
