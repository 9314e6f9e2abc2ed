//! Building a user's kernel, and stepping it.
//!
//! It writes memory of its own, which is then shown. A kernel that never ends therefore holds nothing
//! that the window needs.

use anyhow::{Context, Result, ensure};
use bytemuck::Zeroable;
use cardioid::cl::{self, Arg};
use cardioid::interop::Target;
use cardioid::{Error, gl, timeline};

use super::binding::{self, Contents, Purpose, Role};
use super::display::{Display, Kind};
use super::log::Log;
use super::memory::{self, Store};
use super::pass::{self, Entry, INIT};
use super::source::Rows;
use super::{Binding, Inputs, KernelFlags, Report, Source, Text, names};
use crate::engine::device::area;
use crate::engine::source::relocate;
use crate::engine::{Painter, ProgramBuilder, Strip};
use crate::fractal::{Decimal, Iteration, Scene, View};

pub struct UserKernel {
    pub(super) main: Entry,
    /// With the main kernel's argument for each of its own.
    pub(super) init: Option<(Entry, Vec<usize>)>,
    /// The index of the output that is shown.
    pub(super) shown: usize,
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
    /// Whether `paint` takes the step, between the acquire and the release, as in a program of its own.
    pub(super) steps_in_paint: bool,
    pub(super) display: Display,
    /// One for each argument, or none at all before the first start.
    stores: Vec<Option<Store>>,
    rows: Rows,
    log: Option<cl::Buffer>,
    queue: cl::Queue,
}

impl UserKernel {
    /// Builds `text` and binds its arguments.
    pub(super) fn build(
        builder: &ProgramBuilder,
        flags: &KernelFlags,
        text: &Text,
        scene: &Scene,
    ) -> Result<Self> {
        let context = builder.context();
        let options = if flags.no_debug { "" } else { "-DCARDIOID_DEBUG" };
        let program = cl::Program::build(context, &text.expanded, options).map_err(|error| match error {
            Error::Build(log) => Error::Build(relocate(&log, &text.expanded)),
            other => other,
        })?;
        let name = pass::choose(&program, flags)?;
        let mut main = Entry::new(context, program.kernel(&name)?, text, flags)?;
        let shown =
            binding::connect(&mut main.bindings, &main.text, flags).with_context(|| format!("`{name}`"))?;
        let output = main.bindings[shown].memory().context("there is no output")?.clone();
        main.assign_numbers(flags, output.layout.channels);

        let mut init = None;
        if name != INIT && program.kernel_names().iter().any(|name| name == INIT) {
            let mut entry = Entry::new(
                context,
                program.kernel(INIT)?,
                text,
                &KernelFlags { group: main.grid.group, ..flags.clone() },
            )?;
            entry.assign_numbers(flags, output.layout.channels);
            // It may write only what the main kernel's memory has room for.
            if entry.grid.flat != main.grid.flat {
                entry.grid.group = entry.kernel.required_group().map(|[x, y, _]| [x, y]);
            }
            let memory = entry.match_memory(&main)?;
            init = Some((entry, memory));
        }
        for (wanted, _) in &flags.given {
            let mut all = main.bindings.iter().chain(init.iter().flat_map(|(init, _)| &init.bindings));
            let exists = all.any(|binding| names::normalise(&binding.name) == names::normalise(wanted));
            ensure!(exists, "--arg names `{wanted}`, but `{name}` has no such argument");
        }
        let knows_width =
            main.uses(|source| matches!(source, Source::Size(0) | Source::Side | Source::Pixels));
        if !(knows_width || main.text.has("get_global_size") || output.is_image || main.grid.flat) {
            log::warn!("`{name}` takes no width: if it has a size built in, give the same with --size");
        }

        let remembers = |binding: &Binding| match binding.memory().map(|memory| memory.purpose) {
            Some(Purpose::Previous(_)) => true,
            Some(Purpose::Output) => main.text.reads(&binding.name) && !main.text.overwrites(&binding.name),
            _ => false,
        };
        let is_simulation = main.bindings.iter().any(remembers);
        let pictures =
            main.bindings.iter().filter_map(Binding::memory).filter_map(|memory| match &memory.contents {
                Contents::Data(data) if !memory.is_table => {
                    data.size(if memory.is_image { 1 } else { memory.layout.channels })
                }
                _ => None,
            });
        let largest = pictures.filter(|size| size[1] > 1).max_by_key(|&size| area(size));
        let has_log = main.bindings.iter().any(|binding| matches!(binding.role, Role::Log));
        Ok(Self {
            display: Display::new(builder, &main.bindings[shown].name, &output, is_simulation, flags)?,
            own_size: largest.map(|size| flags.size.unwrap_or(size)),
            inputs: Inputs::still(scene.clone()),
            report: Report::default(),
            steps: flags.steps.unwrap_or(1),
            steps_in_paint: false,
            stores: Vec::new(),
            rows: Rows::Fixed,
            log: has_log.then(|| cl::Buffer::from_slice(context, &[Log::zeroed()])).transpose()?,
            queue: builder.queue.clone(),
            main,
            init,
            shown,
            is_simulation,
        })
    }

    pub fn name(&self) -> &str {
        self.main.kernel.name()
    }

    pub(super) fn device(&self) -> &cl::Device {
        self.queue.context().device()
    }

    /// Whether it takes the parameter of `debug.h`.
    pub fn can_log(&self) -> bool {
        self.log.is_some()
    }

    /// Whether its picture changes from step to step by itself.
    pub fn is_animated(&self) -> bool {
        self.is_simulation || self.main.uses(|source| matches!(source, Source::Time | Source::Frame))
    }

    /// The size of its picture, where `room` is wanted.
    pub fn size_for(&self, room: [u32; 2]) -> [u32; 2] {
        let square = self.main.uses(|source| source == Source::Side).then(|| [room[0].min(room[1]); 2]);
        self.own_size.or(square).unwrap_or(room)
    }

    /// The values at the ends of the palette, if the output is shown through their range.
    pub fn range(&self) -> Option<[f32; 2]> {
        self.display.range
    }

    pub(super) fn has_started(&self) -> bool {
        !self.stores.is_empty()
    }

    /// Whether it is given the texture itself.
    fn is_direct(&self) -> bool {
        let size = self.inputs.scene.view.size;
        self.steps_in_paint
            && matches!(self.display.kind, Kind::Image | Kind::UnsignedImage)
            && !self.is_simulation
            && self.main.grid.covered(size) == size
    }

    /// Tutorials disagree on which way rows run. So move the view up, and see where the picture goes.
    pub(super) fn find_row_order(&mut self) -> Result<()> {
        if !self
            .main
            .uses(|source| matches!(source, Source::Centre(1) | Source::Least(1) | Source::Greatest(1)))
        {
            return Ok(());
        }
        let size = self.size_for(self.inputs.scene.view.size);
        let rows = size[1] / 8;
        self.inputs.scene.view =
            View { centre: [Decimal::new(-5, -1), Decimal::new(2, -1)], ..View::home(size) };
        self.inputs.scene.iteration = Iteration::up_to(24);
        let first_picture =
            |this: &mut Self| this.start().and_then(|_| this.step(1, 0.0)).and_then(|_| this.pixels());
        let before = first_picture(self)?;
        self.inputs.scene.view.pan([0.0, -f64::from(rows)]);
        let after = first_picture(self)?;
        self.stores.clear();
        let shift = area([size[0], rows]);
        let matches =
            |a: &[[u8; 4]], b: &[[u8; 4]]| a.iter().zip(&b[shift..]).filter(|(a, b)| a == b).count();
        self.rows =
            if matches(&after, &before) > matches(&before, &after) { Rows::Ascend } else { Rows::Descend };

        // A lone corner is where the rows start, whatever it is called.
        let [first, last] = if self.rows == Rows::Ascend {
            [Source::Least(1), Source::Greatest(1)]
        } else {
            [Source::Greatest(1), Source::Least(1)]
        };
        if !self.main.uses(|source| source == first) {
            let sources = self.main.bindings.iter_mut().flat_map(|binding| &mut binding.sources);
            sources.filter(|source| **source == last).for_each(|source| *source = first);
        }
        Ok(())
    }

    /// Goes back to before the first step, at the size in `inputs`. Returns the last launch.
    pub(super) fn start(&mut self) -> Result<Option<cl::Event>> {
        let [width, height] = self.inputs.scene.view.size;
        let side = self.main.bindings.iter().find(|binding| binding.sources == [Source::Side]);
        ensure!(
            side.is_none() || width == height,
            "`{}` is the side of a square, and the picture is {width}x{height}",
            side.map_or("", |side| &side.name)
        );
        (self.inputs.frame, self.inputs.told) = (0, self.main.grid.told([width, height]));
        self.stores.clear();
        self.stores = memory::allocate(&self.queue, &self.main.bindings, &self.main.grid, [width, height])?;
        self.display.resize([width, height], self.inputs.told[0]);

        let mut last = None;
        let has_start = self.main.bindings[self.shown]
            .memory()
            .is_some_and(|output| !matches!(output.contents, Contents::Zeros));
        // Once for each half of the state.
        for _ in 0..if has_start { 0 } else { 2 } {
            self.swap();
            if let Some((init, memory)) = &self.init {
                let room = if self.main.grid.keeps_in_bounds { [width, height] } else { self.inputs.told };
                let inputs = Inputs { scene: self.inputs.scene.at_size(room), ..self.inputs.clone() };
                ensure!(
                    area(init.grid.covered(room)) <= area(self.main.grid.covered(room)),
                    "`{INIT}` needs the same work groups as `{}`",
                    self.name()
                );
                last = Some(init.launch(&self.queue, &inputs, self.rows, |at| self.memory(memory[at]))?);
            }
        }
        Ok(self.display.measure(&self.queue, self.output()?)?.or(last))
    }

    /// Zeroes the output. Some tutorials leave the interior unwritten.
    pub(super) fn clear(&self) -> Result<()> {
        self.output()?.clear(&self.queue).map(drop)
    }

    fn output(&self) -> Result<&Store> {
        self.stores.get(self.shown).and_then(Option::as_ref).context("the kernel has not run")
    }

    fn memory(&self, at: usize) -> &dyn Arg {
        match (self.stores.get(at), &self.log) {
            (Some(Some(store)), _) => store.arg(),
            (_, Some(log)) => log,
            _ => &None::<&cl::Buffer>,
        }
    }

    /// Makes each output the next step's input.
    fn swap(&mut self) {
        for (at, binding) in self.main.bindings.iter().enumerate() {
            if let Some(Purpose::Previous(output)) = binding.memory().map(|memory| memory.purpose) {
                self.stores.swap(at, output);
            }
        }
    }

    /// Starts `count` steps, each `seconds` after the last. Returns the last launch.
    pub(super) fn step(&mut self, count: u32, seconds: f64) -> Result<Option<cl::Event>> {
        if let Some(log) = &self.log {
            let [width, height] = self.inputs.scene.view.size;
            let only = self.inputs.watched.map_or([-1; 2], |[x, y]| {
                let y = if self.is_mirrored() { (height - 1).saturating_sub(y) } else { y };
                if self.main.grid.flat { [y.wrapping_mul(width).wrapping_add(x), 0] } else { [x, y] }
                    .map(|n| n as i32)
            });
            timeline::labelled("debug log", || self.queue.write(log, &[only, [0; 2]]))?;
        }
        let mut last = None;
        for _ in 0..count {
            self.swap();
            last = Some(self.main.launch(&self.queue, &self.inputs, self.rows, |at| self.memory(at))?);
            (self.inputs.frame, self.inputs.time) = (self.inputs.frame + 1, self.inputs.time + seconds);
        }
        Ok(self.display.measure(&self.queue, self.output()?)?.or(last))
    }

    /// Fetches the log and the range, once the steps have ended.
    pub(super) fn collect(&mut self) -> Result<()> {
        if let Some(buffer) = &self.log {
            let mut log = [Log::zeroed()];
            timeline::labelled("debug log", || self.queue.read(buffer, &mut log))?;
            self.report = log[0].report();
        }
        self.display.fetch_range(&self.queue)
    }

    /// Copies the picture to the host, top row first.
    pub(super) fn pixels(&mut self) -> Result<Strip> {
        let mut pixels = vec![[0; 4]; area(self.inputs.scene.view.size)];
        let buffer = cl::Buffer::new(self.queue.context(), size_of_val(&pixels[..]))?;
        self.paint(Target::Buffer(&buffer))?;
        self.queue.read(&buffer, &mut pixels)?;
        Ok(self.upright(pixels))
    }

    /// Whether [`Self::numbers`] are floats.
    pub fn has_floats(&self) -> bool {
        self.main.bindings[self.shown].memory().is_some_and(|output| !output.layout.scalar.is_whole())
    }

    /// Copies the output's first channel to the host, as `f32` or `u32`, top row first.
    pub(super) fn numbers(&self) -> Result<Strip> {
        let layout = self.main.bindings[self.shown]
            .memory()
            .map(|output| output.layout)
            .filter(|layout| layout.channels <= 2);
        let (Store::Buffer(buffer), Some(layout)) = (self.output()?, layout) else {
            anyhow::bail!("`{}` writes pixels, so it has no counts to save", self.name());
        };
        let ([width, height], row) =
            (self.inputs.scene.view.size.map(|side| side as usize), self.inputs.told[0] as usize);
        let mut bytes = vec![0_u8; row * height * layout.bytes()];
        self.queue.read(buffer, &mut bytes)?;
        let number = |pixel: usize| {
            let value = layout.scalar.get(&bytes, (pixel / width * row + pixel % width) * layout.slots);
            if layout.scalar.is_whole() {
                (value as i64 as u32).to_ne_bytes()
            } else {
                (value as f32).to_ne_bytes()
            }
        };
        Ok(self.upright((0..width * height).map(number).collect()))
    }

    fn upright(&self, strip: Strip) -> Strip {
        let width = self.inputs.scene.view.size[0] as usize;
        if self.is_mirrored() { strip.rchunks(width).flatten().copied().collect() } else { strip }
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
        self.rows.are_mirrored(&self.inputs.scene.view)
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
            let memory = |at: usize| if at == self.shown { image } else { self.memory(at) };
            return self.main.launch(&self.queue, &self.inputs, self.rows, memory).map(drop);
        }
        if self.steps_in_paint {
            self.step(1, 0.0)?;
            // Any other kernel repeats its first frame, so that the paths can be checked against each other.
            self.inputs.frame *= u64::from(self.is_simulation);
        }
        let output =
            self.stores.get(self.shown).and_then(Option::as_ref).context("the kernel has not run")?;
        self.display.paint(&self.queue, output, &self.inputs.scene, target)
    }
}
