//! Iterating samples in launches that are sure to be short.
//!
//! The unit of work is a patch: a square of samples, which may be a tile of the map or a part of the
//! still picture. One launch makes a pass over many patches. A slow sample takes several passes, and
//! between them its state waits in a slot on the device, whatever the view does meanwhile.
//!
//! A sample is *undecided* until it has escaped or been proved to be inside the set. An undecided sample is
//! also *unfinished* while it is below the iteration limit. *Work* is counted in steps of the formula.

mod kernels;
mod pace;
mod slots;

use std::collections::HashMap;
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::Result;
use bytemuck::Zeroable;
use cardioid::cl;

use super::launcher::{receive, reserve, send};
use super::layout::state_size;
use crate::fractal::Arithmetic;
use kernels::Workspace;
pub use kernels::{IterationKernels, Pass, Square, Task};
use pace::Pace;
use slots::{Slots, Ticket};

/// The longest that a launch is planned for, so that a desktop stays responsive.
const LONGEST: Duration = Duration::from_millis(10);

/// Values of `Pass::source`, as in `iterate.cl`. The values 0 and 1 stand for the slot's two lists.
const ALL: u32 = 2;
const NOT_ESCAPED: u32 = 3;

/// How far a patch has come.
#[derive(Clone, Copy, Default)]
pub struct Patch {
    /// The iteration limit of the last pass, or zero before the first.
    pub limit: u32,
    /// Samples that have neither escaped nor been proved inside.
    pub undecided: u32,
    /// Undecided samples that have not reached the limit yet.
    pub unfinished: u32,
    /// The steps that each unfinished sample has been allowed so far. It is zero once there is none.
    pub spent: f64,
    /// The work that a sample has taken so far, on average.
    pub cost: f32,
    pub stretch: Stretch,
    ticket: Option<Ticket>,
    /// Which of the slot's two lists holds the undecided samples.
    list: u32,
}

/// A patch's latest run of passes, which takes it from one limit to a higher one.
#[derive(Clone, Copy, Default)]
pub struct Stretch {
    /// The limit that the stretch began at, which is zero for a new patch.
    pub from: u32,
    /// The samples that were undecided when it began. For a new patch, they are counted after the first pass.
    pub waiting: u32,
    /// How many of the waiting samples have escaped since.
    pub escaped: u32,
    /// About how much work those samples took to escape, in all.
    pub escaped_work: f64,
}

impl Patch {
    /// The highest limit that all of its samples have been iterated to.
    pub fn reached(&self) -> u32 {
        if self.unfinished == 0 { self.limit } else { self.stretch.from }
    }

    pub fn is_finished_for(&self, limit: u32) -> bool {
        self.limit > 0 && self.unfinished == 0 && (self.undecided == 0 || self.limit >= limit)
    }
}

/// Owns the slots, and knows how fast the device is.
pub struct Sampler {
    queue: cl::Queue,
    workspace: Workspace,
    slots: Slots,
    /// The states in the slots are valid only for this arithmetic and this generation of the reference orbit.
    states_of: Option<(Arithmetic, u64)>,
    paces: HashMap<Arithmetic, Pace>,
    /// All the work done so far, as estimated from what the passes report.
    pub work: f64,
}

/// The time until a deadline, cut into launches. There is always a first launch.
pub struct Slices {
    deadline: Instant,
    /// No launch is planned for less.
    least: Duration,
    has_begun: bool,
}

impl Slices {
    pub fn until(deadline: Instant) -> Self {
        let time = deadline.saturating_duration_since(Instant::now());
        Self { deadline, least: time.clamp(Duration::from_millis(2), LONGEST) / 8, has_begun: false }
    }

    /// The time for the next launch, if there is any left.
    pub fn next(&mut self) -> Option<Duration> {
        let left = self.deadline.saturating_duration_since(Instant::now());
        let is_first = !self.has_begun;
        self.has_begun = true;
        (is_first || left >= self.least).then(|| left.clamp(self.least, LONGEST))
    }
}

impl Sampler {
    pub fn new(queue: &cl::Queue) -> Result<Self> {
        Ok(Self {
            queue: queue.clone(),
            workspace: Workspace::new(queue.context())?,
            slots: Slots::default(),
            states_of: None,
            paces: HashMap::new(),
            work: 0.0,
        })
    }

    /// Gets ready for launches of `kernels`, with at least this many `slots`. Undecided samples start
    /// again if the arithmetic or the reference orbit's `generation` has changed.
    pub fn prepare(
        &mut self,
        kernels: &Rc<IterationKernels>,
        generation: u64,
        slots: usize,
    ) -> Result<Launches<'_>> {
        let (arithmetic, tuning) = (kernels.arithmetic, kernels.tuning);
        if self.states_of != Some((arithmetic, generation)) || self.slots.len() < slots {
            let (context, samples) = (self.queue.context(), slots * tuning.patch_area() as usize);
            reserve(context, &mut self.workspace.lists, 2 * size_of::<u16>() * samples)?;
            reserve(context, &mut self.workspace.steps, size_of::<u32>() * samples)?;
            reserve(
                context,
                &mut self.workspace.states,
                state_size(Arithmetic { perturbed: true, ..arithmetic }) * samples,
            )?;
            self.slots.reset(slots);
            self.states_of = Some((arithmetic, generation));
        }
        let Self { queue, workspace, slots, paces, work, .. } = self;
        let pace = paces.entry(arithmetic).or_insert_with(|| Pace::new(tuning.width(), tuning.max_steps()));
        let (kernels, launch) = (Rc::clone(kernels), Launch::default());
        Ok(Launches { queue, workspace, slots, pace, work, kernels, launch })
    }
}

/// The launch that is being put together.
#[derive(Default)]
struct Launch {
    time: Duration,
    /// The most steps that the launch has time for, over all its samples.
    allowance: f64,
    /// The steps that its passes have been given so far.
    given: f64,
    passes: Vec<Pass>,
    /// For each pass, the index of its patch.
    patches: Vec<usize>,
}

/// A sampler that is ready for one arithmetic.
/// For each launch, call `begin`, then `add` for each patch, then `run`.
pub struct Launches<'a> {
    queue: &'a cl::Queue,
    workspace: &'a mut Workspace,
    slots: &'a mut Slots,
    pace: &'a mut Pace,
    work: &'a mut f64,
    kernels: Rc<IterationKernels>,
    launch: Launch,
}

impl Launches<'_> {
    pub fn patch_side(&self) -> u32 {
        self.kernels.tuning.patch_side()
    }

    /// Begins a launch of up to about `time`.
    pub fn begin(&mut self, time: Duration) {
        let time = time.max(self.kernels.tuning.shortest_launch());
        self.slots.begin_launch();
        self.launch = Launch { time, allowance: self.pace.allowance(time), ..Launch::default() };
    }

    /// Whether the launch has been given all the work that it has time for.
    pub fn is_full(&self) -> bool {
        self.launch.given >= self.launch.allowance
    }

    /// The work that a sample has lately needed to finish, on average.
    pub fn typical_work(&self) -> f64 {
        self.pace.typical
    }

    /// Whether `patch` can go on without a new slot.
    pub fn has_slot(&self, patch: &Patch) -> bool {
        patch.ticket.is_some_and(|ticket| self.slots.is_valid(ticket))
    }

    /// Adds a pass over the patch with this `index`. Returns false if there is no slot for it.
    pub fn add(&mut self, index: usize, patch: &mut Patch, square: Square) -> bool {
        let (mut source, mut listed) = (patch.list, patch.undecided);
        if !self.has_slot(patch) {
            patch.ticket = self.slots.take();
            (source, listed) =
                (if patch.limit == 0 { ALL } else { NOT_ESCAPED }, self.kernels.tuning.patch_area());
        }
        let Some(ticket) = patch.ticket else { return false };
        self.slots.renew(ticket);

        let budget = self.pace.budget(patch.spent, self.launch.allowance);
        // Samples run in groups, and a group that is partly empty takes as long as a full one.
        self.launch.given += budget * f64::from(listed.next_multiple_of(self.kernels.tuning.lanes_in_step()));
        let (slot, budget) = (ticket.index, budget as u32);
        self.launch.passes.push(Pass { square, slot, source, listed, budget, ..Pass::zeroed() });
        self.launch.patches.push(index);
        true
    }

    /// Runs the launch, waits for it, and notes in `patches` how far each has come. Returns the indices of
    /// the patches that were in the launch.
    pub fn run(&mut self, task: &Task, patches: &mut [Patch]) -> Result<Vec<usize>> {
        let Launch { time, allowance, given, mut passes, patches: indices } =
            std::mem::take(&mut self.launch);
        if passes.is_empty() {
            return Ok(indices);
        }
        // The budgets are stretched, or shrunk a little, to use the allowance exactly.
        for pass in &mut passes {
            pass.budget =
                (f64::from(pass.budget) * allowance / given).clamp(1.0, self.pace.longest(allowance)) as u32;
        }
        let start = Instant::now();
        send(self.queue, &mut self.workspace.passes, &passes)?;
        self.kernels.iterate(task, self.workspace, passes.len() as u32)?;
        receive(self.queue, &self.workspace.passes, &mut passes)?;
        let taken = start.elapsed();

        let (mut work, mut finished, mut finished_work) = (0.0, 0.0, 0.0);
        for (pass, &index) in passes.iter().zip(&indices) {
            // Only some work items report their work, so their mean stands for every sample.
            let reporters = self.kernels.items(pass.listed).div_ceil(self.kernels.tuning.sample_every());
            let pass_work = f64::from(pass.work) / f64::from(reporters) * f64::from(pass.listed);
            let (patch, ended) = (&mut patches[index], f64::from(pass.listed - pass.unfinished));
            work += pass_work;
            finished += ended;
            // The unfinished samples used their whole budgets. The rest of the work was the others'.
            finished_work += ended * patch.spent
                + (pass_work - f64::from(pass.unfinished) * f64::from(pass.budget)).max(0.0);
            self.note(patch, pass, task.frame.limit);
            patch.cost += pass_work as f32 / self.kernels.tuning.patch_area() as f32;
        }
        log::trace!("{} patches, {work:.2e} steps of {allowance:.2e}, {taken:?}", passes.len());
        self.pace.learn_rate(work, time, taken);
        self.pace.learn_need(finished, finished_work);
        *self.work += work;
        Ok(indices)
    }

    /// Records what `pass` has reported in its `patch`, and gives up a slot that is no longer needed.
    fn note(&mut self, patch: &mut Patch, pass: &Pass, limit: u32) {
        if patch.unfinished == 0 {
            let waiting = if pass.source == ALL { pass.undecided } else { patch.undecided };
            patch.stretch = Stretch { from: patch.limit, waiting, ..Stretch::default() };
        }
        patch.stretch.escaped += pass.escaped;
        patch.stretch.escaped_work += f64::from(pass.escaped) * (patch.spent + f64::from(pass.budget) / 2.0);
        (patch.limit, patch.undecided, patch.unfinished) = (limit, pass.undecided, pass.unfinished);
        // A pass that read list 0 has written list 1, and any other pass has written list 0.
        patch.list = u32::from(pass.source == 0);
        patch.spent = if pass.unfinished > 0 { patch.spent + f64::from(pass.budget) } else { 0.0 };
        match patch.ticket {
            Some(ticket) if pass.undecided == 0 => self.slots.release(ticket),
            Some(ticket) if pass.unfinished == 0 => self.slots.park(ticket),
            _ => {}
        }
    }
}
