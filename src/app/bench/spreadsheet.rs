//! A report as CSV.

use anyhow::Result;
use serde_json::Value;

use super::report::Report;
use crate::stages::STAGES;

impl Report {
    /// A line for each row, with the machine in every one so that files can be joined.
    pub fn csv(&self) -> Result<Vec<u8>> {
        const OF_ROW: &str = "suite name scene width height status reason runs p50_ms p95_ms p99_ms host_bytes host_cpu_ms \
            ratio ratio_low ratio_high relative_to iterations_per_second ceiling_per_second";
        const OF_SYSTEM: &str = "os cpu threads device platform driver opengl synchronisation";
        // These come last, so that the first release's columns keep their places.
        const LATER: &str = "format p50_low_ms p50_high_ms other_threads_cpu_ms psnr_db still_psnr_db sharpness \
            frames_in_flight pace refresh_hz frames_per_second missed_frames";

        let mut writer = csv::Writer::from_writer(Vec::new());
        let stages = STAGES.map(|stage| format!("{stage}_ms"));
        writer.write_record(
            OF_ROW
                .split(' ')
                .chain(stages.iter().map(String::as_str))
                .chain(OF_SYSTEM.split(' '))
                .chain(["version", "date", "quick"])
                .chain(LATER.split(' ')),
        )?;
        let system = serde_json::to_value(&self.system)?;
        for row in &self.rows {
            let row = serde_json::to_value(row)?;
            let values =
                OF_ROW.split(' ').map(|key| &row[key]).chain(STAGES.map(|stage| &row["stages_ms"][stage]));
            writer.write_record(
                values
                    .chain(OF_SYSTEM.split(' ').map(|key| &system[key]))
                    .map(cell)
                    .chain(
                        [self.version.as_str().into(), self.date.as_deref().into(), self.quick.into()]
                            .iter()
                            .map(cell),
                    )
                    .chain(LATER.split(' ').map(|key| cell(&row[key]))),
            )?;
        }
        Ok(writer.into_inner()?)
    }
}

/// Text that a spreadsheet would run as a formula gets a leading apostrophe.
fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) if text.trim_start().starts_with(['=', '+', '-', '@']) => format!("'{text}"),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
