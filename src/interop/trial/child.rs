//! What a trial's child process does: a kernel writes a pattern, and OpenGL must draw exactly that.

use std::fmt;
use std::io::Write;
use std::time::Duration;

use glutin_winit::ApiPreference;

use crate::interop::routes::InPlace;
use crate::interop::{Link, LinkedTexture, Path, Sharing, Target};
use crate::{Error, Result, cl, gl};

/// Set in a child, to its [`Task`].
pub(super) const VARIABLE: &str = "CARDIOID_TRIAL";
/// Starts each line that the child sends. The name of a [`Step`] or a verdict follows.
pub(super) const PREFIX: &str = "cardioid-trial:";
pub(super) const PASSED: &str = "passed";
pub(super) const FAILED: &str = "failed:";

/// An odd size, so that a wrong row pitch shows.
const SMALL: [u32; 2] = [67, 45];
/// For an external image, Vulkan, OpenGL and OpenCL must agree on how the pixels are tiled. They choose
/// the tiling by the image's size, so a small image proves little.
const LARGE: [u32; 2] = [1283, 723];

#[derive(Clone, Copy)]
pub(super) struct Task {
    pub path: Path,
    /// The device's place in the list of all.
    pub device: usize,
    /// Whether the parent's OpenGL came through EGL.
    pub egl: bool,
}

impl fmt::Display for Task {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} {} {}", self.path, self.device, self.egl)
    }
}

impl Task {
    fn parse(text: &str) -> Option<Self> {
        let [path, device, egl] = text.split(' ').collect::<Vec<&str>>()[..] else { return None };
        let path = *Path::ALL.iter().find(|known| known.name() == path)?;
        Some(Self { path, device: device.parse().ok()?, egl: egl.parse().ok()? })
    }
}

/// What the child is doing. Each step has its own time limit, so a slow compiler is not called hung.
#[derive(Clone, Copy)]
pub(super) enum Step {
    Starting,
    Sharing,
    Building,
}

impl Step {
    pub const ALL: [Self; 3] = [Self::Starting, Self::Sharing, Self::Building];

    pub fn name(self) -> &'static str {
        match self {
            Self::Starting => "starting",
            Self::Sharing => "sharing",
            Self::Building => "building a kernel",
        }
    }

    pub fn limit(self) -> Duration {
        Duration::from_secs(match self {
            Self::Starting => 30,
            Self::Sharing => 10,
            Self::Building => 60,
        })
    }
}

fn send(message: &str) {
    writeln!(std::io::stdout(), "\n{PREFIX}{}", message.replace('\n', " ")).ok();
}

/// Ends this process once its parent has gone, because nothing else would end a child that a driver has hung.
/// The parent ignores the empty lines.
#[allow(unsafe_code)]
fn end_with_parent() {
    std::thread::spawn(|| {
        while writeln!(std::io::stdout()).is_ok() {
            std::thread::sleep(Duration::from_secs(1));
        }
        // SAFETY: `_exit` takes any status. It runs none of the driver's exit handlers, which could hang too.
        unsafe { libc::_exit(1) }
    });
}

/// In a child, runs the test with `gl` or a context of its own, and exits.
pub(super) fn serve(gl: Option<&gl::Context>) {
    let Some(task) = std::env::var(VARIABLE).ok().as_deref().and_then(Task::parse) else { return };
    end_with_parent();
    send(Step::Starting.name());
    // OpenCL is loaded first. A driver that brings a newer libstdc++ cannot load after OpenGL's older one.
    cl::Device::all().ok();
    let binding = if task.egl { ApiPreference::PreferEgl } else { ApiPreference::FallbackEgl };
    let gl = match gl {
        Some(gl) => Ok(gl.clone()),
        None => gl::Context::hidden_through(binding),
    };
    match gl.and_then(|gl| attempt(&gl, task)) {
        Ok(()) => send(PASSED),
        Err(error) => send(&format!("{FAILED}{error}")),
    }
    std::process::exit(0)
}

fn attempt(gl: &gl::Context, task: Task) -> Result<()> {
    let devices = cl::Device::all()?;
    let device = devices.get(task.device).ok_or_else(|| Error::Sharing("the device has gone".into()))?;
    let size = if task.path == Path::External { LARGE } else { SMALL };
    send(Step::Sharing.name());
    let queue = || cl::Queue::new(&cl::Context::new(device)?);
    let mut link = match task.path {
        Path::External => Link::from_sharing(&Sharing::external(gl, &queue()?)?),
        Path::Mapped => Link::from_queue(gl, &queue()?),
        _ => Link::from_sharing(&Sharing::if_it_runs_gl(gl, device)?),
    };
    // A link that had no trial refuses `mapped`, and this is that trial.
    link.mapped = Ok(());
    let mut texture = link.texture_on(task.path, size, gl::Format::Rgba8)?;

    send(Step::Building.name());
    let program = cl::Program::build(link.context(), include_str!("../../../kernels/pattern.cl"), "")?;
    let (for_image, for_buffer) = (program.kernel("pattern")?, program.kernel("pattern_buffer")?);
    let launch = |target: Target, frame: u32| {
        let kernel = if matches!(target, Target::Image(_)) { &for_image } else { &for_buffer };
        link.queue().launch(kernel, &[&target, &frame], size, None)
    };
    // Some drivers go on compiling at the first launch.
    let bytes = gl::Format::Rgba8.bytes(size);
    if task.path == Path::Mapped {
        InPlace::new(&link, bytes)?.check_in_place(|_, buffer| launch(Target::Buffer(buffer), 0))?;
    } else {
        launch(Target::Image(&cl::Image::new(link.context(), size)?), 0)?.wait()?;
    }

    send(Step::Sharing.name());
    // Two frames, so that a texture which is updated only once shows too.
    for frame in [1, 0x5a_a5_5a] {
        texture.paint_either(|target| launch(target, frame))?;
        check_drawn(gl, &texture, size, frame)?;
    }
    Ok(())
}

/// Fails unless `texture` draws what `kernels/pattern.cl` writes for `frame`.
fn check_drawn(gl: &gl::Context, texture: &LinkedTexture, size: [u32; 2], frame: u32) -> Result<()> {
    let canvas = gl::Canvas::new(gl, size)?;
    canvas.bind();
    texture.draw();
    let expected = |index: u32| {
        let (x, y) = (index % size[0], index / size[0]);
        [x + frame, y + (frame >> 8), x * 7 + y * 13 + (frame >> 16), 255].map(|channel| channel as u8)
    };
    let pixels = gl.read_pixels(size)?;
    match (0..).zip(&pixels).filter(|&(index, pixel)| *pixel != expected(index)).count() {
        0 => Ok(()),
        wrong => Err(Error::Sharing(format!(
            "the driver scrambled a test pattern ({wrong} of {} pixels were wrong)",
            pixels.len()
        ))),
    }
}
