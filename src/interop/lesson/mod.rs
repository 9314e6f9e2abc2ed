//! Sharing taken apart for teaching: one call at a time, and done wrong on purpose.

mod mistakes;
mod steps;

pub use mistakes::Mistake;
pub use steps::{Call, Owner, Stepper};
