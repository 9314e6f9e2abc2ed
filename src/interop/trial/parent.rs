//! Starting a trial's child process, and listening to it.

use std::io::{BufRead, BufReader};
use std::process::{Child, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use super::child::{FAILED, PASSED, PREFIX, Step, Task, VARIABLE};
use crate::{Error, Result};

/// What the driver is said to have done when time ran out.
pub(super) const HUNG: &str = "hung";
const NOT_SERVED: &str =
    "the child process never reached its test: call `cardioid::interop::serve_trial()` first in `main`";

/// Runs `task` in a child process. Returns what went wrong with the drivers, or `None` if they passed.
/// An error means that the trial itself could not be made.
pub(super) fn run(task: Task, under_x11: bool) -> Result<Option<String>> {
    // This process is itself a child, and has run past its test. Its children would do the same without end.
    if std::env::var_os(VARIABLE).is_some() {
        return Err(Error::Sharing(NOT_SERVED.into()));
    }
    let cannot_start =
        |error: std::io::Error| Error::Sharing(format!("cannot start a child process to try it: {error}"));
    let mut command = Command::new(std::env::current_exe().map_err(cannot_start)?);
    command.args(std::env::args_os().skip(1)).env(VARIABLE, task.to_string());
    if under_x11 {
        command.env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
    }
    let mut child = command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .map_err(cannot_start)?;

    let (sender, messages) = mpsc::channel();
    if let Some(output) = child.stdout.take() {
        std::thread::spawn(move || forward_messages(output, &sender));
    }
    let verdict = listen(&mut child, &messages);
    // A process stuck in a driver can outlast even this, so it is reaped on another thread.
    child.kill().ok();
    std::thread::spawn(move || child.wait());
    verdict
}

/// Sends on each of the child's messages. Drivers print too, so only the lines with the prefix count.
fn forward_messages(output: ChildStdout, sender: &Sender<String>) {
    for line in BufReader::new(output).split(b'\n').map_while(|line| line.ok()) {
        if let Some(message) = String::from_utf8_lossy(&line).strip_prefix(PREFIX)
            && sender.send(message.to_owned()).is_err()
        {
            return;
        }
    }
}

/// Follows the child's steps until it gives a verdict, crashes or runs out of time. Returns as [`run`] does.
fn listen(child: &mut Child, messages: &Receiver<String>) -> Result<Option<String>> {
    let mut step = None;
    let ending = loop {
        let limit = step.map_or(Step::Starting.limit(), Step::limit);
        let deadline = Instant::now() + limit;
        let hung = || format!("{HUNG} (no answer in {} s)", limit.as_secs());
        match messages.recv_timeout(limit).as_deref().map(str::trim_end) {
            Ok(PASSED) => return Ok(None),
            Ok(message) => match message.strip_prefix(FAILED) {
                Some(reason) => return Ok(Some(reason.to_owned())),
                None => step = Step::ALL.into_iter().find(|step| step.name() == message).or(step),
            },
            Err(RecvTimeoutError::Timeout) => break hung(),
            Err(RecvTimeoutError::Disconnected) => match wait_until(child, deadline) {
                Some(status) => break format!("crashed ({status})"),
                None => break hung(),
            },
        }
    };
    match step {
        Some(step) => Ok(Some(format!("the driver {ending} while {}", step.name()))),
        None => Err(Error::Sharing(NOT_SERVED.into())),
    }
}

/// The child's exit status, if it ends before `deadline`.
fn wait_until(child: &mut Child, deadline: Instant) -> Option<ExitStatus> {
    while Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(5));
        if let Ok(Some(status)) = child.try_wait() {
            return Some(status);
        }
    }
    None
}
