//! The palette on the device, and the sum of a picture's samples.

use rayon::prelude::*;

use super::field::{Field, area, reserve};
use super::kernels::{Common, Launcher};
use super::layout::Look;
use crate::cl::{Arg, Bytes};
use crate::fractal::{Colours, Palette, Srgb};
use crate::interop::paths::Target;
use crate::{Result, cl};

/// A palette's table, on the host and on the device.
pub(super) struct Table {
    key: (Palette, u32),
    colours: Colours,
    pub buffer: cl::Buffer,
    pub look: Look,
}

impl Table {
    pub fn new(context: &cl::Context, palette: Palette, limit: u32) -> Result<Self> {
        let colours = palette.colours(limit);
        let (buffer, look) = (cl::Buffer::from_slice(context, &colours.table)?, Look::new(&colours, limit));
        Ok(Self { key: palette.table_key(limit), colours, buffer, look })
    }

    /// Switches to `palette` and `limit`, remaking the table only if it differs.
    pub fn set(&mut self, context: &cl::Context, palette: Palette, limit: u32) -> Result<()> {
        if self.key != palette.table_key(limit) {
            *self = Self::new(context, palette, limit)?;
        }
        self.look = Look::new(&self.colours, limit);
        Ok(())
    }

    /// The kernel of an image and buffer pair that writes `target`, the argument for `target`, and
    /// the palette to give it: none where the host will colour.
    pub fn aim_at<'a>(
        &'a self,
        [image, buffer]: [&'a Launcher; 2],
        target: Target<'a>,
    ) -> (&'a Launcher, &'a dyn Arg, Option<&'a cl::Buffer>) {
        match target {
            Target::Image(output) => (image, output, Some(&self.buffer)),
            Target::Pixels(output) => (buffer, output, Some(&self.buffer)),
            Target::Values(output) => (buffer, output, None),
        }
    }

    /// Colours values on the host's cores.
    pub fn colour(&self, values: &[u32], pixels: &mut [[u8; 4]]) {
        pixels.par_chunks_mut(1 << 14).zip(values.par_chunks(1 << 14)).for_each(|(pixels, values)| {
            pixels.iter_mut().zip(values).for_each(|(pixel, &value)| *pixel = self.colours.colour(value));
        });
    }
}

/// Turns fields into pixels.
pub(super) struct Shading {
    queue: cl::Queue,
    pub table: Table,
    pub relief: bool,
    srgb: cl::Buffer,
    sums: cl::Buffer,
    /// How many samples are in the sums.
    pub samples: u32,
}

impl Shading {
    pub fn new(queue: &cl::Queue) -> Result<Self> {
        let context = queue.context();
        let (srgb, sums) =
            (cl::Buffer::from_slice(context, &[Srgb::default()])?, cl::Buffer::new(context, 16)?);
        Ok(Self {
            queue: queue.clone(),
            table: Table::new(context, Palette::default(), 1)?,
            relief: false,
            srgb,
            sums,
            samples: 0,
        })
    }

    /// Adds a finished field to the sums.
    pub fn accumulate(&mut self, kernels: &Common, field: &Field) -> Result<()> {
        reserve(self.queue.context(), &mut self.sums, 16 * area(field.size))?;
        self.launch(&kernels.accumulate, field, Some(&self.table.buffer), None)?;
        self.samples += 1;
        Ok(())
    }

    /// Writes the mean of the samples or, with fewer than two, `field`.
    pub fn paint(&self, kernels: &Common, field: &Field, target: Target) -> Result<()> {
        let (kernel, output, palette) =
            self.table.aim_at([&kernels.shade_image, &kernels.shade_buffer], target);
        self.launch(kernel, field, palette, Some(output))
    }

    fn launch(
        &self,
        kernel: &Launcher,
        field: &Field,
        palette: Option<&cl::Buffer>,
        output: Option<&dyn Arg>,
    ) -> Result<()> {
        let (look, relief) = (Bytes::of(&self.table.look), u32::from(self.relief));
        let mut args: Vec<&dyn Arg> =
            vec![&field.size, &look, &palette, &relief, &field.cells, &self.srgb, &self.sums, &self.samples];
        args.extend(output);
        kernel.launch(&self.queue, &args, field.size).map(drop)
    }
}
