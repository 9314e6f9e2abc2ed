//! The `cardioid` program: the viewer, the lecture, export, the benchmark, the checker and the doctor.
//!
//! It uses only the library's documented items. Each module imports only from those above it here.

mod figures;
mod job;
mod jpeg;
mod memory;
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

mod check;

mod cli;

#[cfg(test)]
mod testing;

fn main() -> std::process::ExitCode {
    cardioid::interop::serve_trial();
    // This sets a variable, so it comes before the first thread, which `begin` starts.
    engine::cache::lend_pocl_a_folder();
    process::begin(files::discard_unfinished);
    process::end(cli::run())
}

/// On a laptop with two GPUs, Windows gives the strong one only to a program that exports these.
#[cfg(windows)]
#[allow(unsafe_code, non_upper_case_globals, reason = "the drivers look for these very names")]
mod strong_gpu {
    #[unsafe(no_mangle)]
    #[used]
    static NvOptimusEnablement: u32 = 1;

    #[unsafe(no_mangle)]
    #[used]
    static AmdPowerXpressRequestHighPerformance: u32 = 1;

    /// Both Microsoft's linker and GNU's read options from this section.
    #[unsafe(link_section = ".drectve")]
    #[used]
    static EXPORTS: [u8; 84] =
        *b" -export:NvOptimusEnablement,data -export:AmdPowerXpressRequestHighPerformance,data ";
}
