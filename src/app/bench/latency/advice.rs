//! From the latency suite's rows to a decision.

use std::time::Duration;

use crate::bench::advice::{WORTH_A_CHOICE, missed_stand_in};
use crate::bench::report::{Pace, Report, Row};
use crate::figures::figure;

fn delay(row: &Row) -> f64 {
    row.p50_ms.unwrap_or(f64::INFINITY)
}

fn rate(row: &Row) -> f64 {
    row.frames_per_second.unwrap_or(0.0)
}

fn describe(row: &Row) -> String {
    format!("{} ({} frames a second, {} ms of delay)", row.name, figure(rate(row)), figure(delay(row)))
}

fn soonest<'a>(rows: impl Iterator<Item = &'a Row>) -> Option<&'a Row> {
    rows.min_by(|a, b| delay(a).total_cmp(&delay(b)))
}

/// The row with the least delay among those that make about the most frames a second.
fn busiest<'a>(rows: impl Iterator<Item = &'a Row> + Clone) -> Option<&'a Row> {
    let most = rows.clone().map(rate).reduce(f64::max)?;
    soonest(rows.filter(|row| rate(row) * WORTH_A_CHOICE >= most))
}

/// The advice for the rows of one size and one pace.
fn advise(group: &[Row]) -> Option<Vec<String>> {
    let (ran, heading) = (group.iter().filter(|row| row.frames_per_second.is_some()), group[0].heading());
    let (first, most) = (soonest(ran.clone())?, busiest(ran.clone())?);
    if group[0].pace != Some(Pace::FlatOut) {
        let (row, missed, frames) = (describe(most), most.missed_frames?, most.runs);
        return Some(vec![format!(
            "For {heading}: use {row}. It missed {missed} refreshes in {frames} frames."
        )]);
    }
    let mut lines = vec![
        format!("For {heading}: the least delay is on {}.", describe(first)),
        format!("For throughput, use {}.", describe(most)),
    ];
    if let Some(rival) = busiest(ran.filter(|row| row.copies() != most.copies())) {
        lines[1] += &format!(" The best {} is {}.", rival.kind(), describe(rival));
    }
    Some(lines)
}

/// Gives a report of the latency suite its advice and its verdict. `stand_in` is the `--kernel-ms`.
pub fn add_to(report: &mut Report, stand_in: Option<Duration>) {
    let mut lines: Vec<String> = report.groups().filter_map(advise).flatten().collect();
    if lines.is_empty() {
        lines.push("No path could run here.".into());
    }
    lines.extend(stand_in.and_then(|wanted| missed_stand_in(&report.rows, wanted)));
    report.verdict = lines[0].clone();
    report.advice = Some(lines.join("\n"));
}
