//! `cardioid bench`. docs/performance.md describes the method.

mod chart;
mod deep;
mod kernels;
mod paths;
mod report;
mod statistics;
mod table;

use anyhow::Result;
use cardioid::files::Output;

use crate::cli::{BenchArgs, Suite, Usage};
use crate::machine::Devices;
use crate::process;
use report::{Report, System};

pub fn run(args: &BenchArgs) -> Result<()> {
    let suite = args.suite.unwrap_or(if args.locations.is_empty() { Suite::Paths } else { Suite::Deep });
    if suite != Suite::Deep && !args.locations.is_empty() {
        return Err(Usage("only --suite deep takes locations".into()).into());
    }
    let open = |path: &Option<std::path::PathBuf>| path.as_deref().map(Output::create).transpose();
    let (json, csv, svg) = (open(&args.json)?, open(&args.csv)?, open(&args.svg)?);
    let devices = Devices::select(&args.device)?;

    let mut system = System::host();
    let (rows, verdict) = match suite {
        Suite::Paths => paths::run(args, &devices, &mut system)?,
        Suite::Kernels => kernels::run(args, &devices, &mut system)?,
        Suite::Deep => deep::run(args, &devices, &mut system)?,
    };
    let report = Report { version: env!("CARGO_PKG_VERSION"), system, rows, verdict };
    process::print(&table::render(&report, suite))?;
    json.map(|file| anyhow::Ok(file.finish_with(&serde_json::to_vec_pretty(&report)?)?)).transpose()?;
    csv.map(|file| anyhow::Ok(file.finish_with(&report.csv()?)?)).transpose()?;
    svg.map(|file| file.finish_with(chart::render(&report, suite).as_bytes())).transpose()?;
    Ok(())
}
