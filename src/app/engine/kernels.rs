//! The engine's kernels, built and shaped for one device.

use super::{cache, source};
use crate::fractal::Rung;
use crate::{Result, cl};

/// The work group for kernels that pass over memory.
pub(super) const ROWS: [u32; 2] = [64, 4];

/// What suits a kind of device.
#[derive(Clone, Copy)]
pub(super) struct Tuning {
    is_cpu: bool,
    compute_units: u32,
}

impl Tuning {
    pub fn of(device: &cl::Device) -> Self {
        Self { is_cpu: device.info().is_cpu, compute_units: device.info().compute_units }
    }

    /// Pixels that a work item iterates side by side.
    pub fn lanes(self, rung: Rung) -> u32 {
        match (self.is_cpu && !rung.perturbed, rung.double) {
            (false, _) => 1,
            (true, false) => 16,
            (true, true) => 8,
        }
    }

    /// Pixels that a launch needs to keep the whole device busy.
    pub fn width(self) -> u32 {
        self.compute_units * if self.is_cpu { 128 } else { 1024 }
    }

    /// One work item in this many reports its work.
    pub fn sample_every(self) -> u32 {
        if self.is_cpu { 8 } else { 128 }
    }

    /// Compiler options for the kernels of `rung`.
    pub fn options(self, rung: Rung, shortcuts: bool) -> String {
        let defines = [
            ("DOUBLE", rung.double.into()),
            ("PERTURBED", rung.perturbed.into()),
            ("LANES", self.lanes(rung)),
            ("SHORTCUTS", shortcuts.into()),
            ("SAMPLE_EVERY", self.sample_every()),
        ];
        // Without -w, a CPU compiler prints a note for each call that passes a wide vector.
        defines.map(|(name, value): (&str, u32)| format!("-D{name}={value} ")).concat() + "-w"
    }

    /// The work group for kernels that iterate a whole picture. On a GPU, each 32 lanes that run in
    /// step get a compact tile, whose pixels tend to finish together.
    pub fn tile(self) -> [u32; 2] {
        if self.is_cpu { [4, 4] } else { [8, 16] }
    }

    /// The work group for kernels that iterate a list.
    fn stretch(self) -> [u32; 2] {
        [if self.is_cpu { 4 } else { 64 }, 1]
    }
}

/// A kernel with its work group.
pub(super) struct Launcher {
    kernel: cl::Kernel,
    group: [u32; 2],
}

impl Launcher {
    /// Shrinks `group` until the device can run it.
    pub fn new(program: &cl::Program, name: &str, mut group: [u32; 2]) -> Result<Self> {
        let kernel = program.kernel(name)?;
        while group[0] * group[1] > kernel.max_group.max(1) {
            group[usize::from(group[1] > 1)] /= 2;
        }
        Ok(Self { kernel, group })
    }

    pub fn launch(&self, queue: &cl::Queue, args: &[&dyn cl::Arg], items: [u32; 2]) -> Result<cl::Event> {
        queue.launch(&self.kernel, args, items, Some(self.group))
    }
}

/// Builds one of the engine's files.
pub(super) fn build(context: &cl::Context, file: &str, options: &str) -> Result<cl::Program> {
    cache::program(context, &source::engine(file), options)
}

/// The kernels that every rung shares.
pub(super) struct Common {
    pub blank: Launcher,
    pub enlist: Launcher,
    pub reproject: Launcher,
    pub shift: Launcher,
    pub forget_orbits: Launcher,
    pub lower_limit: Launcher,
    pub fill: Launcher,
    pub jitter: Launcher,
    pub accumulate: Launcher,
    pub shade_image: Launcher,
    pub shade_buffer: Launcher,
}

impl Common {
    pub fn build(context: &cl::Context) -> Result<Self> {
        let program = build(context, "shade.cl", "")?;
        let kernel = |name: &str| Launcher::new(&program, name, ROWS);
        Ok(Self {
            blank: kernel("blank")?,
            enlist: Launcher::new(&program, "enlist", [16, 4])?,
            reproject: kernel("reproject")?,
            shift: kernel("shift")?,
            forget_orbits: kernel("forget_orbits")?,
            lower_limit: kernel("lower_limit")?,
            fill: kernel("fill")?,
            jitter: kernel("jitter")?,
            accumulate: kernel("accumulate")?,
            shade_image: kernel("shade_image")?,
            shade_buffer: kernel("shade_buffer")?,
        })
    }
}

/// The kernels of one rung.
pub(super) struct Iterating {
    pub iterate: Launcher,
    /// For an image and for a buffer. Perturbation has none.
    pub whole: Option<[Launcher; 2]>,
    pub lanes: u32,
}

impl Iterating {
    pub fn build(context: &cl::Context, rung: Rung) -> Result<Self> {
        let tuning = Tuning::of(context.device());
        let program = build(context, "iterate.cl", &tuning.options(rung, true))?;
        let kernel = |name: &str| Launcher::new(&program, name, tuning.tile());
        Ok(Self {
            iterate: Launcher::new(&program, "iterate", tuning.stretch())?,
            whole: if rung.perturbed {
                None
            } else {
                Some([kernel("whole_image")?, kernel("whole_buffer")?])
            },
            lanes: tuning.lanes(rung),
        })
    }
}
