//! The field on the device: what is known of each pixel.

use super::kernels::Common;
use crate::cl::Arg;
use crate::fractal::{Cell, Mapping};
use crate::{Result, cl};

/// Each pixel's cell, progress and unfinished orbit. See `kernels/engine/field.h`.
pub(super) struct Field {
    pub size: [u32; 2],
    pub cells: cl::Buffer,
    pub progress: cl::Buffer,
    pub states: cl::Buffer,
}

pub(super) fn area(size: [u32; 2]) -> usize {
    size[0] as usize * size[1] as usize
}

/// Replaces `buffer` if it is too small for `size` bytes, or wastefully large.
pub(super) fn reserve(context: &cl::Context, buffer: &mut cl::Buffer, size: usize) -> Result<()> {
    if buffer.size() < size || buffer.size() / 4 > size {
        *buffer = cl::Buffer::new(context, 16)?; // Frees the old one first.
        *buffer = cl::Buffer::new(context, size)?;
    }
    Ok(())
}

impl Field {
    pub fn empty(context: &cl::Context) -> Result<Self> {
        let buffer = || cl::Buffer::new(context, 16);
        Ok(Self { size: [0, 0], cells: buffer()?, progress: buffer()?, states: buffer()? })
    }

    /// Makes room for `size`, leaving the contents undefined.
    pub fn reshape(&mut self, context: &cl::Context, size: [u32; 2], state_size: usize) -> Result<()> {
        self.size = size;
        reserve(context, &mut self.cells, area(size) * size_of::<Cell>())?;
        reserve(context, &mut self.progress, area(size) * size_of::<u32>())?;
        reserve(context, &mut self.states, area(size) * state_size)
    }

    pub fn blank(&self, queue: &cl::Queue, kernels: &Common) -> Result<()> {
        kernels.blank.launch(queue, &[&self.size, &self.cells, &self.progress], self.size).map(drop)
    }

    /// Takes over all that `old` knows, moved by whole pixels.
    pub fn shift(
        &self,
        queue: &cl::Queue,
        kernels: &Common,
        old: &Self,
        by: [f64; 2],
        state_size: usize,
    ) -> Result<()> {
        let (by, words) = (by.map(|n| n as i32), state_size as u32 / 16);
        let args: [&dyn Arg; 10] = [
            &self.size,
            &old.size,
            &by,
            &words,
            &old.cells,
            &old.progress,
            &old.states,
            &self.cells,
            &self.progress,
            &self.states,
        ];
        kernels.shift.launch(queue, &args, self.size).map(drop)
    }

    /// Starts afresh with `old` as a stand-in: moved and scaled or, without a mapping, as it is
    /// and marked as worse than any new sample.
    pub fn reproject(
        &self,
        queue: &cl::Queue,
        kernels: &Common,
        old: &Self,
        mapping: Option<Mapping>,
    ) -> Result<()> {
        let (scale, shift, doubt): ([f32; 2], [f32; 2], f32) = match mapping {
            Some(mapping) => ([mapping.scale as f32; 2], mapping.shift.map(|n| n as f32), 0.0),
            None => ([0, 1].map(|axis| old.size[axis] as f32 / self.size[axis] as f32), [0.0; 2], 1e9),
        };
        let args: [&dyn Arg; 8] =
            [&self.size, &old.size, &scale, &shift, &doubt, &old.cells, &self.cells, &self.progress];
        kernels.reproject.launch(queue, &args, self.size).map(drop)
    }
}
