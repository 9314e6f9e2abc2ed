//! Building a user's kernel, and stepping it.
//!
//! The kernel writes memory of its own, and a copy of that is shown. So a kernel that never ends holds
//! nothing that the window needs.

use anyhow::{Context, Result, ensure};
use bytemuck::Zeroable;
use cardioid::interop::Target;
use cardioid::{Error, cl, gl, timeline};

use super::binding::Role;
use super::display::{Display, Kind};
use super::log::Log;
use super::memory::Memory;
use super::source::Rows;
use super::step::Step;
use super::store::{self, Store};
use super::{Inputs, KernelFlags, Report, Source, Text, npy, probe, roles};
use crate::engine::device::area;
use crate::engine::points::{Cloud, Plotter, Vertex};
use crate::engine::source::relocate;
use crate::engine::{Painter, ProgramBuilder, Strip};
use crate::fractal::Scene;

pub struct UserKernel {
    pub(super) step: Step,
    /// What the next step is given. The scene has the picture's size.
    pub inputs: Inputs,
    /// What the last steps logged.
    pub report: Report,
    /// Whether a step depends on the one before.
    pub is_simulation: bool,
    /// The steps that were asked for in each frame.
    pub steps: u32,
    /// The picture's size, if a file decides it.
    pub own_size: Option<[u32; 2]>,
    /// Whether `paint` takes the step, between the acquire and the release, as the user's own program would.
    pub(super) steps_in_paint: bool,
    pub(super) display: Display,
    /// What the compiler has said, and what seems wrong with the kernel's results.
    pub warnings: Vec<String>,
    /// One for each memory, or none at all before the first start.
    stores: Vec<Store>,
}

/// Compiles `text`. The messages name the user's files and lines.
pub(super) fn compile(builder: &ProgramBuilder, flags: &KernelFlags, text: &Text) -> Result<cl::Program> {
    let options = if flags.no_debug { "" } else { "-DCARDIOID_DEBUG" };
    // Drivers cache builds, which would hide warnings. NVIDIA's is silent about a source that it has seen
    // before, so the time goes into a comment. PoCL ignores comments and repeats an older file's messages,
    // so the checksum goes into the code.
    let (checksum, now) = (probe::checksum(text.expanded.as_bytes()), std::time::SystemTime::now());
    let source = format!("{}\ntypedef int cardioid_{checksum}; // {now:?}\n", text.expanded);
    match cl::Program::build(builder.context(), &source, options) {
        Err(Error::Build(log)) => Err(Error::Build(relocate(&log, &text.expanded)).into()),
        program => Ok(program?),
    }
}

impl UserKernel {
    /// Binds the arguments of `program`, which was compiled from `text`. This launches its kernels.
    pub(super) fn new(
        builder: &ProgramBuilder,
        program: &cl::Program,
        flags: &KernelFlags,
        text: &Text,
        scene: &Scene,
    ) -> Result<Self> {
        let mut step = Step::new(&builder.queue, program, text, flags)?;
        let (name, init) = (step.name(), step.find_init(program)?);
        step.check_given(init.as_ref(), flags)?;
        let doubts = roles::settle(&mut step, init, text, flags, scene.view.size)
            .with_context(|| format!("`{name}`"))?;

        let mut warnings = Vec::new();
        for line in relocate(&program.log(), &text.expanded).lines().filter(|line| line.contains("warning: "))
        {
            warnings.push(line.replacen("warning: ", "", 1));
        }
        warnings.extend(doubts);
        let mut kernel = Self {
            display: Display::new(builder, &step, flags)?,
            own_size: step.own_size().map(|size| flags.size.unwrap_or(size)),
            inputs: Inputs::still(scene.clone()),
            report: Report::default(),
            steps: flags.steps.unwrap_or(1),
            steps_in_paint: false,
            stores: Vec::new(),
            is_simulation: step.is_simulation(),
            warnings,
            step,
        };
        kernel.find_row_order()?;
        kernel.check_points_in_sight()?;
        Ok(kernel)
    }

    pub fn name(&self) -> String {
        self.step.name()
    }

    /// Whether it takes the parameter of `debug.h`.
    pub fn can_log(&self) -> bool {
        self.step.bindings().any(|binding| matches!(binding.role, Role::Log))
    }

    /// Whether its picture changes from step to step by itself.
    pub fn is_animated(&self) -> bool {
        self.is_simulation || self.step.uses(|source| matches!(source, Source::Time | Source::Frame))
    }

    /// The size of its picture, given that there is `room` for one.
    pub fn size_for(&self, room: [u32; 2]) -> [u32; 2] {
        let square = self.step.uses(|source| source == Source::Side).then(|| [room[0].min(room[1]); 2]);
        self.own_size.or(square).unwrap_or(room)
    }

    /// The values at the ends of the palette, if the output is shown through their range.
    pub fn range(&self) -> Option<[f32; 2]> {
        self.display.range
    }

    pub(super) fn has_started(&self) -> bool {
        !self.stores.is_empty()
    }

    /// Whether a picture of another size needs a new start. Points alone can be drawn at any.
    pub(super) fn depends_on_size(&self) -> bool {
        !self.is_points()
            || !self.step.is_flat()
            || self.step.memories.iter().any(|memory| memory.is_image)
            || self.step.uses(|source| matches!(source, Source::Size(_) | Source::PerPixel(_)))
    }

    pub fn is_points(&self) -> bool {
        self.display.kind == Kind::Points
    }

    /// Whether the kernel writes the texture itself, with no copy. Only the benchmark allows that.
    fn is_direct(&self) -> bool {
        let (size, output) = (self.inputs.scene.view.size, self.step.output());
        self.steps_in_paint
            && output.is_image
            && !(self.is_simulation || output.is_declared_read || output.is_cleared)
            && self.step.shape(size).is_ok_and(|shape| shape.covered == size)
    }

    /// Starts afresh and takes one step, for the two trials below.
    fn take_first_step(&mut self) -> Result<()> {
        self.start()?;
        self.take_steps(1, 0.0).map(drop)
    }

    /// Tutorials disagree on which way rows run. So this moves the view up, and sees where the picture goes.
    fn find_row_order(&mut self) -> Result<()> {
        let is_height =
            |source: Source| matches!(source, Source::Centre(1) | Source::Least(1) | Source::Greatest(1));
        if self.is_points() || !self.step.uses(is_height) {
            return Ok(());
        }
        let size = self.size_for(self.inputs.scene.view.size);
        let rows = size[1] / 8;
        self.inputs.scene = probe::scene(size);
        self.take_first_step()?;
        let before = self.pixels()?;
        self.inputs.scene.view.pan([0.0, -f64::from(rows)]);
        self.take_first_step()?;
        let after = self.pixels()?;
        self.stores.clear();
        let shift = area([size[0], rows]);
        let matches =
            |a: &[[u8; 4]], b: &[[u8; 4]]| a.iter().zip(&b[shift..]).filter(|(a, b)| a == b).count();
        let (order, first, last) = if matches(&after, &before) > matches(&before, &after) {
            (Rows::Ascend, Source::Least(1), Source::Greatest(1))
        } else {
            (Rows::Descend, Source::Greatest(1), Source::Least(1))
        };
        self.inputs.rows = order;

        // A kernel that takes only one corner starts its rows there, whether it is called `yMin` or `yMax`.
        if !self.step.uses(|source| source == first) {
            for source in self.step.bindings_mut().flat_map(|binding| &mut binding.sources) {
                if *source == last {
                    *source = first;
                }
            }
        }
        Ok(())
    }

    /// Warns if the first step leaves few points in the view, and says which view has them.
    fn check_points_in_sight(&mut self) -> Result<()> {
        if !self.is_points() {
            return Ok(());
        }
        self.inputs.scene.view.size = self.size_for(self.inputs.scene.view.size);
        self.take_first_step()?;
        let vertices = self.vertices()?;
        self.stores.clear();
        let in_sight = vertices
            .iter()
            .filter(|vertex| vertex[..2].iter().all(|share| (0.0..1.0).contains(share)))
            .count();
        if in_sight * 10 < vertices.len() {
            let view = &self.inputs.scene.view;
            let corners = [f32::min, f32::max].map(|pick| {
                let share =
                    |axis: usize| vertices.iter().map(|vertex| vertex[axis]).reduce(pick).unwrap_or(0.0);
                let position = [0, 1].map(|axis| f64::from(share(axis)) * f64::from(view.size[axis]));
                view.point_at(position).map(|part| part.to_f64())
            });
            let [[left, top], [right, bottom]] = corners;
            self.warnings.push(format!(
                "most points lie outside the view. To see them all, add --bounds {left:.2},{right:.2},{:.2},{:.2}",
                top.min(bottom),
                top.max(bottom)
            ));
        }
        Ok(())
    }

    /// Goes back to before the first step, at the size in `inputs`. Returns the last launch.
    pub(super) fn start(&mut self) -> Result<Option<cl::Event>> {
        let (step, [width, height]) = (&self.step, self.inputs.scene.view.size);
        if let Some(side) = step.bindings().find(|binding| binding.sources == [Source::Side]) {
            ensure!(
                width == height,
                "`{}` is the side of a square, and the picture is {width}x{height}",
                side.name
            );
        }
        let shape = step.shape([width, height])?;
        (self.inputs.frame, self.inputs.told) = (0, shape.told);
        self.stores.clear();
        self.stores = store::allocate(&step.queue, &step.memories, shape)?;
        self.display.resize(shape, step.output());

        let last = step.initialise(&mut self.stores, &self.inputs)?;
        Ok(self.display.measure(&step.queue, self.output_store()?)?.or(last))
    }

    /// Zeroes the output. Some tutorials leave the interior unwritten.
    pub(super) fn clear(&self) -> Result<()> {
        self.output_store()?.clear(&self.step.queue).map(drop)
    }

    fn output_store(&self) -> Result<&Store> {
        self.stores.get(self.step.shown).context("the kernel has not run")
    }

    /// The only work item that may log, or -1 if all may.
    fn watched_item(&self) -> [i32; 2] {
        let Some([x, y]) = self.inputs.watched else { return [-1; 2] };
        let [width, height] = self.inputs.scene.view.size;
        let y = if self.is_mirrored() { (height - 1).saturating_sub(y) } else { y };
        let item = if self.step.is_flat() { [y.wrapping_mul(width).wrapping_add(x), 0] } else { [x, y] };
        item.map(|index| index as i32)
    }

    /// Starts `count` steps, each `seconds` after the last. Returns the last launch.
    pub(super) fn take_steps(&mut self, count: u32, seconds: f64) -> Result<Option<cl::Event>> {
        if self.can_log() {
            // This writes `Log::only`, and zeroes `Log::counts`.
            let start = [self.watched_item(), [0; 2]];
            timeline::labelled("debug log", || self.step.queue.write(&self.step.log, &start))?;
        }
        let mut last = None;
        for _ in 0..count {
            self.step.swap(&mut self.stores);
            last = self.step.launch(&self.stores, &self.inputs, None)?;
            self.inputs.frame += 1;
            self.inputs.time += seconds;
        }
        Ok(self.display.measure(&self.step.queue, self.output_store()?)?.or(last))
    }

    /// Fetches the log and the range, once the steps have ended.
    pub(super) fn collect(&mut self) -> Result<()> {
        if self.can_log() {
            let mut log = [Log::zeroed()];
            timeline::labelled("debug log", || self.step.queue.read(&self.step.log, &mut log))?;
            self.report = log[0].report();
        }
        self.display.fetch_range(&self.step.queue)
    }

    /// Adds a warning, and prints it, unless it has been given before.
    pub(super) fn warn(&mut self, warning: String) {
        if !self.warnings.contains(&warning) {
            log::warn!("{warning}");
            self.warnings.push(warning);
        }
    }

    /// Warns if the output holds an infinity or a NaN.
    pub(super) fn check_finite(&mut self) -> Result<()> {
        if !self.display.is_finite(&self.step.queue, self.output_store()?)? {
            let colour = if self.display.kind == Kind::Values { ", which are shown in magenta" } else { "" };
            self.warn(format!(
                "the kernel gave `{}` numbers that are not finite{colour}. It may read before the start of a buffer, divide by zero, or take too long a time step",
                self.step.output().name
            ));
        }
        Ok(())
    }

    fn vertices(&mut self) -> Result<Vec<Vertex>> {
        let buffer = cl::Buffer::new(self.step.queue.context(), self.cloud().bytes())?;
        let mut vertices = vec![[0.0; 4]; buffer.size() / size_of::<Vertex>()];
        self.plot(&buffer)?;
        self.step.queue.read(&buffer, &mut vertices)?;
        Ok(vertices)
    }

    /// Copies the picture to the host, top row first.
    pub(super) fn pixels(&mut self) -> Result<Strip> {
        if self.is_points() {
            return Ok(self.cloud().draw_on_host(&self.vertices()?, self.inputs.scene.view.size));
        }
        let mut pixels = vec![[0; 4]; area(self.inputs.scene.view.size)];
        let buffer = cl::Buffer::new(self.step.queue.context(), size_of_val(&pixels[..]))?;
        self.paint(Target::Buffer(&buffer))?;
        self.step.queue.read(&buffer, &mut pixels)?;
        let width = self.inputs.scene.view.size[0] as usize;
        Ok(if self.is_mirrored() { pixels.rchunks(width).flatten().copied().collect() } else { pixels })
    }

    /// The output as an `.npy` file: a row for each point, or else the first channel of each pixel.
    pub fn npy(&self) -> Result<Vec<u8>> {
        let Memory { layout, items, .. } = *self.step.output();
        if let Some(count) = items.filter(|_| self.is_points()).map(|items| items as usize) {
            let bytes = self.output_store()?.read(&self.step.queue)?;
            let rows = bytes.chunks(layout.bytes()).take(count);
            let numbers: Vec<u8> =
                rows.flat_map(|row| &row[..layout.channels * layout.scalar.bytes()]).copied().collect();
            return Ok(npy::file(layout.scalar, [count, layout.channels], &numbers));
        }
        ensure!(layout.channels <= 2, "`{}` writes pixels, so it has no counts to save", self.name());
        let [width, height] = self.inputs.scene.view.size.map(|side| side as usize);
        let (bytes, mut numbers) = (self.output_store()?.read(&self.step.queue)?, Vec::new());
        for y in 0..height {
            let y = if self.is_mirrored() { height - 1 - y } else { y };
            let row = bytes.chunks(layout.bytes()).skip(y * self.inputs.told[0] as usize).take(width);
            numbers.extend(row.flat_map(|pixel| &pixel[..layout.scalar.bytes()]));
        }
        Ok(npy::file(layout.scalar, [height, width], &numbers))
    }

    fn step_if_in_paint(&mut self) -> Result<()> {
        if self.steps_in_paint {
            self.take_steps(1, 0.0)?;
            // Only a simulation moves on. Other kernels repeat a frame, so that the paths can be compared.
            if !self.is_simulation {
                self.inputs.frame = 0;
            }
        }
        Ok(())
    }
}

impl Painter for UserKernel {
    fn size(&self) -> Option<[u32; 2]> {
        Some(self.inputs.scene.view.size)
    }

    fn needs_image(&self) -> bool {
        self.is_direct()
    }

    fn is_mirrored(&self) -> bool {
        self.inputs.is_mirrored()
    }

    fn format(&self) -> gl::Format {
        if self.is_direct() && self.display.kind == Kind::UnsignedImage {
            gl::Format::Rgba8Ui
        } else {
            gl::Format::Rgba8
        }
    }

    fn paint(&mut self, target: Target) -> Result<()> {
        if let (true, Target::Image(image)) = (self.is_direct(), target) {
            return self.step.launch(&self.stores, &self.inputs, Some(image)).map(drop);
        }
        self.step_if_in_paint()?;
        let output = self.stores.get(self.step.shown).context("the kernel has not run")?;
        self.display.paint(&self.step.queue, output, &self.inputs.scene, target)
    }
}

impl Plotter for UserKernel {
    fn cloud(&self) -> Cloud {
        Cloud::new(self.step.output().items.unwrap_or(1), self.inputs.scene.view.size)
    }

    fn plot(&mut self, vertices: &cl::Buffer) -> Result<()> {
        self.step_if_in_paint()?;
        self.display.plot(&self.step.queue, self.output_store()?, &self.inputs.scene.view, vertices)
    }
}
