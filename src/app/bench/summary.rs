//! A report for people: the main table and the advice first, and then the rest.

use super::in_flight::InFlight;
use super::report::{Report, Row};
use super::table::{Style, Table, index_of};
use super::{Suite, glossary};
use crate::figures::{bytes_text, figure};
use crate::stages::STAGES;

/// The reasons that rows could not run, each with the number that tables give it.
#[derive(Default)]
pub struct Reasons(Vec<String>);

impl Reasons {
    /// A row's median, or the number of its reason.
    pub fn time(&mut self, row: &Row) -> String {
        let Some(reason) = &row.reason else { return row.p50_ms.map_or(String::new(), figure) };
        format!("({})", index_of(&mut self.0, reason) + 1)
    }

    pub fn render(&self, style: Style) -> String {
        style
            .lines(self.0.iter().zip(1..).map(|(reason, number)| format!("({number}) Unavailable: {reason}")))
    }
}

/// The machine and the run, a fact to a line.
pub fn facts(report: &Report) -> Vec<String> {
    let system = &report.system;
    let host = format!(
        "Host: {}, {} threads, {}",
        system.cpu.as_deref().unwrap_or("an unknown CPU"),
        system.threads,
        system.os
    );
    let date = report.date.as_ref().map_or(String::new(), |date| format!(" on {date}"));
    let quick = if report.quick == Some(true) { ", quick, so its figures are rough" } else { "" };
    let opengl = system.opengl.iter().map(|opengl| format!("OpenGL: {opengl}"));
    [format!("OpenCL: {}", system.summary())]
        .into_iter()
        .chain(opengl)
        .chain([host, format!("Run: Cardioid {}{date}{quick}", report.version)])
        .collect()
}

pub fn render(report: &Report, style: Style) -> String {
    let mut reasons = Reasons::default();
    let mut text =
        style.heading(1, &format!("{}: {}", glossary::title(report.suite()), report.system.summary()));
    text += &style.lines(glossary::method(report));
    if report.suite() == Suite::Paths {
        text += &paths(report, style, &mut reasons);
    } else {
        text += &advice(report, style);
        for series in report.series() {
            text += &details(series, &mut reasons).render(style);
        }
    }
    text += &reasons.render(style);
    let meanings = glossary::meanings(report);
    if !meanings.is_empty() {
        text += &(style.heading(2, "What the names mean") + &style.lines(meanings));
    }
    text += &(style.heading(2, "The machine") + &style.lines(facts(report)));
    text.trim_end().to_owned() + "\n"
}

fn advice(report: &Report, style: Style) -> String {
    style.lines(report.advice.as_ref().unwrap_or(&report.verdict).lines())
}

/// If `interop` cannot run, `interop-paired` cannot either, for the same reason. Tables leave such rows out.
fn repeats_a_refusal(row: &Row, series: &[Row]) -> bool {
    let Some((path, way)) = InFlight::named(&row.name).filter(|_| row.reason.is_some()) else { return false };
    way.frames > 1 && series.iter().any(|other| other.name == path.name() && other.reason == row.reason)
}

/// The p95 and the p99 of each path, at each size that had enough runs for them.
fn percentiles(series: &[Row]) -> Table {
    let mut table = Table::new(format!("p95 / p99 ms: {}", series[0].series_name()));
    for row in series.iter().filter(|row| row.is_path()) {
        if let Some(p95) = row.p95_ms {
            table.set(
                &row.name,
                &row.size(),
                format!("{} / {}", figure(p95), row.p99_ms.map_or("-".into(), figure)),
            );
        }
    }
    table
}

/// The median of each `wanted` row, with a column for each size.
fn medians(series: &[Row], wanted: impl Fn(&Row) -> bool, reasons: &mut Reasons) -> Table {
    let mut table = Table::new(format!("Median ms: {}", series[0].series_name()));
    for row in series.iter().filter(|row| wanted(row)) {
        table.set(&row.name, &row.size(), reasons.time(row));
    }
    table
}

fn fits(report: &Report) -> Table {
    let has_many_formats = report.main_series().len() > 1;
    let mut table = Table::new("Fitted cost");
    for fit in &report.fits {
        let name = if has_many_formats { format!("{}, {}", fit.name, fit.format) } else { fit.name.clone() };
        table.set(&name, "fixed ms", format!("{:.3}", fit.fixed_ms));
        table.set(&name, "ms a megabyte", format!("{:.4}", fit.ms_per_megabyte));
        if let Some((size, error)) = fit.held_out.as_ref().zip(fit.held_out_error) {
            table.set(&name, &format!("error at {size}, held out"), format!("{:+.1}%", 100.0 * error));
        }
    }
    table
}

/// The body of the paths suite's report.
fn paths(report: &Report, style: Style, reasons: &mut Reasons) -> String {
    let main = report.main_series();
    let mut text = String::new();
    for series in &main {
        text += &medians(series, Row::is_path, reasons).render(style);
    }
    text += &(style.heading(2, "Advice") + &advice(report, style) + &style.heading(2, "Details"));
    for series in &main {
        text += &percentiles(series).render(style);
    }
    text += &fits(report).render(style);
    for series in report.series() {
        let is_main = series[0].scene == report.rows[0].scene;
        let is_in_main_table = |row: &Row| is_main && row.is_path();
        let wanted = |row: &Row| !is_in_main_table(row) && !repeats_a_refusal(row, series);
        text += &medians(series, wanted, reasons).render(style);
    }
    for group in main.iter().filter_map(|series| typical_size(series)) {
        text += &stages(group).render(style);
    }
    text
}

/// The rows of `series` at the size nearest to 4K at which something ran.
pub fn typical_size(series: &[Row]) -> Option<&[Row]> {
    let distance = |group: &[Row]| (group[0].pixels() / (3840.0 * 2160.0)).ln().abs();
    let groups =
        series.chunk_by(|a, b| a.size() == b.size()).filter(|group| group.iter().any(|row| row.runs > 0));
    groups.min_by(|a, b| distance(a).total_cmp(&distance(b)))
}

fn stages(group: &[Row]) -> Table {
    let mut table = Table::new(format!("Stages, ms: {}", group[0].heading()));
    let ran = || group.iter().filter(|row| row.is_path() && row.runs > 0);
    for stage in STAGES.into_iter().filter(|&stage| ran().any(|row| row.stages_ms.contains_key(stage))) {
        for row in ran() {
            let cell = row.stages_ms.get(stage).map_or(String::new(), |time| format!("{time:.2}"));
            table.set(&row.name, stage, cell);
        }
    }
    for row in ran() {
        table.set(&row.name, "via host", row.host_bytes.map_or(String::new(), bytes_text));
        table.set(&row.name, "CPU", row.host_cpu_ms.map_or(String::new(), figure));
    }
    table
}

/// Every figure that the runs support, for the suites other than paths.
fn details(series: &[Row], reasons: &mut Reasons) -> Table {
    let mut table = Table::new(series[0].heading());
    let mut optional = Vec::new();
    for row in series.iter().filter(|row| !repeats_a_refusal(row, series)) {
        let name = if row.size() == series[0].size() {
            row.name.clone()
        } else {
            format!("{} at {}", row.name, row.size())
        };
        table.set(&name, "p50 ms", reasons.time(row));
        let interval = row
            .ratio_low
            .zip(row.ratio_high)
            .map_or(String::new(), |(low, high)| format!(" ({}-{})", figure(low), figure(high)));
        let share =
            row.iterations_per_second.zip(row.ceiling_per_second).map(|(rate, most)| 100.0 * rate / most);
        let cells = [
            ("p95".into(), row.p95_ms.map(figure)),
            ("p99".into(), row.p99_ms.map(figure)),
            (
                format!("x {} (95%)", row.relative_to.as_deref().unwrap_or("")),
                row.ratio.map(|ratio| figure(ratio) + &interval),
            ),
            ("frames/s".into(), row.frames_per_second.map(figure)),
            ("missed".into(), row.missed_frames.map(|count| count.to_string())),
            ("iterations/s".into(), row.iterations_per_second.map(|rate| format!("{rate:.2e}"))),
            ("of ceiling".into(), share.map(|share| format!("{share:.0}%"))),
            ("PSNR dB".into(), row.psnr_db.map(|ratio| format!("{ratio:.1}"))),
            ("still, 1 sample".into(), row.still_psnr_db.map(|ratio| format!("{ratio:.1}"))),
            ("sharpness".into(), row.sharpness.map(|ratio| format!("{ratio:.2}"))),
        ];
        for (place, (column, cell)) in cells.into_iter().enumerate() {
            if let Some(cell) = cell {
                optional.push((place, name.clone(), column, cell));
            }
        }
    }
    // A table orders its columns by their first use, so the cells are set one column at a time.
    optional.sort_by_key(|(place, ..)| *place);
    for (_, name, column, cell) in optional {
        table.set(&name, &column, cell);
    }
    table
}
