//! A folder, a display and a running program for each test.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};

#[path = "../../src/app/testing/common.rs"]
mod common;
pub use common::*;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_cardioid");
pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Something that `scripts/test` builds beside the program.
pub fn built(name: &str) -> PathBuf {
    let path = Path::new(PROGRAM).with_file_name(name);
    assert!(path.exists(), "{name} is not built: run scripts/test");
    path
}

struct Killed(Child);

impl Drop for Killed {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

pub struct Sandbox {
    folder: tempfile::TempDir,
    environment: Vec<(&'static str, String)>,
    servers: Vec<Killed>,
}

impl Sandbox {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let data = folder.path().join("data").display().to_string();
        Self {
            folder,
            environment: vec![("XDG_DATA_HOME", data), ("RUST_LOG", "cardioid=debug".into())],
            servers: Vec::new(),
        }
    }

    pub fn with(mut self, name: &'static str, value: &str) -> Self {
        self.environment.push((name, value.into()));
        self
    }

    pub fn with_display(self) -> Self {
        self.with_screen("1400x900x24")
    }

    /// Has the viewer say where its cards and texts are. See [`Window::layout`].
    pub fn with_labels(self) -> Self {
        self.with("RUST_LOG", "cardioid=debug,cardioid::layout=trace")
    }

    /// Builds the program that drops files on a window.
    pub fn with_dropping(self) -> Self {
        self.succeed(
            Path::new("cc"),
            &format!("{ROOT}/tests/programs/drop.c -o drop -Wall -Wextra -Werror -lX11"),
        );
        self
    }

    pub fn with_screen(mut self, screen: &str) -> Self {
        let arguments = ["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", screen];
        let mut server = Command::new("Xvfb")
            .args(arguments)
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let number = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        self.servers.push(Killed(server));
        self.with("DISPLAY", &format!(":{number}"))
    }

    /// The process of the first server, which is the display's.
    pub fn server(&self) -> u32 {
        self.servers[0].0.id()
    }

    /// Starts a server that lasts as long as the sandbox.
    pub fn serve(&mut self, program: &str, arguments: &str) {
        self.servers.push(Killed(
            self.command(program, arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap(),
        ));
    }

    /// Loads the test layer, playing `driver`. Each gets its own file, as another driver would have.
    pub fn with_layer(self, driver: &str) -> Self {
        let link = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("layer-{driver}.so"));
        std::os::unix::fs::symlink(built("libcardioid_test_layer.so"), &link).ok();
        self.with("OPENCL_LAYERS", link.to_str().unwrap()).with("LAYER_DRIVER", driver)
    }

    /// Has Cardioid start with nothing remembered. The drivers keep their own caches.
    pub fn with_empty_cache(self) -> Self {
        let (cache, shared) = (self.path("cache"), dirs::cache_dir().unwrap());
        self.with("XDG_CACHE_HOME", cache.to_str().unwrap())
            .with("POCL_CACHE_DIR", shared.join("pocl/kcache").to_str().unwrap())
            .with("MESA_SHADER_CACHE_DIR", shared.to_str().unwrap())
    }

    /// Turns on Mesa's two OpenCL drivers, rusticl and Clover, on the CPU.
    pub fn with_mesa(self) -> Self {
        self.with("RUSTICL_ENABLE", "llvmpipe").with("LP_CL", "1")
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_slice(&self.read(name)).unwrap()
    }

    pub fn files(&self) -> Vec<String> {
        let mut names: Vec<_> = self
            .folder
            .path()
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    /// A picture's RGB bytes, as ffmpeg decodes them.
    pub fn decode(&self, name: &str) -> Vec<[u8; 3]> {
        let output = self
            .command("ffmpeg", &format!("-v error -i {name} -f rawvideo -pix_fmt rgb24 -"))
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        output.stdout.as_chunks().0.to_vec()
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(arguments.split_whitespace()).current_dir(self.folder.path()).stdin(Stdio::null());
        command
            .env_remove("RUSTICL_ENABLE")
            .env_remove("DISPLAY")
            .env_remove("WAYLAND_DISPLAY")
            .envs(self.environment.iter().cloned());
        command
    }

    /// Runs the program, expecting `status`. Returns stdout and then stderr.
    pub fn expect(&self, status: i32, arguments: &str) -> String {
        self.expect_of(Path::new(PROGRAM), status, arguments)
    }

    fn expect_of(&self, program: &Path, status: i32, arguments: &str) -> String {
        let Output { status: actual, stdout, stderr } = self.command(program, arguments).output().unwrap();
        let text = String::from_utf8_lossy(&[stdout, stderr].concat()).into_owned();
        assert_eq!(actual.code(), Some(status), "cardioid {arguments}\n{text}");
        text
    }

    /// Runs another program, which must succeed. Returns stdout and then stderr.
    pub fn succeed(&self, program: &Path, arguments: &str) -> String {
        self.expect_of(program, 0, arguments)
    }

    pub fn run(&self, arguments: &str) -> String {
        self.expect(0, arguments)
    }

    pub fn open(&self, arguments: &str) -> Window<'_> {
        self.open_program(Path::new(PROGRAM), arguments, "Cardioid")
    }

    pub fn open_program(&self, program: &Path, arguments: &str, title: &str) -> Window<'_> {
        let log = std::fs::File::create(self.path("log")).unwrap();
        let mut process = Killed(self.command(program, arguments).stderr(log).spawn().unwrap());
        let id = until("the window", || {
            assert!(
                process.0.try_wait().unwrap().is_none(),
                "{}",
                String::from_utf8_lossy(&self.read("log"))
            );
            // The search fails for as long as it finds nothing.
            let found =
                self.command("xdotool", &format!("search --onlyvisible --name {title}")).output().unwrap();
            String::from_utf8(found.stdout).unwrap().lines().next().map(str::to_owned)
        });
        self.xdotool(&format!("windowfocus --sync {id}"));
        Window { sandbox: self, process, id }
    }

    fn xdotool(&self, arguments: &str) {
        self.succeed(Path::new("xdotool"), arguments);
    }
}

pub struct Window<'a> {
    sandbox: &'a Sandbox,
    process: Killed,
    id: String,
}

/// A test that fails with the window still open prints the end of the program's log.
impl Drop for Window<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let log = self.log();
            let lines: Vec<&str> = log.lines().collect();
            eprintln!("The log ends with:\n{}", lines[lines.len().saturating_sub(30)..].join("\n"));
        }
    }
}

impl Window<'_> {
    /// Runs xdotool, with `W` standing for the window.
    pub fn send(&self, arguments: &str) -> &Self {
        self.sandbox.xdotool(&arguments.replace(" W", &format!(" {}", self.id)));
        self
    }

    /// Drops the sandbox's file `name` on the window. The sandbox must have been made [`Sandbox::with_dropping`].
    pub fn drop_file(&self, name: &str) -> &Self {
        let arguments = format!("{} {}", self.id, self.sandbox.path(name).display());
        self.sandbox.succeed(&self.sandbox.path("drop"), &arguments);
        self
    }

    pub fn process_id(&self) -> u32 {
        self.process.0.id()
    }

    pub fn log(&self) -> String {
        String::from_utf8_lossy(&self.sandbox.read("log")).into()
    }

    pub fn wait_for(&self, text: &str) -> &Self {
        until(text, || self.log().contains(text).then_some(()));
        self
    }

    /// Waits until the viewer has taken every event sent so far, and has no work left. It logs each
    /// key, so a key that does nothing marks the end of the events.
    pub fn rests(&self) -> &Self {
        const MARK: &str = "pressed Pause";
        let earlier = self.log().len();
        self.send("key Pause");
        until("the viewer to rest", || {
            self.log()[earlier..].split_once(MARK)?.1.contains("at rest").then_some(())
        });
        self
    }

    /// What the screen shows in the window.
    pub fn pixels(&self) -> Vec<[u8; 3]> {
        assert!(
            self.sandbox
                .command("xwd", &format!("-silent -id {} -out window.xwd", self.id))
                .status()
                .unwrap()
                .success()
        );
        self.sandbox.decode("window.xwd")
    }

    /// Whether the window shows `picture`, apart from the Menu button in its top right corner.
    pub fn shows(&self, picture: &[[u8; 3]], width: usize) -> bool {
        let is_button = |at: usize| at / width < 42 && at % width + 70 >= width;
        let pixels = self.pixels();
        pixels.len() == picture.len()
            && (0..pixels.len()).all(|at| is_button(at) || pixels[at] == picture[at])
    }

    /// Quits and expects a clean exit. Returns stderr.
    pub fn quit(self) -> String {
        self.send("key ctrl+q");
        self.ends_with(0)
    }

    /// Waits for the exit, expecting `code`. Returns stderr.
    pub fn ends_with(mut self, code: i32) -> String {
        let status = until("the exit", || self.process.0.try_wait().unwrap());
        assert_eq!(status.code(), Some(code), "{status}\n{}", self.log());
        self.log()
    }
}

/// A figure from the layer's last line.
pub fn layer_count(log: &str, name: &str) -> u64 {
    let rest =
        log.rsplit_once(&format!(" {name}=")).unwrap_or_else(|| panic!("the layer was not loaded:\n{log}")).1;
    rest.split_whitespace().next().unwrap().parse().unwrap()
}

/// A NumPy file.
pub fn npy(kind: &str, fortran: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if fortran { "True" } else { "False" };
    let header = format!("{{'descr': '{kind}', 'fortran_order': {order}, 'shape': ({shape}), }}");
    [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:117}\n").as_bytes(), data].concat()
}

/// The numbers of a NumPy file that the program wrote.
pub fn numbers<T>(sandbox: &Sandbox, name: &str, read: fn([u8; 4]) -> T) -> Vec<T> {
    sandbox.read(name)[128..].as_chunks().0.iter().copied().map(read).collect()
}
