//! The palette on the device, and the sum of a picture's samples.

use anyhow::Result;
use cardioid::cl;
use rayon::prelude::*;

use super::field::{Field, area, reserve};
use super::kernels::FieldKernels;
use crate::fractal::{Colours, Scene, Shader, Srgb, TableKey};

/// A palette's table, on the host and on the device.
pub struct PaletteTable {
    key: TableKey,
    colours: Colours,
    pub buffer: cl::Buffer,
    pub shader: Shader,
}

impl PaletteTable {
    pub fn new(context: &cl::Context) -> Result<Self> {
        Self::of(context, &Scene::home([1, 1]))
    }

    fn of(context: &cl::Context, scene: &Scene) -> Result<Self> {
        let (key, colours) =
            (scene.colouring.table_key(scene.limit()), scene.colouring.colours(scene.limit()));
        let (buffer, shader) =
            (cl::Buffer::from_slice(context, &colours.table)?, Shader::new(scene, &colours));
        Ok(Self { key, colours, buffer, shader })
    }

    /// Switches to the colouring of `scene`, remaking the table only if it differs.
    pub fn set(&mut self, context: &cl::Context, scene: &Scene) -> Result<()> {
        if self.key != scene.colouring.table_key(scene.limit()) {
            *self = Self::of(context, scene)?;
        }
        self.shader = Shader::new(scene, &self.colours);
        Ok(())
    }

    /// Colours values on the host's cores.
    pub fn colour(&self, values: &[u32], pixels: &mut [[u8; 4]]) {
        pixels.par_chunks_mut(1 << 14).zip(values.par_chunks(1 << 14)).for_each(|(pixels, values)| {
            self.shader.colour_all(values, pixels, &self.colours.table);
        });
    }
}

/// What turns fields into pixels.
pub struct Shading {
    pub table: PaletteTable,
    /// How many pixels away a slope may be sought, among stand-ins that are all one sample.
    pub reach: u32,
    pub srgb: cl::Buffer,
    pub sums: cl::Buffer,
    /// How many samples are in the sums.
    pub samples: u32,
}

impl Shading {
    pub fn new(context: &cl::Context) -> Result<Self> {
        let (srgb, sums) =
            (cl::Buffer::from_slice(context, &[Srgb::default()])?, cl::Buffer::new(context, 16)?);
        Ok(Self { table: PaletteTable::new(context)?, reach: 1, srgb, sums, samples: 0 })
    }

    /// Starts again with the colouring of `scene`.
    pub fn restart(&mut self, context: &cl::Context, scene: &Scene) -> Result<()> {
        (self.reach, self.samples) = (1, 0);
        self.table.set(context, scene)
    }

    /// Adds a finished field to the sums.
    pub fn add(&mut self, context: &cl::Context, kernels: &FieldKernels, field: &Field) -> Result<()> {
        reserve(context, &mut self.sums, 16 * area(field.size))?;
        self.reach = 1;
        kernels.accumulate(field, self)?;
        self.samples += 1;
        Ok(())
    }
}
