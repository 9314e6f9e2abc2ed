//! Finding out whether a path works, by trying it where a crash does no harm.
//!
//! No query can be trusted: some drivers share without listing the extension, and others list it
//! and then crash, hang or scramble the picture.

mod child;
mod parent;

use std::sync::OnceLock;
use std::time::Duration;

use super::Path;
use crate::{Cache, Error, Result, cl, gl};
use child::Task;

/// The device that [`probe`] saw sharing.
pub(super) static PROVEN: OnceLock<cl::Device> = OnceLock::new();

/// How long the cache keeps a failure that may go away by itself, such as a time-out.
const RETRY_AFTER: Duration = Duration::from_secs(3600);

/// The paths that have a trial of their own.
const TRIED: [Path; 3] = [Path::Interop, Path::External, Path::Mapped];

/// Tests sharing for real: a kernel writes a pattern into a shared texture and OpenGL reads it
/// back, for each device in turn, in a child process with a time limit.
///
/// **Call it early in `main`.** The child is this same program with the same arguments, and there
/// the call runs the test and exits. All that comes before it is done in the child too.
pub fn probe() -> Result<()> {
    serve_trial();
    let trial = Trial::default();
    let device = first_success(&cl::Device::all()?, |device| {
        trial.run(device, Path::Interop).map(|()| device.clone())
    })?;
    PROVEN.get_or_init(|| device);
    Ok(())
}

/// In a child that a [`Trial`] started, runs the test and exits. Elsewhere it does nothing.
///
/// **Call it first in `main`.** Otherwise each child runs your program, with the same arguments, as
/// far as [`Link::new`](super::Link::new) or [`Trial::new`], and your window may flash by.
pub fn serve_trial() {
    child::serve(None);
}

/// The first success of `attempt`, or every device's reason.
pub(super) fn first_success<T>(
    devices: &[cl::Device],
    attempt: impl Fn(&cl::Device) -> Result<T>,
) -> Result<T> {
    let mut reasons = Vec::new();
    for device in devices {
        match attempt(device) {
            Ok(value) => return Ok(value),
            Err(error) => reasons.push(format!("{}: {error}", device.name())),
        }
    }
    Err(Error::Sharing(reasons.join("; ")))
}

/// Tries paths in child processes. It holds no OpenGL object, so it can run on another thread
/// while your window stays responsive.
#[derive(Clone, Debug, Default)]
pub struct Trial {
    /// The description of the OpenGL that the results are for.
    opengl: String,
    egl: bool,
    under_x11: bool,
    cache: Option<Cache>,
    afresh: bool,
}

/// What the trials of one device found.
#[derive(Clone, Debug)]
pub struct Survey {
    device: cl::Device,
    verdicts: [Result<()>; TRIED.len()],
}

impl Survey {
    /// The device that was tried.
    pub fn device(&self) -> &cl::Device {
        &self.device
    }

    /// Fails with the reason if `path` did not pass. The paths that copy need no trial.
    pub fn verdict(&self, path: Path) -> Result<()> {
        TRIED
            .iter()
            .position(|&tried| tried == tried_as(path))
            .map_or(Ok(()), |index| self.verdicts[index].clone())
    }

    /// Whether the two APIs can use the same texture, by [`Path::Interop`] or [`Path::External`].
    pub fn shares(&self) -> bool {
        self.verdict(Path::Interop).or(self.verdict(Path::External)).is_ok()
    }
}

/// The result of an earlier trial: why it failed, or an empty text if it passed. `None` if `cache` has no
/// result under `key`, or one that is too old to trust.
fn remembered(cache: &Cache, key: &str) -> Option<String> {
    let failure = String::from_utf8_lossy(&cache.load(key)?).into_owned();
    // The machine may only have been busy, and Vulkan can be installed with no change to the other drivers.
    let may_pass_later = failure.contains(parent::HUNG) || failure.contains("Vulkan");
    let age = cache.file(key).metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default();
    (!may_pass_later || age < RETRY_AFTER).then_some(failure)
}

/// The path whose trial speaks for `path`.
fn tried_as(path: Path) -> Path {
    if path == Path::SharedPbo { Path::Interop } else { path }
}

impl Trial {
    /// A trial of the drivers behind `gl`. In a child, this runs the test and exits.
    pub fn new(gl: &gl::Context) -> Self {
        child::serve(Some(gl));
        let egl = gl.binding().is_some_and(|binding| binding.name == "EGL");
        Self { opengl: gl.description(), egl, ..Self::default() }
    }

    /// Keeps passes and failures in `cache`, until a driver changes. A time-out, or trouble with
    /// Vulkan, is kept for an hour.
    pub fn cached(self, cache: Cache) -> Self {
        Self { cache: Some(cache), ..self }
    }

    /// Tries again whatever the cache says, and updates it.
    pub fn afresh(self) -> Self {
        Self { afresh: true, ..self }
    }

    /// Tries as if the program had started under X11 and not Wayland. Some drivers share only there.
    pub fn under_x11(self) -> Self {
        Self { under_x11: true, egl: false, ..self }
    }

    /// Tries one path on one device. The error says what went wrong.
    pub fn run(&self, device: &cl::Device, path: Path) -> Result<()> {
        let path = tried_as(path);
        if !TRIED.contains(&path) {
            return Ok(());
        }
        if let Some(shortfall) = device.shortfall() {
            return Err(Error::Sharing(shortfall));
        }
        let index = cl::Device::all()?.iter().position(|other| other == device);
        let index = index.ok_or_else(|| Error::Sharing("a child process cannot find this device".into()))?;
        let task = Task { path, device: index, egl: self.egl };
        let Self { opengl, under_x11, .. } = self;
        let version = env!("CARGO_PKG_VERSION");
        let key = format!("trial {version} {task} {under_x11}\n{opengl}\n{}", device.fingerprint());

        let known = self.cache.as_ref().filter(|_| !self.afresh).and_then(|cache| remembered(cache, &key));
        let failure = match known {
            Some(failure) => failure,
            None => {
                let failure = parent::run(task, *under_x11)?.unwrap_or_default();
                if let Some(cache) = &self.cache {
                    cache.store(&key, failure.as_bytes());
                }
                failure
            }
        };
        if failure.is_empty() { Ok(()) } else { Err(Error::Sharing(failure)) }
    }

    /// Tries every path on `device`, all at once.
    pub fn survey(&self, device: &cl::Device) -> Survey {
        let verdicts = std::thread::scope(|scope| {
            TRIED.map(|path| scope.spawn(move || self.run(device, path))).map(|thread| {
                thread.join().unwrap_or_else(|_| Err(Error::Sharing("the trial's thread stopped".into())))
            })
        });
        Survey { device: device.clone(), verdicts }
    }

    /// Surveys the device that is best to use. That is the first of `devices`, unless it cannot share and
    /// another of about the same strength can. A copy costs little, so a laptop's strong GPU that copies
    /// beats its weak one that shares.
    pub fn best_of(&self, devices: &[cl::Device]) -> Result<Survey> {
        let (first, others) =
            devices.split_first().ok_or_else(|| Error::Invalid("there is no device to try".into()))?;
        let survey = self.survey(first);
        if survey.shares() {
            return Ok(survey);
        }
        let is_about_as_strong = |other: &&cl::Device| 4 * other.strength >= 3 * first.strength;
        let mut rivals = others.iter().filter(is_about_as_strong).map(|other| self.survey(other));
        Ok(rivals.find(Survey::shares).unwrap_or(survey))
    }
}
