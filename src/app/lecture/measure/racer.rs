//! The window's race runs in a child process. A frame at 8K can take a second, and the keys must not wait for it.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use cardioid::cl;

use super::{Race, index_of};
use crate::engine::{Compiler, Devices};
use crate::job::{Job, Mode};
use crate::lecture::facts::{Facts, Heat, Lap};

/// Each report makes the window draw, which disturbs the race, so they are this far apart.
const REPORT_INTERVAL: Duration = Duration::from_millis(400);

type Reports = Lines<BufReader<ChildStdout>>;

/// A child that races until this is dropped.
pub struct Racer {
    child: Child,
    next_report: Option<Job<(Vec<Lap>, Reports)>>,
}

/// Starts a worker that reads the child's next report, and then hands `reports` back.
fn await_report(mode: &Mode, mut reports: Reports) -> Job<(Vec<Lap>, Reports)> {
    Job::start(mode, move |_| {
        // A driver may print lines of its own.
        let laps = reports.by_ref().map_while(Result::ok).find_map(|line| serde_json::from_str(&line).ok());
        Ok((laps.context("the race has ended early, perhaps for want of memory at this size")?, reports))
    })
}

impl Racer {
    pub fn start(device: &cl::Device, heat: Heat, mode: &Mode) -> Result<Self> {
        let mut child = Command::new(std::env::current_exe()?)
            .args(["lecture-race", &serde_json::to_string(&heat)?, &index_of(device)?.to_string()])
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let reports = child.stdout.take().map(|output| BufReader::new(output).lines());
        Ok(Self { child, next_report: reports.map(|reports| await_report(mode, reports)) })
    }

    /// Puts the latest medians into `facts`, if any have come.
    pub fn collect(&mut self, facts: &mut Facts, mode: &Mode) -> Result<()> {
        if let Some((laps, reports)) = Job::take(&mut self.next_report).transpose()? {
            for lap in laps {
                facts.note_lap(lap);
            }
            self.next_report = Some(await_report(mode, reports));
        }
        Ok(())
    }
}

impl Drop for Racer {
    fn drop(&mut self) {
        if let Err(error) = self.child.kill().and_then(|()| self.child.wait()) {
            log::debug!("cannot end the race: {error}");
        }
    }
}

/// The child: races at `heat`, which is JSON, until nobody reads its reports.
pub fn race_and_report(heat: &str, device: usize) -> Result<()> {
    crate::process::end_with_parent();
    let link = Devices::select(Some(&device.to_string()), true)?.link_without_window()?;
    let compiler = Compiler::new(link.queue(), Mode::unwatched());
    let mut race = Race::new(&link, &compiler, serde_json::from_str(heat)?)?;
    let mut facts = Facts::default();
    loop {
        let start = Instant::now();
        while start.elapsed() < REPORT_INTERVAL {
            ensure!(race.runners() > 0, "no path can run");
            race.lap(&mut facts);
        }
        writeln!(std::io::stdout(), "{}", serde_json::to_string(&facts.race)?)?;
    }
}
