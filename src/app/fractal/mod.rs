//! The mathematics: views, palettes, reference orbits and the native renderer. No GPU, no window.

mod decimal;
mod deep;
mod fixed;
mod flight;
mod grid;
pub mod native;
mod palette;
mod perturb;
mod places;
mod precision;
pub mod random;
mod reference;
mod scene;
mod shade;
mod simd;
mod skips;
mod view;
mod wide;

pub use decimal::Decimal;
pub use deep::{Deep, Point, Real, Skip};
pub use flight::Flight;
pub use grid::{Grid, Mapping};
pub use palette::{Colours, Palette};
pub use places::{Place, Preset};
pub use precision::{Arithmetic, Precision, Rung};
pub use reference::{Plan, Reference};
pub use scene::Scene;
pub use shade::{Cell, Srgb};
pub use view::View;
pub use wide::{Complex, Wide};
