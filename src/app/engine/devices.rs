//! Choosing OpenCL devices, and advice for those that cannot share.

use anyhow::{Result, anyhow, bail};
use cardioid::interop::{Link, Trial};
use cardioid::{cl, gl};

use super::cache::with_cache;
use super::compiler::TooSlow;
use crate::job::Mode;
use crate::process::Usage;

/// What to install where there is no OpenCL on a GPU.
pub const INSTALL: &str = if cfg!(target_os = "linux") {
    "Install a GPU's OpenCL driver: nvidia-opencl-icd, intel-opencl-icd, or mesa-opencl-icd with RUSTICL_ENABLE=radeonsi or iris set. Without a GPU, pocl-opencl-icd runs kernels on the CPU."
} else {
    "Install or update your GPU vendor's graphics driver, which includes OpenCL."
};

/// The devices that may be used, best first.
#[derive(Clone)]
pub struct Devices {
    pub list: Vec<cl::Device>,
    /// Whether the user named the device.
    chosen: bool,
    /// Whether an option needs the device, so that the host cannot stand in for it.
    needed: bool,
    /// Why earlier devices were given up.
    pub failures: Vec<String>,
    /// Whether double precision may be used.
    pub fp64: bool,
    /// Why there is no device, unless the user asked for none.
    pub absence: Option<String>,
}

impl Devices {
    /// `wanted` is an index, a part of a name, or `native`.
    pub fn select(wanted: Option<&str>, fp64: bool) -> Result<Self> {
        let mut devices = Self {
            list: Vec::new(),
            chosen: wanted.is_some(),
            needed: false,
            failures: Vec::new(),
            fp64,
            absence: None,
        };
        match wanted.map(str::to_lowercase) {
            Some(wanted) if wanted == "native" => {}
            Some(wanted) => devices.list.push(find(&wanted)?),
            None => match usable() {
                Ok(list) => devices.list = list,
                Err(error) if has_no_device(&error) => {
                    let cause = "A driver is installed, but it found no hardware or cannot write its cache";
                    devices.absence = Some(format!("There is no OpenCL device. {cause}. {INSTALL}"));
                }
                Err(error) => devices.absence = Some(format!("There is no OpenCL: {error}. {INSTALL}")),
            },
        }
        Ok(devices)
    }

    /// Links the best device to an OpenGL context that has no window.
    pub fn link_without_window(&self) -> Result<Link> {
        let gl = gl::Context::hidden()?;
        let trial = with_cache(Trial::new(&gl));
        Ok(Link::from_survey(&gl, &trial.best_of(&self.list)?)?)
    }

    /// The best device, for an `option` that cannot work without one.
    /// After this call, no device is ever given up.
    pub fn need_for(&mut self, option: &str) -> Result<&cl::Device> {
        self.needed = true;
        self.list.first().ok_or_else(|| match &self.absence {
            Some(reason) => anyhow!("{option} needs OpenCL. {reason}"),
            None => Usage(format!("{option} needs OpenCL, and --device native uses none")).into(),
        })
    }

    /// Takes a `device` that has failed off the list, so that the next one or the host takes over.
    /// Returns the `error` instead if that is not allowed.
    ///
    /// The viewer always moves on, unless an option needs the device. A batch moves on only if the driver is
    /// at fault and the user did not name the device.
    pub fn give_up(&mut self, device: &cl::Device, error: anyhow::Error, mode: &Mode) -> Result<()> {
        let is_drivers_fault = error.is::<TooSlow>() || error.is::<cardioid::Error>();
        if self.needed || !(mode.is_interactive() || (is_drivers_fault && !self.chosen)) {
            return Err(error);
        }
        self.failures.push(format!("OpenCL failed on {}: {error:#}", device.name()));
        self.list.retain(|other| other != device);
        Ok(())
    }
}

fn has_no_device(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(cardioid::Error::Cl { call: "clGetDeviceIDs", .. }))
}

/// Every device that can run the kernels. Fails if there is none.
pub fn usable() -> Result<Vec<cl::Device>> {
    let mut all = cl::Device::all()?;
    if let Some(shortfall) = all[0].shortfall() {
        bail!("{} cannot be used, because {shortfall}", all[0].name());
    }
    all.retain(|device| device.shortfall().is_none());
    Ok(all)
}

fn find(wanted: &str) -> Result<cl::Device> {
    let all = cl::Device::all()
        .map_err(|error| anyhow!("there is no OpenCL device to choose: {error}. {INSTALL}"))?;
    let matches = |(index, device): &(usize, &cl::Device)| match wanted.parse::<usize>() {
        Ok(number) if number < 100 => number == *index,
        _ => format!("{} {}", device.info().platform, device.name()).to_lowercase().contains(wanted),
    };
    let Some((_, device)) = all.iter().enumerate().find(matches) else {
        let names: Vec<String> =
            (0..).zip(&all).map(|(index, device)| format!("{index} ({})", device.name())).collect();
        bail!(Usage(format!("no device matches {wanted:?}; there are {} and native", names.join(", "))));
    };
    match device.shortfall() {
        Some(shortfall) => bail!("{} cannot be used, because {shortfall}", device.name()),
        None => Ok(device.clone()),
    }
}

/// What may make sharing work between this OpenGL and `device`.
pub fn advice(gl_description: &str, device: &cl::Device) -> String {
    let info = device.info();
    if info.is_cpu {
        return "Sharing needs a GPU, with its maker's OpenCL driver installed.".into();
    }
    advice_for_gpu(gl_description, &info.platform, &info.name, std::env::consts::OS)
}

fn advice_for_gpu(gl_description: &str, platform: &str, device: &str, system: &str) -> String {
    let vendor = |text: &str| {
        let makers: [&[&str]; 3] = [&["nvidia"], &["amd", "radeon"], &["intel"]];
        makers.iter().position(|names| names.iter().any(|name| text.to_lowercase().contains(name)))
    };
    let renderer = gl_description.split(", OpenGL").next().unwrap_or_default();
    let apart = format!("OpenGL runs on {renderer} and OpenCL on {device}.");
    match (vendor(gl_description), vendor(&format!("{platform} {device}"))) {
        (gl, cl) if gl != cl => match system {
            "windows" => format!("{apart} In Settings, Display, Graphics, set Cardioid to High performance."),
            "macos" => format!("{apart} Turn off automatic graphics switching in the battery settings."),
            _ if cl == Some(0) => {
                format!("{apart} Start with __NV_PRIME_RENDER_OFFLOAD=1 __GLX_VENDOR_LIBRARY_NAME=nvidia.")
            }
            _ => format!("{apart} Move OpenGL with DRI_PRIME=1, or install OpenCL for the GPU that runs it."),
        },
        _ if gl_description.ends_with("EGL") => {
            "This driver may share only through GLX: run under X11 or Xwayland.".into()
        }
        _ => "Both run on the same make of GPU, so the driver is at fault: try another version of it.".into(),
    }
}

#[test]
fn advice_for_two_gpus_suits_the_system() {
    let on = |system| advice_for_gpu("Intel(R) UHD, OpenGL 4.6, WGL", "NVIDIA CUDA", "RTX 4060", system);
    assert!(on("linux").contains("__NV_PRIME_RENDER_OFFLOAD=1"));
    assert!(on("windows").contains("High performance") && !on("windows").contains("PRIME"));
}
