//! A panel that splits each path's frame into its stages.

use super::{FAINT, INK, RULE, heading, rectangle, text};
use crate::bench::report::Row;
use crate::figures::figure;
use crate::stages::STAGES;

const COLOURS: [&str; STAGES.len()] =
    ["#56b4e9", "#009e73", "#0060b0", "#d55e00", "#cc79a7", "#e6b800", "#5d6778"];

pub fn panel(group: &[Row], [width, height]: [f64; 2]) -> String {
    let mut rows: Vec<(&Row, f64)> =
        group.iter().filter(|row| row.is_path()).filter_map(|row| Some((row, row.p50_ms?))).collect();
    rows.sort_by(|a, b| a.1.total_cmp(&b.1));
    // One very slow path would leave the others' stages too thin to see, so its bar is cut short.
    let [fastest, slowest] = [rows.first(), rows.last()].map(|row| row.map_or(0.0, |row| row.1).max(1e-9));
    let longest = slowest.min(6.0 * fastest);
    let (left, pitch) = (150.0, ((height - 140.0) / rows.len() as f64).min(80.0));
    let length = |time: f64| time.min(longest) / longest * (width - left - 140.0);

    let mut svg = heading(&format!("Stages at {}", group[0].size()));
    for (index, (row, total)) in rows.iter().enumerate() {
        let (top, thickness, mut sum) = (64.0 + pitch * index as f64, 0.66 * pitch, 0.0_f64);
        svg += &text([left - 12.0, top + thickness / 2.0 + 7.0], 20.0, INK, "text-anchor=\"end\"", &row.name);
        svg += &rectangle([left, top], [length(*total), thickness], RULE);
        for (stage, colour) in STAGES.into_iter().zip(COLOURS) {
            let Some(time) = row.stages_ms.get(stage) else { continue };
            let [from, to] = [sum, sum + time].map(|time| length(time.min(*total)));
            svg += &rectangle([left + from, top], [to - from, thickness], colour);
            sum += time;
        }
        let label = format!("{}{} ms", if *total > longest { "… " } else { "" }, figure(*total));
        svg += &text([left + length(*total) + 10.0, top + thickness / 2.0 + 7.0], 20.0, INK, "", &label);
    }
    for (index, (stage, colour)) in STAGES.into_iter().zip(COLOURS).chain([("waits", RULE)]).enumerate() {
        let [x, y] = [left + 135.0 * (index % 4) as f64, height - 56.0 + 28.0 * (index / 4) as f64];
        svg +=
            &(rectangle([x, y], [18.0, 18.0], colour) + &text([x + 26.0, y + 16.0], 19.0, FAINT, "", stage));
    }
    svg
}
