//! The commands, and the arguments of each.

use std::ffi::OsString;
use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use cardioid::gl;
use clap::{Args, Parser, Subcommand, ValueEnum};

use super::picture::{DeviceArgs, KernelArgs, SceneArgs};
use super::values::{self, PathChoice};
use crate::bench::Suite;
use crate::engine::Channel;
use crate::fractal::View;

/// A real-time Mandelbrot viewer whose OpenCL kernel writes straight into the OpenGL texture
#[derive(Parser)]
#[command(name = "cardioid", version, args_conflicts_with_subcommands = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub view: ViewArgs,
}

#[derive(Subcommand)]
pub enum Command {
    /// Open the viewer (the default)
    View(ViewArgs),
    /// Open an interactive lecture on OpenCL-OpenGL sharing
    Lecture(LectureArgs),
    /// Save a picture, without opening a window
    Render(RenderArgs),
    /// Save a video of a zoom, of a rising iteration limit or of your own kernel
    Animate(AnimateArgs),
    /// Find the minibrot (a small copy of the set) of lowest period in a view
    Find(FindArgs),
    /// Measure what sharing gains here, or time kernels, latency and deep zooms
    Bench(BenchArgs),
    /// Show the results of several benchmark runs side by side
    Compare(CompareArgs),
    /// Run any OpenCL program, and report its mistakes in sharing
    Check(CheckArgs),
    /// List the drivers, and find out whether they can share
    Doctor {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Make one of the lecture's mistakes. The lecture runs this as a child process
    #[command(hide = true, name = "lecture-mistake")]
    Mistake { mistake: usize, device: usize },
    /// Run one heat of the lecture's race. The lecture runs this as a child process
    #[command(hide = true, name = "lecture-race")]
    Race { heat: String, device: usize },
}

#[derive(Args)]
pub struct ViewArgs {
    /// How the kernel's pixels reach the OpenGL texture
    #[arg(long, default_value = "auto", value_parser = values::path())]
    pub path: PathChoice,
    /// Fly from the whole set to LOCATION, or to a built-in place if none is given
    #[arg(long)]
    pub tour: bool,
    /// Where the tour starts: a location file, a bookmark or a built-in place [default: the whole set]
    #[arg(long, value_name = "LOCATION", requires = "tour")]
    pub from: Option<PathBuf>,
    /// How many times a second the tour doubles the zoom [default: about 4, but the tour takes from 4 to 40
    /// seconds]
    #[arg(long, value_name = "X", requires = "tour", value_parser = values::speed, allow_hyphen_values = true)]
    pub speed: Option<f64>,
    /// Quit this long after the first picture
    #[arg(long, value_name = "SECONDS", value_parser = values::seconds, allow_hyphen_values = true)]
    pub exit_after: Option<Duration>,
    /// Save the picture on exit (.png, .ppm or .gif)
    #[arg(long, value_name = "FILE")]
    pub screenshot: Option<PathBuf>,
    /// Save frame statistics on exit, as JSON
    #[arg(long, value_name = "FILE")]
    pub stats: Option<PathBuf>,
    /// Save a timeline on exit, for the Perfetto trace viewer
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
    #[command(flatten)]
    pub scene: SceneArgs,
    #[command(flatten)]
    pub device: DeviceArgs,
    #[command(flatten)]
    pub kernel: KernelArgs,
}

#[derive(Args)]
pub struct LectureArgs {
    /// Results from `cardioid bench --json`, to show if this machine cannot share
    #[arg(long, value_name = "BENCH.json")]
    pub recorded: Option<PathBuf>,
    /// Save the lecture as a handout, without opening a window
    #[arg(long, value_name = "FILE.pdf", conflicts_with_all = ["screenshot", "stats", "trace", "kernel"])]
    pub export: Option<PathBuf>,
    #[command(flatten)]
    pub view: ViewArgs,
}

#[derive(Args)]
pub struct RenderArgs {
    /// The file to write: .png, .ppm, .gif, or .npy for numbers
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    /// Which numbers to write into an .npy file [default: count]
    #[arg(long, value_parser = values::named::<Channel>(), conflicts_with = "kernel")]
    pub channel: Option<Channel>,
    #[command(flatten)]
    pub scene: SceneArgs,
    #[command(flatten)]
    pub device: DeviceArgs,
    #[command(flatten)]
    pub kernel: KernelArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Sweep {
    /// Zoom from the whole set, or from the place that --from names, to LOCATION
    Zoom,
    /// Raise the iteration limit from 1 to the location's own
    Iterations,
}

#[derive(Args)]
pub struct AnimateArgs {
    /// The video to write: a .gif, an .mp4 (needs ffmpeg), or a folder for numbered PNGs
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    /// What changes during the video [default: zoom; with --kernel, the view stays still while the kernel
    /// runs]
    #[arg(long)]
    pub sweep: Option<Sweep>,
    /// Where the zoom starts: a location file, a bookmark or a built-in place [default: the whole set]
    #[arg(long, value_name = "LOCATION")]
    pub from: Option<PathBuf>,
    /// Start and stop gently
    #[arg(long)]
    pub ease: bool,
    /// Stay on the last view for this long at the end
    #[arg(long, value_name = "SECONDS", value_parser = values::seconds, allow_hyphen_values = true)]
    pub hold: Option<Duration>,
    /// The number of frames, without those of --hold [default: 30 for each tenfold zoom; with --sweep
    /// iterations, the limit or 300, whichever is less; otherwise 300]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000), allow_hyphen_values = true)]
    pub frames: Option<u32>,
    /// How many times a second the zoom doubles. This sets the number of frames
    #[arg(long, value_name = "X", value_parser = values::speed, conflicts_with = "frames", allow_hyphen_values = true)]
    pub speed: Option<f64>,
    /// Render only frames A to B - 1, counted from 0
    #[arg(long, value_name = "A..B", value_parser = values::range, allow_hyphen_values = true)]
    pub range: Option<Range<u32>>,
    /// Frames a second
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..=240), allow_hyphen_values = true)]
    pub fps: u32,
    #[command(flatten)]
    pub scene: SceneArgs,
    #[command(flatten)]
    pub device: DeviceArgs,
    #[command(flatten)]
    pub kernel: KernelArgs,
}

#[derive(Args)]
pub struct FindArgs {
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    /// Save the minibrot's location
    #[arg(short, long, value_name = "FILE.f3.toml")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub scene: SceneArgs,
}

#[derive(Args)]
pub struct BenchArgs {
    /// The locations that the deep or the flight suite measures [default: built-in places]
    #[arg(value_name = "LOCATION")]
    pub locations: Vec<PathBuf>,
    /// What to measure [default: paths, or deep if there are locations]
    #[arg(long, value_parser = values::named::<Suite>())]
    pub suite: Option<Suite>,
    /// A picture size to measure; may be repeated
    #[arg(long, value_name = "WxH", value_parser = View::parse_size, allow_hyphen_values = true)]
    pub size: Vec<[u32; 2]>,
    /// Finish sooner, by measuring fewer sizes and fewer runs
    #[arg(long)]
    pub quick: bool,
    /// A texture format for the paths suite; may be repeated [default: rgba8]
    #[arg(long, value_parser = values::named::<gl::Format>())]
    pub format: Vec<gl::Format>,
    /// Measure with a stand-in for your kernel that runs for this many milliseconds
    #[arg(long, value_name = "MS", value_parser = values::milliseconds, conflicts_with = "kernel", allow_hyphen_values = true)]
    pub kernel_ms: Option<Duration>,
    /// A refresh rate for the latency suite; may be repeated [default: 60 and 144]
    #[arg(long, value_name = "HZ", value_parser = values::hertz, allow_hyphen_values = true)]
    pub refresh: Vec<f64>,
    /// Save the report as Markdown
    #[arg(long, value_name = "FILE")]
    pub markdown: Option<PathBuf>,
    /// Save the results as JSON
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    /// Save the results as CSV
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    /// Save a chart as SVG
    #[arg(long, value_name = "FILE")]
    pub svg: Option<PathBuf>,
    #[command(flatten)]
    pub device: DeviceArgs,
    #[command(flatten)]
    pub kernel: KernelArgs,
}

#[derive(Args)]
pub struct CompareArgs {
    /// Results from `cardioid bench --json`. With only one file, its whole report is printed
    #[arg(value_name = "BENCH.json", required = true)]
    pub files: Vec<PathBuf>,
    /// Save the tables as Markdown
    #[arg(long, value_name = "FILE")]
    pub markdown: Option<PathBuf>,
    /// Save a chart as SVG
    #[arg(long, value_name = "FILE")]
    pub svg: Option<PathBuf>,
}

#[derive(Args)]
pub struct CheckArgs {
    /// Imitate sharing by copying, even where a driver can share
    #[arg(long)]
    pub imitate: bool,
    /// Save the findings as JSON
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    /// The program to check, followed by its arguments
    #[arg(value_name = "PROGRAM", required = true, trailing_var_arg = true)]
    pub command: Vec<OsString>,
}
