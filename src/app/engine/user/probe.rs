//! Taking a step on made-up data, to see what it does to each image and buffer.

use std::ops::Range;

use anyhow::Result;

use super::Inputs;
use super::data::{Data, Layout};
use super::element::Scalar;
use super::grid::Shape;
use super::memory::{Memory, Purpose};
use super::step::Step;
use super::store::{Store, room};
use crate::engine::device::area;
use crate::fractal::{Decimal, Iteration, Scene, View};

/// The made-up numbers repeat after this many. It is prime, so that rows differ.
const PERIOD: u32 = 4099;

/// What a step did to one memory. Its "numbers" are scalars, or the pixels of an image.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Trace {
    /// One past the last number that changed, or 0 if none did.
    pub end: usize,
    /// The share of the numbers before that which changed.
    pub density: f64,
    /// Whether the numbers that changed look like 0xAARRGGBB colours.
    pub has_packed_colours: bool,
    checksum: u32,
}

pub struct Probe {
    inputs: Inputs,
    pub shape: Shape,
    stores: Vec<Store>,
    /// One for each memory. A memory that is declared as an input has an empty trace.
    pub traces: Vec<Trace>,
}

/// A view with most kinds of pixel in it, which is quick to compute.
pub fn scene(size: [u32; 2]) -> Scene {
    let view = View { centre: [Decimal::new(-5, -1), Decimal::new(2, -1)], ..View::home(size) };
    Scene { iteration: Iteration::up_to(24), ..Scene::new(view) }
}

impl Probe {
    /// Takes a step on a picture of `size`.
    pub fn take(step: &Step, size: [u32; 2]) -> Result<Self> {
        Self::with_cut(step, size, None)
    }

    /// With a `cut` of `(2, 100)`, memory 2 holds zeros from its number 100 on.
    fn with_cut(step: &Step, size: [u32; 2], cut: Option<(usize, usize)>) -> Result<Self> {
        let (shape, mut stores, mut starts) = (step.shape(size)?, Vec::new(), Vec::new());
        // Many kernels do nothing in their first frame, or with no button down.
        let inputs =
            Inputs { told: shape.told, frame: 1, time: 1.0, buttons: 1, ..Inputs::still(scene(size)) };
        for (index, memory) in step.memories.iter().enumerate() {
            let mut bytes = made_up(memory, index, shape);
            if let Some((_, from)) = cut.filter(|&(which, _)| which == index) {
                bytes.truncate(from * memory.layout.scalar.bytes());
            }
            stores.push(Store::new(&step.queue, memory, shape, &bytes)?);
            starts.push(if memory.purpose == Purpose::Output && !memory.is_cleared {
                bytes
            } else {
                Vec::new()
            });
        }
        step.launch(&stores, &inputs, None)?;
        let mut traces = Vec::new();
        for ((memory, store), before) in step.memories.iter().zip(&stores).zip(starts) {
            traces.push(match memory.purpose {
                Purpose::Output => trace(memory, shape, before, &store.read(&step.queue)?),
                _ => Trace::default(),
            });
        }
        Ok(Self { inputs, shape, stores, traces })
    }

    /// Takes the same step again, and marks each memory that changes once more as one that evolves.
    pub fn repeat(&self, step: &mut Step) -> Result<()> {
        if step.memories.iter().any(Memory::is_readable_output) {
            step.launch(&self.stores, &self.inputs, None)?;
            for (index, trace) in self.traces.iter().enumerate().filter(|(_, trace)| trace.end > 0) {
                step.memories[index].evolves =
                    checksum(&self.stores[index].read(&step.queue)?) != trace.checksum;
            }
        }
        Ok(())
    }

    /// Whether any output depends on the buffer `index` at or after its number `from`.
    pub fn reads(&self, step: &Step, index: usize, from: usize) -> Result<bool> {
        let other = Self::with_cut(step, self.shape.size, Some((index, from)))?;
        let mut outputs = self.traces.iter().zip(&other.traces).filter(|(trace, _)| trace.end > 0);
        Ok(outputs.any(|(trace, other)| trace.checksum != other.checksum))
    }
}

pub fn checksum(bytes: &[u8]) -> u32 {
    let mut sum = flate2::Crc::new();
    sum.update(bytes);
    sum.sum()
}

/// The part of a buffer that is filled with only 0 and 1, because rules such as Life's ignore other numbers.
fn cells(memory: &Memory, shape: Shape) -> Range<usize> {
    let pixels = area(shape.told);
    let is_whole_buffer = memory.layout.scalar.is_whole() && !memory.is_image && memory.items.is_none();
    if is_whole_buffer { pixels / 4..pixels * 3 / 4 } else { 0..0 }
}

/// What the memory with this `index` holds before the step. A list or an array is given as it is, since
/// it may hold indices.
fn made_up(memory: &Memory, index: usize, shape: Shape) -> Vec<u8> {
    if let Some(data) = memory.data().filter(|data| !memory.is_image && !data.has_colours()) {
        return data
            .as_flat()
            .encode(Layout { channels: 1, slots: 1, packed: false, ..memory.layout }, false)
            .unwrap_or_default();
    }
    let (scalar, length) = match memory.is_image {
        true => (Scalar::Uchar, 4 * area(shape.covered)),
        false => (memory.layout.scalar, room(memory, shape)),
    };
    let noise = |range: [f64; 2], length: usize| {
        let layout = Layout { scalar, channels: 1, slots: 1, packed: false };
        let mut period = Data::noise([PERIOD, 1], layout, Some(range)).to_bytes();
        period.rotate_left(index * 101 % PERIOD as usize * scalar.bytes());
        let mut bytes = period.repeat(length.div_ceil(period.len()));
        bytes.truncate(length);
        bytes
    };
    let range = match scalar {
        Scalar::Char => [2.0, 127.0],
        Scalar::Float | Scalar::Double => [0.01, 1.0],
        _ => [2.0, 254.0],
    };
    let (mut bytes, cells) = (noise(range, length), cells(memory, shape));
    if let Some(part) = bytes.get_mut(cells.start * scalar.bytes()..cells.end * scalar.bytes()) {
        part.copy_from_slice(&noise([0.0, 1.0], part.len()));
    }
    bytes
}

fn trace(memory: &Memory, shape: Shape, mut before: Vec<u8>, after: &[u8]) -> Trace {
    let width = if memory.is_image { 4 } else { memory.layout.scalar.bytes() };
    before.resize(after.len(), 0);
    let pairs = || before.chunks_exact(width).zip(after.chunks_exact(width));
    let end = pairs().rposition(|(old, new)| old != new).map_or(0, |last| last + 1);

    // Among the cells, a written 0 or 1 often equals what was there.
    let (cells, may_be_packed) = (cells(memory, shape), memory.can_pack());
    let (mut counted, mut changed, mut words) = (0_usize, 0_usize, Vec::new());
    for (_, (old, new)) in pairs().take(end).enumerate().filter(|(index, _)| !cells.contains(index)) {
        counted += 1;
        changed += usize::from(old != new);
        if may_be_packed && old != new {
            words.push(bytemuck::pod_read_unaligned(new));
        }
    }
    let density = changed as f64 / counted.max(1) as f64;
    Trace { end, density, has_packed_colours: are_colours(&words), checksum: checksum(after) }
}

/// Whether `words` look like packed colours. Counts would be small, apart from one value for the interior,
/// such as a round limit or -1.
fn are_colours(words: &[u32]) -> bool {
    let is_large = |word: u32| word > 0xffff && word < 0xffff_ff01 && word != i32::MAX as u32;
    let large: Vec<u32> = words.iter().copied().filter(|&word| is_large(word)).collect();
    let Some(&greatest) = large.iter().max() else { return false };
    let others = large.iter().filter(|&&word| word != greatest).count();
    let is_round_limit = greatest.is_power_of_two() || greatest.is_multiple_of(100_000);
    others > words.len() / 64 || !is_round_limit && greatest >= 0xf0_0000
}
