//! The `cardioid` program: the viewer, the lecture, export, the benchmark and the doctor.
//!
//! It uses only the library's documented items. Each module imports only from those above it here.

mod figures;
mod job;
mod names;
mod process;
mod stages;
mod text;

mod fractal;

mod engine;

mod files;

mod viewer;

mod lecture;

mod bench;

mod cli;

#[cfg(test)]
#[path = "../../tests/unit/mod.rs"]
mod tests;

fn main() -> std::process::ExitCode {
    cardioid::interop::serve_trial();
    process::begin(files::discard_unfinished);
    process::end(cli::run())
}
