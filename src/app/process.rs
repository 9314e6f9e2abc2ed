//! The process's edges: its output streams, Ctrl-C, and its exit.

use std::io::{ErrorKind, Write};
use std::process::ExitCode;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// When the program started.
pub static START: LazyLock<Instant> = LazyLock::new(Instant::now);

/// Sends warnings to stderr, and makes Ctrl-C leave no unfinished file behind.
pub fn begin() {
    LazyLock::force(&START);
    env_logger::Builder::from_env(env_logger::Env::default().default_filter_or("off,cardioid=warn"))
        .format(|stream, record| match record.level() {
            log::Level::Error => writeln!(stream, "error: {}", record.args()),
            log::Level::Warn => writeln!(stream, "warning: {}", record.args()),
            _ => writeln!(stream, "[{:8.3}] {}", START.elapsed().as_secs_f64(), record.args()),
        })
        .init();
    let interrupted = ctrlc::set_handler(|| {
        cardioid::files::discard_unfinished();
        log::error!("interrupted");
        exit_at_once(1);
    });
    interrupted.unwrap_or_else(|error| log::debug!("Ctrl-C is not handled: {error}"));
}

/// Gives abandoned workers a moment from the first call, and says whether all have stopped. A
/// compiler cannot be cancelled, and waiting for one could take seconds.
pub fn workers_have_stopped() -> bool {
    static PATIENCE: LazyLock<Instant> = LazyLock::new(|| Instant::now() + Duration::from_millis(100));
    while cardioid::render::busy_workers() > 0 && Instant::now() < *PATIENCE {
        std::thread::sleep(Duration::from_millis(2));
    }
    cardioid::render::busy_workers() == 0
}

/// Ends the process with `status`.
pub fn end(status: u8) -> ExitCode {
    // The driver's exit handlers would pull its state from under a worker.
    if !workers_have_stopped() {
        exit_at_once(status);
    }
    ExitCode::from(status)
}

/// Runs this program again, with the same arguments and without some environment variables.
/// Returns only on a platform that cannot.
pub fn restart_without(variables: &[&str]) {
    let Ok(program) = std::env::current_exe() else { return };
    let mut command = std::process::Command::new(program);
    command.args(std::env::args_os().skip(1));
    for name in variables {
        command.env_remove(name);
    }
    #[cfg(unix)]
    {
        cardioid::files::discard_unfinished();
        log::error!("cannot restart: {}", std::os::unix::process::CommandExt::exec(&mut command));
        exit_at_once(1);
    }
}

#[allow(unsafe_code)]
fn exit_at_once(status: u8) -> ! {
    // SAFETY: `_exit` takes any status and runs none of the process's code.
    unsafe { libc::_exit(status.into()) }
}

/// Writes a result to stdout. A reader that has had enough, such as `head`, is no error.
pub fn print(text: &str) -> Result<()> {
    let mut stdout = std::io::stdout();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        other => other.context("cannot write to stdout"),
    }
}

/// Writes a line to stderr that is neither a warning nor an error.
pub fn remark(text: &str) {
    writeln!(std::io::stderr(), "{text}").ok();
}

/// A progress bar on stderr, shown only on a terminal.
pub fn progress_bar(length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:32.cyan/blue} {percent:>3}%  {eta:>3} left  {wide_msg}");
    ProgressBar::new(length)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_finish(ProgressFinish::AndClear)
}
