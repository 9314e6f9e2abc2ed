//! Finding out whether sharing works, by trying it where a crash does no harm.
//!
//! No query can be trusted: some drivers share without listing the extension, and others list it
//! and then crash, hang or scramble the picture.

use std::io::{BufRead, BufReader};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{OnceLock, mpsc};
use std::time::{Duration, Instant};

use super::Sharing;
use crate::{Error, Result, cl, gl};

/// Set in a child, to the index of the device to try.
const DEVICE_VARIABLE: &str = "CARDIOID_PROBE_DEVICE";
/// Starts a child's answer, which drivers' own chatter does not.
const ANSWER: &str = "cardioid-answer:";
const SUCCESS: &str = "ok";
const TIME_LIMIT: Duration = Duration::from_secs(10);

/// The index of the device that [`probe`] saw sharing.
pub(super) static PROVEN: OnceLock<usize> = OnceLock::new();

/// Tests sharing for real: a kernel writes a pattern into a shared texture and OpenGL reads it
/// back, for each device in turn, in a child process with a time limit.
///
/// **Call it first in `main`.** The child is this same program, and there the call runs the test
/// and exits.
pub fn probe() -> Result<()> {
    serve();
    let index = first_success(&cl::Device::all()?, |index, _| device(index, &[]).map(|()| index))?;
    PROVEN.get_or_init(|| index);
    Ok(())
}

/// The first success of `attempt`, or every device's reason.
pub(super) fn first_success<T>(
    devices: &[cl::Device],
    attempt: impl Fn(usize, &cl::Device) -> Result<T>,
) -> Result<T> {
    let mut reasons = Vec::new();
    for (index, device) in devices.iter().enumerate() {
        match attempt(index, device) {
            Ok(value) => return Ok(value),
            Err(error) => reasons.push(format!("{}: {error}", device.name())),
        }
    }
    Err(Error::Sharing(reasons.join("; ")))
}

/// Tests the device at `index` in a child, whose environment lacks the variables in `without`.
pub fn device(index: usize, without: &[&str]) -> Result<()> {
    let answer = ask(|command| {
        command.env(DEVICE_VARIABLE, index.to_string());
        for name in without {
            command.env_remove(name);
        }
    });
    match answer {
        Ok(answer) if answer == SUCCESS => Ok(()),
        Ok(reason) | Err(reason) => Err(Error::Sharing(reason)),
    }
}

/// In a child started by [`device`], runs the test and exits. Elsewhere does nothing.
pub fn serve() {
    let Some(index) = std::env::var(DEVICE_VARIABLE).ok().and_then(|text| text.parse::<usize>().ok()) else {
        return;
    };
    let outcome = gl::Context::hidden().and_then(|gl| {
        let devices = cl::Device::all()?;
        let device = devices.get(index).ok_or_else(|| Error::Sharing("the device has gone".into()))?;
        check_pattern(&Sharing::if_it_runs_gl(&gl, device)?)
    });
    answer(&outcome.map_or_else(|error| error.to_string(), |()| SUCCESS.into()));
}

/// Gives a child's answer to [`ask`], and exits.
pub fn answer(text: &str) -> ! {
    println!("\n{ANSWER}{}", text.replace('\n', " "));
    std::process::exit(0)
}

/// Runs this program again and returns its [`answer`], or how it ended without one.
pub fn ask(prepare: impl FnOnce(&mut Command)) -> std::result::Result<String, String> {
    let cannot_start = |error: std::io::Error| format!("cannot start a child process to try it: {error}");
    let mut command = Command::new(std::env::current_exe().map_err(cannot_start)?);
    prepare(&mut command);
    let mut child = command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .map_err(cannot_start)?;

    let (sender, receiver) = mpsc::channel();
    let output = child.stdout.take();
    std::thread::spawn(move || {
        let mut lines = output
            .into_iter()
            .flat_map(|output| BufReader::new(output).split(b'\n'))
            .map_while(|line| line.ok());
        sender.send(
            lines.find_map(|line| String::from_utf8_lossy(&line).strip_prefix(ANSWER).map(str::to_owned)),
        )
    });
    let deadline = Instant::now() + TIME_LIMIT;
    let answer = receiver.recv_timeout(TIME_LIMIT).ok().flatten();
    while answer.is_none() && Instant::now() < deadline {
        if let Ok(Some(status)) = child.try_wait() {
            return Err(crash(status));
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    // A process stuck in a driver can outlast even this, so it is reaped on another thread.
    child.kill().ok();
    std::thread::spawn(move || child.wait());
    answer.ok_or_else(|| format!("the driver hung (no answer in {} s)", TIME_LIMIT.as_secs()))
}

fn crash(status: ExitStatus) -> String {
    format!("the driver crashed ({status})")
}

/// An odd size, so that a wrong row pitch shows.
pub(super) const PATTERN_SIZE: [u32; 2] = [67, 45];

pub(super) fn pattern_program(sharing: &Sharing) -> Result<cl::Program> {
    cl::Program::build(sharing.context(), include_str!("../../kernels/engine/pattern.cl"), "")
}

/// How many of `pixels` differ from what kernels/engine/pattern.cl writes for `frame`.
pub fn wrong_pixels(pixels: &[[u8; 4]], width: u32, frame: u32) -> usize {
    let expected = |index: u32| {
        let (x, y) = (index % width, index / width);
        [
            x.wrapping_add(frame) as u8,
            y.wrapping_add(frame >> 8) as u8,
            (x * 7 + y * 13 + (frame >> 16)) as u8,
            255,
        ]
    };
    (0..).zip(pixels).filter(|&(index, pixel)| *pixel != expected(index)).count()
}

/// Two frames, so that a texture which is updated only once shows too.
fn check_pattern(sharing: &Sharing) -> Result<()> {
    let mut shared = sharing.texture(PATTERN_SIZE, gl::Format::Rgba8)?;
    let kernel = pattern_program(sharing)?.kernel("pattern")?;
    for frame in [1_u32, 0x5a_a5_5a] {
        let image = shared.acquire()?;
        sharing.queue().launch(&kernel, &[&*image, &frame], PATTERN_SIZE, None)?;
        image.release()?;
        let wrong = wrong_pixels(&shared.gl().download(), PATTERN_SIZE[0], frame);
        if wrong > 0 {
            let all = shared.gl().area();
            return Err(Error::Sharing(format!(
                "the driver scrambled a test pattern ({wrong} of {all} pixels were wrong)"
            )));
        }
    }
    Ok(())
}
