//! What kind of thing each of a kernel's arguments is, from its declaration.

use anyhow::{Context, Result, bail, ensure};
use cardioid::cl::{self, Arg, Edge, Filter, Local, Parameter, ParameterKind};

use super::element::{Element, Scalar};
use super::memory::Memory;
use super::source::{Inputs, Source};
use super::tokens::Tokens;
use super::{Given, KernelFlags};

/// The pixels on each side of a work group that a `local` argument has room for.
const HALO: usize = 8;

pub(super) enum Role {
    Numbers(Element),
    /// An image or a buffer, by its index among those of all passes.
    Memory(usize),
    /// A sampler or local memory, which is the same in every launch.
    Fixed(Box<dyn Arg + Send>, Meaning),
    Log,
}

/// An argument's meaning and, if that is a guess, what `--arg NAME=` takes to override it.
#[derive(Clone)]
pub struct Meaning {
    pub text: String,
    pub choices: Option<&'static str>,
}

/// One argument, and what it is given.
pub struct Binding {
    /// Its name in the kernel.
    pub name: String,
    /// Its type, with a `typedef` seen through.
    pub type_name: String,
    /// One for each part of a number or a vector.
    pub sources: Vec<Source>,
    pub(super) role: Role,
}

/// Binds the arguments of one kernel function.
pub(super) struct Binder<'a> {
    pub context: &'a cl::Context,
    pub tokens: &'a Tokens,
    pub flags: &'a KernelFlags,
    pub group: [u32; 2],
    /// The bytes that the device can spare for each `local` argument.
    pub local_room: usize,
    /// Takes an image or a buffer as it is declared, and returns its index among those of all passes.
    pub index_of: &'a mut dyn FnMut(Memory) -> Result<usize>,
}

impl Binder<'_> {
    pub fn bind(&mut self, parameter: &Parameter) -> Result<Binding> {
        let base =
            self.tokens.resolve(parameter.type_name.trim_end_matches(['*', ' '])).replace("unsigned ", "u");
        let type_name = if parameter.type_name.ends_with('*') { format!("{base}*") } else { base.clone() };
        let name = parameter.name.clone();
        let role = self
            .role(parameter, &base)
            .with_context(|| format!("cannot bind the argument `{type_name} {name}`"))?;
        Ok(Binding { name, type_name, sources: Vec::new(), role })
    }

    fn role(&mut self, parameter: &Parameter, base: &str) -> Result<Role> {
        let (name, element) = (&parameter.name, Element::named(base));
        let role = match parameter.kind {
            _ if base == "DebugLog" => Role::Log,
            ParameterKind::Value => Role::Numbers(
                element
                    .filter(|element| element.lanes <= 4)
                    .context("a value must be a number, or a vector of up to four")?,
            ),
            ParameterKind::Sampler => self.sampler(name)?,
            ParameterKind::Local => {
                self.local(name, element.context("local memory must be of numbers or vectors")?)
            }
            ParameterKind::Image | ParameterKind::Buffer => {
                let memory = Memory::declared(parameter, element, self.tokens, self.flags)?;
                Role::Memory((self.index_of)(memory)?)
            }
            _ => bail!("only 2-D images, buffers, local memory, samplers and numbers can be given"),
        };
        for given in self.flags.given_for(name) {
            let fits = match (&role, given) {
                (Role::Numbers(element), Given::Numbers(all)) => {
                    all.len() == element.lanes && all.iter().all(|&number| element.scalar.holds(number))
                }
                (_, Given::Numbers(all)) if parameter.kind == ParameterKind::Local => {
                    matches!(all[..], [count] if count >= 1.0 && Scalar::Int.holds(count))
                }
                (_, Given::Word("linear" | "repeat" | "zero")) => parameter.kind == ParameterKind::Sampler,
                _ => matches!(role, Role::Memory(_)),
            };
            ensure!(fits, "--arg cannot set it to {given}");
        }
        Ok(role)
    }

    fn sampler(&self, name: &str) -> Result<Role> {
        let says = |word: &str| self.flags.says(name, word);
        let (filter, inside) = if says("linear") {
            (Filter::Linear, "blended pixels")
        } else {
            (Filter::Nearest, "the nearest pixel")
        };
        let (edge, outside) = if says("repeat") {
            (Edge::Repeat, "coordinates from 0 to 1, repeating")
        } else if says("zero") {
            (Edge::Zero, "zero beyond the edge")
        } else {
            (Edge::Extend, "the edge extended")
        };
        let meaning =
            Meaning { text: format!("{inside}, {outside}"), choices: Some("linear, repeat or zero") };
        Ok(Role::Fixed(Box::new(cl::Sampler::new(self.context, filter, edge)?), meaning))
    }

    /// Unless the user gives a length, local memory holds a work group's tile and a halo, as far as there is room.
    fn local(&self, name: &str, element: Element) -> Role {
        let given = self.flags.given_for(name).find_map(|given| match given {
            Given::Numbers(numbers) => Some(numbers[0] as u32 as usize),
            _ => None,
        });
        let [x, y] = self.group.map(|side| side as usize);
        let with_halo = (x + 2 * HALO) * (y + 2 * HALO);
        let length = given.unwrap_or(with_halo.min(self.local_room / element.bytes()).max(x * y));
        let meaning = Meaning {
            text: format!("local memory, {length} elements"),
            choices: given.is_none().then_some("COUNT"),
        };
        Role::Fixed(Box::new(Local(length * element.bytes())), meaning)
    }
}

impl Binding {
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
            bytes.resize(element.bytes(), 0);
        }
        bytes
    }
}
