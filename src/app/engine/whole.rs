//! Painters that make a whole picture in one launch, which is what paths are compared on.

use super::field::Field;
use super::kernels::{Iterating, Launcher, ROWS, Tuning, build};
use super::layout;
use super::shading::Table;
use crate::cl::{Arg, Bytes};
use crate::fractal::{Rung, Scene};
use crate::interop::paths::{Painter, Target};
use crate::{Error, Result, cl};

/// Launches the fused kernel, which iterates, colours and writes. It also fills `field`, if given.
pub(super) fn launch(
    queue: &cl::Queue,
    kernels: &Iterating,
    (frame, size): (&[u8], [u32; 2]),
    table: &Table,
    field: Option<&Field>,
    target: Target,
) -> Result<cl::Event> {
    let pair =
        kernels.whole.as_ref().ok_or_else(|| Error::Invalid("perturbation has no fused kernel".into()))?;
    let (kernel, output, palette) = table.aim_at(pair.each_ref(), target);
    let (cells, progress, states) =
        (field.map(|f| &f.cells), field.map(|f| &f.progress), field.map(|f| &f.states));
    let args: [&dyn Arg; 7] =
        [&Bytes(frame), &Bytes::of(&table.look), &palette, &cells, &progress, &states, output];
    kernel.launch(queue, &args, [size[0].div_ceil(kernels.lanes), size[1]])
}

/// Recomputes every pixel of a scene in single precision, each time that it paints. The launch is
/// not sliced, so the scene must be a cheap one.
pub struct Whole {
    queue: cl::Queue,
    kernels: Iterating,
    table: Table,
    frame: Vec<u8>,
    size: [u32; 2],
}

impl Whole {
    /// Builds the kernel for `scene`.
    pub fn new(queue: &cl::Queue, scene: &Scene) -> Result<Self> {
        let (kernels, table) =
            (Iterating::build(queue.context(), Rung::F32)?, Table::new(queue.context(), scene.palette, 1)?);
        let mut whole = Self { queue: queue.clone(), kernels, table, frame: Vec::new(), size: scene.size };
        whole.show(scene)?;
        Ok(whole)
    }

    /// Changes the scene.
    pub fn show(&mut self, scene: &Scene) -> Result<()> {
        (self.frame, self.size) = (layout::frame(&scene.view, &scene.grid(), 0, false, None), scene.size);
        self.table.set(self.queue.context(), scene.palette, scene.view.limit())
    }
}

impl Painter for Whole {
    fn paint(&mut self, target: Target) -> Result<()> {
        launch(&self.queue, &self.kernels, (&self.frame, self.size), &self.table, None, target).map(drop)
    }

    fn colour(&self, values: &[u32], pixels: &mut [[u8; 4]]) {
        self.table.colour(values, pixels);
    }
}

/// Paints a gradient: the least that a frame can cost.
pub struct Trivial {
    queue: cl::Queue,
    image: Launcher,
    buffer: Launcher,
    size: [u32; 2],
}

impl Trivial {
    /// Builds the kernels for pictures of `size`.
    pub fn new(queue: &cl::Queue, size: [u32; 2]) -> Result<Self> {
        let tuning = Tuning::of(queue.context().device());
        let program = build(queue.context(), "measure.cl", &tuning.options(Rung::F32, false))?;
        let kernel = |name: &str| Launcher::new(&program, name, ROWS);
        Ok(Self {
            queue: queue.clone(),
            image: kernel("trivial_image")?,
            buffer: kernel("trivial_buffer")?,
            size,
        })
    }
}

impl Painter for Trivial {
    fn paint(&mut self, target: Target) -> Result<()> {
        let (kernel, output): (&Launcher, &dyn Arg) = match target {
            Target::Image(image) => (&self.image, image),
            Target::Pixels(buffer) | Target::Values(buffer) => (&self.buffer, buffer),
        };
        kernel.launch(&self.queue, &[&self.size, output], self.size).map(drop)
    }
}
