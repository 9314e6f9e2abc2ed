//! What the tests beside the modules share.

mod common;

use proptest::test_runner::{Config, RngSeed};

use crate::engine::device::DeviceEngine;
pub use crate::engine::device::Kind;
pub use crate::engine::{Channel, Compiler, Exporter};
use crate::engine::{Devices, PictureSource};
pub use crate::fractal::{Iteration, Scene, View};
pub use common::*;

pub fn compiler() -> Compiler {
    Compiler::for_batch(&devices(true).list[0]).unwrap()
}

fn devices(fp64: bool) -> Devices {
    Devices::select(Some("0"), fp64).expect("the tests need OpenCL: run scripts/test")
}

pub fn on_device(fp64: bool) -> Exporter {
    Exporter::new(&devices(fp64), None).unwrap()
}

/// An exporter whose kernels are tuned for a device of this `kind`, but run on the device that the tests
/// have.
pub fn tuned_for(kind: Kind, fp64: bool) -> Exporter {
    let mut engine = DeviceEngine::new(&compiler(), fp64).unwrap();
    engine.kind = Some(kind);
    Exporter::with_source(PictureSource::Fractal(Box::new(engine)), devices(fp64))
}

/// The native renderer, and the kernels tuned for each kind of device, with and without fp64.
pub fn every_renderer() -> Vec<(String, Exporter)> {
    let mut all = vec![("native".to_owned(), native())];
    for kind in [Kind::Cpu, Kind::Gpu, Kind::SoftwareGpu] {
        all.extend([true, false].map(|fp64| (format!("{kind:?}, fp64 {fp64}"), tuned_for(kind, fp64))));
    }
    all
}

pub fn native() -> Exporter {
    Exporter::new(&Devices::select(Some("native"), true).unwrap(), None).unwrap()
}

pub fn scene(re: &str, im: &str, zoom: &str, limit: u32, size: [u32; 2]) -> Scene {
    let view = View::new([re, im].map(|part| part.parse().unwrap()), zoom.parse().unwrap(), size);
    Scene { iteration: Iteration::up_to(limit), ..Scene::new(view) }
}

pub fn numbers(strip: Vec<[u8; 4]>) -> Vec<u32> {
    strip.into_iter().map(u32::from_ne_bytes).collect()
}

pub fn counts(exporter: &mut Exporter, scene: &Scene) -> Vec<u32> {
    numbers(exporter.picture(scene, Channel::Count).unwrap())
}

pub fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
