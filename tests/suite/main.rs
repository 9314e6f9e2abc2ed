//! The tests of the library and the program. Run them with `scripts/test`.

mod support;

mod bench;
mod deep;
mod drivers;
mod export;
mod kernels;
mod lecture;
mod locations;
mod numbers;
mod oclgrind;
mod progressive;
mod user_kernels;
mod window;
