//! The palette on the device.

use anyhow::Result;
use cardioid::cl;
use cardioid::interop::Target;
use rayon::prelude::*;

use crate::fractal::{Colours, Scene, Shader, Srgb, TableKey};

/// A palette's table, on the host and on the device.
pub struct PaletteTable {
    key: TableKey,
    colours: Colours,
    pub buffer: cl::Buffer,
    pub shader: Shader,
    /// The tables between sRGB and linear light.
    pub srgb: cl::Buffer,
}

impl PaletteTable {
    pub fn new(context: &cl::Context) -> Result<Self> {
        let scene = Scene::home([1, 1]);
        let colours = scene.colouring.colours(scene.limit());
        Ok(Self {
            key: scene.colouring.table_key(scene.limit()),
            buffer: cl::Buffer::from_slice(context, &colours.table)?,
            shader: Shader::new(&scene, &colours),
            srgb: cl::Buffer::from_slice(context, &[Srgb::default()])?,
            colours,
        })
    }

    /// Switches to the colouring of `scene`, remaking the table only if it differs.
    pub fn set(&mut self, context: &cl::Context, scene: &Scene) -> Result<()> {
        let key = scene.colouring.table_key(scene.limit());
        if self.key != key {
            self.colours = scene.colouring.colours(scene.limit());
            self.buffer = cl::Buffer::from_slice(context, &self.colours.table)?;
            self.key = key;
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

/// Where a colouring kernel writes.
#[derive(Clone, Copy)]
pub enum Destination<'a> {
    Pixels(Target<'a>),
    /// Values for the host to colour.
    Values(&'a cl::Buffer),
}

impl<'a> Destination<'a> {
    /// The target, and the palette's buffer unless the host will colour.
    pub fn with(self, table: &'a PaletteTable) -> (Target<'a>, Option<&'a cl::Buffer>) {
        match self {
            Self::Pixels(target) => (target, Some(&table.buffer)),
            Self::Values(buffer) => (Target::Buffer(buffer), None),
        }
    }
}
