//! One sample for each pixel of some rows of a picture, iterated patch by patch.

use std::ops::Range;

use anyhow::Result;
use cardioid::cl;

use super::kernels::StillKernels;
use crate::engine::device::launcher::{area, reserve, small_buffer};
use crate::engine::device::layout::{Frame, cell_bytes};
use crate::engine::device::sampler::{Launches, Patch, Slices, Square, Task};
use crate::engine::device::uploaded::Uploaded;
use crate::fractal::{Census, View};

pub struct Field {
    pub cells: cl::Buffer,
    /// The patches, row by row. There are none until `open` is called.
    patches: Vec<Patch>,
    /// The size of the whole picture.
    picture: [u32; 2],
    /// The rows of that picture which the field covers.
    rows: Range<u32>,
    /// The samples along each side of a patch.
    side: u32,
    /// Whether the cells lie patch by patch, as the map's do, and not row by row.
    is_tiled: bool,
}

impl Field {
    pub fn new(context: &cl::Context) -> Result<Self> {
        Ok(Self {
            cells: small_buffer(context)?,
            patches: Vec::new(),
            picture: [0; 2],
            rows: 0..0,
            side: 1,
            is_tiled: false,
        })
    }

    pub fn size(&self) -> [u32; 2] {
        [self.picture[0], self.rows.len() as u32]
    }

    /// Makes room for `rows` of `view`, and forgets all that was known.
    pub fn reshape(
        &mut self,
        context: &cl::Context,
        view: &View,
        rows: Range<u32>,
        distance: bool,
    ) -> Result<()> {
        (self.picture, self.rows) = (view.size, rows);
        self.patches.clear();
        let bytes = area(self.size()) * cell_bytes(distance);
        reserve(context, &mut self.cells, bytes)
    }

    /// Cuts the field into fresh patches of this `side`.
    pub fn open(&mut self, side: u32) {
        (self.side, self.is_tiled) = (side, false);
        self.patches = vec![Patch::default(); area(self.size().map(|length| length.div_ceil(side)))];
    }

    /// Like `open`, but keeps the cells of each patch together.
    /// The field's sides must be multiples of `side`.
    pub fn open_as_tiles(&mut self, side: u32) {
        self.open(side);
        self.is_tiled = true;
    }

    /// The share of the samples that are finished.
    pub fn finished_share(&self) -> f64 {
        let share_of = |patch: &Patch| match patch.limit {
            0 => 0.0,
            _ => 1.0 - f64::from(patch.unfinished) / f64::from(self.side * self.side),
        };
        self.patches.iter().map(share_of).sum::<f64>() / self.patches.len().max(1) as f64
    }

    /// Counts how near to `limit` the samples escaped.
    pub fn census(&self, kernels: &StillKernels, limit: u32) -> Result<Census> {
        let [width, height] = self.size();
        let runs: Vec<[u32; 2]> = (0..height).map(|row| [row * width, width]).collect();
        let undecided = self.patches.iter().map(|patch| u64::from(patch.undecided)).sum();
        Ok(Census { undecided, ..kernels.census(&runs, &self.cells, limit)? })
    }

    fn square(&self, index: usize) -> Square {
        let ([width, height], columns) = (self.size(), self.picture[0].div_ceil(self.side));
        let [x, y] = [index as u32 % columns, index as u32 / columns].map(|place| place * self.side);
        let [middle_x, middle_y] = self.picture.map(|length| (length - 1) as f32 / 2.0);
        Square {
            right: x as f32 - middle_x,
            down: (self.rows.start + y) as f32 - middle_y,
            spacing: 1.0,
            columns: self.side.min(width - x),
            rows: self.side.min(height - y),
            first_cell: if self.is_tiled { index as u32 * self.side.pow(2) } else { y * width + x },
            pitch: if self.is_tiled { self.side } else { width },
        }
    }

    /// Iterates until the field is finished or the time is used. Returns whether it is finished.
    pub fn work(
        &mut self,
        launches: &mut Launches,
        slices: &mut Slices,
        frame: &Frame,
        reference: Option<&Uploaded>,
        jitter: Option<&cl::Buffer>,
    ) -> Result<bool> {
        let mut first = 0;
        loop {
            let is_open = |patch: &Patch| !patch.is_finished_for(frame.limit);
            let Some(skipped) = self.patches[first..].iter().position(is_open) else { return Ok(true) };
            let Some(time) = slices.next() else { return Ok(false) };
            first += skipped;
            launches.begin(time);
            for index in first..self.patches.len() {
                if launches.is_full() {
                    break;
                }
                if is_open(&self.patches[index]) {
                    let square = self.square(index);
                    launches.add(index, &mut self.patches[index], square);
                }
            }
            launches.run(&Task { frame, reference, cells: &self.cells, jitter }, &mut self.patches)?;
        }
    }
}
