//! Sharing done wrong on purpose, in a child process where a crash does no harm.
//!
//! The library rules these mistakes out, so they are made with its raw handles.
#![allow(unsafe_code)]

use std::io::Read;
use std::process::{Command, Stdio};
use std::ptr::null;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use cardioid::interop::Sharing;
use cardioid::{cl, gl};
use glow::HasContext;

use crate::process;

const SIZE: [u32; 2] = [67, 45];
/// The child's answer starts with this, because a driver may print lines of its own.
const ANSWER: &str = "cardioid-answer:";
const TIME_LIMIT: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mistake {
    /// Running a kernel on a texture that OpenCL has not acquired.
    NoAcquire,
    /// Sharing a texture whose filter needs mipmaps that it lacks.
    IncompleteTexture,
    /// `write_imageui` into a normalised texture.
    WrongWrite,
    /// Using the texture in OpenGL without waiting for OpenCL.
    NoWait,
}

impl Mistake {
    pub const ALL: [Self; 4] = [Self::NoAcquire, Self::IncompleteTexture, Self::WrongWrite, Self::NoWait];

    pub fn name(self) -> &'static str {
        match self {
            Self::NoAcquire => "No acquire",
            Self::IncompleteTexture => "Incomplete texture",
            Self::WrongWrite => "The wrong write",
            Self::NoWait => "No synchronisation",
        }
    }

    /// Has a child process make the mistake on `device`, and says what the driver did.
    pub fn in_child(self, device: &cl::Device) -> Result<String> {
        let index = super::index_of(device)?;
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["lecture-mistake", &(self as usize).to_string(), &index.to_string()]);
        let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        // A pipe that nobody reads would fill, and stop a driver that prints a lot.
        let mut pipe = child.stdout.take().context("the child has no stdout")?;
        let reader = std::thread::spawn(move || {
            let mut output = Vec::new();
            pipe.read_to_end(&mut output).map(|_| output)
        });
        let deadline = Instant::now() + TIME_LIMIT;
        let status = loop {
            if let Some(status) = child.try_wait()? {
                break status;
            }
            if Instant::now() > deadline {
                child.kill()?;
                // A process that is stuck in a driver may take long to end.
                std::thread::spawn(move || child.wait());
                return Ok(format!("No answer: the driver hung for {} s.", TIME_LIMIT.as_secs()));
            }
            std::thread::sleep(Duration::from_millis(10));
        };
        let output = reader.join().map_err(|_| anyhow!("cannot read the child's answer"))??;
        let answer = String::from_utf8_lossy(&output)
            .lines()
            .find_map(|line| line.strip_prefix(ANSWER).map(str::to_owned));
        Ok(answer.unwrap_or_else(|| format!("No answer: the driver crashed ({status}).")))
    }

    /// Makes the mistake, and returns how many pixels came out wrong.
    fn wrong_pixels(self, gl: &gl::Context, sharing: &Sharing) -> Result<usize> {
        let program =
            cl::Program::build(sharing.context(), include_str!("../../../../kernels/pattern.cl"), "")?;
        let launch_frame = |name: &str, image: &cl::Image, frame: u32| {
            sharing.queue().launch(&program.kernel(name)?, &[image, &frame], SIZE, None)
        };
        let launch = |name: &str, image: &cl::Image| launch_frame(name, image, 1);

        // The right picture comes from an image that is not shared.
        let plain = cl::Image::new(sharing.context(), SIZE)?;
        let mut expected = vec![[0; 4]; (SIZE[0] * SIZE[1]) as usize];
        launch("pattern", &plain)?;
        sharing.queue().read_image(&plain, &mut expected)?;

        let texture = gl::Texture::new(gl, SIZE, gl::Format::Rgba8)?;
        if self == Self::IncompleteTexture {
            texture.bind();
            // SAFETY: the context is current. This is OpenGL's default filter, which needs mipmaps.
            unsafe {
                gl.api().tex_parameter_i32(
                    glow::TEXTURE_2D,
                    glow::TEXTURE_MIN_FILTER,
                    glow::NEAREST_MIPMAP_LINEAR as i32,
                )
            };
        }
        let mut shared = sharing.share_texture(texture)?;
        if self == Self::NoAcquire {
            // SAFETY: the handle is a live image. Using it now is the mistake, which this process is for.
            let image = unsafe { cl::Image::from_raw(sharing.context(), shared.as_raw()) }?;
            launch("pattern", &image)?.wait()?;
        } else if self == Self::NoWait {
            let (queue, memory) = (sharing.queue().as_raw(), shared.as_raw());
            let failed = |code: i32| anyhow!("OpenCL returned {code}");
            // SAFETY: the queue and the image are live, and the process ends before their events matter.
            unsafe {
                let image = cl::Image::from_raw(sharing.context(), memory)?;
                cl3::gl::enqueue_acquire_gl_objects(queue, 1, &memory, 0, null()).map_err(failed)?;
                // Other pictures come first, so that OpenCL is still busy when OpenGL looks.
                for frame in (1..=500).rev() {
                    launch_frame("pattern", &image, frame)?;
                }
                cl3::gl::enqueue_release_gl_objects(queue, 1, &memory, 0, null()).map_err(failed)?;
            }
        } else {
            let kernel = if self == Self::WrongWrite { "pattern_unsigned" } else { "pattern" };
            let image = shared.acquire()?;
            launch(kernel, &image)?.wait()?;
        }
        Ok(shared.gl().download().iter().zip(expected).filter(|(pixel, expected)| *pixel != expected).count())
    }
}

/// The child: makes one mistake on one device, and answers with what happened.
pub fn commit(mistake: usize, device: usize) -> Result<()> {
    process::end_with_parent();
    let mistake = Mistake::ALL.get(mistake).context("there is no such mistake")?;
    let attempt = || {
        let gl = gl::Context::hidden()?;
        let sharing =
            Sharing::with_device(&gl, cl::Device::all()?.get(device).context("the device has gone")?)?;
        anyhow::Ok(match mistake.wrong_pixels(&gl, &sharing) {
            Ok(0) if *mistake == Mistake::NoWait && sharing.is_implicit() => {
                "The picture was right. This driver lists cl_khr_gl_event, which promises that. Others do not.".into()
            }
            Ok(0) => "No error, and the picture was right. That is luck, not a promise.".into(),
            Ok(wrong) => format!("No error, but {wrong} of {} pixels were wrong.", SIZE[0] * SIZE[1]),
            Err(error) => format!("{error}."),
        })
    };
    let answer = attempt().unwrap_or_else(|error| format!("Not executed: {error:#}."));
    process::print(&format!("\n{ANSWER}{answer}\n"))
}
