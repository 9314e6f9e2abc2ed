//! `cardioid bench`.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::arguments::BenchArgs;
use super::picture::open_location;
use crate::bench::{self, Plan, Suite};
use crate::files::Output;
use crate::fractal::Place;
use crate::process::{self, Usage};

pub fn run(args: &BenchArgs) -> Result<()> {
    let suite = args.suite.unwrap_or(if args.locations.is_empty() { Suite::Paths } else { Suite::Deep });
    if suite != Suite::Deep && !args.locations.is_empty() {
        bail!(Usage("only --suite deep takes locations".into()));
    }
    let open = |path: &Option<PathBuf>| path.as_deref().map(Output::create).transpose();
    let (json, csv, svg) = (open(&args.json)?, open(&args.csv)?, open(&args.svg)?);
    let place = |path: &PathBuf| -> Result<Place> {
        Ok(Place {
            name: path.file_name().unwrap_or_default().to_string_lossy().into(),
            scene: open_location(path)?.scene,
        })
    };
    let places = args.locations.iter().map(place).collect::<Result<Vec<Place>>>()?;

    let report = bench::run(&Plan {
        suite,
        sizes: args.size.clone(),
        quick: args.quick,
        places,
        devices: args.device.select()?,
    })?;
    process::print(&bench::table::render(&report, suite))?;
    json.map(|file| file.finish_with(&serde_json::to_vec_pretty(&report)?)).transpose()?;
    csv.map(|file| file.finish_with(&report.csv()?)).transpose()?;
    svg.map(|file| file.finish_with(bench::chart::render(&report, suite).as_bytes())).transpose()?;
    Ok(())
}
