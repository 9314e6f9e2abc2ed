//! A panel of frame time against size, with a line for each path.

use super::{FAINT, RULE, heading, rectangle, text};
use crate::bench::report::Row;
use crate::engine::Route;
use crate::names::Named;

/// In the order of [`Route::all`]. They stay apart for colour-blind readers.
const COLOURS: [&str; 7] = ["#e08a00", "#009e73", "#56b4e9", "#8a6fd1", "#d1495b", "#0060b0", "#7a7a7a"];

/// The paths that ran, each with its median.
fn ran(rows: &[Row]) -> impl Iterator<Item = (&Row, f64)> {
    rows.iter()
        .filter(|row| row.is_path())
        .filter_map(|row| Some((row, row.p50_ms.filter(|&time| time > 0.0)?)))
}

/// Draws the paths of `series` on logarithmic axes, which are long enough for every row of `scale`.
pub fn panel(title: &str, series: &[Row], scale: &[Row], [width, height]: [f64; 2]) -> String {
    let mut svg = heading(title);
    if ran(series).next().is_none() {
        return svg + &text([0.0, 80.0], 22.0, FAINT, "", "No path could run.");
    }
    let range = |values: &mut dyn Iterator<Item = f64>| {
        values.fold([f64::MAX, f64::MIN], |[low, high], value| [low.min(value), high.max(value)])
    };
    let [least, most] = range(&mut ran(scale).map(|(row, _)| row.pixels()));
    let [fastest, slowest] = range(&mut ran(scale).map(|(_, time)| time));
    let [left, right, top, bottom] = [80.0, width - 150.0, 60.0, height - 50.0];
    let x = |pixels: f64| left + (right - left) * (pixels / least * 1.15).ln() / (most / least * 1.3).ln();
    let y = |time: f64| {
        (bottom - (bottom - top) * (time / fastest * 1.25).ln() / (slowest / fastest * 1.6).ln())
            .clamp(top, bottom)
    };

    let ticks = (-4..7).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10_f64.powi(power)));
    for time in ticks.filter(|&time| y(time) > top && y(time) < bottom) {
        svg += &rectangle([left, y(time)], [right - left, 1.0], RULE);
        svg += &text(
            [left - 8.0, y(time) + 6.0],
            18.0,
            FAINT,
            "text-anchor=\"end\"",
            &format!("{} ms", time as f32),
        );
    }
    let sizes = series.chunk_by(|a, b| a.size() == b.size()).filter(|group| ran(group).next().is_some());
    for (index, group) in sizes.enumerate() {
        let at = x(group[0].pixels());
        svg += &rectangle([at, top], [1.0, bottom - top], RULE);
        svg += &text(
            [at, bottom + 22.0 + 19.0 * (index % 2) as f64],
            17.0,
            FAINT,
            "text-anchor=\"middle\"",
            &group[0].size(),
        );
    }

    let mut labels: Vec<(f64, &str, &str)> = Vec::new();
    for (route, colour) in Route::all().zip(COLOURS) {
        let mut points: Vec<(&Row, f64)> = ran(series).filter(|(row, _)| row.name == route.name()).collect();
        points.sort_by(|a, b| a.0.pixels().total_cmp(&b.0.pixels()));
        let places: Vec<String> =
            points.iter().map(|(row, time)| format!("{:.1},{:.1}", x(row.pixels()), y(*time))).collect();
        svg += &format!(
            "<polyline points=\"{}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"3\"/>\n",
            places.join(" ")
        );
        // Each point gets an error bar for its median's interval.
        for (row, time) in &points {
            let at = x(row.pixels());
            let [low, high] = [row.p50_low_ms, row.p50_high_ms].map(|end| y(end.unwrap_or(*time)));
            svg += &rectangle([at - 1.0, high], [2.0, low - high], colour);
            svg.extend([low, high].map(|end| rectangle([at - 7.0, end - 1.0], [14.0, 2.0], colour)));
        }
        labels.extend(points.last().map(|(_, time)| (y(*time), route.name(), colour)));
    }
    // A label stands at the end of its line, or lower if the label above would touch it.
    labels.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut free = f64::MIN;
    for (wanted, name, colour) in labels {
        free = wanted.max(free + 22.0);
        svg += &text([right + 8.0, free + 7.0], 20.0, colour, "font-weight=\"bold\"", name);
    }
    svg
}
