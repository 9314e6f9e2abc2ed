//! `cardioid check`: running somebody's program under the layer in `layer/`, which reports its mistakes.
//!
//! The layer appends a line of JSON to a file for each thing that it sees. This process reads those as they
//! come, so a program that crashes or is interrupted still gets its report.

mod report;

use std::ffi::OsString;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use cardioid::interop::{Path, Trial};

use crate::engine::cache::with_cache;
use crate::engine::{INSTALL, usable};
use crate::process;
pub use report::Report;

const LAYER: &str = "libcardioid_layer.so";

/// How long an interrupted program has to end by itself.
const GRACE: Duration = Duration::from_secs(2);

/// Finds the layer's file: where `CARDIOID_LAYER` says, or else beside this program, or in `../lib/cardioid`.
fn find_layer() -> Result<PathBuf> {
    let program = std::env::current_exe()?;
    let places = match std::env::var_os("CARDIOID_LAYER") {
        Some(named) => vec![PathBuf::from(named)],
        None => vec![program.with_file_name(LAYER), program.with_file_name("../lib/cardioid").join(LAYER)],
    };
    let Some(layer) = places.iter().find_map(|place| place.canonicalize().ok()) else {
        let places: Vec<String> = places.iter().map(|place| place.display().to_string()).collect();
        bail!(
            "the layer is not at {}. In Cardioid's source, `cargo build --release` makes target/release/{LAYER}: \
             copy that there, or name it in CARDIOID_LAYER",
            places.join(" or ")
        );
    };
    ensure!(
        !layer.to_string_lossy().contains(':'),
        "OpenCL cannot load {}, because its path has a colon",
        layer.display()
    );
    Ok(layer)
}

/// Chooses the layer's mode, and tells the user whether sharing will be watched or imitated.
fn choose_mode(must_imitate: bool) -> Result<&'static str> {
    const COPYING: &str = "Sharing is imitated by copying, so times say nothing about real sharing.";
    let devices =
        usable().map_err(|error| anyhow!("there is no OpenCL to run the program on: {error}. {INSTALL}"))?;
    let trial = with_cache(Trial::default());
    if must_imitate {
        process::remark(&format!("check: {COPYING}"));
    } else if let Some(device) = devices.iter().find(|device| trial.run(device, Path::Interop).is_ok()) {
        process::remark(&format!(
            "check: {} can share, so the program's calls are only watched.",
            device.name()
        ));
        return Ok("watch");
    } else {
        process::remark(&format!("check: No driver here can share. {COPYING}"));
    }
    Ok(if devices.iter().all(|device| device.info().is_cpu) { "imitate-gpu" } else { "imitate" })
}

/// Runs `program` to its end, and prints each mistake as it is made.
pub fn run(program: &OsString, arguments: &[OsString], must_imitate: bool) -> Result<(Report, ExitStatus)> {
    ensure!(
        cfg!(target_os = "linux"),
        "`check` runs only on Linux. macOS has no OpenCL layers, and this one is not written for Windows"
    );
    let mut layers: Vec<PathBuf> =
        std::env::var_os("OPENCL_LAYERS").iter().flat_map(std::env::split_paths).collect();
    // The last layer of the list is the nearest to the program.
    layers.push(find_layer()?);
    let mode = choose_mode(must_imitate)?;
    let lines = tempfile::NamedTempFile::new().context("cannot make a file for the layer's report")?;

    process::wake_on_interruption(|| ());
    let mut child = Command::new(program)
        .args(arguments)
        .env("OPENCL_LAYERS", std::env::join_paths(layers)?)
        .env("CARDIOID_CHECK_MODE", mode)
        .env("CARDIOID_CHECK_REPORT", lines.path())
        .spawn()
        .with_context(|| format!("cannot start {}", program.display()))?;
    let mut report = Report::new(mode != "watch");
    let followed = follow(&mut child, lines.as_file(), &mut report);
    if followed.is_err() {
        child.kill()?;
        child.wait()?;
    }
    Ok((report, followed?))
}

/// Adds the layer's `lines` to `report` as they come, until `child` ends.
fn follow(child: &mut Child, lines: &File, report: &mut Report) -> Result<ExitStatus> {
    let mut reader = BufReader::new(lines);
    let mut line = String::new();
    let mut interrupted: Option<Instant> = None;
    loop {
        let ended = child.try_wait()?;
        // A line that is only half written stays in `line` until the next turn.
        while reader.read_line(&mut line)? > 0 && line.ends_with('\n') {
            if let Some(text) = report.add(&line)? {
                process::remark(&text);
            }
            line.clear();
        }
        if let Some(status) = ended {
            report.conclude(status);
            return Ok(status);
        }
        if process::is_interrupted() {
            let since = interrupted.get_or_insert_with(Instant::now);
            if since.elapsed() > GRACE {
                child.kill()?;
            }
        }
        std::thread::sleep(Duration::from_millis(20));
    }
}
