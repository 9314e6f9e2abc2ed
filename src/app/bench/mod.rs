//! The benchmark. docs/performance.md describes the method.

pub mod chart;
mod deep;
mod kernels;
mod paths;
mod report;
mod statistics;
pub mod table;

use anyhow::{Result, anyhow};
use cardioid::cl;

use crate::engine::Devices;
use crate::fractal::Place;
use crate::names::Named;
use report::{Report, System};

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Suite {
    Paths,
    Kernels,
    Deep,
}

impl Named for Suite {
    const CHOICES: &[(Self, &str, &str)] = &[
        (Self::Paths, "paths", "The same frame through every path"),
        (Self::Kernels, "kernels", "From one CPU core to the tuned kernel"),
        (Self::Deep, "deep", "Reference, table and pixel times of deep locations"),
    ];
}

/// What to measure.
pub struct Plan {
    pub suite: Suite,
    /// Without any, each suite has its own.
    pub sizes: Vec<[u32; 2]>,
    pub quick: bool,
    /// For the deep suite. Without any, it takes the built-in deep places.
    pub places: Vec<Place>,
    pub devices: Devices,
}

impl Plan {
    /// The best device, or why there is none.
    fn device(&self) -> Result<&cl::Device> {
        let absence = self.devices.absence.as_deref().unwrap_or("--device native uses no OpenCL");
        self.devices.list.first().ok_or_else(|| anyhow!("{absence}"))
    }
}

pub fn run(plan: &Plan) -> Result<Report> {
    let mut system = System::host();
    plan.device().iter().for_each(|device| system.describe(device));
    let (rows, verdict) = match plan.suite {
        Suite::Paths => paths::run(plan, &mut system)?,
        Suite::Kernels => kernels::run(plan)?,
        Suite::Deep => deep::run(plan)?,
    };
    Ok(Report { version: env!("CARGO_PKG_VERSION"), system, rows, verdict })
}
