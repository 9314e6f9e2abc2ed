//! The kernel functions that make one step, and the memory that they share.

use anyhow::{Context, Result, bail, ensure};
use bytemuck::Zeroable;
use cardioid::cl;

use super::binding::Role;
use super::grid::Shape;
use super::log::Log;
use super::memory::{Memory, Purpose};
use super::pass::Pass;
use super::store::Store;
use super::{Binding, Inputs, KernelFlags, Source, Text};
use crate::engine::device::area;

/// The kernel that sets a simulation's first state.
pub const INIT: &str = "init";

pub struct Step {
    pub passes: Vec<Pass>,
    pub init: Option<Pass>,
    pub memories: Vec<Memory>,
    /// Whether the kernels can be told the true size when their grid is larger than the picture.
    pub keeps_in_bounds: bool,
    /// What `debug.h` writes.
    pub log: cl::Buffer,
    pub queue: cl::Queue,
}

/// The kernels that the user means, in their order.
fn choose(program: &cl::Program, text: &Text, flags: &KernelFlags) -> Result<Vec<String>> {
    if let Some(entry) = &flags.entry {
        return Ok(entry.split(',').map(|name| name.trim().to_owned()).collect());
    }
    let mut names = program.kernel_names();
    names.sort_by_key(|name| text.tokens.kernel_names().position(|other| other == name));
    if names.len() > 1 {
        names.retain(|name| name != INIT);
    }
    match &names[..] {
        [] => bail!("the file has no kernel function"),
        [_] => Ok(names),
        [first, ..] => bail!(
            "the file has several kernels. To run them in turn, add --entry {}; to run one, add --entry {first}",
            names.join(",")
        ),
    }
}

impl Step {
    /// Binds the kernels that `flags` name, as far as their declarations go.
    pub fn new(queue: &cl::Queue, program: &cl::Program, text: &Text, flags: &KernelFlags) -> Result<Self> {
        let (context, names) = (queue.context(), choose(program, text, flags)?);
        let (mut passes, mut memories) = (Vec::new(), Vec::new());
        for name in &names {
            let pass = Pass::new(context, program.kernel(name)?, text, flags, &mut memories);
            passes.push(pass.with_context(|| format!("`{name}`"))?);
        }
        for (index, memory) in memories.iter_mut().enumerate() {
            let items = passes.iter().filter(|pass| pass.takes(index)).find_map(|pass| pass.grid.items);
            memory.items = items.filter(|_| !memory.is_image && !memory.is_table);
        }
        ensure!(
            flags.items.is_none() || passes.iter().any(|pass| pass.grid.flat),
            "--items needs a kernel that asks only for get_global_id(0)"
        );
        let log = cl::Buffer::from_slice(context, &[Log::zeroed()])?;
        Ok(Self { passes, init: None, memories, keeps_in_bounds: false, log, queue: queue.clone() })
    }

    /// The kernel `init`, if the file has one that is not a pass, and what it declares. See [`Self::adopt_init`].
    pub fn find_init(
        &self,
        program: &cl::Program,
        text: &Text,
        flags: &KernelFlags,
    ) -> Result<Option<(Pass, Vec<Memory>)>> {
        let is_pass = self.passes.iter().any(|pass| pass.kernel.name() == INIT);
        if is_pass || !program.kernel_names().iter().any(|name| name == INIT) {
            return Ok(None);
        }
        // Unless it needs groups, it gets an exact grid, and so need not check its bounds.
        let group = flags.group.filter(|_| text.tokens.reached_from(INIT).uses_groups());
        let (flags, mut memories) = (KernelFlags { group, ..flags.clone() }, Vec::new());
        let init = Pass::new(self.queue.context(), program.kernel(INIT)?, text, &flags, &mut memories)?;
        Ok(Some((init, memories)))
    }

    /// Has each of the `declared` images and buffers of `init` stand for the one of its name, or else for
    /// the next output of its type.
    pub fn adopt_init(&mut self, mut init: Pass, declared: &[Memory]) -> Result<()> {
        let mut taken: Vec<usize> = Vec::new();
        for binding in &mut init.bindings {
            let Some(own) = binding.memory().map(|index| &declared[index]) else { continue };
            let named =
                self.memories.iter().position(|memory| memory.name == own.name && memory.has_type_of(own));
            let next = (0..self.memories.len()).find(|index| {
                let memory = &self.memories[*index];
                memory.purpose == Purpose::Output && memory.has_type_of(own) && !taken.contains(index)
            });
            let Some(index) = named.or(next) else {
                bail!("`{INIT}` takes `{} {}`, and no output has that type", binding.type_name, binding.name);
            };
            let index =
                if let Purpose::Previous(output) = self.memories[index].purpose { output } else { index };
            binding.role = Role::Memory(index);
            taken.push(index);
        }
        self.init = Some(init);
        Ok(())
    }

    /// Its kernels' names, as `--entry` takes them.
    pub fn name(&self) -> String {
        self.passes.iter().map(|pass| pass.kernel.name()).collect::<Vec<&str>>().join(",")
    }

    /// Every argument of every pass, and then of `init`.
    pub fn bindings(&self) -> impl Iterator<Item = &Binding> {
        self.passes.iter().chain(&self.init).flat_map(|pass| &pass.bindings)
    }

    pub fn bindings_mut(&mut self) -> impl Iterator<Item = &mut Binding> {
        self.passes.iter_mut().chain(&mut self.init).flat_map(|pass| &mut pass.bindings)
    }

    /// Whether the source of any argument of a pass passes `test`.
    pub fn uses(&self, test: impl Fn(Source) -> bool) -> bool {
        self.passes.iter().any(|pass| pass.uses(&test))
    }

    /// The picture's size, if a file decides it.
    pub fn own_size(&self) -> Option<[u32; 2]> {
        self.memories.iter().filter_map(Memory::picture_size).max_by_key(|&size| area(size))
    }

    pub fn shape(&self, size: [u32; 2]) -> Result<Shape> {
        ensure!(area(size) < 1 << 31, "a picture of your own kernel is limited to 2^31 pixels");
        let mut told = size;
        for pass in self.passes.iter().filter(|pass| !pass.grid.flat && !self.keeps_in_bounds) {
            told = pass.grid.covered(told);
        }
        let mut covered = told;
        for pass in self.passes.iter().chain(&self.init) {
            let own = pass.grid.covered(told);
            covered = [covered[0].max(own[0]), covered[1].max(own[1])];
        }
        Ok(Shape { size, told, covered })
    }

    /// Makes each output the next step's input.
    pub fn swap(&self, stores: &mut [Store]) {
        for (index, memory) in self.memories.iter().enumerate() {
            if let Purpose::Previous(output) = memory.purpose {
                stores.swap(index, output);
            }
        }
    }

    /// Starts each pass, and returns the last launch. For `direct`, see [`Pass::launch`].
    pub fn launch(
        &self,
        stores: &[Store],
        inputs: &Inputs,
        direct: Option<(usize, &cl::Image)>,
    ) -> Result<Option<cl::Event>> {
        for (_, store) in self.memories.iter().zip(stores).filter(|(memory, _)| memory.is_cleared) {
            store.clear(&self.queue)?;
        }
        let mut last = None;
        for pass in &self.passes {
            last = Some(pass.launch(&self.queue, inputs, (stores, &self.log), direct)?);
        }
        Ok(last)
    }
}
