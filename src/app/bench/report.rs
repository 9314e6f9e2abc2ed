//! The results, as the JSON file has them.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::{Context, Result};
use cardioid::cl;
use serde::{Deserialize, Serialize};

use super::Suite;
use super::statistics::{median_interval, ratio_interval, supported_percentile};
use crate::engine::Route;
use crate::figures::percentile;
use crate::names::Named;

/// One run of one suite. The optional fields are missing from the first release's files.
#[derive(Default, Serialize, Deserialize)]
pub struct Report {
    pub version: String,
    pub date: Option<String>,
    pub quick: Option<bool>,
    pub system: System,
    pub rows: Vec<Row>,
    pub verdict: String,
    pub advice: Option<String>,
    #[serde(default)]
    pub fits: Vec<Fit>,
    /// For `cardioid lecture --recorded`.
    #[serde(skip_serializing_if = "Option::is_none", skip_deserializing)]
    pub lecture: Option<crate::lecture::Facts>,
}

/// A path's frame time, as a fixed cost and a cost for each megabyte of picture.
#[derive(Clone, Serialize, Deserialize)]
pub struct Fit {
    pub name: String,
    pub format: String,
    pub fixed_ms: f64,
    pub ms_per_megabyte: f64,
    /// A size that the line was not fitted to.
    pub held_out: Option<String>,
    /// The line's error at that size: 0.05 means that it predicts 5% more than was measured.
    pub held_out_error: Option<f64>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct System {
    pub os: String,
    pub cpu: Option<String>,
    pub threads: usize,
    pub device: Option<String>,
    pub platform: Option<String>,
    pub driver: Option<String>,
    pub opengl: Option<String>,
    pub synchronisation: Option<String>,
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

/// What starts each frame in the latency suite.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Pace {
    FlatOut,
    /// A timer, and nothing is shown.
    Simulated,
    /// A real window's swap.
    Vsync,
}

/// One thing measured on one scene at one size. A field that does not apply is null.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Row {
    pub suite: Suite,
    pub name: String,
    pub scene: String,
    pub width: u32,
    pub height: u32,
    pub format: Option<String>,
    pub status: String,
    pub reason: Option<String>,
    pub runs: usize,
    pub p50_ms: Option<f64>,
    /// The ends of the median's 95% interval.
    pub p50_low_ms: Option<f64>,
    pub p50_high_ms: Option<f64>,
    pub p95_ms: Option<f64>,
    pub p99_ms: Option<f64>,
    pub host_bytes: Option<u64>,
    pub host_cpu_ms: Option<f64>,
    /// The part of `host_cpu_ms` that other threads used, such as a driver's.
    pub other_threads_cpu_ms: Option<f64>,
    /// This row's time over that of `relative_to`, and the ends of its 95% interval.
    pub ratio: Option<f64>,
    pub ratio_low: Option<f64>,
    pub ratio_high: Option<f64>,
    pub relative_to: Option<String>,
    pub stages_ms: BTreeMap<String, f64>,
    pub iterations_per_second: Option<f64>,
    pub ceiling_per_second: Option<f64>,
    /// The PSNR of a moving picture against the true picture, which has many samples a pixel.
    pub psnr_db: Option<f64>,
    /// The PSNR of a finished picture with one sample a pixel, against the same true picture.
    pub still_psnr_db: Option<f64>,
    /// 1 if the moving picture is as sharp as the true one, and less if it is blurred.
    pub sharpness: Option<f64>,
    /// How many pictures are being painted or drawn at once.
    pub frames_in_flight: Option<u32>,
    /// Only the latency suite has this field and the next three.
    pub pace: Option<Pace>,
    pub refresh_hz: Option<f64>,
    pub frames_per_second: Option<f64>,
    /// How many refreshes brought no new frame.
    pub missed_frames: Option<u64>,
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
        let p50_ms = reason.is_none().then(|| percentile(&samples, 0.5));
        let [p95_ms, p99_ms] = [0.95, 0.99].map(|share| supported_percentile(&samples, share));
        let [p50_low_ms, p50_high_ms] = median_interval(&samples).map_or([None; 2], |ends| ends.map(Some));
        Self {
            suite,
            name: name.into(),
            scene: scene.into(),
            width,
            height,
            status: if reason.is_none() { "ok" } else { "unavailable" }.into(),
            reason,
            runs: samples.len(),
            p50_ms,
            p50_low_ms,
            p50_high_ms,
            p95_ms,
            p99_ms,
            samples,
            ..Self::default()
        }
    }

    /// The scene with its format or its pace, such as `home, rgba8` or `home, flat out`.
    pub fn series_name(&self) -> String {
        let (scene, hertz) = (&self.scene, (10.0 * self.refresh_hz.unwrap_or(0.0)).round() / 10.0);
        match (self.pace, &self.format) {
            (Some(Pace::FlatOut), _) => format!("{scene}, flat out"),
            (Some(Pace::Simulated), _) => format!("{scene}, simulated {hertz} Hz"),
            (Some(Pace::Vsync), _) => format!("{scene}, vsync at {hertz} Hz"),
            (None, Some(format)) => format!("{scene}, {format}"),
            (None, None) => scene.clone(),
        }
    }

    pub fn size(&self) -> String {
        format!("{}x{}", self.width, self.height)
    }

    pub fn pixels(&self) -> f64 {
        f64::from(self.width) * f64::from(self.height)
    }

    /// The scene, the format and the size.
    pub fn heading(&self) -> String {
        format!("{}, {}", self.series_name(), self.size())
    }

    /// Whether it has pixels, and times that a chart can show.
    fn is_possible(&self) -> bool {
        let medians = [self.p50_ms, self.p50_low_ms, self.p50_high_ms].into_iter().flatten();
        let mut times = medians.chain(self.stages_ms.values().copied());
        self.pixels() > 0.0 && times.all(|time| time == 0.0 || (1e-12..1e12).contains(&time))
    }

    /// Whether its frames go through the host.
    pub fn copies(&self) -> bool {
        self.host_bytes.is_some_and(|bytes| bytes > 0)
    }

    /// What the advice calls a row that copies, or one that does not.
    pub fn kind(&self) -> &'static str {
        if self.copies() { "copy" } else { "path with no copy through the host" }
    }

    /// Whether it is one of the viewer's paths, unlike `interop-paired` or `nothing-shared`.
    pub fn is_path(&self) -> bool {
        Route::named(&self.name).is_ok()
    }
}

/// Gives each of `rows` its ratio to a base row, which is the first of `bases` that ran. A row of
/// another size than the base's gets no ratio.
pub fn relate(rows: &mut [Row], bases: &[&str]) {
    let Some(base) =
        bases.iter().find_map(|name| rows.iter().find(|row| row.name == *name && row.runs > 0)).cloned()
    else {
        return;
    };
    for row in rows {
        if row.runs == 0 || row.name == base.name || row.heading() != base.heading() {
            continue;
        }
        row.ratio = row.p50_ms.zip(base.p50_ms).map(|(own, base)| own / base);
        [row.ratio_low, row.ratio_high] =
            ratio_interval(&row.samples, &base.samples).map_or([None; 2], |ends| ends.map(Some));
        row.relative_to = Some(base.name.clone());
    }
}

impl Report {
    /// Reads the JSON of this release or an earlier one.
    pub fn open(path: &Path) -> Result<Self> {
        let parsed = serde_json::from_str(&crate::text::read(path)?);
        let mut report: Self = parsed
            .with_context(|| format!("{} is not a file from `cardioid bench --json`", path.display()))?;
        anyhow::ensure!(!report.rows.is_empty(), "{} has no rows", path.display());
        let lacks_formats = report.rows.iter().all(|row| row.format.is_none());
        let mut seen: HashMap<[String; 2], u32> = HashMap::new();
        for row in &mut report.rows {
            anyhow::ensure!(
                row.is_possible(),
                "{}: the row {:?} has a size or a time that no run can give",
                path.display(),
                row.name
            );
            // The first release measured only this format.
            if lacks_formats && row.suite == Suite::Paths {
                row.format = Some("rgba8".into());
            }
            // Earlier releases could give two locations one name.
            let times = seen.entry([row.heading(), row.name.clone()]).or_default();
            *times += 1;
            if *times > 1 {
                row.scene += &format!(" ({times})");
            }
        }
        Ok(report)
    }

    pub fn suite(&self) -> Suite {
        self.rows.first().map_or(Suite::Paths, |row| row.suite)
    }

    /// The rows in series. A series has one scene and one format or pace, at every size.
    pub fn series(&self) -> Vec<&[Row]> {
        self.rows.chunk_by(|a, b| a.series_name() == b.series_name()).collect()
    }

    /// The series of the first scene, one for each format. The paths suite's advice is about these.
    pub fn main_series(&self) -> Vec<&[Row]> {
        self.series().into_iter().filter(|series| series[0].scene == self.rows[0].scene).collect()
    }

    /// The rows in groups. A group is the part of a series that has one size.
    pub fn groups(&self) -> impl Iterator<Item = &[Row]> {
        self.rows.chunk_by(|a, b| a.heading() == b.heading())
    }
}
