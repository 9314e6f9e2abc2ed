//! `cardioid doctor`: the drivers, and the verdict on sharing.

use std::fmt::Write;

use anyhow::Result;
use cardioid::interop::{Path, Trial};
use cardioid::{cl, gl};
use serde::Serialize;

use crate::engine::cache::with_cache;
use crate::engine::{INSTALL, advice, usable};
use crate::process;

#[derive(Serialize)]
struct Report {
    opengl: Option<String>,
    devices: Vec<Device>,
    sharing: bool,
    /// The path that the viewer would take.
    path: Option<&'static str>,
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
    paths: Vec<Verdict>,
}

impl Device {
    /// `paths` holds the verdicts on `interop`, `external` and `mapped`, in that order.
    fn new(index: usize, device: &cl::Device, paths: [Verdict; 3]) -> Self {
        let info = device.info();
        Self {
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
            sharing: paths[0].works,
            reason: paths[0].reason.clone(),
            paths: paths.into(),
        }
    }
}

#[derive(Serialize)]
struct Verdict {
    name: &'static str,
    works: bool,
    reason: Option<String>,
}

pub fn run(json: bool) -> Result<()> {
    let report = examine();
    let text = if json { serde_json::to_string_pretty(&report)? + "\n" } else { describe(&report)? };
    process::print(&text)
}

fn examine() -> Report {
    // OpenCL is loaded before OpenGL, as in the viewer. Some drivers do not load after it.
    let all = cl::Device::all();
    let context = gl::Context::hidden();
    let trial = context.as_ref().map(|context| with_cache(Trial::new(context)).afresh());
    let mut devices = Vec::new();
    for (index, device) in all.into_iter().flatten().enumerate() {
        let survey = trial.as_ref().map(|trial| trial.survey(&device));
        let paths = [Path::Interop, Path::External, Path::Mapped].map(|path| {
            let reason = match &survey {
                Ok(survey) => survey.verdict(path).err().map(|reason| reason.to_string()),
                Err(no_opengl) => Some(no_opengl.to_string()),
            };
            Verdict { name: path.name(), works: reason.is_none(), reason }
        });
        devices.push(Device::new(index, &device, paths));
    }
    let opengl = context.as_ref().map(gl::Context::description);
    let (path, verdict, fix) = match (usable(), &opengl) {
        (Err(error), _) => (
            None,
            format!("There is no OpenCL, so Cardioid renders on the CPU: {error}."),
            Some(INSTALL.into()),
        ),
        (_, Err(error)) => (
            None,
            format!(
                "There is no OpenGL, so only render, animate and two of the benchmarks can run: {error}."
            ),
            Some(
                "Run it in a desktop session or under xvfb-run, with an OpenGL 3.3 driver installed.".into(),
            ),
        ),
        (Ok(usable), Ok(opengl)) => {
            let (path, verdict) = judge(&devices);
            let shares = matches!(path, "interop" | "external");
            (Some(path), verdict, (!shares).then(|| advice(opengl, &usable[0])))
        }
    };
    Report {
        opengl: opengl.ok(),
        sharing: devices.iter().any(|device| device.sharing),
        path,
        devices,
        verdict,
        fix,
    }
}

/// Returns the path that the viewer would take, and a sentence that explains it. `devices` must not be empty.
fn judge(devices: &[Device]) -> (&'static str, String) {
    let mut peers = devices.iter().filter(|device| device.kind == devices[0].kind);
    let best = peers.find(|device| device.paths[0].works || device.paths[1].works).unwrap_or(&devices[0]);
    let path = best.paths.iter().find(|path| path.works).map_or("readback-pbo", |path| path.name);
    let verdict = match path {
        "interop" => format!("Sharing works on {}: a kernel's test pattern reached OpenGL intact.", best.name),
        "external" => format!("Sharing works on {} through external memory, but not clCreateFromGLTexture.", best.name),
        "mapped" => "Sharing does not work, but kernels can write a mapped buffer in place, so the viewer copies nothing.".into(),
        _ => "Sharing does not work, so the viewer copies each frame through the host.".into(),
    };
    (path, verdict)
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
        for Verdict { name, reason, .. } in &device.paths {
            match reason {
                None => writeln!(text, "  {name:9} works")?,
                Some(reason) => writeln!(text, "  {name:9} fails: {reason}")?,
            }
        }
    }
    writeln!(text, "\n{}", report.verdict)?;
    if let Some(fix) = &report.fix {
        writeln!(text, "Fix: {fix}")?;
    }
    Ok(text)
}
