//! The tests of the program and the library, from outside. Run them with `scripts/test`.

mod support;

mod bench;
mod check;
mod compatibility;
mod deep;
mod drivers;
mod export;
mod keeping;
mod lecture;
mod library;
mod menu;
mod oclgrind;
mod passes;
mod paths;
mod probing;
mod simulations;
mod user_kernels;
mod window;
