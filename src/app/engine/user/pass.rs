//! One kernel function with every argument bound.

use anyhow::{Context, Result};
use cardioid::cl::{self, Arg, Local, Value};

use super::binding::Role;
use super::grid::LaunchGrid;
use super::memory::Memory;
use super::store::Store;
use super::tokens::Tokens;
use super::{Binding, Inputs, KernelFlags, Source, Text};

/// The pixels on each side of a work group that a `local` argument has room for.
const HALO: usize = 8;

pub struct Pass {
    pub kernel: cl::Kernel,
    pub bindings: Vec<Binding>,
    pub grid: LaunchGrid,
    /// The part of the source that it runs.
    pub tokens: Tokens,
    samplers: Vec<Option<cl::Sampler>>,
}

impl Pass {
    /// Adds its images and buffers to `memories`. Its numbers are still to be assigned.
    pub fn new(
        context: &cl::Context,
        kernel: cl::Kernel,
        text: &Text,
        flags: &KernelFlags,
        memories: &mut Vec<Memory>,
    ) -> Result<Self> {
        let (tokens, mut bindings, mut samplers) =
            (text.tokens.reached_from(kernel.name()), Vec::new(), Vec::new());
        let parameters =
            kernel.parameters().context("the driver does not say what the kernel's arguments are")?;
        for parameter in parameters {
            let binding = Binding::new(parameter, &tokens, flags, memories)?;
            samplers.push(match binding.role {
                Role::Sampler(filter, edge) => Some(cl::Sampler::new(context, filter, edge)?),
                _ => None,
            });
            bindings.push(binding);
        }
        let grid = LaunchGrid::new(&kernel, &tokens, flags)?;
        Ok(Self { kernel, bindings, grid, tokens, samplers })
    }

    pub fn takes(&self, memory: usize) -> bool {
        self.bindings.iter().any(|binding| binding.memory() == Some(memory))
    }

    /// Whether any argument's source passes `test`.
    pub fn uses(&self, test: impl Fn(Source) -> bool) -> bool {
        self.bindings.iter().flat_map(|binding| &binding.sources).copied().any(test)
    }

    /// The bytes for a `local` argument: enough for a tile with a halo, as far as the device has room.
    pub fn local_bytes(&self, element: usize, count: Option<usize>, device: &cl::Device) -> usize {
        let [x, y] = self.grid.group.unwrap_or([1, 1]).map(|side| side as usize);
        let arguments =
            self.bindings.iter().filter(|binding| matches!(binding.role, Role::Local(..))).count();
        let share = device.info().local_memory as usize * 3 / 4 / arguments / element;
        element * count.unwrap_or(((x + 2 * HALO) * (y + 2 * HALO)).min(share).max(x * y))
    }

    /// Starts it. `direct` is an image to write in place of the store with that index.
    pub fn launch(
        &self,
        queue: &cl::Queue,
        inputs: &Inputs,
        (stores, log): (&[Store], &cl::Buffer),
        direct: Option<(usize, &cl::Image)>,
    ) -> Result<cl::Event> {
        let numbers: Vec<Vec<u8>> = self.bindings.iter().map(|binding| binding.bytes(inputs)).collect();
        let local = |binding: &Binding| match binding.role {
            Role::Local(element, count) => Local(self.local_bytes(element, count, queue.context().device())),
            _ => Local(0),
        };
        let locals: Vec<Local> = self.bindings.iter().map(local).collect();
        let values: Vec<Value> = numbers.iter().map(|bytes| Value(bytes)).collect();
        let mut args: Vec<&dyn Arg> = Vec::new();
        for (at, binding) in self.bindings.iter().enumerate() {
            args.push(match (binding.role, &self.samplers[at], direct) {
                (_, Some(sampler), _) => sampler,
                (Role::Memory(index), _, Some((replaced, image))) if index == replaced => image,
                (Role::Memory(index), ..) => stores[index].arg(),
                (Role::Numbers(_), ..) => &values[at],
                (Role::Local(..), ..) => &locals[at],
                _ => log,
            });
        }
        let ([width, height], group) = (self.grid.work_items(inputs.told), self.grid.group);
        let (items, group) = ([width, height, self.grid.depth], group.map(|[x, y]| [x, y, 1]));
        Ok(queue.launch_grid(&self.kernel, &args, items, group)?)
    }
}
