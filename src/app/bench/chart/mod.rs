//! The results as a 16:9 SVG: a panel of bars for each scene and size.

use super::Suite;
use super::report::{Report, Row};
use crate::figures::figure;

const INK: &str = "#1b2333";
const FAINT: &str = "#5d6778";
const MOST_PANELS: usize = 6;

pub fn render(report: &Report, suite: Suite) -> String {
    // A slide has room for the main rows only; the table has them all.
    let (title, subject, wanted): (&str, &str, fn(&Row) -> bool) = match suite {
        Suite::Paths => {
            ("Frame time by path", "interop", |row| row.scene == "home" && !row.name.starts_with("interop-"))
        }
        Suite::Kernels => ("Kernel time, from one CPU core to the tuned kernel", "tuned", |row| {
            !row.name.ends_with(|c: char| c.is_ascii_digit()) && !row.name.ends_with("driver")
        }),
        Suite::Deep => ("Time to a deep picture", "total", |_| true),
    };
    let groups = report.groups().map(|group| group.iter().filter(|row| wanted(row)).collect::<Vec<&Row>>());
    let panels: Vec<Vec<&Row>> = groups.filter(|rows| !rows.is_empty()).take(MOST_PANELS).collect();

    let mut svg = String::from(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 1600 900\" font-family=\"Helvetica, Arial, sans-serif\">\n\
         <rect width=\"1600\" height=\"900\" fill=\"#fff\"/>\n",
    );
    svg += &text([60.0, 84.0], 46.0, INK, "font-weight=\"bold\"", title);
    svg += &text(
        [60.0, 128.0],
        25.0,
        FAINT,
        "",
        &format!("Median, shorter is better. Each panel has its own scale. {}", report.system.summary()),
    );
    let columns = panels.len().clamp(1, 2);
    let [width, height] = [1520.0 / columns as f64, 680.0 / panels.len().div_ceil(columns).max(1) as f64];
    for (index, rows) in panels.iter().enumerate() {
        let corner = [60.0 + width * (index % columns) as f64, 165.0 + height * (index / columns) as f64];
        svg += &panel(rows, corner, [width - 40.0, height], subject);
    }
    svg += &text([60.0, 868.0], (3000.0 / report.verdict.len() as f64).min(24.0), INK, "", &report.verdict);
    svg + "</svg>\n"
}

fn panel(rows: &[&Row], [left, top]: [f64; 2], [width, height]: [f64; 2], subject: &str) -> String {
    let pitch = ((height - 75.0) / rows.len() as f64).min(70.0);
    let size = (0.62 * pitch).min(25.0);
    let labels = 0.56 * size * rows.iter().map(|row| row.name.len()).max().unwrap_or(0) as f64;
    let longest = rows.iter().filter_map(|row| row.p50_ms).fold(1e-9, f64::max);
    let mut svg = text([left, top + 32.0], 28.0, INK, "font-weight=\"bold\"", &rows[0].heading());
    for (index, row) in rows.iter().enumerate() {
        let (x, y) = (left + labels + 14.0, top + 50.0 + pitch * index as f64);
        let baseline = y + 0.38 * pitch + 0.35 * size;
        svg += &text([x - 14.0, baseline], size, INK, "text-anchor=\"end\"", &row.name);
        let Some(time) = row.p50_ms else {
            svg += &text([x, baseline], size, FAINT, "font-style=\"italic\"", "unavailable");
            continue;
        };
        let length = (time / longest * (width - labels - 9.0 * size)).max(2.0);
        let colour = if row.name == subject { "#e8890c" } else { "#3f6fb0" };
        svg += &format!(
            "<rect x=\"{x:.1}\" y=\"{y:.1}\" width=\"{length:.1}\" height=\"{:.1}\" rx=\"3\" fill=\"{colour}\"/>\n",
            0.76 * pitch
        );
        let ratio = row.ratio.map_or(String::new(), |ratio| format!(" ({ratio:.1}×)"));
        svg += &text([x + length + 10.0, baseline], size, INK, "", &format!("{} ms{ratio}", figure(time)));
    }
    svg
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
