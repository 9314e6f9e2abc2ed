//! The built-in kernels. Each has one method here, which is the only place that lists its arguments.

use anyhow::{Context, Result};
use cardioid::cl::{self, Arg, Value};
use cardioid::interop::Target;

use super::field::Field;
use super::layout::Frame;
use super::shading::{PaletteTable, Shading};
use super::tuning::Tuning;
use super::uploaded::{PAGES, Uploaded};
use super::worklist::{Lattice, Stretch, Worklist};
use crate::engine::ProgramBuilder;
use crate::fractal::random::JITTER_TILE;
use crate::fractal::tables::Summary;
use crate::fractal::{Arithmetic, Mapping, Scene};

/// The work group for kernels that pass over memory.
pub const ROWS: [u32; 2] = [64, 4];
/// Work items in a row of a list's grid. Some drivers compile again for a long dimension.
const LIST_ROW: u32 = 4096;

/// A kernel with its queue and its work group.
pub struct Launcher {
    kernel: cl::Kernel,
    queue: cl::Queue,
    group: [u32; 2],
}

impl Launcher {
    /// Shrinks `group` until the device can run it.
    pub fn new(builder: &ProgramBuilder, program: &cl::Program, name: &str, group: [u32; 2]) -> Result<Self> {
        let kernel = program.kernel(name)?;
        Ok(Self { group: kernel.fit_group(group), kernel, queue: builder.queue.clone() })
    }

    /// Every kernel checks its bounds, so an empty picture gets one group that does nothing.
    pub fn launch(&self, args: &[&dyn Arg], items: [u32; 2]) -> Result<cl::Event> {
        Ok(self.queue.launch(&self.kernel, args, items.map(|n| n.max(1)), Some(self.group))?)
    }
}

/// Where a colouring kernel writes.
#[derive(Clone, Copy)]
pub enum Destination<'a> {
    Pixels(Target<'a>),
    /// Values for the host to colour.
    Values(&'a cl::Buffer),
}

/// The two forms of a kernel that colours: for an image, and for a buffer.
pub struct Pair([Launcher; 2]);

impl Pair {
    /// The kernels `name_image` and `name_buffer`.
    pub fn new(builder: &ProgramBuilder, program: &cl::Program, name: &str, group: [u32; 2]) -> Result<Self> {
        let kernel = |kind: &str| Launcher::new(builder, program, &format!("{name}_{kind}"), group);
        Ok(Self([kernel("image")?, kernel("buffer")?]))
    }

    /// Launches the form that suits `target`, which is added as the last argument.
    pub fn launch(&self, args: &[&dyn Arg], target: Target, items: [u32; 2]) -> Result<cl::Event> {
        self.0[usize::from(matches!(target, Target::Buffer(_)))].launch(&[args, &[&target]].concat(), items)
    }
}

impl<'a> Destination<'a> {
    /// The target, and the palette's buffer unless the host will colour.
    fn with(self, table: &'a PaletteTable) -> (Target<'a>, Option<&'a cl::Buffer>) {
        match self {
            Self::Pixels(target) => (target, Some(&table.buffer)),
            Self::Values(buffer) => (Target::Buffer(buffer), None),
        }
    }
}

/// The kernels of `field.cl` and `shade.cl`, which depend only on whether cells hold distances.
pub struct FieldKernels {
    blank: Launcher,
    enlist: Launcher,
    reproject: Launcher,
    shift: Launcher,
    forget_orbits: Launcher,
    lower_limit: Launcher,
    fill: Launcher,
    jitter: Launcher,
    accumulate: Launcher,
    shade: Pair,
    /// The pixels that a work item of those two colours.
    lanes: u32,
}

impl FieldKernels {
    pub fn build(builder: &ProgramBuilder, tuning: Tuning, distance: bool) -> Result<Self> {
        let lanes = tuning.lanes(Arithmetic::F32);
        let group = [ROWS[0] / lanes, ROWS[1]];
        let program =
            builder.program("shade.cl", &format!("-DLANES={lanes} -DDISTANCE={} -w", u8::from(distance)))?;
        let kernel = |name: &str| Launcher::new(builder, &program, name, ROWS);
        let kernels = Self {
            blank: kernel("blank")?,
            enlist: Launcher::new(builder, &program, "enlist", [16, 4])?,
            reproject: kernel("reproject")?,
            shift: kernel("shift")?,
            forget_orbits: kernel("forget_orbits")?,
            lower_limit: kernel("lower_limit")?,
            fill: kernel("fill")?,
            jitter: kernel("jitter")?,
            accumulate: Launcher::new(builder, &program, "accumulate", group)?,
            shade: Pair::new(builder, &program, "shade", group)?,
            lanes,
        };
        if builder.warm_up {
            kernels.warm_up(builder)?;
        }
        Ok(kernels)
    }

    /// Launches each kernel on a field with no pixels.
    fn warm_up(&self, builder: &ProgramBuilder) -> Result<()> {
        let (field, shading) = (&Field::empty(builder.context())?, &Shading::new(builder.context())?);
        let (worklist, image) = (Worklist::new(&builder.queue)?, cl::Image::new(builder.context(), [1, 1])?);
        self.blank(field)?;
        self.enlist(field, worklist.lattice, 0, &worklist)?;
        self.reproject(field, field, None)?;
        self.shift(field, field, [0.0; 2])?;
        self.forget_orbits(field)?;
        self.lower_limit(field, 0)?;
        self.fill(field, worklist.lattice, 0)?;
        self.jitter(0, &worklist.jitter)?;
        self.accumulate(field, shading)?;
        self.shade(field, shading, Destination::Pixels(Target::Image(&image)))?;
        self.shade(field, shading, Destination::Values(&field.cells))?;
        Ok(builder.queue.finish()?)
    }

    pub fn blank(&self, field: &Field) -> Result<cl::Event> {
        self.blank.launch(&[&field.size, &field.cells, &field.progress], field.size)
    }

    /// Lists the pixels of `lattice` that have taken fewer than `limit` steps.
    pub fn enlist(
        &self,
        field: &Field,
        lattice: Lattice,
        limit: u32,
        worklist: &Worklist,
    ) -> Result<cl::Event> {
        let (Lattice { stride, phase }, Worklist { list, tally, totals, .. }) = (lattice, worklist);
        let tiles = [field.size[0].div_ceil(8 * stride), field.size[1].div_ceil(4 * stride)];
        let scatter = coprime_near_golden_section(tiles[0] * tiles[1]);
        let args: [&dyn Arg; 10] = [
            &field.size,
            &stride,
            &phase,
            &tiles,
            &scatter,
            &limit,
            &field.progress,
            list,
            tally,
            &totals[0],
        ];
        self.enlist.launch(&args, tiles)
    }

    /// Starts `new` afresh with `old` as a stand-in: moved and scaled or, without a mapping, as it is
    /// and marked as worse than any new sample.
    pub fn reproject(&self, old: &Field, new: &Field, mapping: Option<Mapping>) -> Result<cl::Event> {
        let stretch = |axis: usize| f64::from(old.size[axis]) / f64::from(new.size[axis]);
        let ([a, b, c, d], shift, penalty): ([f64; 4], [f64; 2], f32) = match mapping {
            Some(Mapping { scale, turn: [cos, sin], shift, .. }) => {
                ([cos, -sin, sin, cos].map(|n| scale * n), shift, 0.0)
            }
            None => ([stretch(0), 0.0, 0.0, stretch(1)], [0.0; 2], 1e9),
        };
        let (to_old, to_new) =
            ([a, b, c, d].map(|n| n as f32), [d, -b, -c, a].map(|n| (n / (a * d - b * c)) as f32));
        let shift = shift.map(|n| n as f32);
        let args: [&dyn Arg; 9] =
            [&new.size, &old.size, &to_old, &to_new, &shift, &penalty, &old.cells, &new.cells, &new.progress];
        self.reproject.launch(&args, new.size)
    }

    /// Gives `new` all that `old` knows, moved by whole pixels.
    pub fn shift(&self, old: &Field, new: &Field, by: [f64; 2]) -> Result<cl::Event> {
        let (by, state_words) = (by.map(|n| n as i32), new.state_size as u32 / 16);
        let args: [&dyn Arg; 10] = [
            &new.size,
            &old.size,
            &by,
            &state_words,
            &old.cells,
            &old.progress,
            &old.states,
            &new.cells,
            &new.progress,
            &new.states,
        ];
        self.shift.launch(&args, new.size)
    }

    pub fn forget_orbits(&self, field: &Field) -> Result<cl::Event> {
        self.forget_orbits.launch(&[&field.size, &field.progress], field.size)
    }

    pub fn lower_limit(&self, field: &Field, limit: u32) -> Result<cl::Event> {
        self.lower_limit.launch(&[&field.size, &limit, &field.progress, &field.cells], field.size)
    }

    /// Gives unfinished pixels stand-ins from `finest` and the two lattices above it.
    pub fn fill(&self, field: &Field, finest: Lattice, limit: u32) -> Result<cl::Event> {
        self.fill.launch(
            &[&field.size, &finest.stride, &finest.phase, &limit, &field.progress, &field.cells],
            field.size,
        )
    }

    pub fn jitter(&self, sample: u32, offsets: &cl::Buffer) -> Result<cl::Event> {
        self.jitter.launch(&[&sample, offsets], [JITTER_TILE as u32; 2])
    }

    /// Adds `field` to the sums of `shading`.
    pub fn accumulate(&self, field: &Field, shading: &Shading) -> Result<cl::Event> {
        Self::with_shading(field, shading, Some(&shading.table.buffer), |args| {
            self.accumulate.launch(args, self.shading_items(field))
        })
    }

    /// Writes the mean of the samples in `shading` or, with fewer than two, `field`.
    pub fn shade(&self, field: &Field, shading: &Shading, destination: Destination) -> Result<cl::Event> {
        let (target, palette) = destination.with(&shading.table);
        Self::with_shading(field, shading, palette, |args| {
            self.shade.launch(args, target, self.shading_items(field))
        })
    }

    fn shading_items(&self, field: &Field) -> [u32; 2] {
        [field.size[0].div_ceil(self.lanes), field.size[1]]
    }

    /// Calls `launch` with the arguments for `SHADE_PARAMETERS`.
    fn with_shading<T>(
        field: &Field,
        shading: &Shading,
        palette: Option<&cl::Buffer>,
        launch: impl FnOnce(&[&dyn Arg]) -> T,
    ) -> T {
        let Shading { table, reach, srgb, sums, samples } = shading;
        launch(&[&field.size, &Value::of(&table.shader), &palette, reach, &field.cells, srgb, sums, samples])
    }
}

/// A step that visits all of `count` places, each far from the last few.
fn coprime_near_golden_section(count: u32) -> u32 {
    fn gcd(a: u32, b: u32) -> u32 {
        if b == 0 { a } else { gcd(b, a % b) }
    }
    ((0.618 * f64::from(count)) as u32..).find(|&step| gcd(step, count) == 1).unwrap_or(1)
}

/// The kernels of `iterate.cl` and `whole.cl`, for one arithmetic.
pub struct IterationKernels {
    iterate: Launcher,
    /// Perturbation has none.
    whole: Option<Pair>,
    lanes: u32,
    /// Zeros of a summary's size, for a launch with no orbit.
    no_summary: Vec<u8>,
}

impl IterationKernels {
    pub fn build(builder: &ProgramBuilder, tuning: Tuning, arithmetic: Arithmetic) -> Result<Self> {
        let file = if arithmetic.perturbed { "iterate.cl" } else { "whole.cl" };
        let program = builder.program(file, &tuning.options(arithmetic, true))?;
        let whole = (!arithmetic.perturbed).then(|| Pair::new(builder, &program, "whole", tuning.tile()));
        let kernels = Self {
            iterate: Launcher::new(builder, &program, "iterate", tuning.stretch())?,
            whole: whole.transpose()?,
            lanes: tuning.lanes(arithmetic),
            no_summary: vec![
                0;
                if arithmetic.double {
                    size_of::<Summary<f64>>()
                } else {
                    size_of::<Summary<f32>>()
                }
            ],
        };
        if builder.warm_up {
            kernels.warm_up(builder, arithmetic)?;
        }
        Ok(kernels)
    }

    /// Launches each kernel on a picture with no pixels.
    fn warm_up(&self, builder: &ProgramBuilder, arithmetic: Arithmetic) -> Result<()> {
        let (field, frame) =
            (&Field::empty(builder.context())?, &Frame::new(&Scene::home([0, 0]), 0, arithmetic, None));
        self.iterate(frame, field, &Worklist::new(&builder.queue)?, Stretch::default(), None)?;
        if self.whole.is_some() {
            let (table, image) =
                (&PaletteTable::new(builder.context())?, cl::Image::new(builder.context(), [1, 1])?);
            self.whole(frame, field, table, Some(Destination::Pixels(Target::Image(&image))))?;
            self.whole(frame, field, table, None)?;
        }
        Ok(builder.queue.finish()?)
    }

    /// Work items in a launch for this many pixels.
    pub fn items(&self, pixels: u32) -> u32 {
        pixels.div_ceil(self.lanes)
    }

    /// Iterates one stretch of the worklist.
    pub fn iterate(
        &self,
        frame: &Frame,
        field: &Field,
        worklist: &Worklist,
        Stretch { first, pixels, budget, jittered }: Stretch,
        reference: Option<&Uploaded>,
    ) -> Result<cl::Event> {
        let (frame, jitter) = (frame.value(), jittered.then_some(&worklist.jitter));
        let summary = Value(reference.map_or(&self.no_summary, |orbit| &orbit.summary));
        let pages: [Option<&cl::Buffer>; PAGES] = std::array::from_fn(|page| reference?.pages.get(page));
        let mut args: Vec<&dyn Arg> = vec![
            &frame,
            &worklist.list,
            &first,
            &pixels,
            &budget,
            &jitter,
            &field.cells,
            &field.progress,
            &field.states,
            &worklist.tally,
        ];
        if self.whole.is_none() {
            args.push(&summary);
            args.extend(pages.iter().map(|page| page as &dyn Arg));
        }
        let items = self.items(pixels);
        self.iterate.launch(&args, [items.min(LIST_ROW), items.div_ceil(LIST_ROW)])
    }

    /// Iterates all of `field` in one launch, and colours it too if there is a `destination`.
    pub fn whole(
        &self,
        frame: &Frame,
        field: &Field,
        table: &PaletteTable,
        destination: Option<Destination>,
    ) -> Result<cl::Event> {
        let (target, palette) = destination.map(|destination| destination.with(table)).unzip();
        let palette = palette.flatten();
        let args: [&dyn Arg; 6] = [
            &frame.value(),
            &Value::of(&table.shader),
            &palette,
            &field.cells,
            &field.progress,
            &field.states,
        ];
        let kernels = self.whole.as_ref().context("perturbation has no kernel for a whole picture")?;
        let items = [self.items(field.size[0]), field.size[1]];
        match target {
            Some(target) => kernels.launch(&args, target, items),
            None => kernels.0[1].launch(&[&args[..], &[&None::<&cl::Buffer>]].concat(), items),
        }
    }
}
