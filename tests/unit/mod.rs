//! The tests of the program's own modules, which are compiled into it.

mod colour;
#[path = "../common/mod.rs"]
mod common;
mod deep;
mod flights;
mod kernels;
mod locations;
mod minibrots;
mod numbers;
mod pasted;
mod progressive;

use crate::engine::{Channel, Compiler, Devices, Exporter};
use crate::fractal::{Iteration, Scene, View};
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
