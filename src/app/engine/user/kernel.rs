//! Building a user's kernel, and running it into any target.

use std::path::PathBuf;

use bytemuck::Zeroable;

use super::binding::{Output, Role, Rows};
use super::log::Log;
use super::{Binding, Inputs, Report, Source, Text};
use crate::cl::{Arg, Bytes};
use crate::error::require;
use crate::fractal::{Decimal, Scene, View};
use crate::interop::paths::{Painter, Target, image_like};
use crate::render::field::{area, reserve};
use crate::render::kernels::build;
use crate::render::relocate;
use crate::render::shading::Table;
use crate::{Error, Result, cl, gl};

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
    table: Table,
    buffer: cl::Buffer,
    image: Option<cl::Image>,
    log: Option<cl::Buffer>,
}

impl UserKernel {
    /// Builds `text` and binds its arguments. `queue` is where it will run.
    pub fn build(queue: &cl::Queue, recipe: &Recipe, text: &Text, scene: &Scene) -> Result<Self> {
        let context = queue.context();
        let options =
            if recipe.debug { "-cl-kernel-arg-info -DCARDIOID_DEBUG" } else { "-cl-kernel-arg-info" };
        // Not cached: a program loaded from a binary need not know its arguments' names.
        let program = cl::Program::build(context, &text.expanded, options).map_err(|error| match error {
            Error::Build(log) => Error::Build(relocate(&log, &text.expanded)),
            other => other,
        })?;
        let kernel = match (&recipe.entry, &program.kernel_names()[..]) {
            (Some(name), _) | (None, [name]) => program.kernel(name)?,
            (None, []) => return Err(Error::Invalid("the file has no kernel function".into())),
            (None, names) => {
                return Err(Error::Invalid(format!(
                    "the file has several kernels ({}): choose one with --entry",
                    names.join(", ")
                )));
            }
        };
        let text = &text.reached_from(&kernel.name);
        let mut bindings = kernel
            .parameters()?
            .iter()
            .map(|parameter| Binding::new(parameter, text))
            .collect::<Result<Vec<Binding>>>()?;
        for (name, values) in &recipe.values {
            let binding = bindings.iter_mut().find(|binding| binding.is_called(name));
            binding
                .ok_or_else(|| {
                    Error::Invalid(format!(
                        "--arg names `{name}`, but `{}` has no such argument",
                        kernel.name
                    ))
                })?
                .set(values)?;
        }
        let mut outputs = bindings.iter().filter_map(|binding| {
            if let Role::Output(output) = binding.role { Some((output, &binding.name)) } else { None }
        });
        let (output, first) = outputs.next().ok_or_else(|| {
            Error::Invalid(format!(
                "`{}` has no output: give it an image2d_t or a global buffer",
                kernel.name
            ))
        })?;
        if let Some((_, second)) = outputs.next() {
            return Err(Error::Invalid(format!(
                "cannot bind the argument `{second}`: `{first}` is already the output"
            )));
        }

        let knows_width = bindings.iter().any(|binding| binding.sources.contains(&Source::Size(0)))
            || text.has("get_global_size");
        if !knows_width && !matches!(output, Output::Image | Output::UnsignedImage) {
            log::warn!(
                "`{}` takes no width: if it has a size built in, give the same with --size",
                kernel.name
            );
        }

        let convert = build(context, "convert.cl", "")?;
        let mut built = Self {
            inputs: Inputs::still(scene.clone()),
            report: Report::default(),
            queue: cl::Queue::new(context)?,
            kernel,
            output,
            flat: text.asks_only_for_dimension_zero(),
            rows: Rows::Fixed,
            convert: [convert.kernel("convert_image")?, convert.kernel("convert_buffer")?],
            table: Table::new(context, scene.palette, 1)?,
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
        (built.inputs, built.queue) = (Inputs::still(scene.clone()), queue.clone());
        Ok(built)
    }

    /// The kernel function's name.
    pub fn name(&self) -> &str {
        &self.kernel.name
    }

    /// Whether it takes the parameter of `debug.h`.
    pub fn can_log(&self) -> bool {
        self.log.is_some()
    }

    /// The kind of texture that it needs.
    pub fn format(&self) -> gl::Format {
        if self.output == Output::UnsignedImage { gl::Format::Rgba8Ui } else { gl::Format::Rgba8 }
    }

    /// Whether any argument's source passes `test`.
    pub fn uses(&self, test: impl Fn(&Source) -> bool) -> bool {
        self.bindings.iter().flat_map(|binding| &binding.sources).any(test)
    }

    /// Whether its rows must be shown bottom first for the imaginary axis to point as the view says.
    pub fn is_mirrored(&self) -> bool {
        self.rows.are_mirrored(&self.inputs.scene.view)
    }

    /// Tutorials disagree on which way rows run. So move the view up, and see where the picture goes.
    fn find_row_order(&mut self) -> Result<()> {
        if !self.uses(|source| matches!(source, Source::Centre(1) | Source::Least(1) | Source::Greatest(1))) {
            return Ok(());
        }
        let size = self.inputs.scene.size;
        let rows = size[1] / 8;
        let view = View {
            centre: [Decimal::new(-5, -1), Decimal::new(2, -1)],
            iterations: Some(24),
            ..View::home()
        };
        self.inputs.scene.view = view;
        let before = self.pixels()?;
        self.inputs.scene.view.pan([0.0, -f64::from(rows)], size);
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
        let buffer = cl::Buffer::new(self.queue.context(), 4 * area(self.inputs.scene.size))?;
        self.paint(Target::Pixels(&buffer))?;
        self.download(&buffer)
    }

    /// Runs it and copies its counts to the host, top row first.
    pub fn counts(&mut self) -> Result<Vec<u32>> {
        require!(
            self.output == Output::Counts,
            "`{}` writes pixels, so it has no counts to save",
            self.kernel.name
        );
        self.run_into_buffer()?;
        self.download(&self.buffer)
    }

    fn download<T: bytemuck::Pod>(&self, buffer: &cl::Buffer) -> Result<Vec<T>> {
        let size = self.inputs.scene.size;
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
        reserve(self.queue.context(), &mut self.buffer, bytes * area(self.inputs.scene.size))?;
        // Some tutorials leave the interior unwritten.
        self.queue.clear(&self.buffer)?;
        self.report = self.run(&self.buffer)?;
        Ok(())
    }

    /// Launches on the exact size, since many kernels check no bounds.
    fn run(&self, output: &dyn Arg) -> Result<Report> {
        let [width, height] = self.inputs.scene.size;
        let mirrored = self.is_mirrored();
        let mut log = [Log::zeroed()];
        log[0].only = self.inputs.watched.map_or([-1; 2], |[x, y]| {
            let y = if mirrored { (height - 1).saturating_sub(y) } else { y };
            if self.flat { [y * width + x, 0] } else { [x, y] }.map(|n| n as i32)
        });
        if let Some(buffer) = &self.log {
            self.queue.write(buffer, &[log[0].only, [0; 2]])?;
        }
        let numbers: Vec<Vec<u8>> =
            self.bindings.iter().map(|binding| binding.bytes(&self.inputs, self.rows)).collect();
        let numbers: Vec<Bytes> = numbers.iter().map(|bytes| Bytes(bytes)).collect();
        let log_buffer = self.log.as_ref();
        let args = self.bindings.iter().zip(&numbers).map(|(binding, number)| match binding.role {
            Role::Output(_) => output,
            Role::Log => &log_buffer as &dyn Arg,
            Role::Numbers => number,
        });
        let items = if self.flat { [width * height, 1] } else { [width, height] };
        let group = self.kernel.required_group;
        let fits = group.is_none_or(|group| items[0] % group[0] == 0 && items[1] % group[1] == 0);
        require!(
            fits,
            "`{}` requires work groups of {:?}, which do not divide {width}x{height}",
            self.kernel.name,
            group.unwrap_or_default()
        );
        self.queue.launch(&self.kernel, &args.collect::<Vec<&dyn Arg>>(), items, group)?;
        if let Some(buffer) = &self.log {
            self.queue.read_as("debug log", buffer, &mut log)?;
        }
        Ok(log[0].report())
    }
}

impl Painter for UserKernel {
    fn paint(&mut self, target: Target) -> Result<()> {
        let (context, size) = (self.queue.context().clone(), self.inputs.scene.size);
        match (self.output, target) {
            (Output::Image | Output::UnsignedImage, Target::Image(image)) => self.report = self.run(image)?,
            (Output::Image | Output::UnsignedImage, Target::Pixels(buffer) | Target::Values(buffer)) => {
                let image = self
                    .image
                    .take()
                    .filter(|image| image.size() == size)
                    .map_or_else(|| image_like(&context, size, self.format()), Ok)?;
                self.report = self.run(&image)?;
                self.queue.copy_image(self.image.insert(image), buffer)?;
            }
            (kind, _) => {
                self.run_into_buffer()?;
                self.table.set(&context, self.inputs.scene.palette, self.inputs.scene.view.limit())?;
                let (kernel, output): (&cl::Kernel, &dyn Arg) = match target {
                    Target::Image(image) => (&self.convert[0], image),
                    Target::Pixels(buffer) | Target::Values(buffer) => (&self.convert[1], buffer),
                };
                self.queue.launch(
                    kernel,
                    &[&Bytes::of(&self.table.look), &self.table.buffer, &self.buffer, &(kind as u32), output],
                    size,
                    None,
                )?;
            }
        }
        Ok(())
    }
}
