//! Starting a trial's child process, and listening to it.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::child::{FAILED, PASSED, PREFIX, Step, Task, VARIABLE};
use crate::{Error, Result};

/// What the driver is said to have done when time ran out.
pub(super) const HUNG: &str = "hung";
const NOT_SERVED: &str =
    "the child process never reached its test: call `cardioid::interop::serve_trial()` first in `main`";

/// Returns what went wrong with the drivers, if anything did. An error is no verdict on them.
pub(super) fn run(task: Task, under_x11: bool) -> Result<Option<String>> {
    // A child that has come this far missed its test, and so would each child of its own.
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
    let output = child.stdout.take();
    std::thread::spawn(move || {
        let lines = output
            .into_iter()
            .flat_map(|output| BufReader::new(output).split(b'\n'))
            .map_while(|line| line.ok());
        // Drivers print too, so only the lines with the prefix count.
        let mut ours =
            lines.filter_map(|line| String::from_utf8_lossy(&line).strip_prefix(PREFIX).map(str::to_owned));
        ours.try_for_each(|message| sender.send(message))
    });
    let verdict = listen(&mut child, &messages);
    // A process stuck in a driver can outlast even this, so it is reaped on another thread.
    child.kill().ok();
    std::thread::spawn(move || child.wait());
    verdict
}

fn listen(child: &mut Child, messages: &Receiver<String>) -> Result<Option<String>> {
    let mut step = None;
    let ending = loop {
        let limit = step.map_or(Step::Starting.limit(), Step::limit);
        let deadline = Instant::now() + limit;
        match messages.recv_timeout(limit).as_deref().map(str::trim_end) {
            Ok(PASSED) => return Ok(None),
            Ok(message) => match message.strip_prefix(FAILED) {
                Some(reason) => return Ok(Some(reason.to_owned())),
                None => step = Step::ALL.into_iter().find(|step| step.name() == message).or(step),
            },
            Err(&error) => {
                let mut status = None;
                while error == RecvTimeoutError::Disconnected && status.is_none() && Instant::now() < deadline
                {
                    std::thread::sleep(Duration::from_millis(5));
                    status = child.try_wait().ok().flatten();
                }
                let hung = || format!("{HUNG} (no answer in {} s)", limit.as_secs());
                break status.map_or_else(hung, |status| format!("crashed ({status})"));
            }
        }
    };
    match step {
        Some(step) => Ok(Some(format!("the driver {ending} while {}", step.name()))),
        None => Err(Error::Sharing(NOT_SERVED.into())),
    }
}
