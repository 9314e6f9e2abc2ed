//! A report as CSV.

use anyhow::Result;
use serde_json::Value;

use super::report::Report;
use crate::stages::STAGES;

impl Report {
    /// A line for each row. Every line describes the machine too, so that several files can be joined.
    pub fn csv(&self) -> Result<Vec<u8>> {
        const OF_ROW: &str = "suite name scene width height status reason runs p50_ms p95_ms p99_ms host_bytes host_cpu_ms \
            ratio ratio_low ratio_high relative_to iterations_per_second ceiling_per_second";
        const OF_SYSTEM: &str = "os cpu threads device platform driver opengl synchronisation";
        // These come last, so that the first release's columns keep their places.
        const LATER: &str = "format p50_low_ms p50_high_ms other_threads_cpu_ms psnr_db still_psnr_db sharpness \
            frames_in_flight pace refresh_hz frames_per_second missed_frames";

        let mut writer = csv::Writer::from_writer(Vec::new());
        let stage_columns = STAGES.map(|stage| format!("{stage}_ms"));
        let mut columns: Vec<&str> = OF_ROW.split(' ').collect();
        columns.extend(stage_columns.iter().map(String::as_str));
        columns.extend(OF_SYSTEM.split(' '));
        columns.extend(["version", "date", "quick"]);
        columns.extend(LATER.split(' '));
        writer.write_record(columns)?;

        let system = serde_json::to_value(&self.system)?;
        let run: [Value; 3] = [self.version.as_str().into(), self.date.as_deref().into(), self.quick.into()];
        for row in &self.rows {
            let row = serde_json::to_value(row)?;
            let mut values: Vec<&Value> = OF_ROW.split(' ').map(|key| &row[key]).collect();
            values.extend(STAGES.map(|stage| &row["stages_ms"][stage]));
            values.extend(OF_SYSTEM.split(' ').map(|key| &system[key]));
            values.extend(&run);
            values.extend(LATER.split(' ').map(|key| &row[key]));
            writer.write_record(values.into_iter().map(cell))?;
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
