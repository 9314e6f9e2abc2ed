//! The field on the device: what is known of each pixel.

use anyhow::Result;
use cardioid::cl;

use super::layout::{cell_words, state_size};
use crate::fractal::Arithmetic;

/// Each pixel's cell, progress and unfinished orbit. See `kernels/engine/field.h`.
pub struct Field {
    pub size: [u32; 2],
    pub cells: cl::Buffer,
    pub progress: cl::Buffer,
    pub states: cl::Buffer,
    /// The bytes in one unfinished orbit.
    pub state_size: usize,
}

pub fn area(size: [u32; 2]) -> usize {
    size[0] as usize * size[1] as usize
}

/// Replaces `buffer` if it is too small for `size` bytes, or wastefully large.
pub fn reserve(context: &cl::Context, buffer: &mut cl::Buffer, size: usize) -> Result<()> {
    if buffer.size() < size || buffer.size() / 4 > size {
        *buffer = cl::Buffer::new(context, 16)?; // Frees the old one first.
        *buffer = cl::Buffer::new(context, size)?;
    }
    Ok(())
}

impl Field {
    pub fn empty(context: &cl::Context) -> Result<Self> {
        let buffer = || cl::Buffer::new(context, 16);
        Ok(Self { size: [0, 0], cells: buffer()?, progress: buffer()?, states: buffer()?, state_size: 0 })
    }

    /// Makes room for `size`, leaving the contents undefined.
    pub fn reshape(&mut self, context: &cl::Context, size: [u32; 2], arithmetic: Arithmetic) -> Result<()> {
        (self.size, self.state_size) = (size, state_size(arithmetic));
        reserve(context, &mut self.cells, area(size) * 4 * cell_words(arithmetic.distance))?;
        reserve(context, &mut self.progress, area(size) * size_of::<u32>())?;
        reserve(context, &mut self.states, area(size) * self.state_size)
    }
}
