//! `cardioid bench`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use cardioid::gl::Format;

use super::arguments::BenchArgs;
use super::picture::open_location;
use crate::bench::{self, Plan, Style, Suite, Workload};
use crate::files::Output;
use crate::fractal::Place;
use crate::process::{self, Usage};

pub fn run(args: &BenchArgs) -> Result<()> {
    let suite = args.suite.unwrap_or(if args.locations.is_empty() { Suite::Paths } else { Suite::Deep });
    if !matches!(suite, Suite::Deep | Suite::Flight) && !args.locations.is_empty() {
        bail!(Usage("only --suite deep and --suite flight take locations".into()));
    }
    let workload = args.kernel.flags(None).map(Workload::Kernel).or(args.kernel_ms.map(Workload::Busy));
    if suite != Suite::Paths && !args.format.is_empty() {
        bail!(Usage("only --suite paths takes --format".into()));
    }
    if !matches!(suite, Suite::Paths | Suite::Latency) && workload.is_some() {
        bail!(Usage("only --suite paths and --suite latency take --kernel and --kernel-ms".into()));
    }
    if suite != Suite::Latency && !args.refresh.is_empty() {
        bail!(Usage("only --suite latency takes --refresh".into()));
    }
    let open = |path: &Option<PathBuf>| path.as_deref().map(Output::create).transpose();
    let (json, csv, svg, markdown) =
        (open(&args.json)?, open(&args.csv)?, open(&args.svg)?, open(&args.markdown)?);
    let mut places = Vec::new();
    for (path, number) in args.locations.iter().zip(1..) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_unique =
            args.locations.iter().filter(|other| other.file_name() == path.file_name()).count() == 1;
        let name = if is_unique { name.into() } else { format!("{name} ({number})") };
        places.push(Place { name, scene: open_location(path)?.scene });
    }

    let report = bench::run(&Plan {
        records: json.is_some() && workload.is_none(),
        suite,
        sizes: distinct(&args.size),
        formats: if args.format.is_empty() { vec![Format::Rgba8] } else { distinct(&args.format) },
        workload: workload.unwrap_or(Workload::Home),
        refresh: distinct(&args.refresh),
        quick: args.quick,
        places,
        devices: args.device.select()?,
    })?;
    process::print(&bench::summary::render(&report, Style::Terminal))?;
    json.map(|file| file.finish_with(&serde_json::to_vec_pretty(&report)?)).transpose()?;
    csv.map(|file| file.finish_with(&report.csv()?)).transpose()?;
    svg.map(|file| file.finish_with(bench::chart::render(&report).as_bytes())).transpose()?;
    markdown
        .map(|file| file.finish_with(bench::summary::render(&report, Style::Markdown).as_bytes()))
        .transpose()?;
    Ok(())
}

/// `values` in their order, without repeats.
fn distinct<T: Copy + PartialEq>(values: &[T]) -> Vec<T> {
    values
        .iter()
        .enumerate()
        .filter(|(index, value)| !values[..*index].contains(value))
        .map(|(_, value)| *value)
        .collect()
}
