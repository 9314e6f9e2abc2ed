//! `cardioid check`.

use std::process::ExitStatus;

use anyhow::{Context, Result};

use super::arguments::CheckArgs;
use crate::files::Output;
use crate::process::{self, Exit};

pub fn run(args: &CheckArgs) -> Result<()> {
    let json = args.json.as_deref().map(Output::create).transpose()?;
    let (program, arguments) = args.command.split_first().context("there is no program to check")?;
    let (report, status) = crate::check::run(program, arguments, args.imitate)?;
    process::remark(&report.summary());
    if let Some(file) = json {
        file.finish_with(&serde_json::to_vec_pretty(&report)?)?;
    }
    let status = if report.mistakes.is_empty() { number_of(status) } else { 1 };
    match status {
        0 => Ok(()),
        status => Err(Exit(status).into()),
    }
}

/// The exit status as a shell gives it: a program that a signal killed has 128 plus that signal's number.
fn number_of(status: ExitStatus) -> u8 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal as u8;
    }
    status.code().unwrap_or(1) as u8
}
