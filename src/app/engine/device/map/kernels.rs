//! The kernels of `map.cl`, and the buffers that they draw through.

use anyhow::Result;
use cardioid::cl::{self, Arg, Value};
use cardioid::interop::Target;

use super::layers::Layers;
use crate::engine::ProgramBuilder;
use crate::engine::device::launcher::{Launcher, Pair, ROWS, receive, reserve, send, small_buffer};
use crate::engine::device::palette::PaletteTable;
use crate::engine::device::tuning::Tuning;
use crate::fractal::{Arithmetic, Srgb};

/// The coloured tiles of one frame, and the tables that describe them.
pub struct Sheets {
    texels: cl::Buffer,
    placements: cl::Buffer,
    layers: cl::Buffer,
    opacities: cl::Buffer,
    roughness: cl::Buffer,
    /// For each sRGB byte, the square root of its light.
    roots: cl::Buffer,
    tile_count: u32,
    layer_count: u32,
}

impl Sheets {
    pub fn new(context: &cl::Context) -> Result<Self> {
        let roots =
            Srgb::default().light.map(|light| (255.0 * (f64::from(light) / 65535.0).sqrt()).round() as u8);
        Ok(Self {
            texels: small_buffer(context)?,
            placements: small_buffer(context)?,
            layers: small_buffer(context)?,
            opacities: small_buffer(context)?,
            roughness: small_buffer(context)?,
            roots: cl::Buffer::from_slice(context, &roots)?,
            tile_count: 0,
            layer_count: 0,
        })
    }

    pub fn make_room(&mut self, context: &cl::Context, texels: usize) -> Result<()> {
        reserve(context, &mut self.texels, size_of::<u32>() * texels)
    }

    /// Sends the tables of `layers` to the device. `layers` must have at least one tile.
    pub fn lay_out(&mut self, queue: &cl::Queue, layers: &Layers) -> Result<()> {
        // Tiles stick out beyond the view's edges,
        // so a very small view can need more texels than were planned for.
        self.make_room(queue.context(), layers.texels)?;
        reserve(queue.context(), &mut self.roughness, 4 * layers.placements.len().next_power_of_two())?;
        send(queue, &mut self.placements, &layers.placements)?;
        send(queue, &mut self.layers, &layers.layers)?;
        send(queue, &mut self.opacities, &layers.opacities)?;
        (self.tile_count, self.layer_count) = (layers.placements.len() as u32, layers.layers.len() as u32);
        Ok(())
    }

    /// The roughness of each tile that was last coloured, in the order of their placements.
    pub fn roughness(&self, queue: &cl::Queue) -> Result<Vec<f32>> {
        let mut roughness = vec![0.0; self.tile_count as usize];
        receive(queue, &self.roughness, &mut roughness)?;
        Ok(roughness)
    }
}

/// The kernels that draw the map. One build serves every arithmetic, with distances or without.
pub struct MapKernels {
    colour_tiles: Launcher,
    measure_roughness: Launcher,
    compose: Pair,
    /// The work items that colour one tile.
    items: u32,
    /// The pixels that one work item composes.
    lanes: u32,
}

impl MapKernels {
    /// The viewer's kernels.
    pub fn build(builder: &ProgramBuilder, tuning: Tuning, distance: bool) -> Result<Self> {
        Self::with_options(builder, tuning, &(tuning.colouring_options(distance) + " -D VIDEO=0"))
    }

    pub fn for_video(builder: &ProgramBuilder, tuning: Tuning, distance: bool) -> Result<Self> {
        Self::with_options(builder, tuning, &(tuning.colouring_options(distance) + " -D VIDEO=1"))
    }

    fn with_options(builder: &ProgramBuilder, tuning: Tuning, options: &str) -> Result<Self> {
        let program = builder.program("map.cl", options)?;
        let lanes = tuning.lanes(Arithmetic::F32);
        let items = tuning.patch_area() / lanes;
        let kernels = Self {
            colour_tiles: Launcher::new(builder, &program, "colour_tiles", [items.min(128), 1])?,
            measure_roughness: Launcher::new(builder, &program, "measure_roughness", [32, 1])?,
            compose: Pair::new(builder, &program, "compose", [ROWS[0] / lanes, ROWS[1]])?,
            items,
            lanes,
        };
        if builder.warm_up {
            kernels.warm_up(builder)?;
        }
        Ok(kernels)
    }

    /// Launches each kernel with no tiles and no pixels.
    fn warm_up(&self, builder: &ProgramBuilder) -> Result<()> {
        let context = builder.context();
        let (sheets, palette, buffer) =
            (Sheets::new(context)?, PaletteTable::new(context)?, small_buffer(context)?);
        self.colour(&sheets, &buffer, [0.0; 4], &palette)?;
        for target in [Target::Image(&cl::Image::new(context, [1, 1])?), Target::Buffer(&buffer)] {
            self.compose(&sheets, [0, 0], &palette, None, target)?;
        }
        Ok(builder.queue.finish()?)
    }

    /// Colours the tiles of `sheets`, and measures their roughness. `axes` holds the directions in the
    /// picture of a tile's rows and of its columns.
    pub fn colour(
        &self,
        sheets: &Sheets,
        cells: &cl::Buffer,
        axes: [f32; 4],
        palette: &PaletteTable,
    ) -> Result<()> {
        let Sheets { texels, placements, roughness, roots, tile_count, .. } = sheets;
        let shader = Value::of(&palette.shader);
        let args: [&dyn Arg; 8] =
            [tile_count, placements, cells, &axes, &shader, &palette.buffer, roots, texels];
        self.colour_tiles.launch(&args, [self.items, *tile_count])?;
        self.measure_roughness.launch(&[tile_count, placements, texels, roughness], [*tile_count, 1])?;
        Ok(())
    }

    /// Filters the sheets into `target`, and mixes in a share of the `still` picture's pixels.
    pub fn compose(
        &self,
        sheets: &Sheets,
        size: [u32; 2],
        palette: &PaletteTable,
        still: Option<(&cl::Buffer, f32)>,
        target: Target,
    ) -> Result<cl::Event> {
        let (Sheets { texels, layers, opacities, layer_count, .. }, (pixels, share)) =
            (sheets, still.unzip());
        let args: [&dyn Arg; 8] =
            [&size, layer_count, layers, opacities, texels, &palette.srgb, &pixels, &share.unwrap_or(0.0)];
        self.compose.launch(&args, target, [size[0].div_ceil(self.lanes), size[1]])
    }
}
