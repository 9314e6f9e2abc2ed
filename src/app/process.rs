//! The process's edges: its output streams, Ctrl-C, and its exit.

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

/// An exit status other than zero, for which all has been said already.
#[derive(Debug, thiserror::Error)]
#[error("exit status {0}")]
pub struct Exit(pub u8);

/// When the program started.
pub static START: LazyLock<Instant> = LazyLock::new(Instant::now);

/// What is called before an early end: the first saves work, and the second removes unfinished files.
static RESCUE: OnceLock<fn()> = OnceLock::new();
static TIDY: OnceLock<fn()> = OnceLock::new();

static INTERRUPTED: AtomicBool = AtomicBool::new(false);
static WAKE: OnceLock<Box<dyn Fn() + Send + Sync>> = OnceLock::new();
/// How long an interrupted loop has to end.
const GRACE: Duration = Duration::from_secs(5);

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

/// Ends the process for Ctrl-C, SIGTERM or SIGHUP. A loop that has asked to hear of it gets time to end by itself.
fn interrupt() {
    let is_first = !INTERRUPTED.swap(true, Ordering::SeqCst);
    let Some(wake) = WAKE.get().filter(|_| is_first) else { die(format_args!("interrupted")) };
    wake();
    std::thread::spawn(|| {
        std::thread::sleep(GRACE);
        die(format_args!("interrupted"))
    });
}

/// Has the first interruption call `wake`, whose thread must then notice [`is_interrupted`] and end.
pub fn wake_on_interruption(wake: impl Fn() + Send + Sync + 'static) {
    WAKE.get_or_init(|| Box::new(wake));
}

pub fn is_interrupted() -> bool {
    INTERRUPTED.load(Ordering::SeqCst)
}

/// Runs `install`, which may take over SIGHUP. If that was being ignored, it is ignored again after.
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

/// Has [`die`] call `rescue`.
pub fn before_dying(rescue: fn()) {
    RESCUE.get_or_init(|| rescue);
}

/// Ends the process with a message, from a place that cannot return an error.
pub fn die(message: std::fmt::Arguments) -> ! {
    static DYING: AtomicBool = AtomicBool::new(false);
    if DYING.swap(true, Ordering::SeqCst) {
        // Another thread is at it, or this one has failed again on the way.
        std::thread::sleep(Duration::from_secs(2));
    } else {
        writeln!(std::io::stderr(), "error: {message}").ok();
        [&RESCUE, &TIDY].into_iter().filter_map(OnceLock::get).for_each(|call| call());
    }
    exit_at_once(1)
}

/// On a CPU, a kernel that leaves its memory takes the process with it. This has that reported.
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
    let status = match outcome.map_err(anyhow::Error::downcast) {
        Ok(()) => 0,
        Err(Ok(Exit(status))) => status,
        Err(Err(error)) => {
            log::error!("{error:#}");
            if error.is::<Usage>() { 2 } else { 1 }
        }
    };
    // Abandoned workers get a moment. A compiler cannot be cancelled, and could take seconds.
    let deadline = Instant::now() + Duration::from_millis(100);
    while crate::job::busy_workers() > 0 {
        if Instant::now() > deadline {
            TIDY.get().into_iter().for_each(|tidy| tidy());
            // The driver's exit handlers would pull its state from under the worker.
            exit_at_once(status);
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    ExitCode::from(status)
}

const WAYLAND: [&str; 2] = ["WAYLAND_DISPLAY", "WAYLAND_SOCKET"];

/// Whether the window is under Wayland, and X11 is there too.
pub fn could_run_under_x11() -> bool {
    let is_set = |name: &str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(unix) && is_set("DISPLAY") && WAYLAND.into_iter().any(is_set)
}

/// Becomes this program again, with the same arguments and without Wayland.
pub fn restart_under_x11() -> ! {
    #[cfg(unix)]
    if let Ok(program) = std::env::current_exe() {
        let mut command = std::process::Command::new(program);
        command.args(std::env::args_os().skip(1)).env_remove(WAYLAND[0]).env_remove(WAYLAND[1]);
        log::error!("cannot restart: {}", std::os::unix::process::CommandExt::exec(&mut command));
    }
    exit_at_once(1)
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
