//! How the kernels are shaped for a kind of device.

use std::time::Duration;

use cardioid::cl;

use crate::fractal::Arithmetic;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Gpu,
    /// A CPU whose compiler runs one work item at a time, so the kernels use vectors themselves.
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
    /// Whether the reference orbit is in several buffers.
    pub paged: bool,
}

impl Tuning {
    pub fn new(device: &cl::Device, fused: bool) -> Self {
        let info = device.info();
        let (kind, compute_units) = match info.is_cpu {
            false => (Kind::Gpu, info.compute_units),
            true if info.name.starts_with("llvmpipe") => (Kind::SoftwareGpu, info.compute_units.max(4)),
            true => (Kind::Cpu, info.compute_units),
        };
        Self { kind, compute_units, fused, paged: false }
    }

    /// The tuning for another kind of device. It is slower on this one, but must give the same results.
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

    /// How many samples the hardware iterates in step. Fewer than this take just as long.
    pub fn lanes_in_step(self) -> u32 {
        if self.is_gpu() { 32 } else { 8 }
    }

    /// The samples along each side of a patch.
    pub fn patch_side(self) -> u32 {
        if self.is_gpu() { 64 } else { 16 }
    }

    pub fn patch_area(self) -> u32 {
        self.patch_side().pow(2)
    }

    /// The least distance between the map's samples, in pixels. Every frame colours all the samples in sight,
    /// so a CPU cannot afford many more samples than pixels.
    pub fn finest_spacing(self) -> f64 {
        if self.is_gpu() { 0.35 } else { 0.7 }
    }

    /// Pixels that a launch needs to keep the whole device busy.
    pub fn width(self) -> u32 {
        self.compute_units * if self.is_gpu() { 1024 } else { 128 }
    }

    /// The most steps that a pixel may take in one launch. llvmpipe silently ends every loop once a group of
    /// work items has been through 65,535 rounds of loops in all.
    pub fn max_steps(self) -> u32 {
        if self.kind == Kind::SoftwareGpu { 4096 } else { u32::MAX }
    }

    /// The least time that a launch is planned for. On llvmpipe even an empty one takes 2 to 4 ms, so a
    /// short plan would always overrun, and the launches would shrink until they did almost no work.
    pub fn shortest_launch(self) -> Duration {
        if self.kind == Kind::SoftwareGpu { Duration::from_millis(30) } else { Duration::ZERO }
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
            ("POWER", arithmetic.power),
            ("JULIA", arithmetic.julia.into()),
            ("PAGED", self.paged.into()),
            ("FUSED", self.fused.into()),
            ("LANES", self.lanes(arithmetic)),
            ("UNROLLED", self.is_gpu().into()),
            ("SHORTCUTS", shortcuts.into()),
            ("SIDE", self.patch_side()),
            ("SAMPLE_EVERY", self.sample_every()),
        ];
        // Without -w, a CPU compiler prints a note for each call that passes a wide vector.
        defines.map(|(name, value): (&str, u32)| format!("-D{name}={value} ")).concat() + "-w "
    }

    /// Compiler options for the kernels that colour.
    pub fn colouring_options(self, distance: bool) -> String {
        let (lanes, side) = (self.lanes(Arithmetic::F32), self.patch_side());
        format!("-DLANES={lanes} -DSIDE={side} -DDISTANCE={} -w", u8::from(distance))
    }

    /// Whether a kernel with a long loop can run in groups of this `width`. llvmpipe runs eight work items
    /// of a row side by side, and with fewer a launch takes minutes.
    pub fn allows_group_width(self, width: u32) -> bool {
        self.kind != Kind::SoftwareGpu || width.is_multiple_of(8)
    }

    /// The work group for kernels that iterate a whole picture. On a GPU, 32 work items run in step. This
    /// shape gives them a compact tile of pixels, which tend to finish together. Very slow tiles take longer
    /// still if they share a scheduler. Of ten shapes tried on the benchmark's heavy view, this one suffered
    /// least from that.
    pub fn whole_group(self) -> [u32; 2] {
        match self.kind {
            Kind::Gpu => [4, 16],
            Kind::Cpu => [4, 4],
            Kind::SoftwareGpu => [8, 16],
        }
    }

    /// The work group for the benchmark's tuned kernel, which writes only counts.
    pub fn counts_group(self) -> [u32; 2] {
        if self.kind == Kind::Cpu { [4, 4] } else { [8, 16] }
    }

    /// The work group for kernels that iterate patches.
    pub fn patch_group(self) -> [u32; 2] {
        [if self.kind == Kind::Cpu { 16 } else { 64 }, 1]
    }
}

#[test]
fn every_group_that_iterates_on_llvmpipe_fills_its_eight_lanes() {
    let tuning = Tuning { kind: Kind::SoftwareGpu, compute_units: 4, fused: false, paged: false };
    for [width, _] in [tuning.whole_group(), tuning.counts_group(), tuning.patch_group()] {
        assert!(tuning.allows_group_width(width));
    }
    assert!(!tuning.allows_group_width(4));
}
