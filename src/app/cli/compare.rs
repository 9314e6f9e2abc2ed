//! `cardioid compare`.

use std::path::PathBuf;

use anyhow::Result;

use super::arguments::CompareArgs;
use crate::bench::{Report, Style, chart, compare, summary};
use crate::files::Output;
use crate::process;

pub fn run(args: &CompareArgs) -> Result<()> {
    let open = |path: &Option<PathBuf>| path.as_deref().map(Output::create).transpose();
    let (markdown, svg) = (open(&args.markdown)?, open(&args.svg)?);
    let stem = |path: &PathBuf| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let mut runs: Vec<(String, Report)> = Vec::new();
    for (path, number) in args.files.iter().zip(1..) {
        let is_unique = args.files.iter().filter(|other| stem(other) == stem(path)).count() == 1;
        runs.push((
            if is_unique { stem(path) } else { format!("{} ({number})", stem(path)) },
            Report::open(path)?,
        ));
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
