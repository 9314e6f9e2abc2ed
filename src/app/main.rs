//! The `cardioid` program: the viewer, the lecture, export, the benchmark and the doctor.

mod animate;
mod bench;
mod cli;
mod describe;
mod doctor;
mod figures;
mod machine;
mod process;
mod render;
mod stages;
mod viewer;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use cli::{Cli, Command, Usage};

fn main() -> ExitCode {
    cardioid::interop::trial::serve();
    process::begin();
    let cli = Cli::parse();
    let outcome = match cli.command.unwrap_or(Command::View(cli.view)) {
        Command::View(args) => viewer::run(&args, false),
        Command::Lecture(args) => viewer::run(&args, true),
        Command::Render(args) => render::run(&args),
        Command::Animate(args) => animate::run(&args),
        Command::Bench(args) => bench::run(&args),
        Command::Doctor { json } => doctor::run(json),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "cardioid", &mut script);
            process::print(&String::from_utf8_lossy(&script))
        }
        Command::Mistake { mistake, device } => viewer::commit_mistake(mistake, device),
    };
    process::end(outcome.map_or_else(
        |error| {
            log::error!("{error:#}");
            if error.is::<Usage>() { 2 } else { 1 }
        },
        |()| 0,
    ))
}
