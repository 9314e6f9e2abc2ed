//! Choosing an OpenCL device, and joining it to OpenGL as closely as its driver allows.

use anyhow::{Result, anyhow, bail};
use cardioid::interop::paths::Link;
use cardioid::interop::{Sharing, trial};
use cardioid::render::cache;
use cardioid::{cl, gl};

use crate::cli::{DeviceArgs, Usage};

/// What to install where there is no OpenCL on a GPU.
pub const INSTALL: &str = if cfg!(target_os = "linux") {
    "Install a GPU's OpenCL driver (nvidia-opencl-icd, intel-opencl-icd or mesa-opencl-icd); without a GPU, pocl-opencl-icd runs kernels on the CPU."
} else {
    "Install or update your GPU vendor's graphics driver, which includes OpenCL."
};

/// The devices that may be used, best first, each with its index in the list of all.
pub enum Devices {
    /// At least one.
    OpenCl(Vec<(usize, cl::Device)>),
    /// None, because the user said so or for this reason.
    Native(Option<String>),
}

impl Devices {
    pub fn select(args: &DeviceArgs) -> Result<Self> {
        let wanted = args.device.as_deref().map(str::to_lowercase);
        if wanted.as_deref() == Some("native") {
            return Ok(Self::Native(None));
        }
        let all: Vec<(usize, cl::Device)> = match (cl::Device::all(), &wanted) {
            (Ok(all), _) => all.into_iter().enumerate().collect(),
            (Err(error), None) => {
                return Ok(Self::Native(Some(format!("There is no OpenCL: {error}. {INSTALL}"))));
            }
            (Err(error), Some(_)) => bail!("there is no OpenCL device to choose: {error}. {INSTALL}"),
        };
        let Some(wanted) = wanted else { return Ok(Self::OpenCl(all)) };
        let matches = |(index, device): &&(usize, cl::Device)| match wanted.parse::<usize>() {
            Ok(number) if number < 100 => number == *index,
            _ => format!("{} {}", device.info().platform, device.name()).to_lowercase().contains(&wanted),
        };
        let names: Vec<String> =
            all.iter().map(|(index, device)| format!("{index} ({})", device.name())).collect();
        let found = all.iter().find(matches).ok_or_else(|| {
            Usage(format!("no device matches {wanted:?}; there are {} and native", names.join(", ")))
        })?;
        Ok(Self::OpenCl(vec![found.clone()]))
    }

    /// The best device for work without a window. Warns if that is the host for want of OpenCL.
    pub fn best(&self) -> Option<&cl::Device> {
        match self {
            Self::OpenCl(devices) => devices.first().map(|(_, device)| device),
            Self::Native(reason) => {
                reason.iter().for_each(|reason| log::warn!("rendering on the CPU. {reason}"));
                None
            }
        }
    }

    /// The error for an `option` that cannot work without a device.
    pub fn needed_by(&self, option: &str) -> anyhow::Error {
        let message = format!("{option} needs OpenCL. {}", self.absence());
        if matches!(self, Self::Native(None)) { Usage(message).into() } else { anyhow!(message) }
    }

    /// Why there is no device.
    pub fn absence(&self) -> String {
        match self {
            Self::Native(Some(reason)) => reason.clone(),
            _ => "--device native uses no OpenCL".into(),
        }
    }
}

/// Tries sharing in a child process, unless these same drivers have passed before.
fn try_sharing(gl: &gl::Context, index: usize, device: &cl::Device) -> cardioid::Result<Sharing> {
    let key = cache::key(device, &format!("device {index} shares with {}", gl.description()));
    if cache::load(&key).is_none() {
        trial::device(index, &[])?;
        cache::store(&key, b"yes");
    }
    Sharing::with_device(gl, device)
}

/// Links `gl` to the first of `devices` that shares with it, or else to the first, with each one's
/// reason. Returns the device's index too.
pub fn link(gl: &gl::Context, devices: &[(usize, cl::Device)]) -> Result<(Link, usize)> {
    let mut reasons = Vec::new();
    for (index, device) in devices {
        // A CPU that shares is still far slower than a GPU that copies.
        if device.info().is_cpu && !devices[0].1.info().is_cpu {
            break;
        }
        match try_sharing(gl, *index, device) {
            Ok(sharing) => {
                return Ok((
                    Link { queue: sharing.queue().clone(), sharing: Ok(sharing), gl: gl.clone() },
                    *index,
                ));
            }
            Err(error) => reasons.push(format!("{} cannot share with OpenGL: {error}", device.name())),
        }
    }
    let (index, device) = &devices[0];
    let queue = cl::Queue::new(&cl::Context::new(device)?)?;
    Ok((Link { queue, sharing: Err(reasons.join("; ")), gl: gl.clone() }, *index))
}

/// What may make sharing work between this OpenGL and `device`.
pub fn advice(gl_description: &str, device: &cl::Device) -> String {
    let (gl, cl) = (
        gl_description.to_lowercase(),
        format!("{} {}", device.info().platform, device.name()).to_lowercase(),
    );
    let vendor = |text: &str| {
        [&["nvidia"][..], &["amd", "radeon"], &["intel"]]
            .iter()
            .position(|names| names.iter().any(|name| text.contains(name)))
    };
    let renderer = gl_description.split(", OpenGL").next().unwrap_or_default();
    let apart = format!("OpenGL runs on {renderer} and OpenCL on {}.", device.name());
    match (vendor(&gl), vendor(&cl)) {
        _ if device.info().is_cpu => "Sharing needs a GPU, with its maker's OpenCL driver installed.".into(),
        (gl, Some(0)) if gl != Some(0) => {
            format!("{apart} Start with __NV_PRIME_RENDER_OFFLOAD=1 __GLX_VENDOR_LIBRARY_NAME=nvidia.")
        }
        (gl, cl) if gl != cl => {
            format!("{apart} Move OpenGL with DRI_PRIME=1, or install OpenCL for the GPU that runs it.")
        }
        _ if gl.contains("egl") => {
            "This driver may share only through GLX: run under X11 or Xwayland.".into()
        }
        _ => "Both run on the same make of GPU, so the driver is at fault: try another version of it.".into(),
    }
}

/// Where sharing fails under Wayland but works through X11, becomes this program run under X11.
pub fn restart_under_x11(gl: &gl::Context, device: usize) {
    const WAYLAND: [&str; 2] = ["WAYLAND_DISPLAY", "WAYLAND_SOCKET"];

    let is_set = |name: &str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if is_set("DISPLAY") && WAYLAND.into_iter().any(is_set) && trial::device(device, &WAYLAND).is_ok() {
        log::warn!("{} shares only under X11, so the window opens there", gl.description());
        crate::process::restart_without(&WAYLAND);
    }
}
