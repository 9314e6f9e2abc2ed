//! The results as an SVG, 1600 wide and made of panels two abreast.

mod bars;
mod lines;
mod stages;

use super::report::{Report, Row};
use super::summary::typical_size;
use super::{Suite, glossary};

const INK: &str = "#1b2333";
const FAINT: &str = "#5d6778";
const RULE: &str = "#dde1e8";

/// Given a width and a height, returns a panel's SVG with its top left corner at the origin.
type Panel<'a> = Box<dyn Fn([f64; 2]) -> String + 'a>;

pub fn render(report: &Report) -> String {
    let mut panels: Vec<Panel> = Vec::new();
    if report.suite() == Suite::Paths {
        for series in report.main_series() {
            panels.push(Box::new(move |size| lines::panel(&series[0].series_name(), series, series, size)));
            if let Some(group) = typical_size(series) {
                panels.push(Box::new(move |size| stages::panel(group, size)));
            }
        }
    } else {
        panels = bar_panels(report, "");
    }
    let title = glossary::title(report.suite());
    let date = report.date.as_ref().map_or(String::new(), |date| format!(", {date}"));
    let quick = if report.quick == Some(true) { ", a quick run" } else { "" };
    page(title, &format!("Medians. {}{date}{quick}", report.system.summary()), &panels, &report.verdict)
}

/// A panel for each of the named `runs`. Those of the paths suite are all on one scale.
pub fn compare(runs: &[(String, Report)]) -> String {
    let is_paths = |report: &Report| report.suite() == Suite::Paths;
    let all: Vec<Row> = runs
        .iter()
        .filter(|(_, report)| is_paths(report))
        .flat_map(|(_, report)| report.main_series().concat())
        .collect();
    let mut panels: Vec<Panel> = Vec::new();
    for (label, report) in runs {
        if !is_paths(report) {
            panels.extend(bar_panels(report, &format!("{label}: ")));
            continue;
        }
        for series in report.main_series() {
            let (title, all) = (format!("{label}: {}", series[0].series_name()), &all);
            panels.push(Box::new(move |size| lines::panel(&title, series, all, size)));
        }
    }
    let machines: Vec<String> =
        runs.iter().map(|(label, report)| format!("{label}: {}", report.system.summary())).collect();
    page(
        "Runs side by side",
        "Medians, with 95% intervals where a run has them",
        &panels,
        &machines.join(". "),
    )
}

fn bar_panels<'a>(report: &'a Report, prefix: &str) -> Vec<Panel<'a>> {
    // Rows such as `plain-8x8`, `tuned-driver` and `tuned-f64` are only in the table.
    let is_variation =
        |row: &Row| row.name.ends_with(|c: char| c.is_ascii_digit()) || row.name.ends_with("driver");
    let wanted = |row: &&Row| match row.suite {
        Suite::Kernels => !is_variation(row),
        Suite::Latency => row.runs > 0,
        _ => true,
    };
    let groups = report
        .groups()
        .map(|group| group.iter().filter(wanted).collect::<Vec<&Row>>())
        .filter(|rows| !rows.is_empty());
    let panel = |rows: Vec<&'a Row>| -> Panel<'a> {
        let title = format!("{prefix}{}", rows[0].heading());
        Box::new(move |size| bars::panel(&title, &rows, size))
    };
    groups.map(panel).collect()
}

fn page(title: &str, subtitle: &str, panels: &[Panel], footer: &str) -> String {
    let (columns, rows) = (panels.len().clamp(1, 2), panels.len().div_ceil(2).max(1));
    let (width, height) = (1520.0 / columns as f64, if rows == 1 { 680.0 } else { 460.0 });
    let bottom = 220.0 + height * rows as f64;
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 1600 {bottom}\" font-family=\"Helvetica, Arial, sans-serif\">\n\
         <rect width=\"1600\" height=\"{bottom}\" fill=\"#fff\"/>\n"
    );
    // The font size at which a line fits across the page.
    let fitting = |text: &str| (2900.0 / text.chars().count() as f64).min(24.0);
    svg += &text([60.0, 84.0], 46.0, INK, "font-weight=\"bold\"", title);
    svg += &text([60.0, 128.0], fitting(subtitle), FAINT, "", subtitle);
    for (index, panel) in panels.iter().enumerate() {
        let [x, y] = [60.0 + width * (index % columns) as f64, 160.0 + height * (index / columns) as f64];
        svg +=
            &format!("<g transform=\"translate({x} {y})\">\n{}</g>\n", panel([width - 40.0, height - 10.0]));
    }
    svg + &text([60.0, bottom - 28.0], fitting(footer), INK, "", footer) + "</svg>\n"
}

fn heading(title: &str) -> String {
    text([0.0, 32.0], (1250.0 / title.chars().count() as f64).min(28.0), INK, "font-weight=\"bold\"", title)
}

fn rectangle([x, y]: [f64; 2], [width, height]: [f64; 2], colour: &str) -> String {
    format!(
        "<rect x=\"{x:.1}\" y=\"{y:.1}\" width=\"{width:.1}\" height=\"{height:.1}\" fill=\"{colour}\"/>\n"
    )
}

fn text([x, y]: [f64; 2], size: f64, colour: &str, style: &str, content: &str) -> String {
    let escaped = content
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace(char::is_control, " ");
    format!(
        "<text x=\"{x:.1}\" y=\"{y:.1}\" font-size=\"{size:.1}\" fill=\"{colour}\" {style}>{escaped}</text>\n"
    )
}
