//! `cardioid compare`.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::arguments::CompareArgs;
use super::labels::labels;
use crate::bench::{Report, Style, chart, compare, summary};
use crate::files::Output;
use crate::process;

pub fn run(args: &CompareArgs) -> Result<()> {
    let open = |path: &Option<PathBuf>| path.as_deref().map(Output::create).transpose();
    let (markdown, svg) = (open(&args.markdown)?, open(&args.svg)?);
    let mut runs: Vec<(String, Report)> = Vec::new();
    for (path, label) in args.files.iter().zip(labels(&args.files, Path::file_stem)) {
        runs.push((label, Report::open(path)?));
    }
    let text = |style: Style| match &runs[..] {
        [(_, report)] => summary::render(report, style),
        _ => compare::render(&runs, style),
    };
    process::print(&text(Style::Terminal))?;
    if let Some(file) = markdown {
        file.finish_with(text(Style::Markdown).as_bytes())?;
    }
    if let Some(file) = svg {
        let chart = if let [(_, report)] = &runs[..] { chart::render(report) } else { chart::compare(&runs) };
        file.finish_with(chart.as_bytes())?;
    }
    Ok(())
}
