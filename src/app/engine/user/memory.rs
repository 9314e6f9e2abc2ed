//! What is known of an image or a buffer that one or more passes take.

use anyhow::{Context, Result, ensure};
use cardioid::cl::{Parameter, ParameterKind};

use super::data::{Data, Layout};
use super::element::{Element, Scalar};
use super::tokens::Tokens;
use super::{Given, KernelFlags, names};

#[derive(Clone, Debug)]
pub struct Memory {
    pub name: String,
    pub is_image: bool,
    /// The length of the vectors that it is declared with: 1 for `float *`, and 4 for `float4 *` or an image.
    lanes: usize,
    pub layout: Layout,
    pub purpose: Purpose,
    /// What an input holds, or what an output starts as.
    pub contents: Contents,
    /// Whether it is `constant`, or is called a mask or the like, and so is never a picture.
    pub is_table: bool,
    /// Whether any pass declares it `const` or `read_only`.
    pub is_declared_read: bool,
    /// Whether the trial saw it change again when the same step was taken twice.
    pub evolves: bool,
    /// Whether it is zeroed before each step.
    pub is_cleared: bool,
    /// Its length, if it has an element for each of `--items` and not for each pixel.
    pub items: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Output,
    /// What the output with this index held after the last step.
    Previous(usize),
    Input,
}

#[derive(Clone, Debug)]
pub enum Contents {
    Zeros,
    /// Over the range that the user has given, if any.
    Noise(Option<[f64; 2]>),
    Data(Data),
}

/// For an input that holds an output's last step, the index of that output. Otherwise `index` itself.
pub fn newest(memories: &[Memory], index: usize) -> usize {
    if let Purpose::Previous(output) = memories[index].purpose { output } else { index }
}

/// Whether an input holds what the output `index` held after the last step.
pub fn is_paired(memories: &[Memory], index: usize) -> bool {
    memories.iter().any(|memory| memory.purpose == Purpose::Previous(index))
}

impl Memory {
    /// What the declaration and the user say. Whatever may be written counts as an output for now.
    pub fn declared(
        parameter: &Parameter,
        element: Option<Element>,
        tokens: &Tokens,
        flags: &KernelFlags,
    ) -> Result<Self> {
        let (name, is_image) = (&parameter.name, parameter.kind == ParameterKind::Image);
        let says = |word: &str| flags.says(name, word);
        let element = if is_image {
            let verb = if parameter.read_only { "read_image" } else { "write_image" };
            ensure!(
                !tokens.uses_image_as(name, verb, "i"),
                "{verb}i needs an image of signed numbers: use {verb}f or {verb}ui"
            );
            let scalar = if tokens.uses_image_as(name, verb, "ui") { Scalar::Uchar } else { Scalar::Float };
            Element { scalar, lanes: 4 }
        } else {
            element.context("a buffer must be of numbers or vectors, since a struct's layout is not known")?
        };
        let mut contents =
            if says("noise") { Contents::Noise(flags.range_of(name)) } else { Contents::Zeros };
        for given in flags.given_for(name) {
            match given {
                Given::File(path) => contents = Contents::Data(Data::open(path)?),
                Given::Numbers(numbers) => contents = Contents::Data(Data::list(numbers)),
                _ => {}
            }
        }
        let mut memory = Self {
            name: name.clone(),
            is_image,
            lanes: element.lanes,
            layout: Layout {
                scalar: element.scalar,
                channels: element.lanes,
                slots: element.slots(),
                packed: false,
            },
            purpose: if parameter.read_only || says("input") { Purpose::Input } else { Purpose::Output },
            contents,
            is_table: parameter.constant || names::is_table(name),
            is_declared_read: parameter.read_only,
            evolves: false,
            is_cleared: says("clear"),
            items: None,
        };
        if let Some(channels) = flags.channels_of(name) {
            memory.set_channels(channels);
        }
        memory.layout.packed = says("packed") && memory.can_pack();
        Ok(memory)
    }

    /// Adds this memory to `memories`, or merges it with an earlier pass's of the same name. Returns its index.
    pub fn join(self, memories: &mut Vec<Self>) -> Result<usize> {
        let Some(index) = memories.iter().position(|other| other.name == self.name) else {
            memories.push(self);
            return Ok(memories.len() - 1);
        };
        let known = &mut memories[index];
        ensure!(known.has_type_of(&self), "an earlier pass takes `{}` as another type", self.name);
        known.is_declared_read |= self.is_declared_read;
        if self.purpose == Purpose::Output {
            known.purpose = Purpose::Output;
        }
        Ok(index)
    }

    pub fn has_type_of(&self, other: &Self) -> bool {
        (self.is_image, self.layout.scalar, self.lanes) == (other.is_image, other.layout.scalar, other.lanes)
    }

    /// Whether the two could be swapped.
    pub fn is_like(&self, other: &Self) -> bool {
        (self.is_image, self.layout, self.is_table) == (other.is_image, other.layout, other.is_table)
    }

    /// Whether its type leaves open how many numbers make a pixel.
    pub fn is_plain_numbers(&self) -> bool {
        self.lanes == 1
    }

    /// Sets how many numbers make a pixel. A buffer of vectors keeps one vector for each pixel.
    pub fn set_channels(&mut self, channels: usize) {
        if self.is_plain_numbers() {
            (self.layout.channels, self.layout.slots) = (channels, channels);
        }
    }

    /// Whether each of its numbers could be a colour, as 0xAARRGGBB.
    pub fn can_pack(&self) -> bool {
        matches!(self.layout.scalar, Scalar::Int | Scalar::Uint) && self.layout.channels == 1
    }

    /// Whether it is an output that a pass may also read. That rules out an image that is only `write_only`.
    pub fn is_readable_output(&self) -> bool {
        self.purpose == Purpose::Output && (!self.is_image || self.is_declared_read)
    }

    pub fn is_input_table(&self) -> bool {
        self.is_table && self.purpose == Purpose::Input
    }

    pub fn data(&self) -> Option<&Data> {
        if let Contents::Data(data) = &self.contents { Some(data) } else { None }
    }

    /// The size of the picture in its file, if it has one.
    pub fn picture_size(&self) -> Option<[u32; 2]> {
        let data = self.data().filter(|_| !self.is_table && self.items.is_none())?;
        data.size(if self.is_image { 1 } else { self.layout.channels }).filter(|size| size[1] > 1)
    }
}
