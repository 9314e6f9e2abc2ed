//! Several runs side by side.

use super::report::Report;
use super::summary::{Reasons, facts};
use super::table::{Style, Table, index_of};

/// A table for each scene, with a column for each of the named `runs`.
pub fn render(runs: &[(String, Report)], style: Style) -> String {
    let mut reasons = Reasons::default();
    let (mut names, mut tables) = (Vec::new(), Vec::new());
    for (label, report) in runs {
        for row in &report.rows {
            let index = index_of(&mut names, &row.series_name());
            if index == tables.len() {
                tables.push(Table::new(format!("Median ms: {}", names[index])));
            }
            tables[index].set(&format!("{}, {}", row.size(), row.name), label, reasons.time(row));
        }
    }
    let mut text = style.heading(1, "Runs side by side");
    text += &style.lines(runs.iter().map(|(label, report)| format!("{label}: {}", facts(report).join("; "))));
    for table in &tables {
        text += &table.render(style);
    }
    text += &reasons.render(style);
    text.trim_end().to_owned() + "\n"
}
