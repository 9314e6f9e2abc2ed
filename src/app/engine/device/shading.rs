//! The palette on the device, and the sum of a picture's samples.

use anyhow::Result;
use cardioid::cl;
use rayon::prelude::*;

use super::field::{Field, area, reserve};
use super::kernels::FieldKernels;
use super::layout;
use crate::fractal::{Colours, Palette, Scene, Srgb};

/// A palette's table, on the host and on the device.
pub struct PaletteTable {
    key: (Palette, u32),
    colours: Colours,
    pub buffer: cl::Buffer,
    pub colouring: layout::Colouring,
}

impl PaletteTable {
    pub fn new(context: &cl::Context) -> Result<Self> {
        Self::of(context, Palette::default(), 1)
    }

    fn of(context: &cl::Context, palette: Palette, limit: u32) -> Result<Self> {
        let colours = palette.colours(limit);
        let (buffer, colouring) =
            (cl::Buffer::from_slice(context, &colours.table)?, layout::Colouring::new(&colours, limit));
        Ok(Self { key: palette.table_key(limit), colours, buffer, colouring })
    }

    /// Switches to the colouring of `scene`, remaking the table only if it differs.
    pub fn set(&mut self, context: &cl::Context, scene: &Scene) -> Result<()> {
        let (palette, limit) = (scene.colouring.palette, scene.limit());
        if self.key != palette.table_key(limit) {
            *self = Self::of(context, palette, limit)?;
        }
        self.colouring = layout::Colouring::new(&self.colours, limit);
        Ok(())
    }

    /// Colours values on the host's cores.
    pub fn colour(&self, values: &[u32], pixels: &mut [[u8; 4]]) {
        pixels.par_chunks_mut(1 << 14).zip(values.par_chunks(1 << 14)).for_each(|(pixels, values)| {
            pixels.iter_mut().zip(values).for_each(|(pixel, &value)| *pixel = self.colours.colour(value));
        });
    }
}

/// What turns fields into pixels.
pub struct Shading {
    pub table: PaletteTable,
    pub relief: bool,
    pub srgb: cl::Buffer,
    pub sums: cl::Buffer,
    /// How many samples are in the sums.
    pub samples: u32,
}

impl Shading {
    pub fn new(context: &cl::Context) -> Result<Self> {
        let (srgb, sums) =
            (cl::Buffer::from_slice(context, &[Srgb::default()])?, cl::Buffer::new(context, 16)?);
        Ok(Self { table: PaletteTable::new(context)?, relief: false, srgb, sums, samples: 0 })
    }

    /// Starts again with the colouring of `scene`.
    pub fn restart(&mut self, context: &cl::Context, scene: &Scene) -> Result<()> {
        (self.relief, self.samples) = (scene.colouring.relief, 0);
        self.table.set(context, scene)
    }

    /// Adds a finished field to the sums.
    pub fn add(&mut self, context: &cl::Context, kernels: &FieldKernels, field: &Field) -> Result<()> {
        reserve(context, &mut self.sums, 16 * area(field.size))?;
        kernels.accumulate(field, self)?;
        self.samples += 1;
        Ok(())
    }
}
