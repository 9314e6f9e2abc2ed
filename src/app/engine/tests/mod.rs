//! The engines against their twins, against big numbers, and while somebody watches.

mod colour;
mod deep;
mod formulas;
mod kernels;
mod watched;
