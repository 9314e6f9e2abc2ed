//! `cardioid bench`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use cardioid::gl::Format;

use super::arguments::BenchArgs;
use super::labels::labels;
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
    for (path, name) in args.locations.iter().zip(labels(&args.locations, Path::file_name)) {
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
    if let Some(file) = json {
        file.finish_with(&serde_json::to_vec_pretty(&report)?)?;
    }
    if let Some(file) = csv {
        file.finish_with(&report.csv()?)?;
    }
    if let Some(file) = svg {
        file.finish_with(bench::chart::render(&report).as_bytes())?;
    }
    if let Some(file) = markdown {
        file.finish_with(bench::summary::render(&report, Style::Markdown).as_bytes())?;
    }
    Ok(())
}

/// `values` in the same order, without repeats.
fn distinct<T: Copy + PartialEq>(values: &[T]) -> Vec<T> {
    let mut kept = Vec::new();
    for &value in values {
        if !kept.contains(&value) {
            kept.push(value);
        }
    }
    kept
}
