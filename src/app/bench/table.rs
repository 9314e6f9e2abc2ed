//! The results for a terminal.

use super::Suite;
use super::report::{Report, Row};
use crate::figures::{bytes_text, figure};
use crate::stages::STAGES;

pub fn render(report: &Report, suite: Suite) -> String {
    let system = &report.system;
    let mut text = format!("OpenCL: {}\n", system.summary());
    text.extend(system.opengl.iter().map(|opengl| format!("OpenGL: {opengl}\n")));
    text += &format!(
        "Host:   {}, {} threads, {}\n",
        system.cpu.as_deref().unwrap_or("unknown CPU"),
        system.threads,
        system.os
    );

    let width = report.rows.iter().map(|row| row.name.len()).max().unwrap_or(0).max(12);
    let mut reasons: Vec<&str> = Vec::new();
    for group in report.groups() {
        let base = group
            .iter()
            .find_map(|row| row.relative_to.as_ref())
            .map_or(String::new(), |name| format!("x {name} (95%)"));
        let extra = match suite {
            Suite::Paths => format!("{base:<23}{:>9}{:>8}  stages (ms)", "via host", "CPU ms"),
            Suite::Kernels => format!("{base:<23}{:>12}{:>12}", "iterations/s", "of ceiling"),
            Suite::Deep => String::new(),
        };
        let header = format!("  {:width$}{:>9}{:>9}{:>9}  {extra}", "", "p50 ms", "p95", "p99");
        text += &format!("\n{}\n{}\n", group[0].heading(), header.trim_end());
        for row in group {
            let line = match &row.reason {
                Some(reason) => {
                    if !reasons.contains(&reason.as_str()) {
                        reasons.push(reason);
                    }
                    format!(
                        "  unavailable [{}]",
                        reasons.iter().position(|known| known == reason).unwrap_or(0) + 1
                    )
                }
                None => figures(row, suite),
            };
            text += &format!("  {:width$}{}\n", row.name, line.trim_end());
        }
    }
    text.push('\n');
    text.extend(reasons.iter().zip(1..).map(|(reason, number)| format!("[{number}] {reason}\n")));
    text + &report.verdict + "\n"
}

fn figures(row: &Row, suite: Suite) -> String {
    let show = |value: Option<f64>| value.map_or(String::new(), figure);
    let ratio = row.ratio.map_or(String::new(), |ratio| {
        format!("{} ({}-{})", figure(ratio), show(row.ratio_low), show(row.ratio_high))
    });
    let extra = match suite {
        Suite::Paths => {
            let stages =
                STAGES.iter().filter_map(|stage| Some(format!("{stage} {:.2}", row.stages_ms.get(stage)?)));
            let bytes = row.host_bytes.map_or(String::new(), bytes_text);
            format!(
                "{ratio:<23}{bytes:>9}{:>8}  {}",
                show(row.host_cpu_ms),
                stages.collect::<Vec<String>>().join(", ")
            )
        }
        Suite::Kernels => {
            let rate = row.iterations_per_second.map_or(String::new(), |rate| format!("{rate:.2e}"));
            let share = row
                .iterations_per_second
                .zip(row.ceiling_per_second)
                .map_or(String::new(), |(rate, most)| format!("{:.0}%", 100.0 * rate / most));
            format!("{ratio:<23}{rate:>12}{share:>12}")
        }
        Suite::Deep => String::new(),
    };
    format!("{:>9}{:>9}{:>9}  {extra}", show(row.p50_ms), show(row.p95_ms), show(row.p99_ms))
}
