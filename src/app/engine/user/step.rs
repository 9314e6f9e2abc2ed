//! The kernel functions that make one step, and the memory that they share.

use anyhow::{Context, Result, bail, ensure};
use bytemuck::Zeroable;
use cardioid::cl::{self, Arg};

use super::grid::Shape;
use super::log::Log;
use super::memory::{Contents, Memory, Purpose, newest};
use super::pass::Pass;
use super::store::Store;
use super::{Binding, Inputs, KernelFlags, Source, Text, names};
use crate::engine::device::area;

/// The kernel that sets a simulation's first state.
pub const INIT: &str = "init";

pub struct Step {
    pub passes: Vec<Pass>,
    pub init: Option<Pass>,
    pub memories: Vec<Memory>,
    /// The index of the output that is shown.
    pub shown: usize,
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
        let (context, mut passes, mut memories) = (queue.context(), Vec::new(), Vec::new());
        for name in choose(program, text, flags)? {
            let pass = Pass::new(context, program.kernel(&name)?, text, flags, &mut |memory| {
                memory.join(&mut memories)
            });
            passes.push(pass.with_context(|| format!("`{name}`"))?);
        }
        for (index, memory) in memories.iter_mut().enumerate() {
            let items = passes.iter().filter(|pass| pass.takes(index)).find_map(|pass| pass.grid.items);
            memory.items = items.filter(|_| !memory.is_image && !memory.is_table);
            // A buffer that comes with a length of its own, as `colours` does with `coloursLength`, is a table.
            let mut bindings = passes.iter().flat_map(|pass| &pass.bindings);
            memory.is_table |= memory.items.is_none()
                && bindings.any(|binding| names::is_length_of(&binding.name, &memory.name));
        }
        ensure!(
            flags.items.is_none() || passes.iter().any(|pass| pass.grid.flat),
            "--items needs a kernel that asks only for get_global_id(0)"
        );
        let log = cl::Buffer::from_slice(context, &[Log::zeroed()])?;
        Ok(Self { passes, init: None, memories, shown: 0, keeps_in_bounds: false, log, queue: queue.clone() })
    }

    /// The kernel `init`, if the file has one that is not a pass.
    pub fn find_init(&self, program: &cl::Program) -> Result<Option<cl::Kernel>> {
        let is_pass = self.passes.iter().any(|pass| pass.kernel.name() == INIT);
        let exists = !is_pass && program.kernel_names().iter().any(|name| name == INIT);
        Ok(if exists { Some(program.kernel(INIT)?) } else { None })
    }

    /// Fails if an `--arg` names an argument that neither a pass nor `init` has.
    pub fn check_given(&self, init: Option<&cl::Kernel>, flags: &KernelFlags) -> Result<()> {
        let kernels = self.passes.iter().map(|pass| &pass.kernel).chain(init);
        let parameters = kernels.flat_map(|kernel| kernel.parameters().unwrap_or_default());
        let known: Vec<String> = parameters.map(|parameter| names::normalise(&parameter.name)).collect();
        for (wanted, _) in &flags.given {
            let exists = known.contains(&names::normalise(wanted));
            ensure!(exists, "--arg names `{wanted}`, but `{}` has no such argument", self.name());
        }
        Ok(())
    }

    /// Binds `init`, once the outputs are known. Each of its images and buffers stands for the passes' one
    /// of the same name, or else for the next output of the same type.
    pub fn add_init(&mut self, init: cl::Kernel, text: &Text, flags: &KernelFlags) -> Result<()> {
        let (memories, mut taken) = (&self.memories, Vec::new());
        let mut index_of = |own: Memory| {
            let mut alike = (0..memories.len()).filter(|&index| memories[index].has_type_of(&own));
            let named = alike.clone().find(|&index| memories[index].name == own.name);
            let next =
                alike.find(|&index| memories[index].purpose == Purpose::Output && !taken.contains(&index));
            let index = newest(memories, named.or(next).context("no output has that type")?);
            taken.push(index);
            Ok(index)
        };
        // Unless `init` needs groups, it gets an exact grid, and so need not check its bounds.
        let group = flags.group.filter(|_| text.tokens.reached_from(INIT).uses_groups());
        let flags = KernelFlags { group, ..flags.clone() };
        let pass = Pass::new(self.queue.context(), init, text, &flags, &mut index_of);
        self.init = Some(pass.context("`init`")?);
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
        self.passes
            .iter()
            .flat_map(|pass| &pass.bindings)
            .flat_map(|binding| &binding.sources)
            .copied()
            .any(test)
    }

    /// The output that is shown.
    pub fn output(&self) -> &Memory {
        &self.memories[self.shown]
    }

    /// Whether a step depends on the one before.
    pub fn is_simulation(&self) -> bool {
        self.memories.iter().any(|memory| memory.evolves || matches!(memory.purpose, Purpose::Previous(_)))
    }

    /// Whether every pass has its work items in a single dimension.
    pub fn is_flat(&self) -> bool {
        self.passes.iter().all(|pass| pass.grid.flat)
    }

    /// The kernel `init`, unless the output is given a file or noise to start from.
    pub fn init_to_run(&self) -> Option<&Pass> {
        self.init.as_ref().filter(|_| matches!(self.output().contents, Contents::Zeros))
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

    /// Starts `init`, if there is one, and returns its last launch. It runs once for each half of the state.
    pub fn initialise(&self, stores: &mut [Store], inputs: &Inputs) -> Result<Option<cl::Event>> {
        let Some(init) = self.init_to_run() else { return Ok(None) };
        let mut last = None;
        for _ in 0..2 {
            self.swap(stores);
            let memories: Vec<&dyn Arg> = stores.iter().map(Store::arg).collect();
            last = Some(init.launch(&self.queue, inputs, &memories, &self.log)?);
        }
        Ok(last)
    }

    /// Starts each pass, and returns the last launch. A `direct` image takes the place of the output.
    pub fn launch(
        &self,
        stores: &[Store],
        inputs: &Inputs,
        direct: Option<&cl::Image>,
    ) -> Result<Option<cl::Event>> {
        for (_, store) in self.memories.iter().zip(stores).filter(|(memory, _)| memory.is_cleared) {
            store.clear(&self.queue)?;
        }
        let mut memories: Vec<&dyn Arg> = stores.iter().map(Store::arg).collect();
        if let Some(image) = direct {
            memories[self.shown] = image;
        }
        let mut last = None;
        for pass in &self.passes {
            last = Some(pass.launch(&self.queue, inputs, &memories, &self.log)?);
        }
        Ok(last)
    }
}
