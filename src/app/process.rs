//! How the process starts and ends, what Ctrl-C does, and how it writes to stdout and stderr.

use std::io::{ErrorKind, Write};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, OnceLock};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// An error in the arguments, which exits with status 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);

impl From<anyhow::Error> for Usage {
    fn from(error: anyhow::Error) -> Self {
        Self(format!("{error:#}"))
    }
}

/// An error that only sets the exit status, because the user has already been told what went wrong.
#[derive(Debug, thiserror::Error)]
#[error("exit status {0}")]
pub struct Exit(pub u8);

/// When the program started.
pub static START: LazyLock<Instant> = LazyLock::new(Instant::now);

/// Saves the user's work before an early exit.
static RESCUE: OnceLock<fn()> = OnceLock::new();
/// Removes unfinished files before an early exit.
static TIDY: OnceLock<fn()> = OnceLock::new();

static INTERRUPTED: AtomicBool = AtomicBool::new(false);
static WAKE: OnceLock<Box<dyn Fn() + Send + Sync>> = OnceLock::new();
/// How long the program has to end by itself after `WAKE` has been called.
const GRACE: Duration = Duration::from_secs(5);

/// The whole number in the environment variable `name`. Any other value is ignored, with a warning.
pub fn number_in_environment(name: &str) -> Option<u64> {
    let text = std::env::var_os(name)?;
    let number = text.to_string_lossy().parse().ok();
    if number.is_none() {
        log::warn!("{name} is ignored, because {text:?} is not a whole number");
    }
    number
}

/// Sends warnings to stderr, and makes Ctrl-C call `tidy` before it exits.
pub fn begin(tidy: fn()) {
    LazyLock::force(&START);
    TIDY.get_or_init(|| tidy);
    env_logger::Builder::from_env(env_logger::Env::default().default_filter_or("off,cardioid=warn"))
        .format(|stream, record| match record.level() {
            log::Level::Error => writeln!(stream, "error: {}", record.args()),
            log::Level::Warn => writeln!(stream, "warning: {}", record.args()),
            _ => writeln!(stream, "[{:8.3}] {}", START.elapsed().as_secs_f64(), record.args()),
        })
        .init();
    keeping_nohup(|| {
        let interrupted = ctrlc::set_handler(interrupt);
        interrupted.unwrap_or_else(|error| log::debug!("Ctrl-C is not handled: {error}"));
    });
}

/// Handles Ctrl-C, SIGTERM and SIGHUP. The process ends at once, unless [`wake_on_interruption`] has been
/// called and this is the first signal.
fn interrupt() {
    let is_first = !INTERRUPTED.swap(true, Ordering::SeqCst);
    let Some(wake) = WAKE.get().filter(|_| is_first) else { die(format_args!("interrupted")) };
    wake();
    std::thread::spawn(|| {
        std::thread::sleep(GRACE);
        die(format_args!("interrupted"))
    });
}

/// Makes the first Ctrl-C call `wake` in place of ending the process. The caller must then notice
/// [`is_interrupted`], and return within `GRACE`.
pub fn wake_on_interruption(wake: impl Fn() + Send + Sync + 'static) {
    WAKE.get_or_init(|| Box::new(wake));
}

pub fn is_interrupted() -> bool {
    INTERRUPTED.load(Ordering::SeqCst)
}

/// Runs `install`, which may set a handler for SIGHUP. Under `nohup` that signal must stay ignored, so in
/// that case the handler is removed again.
#[allow(unsafe_code)]
pub fn keeping_nohup<T>(install: impl FnOnce() -> T) -> T {
    #[cfg(unix)]
    // SAFETY: a zeroed `sigaction` is valid, and this call only fills it in.
    let before = unsafe {
        let mut before: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut before);
        before.sa_sigaction
    };
    let result = install();
    #[cfg(unix)]
    if before == libc::SIG_IGN {
        // SAFETY: ignoring a signal runs no code.
        unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) };
    }
    result
}

/// Makes [`die`] call `rescue` before the process ends.
pub fn before_dying(rescue: fn()) {
    RESCUE.get_or_init(|| rescue);
}

/// Ends the process with a message, from a place that cannot return an error.
pub fn die(message: std::fmt::Arguments) -> ! {
    static DYING: AtomicBool = AtomicBool::new(false);
    if DYING.swap(true, Ordering::SeqCst) {
        // Either another thread is already ending the process and needs time to finish, or this thread has
        // failed again while doing so.
        std::thread::sleep(Duration::from_secs(2));
    } else {
        writeln!(std::io::stderr(), "error: {message}").ok();
        if let Some(rescue) = RESCUE.get() {
            rescue();
        }
        tidy_up();
    }
    exit_at_once(1)
}

fn tidy_up() {
    if let Some(tidy) = TIDY.get() {
        tidy();
    }
}

/// Makes a crash print a message about the user's kernel. On a CPU, a kernel runs inside this process, so an
/// index that is out of bounds can crash it.
#[allow(unsafe_code)]
pub fn report_kernel_crashes() {
    #[cfg(unix)]
    {
        extern "C" fn crashed(_: libc::c_int) {
            die(format_args!(
                "the process crashed, most likely because your kernel read or wrote outside its memory: check its indices at the picture's edges"
            ))
        }
        for signal in [libc::SIGSEGV, libc::SIGBUS] {
            // SAFETY: the handler never returns, and a kernel's thread holds none of the locks that it takes.
            unsafe { libc::signal(signal, crashed as extern "C" fn(libc::c_int) as libc::sighandler_t) };
        }
    }
}

/// Reports `outcome`, and ends the process with the status for it.
pub fn end(outcome: Result<()>) -> ExitCode {
    let status = match outcome {
        Ok(()) => 0,
        Err(error) => match error.downcast_ref() {
            Some(Exit(status)) => *status,
            None => {
                log::error!("{error:#}");
                if error.is::<Usage>() { 2 } else { 1 }
            }
        },
    };
    // Abandoned workers get only a moment to stop, because an OpenCL compiler cannot be cancelled and could
    // take seconds.
    let deadline = Instant::now() + Duration::from_millis(100);
    while crate::job::busy_workers() > 0 {
        if Instant::now() > deadline {
            tidy_up();
            // A normal exit would run the driver's exit handlers, which free what the worker is using.
            exit_at_once(status);
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    ExitCode::from(status)
}

const WAYLAND: [&str; 2] = ["WAYLAND_DISPLAY", "WAYLAND_SOCKET"];

/// Whether the window would open under Wayland although an X11 display is available too.
pub fn could_run_under_x11() -> bool {
    let is_set = |name: &str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(unix) && is_set("DISPLAY") && WAYLAND.into_iter().any(is_set)
}

/// Replaces this process with a new run that has the same arguments, but does not see Wayland.
pub fn restart_under_x11() -> ! {
    #[cfg(unix)]
    if let Ok(program) = std::env::current_exe() {
        let mut command = std::process::Command::new(program);
        command.args(std::env::args_os().skip(1)).env_remove(WAYLAND[0]).env_remove(WAYLAND[1]);
        log::error!("cannot restart: {}", std::os::unix::process::CommandExt::exec(&mut command));
    }
    exit_at_once(1)
}

/// Ends this process once its parent no longer reads its stdout, even if a driver has hung. The parent must
/// ignore empty lines.
pub fn end_with_parent() {
    std::thread::spawn(|| {
        while writeln!(std::io::stdout()).is_ok() {
            std::thread::sleep(Duration::from_secs(1));
        }
        exit_at_once(1)
    });
}

#[allow(unsafe_code)]
fn exit_at_once(status: u8) -> ! {
    // SAFETY: `_exit` takes any status and runs none of the process's code.
    unsafe { libc::_exit(status.into()) }
}

/// Writes a result to stdout. It is no error if the reader has closed the pipe, as `head` does.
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
