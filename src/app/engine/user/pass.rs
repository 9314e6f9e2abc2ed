//! One kernel function with every argument bound.

use anyhow::{Context, Result};
use cardioid::cl::{self, Arg, ParameterKind, Value};

use super::binding::{Binder, Role};
use super::grid::LaunchGrid;
use super::memory::Memory;
use super::tokens::Tokens;
use super::{Binding, Inputs, KernelFlags, Text};

pub struct Pass {
    pub kernel: cl::Kernel,
    pub bindings: Vec<Binding>,
    pub grid: LaunchGrid,
    /// The part of the source that it runs.
    pub tokens: Tokens,
}

impl Pass {
    /// Binds all but the numbers, which are assigned later. For `index_of`, see [`Binder::index_of`].
    pub fn new(
        context: &cl::Context,
        kernel: cl::Kernel,
        text: &Text,
        flags: &KernelFlags,
        index_of: &mut dyn FnMut(Memory) -> Result<usize>,
    ) -> Result<Self> {
        let parameters =
            kernel.parameters().context("the driver does not say what the kernel's arguments are")?;
        let tokens = text.tokens.reached_from(kernel.name());
        let grid = LaunchGrid::new(&kernel, &tokens, flags)?;
        let locals = parameters.iter().filter(|parameter| parameter.kind == ParameterKind::Local).count();
        let local_room = context.device().info().local_memory as usize * 3 / 4 / locals.max(1);
        let group = grid.group.unwrap_or([1, 1]);
        let mut binder = Binder { context, tokens: &tokens, flags, group, local_room, index_of };
        let bindings = parameters.iter().map(|parameter| binder.bind(parameter)).collect::<Result<_>>()?;
        Ok(Self { kernel, bindings, grid, tokens })
    }

    pub fn takes(&self, memory: usize) -> bool {
        self.bindings.iter().any(|binding| matches!(binding.role, Role::Memory(index) if index == memory))
    }

    /// Starts the kernel. `memories` are the images and buffers of all passes.
    pub fn launch(
        &self,
        queue: &cl::Queue,
        inputs: &Inputs,
        memories: &[&dyn Arg],
        log: &cl::Buffer,
    ) -> Result<cl::Event> {
        let numbers: Vec<Vec<u8>> = self.bindings.iter().map(|binding| binding.bytes(inputs)).collect();
        let values: Vec<Value> = numbers.iter().map(|bytes| Value(bytes)).collect();
        let mut args: Vec<&dyn Arg> = Vec::new();
        for (binding, value) in self.bindings.iter().zip(&values) {
            args.push(match &binding.role {
                Role::Numbers(_) => value,
                Role::Memory(index) => memories[*index],
                Role::Fixed(arg, _) => arg.as_ref(),
                Role::Log => log,
            });
        }
        let ([width, height], group) = (self.grid.work_items(inputs.told), self.grid.group);
        let (items, group) = ([width, height, self.grid.depth], group.map(|[x, y]| [x, y, 1]));
        Ok(queue.launch_grid(&self.kernel, &args, items, group)?)
    }
}
