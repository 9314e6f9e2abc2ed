//! The benchmark. docs/performance.md describes the method.

mod advice;
pub mod chart;
pub mod compare;
mod deep;
mod fit;
mod flight;
mod glossary;
mod gradient;
mod in_flight;
mod kernels;
mod latency;
mod paths;
mod quality;
mod report;
mod spreadsheet;
mod statistics;
mod subject;
pub mod summary;
mod table;

use std::time::Duration;

use anyhow::{Result, anyhow};
use cardioid::interop::{Link, Path};
use cardioid::{cl, gl};

use crate::engine::Devices;
use crate::engine::user::KernelFlags;
use crate::fractal::Place;
use crate::lecture::{self, Facts};
use crate::names::Named;
pub use report::Report;
use report::System;
pub use table::Style;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Suite {
    #[default]
    Paths,
    Latency,
    Kernels,
    Deep,
    Flight,
}

impl Named for Suite {
    const CHOICES: &[(Self, &str, &str)] = &[
        (Self::Paths, "paths", "The same frame through every path"),
        (Self::Latency, "latency", "From input to finished frame, with one to three frames in flight"),
        (Self::Kernels, "kernels", "From one CPU core to the tuned kernel"),
        (Self::Deep, "deep", "Reference, table and pixel times of deep locations"),
        (Self::Flight, "flight", "How good the picture is during a flight to a location"),
    ];
}

/// The kernel that the paths suite and the latency suite give their advice for.
pub enum Workload {
    /// The viewer's home view.
    Home,
    Kernel(KernelFlags),
    /// A stand-in that takes this long at every size.
    Busy(Duration),
}

impl Workload {
    fn stand_in(&self) -> Option<Duration> {
        if let Self::Busy(time) = self { Some(*time) } else { None }
    }

    /// The name of its scene in a report.
    fn scene(&self) -> &'static str {
        match self {
            Self::Home => "home",
            Self::Kernel(_) => "kernel",
            Self::Busy(_) => "stand-in",
        }
    }
}

/// What to measure.
pub struct Plan {
    pub suite: Suite,
    /// If this is empty, the suite chooses its own sizes.
    pub sizes: Vec<[u32; 2]>,
    pub quick: bool,
    /// Whether the paths suite also records the lecture.
    pub records: bool,
    /// For the paths suite, which needs at least one.
    pub formats: Vec<gl::Format>,
    pub workload: Workload,
    /// The latency suite's refresh rates in hertz, if they are not the usual ones.
    pub refresh: Vec<f64>,
    /// For the deep suite and the flight suite. If this is empty, they take built-in places.
    pub places: Vec<Place>,
    pub devices: Devices,
}

impl Plan {
    /// The sizes that were asked for, or else one that suits a window on the device of `link`.
    fn sizes_for_a_window(&self, link: &Result<Link>) -> Vec<[u32; 2]> {
        let is_gpu = link.as_ref().is_ok_and(|link| !link.context().device().info().is_cpu);
        let usual_size = if is_gpu { [1920, 1080] } else { [640, 360] };
        if self.sizes.is_empty() { vec![usual_size] } else { self.sizes.clone() }
    }

    /// The best device, or why there is none.
    fn device(&self) -> Result<&cl::Device> {
        let absence = self.devices.absence.as_deref().unwrap_or("--device native uses no OpenCL");
        self.devices.list.first().ok_or_else(|| anyhow!("{absence}"))
    }
}

pub fn run(plan: &Plan) -> Result<Report> {
    if let Workload::Kernel(_) = plan.workload {
        plan.devices.clone().need_for("--kernel")?;
    }
    let mut report = Report {
        version: env!("CARGO_PKG_VERSION").into(),
        quick: Some(plan.quick),
        system: System::host(),
        ..Report::default()
    };
    if let Ok(device) = plan.device() {
        report.system.describe(device);
    }
    match plan.suite {
        Suite::Paths => {
            let link = connect(plan, &mut report.system);
            report.rows = paths::run(plan, &link)?;
            advice::add_to(&mut report, plan.workload.stand_in());
            if plan.records
                && let Ok(link) = &link
            {
                report.lecture = record_lecture(link);
            }
        }
        Suite::Latency => {
            let link = connect(plan, &mut report.system);
            report.rows = latency::run(plan, &link)?;
            latency::add_to(&mut report, plan.workload.stand_in());
        }
        Suite::Kernels => (report.rows, report.verdict) = kernels::run(plan)?,
        Suite::Deep => (report.rows, report.verdict) = deep::run(plan)?,
        Suite::Flight => {
            let link = connect(plan, &mut report.system);
            (report.rows, report.verdict) = flight::run(plan, &link)?;
        }
    }
    report.date = Some(crate::figures::today());
    Ok(report)
}

/// Links OpenCL with OpenGL, and describes both in `system`.
fn connect(plan: &Plan, system: &mut System) -> Result<Link> {
    plan.device()?;
    let link = plan.devices.link_without_window()?;
    system.describe(link.context().device());
    system.opengl = Some(link.gl().description());
    let sharing = link.sharing(Path::Interop).ok();
    system.synchronisation =
        sharing.map(|sharing| if sharing.is_implicit() { "implicit" } else { "explicit" }.into());
    Ok(link)
}

/// The benchmark's rows are still worth having if this fails, so a failure is only a warning.
fn record_lecture(link: &Link) -> Option<Facts> {
    lecture::record(link).unwrap_or_else(|error| {
        log::warn!("the lecture was not recorded: {error:#}");
        None
    })
}

/// One failure can be the reason for many rows. An error cannot be cloned, so each row gets its text.
fn copy_of(error: &anyhow::Error) -> anyhow::Error {
    anyhow!("{error:#}")
}
