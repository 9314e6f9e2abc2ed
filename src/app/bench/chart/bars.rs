//! A panel with a bar for each row.

use super::{FAINT, INK, heading, rectangle, text};
use crate::bench::report::Row;
use crate::figures::figure;

pub fn panel(title: &str, rows: &[&Row], [width, height]: [f64; 2]) -> String {
    let pitch = ((height - 75.0) / rows.len() as f64).min(70.0);
    let size = (0.62 * pitch).min(25.0);
    let labels = 0.56 * size * rows.iter().map(|row| row.name.len()).max().unwrap_or(0) as f64;
    let longest = rows.iter().filter_map(|row| row.p50_ms).fold(1e-9, f64::max);
    let mut svg = heading(title);
    for (index, row) in rows.iter().enumerate() {
        let (x, y) = (labels + 14.0, 50.0 + pitch * index as f64);
        let baseline = y + 0.38 * pitch + 0.35 * size;
        svg += &text([x - 14.0, baseline], size, INK, "text-anchor=\"end\"", &row.name);
        let Some(time) = row.p50_ms else {
            svg += &text([x, baseline], size, FAINT, "font-style=\"italic\"", "unavailable");
            continue;
        };
        let length = (time / longest * (width - labels - 9.0 * size)).max(2.0);
        let colour = if ["tuned", "total"].contains(&row.name.as_str()) { "#e8890c" } else { "#3f6fb0" };
        svg += &rectangle([x, y], [length, 0.76 * pitch], colour);
        let ratio = row.ratio.map_or(String::new(), |ratio| format!(" ({ratio:.1}×)"));
        svg += &text([x + length + 10.0, baseline], size, INK, "", &format!("{} ms{ratio}", figure(time)));
    }
    svg
}
