//! Building a user's kernel, and running it into any target.

use std::path::PathBuf;

use bytemuck::Zeroable;

use super::binding::{Output, Role};
use super::log::Log;
use super::source::Rows;
use super::{Binding, Inputs, Report, Source, Text};
use crate::engine::device::{PaletteTable, area, reserve};
use crate::engine::source::relocate;
use crate::engine::{Painter, Workshop};
use crate::fractal::{Decimal, Iteration, Scene, View};
use anyhow::{Context, Result, anyhow, ensure};
use cardioid::cl::{self, Arg, Value};
use cardioid::interop::Target;
use cardioid::{Error, gl, timeline};

/// Which kernel to build, and how.
#[derive(Clone, Debug)]
pub struct Recipe {
    /// The file.
    pub path: PathBuf,
    /// The kernel's name, needed if the file has several.
    pub entry: Option<String>,
    /// Arguments that the user has set.
    pub values: Vec<(String, Vec<f64>)>,
    /// Whether `debug.h` logs.
    pub debug: bool,
}

/// A built kernel with every argument bound.
pub struct UserKernel {
    /// The arguments, in order.
    pub bindings: Vec<Binding>,
    /// What the next paint shows.
    pub inputs: Inputs,
    /// What the last paint logged.
    pub report: Report,
    queue: cl::Queue,
    kernel: cl::Kernel,
    output: Output,
    /// Whether it takes one work item a pixel in a single dimension.
    pub flat: bool,
    rows: Rows,
    convert: [cl::Kernel; 2],
    table: PaletteTable,
    buffer: cl::Buffer,
    image: Option<cl::Image>,
    log: Option<cl::Buffer>,
}

impl UserKernel {
    /// Builds `text` and binds its arguments.
    pub fn build(workshop: &Workshop, recipe: &Recipe, text: &Text, scene: &Scene) -> Result<Self> {
        let context = workshop.context();
        let options = if recipe.debug { "-DCARDIOID_DEBUG" } else { "" };
        let program = cl::Program::build(context, &text.expanded, options).map_err(|error| match error {
            Error::Build(log) => Error::Build(relocate(&log, &text.expanded)),
            other => other,
        })?;
        let kernel = match (&recipe.entry, &program.kernel_names()[..]) {
            (Some(name), _) | (None, [name]) => program.kernel(name)?,
            (None, []) => return Err(anyhow!("the file has no kernel function")),
            (None, names) => {
                return Err(anyhow!(
                    "the file has several kernels ({}): choose one with --entry",
                    names.join(", ")
                ));
            }
        };
        let text = &text.reached_from(kernel.name());
        let mut bindings = kernel
            .parameters()
            .context("the driver does not say what the kernel's arguments are")?
            .iter()
            .map(|parameter| Binding::new(parameter, text))
            .collect::<Result<Vec<Binding>>>()?;
        for (name, values) in &recipe.values {
            let binding = bindings.iter_mut().find(|binding| binding.is_called(name));
            binding
                .ok_or_else(|| anyhow!("--arg names `{name}`, but `{}` has no such argument", kernel.name()))?
                .set(values)?;
        }
        let mut outputs = bindings.iter().filter_map(|binding| {
            if let Role::Output(output) = binding.role { Some((output, &binding.name)) } else { None }
        });
        let (output, first) = outputs.next().ok_or_else(|| {
            anyhow!("`{}` has no output: give it an image2d_t or a global buffer", kernel.name())
        })?;
        if let Some((_, second)) = outputs.next() {
            return Err(anyhow!("cannot bind the argument `{second}`: `{first}` is already the output"));
        }

        let knows_width = bindings.iter().any(|binding| binding.sources.contains(&Source::Size(0)))
            || text.has("get_global_size");
        if !knows_width && !matches!(output, Output::Image | Output::UnsignedImage) {
            log::warn!(
                "`{}` takes no width: if it has a size built in, give the same with --size",
                kernel.name()
            );
        }

        let convert = workshop.program("convert.cl", "")?;
        let mut built = Self {
            inputs: Inputs::still(scene.clone()),
            report: Report::default(),
            queue: workshop.queue.clone(),
            kernel,
            output,
            flat: text.asks_only_for_dimension_zero(),
            rows: Rows::Fixed,
            convert: [convert.kernel("convert_image")?, convert.kernel("convert_buffer")?],
            table: PaletteTable::new(context)?,
            buffer: cl::Buffer::new(context, 16)?,
            image: None,
            log: bindings
                .iter()
                .any(|binding| matches!(binding.role, Role::Log))
                .then(|| cl::Buffer::from_slice(context, &[Log::zeroed()]))
                .transpose()?,
            bindings,
        };
        built.find_row_order()?;
        if built.rows == Rows::Fixed {
            // A first run shows launch errors now, and lets a lazy driver finish compiling.
            built.pixels()?;
        }
        built.inputs = Inputs::still(scene.clone());
        Ok(built)
    }

    /// The kernel function's name.
    pub fn name(&self) -> &str {
        self.kernel.name()
    }

    /// Its arguments and what each is given, one a line.
    pub fn describe(&self) -> String {
        let line = |binding: &Binding| {
            format!("\n  {:<28} {}", format!("{} {}", binding.type_name, binding.name), binding.meaning())
        };
        let lines: String = self.bindings.iter().map(line).collect();
        format!("kernel {}, on a {}-D grid:{lines}", self.name(), if self.flat { 1 } else { 2 })
    }

    /// Whether it takes the parameter of `debug.h`.
    pub fn can_log(&self) -> bool {
        self.log.is_some()
    }

    /// Whether any argument's source passes `test`.
    pub fn uses(&self, test: impl Fn(&Source) -> bool) -> bool {
        self.bindings.iter().flat_map(|binding| &binding.sources).any(test)
    }

    /// Tutorials disagree on which way rows run. So move the view up, and see where the picture goes.
    fn find_row_order(&mut self) -> Result<()> {
        if !self.uses(|source| matches!(source, Source::Centre(1) | Source::Least(1) | Source::Greatest(1))) {
            return Ok(());
        }
        let size = self.inputs.scene.view.size;
        let rows = size[1] / 8;
        self.inputs.scene.view =
            View { centre: [Decimal::new(-5, -1), Decimal::new(2, -1)], ..View::home(size) };
        self.inputs.scene.iteration = Iteration::up_to(24);
        let before = self.pixels()?;
        self.inputs.scene.view.pan([0.0, -f64::from(rows)]);
        let after = self.pixels()?;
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
        if !self.uses(|source| *source == first) {
            let sources = self.bindings.iter_mut().flat_map(|binding| &mut binding.sources);
            sources.filter(|source| **source == last).for_each(|source| *source = first);
        }
        Ok(())
    }

    /// Runs it and copies the picture to the host, top row first.
    pub fn pixels(&mut self) -> Result<Vec<[u8; 4]>> {
        let buffer = cl::Buffer::new(self.queue.context(), 4 * area(self.inputs.scene.view.size))?;
        self.paint(Target::Buffer(&buffer))?;
        self.download(&buffer)
    }

    /// Runs it and copies its counts to the host, top row first.
    pub fn counts(&mut self) -> Result<Vec<[u8; 4]>> {
        ensure!(
            self.output == Output::Counts,
            "`{}` writes pixels, so it has no counts to save",
            self.kernel.name()
        );
        self.run_into_buffer()?;
        self.download(&self.buffer)
    }

    fn download<T: bytemuck::Pod>(&self, buffer: &cl::Buffer) -> Result<Vec<T>> {
        let size = self.inputs.scene.view.size;
        let mut items = vec![T::zeroed(); area(size)];
        self.queue.read(buffer, &mut items)?;
        Ok(if self.is_mirrored() {
            items.rchunks(size[0] as usize).flatten().copied().collect()
        } else {
            items
        })
    }

    fn run_into_buffer(&mut self) -> Result<()> {
        let bytes = if self.output == Output::Floats { 16 } else { 4 };
        reserve(self.queue.context(), &mut self.buffer, bytes * area(self.inputs.scene.view.size))?;
        // Some tutorials leave the interior unwritten.
        self.queue.clear(&self.buffer)?;
        self.report = self.run(&self.buffer)?;
        Ok(())
    }

    /// Launches on the exact size, since many kernels check no bounds.
    fn run(&self, output: &dyn Arg) -> Result<Report> {
        let [width, height] = self.inputs.scene.view.size;
        let mirrored = self.is_mirrored();
        let mut log = [Log::zeroed()];
        log[0].only = self.inputs.watched.map_or([-1; 2], |[x, y]| {
            let y = if mirrored { (height - 1).saturating_sub(y) } else { y };
            if self.flat { [y * width + x, 0] } else { [x, y] }.map(|n| n as i32)
        });
        if let Some(buffer) = &self.log {
            timeline::labelled("debug log", || self.queue.write(buffer, &[log[0].only, [0; 2]]))?;
        }
        let numbers: Vec<Vec<u8>> =
            self.bindings.iter().map(|binding| binding.bytes(&self.inputs, self.rows)).collect();
        let numbers: Vec<Value> = numbers.iter().map(|bytes| Value(bytes)).collect();
        let log_buffer = self.log.as_ref();
        let args = self.bindings.iter().zip(&numbers).map(|(binding, number)| match binding.role {
            Role::Output(_) => output,
            Role::Log => &log_buffer as &dyn Arg,
            Role::Numbers => number,
        });
        let items = if self.flat { [width * height, 1] } else { [width, height] };
        let group = self.kernel.required_group().map(|[x, y, _]| [x, y]);
        let fits = group.is_none_or(|group| items[0] % group[0] == 0 && items[1] % group[1] == 0);
        ensure!(
            fits,
            "`{}` requires work groups of {:?}, which do not divide {width}x{height}",
            self.kernel.name(),
            group.unwrap_or_default()
        );
        self.queue.launch(&self.kernel, &args.collect::<Vec<&dyn Arg>>(), items, group)?;
        if let Some(buffer) = &self.log {
            timeline::labelled("debug log", || self.queue.read(buffer, &mut log))?;
        }
        Ok(log[0].report())
    }
}

impl Painter for UserKernel {
    fn needs_image(&self) -> bool {
        matches!(self.output, Output::Image | Output::UnsignedImage)
    }

    fn is_mirrored(&self) -> bool {
        self.rows.are_mirrored(&self.inputs.scene.view)
    }

    fn format(&self) -> gl::Format {
        if self.output == Output::UnsignedImage { gl::Format::Rgba8Ui } else { gl::Format::Rgba8 }
    }

    fn paint(&mut self, target: Target) -> Result<()> {
        let (context, size) = (self.queue.context().clone(), self.inputs.scene.view.size);
        match (self.output, target) {
            (Output::Image | Output::UnsignedImage, Target::Image(image)) => self.report = self.run(image)?,
            (Output::Image | Output::UnsignedImage, Target::Buffer(buffer)) => {
                let image = self
                    .image
                    .take()
                    .filter(|image| image.size() == size)
                    .map_or_else(|| cl::Image::with_format(&context, size, self.format()), Ok)?;
                self.report = self.run(&image)?;
                self.queue.copy_to_buffer(self.image.insert(image), buffer)?;
            }
            (kind, _) => {
                self.run_into_buffer()?;
                self.table.set(&context, &self.inputs.scene)?;
                let (kernel, output): (&cl::Kernel, &dyn Arg) = match target {
                    Target::Image(image) => (&self.convert[0], image),
                    Target::Buffer(buffer) => (&self.convert[1], buffer),
                };
                self.queue.launch(
                    kernel,
                    &[
                        &Value::of(&self.table.colouring),
                        &self.table.buffer,
                        &self.buffer,
                        &(kind as u32),
                        output,
                    ],
                    size,
                    None,
                )?;
            }
        }
        Ok(())
    }
}
