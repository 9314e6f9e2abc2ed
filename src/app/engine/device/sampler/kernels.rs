//! The kernels of `iterate.cl` and `whole.cl`. Each has one method here, which lists its arguments.

use anyhow::{Context, Result};
use bytemuck::{Pod, Zeroable};
use cardioid::cl::{self, Arg, Value};
use cardioid::interop::Target;

use crate::engine::ProgramBuilder;
use crate::engine::device::launcher::{Launcher, Pair, small_buffer};
use crate::engine::device::layout::Frame;
use crate::engine::device::palette::{Destination, PaletteTable};
use crate::engine::device::tuning::Tuning;
use crate::engine::device::uploaded::{PAGES, Uploaded};
use crate::fractal::tables::Summary;
use crate::fractal::{Arithmetic, Scene};

/// Where a patch's samples lie, and where their cells go.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Square {
    /// With `down`, the first sample's place from the frame's centre, in pixels.
    pub right: f32,
    pub down: f32,
    /// The distance between samples, in pixels.
    pub spacing: f32,
    /// With `rows`, the patch's size. A picture's edge may cut it short.
    pub columns: u32,
    pub rows: u32,
    /// The index of the first sample's cell.
    pub first_cell: u32,
    /// The cells from one row to the next.
    pub pitch: u32,
}

/// One pass over one patch. See `kernels/engine/iterate.cl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Pass {
    pub square: Square,
    pub slot: u32,
    pub source: u32,
    pub listed: u32,
    pub budget: u32,
    pub undecided: u32,
    pub unfinished: u32,
    pub escaped: u32,
    pub work: u32,
}

/// The buffers that a launch keeps its passes and its undecided samples in.
pub struct Workspace {
    pub passes: cl::Buffer,
    pub lists: cl::Buffer,
    pub steps: cl::Buffer,
    pub states: cl::Buffer,
}

impl Workspace {
    pub fn new(context: &cl::Context) -> Result<Self> {
        Ok(Self {
            passes: cl::Buffer::from_slice(context, &[Pass::zeroed()])?,
            lists: small_buffer(context)?,
            steps: small_buffer(context)?,
            states: small_buffer(context)?,
        })
    }
}

/// What a launch iterates, and where the results go.
pub struct Task<'a> {
    pub frame: &'a Frame,
    pub reference: Option<&'a Uploaded>,
    pub cells: &'a cl::Buffer,
    /// The offsets of a jittered sample.
    pub jitter: Option<&'a cl::Buffer>,
}

/// The kernels for one arithmetic.
pub struct IterationKernels {
    iterate: Launcher,
    /// The kernels that make a whole picture in one launch. Perturbation has none.
    whole: Option<Pair>,
    pub arithmetic: Arithmetic,
    pub tuning: Tuning,
}

impl IterationKernels {
    pub fn build(builder: &ProgramBuilder, tuning: Tuning, arithmetic: Arithmetic) -> Result<Self> {
        let file = if arithmetic.perturbed { "iterate.cl" } else { "whole.cl" };
        let program = builder.program(file, &tuning.options(arithmetic, true))?;
        let whole =
            (!arithmetic.perturbed).then(|| Pair::new(builder, &program, "whole", tuning.whole_group()));
        let kernels = Self {
            iterate: Launcher::new(builder, &program, "iterate", tuning.patch_group())?,
            whole: whole.transpose()?,
            arithmetic,
            tuning,
        };
        if builder.warm_up {
            kernels.warm_up(builder)?;
        }
        Ok(kernels)
    }

    /// Launches each kernel on a picture with no pixels.
    fn warm_up(&self, builder: &ProgramBuilder) -> Result<()> {
        let context = builder.context();
        let (frame, cells) =
            (&Frame::new(&Scene::home([0, 0]), self.arithmetic, None), &small_buffer(context)?);
        self.iterate(&Task { frame, reference: None, cells, jitter: None }, &Workspace::new(context)?, 1)?;
        if self.whole.is_some() {
            let (palette, image) = (PaletteTable::new(context)?, cl::Image::new(context, [1, 1])?);
            self.whole(frame, [0, 0], cells, &palette, Some(Destination::Pixels(Target::Image(&image))))?;
            self.whole(frame, [0, 0], cells, &palette, None)?;
        }
        Ok(builder.queue.finish()?)
    }

    /// Work items for this many samples.
    pub fn items(&self, samples: u32) -> u32 {
        samples.div_ceil(self.tuning.lanes(self.arithmetic))
    }

    /// Launches the first `passes` of the table in the `workspace`.
    pub fn iterate(&self, task: &Task, workspace: &Workspace, passes: u32) -> Result<cl::Event> {
        let (frame, Workspace { lists, steps, states, .. }) = (task.frame.value(), workspace);
        let mut args: Vec<&dyn Arg> =
            vec![&frame, &workspace.passes, &task.jitter, task.cells, lists, steps, states];

        let zeros = [0; size_of::<Summary<f64>>()];
        let no_summary =
            if self.arithmetic.double { &zeros[..] } else { &zeros[..size_of::<Summary<f32>>()] };
        let summary = Value(task.reference.map_or(no_summary, |orbit| &orbit.summary));
        let pages: [Option<&cl::Buffer>; PAGES] = std::array::from_fn(|page| task.reference?.pages.get(page));
        if self.arithmetic.perturbed {
            args.push(&summary);
            args.extend(pages.iter().map(|page| page as &dyn Arg));
        }
        self.iterate.launch(&args, [self.items(self.tuning.patch_area()), passes])
    }

    /// Fills the `cells` of a whole picture in one launch, and colours them too if there is a `destination`.
    pub fn whole(
        &self,
        frame: &Frame,
        size: [u32; 2],
        cells: &cl::Buffer,
        palette: &PaletteTable,
        destination: Option<Destination>,
    ) -> Result<cl::Event> {
        let kernels = self.whole.as_ref().context("perturbation has no kernel for a whole picture")?;
        let (frame, shader, items) =
            (frame.value(), Value::of(&palette.shader), [self.items(size[0]), size[1]]);
        match destination.map(|destination| destination.with(palette)) {
            Some((target, table)) => kernels.launch(&[&frame, &shader, &table, cells], target, items),
            None => {
                let nothing = None::<&cl::Buffer>;
                kernels.buffer.launch(&[&frame, &shader, &nothing, cells, &nothing], items)
            }
        }
    }
}
