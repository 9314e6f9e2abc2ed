//! The picture behind the overlay, from a device if there is one and otherwise from the host.

mod device;
mod live;
mod native;

use anyhow::{Context, Result, bail};
use cardioid::fractal::Scene;
use cardioid::interop::paths::{Link, Path};
use cardioid::render::{Aim, Awaited, Renderer, Status, Waker};
use cardioid::{cl, gl};

use crate::cli::ViewArgs;
use crate::machine::{self, Devices};
use device::{Maker, OnDevice};
pub use live::Live;
use native::OnHost;

/// What a frame should show.
pub struct Order<'a> {
    pub scene: &'a Scene,
    pub aim: Option<Aim>,
    /// Whether the view is following the hand, which leaves less time for a frame.
    pub moving: bool,
    /// Whether to compute every pixel again.
    pub recompute: bool,
    pub cursor: [f64; 2],
}

/// What a frame did.
#[derive(Default)]
pub struct Frame {
    /// Whether the texture got a new picture.
    pub computed: bool,
    /// Whether all of that picture was computed in this frame.
    pub whole: bool,
    pub host_bytes: u64,
    pub status: Status,
}

enum Engine {
    Device(Box<OnDevice>),
    Host(Box<OnHost>),
}

pub struct Picture {
    /// Why the picture does not come through interop, unless the user chose so.
    pub fallback_reason: Option<String>,
    /// A message for the screen, until it is taken.
    pub notice: Option<String>,
    pub status: Status,
    /// Whether a failing device may be given up for the host.
    may_fall_back: bool,
    fp64: bool,
    waker: Waker,
    engine: Engine,
}

impl Picture {
    pub fn new(
        args: &ViewArgs,
        scene: &Scene,
        devices: &Devices,
        gl: &gl::Context,
        waker: &Waker,
    ) -> Result<Self> {
        let (asked, recipe, fp64) = (args.path.0, args.kernel.recipe(), !args.device.no_fp64);
        let may_fall_back = asked.is_none() && recipe.is_none();
        let on_host = || Engine::Host(Box::new(OnHost::new(gl, fp64, waker)));
        let (engine, fallback_reason, notice) = match devices {
            Devices::Native(_) if recipe.is_some() => return Err(devices.needed_by("--kernel")),
            Devices::Native(_) if asked.is_some() => return Err(devices.needed_by("--path")),
            Devices::Native(reason) => (
                on_host(),
                reason.clone(),
                reason.as_ref().map(|reason| format!("Rendering on the CPU. {reason}")),
            ),
            Devices::OpenCl(list) => match open_device(args, scene, list, gl, waker) {
                Err(error) if may_fall_back => (
                    on_host(),
                    Some(format!("{error:#}")),
                    Some(format!("Rendering on the CPU, because OpenCL failed: {error:#}")),
                ),
                opened => {
                    let device = opened?;
                    let reason = device.link.sharing.as_ref().err().filter(|_| asked.is_none()).cloned();
                    let notice = reason.as_ref().map(|reason| {
                        format!("Copying frames through the host. {reason}. {}", advice(&device.link))
                    });
                    (Engine::Device(Box::new(device)), reason, notice)
                }
            },
        };
        notice.iter().for_each(|notice| log::warn!("{notice}"));
        Ok(Self {
            fallback_reason,
            notice,
            status: Status::default(),
            may_fall_back,
            fp64,
            waker: waker.clone(),
            engine,
        })
    }

    fn device(&self) -> Option<&OnDevice> {
        if let Engine::Device(device) = &self.engine { Some(device) } else { None }
    }

    fn device_mut(&mut self) -> Option<&mut OnDevice> {
        if let Engine::Device(device) = &mut self.engine { Some(device) } else { None }
    }

    /// Brings the texture up to date, as far as a frame has time for.
    pub fn update(&mut self, order: &Order) -> Result<Frame> {
        let frame = match &mut self.engine {
            Engine::Host(host) => host.update(order)?,
            Engine::Device(device) => match device.update(order) {
                Err(error) if self.may_fall_back => {
                    let notice = format!("Rendering on the CPU, because the device failed: {error}");
                    log::warn!("{notice}");
                    self.engine =
                        Engine::Host(Box::new(OnHost::new(&device.link.gl, self.fp64, &self.waker)));
                    (self.fallback_reason, self.notice) = (Some(error.to_string()), Some(notice));
                    return self.update(order);
                }
                frame => frame.context("the device failed")?,
            },
        };
        self.status = frame.status;
        Ok(frame)
    }

    /// Draws over the whole viewport.
    pub fn draw(&self, scene: &Scene) {
        match &self.engine {
            Engine::Device(device) => device.draw(scene),
            Engine::Host(host) => host.draw(scene),
        }
    }

    pub fn draw_orbit(&mut self, scene: &Scene, position: [f64; 2]) -> Result<()> {
        let (false, Engine::Device(device)) = (self.is_building(), &mut self.engine) else { return Ok(()) };
        Ok(device.draw_orbit(scene, position, &self.waker)?)
    }

    pub fn link(&self) -> Option<&Link> {
        self.device().map(|device| &device.link)
    }

    pub fn is_building(&self) -> bool {
        self.status.waiting == Some(Awaited::Kernels)
    }

    pub fn can_share(&self) -> bool {
        self.link().is_some_and(|link| link.sharing.is_ok())
    }

    /// The device's place in the list of all.
    pub fn device_index(&self) -> Option<usize> {
        self.device().map(|device| device.index)
    }

    pub fn path(&self) -> Option<Path> {
        self.device().map(|device| device.path)
    }

    pub fn path_name(&self) -> &'static str {
        self.path().map_or("native", Path::name)
    }

    pub fn device_name(&self) -> String {
        self.link().map_or_else(
            || format!("CPU, {} threads", rayon::current_num_threads()),
            |link| link.queue.context().device().name().into(),
        )
    }

    /// Switches to the next path that can run, and says so.
    pub fn next_path(&mut self) -> String {
        let Some(device) = self.device_mut() else { return "There are no paths without OpenCL".into() };
        let shares = device.link.sharing.is_ok();
        let mut paths = Path::ALL.into_iter().cycle().skip(device.path as usize + 1);
        device.path = paths.find(|path| shares || !path.is_shared()).unwrap_or(device.path);
        format!("Path: {}", device.path)
    }

    pub fn user_kernel(&mut self) -> Option<&mut Live> {
        if let Maker::User(live) = &mut self.device_mut()?.maker { Some(live) } else { None }
    }

    /// Limits a user's kernel's log to the pixel at `position`, or lifts the limit.
    pub fn watch(&mut self, position: [f64; 2]) {
        if let Some(live) = self.user_kernel() {
            let pixel = Some(position.map(|n| n as u32));
            live.watched = if live.watched == pixel { None } else { pixel };
        }
    }
}

/// Links the best of `devices` to `gl`, on the path that was asked for or else the best that works.
fn open_device(
    args: &ViewArgs,
    scene: &Scene,
    devices: &[(usize, cl::Device)],
    gl: &gl::Context,
    waker: &Waker,
) -> Result<OnDevice> {
    let (link, index) = machine::link(gl, devices)?;
    let path = match (args.path.0, &link.sharing) {
        (asked, Ok(_)) => asked.unwrap_or(Path::Interop),
        (Some(path), Err(_)) if !path.is_shared() => path,
        (asked, Err(reason)) => {
            machine::restart_under_x11(gl, index);
            if let Some(path) = asked {
                bail!("--path {path} is not available. {reason}. {}", advice(&link));
            }
            Path::ReadbackPbo
        }
    };
    let maker = match args.kernel.recipe() {
        Some(recipe) => Maker::User(Box::new(Live::new(&link.queue, recipe, scene, waker)?)),
        None => {
            Maker::BuiltIn(Box::new(Renderer::new(&link.queue, !args.device.no_fp64, Some(waker.clone()))?))
        }
    };
    Ok(OnDevice::new(link, index, path, maker)?)
}

fn advice(link: &Link) -> String {
    machine::advice(&link.gl.description(), link.queue.context().device())
}

/// Draws `texture`, which holds every `stride`th pixel of `old`, where it lies in `scene`.
fn draw_moved(texture: &gl::Texture, old: &Scene, stride: u32, scene: &Scene) {
    let moved = stride > 1 || old.view != scene.view || old.size != scene.size;
    let Some(mapping) = moved.then(|| scene.grid().mapping_to(&old.grid())).flatten() else {
        return texture.draw();
    };
    // In the old picture's pixels, a texel is centred on its sample.
    let stride = f64::from(stride);
    let span = texture.size().map(|side| f64::from(side) * stride);
    let corner =
        [0, 1].map(|axis| ((mapping.shift[axis] + 0.5 * (stride - mapping.scale)) / span[axis]) as f32);
    texture.draw_part(
        corner,
        [0, 1].map(|axis| (mapping.scale * f64::from(scene.size[axis]) / span[axis]) as f32),
    );
}
