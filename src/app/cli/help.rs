//! `cardioid --help`: the commands, a few options and examples. Each command's own help has the rest.

use clap::{Arg, Command, CommandFactory};

use super::arguments::Cli;

/// The viewer's arguments that a first-time user is shown.
const FIRST_ARGUMENTS: [&str; 7] = ["location", "tour", "at", "julia", "power", "size", "kernel"];

const EXAMPLES: &str = "\
Examples:
  cardioid                                 Open the viewer. The wheel zooms, and H lists the keys
  cardioid starfish --tour                 Fly to a built-in place
  cardioid render starfish -o out.png      Save a picture
  cardioid animate starfish -o zoom.mp4    Save a video of the zoom
  cardioid bench                           Find out whether sharing pays on this machine
  cardioid check -- ./my_program           Find a program's mistakes in sharing

`cardioid view --help` lists all of the viewer's options. Every other command has its own --help.";

/// The command line, with most options hidden from its first help page. The hidden options still work.
pub fn command() -> Command {
    Cli::command().mut_args(shorten).after_help(EXAMPLES)
}

fn shorten(argument: Arg) -> Arg {
    let is_shown = FIRST_ARGUMENTS.contains(&argument.get_id().as_str());
    // Listing an option's values would spread every option over several lines.
    argument.hide(!is_shown).hide_possible_values(true).help_heading(None)
}
