//! One kernel function with every argument bound.

use anyhow::{Context, Result, anyhow, bail};
use cardioid::cl::{self, Arg, Local, Value};

use super::binding::{self, Purpose, Role};
use super::grid::LaunchGrid;
use super::source::Rows;
use super::{Binding, Inputs, KernelFlags, Source, Text, numbers};

/// The kernel that sets a simulation's first state.
pub const INIT: &str = "init";
/// The pixels on each side of a work group that a `local` argument has room for.
const HALO: usize = 8;

pub struct Entry {
    pub kernel: cl::Kernel,
    pub bindings: Vec<Binding>,
    pub grid: LaunchGrid,
    /// The part of the source that it runs.
    pub text: Text,
    samplers: Vec<Option<cl::Sampler>>,
}

/// The kernel that the user means.
pub fn choose(program: &cl::Program, flags: &KernelFlags) -> Result<String> {
    let mut names = program.kernel_names();
    if names.len() > 1 {
        names.retain(|name| name != INIT);
    }
    match (&flags.entry, &names[..]) {
        (Some(name), _) | (None, [name]) => Ok(name.clone()),
        (None, []) => bail!("the file has no kernel function"),
        (None, names) => {
            bail!("the file has several kernels ({}): choose one with --entry", names.join(", "))
        }
    }
}

impl Entry {
    /// Its images and buffers are still to be connected, and its numbers assigned.
    pub fn new(context: &cl::Context, kernel: cl::Kernel, text: &Text, flags: &KernelFlags) -> Result<Self> {
        let text = text.reached_from(kernel.name());
        if text.asks_for_dimension_two() {
            log::warn!("`{}` asks for a third dimension, which is only one work item deep", kernel.name());
        }
        let parameters =
            kernel.parameters().context("the driver does not say what the kernel's arguments are")?;
        let bindings = binding::bind(parameters, &text, flags)?;
        let sampler = |binding: &Binding| match binding.role {
            Role::Sampler(filter, edge) => cl::Sampler::new(context, filter, edge).map(Some),
            _ => Ok(None),
        };
        let samplers = bindings.iter().map(sampler).collect::<cardioid::Result<_>>()?;
        let grid = LaunchGrid::new(&kernel, &text, flags.group)?;
        Ok(Self { kernel, bindings, grid, text, samplers })
    }

    pub fn assign_numbers(&mut self, flags: &KernelFlags, channels: usize) {
        numbers::assign(&mut self.bindings, self.kernel.name(), &self.text, flags, channels);
        let is_width = |binding: &&Binding| {
            binding.sources.iter().any(|source| matches!(source, Source::Size(0) | Source::Side))
        };
        let only_images =
            self.bindings.iter().filter_map(Binding::memory).all(|memory| memory.is_image || memory.is_table);
        self.grid.keeps_in_bounds =
            only_images || self.bindings.iter().filter(is_width).any(|width| self.text.compares(&width.name));
    }

    /// Whether any argument's source passes `test`.
    pub fn uses(&self, test: impl Fn(Source) -> bool) -> bool {
        self.bindings.iter().flat_map(|binding| &binding.sources).copied().any(test)
    }

    /// For each image or buffer of this `init` kernel, the argument of `main` that it stands for: the
    /// one of its name, or else the next output of its type.
    pub fn match_memory(&self, main: &Self) -> Result<Vec<usize>> {
        let mut taken: Vec<usize> = Vec::new();
        for binding in &self.bindings {
            let candidates = main.bindings.iter().enumerate().filter_map(|(at, other)| {
                let memory = other.memory().filter(|_| other.type_name == binding.type_name)?;
                let at = if let Purpose::Previous(output) = memory.purpose { output } else { at };
                let is_named = other.name == binding.name;
                (is_named || (memory.purpose == Purpose::Output && !taken.contains(&at)))
                    .then_some((!is_named, at))
            });
            taken.push(match candidates.min() {
                Some((_, at)) => at,
                None if binding.memory().is_none() => usize::MAX,
                None => {
                    return Err(anyhow!(
                        "`{INIT}` takes `{} {}`, and `{}` has no output of that type",
                        binding.type_name,
                        binding.name,
                        main.kernel.name()
                    ));
                }
            });
        }
        Ok(taken)
    }

    /// The bytes for a `local` argument: enough for a tile with a halo, as far as the device has room.
    pub fn local_bytes(&self, element: usize, count: Option<usize>, device: &cl::Device) -> usize {
        let [x, y] = self.grid.group.unwrap_or([1, 1]).map(|side| side as usize);
        let arguments =
            self.bindings.iter().filter(|binding| matches!(binding.role, Role::Local(..))).count();
        let share = device.info().local_memory as usize * 3 / 4 / arguments / element;
        element * count.unwrap_or(((x + 2 * HALO) * (y + 2 * HALO)).min(share).max(x * y))
    }

    /// Starts it. `memory` gives the image, the buffer or the log for an argument's index.
    pub fn launch<'a>(
        &self,
        queue: &cl::Queue,
        inputs: &Inputs,
        rows: Rows,
        memory: impl Fn(usize) -> &'a dyn Arg,
    ) -> Result<cl::Event> {
        let numbers: Vec<Vec<u8>> = self.bindings.iter().map(|binding| binding.bytes(inputs, rows)).collect();
        let local = |binding: &Binding| match binding.role {
            Role::Local(element, count) => Local(self.local_bytes(element, count, queue.context().device())),
            _ => Local(0),
        };
        let locals: Vec<Local> = self.bindings.iter().map(local).collect();
        let values: Vec<Value> = numbers.iter().map(|bytes| Value(bytes)).collect();
        let arg = |(at, binding): (usize, &Binding)| -> &dyn Arg {
            match (&binding.role, &self.samplers[at]) {
                (_, Some(sampler)) => sampler,
                (Role::Numbers(_), _) => &values[at],
                (Role::Local(..), _) => &locals[at],
                _ => memory(at),
            }
        };
        let args: Vec<&dyn Arg> = self.bindings.iter().enumerate().map(arg).collect();
        Ok(queue.launch(&self.kernel, &args, self.grid.items(inputs.scene.view.size), self.grid.group)?)
    }
}
