//! The tests of the program and the library, from outside. Run them with `scripts/test`.

mod support;

mod bench;
mod check;
mod compatibility;
mod deep;
mod drivers;
mod dropping;
mod export;
mod help;
mod julia;
mod keeping;
mod labels;
mod layout;
mod lecture;
mod library;
mod menu;
mod oclgrind;
mod palettes;
mod passes;
mod paths;
mod probing;
mod simulations;
mod user_kernels;
mod window;
