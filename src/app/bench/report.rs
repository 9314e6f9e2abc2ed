//! The results, as JSON and CSV have them.

use std::collections::BTreeMap;

use anyhow::Result;
use cardioid::cl;
use serde::Serialize;
use serde_json::Value;

use super::Suite;
use crate::figures::percentile;
use crate::stages::STAGES;

#[derive(Serialize)]
pub struct Report {
    pub version: &'static str,
    pub system: System,
    pub rows: Vec<Row>,
    pub verdict: String,
}

#[derive(Default, Serialize)]
pub struct System {
    pub os: String,
    pub cpu: Option<String>,
    pub threads: usize,
    pub device: Option<String>,
    pub platform: Option<String>,
    pub driver: Option<String>,
    pub opengl: Option<String>,
    pub synchronisation: Option<&'static str>,
}

impl System {
    pub fn host() -> Self {
        let listing = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
        let model = listing
            .lines()
            .find_map(|line| Some(line.strip_prefix("model name")?.split_once(':')?.1.trim().to_owned()));
        Self {
            os: format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
            cpu: model.or_else(|| std::env::var("PROCESSOR_IDENTIFIER").ok()),
            threads: rayon::current_num_threads(),
            ..Self::default()
        }
    }

    pub fn describe(&mut self, device: &cl::Device) {
        let info = device.info();
        (self.device, self.platform, self.driver) =
            (Some(info.name.clone()), Some(info.platform.clone()), Some(info.driver.clone()));
    }

    /// The device and its driver, in a few words.
    pub fn summary(&self) -> String {
        match (&self.device, &self.driver) {
            (Some(device), Some(driver)) => format!("{device}, driver {driver}"),
            _ => "no OpenCL device".into(),
        }
    }
}

/// One thing measured on one scene at one size. What does not apply is null.
#[derive(Clone, Serialize)]
pub struct Row {
    pub suite: Suite,
    pub name: String,
    pub scene: String,
    pub width: u32,
    pub height: u32,
    pub status: &'static str,
    pub reason: Option<String>,
    pub runs: usize,
    pub p50_ms: Option<f64>,
    pub p95_ms: Option<f64>,
    pub p99_ms: Option<f64>,
    pub host_bytes: Option<u64>,
    pub host_cpu_ms: Option<f64>,
    /// This row's time over that of `relative_to`, and the ends of its 95% interval.
    pub ratio: Option<f64>,
    pub ratio_low: Option<f64>,
    pub ratio_high: Option<f64>,
    pub relative_to: Option<String>,
    pub stages_ms: BTreeMap<&'static str, f64>,
    pub iterations_per_second: Option<f64>,
    pub ceiling_per_second: Option<f64>,
    #[serde(skip)]
    pub samples: Vec<f64>,
}

impl Row {
    /// A row for times in milliseconds, or for the reason that there are none.
    pub fn new(
        suite: Suite,
        name: &str,
        scene: &str,
        [width, height]: [u32; 2],
        samples: Result<Vec<f64>>,
    ) -> Self {
        let reason = samples.as_ref().err().map(|error| format!("{error:#}"));
        let samples = samples.unwrap_or_default();
        let [p50_ms, p95_ms, p99_ms] =
            [0.5, 0.95, 0.99].map(|share| reason.is_none().then(|| percentile(&samples, share)));
        Self {
            suite,
            name: name.into(),
            scene: scene.into(),
            width,
            height,
            status: if reason.is_none() { "ok" } else { "unavailable" },
            reason,
            runs: samples.len(),
            p50_ms,
            p95_ms,
            p99_ms,
            host_bytes: None,
            host_cpu_ms: None,
            ratio: None,
            ratio_low: None,
            ratio_high: None,
            relative_to: None,
            stages_ms: BTreeMap::new(),
            iterations_per_second: None,
            ceiling_per_second: None,
            samples,
        }
    }

    /// The scene and the size.
    pub fn heading(&self) -> String {
        format!("{}, {}x{}", self.scene, self.width, self.height)
    }
}

/// Relates each of `rows` to the first of `bases` that ran at the same size.
pub fn relate(rows: &mut [Row], bases: &[&str]) {
    let Some(base) =
        bases.iter().find_map(|name| rows.iter().find(|row| row.name == *name && row.runs > 0)).cloned()
    else {
        return;
    };
    for row in
        rows.iter_mut().filter(|row| row.runs > 0 && row.name != base.name && row.heading() == base.heading())
    {
        [row.ratio, row.ratio_low, row.ratio_high] =
            super::statistics::ratio(&row.samples, &base.samples).map(Some);
        row.relative_to = Some(base.name.clone());
    }
}

impl Report {
    /// Runs of rows that share a scene and a size.
    pub fn groups(&self) -> impl Iterator<Item = &[Row]> {
        self.rows.chunk_by(|a, b| a.heading() == b.heading())
    }

    /// A line for each row, with the machine in every one so that files can be joined.
    pub fn csv(&self) -> Result<Vec<u8>> {
        const OF_ROW: &str = "suite name scene width height status reason runs p50_ms p95_ms p99_ms host_bytes host_cpu_ms \
            ratio ratio_low ratio_high relative_to iterations_per_second ceiling_per_second";
        const OF_SYSTEM: &str = "os cpu threads device platform driver opengl synchronisation";

        let mut writer = csv::Writer::from_writer(Vec::new());
        let stages = STAGES.map(|stage| format!("{stage}_ms"));
        writer.write_record(
            OF_ROW
                .split(' ')
                .chain(stages.iter().map(String::as_str))
                .chain(OF_SYSTEM.split(' '))
                .chain(["version"]),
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
                    .chain([self.version.into()]),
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
