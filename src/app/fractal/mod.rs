//! The mathematics: views, big numbers, reference orbits, skips and palettes. It needs no GPU.
//!
//! `direct`, `perturb`, `shade` and `random` are twins of the kernels' files of the same names.

mod big;
mod decimal;
pub mod direct;
mod flight;
mod grid;
pub mod minibrot;
mod palette;
pub mod perturb;
mod places;
mod precision;
pub mod random;
pub mod reference;
mod scene;
pub mod shade;
mod skips;
pub mod tables;
mod view;
mod wide;

pub use decimal::Decimal;
pub use flight::Flight;
pub use grid::{Grid, Mapping, Points};
pub use palette::{Colours, Palette};
pub use places::{Place, Preset};
pub use precision::{Arithmetic, DoubleSpeed, Precision};
pub use reference::OrbitPlan;
pub use scene::{Colouring, Iteration, Scene};
pub use shade::{Cell, Srgb};
pub use tables::Real;
pub use view::View;
pub use wide::{Complex, Wide};
