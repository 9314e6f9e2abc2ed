//! The kernels of `still.cl`. Each has one method here, which lists its arguments.

use anyhow::Result;
use cardioid::cl::{self, Arg, Value};
use cardioid::interop::Target;

use crate::engine::ProgramBuilder;
use crate::engine::device::launcher::{Launcher, Pair, ROWS, receive, small_buffer};
use crate::engine::device::palette::{Destination, PaletteTable};
use crate::engine::device::tuning::Tuning;
use crate::fractal::random::JITTER_TILE;
use crate::fractal::{Arithmetic, Census};

/// What a colouring kernel reads: a cell for each pixel of some rows, and the sums of earlier samples.
pub struct Shading<'a> {
    pub size: [u32; 2],
    /// The first row's place in the whole picture.
    pub top: u32,
    pub cells: &'a cl::Buffer,
    pub jitter: Option<&'a cl::Buffer>,
    pub palette: &'a PaletteTable,
    pub sums: &'a cl::Buffer,
    /// How many samples are in the sums.
    pub samples: u32,
}

/// The kernels that colour a still picture. One build serves every arithmetic, with distances or without.
pub struct StillKernels {
    queue: cl::Queue,
    jitter: Launcher,
    accumulate: Launcher,
    shade: Pair,
    census: Launcher,
    /// The pixels that a work item colours.
    lanes: u32,
}

impl StillKernels {
    pub fn build(builder: &ProgramBuilder, tuning: Tuning, distance: bool) -> Result<Self> {
        let lanes = tuning.lanes(Arithmetic::F32);
        let group = [ROWS[0] / lanes, ROWS[1]];
        let program = builder.program("still.cl", &tuning.colouring_options(distance))?;
        let kernels = Self {
            queue: builder.queue.clone(),
            jitter: Launcher::new(builder, &program, "jitter", ROWS)?,
            accumulate: Launcher::new(builder, &program, "accumulate", group)?,
            shade: Pair::new(builder, &program, "shade", group)?,
            census: Launcher::new(builder, &program, "census", [64, 1])?,
            lanes,
        };
        if builder.warm_up {
            kernels.warm_up(builder)?;
        }
        Ok(kernels)
    }

    /// Launches each kernel on a picture with no pixels.
    fn warm_up(&self, builder: &ProgramBuilder) -> Result<()> {
        let context = builder.context();
        let (cells, palette) = (&small_buffer(context)?, &PaletteTable::new(context)?);
        let shading = Shading { size: [0, 0], top: 0, cells, jitter: None, palette, sums: cells, samples: 0 };
        self.jitter(0, &jitter_buffer(context)?)?;
        self.accumulate(&shading)?;
        self.shade(&shading, Destination::Pixels(Target::Image(&cl::Image::new(context, [1, 1])?)))?;
        self.shade(&shading, Destination::Values(cells))?;
        self.census(&[[0, 0]], cells, 1).map(drop)
    }

    pub fn jitter(&self, sample: u32, offsets: &cl::Buffer) -> Result<cl::Event> {
        self.jitter.launch(&[&sample, offsets], [JITTER_TILE as u32; 2])
    }

    /// Adds the cells' colours to the sums.
    pub fn accumulate(&self, shading: &Shading) -> Result<cl::Event> {
        shading.with_arguments(Some(&shading.palette.buffer), |args| {
            self.accumulate.launch(args, self.items(shading))
        })
    }

    /// Writes the picture. With two or more samples in the sums, that is their mean.
    /// Otherwise it is the cells' colours.
    pub fn shade(&self, shading: &Shading, destination: Destination) -> Result<cl::Event> {
        let (target, table) = destination.with(shading.palette);
        shading.with_arguments(table, |args| self.shade.launch(args, target, self.items(shading)))
    }

    fn items(&self, shading: &Shading) -> [u32; 2] {
        [shading.size[0].div_ceil(self.lanes), shading.size[1]]
    }

    /// Counts how near to `limit` the cells escaped. Each of the `runs` is a first cell and a number of cells.
    pub fn census(&self, runs: &[[u32; 2]], cells: &cl::Buffer, limit: u32) -> Result<Census> {
        let (context, count, mut totals) = (self.queue.context(), runs.len() as u32, [0_u32; 3]);
        let (table, report) =
            (cl::Buffer::from_slice(context, runs)?, cl::Buffer::from_slice(context, &totals)?);
        self.census.launch(&[&count, &table, cells, &limit, &report], [count, 1])?;
        receive(&self.queue, &report, &mut totals)?;
        let samples = runs.iter().map(|&[_, length]| u64::from(length)).sum();
        let [escaped, after_quarter, after_half] = totals.map(u64::from);
        Ok(Census { samples, escaped, after_quarter, after_half, undecided: samples - escaped })
    }
}

pub fn jitter_buffer(context: &cl::Context) -> Result<cl::Buffer> {
    Ok(cl::Buffer::new(context, JITTER_TILE * JITTER_TILE * size_of::<[f32; 2]>())?)
}

impl Shading<'_> {
    /// Calls `launch` with the arguments for `SHADE_PARAMETERS`.
    fn with_arguments<T>(&self, table: Option<&cl::Buffer>, launch: impl FnOnce(&[&dyn Arg]) -> T) -> T {
        let Self { size, top, cells, jitter, palette, sums, samples } = self;
        launch(&[
            size,
            top,
            *cells,
            jitter,
            &Value::of(&palette.shader),
            &table,
            &palette.srgb,
            *sums,
            samples,
        ])
    }
}
