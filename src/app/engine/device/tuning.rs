//! How the kernels are shaped for a kind of device.

use cardioid::cl;

use crate::fractal::Arithmetic;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Gpu,
    /// Its compiler runs one work item at a time, so the kernels use vectors themselves.
    Cpu,
    /// Mesa's llvmpipe: a CPU whose compiler runs work items side by side, as a GPU does.
    SoftwareGpu,
}

#[derive(Clone, Copy)]
pub struct Tuning {
    kind: Kind,
    compute_units: u32,
    /// Whether `fma` is one instruction.
    fused: bool,
}

impl Tuning {
    pub fn new(device: &cl::Device, fused: bool) -> Self {
        let info = device.info();
        let (kind, compute_units) = match info.is_cpu {
            false => (Kind::Gpu, info.compute_units),
            true if info.name.starts_with("llvmpipe") => (Kind::SoftwareGpu, info.compute_units.max(4)),
            true => (Kind::Cpu, info.compute_units),
        };
        Self { kind, compute_units, fused }
    }

    /// The shapes for another kind of device, which are slower here but must be just as right.
    pub fn for_kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    pub fn is_gpu(self) -> bool {
        self.kind == Kind::Gpu
    }

    /// Pixels that a work item iterates side by side.
    pub fn lanes(self, arithmetic: Arithmetic) -> u32 {
        match (self.kind == Kind::Cpu && !arithmetic.perturbed, arithmetic.double) {
            (false, _) => 1,
            (true, false) => 16,
            (true, true) => 8,
        }
    }

    /// Pixels that a launch needs to keep the whole device busy.
    pub fn width(self) -> u32 {
        self.compute_units * if self.is_gpu() { 1024 } else { 128 }
    }

    /// The most steps that a pixel may take in one launch. llvmpipe ends every loop, silently, once
    /// a group of work items has made 65,535 turns of them in all.
    pub fn max_steps(self) -> u32 {
        if self.kind == Kind::SoftwareGpu { 4096 } else { u32::MAX }
    }

    /// One work item in this many reports its work.
    pub fn sample_every(self) -> u32 {
        if self.is_gpu() { 128 } else { 8 }
    }

    /// Compiler options for the kernels that iterate in `arithmetic`.
    pub fn options(self, arithmetic: Arithmetic, shortcuts: bool) -> String {
        let defines = [
            ("DOUBLE", arithmetic.double.into()),
            ("PERTURBED", arithmetic.perturbed.into()),
            ("DISTANCE", arithmetic.distance.into()),
            ("FUSED", self.fused.into()),
            ("LANES", self.lanes(arithmetic)),
            ("UNROLLED", self.is_gpu().into()),
            ("SHORTCUTS", shortcuts.into()),
            ("SAMPLE_EVERY", self.sample_every()),
        ];
        // Without -w, a CPU compiler prints a note for each call that passes a wide vector.
        defines.map(|(name, value): (&str, u32)| format!("-D{name}={value} ")).concat() + "-w "
    }

    /// The work group for kernels that iterate a whole picture. On a GPU, each 32 lanes that run in
    /// step get a compact tile, whose pixels tend to finish together.
    pub fn tile(self) -> [u32; 2] {
        if self.kind == Kind::Cpu { [4, 4] } else { [8, 16] }
    }

    /// The work group for kernels that iterate a list.
    pub fn stretch(self) -> [u32; 2] {
        [if self.kind == Kind::Cpu { 4 } else { 64 }, 1]
    }
}
