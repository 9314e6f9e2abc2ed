//! The mathematics: views, big numbers, reference orbits, skips and palettes. It needs no GPU.
//!
//! `direct`, `formula`, `perturb`, `shade` and `random` are twins of the kernels' files of the same names.

mod arithmetic;
mod big;
mod cell;
mod census;
mod colouring;
mod decimal;
pub mod direct;
mod flight;
mod formula;
mod gradient;
mod grid;
mod julia;
pub mod minibrot;
mod palette;
pub mod perturb;
mod places;
mod precision;
pub mod random;
mod real;
pub mod reference;
mod scene;
mod shade;
mod skips;
mod srgb;
pub mod tables;
#[cfg(test)]
mod tests;
pub mod transfer;
mod view;
mod wide;

pub use arithmetic::{Arithmetic, DoubleSpeed};
pub use cell::Cell;
pub use census::Census;
pub use colouring::{Colouring, Method, TableKey};
pub use decimal::Decimal;
pub use flight::Flight;
pub use formula::Formula;
pub use gradient::{GRADIENT, Gradient};
pub use grid::{Grid, Points};
pub use palette::{Colours, Palette};
pub use places::{Place, Preset};
pub use precision::Precision;
pub use real::Real;
pub use reference::OrbitPlan;
pub use scene::{Iteration, Scene};
pub use shade::Shader;
pub use srgb::Srgb;
pub use view::View;
pub use wide::{Complex, Wide};
