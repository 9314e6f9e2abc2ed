//! Showing what a kernel wrote, with `kernels/engine/convert.cl`.

use anyhow::Result;
use bytemuck::{Pod, Zeroable};
use cardioid::cl::{self, Arg, Value};
use cardioid::gl::Format;
use cardioid::interop::Target;

use super::KernelFlags;
use super::element::Scalar;
use super::grid::Shape;
use super::memory::Memory;
use super::step::Step;
use super::store::Store;
use crate::engine::ProgramBuilder;
use crate::engine::device::PaletteTable;
use crate::fractal::{Scene, TableKey, View};

/// What an output's numbers mean. The variants have the order of the `enum` in `convert.cl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Counts,
    Values,
    Colours,
    /// Grey bytes that may be only 0 and 1.
    Cells,
    Packed,
    Points,
    Image,
    UnsignedImage,
}

/// How the output lies in memory, as `convert.cl` takes it.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Written {
    pub kind: u32,
    pub scalar: u32,
    pub channels: u32,
    pub slots: u32,
    pub width: u32,
    pub height: u32,
    pub row: u32,
    pub low: f32,
    pub high: f32,
}

pub struct Display {
    pub kind: Kind,
    written: Written,
    /// The values at the two ends of the ramp, if the output is shown through it.
    pub range: Option<[f32; 2]>,
    measure: cl::Kernel,
    find_infinite: cl::Kernel,
    place_points: cl::Kernel,
    convert: [cl::Kernel; 2],
    table: PaletteTable,
    ramp: Option<(TableKey, cl::Buffer)>,
    /// The measured range, as two whole numbers that sort as the floats do. See `ranked` in `convert.cl`.
    ranks: cl::Buffer,
    /// Stands in where the output is a buffer.
    no_image: cl::Image,
}

impl Display {
    pub(super) fn new(builder: &ProgramBuilder, step: &Step, flags: &KernelFlags) -> Result<Self> {
        let (output, is_simulation) = (step.output(), step.is_simulation());
        let (name, layout) = (&output.name, output.layout);
        let range = flags.range_of(name);
        let kind = match layout.scalar {
            Scalar::Uchar if output.is_image => Kind::UnsignedImage,
            _ if output.is_image => Kind::Image,
            _ if flags.has_points() => Kind::Points,
            _ if range.is_some() || flags.says(name, "values") => Kind::Values,
            _ if layout.packed => Kind::Packed,
            _ if layout.channels >= 3 || flags.says(name, "grey") => Kind::Colours,
            Scalar::Char | Scalar::Uchar if is_simulation => Kind::Cells,
            Scalar::Char | Scalar::Uchar => Kind::Colours,
            Scalar::Int | Scalar::Uint if !is_simulation || flags.says(name, "counts") => Kind::Counts,
            _ => Kind::Values,
        };
        let [low, high] = range.map_or([0.0; 2], |range| range.map(|end| end as f32));
        let (channels, slots) = (layout.channels as u32, layout.slots as u32);
        let (program, context) = (builder.program("convert.cl", "")?, builder.context());
        Ok(Self {
            kind,
            written: Written {
                kind: kind as u32,
                scalar: layout.scalar as u32,
                channels,
                slots,
                low,
                high,
                ..Written::zeroed()
            },
            range: range.filter(|_| kind == Kind::Values).map(|_| [low, high]),
            measure: program.kernel("measure_range")?,
            find_infinite: program.kernel("find_infinite")?,
            place_points: program.kernel("place_points")?,
            convert: [program.kernel("convert_image")?, program.kernel("convert_buffer")?],
            table: PaletteTable::new(context)?,
            ramp: None,
            ranks: cl::Buffer::from_slice(context, &[0_u32; 2])?,
            no_image: cl::Image::new(context, [1, 1])?,
        })
    }

    pub fn resize(&mut self, shape: Shape, output: &Memory) {
        let ([width, height], row) = match output.items {
            Some(items) if self.kind == Kind::Points => ([items, 1], items),
            _ => (shape.size, shape.told[0]),
        };
        self.written = Written { width, height, row, ..self.written };
    }

    pub fn meaning(&self) -> &'static str {
        match (self.kind, self.written.channels) {
            (Kind::Counts, _) => "counts",
            (Kind::Values, _) => "values",
            (Kind::Colours | Kind::Cells, 1 | 2) => "grey",
            (Kind::Colours | Kind::Cells, 3) => "rgb",
            (Kind::Points, _) => "points",
            (Kind::Packed, _) => "packed",
            _ => "rgba",
        }
    }

    fn measures(&self) -> bool {
        matches!(self.kind, Kind::Values | Kind::Cells) && self.written.low == self.written.high
    }

    /// Starts finding the range of `output`, if that is needed.
    pub fn measure(&self, queue: &cl::Queue, output: &Store) -> Result<Option<cl::Event>> {
        if !self.measures() {
            return Ok(None);
        }
        queue.clear(&self.ranks)?;
        Ok(Some(queue.launch(
            &self.measure,
            &[&Value::of(&self.written), output.arg(), &self.ranks],
            sweep(queue),
            None,
        )?))
    }

    /// Whether the output is free of infinities and NaNs. This waits for the queue.
    pub fn is_finite(&self, queue: &cl::Queue, output: &Store) -> Result<bool> {
        let is_bytes = matches!(output, Store::Image(image) if image.format() != Format::Rgba32F);
        if is_bytes || self.written.scalar < Scalar::Float as u32 {
            return Ok(true);
        }
        let (mut found, (buffer, image)) = ([0_u32], self.sources(output));
        let flag = cl::Buffer::from_slice(queue.context(), &found)?;
        queue.launch(
            &self.find_infinite,
            &[&Value::of(&self.written), buffer, image, &flag],
            sweep(queue),
            None,
        )?;
        cardioid::timeline::labelled("range", || queue.read(&flag, &mut found))?;
        Ok(found == [0])
    }

    /// The kernels take a buffer and an image, and read only the one that is the output.
    fn sources<'a>(&'a self, output: &'a Store) -> (&'a cl::Buffer, &'a cl::Image) {
        match output {
            Store::Buffer(buffer) => (buffer, &self.no_image),
            Store::Image(image) => (&self.ranks, image),
        }
    }

    /// Fetches the range that [`Self::measure`] found, which is eight bytes.
    pub fn fetch_range(&mut self, queue: &cl::Queue) -> Result<()> {
        if self.kind == Kind::Values && self.measures() {
            let mut ranks = [0_u32; 2];
            cardioid::timeline::labelled("range", || queue.read(&self.ranks, &mut ranks))?;
            let [least, greatest] =
                ranks.map(|rank| f32::from_bits(if rank >> 31 == 1 { rank ^ 1 << 31 } else { !rank }));
            self.range = Some([0.0 - least, greatest]);
        }
        Ok(())
    }

    /// Starts writing a vertex for each point of `output`, where it lies in `view`.
    pub fn plot(&self, queue: &cl::Queue, output: &Store, view: &View, vertices: &cl::Buffer) -> Result<()> {
        let (grid, centre) = (view.grid(), view.centre.each_ref().map(|part| part.to_f64() as f32));
        let [width, height] = view.size.map(|side| f64::from(side) * grid.wide_step.scaled(0));
        let scale = [1.0 / width, grid.down / height].map(|part| part as f32);
        let args: [&dyn Arg; 5] = [&Value::of(&self.written), output.arg(), &centre, &scale, vertices];
        let group = self.place_points.fit_group([256]);
        queue.launch_grid(&self.place_points, &args, [self.written.width], Some(group))?;
        Ok(())
    }

    pub fn paint(&mut self, queue: &cl::Queue, output: &Store, scene: &Scene, target: Target) -> Result<()> {
        let (context, key) = (queue.context(), scene.colouring.table_key(0));
        self.table.set(context, scene)?;
        let ramp = match self.ramp.take() {
            Some((old, ramp)) if old == key => ramp,
            _ => cl::Buffer::from_slice(context, &scene.colouring.ramp())?,
        };
        let (buffer, image) = self.sources(output);
        let (kernel, target): (&cl::Kernel, &dyn Arg) = match target {
            Target::Image(image) => (&self.convert[0], image),
            Target::Buffer(buffer) => (&self.convert[1], buffer),
        };
        let (written, colouring) = (Value::of(&self.written), Value::of(&self.table.shader));
        let args: [&dyn Arg; 8] =
            [&written, &colouring, &self.table.buffer, &ramp, &self.ranks, buffer, image, target];
        queue.launch(
            kernel,
            &args,
            [self.written.width, self.written.height],
            Some(kernel.fit_group([32, 8])),
        )?;
        self.ramp = Some((key, ramp));
        Ok(())
    }
}

/// The work items of a kernel that strides over the whole output.
fn sweep(queue: &cl::Queue) -> [u32; 2] {
    if queue.context().device().info().is_cpu { [1, 64] } else { [256, 256] }
}
