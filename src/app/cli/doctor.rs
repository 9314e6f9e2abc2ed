//! `cardioid doctor`: the drivers, and the verdict on sharing.

use std::fmt::Write;

use anyhow::Result;
use cardioid::interop::{Path, Trial};
use cardioid::{cl, gl};
use serde::Serialize;

use crate::engine::cache::CACHE;
use crate::engine::{INSTALL, advice};
use crate::process;

#[derive(Serialize)]
struct Report {
    opengl: Option<String>,
    devices: Vec<Device>,
    sharing: bool,
    verdict: String,
    fix: Option<String>,
}

#[derive(Serialize)]
struct Device {
    index: usize,
    platform: String,
    name: String,
    version: String,
    driver: String,
    kind: &'static str,
    memory_bytes: u64,
    fp64: bool,
    lists_gl_sharing: bool,
    lists_gl_event: bool,
    sharing: bool,
    reason: Option<String>,
}

pub fn run(json: bool) -> Result<()> {
    let report = examine();
    process::print(&if json { serde_json::to_string_pretty(&report)? + "\n" } else { describe(&report)? })
}

fn examine() -> Report {
    let context = gl::Context::hidden();
    let opengl = context.as_ref().map(gl::Context::description);
    let trial = context
        .as_ref()
        .map(|context| CACHE.iter().cloned().fold(Trial::new(context), Trial::cached).afresh());
    let found = cl::Device::all();
    let examine_device = |(index, device): (usize, &cl::Device)| {
        let info = device.info();
        let trial = trial
            .as_ref()
            .map_err(|error| (*error).clone())
            .and_then(|trial| trial.run(device, Path::Interop));
        Device {
            index,
            platform: info.platform.clone(),
            name: info.name.clone(),
            version: info.version.clone(),
            driver: info.driver.clone(),
            kind: if info.is_cpu { "CPU" } else { "GPU" },
            memory_bytes: info.memory,
            fp64: info.has_fp64,
            lists_gl_sharing: device.lists("cl_khr_gl_sharing") || device.lists("cl_APPLE_gl_sharing"),
            lists_gl_event: device.lists("cl_khr_gl_event"),
            sharing: trial.is_ok(),
            reason: trial.err().map(|error| error.to_string()),
        }
    };
    let devices: Vec<Device> = found.iter().flatten().enumerate().map(examine_device).collect();
    let sharer = devices.iter().find(|device| device.sharing);
    let (verdict, fix) = match (&found, &opengl, sharer) {
        (_, _, Some(device)) => (
            format!("Sharing works on {}: a kernel's test pattern reached OpenGL intact.", device.name),
            None,
        ),
        (Err(error), ..) => {
            (format!("There is no OpenCL, so Cardioid renders on the CPU: {error}."), Some(INSTALL.into()))
        }
        (_, Err(error), _) => (
            format!(
                "There is no OpenGL, so only render, animate and two of the benchmarks can run: {error}."
            ),
            Some(
                "Run it in a desktop session or under xvfb-run, with an OpenGL 3.3 driver installed.".into(),
            ),
        ),
        (Ok(all), Ok(opengl), None) => (
            "Sharing does not work, so the viewer copies each frame through the host.".into(),
            Some(advice(opengl, &all[0])),
        ),
    };
    Report { opengl: opengl.ok(), sharing: sharer.is_some(), devices, verdict, fix }
}

fn describe(report: &Report) -> Result<String> {
    let mut text = format!("OpenGL: {}\n", report.opengl.as_deref().unwrap_or("none"));
    let yes = |fact: bool| if fact { "yes" } else { "no" };
    for device in &report.devices {
        writeln!(text, "\nOpenCL device {}: {}", device.index, device.name)?;
        writeln!(text, "  platform  {}", device.platform)?;
        writeln!(text, "  version   {}, driver {}", device.version, device.driver)?;
        writeln!(
            text,
            "  hardware  {}, {} MiB, fp64: {}",
            device.kind,
            device.memory_bytes >> 20,
            yes(device.fp64)
        )?;
        writeln!(
            text,
            "  lists     cl_khr_gl_sharing: {}, cl_khr_gl_event: {}",
            yes(device.lists_gl_sharing),
            yes(device.lists_gl_event)
        )?;
        writeln!(
            text,
            "  sharing   {}",
            device.reason.as_ref().map_or("works".into(), |reason| format!("fails: {reason}"))
        )?;
    }
    writeln!(text, "\n{}", report.verdict)?;
    if let Some(fix) = &report.fix {
        writeln!(text, "Fix: {fix}")?;
    }
    Ok(text)
}
