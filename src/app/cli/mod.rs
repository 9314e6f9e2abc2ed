//! The command line: its arguments, and one file for each command.

mod animate;
mod arguments;
mod bench;
mod check;
mod compare;
mod doctor;
mod find;
mod help;
mod labels;
mod lecture;
mod picture;
mod render;
mod values;
mod view;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches};

use crate::process;
use arguments::{Cli, Command};

pub fn run() -> Result<()> {
    let cli = Cli::from_arg_matches(&help::command().get_matches())?;
    match cli.command.unwrap_or(Command::View(cli.view)) {
        Command::View(args) => view::run(&args, None),
        Command::Lecture(args) => lecture::run(&args),
        Command::Render(args) => render::run(&args),
        Command::Animate(args) => animate::run(&args),
        Command::Find(args) => find::run(&args),
        Command::Bench(args) => bench::run(&args),
        Command::Compare(args) => compare::run(&args),
        Command::Check(args) => check::run(&args),
        Command::Doctor { json } => doctor::run(json),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "cardioid", &mut script);
            process::print(&String::from_utf8_lossy(&script))
        }
        Command::Race { heat, device } => crate::lecture::race_and_report(&heat, device),
        Command::Mistake { mistake, device } => crate::lecture::commit_mistake(mistake, device),
    }
}
