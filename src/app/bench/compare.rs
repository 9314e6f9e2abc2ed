//! Several runs side by side.

use super::report::Report;
use super::summary::{Reasons, facts};
use super::table::{Style, Table};

/// A table for each scene, with a column for each of the named `runs`.
pub fn render(runs: &[(String, Report)], style: Style) -> String {
    let (mut tables, mut reasons): (Vec<(String, Table)>, Reasons) = Default::default();
    for (label, report) in runs {
        for row in &report.rows {
            let name = row.series_name();
            let index = tables.iter().position(|(known, _)| *known == name).unwrap_or_else(|| {
                tables.push((name.clone(), Table::new(format!("Median ms: {name}"))));
                tables.len() - 1
            });
            tables[index].1.set(&format!("{}, {}", row.size(), row.name), label, reasons.time(row));
        }
    }
    let legend = runs.iter().map(|(label, report)| format!("{label}: {}", facts(report).join("; ")));
    let tables: String = tables.iter().map(|(_, table)| table.render(style)).collect();
    (style.heading(1, "Runs side by side") + &style.lines(legend) + &tables + &reasons.render(style))
        .trim_end()
        .to_owned()
        + "\n"
}
