//! What is written on exit: `--stats`, `--trace` and `--screenshot`.

use std::path::Path;

use anyhow::Result;
use cardioid::timeline::{Recording, Span, Track};
use serde_json::json;

use super::picture::{FrameReport, Picture};
use crate::figures::percentile;
use crate::files::{Format, Output, write_picture};
use crate::fractal::Scene;
use crate::process::{self, START};

/// Spans kept for a trace: about 100 MB of file.
const MAX_SPANS: usize = 1_000_000;

#[derive(Default)]
pub struct Record {
    stats: Option<Output>,
    trace: Option<Output>,
    screenshot: Option<Output>,
    frames: u64,
    computed_frames: u64,
    host_pixel_bytes: u64,
    preview_pixel_bytes: u64,
    first_picture_ms: Option<f64>,
    frame_ms: Vec<f64>,
    /// For each frame of a moving view, the share of its pixels that had a sample of their own.
    moving_shares: Vec<f64>,
    spans: Vec<Span>,
    recording: Option<Recording>,
}

impl Record {
    /// Opens every file now, so that a bad name is reported before the window appears.
    pub fn open(stats: Option<&Path>, trace: Option<&Path>, screenshot: Option<&Path>) -> Result<Self> {
        let open = |path: Option<&Path>| path.map(Output::create).transpose();
        Ok(Self {
            stats: open(stats)?,
            trace: open(trace)?,
            screenshot: open(screenshot)?,
            ..Self::default()
        })
    }

    /// Starts or stops the timeline. It runs while `--trace` has room for more spans, or while it is `wanted`
    /// by the plot.
    pub fn keep_timeline(&mut self, wanted: bool) {
        if wanted || self.is_tracing() {
            self.recording.get_or_insert_with(Recording::start);
        } else {
            self.recording = None;
        }
    }

    /// What the timeline has recorded since the last call.
    pub fn take_spans(&self) -> Vec<Span> {
        self.recording.as_ref().map(Recording::take).unwrap_or_default()
    }

    fn is_tracing(&self) -> bool {
        self.trace.is_some() && self.spans.len() < MAX_SPANS
    }

    pub fn wants_screenshot(&self) -> bool {
        self.screenshot.is_some()
    }

    pub fn add(&mut self, frame: &FrameReport, moving: bool, milliseconds: f64, spans: Vec<Span>) {
        self.frames += 1;
        self.computed_frames += u64::from(frame.computed);
        self.host_pixel_bytes += frame.host_bytes;
        self.preview_pixel_bytes += frame.preview_bytes.unwrap_or(0);
        if (frame.computed && frame.status.finished > 0.0) || frame.preview_bytes.is_some() {
            self.first_picture_ms.get_or_insert_with(|| 1e3 * START.elapsed().as_secs_f64());
        }
        if self.stats.is_some() {
            self.frame_ms.push(milliseconds);
            if moving && frame.computed {
                self.moving_shares.push(frame.status.finished);
            }
        }
        if self.is_tracing() {
            self.spans.extend(spans);
            if !self.is_tracing() {
                log::warn!("the trace is full at {MAX_SPANS} spans, and ends here");
            }
        }
    }

    /// Writes every file that it can, and returns the first failure.
    pub fn finish(
        mut self,
        scene: &Scene,
        picture: &Picture,
        screenshot: Result<Vec<[u8; 4]>>,
    ) -> Result<()> {
        let stats = self
            .stats
            .take()
            .map(|file| file.finish_with(&serde_json::to_vec_pretty(&self.stats(scene, picture))?));
        let trace = self.trace.take().map(|file| file.finish_with(self.trace().as_bytes()));
        let screenshot = self.screenshot.take().map(|mut file| {
            let format = Format::of(file.destination()).unwrap_or(Format::Png);
            write_picture(&mut file, format, scene, screenshot?)?;
            file.finish()
        });
        if !self.frame_ms.is_empty() {
            let [p50, p99] = [0.5, 0.99].map(|share| percentile(&self.frame_ms, share));
            process::remark(&format!(
                "{} frames on {}: median {p50:.2} ms, p99 {p99:.2} ms",
                self.frames,
                picture.path_name()
            ));
        }
        [stats, trace, screenshot].into_iter().flatten().collect()
    }

    fn stats(&self, scene: &Scene, picture: &Picture) -> serde_json::Value {
        let [p50, p99, max] = [0.5, 0.99, 1.0].map(|share| percentile(&self.frame_ms, share));
        let shares = &self.moving_shares;
        let share = json!({"mean": shares.iter().sum::<f64>() / shares.len() as f64, "p10": percentile(shares, 0.1), "p50": percentile(shares, 0.5)});
        let view = &scene.view;
        json!({
            "path": picture.path_name(),
            "fallback_reason": picture.fallback_reason(),
            "device": picture.device_name(),
            "precision": picture.status.arithmetic.map(|arithmetic| arithmetic.name()),
            "width": view.size[0],
            "height": view.size[1],
            "frames": self.frames,
            "computed_frames": self.computed_frames,
            "host_pixel_bytes": self.host_pixel_bytes,
            "preview_pixel_bytes": self.preview_pixel_bytes,
            "frame_ms": {"p50": p50, "p99": p99, "max": max},
            "first_picture_ms": self.first_picture_ms,
            "moving_share": (!shares.is_empty()).then_some(share),
            "complete": picture.status.complete,
            "view": {"re": view.centre[0].to_string(), "im": view.centre[1].to_string(), "zoom": view.zoom.to_string(), "iterations": scene.limit()},
        })
    }

    /// Chrome's trace event format, which Perfetto reads.
    fn trace(&self) -> String {
        let tracks = [(Track::Host, "Host"), (Track::Cl, "OpenCL"), (Track::Gl, "OpenGL")];
        let mut events: Vec<String> = Vec::new();
        for ((track, name), thread) in tracks.into_iter().zip(1..) {
            events.push(
                json!({"ph": "M", "pid": 1, "tid": thread, "name": "thread_name", "args": {"name": name}})
                    .to_string(),
            );
            // A device does one thing at a time, but the starts of its spans are only estimates and may
            // overlap. So each span is moved to start after the one before.
            let mut free_at = 0.0_f64;
            for span in self.spans.iter().filter(|span| span.track == track) {
                let start = 1e6 * span.start.duration_since(*START).as_secs_f64();
                let length = 1e6 * span.duration.as_secs_f64();
                let start = if track == Track::Host { start } else { start.max(free_at) };
                free_at = start + length + 0.002;
                events.push(json!({"ph": "X", "pid": 1, "tid": thread, "name": span.name, "ts": start, "dur": length}).to_string());
            }
        }
        format!("{{\"traceEvents\": [\n{}\n]}}\n", events.join(",\n"))
    }
}
