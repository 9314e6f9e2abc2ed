//! All that the pages say about a machine. They are measured live, or read from a recording.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

/// What `cardioid bench --quick --size 1280x720 --json` wrote on a machine that can share.
const SHIPPED: &str = include_str!("recording.json");

/// A field is empty until it has been measured.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Facts {
    /// Empty if there is no OpenCL.
    pub device: String,
    pub date: String,
    /// The names and values that `clCreateContext` is given.
    pub properties: Vec<[String; 2]>,
    /// The name of each of the race's runners that cannot run, and why.
    pub refusals: Vec<[String; 2]>,
    /// The calls of one frame, shared and copied.
    pub shared: Vec<Call>,
    pub copied: Vec<Call>,
    pub timelines: Vec<Timeline>,
    pub race: Vec<Lap>,
    /// What the driver did about each mistake, by its name.
    pub mistakes: Vec<[String; 2]>,
}

/// A call that was really made.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Call {
    /// With the real sizes and handles.
    pub arguments: String,
    pub result: String,
    /// How long the host waited for the call to complete.
    pub ms: f64,
    /// Pixel bytes that it moved to or from the host.
    pub host_bytes: u64,
}

/// One frame.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Timeline {
    pub shared: bool,
    pub ms: f64,
    pub spans: Vec<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Lane {
    Host,
    Cl,
    Gl,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Span {
    pub lane: Lane,
    pub name: String,
    pub start_ms: f64,
    pub ms: f64,
}

/// The settings of one race.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Heat {
    pub size: [u32; 2],
    /// Time that is added to the kernel's.
    pub extra_ms: u32,
}

/// A path's median in one heat.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lap {
    #[serde(flatten)]
    pub heat: Heat,
    pub path: String,
    pub ms: f64,
    pub host_bytes: u64,
}

fn look_up<'a>(pairs: &'a [[String; 2]], name: &str) -> Option<&'a str> {
    pairs.iter().find(|[key, _]| key == name).map(|[_, value]| value.as_str())
}

impl Facts {
    /// The recording in a benchmark's JSON: the one at `path`, or else the one that comes with Cardioid.
    pub fn recorded(path: Option<&Path>) -> Result<Self> {
        #[derive(Deserialize)]
        struct Benchmark {
            lecture: Option<Facts>,
        }
        let Some(path) = path else {
            return serde_json::from_str::<Benchmark>(SHIPPED)?.lecture.context("the recording is missing");
        };
        let name = path.display();
        let file: Benchmark = serde_json::from_str(&crate::text::read(path)?)
            .with_context(|| format!("{name} is not a benchmark's JSON"))?;
        let facts = file.lecture.unwrap_or_default();
        ensure!(
            facts.can_share() && !facts.shared.is_empty(),
            "{name} has no recording: make one with this version's `cardioid bench --json`, on a machine that can share"
        );
        Ok(facts)
    }

    /// Why `path` cannot run, if it cannot.
    pub fn refusal(&self, path: &str) -> Option<&str> {
        if self.device.is_empty() { Some("there is no OpenCL") } else { look_up(&self.refusals, path) }
    }

    pub fn can_share(&self) -> bool {
        self.refusal("interop").is_none()
    }

    pub fn mistake(&self, name: &str) -> Option<&str> {
        look_up(&self.mistakes, name)
    }

    /// Adds `lap`, in the place of an earlier one of the same runner and heat.
    pub fn note_lap(&mut self, lap: Lap) {
        self.race.retain(|other| other.heat != lap.heat || other.path != lap.path);
        self.race.push(lap);
    }

    pub fn lap(&self, heat: Heat, path: &str) -> Option<&Lap> {
        self.race.iter().find(|lap| lap.heat == heat && lap.path == path)
    }
}
