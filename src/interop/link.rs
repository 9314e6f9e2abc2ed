//! OpenCL joined to OpenGL by the best path that works here.

use std::cell::OnceCell;
use std::rc::Rc;

use super::routes::InPlace;
use super::{LinkedBuffer, LinkedTexture, Path, Ring, Sharing, Survey, Trial};
use crate::{Error, Result, cl, gl};

/// An OpenCL queue whose output reaches an OpenGL context by the best [`Path`] that works here.
///
/// The same code then runs on every machine: with no copy where the drivers can share, and through
/// the host where they cannot. [`Self::path`] says which it is, and [`Self::reason`] why.
#[derive(Clone)]
pub struct Link {
    // Fields drop in this order.
    queue: cl::Queue,
    interop: Result<Sharing>,
    /// Vulkan takes a tenth of a second to start, so it is started only when it is first used.
    external: Result<Rc<OnceCell<Result<Sharing>>>>,
    pub(super) mapped: Result<()>,
    /// Whether it is safe to give OpenCL memory that OpenGL has mapped. The trial of `mapped` tells: it is
    /// safe if that passed, or failed only because the driver copied the memory.
    pub(super) may_pin: bool,
    gl: gl::Context,
}

impl Link {
    /// Tries the paths in child processes, and links `gl` to the device with the best.
    ///
    /// Each child is this same program: see [`serve_trial`](super::serve_trial). To choose the
    /// device, keep the results, or try on another thread, make the [`Trial`] yourself.
    pub fn new(gl: &gl::Context) -> Result<Self> {
        Self::from_survey(gl, &Trial::new(gl).best_of(&cl::Device::all()?)?)
    }

    /// Links `gl` to the device of `survey`, with the paths that passed it.
    pub fn from_survey(gl: &gl::Context, survey: &Survey) -> Result<Self> {
        let interop = survey.verdict(Path::Interop).and_then(|()| Sharing::with_device(gl, survey.device()));
        let queue = match &interop {
            Ok(sharing) => sharing.queue().clone(),
            Err(_) => cl::Queue::new(&cl::Context::new(survey.device())?)?,
        };
        let external = survey.verdict(Path::External).map(|()| Rc::default());
        let mapped = survey.verdict(Path::Mapped);
        let may_pin = match &mapped {
            Ok(()) => true,
            Err(error) => error.to_string().contains(InPlace::COPIED),
        };
        Ok(Self { queue, interop, external, mapped, may_pin, gl: gl.clone() })
    }

    /// Links `gl` to a queue of your own, with no trial. Only the paths that copy will run.
    pub fn from_queue(gl: &gl::Context, queue: &cl::Queue) -> Self {
        let untried = || Error::Sharing("it was not tried".into());
        Self {
            queue: queue.clone(),
            interop: Err(untried()),
            external: Err(untried()),
            mapped: Err(untried()),
            may_pin: true,
            gl: gl.clone(),
        }
    }

    /// A link through a sharing that you trust, with no trial.
    pub fn from_sharing(sharing: &Sharing) -> Self {
        let link = Self::from_queue(&sharing.gl, sharing.queue());
        if sharing.is_external() {
            Self { external: Ok(Rc::new(OnceCell::from(Ok(sharing.clone())))), ..link }
        } else {
            Self { interop: Ok(sharing.clone()), ..link }
        }
    }

    /// The queue for all kernels that use the link's textures and buffers.
    pub fn queue(&self) -> &cl::Queue {
        &self.queue
    }

    /// The OpenCL context, for building programs and allocating memory.
    pub fn context(&self) -> &cl::Context {
        self.queue.context()
    }

    /// The OpenGL context.
    pub fn gl(&self) -> &gl::Context {
        &self.gl
    }

    /// The first of [`Path::PREFERRED`] that can run.
    pub fn path(&self) -> Path {
        Path::PREFERRED.iter().copied().find(|&path| self.check(path).is_ok()).unwrap_or(Path::Readback)
    }

    /// Why each path that is preferred to [`Self::path`] cannot run. `None` if there is no better one.
    pub fn reason(&self) -> Option<String> {
        let mut refusals = Vec::new();
        for &path in Path::PREFERRED {
            let Err(error) = self.check(path) else { break };
            refusals.push(format!("{path}: {error}"));
        }
        (!refusals.is_empty()).then(|| refusals.join("; "))
    }

    /// Fails with the reason if `path` cannot run.
    pub fn check(&self, path: Path) -> Result<()> {
        match path {
            Path::Interop | Path::SharedPbo => self.interop.as_ref().map(drop),
            Path::External => self.external.as_ref().map(drop),
            Path::Mapped => self.mapped.as_ref().map(drop),
            Path::ReadbackPbo | Path::Readback => Ok(()),
        }
        .map_err(Clone::clone)
    }

    /// The sharing behind `path`, for acquiring and releasing by hand, or why it has none.
    pub fn sharing(&self, path: Path) -> Result<&Sharing> {
        match path {
            Path::Interop | Path::SharedPbo => self.interop.as_ref().map_err(Clone::clone),
            Path::External => {
                let cell = self.external.as_ref().map_err(Clone::clone)?;
                let started = cell.get_or_init(|| Sharing::external(&self.gl, &self.queue));
                started.as_ref().map_err(Clone::clone)
            }
            _ => Err(Error::Invalid(format!("{path} acquires nothing"))),
        }
    }

    /// A texture on the best path. If that path fails, now or later, it moves to the next.
    pub fn texture(&self, size: [u32; 2], format: gl::Format) -> Result<LinkedTexture> {
        LinkedTexture::new(self, Path::PREFERRED, size, format)
    }

    /// A texture on `path` and no other.
    pub fn texture_on(&self, path: Path, size: [u32; 2], format: gl::Format) -> Result<LinkedTexture> {
        LinkedTexture::new(self, &[path], size, format)
    }

    /// A ring of `frames` pictures, on the best path that can make them.
    pub fn ring(&self, size: [u32; 2], format: gl::Format, frames: usize) -> Result<Ring> {
        on_best_path(|path| self.ring_on(path, size, format, frames))
    }

    /// A ring on `path` and no other.
    pub fn ring_on(&self, path: Path, size: [u32; 2], format: gl::Format, frames: usize) -> Result<Ring> {
        Ring::new(self, path, size, format, frames)
    }

    /// A buffer of `size` bytes, such as vertices, on the best path that can make one.
    pub fn buffer(&self, size: usize) -> Result<LinkedBuffer> {
        on_best_path(|path| self.buffer_on(path, size))
    }

    /// A buffer on `path` and no other.
    pub fn buffer_on(&self, path: Path, size: usize) -> Result<LinkedBuffer> {
        LinkedBuffer::new(self, path, size)
    }
}

/// The result of `make` on the first preferred path where it succeeds, or else its failure on `Readback`.
fn on_best_path<T>(make: impl Fn(Path) -> Result<T>) -> Result<T> {
    for &path in Path::PREFERRED {
        if path != Path::Readback
            && let Ok(made) = make(path)
        {
            return Ok(made);
        }
    }
    make(Path::Readback)
}
