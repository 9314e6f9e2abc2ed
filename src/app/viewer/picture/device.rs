//! The picture from an OpenCL device.

use std::time::Duration;

use cardioid::fractal::Scene;
use cardioid::interop::paths::{Delivery, Link, Painter, Path, Target};
use cardioid::render::{Awaited, OrbitLine, Renderer, Status, Waker};
use cardioid::{Result, gl};

use super::{Frame, Live, Order, draw_moved};

/// The time that a recomputed frame may take. A slower picture is not counted as one frame.
const WHOLE_FRAME: Duration = Duration::from_millis(250);

/// Whose kernels make the picture.
pub enum Maker {
    BuiltIn(Box<Renderer>),
    User(Box<Live>),
}

/// Fields drop in this order, and the link last.
pub struct OnDevice {
    pub index: usize,
    pub path: Path,
    pub maker: Maker,
    orbit: Option<OrbitLine>,
    /// The texture, the scene in it, and whether its rows are shown bottom first.
    delivery: Option<(Delivery, Scene, bool)>,
    complete: bool,
    pub link: Link,
}

struct NoPainter;

impl Painter for NoPainter {
    fn paint(&mut self, _: Target) -> Result<()> {
        Ok(())
    }
}

impl OnDevice {
    pub fn new(link: Link, index: usize, path: Path, maker: Maker) -> Result<Self> {
        // A driver's first acquire and first draw can take tens of milliseconds: spend them here.
        let mut rehearsal = Delivery::new(&link, path, [64, 64], gl::Format::Rgba8)?;
        rehearsal.deliver(&mut NoPainter)?;
        rehearsal.texture().draw();
        drop(rehearsal);
        Ok(Self { index, path, maker, orbit: None, delivery: None, complete: true, link })
    }

    /// The time that a frame may spend iterating. The rest of it takes a CPU about as long again.
    fn budget(&self, moving: bool) -> Duration {
        Duration::from_micros(match (self.link.queue.context().device().info().is_cpu, moving) {
            (true, _) => 28_000,
            (false, true) => 4_500,
            (false, false) => 12_000,
        })
    }

    pub fn update(&mut self, order: &Order) -> Result<Frame> {
        // Drivers hold up launches while they build.
        if self.orbit.as_mut().map_or(Ok(false), OrbitLine::is_building)? {
            return Ok(Frame {
                status: Status { waiting: Some(Awaited::Kernels), ..Status::default() },
                ..Frame::default()
            });
        }
        let budget = if order.recompute { WHOLE_FRAME } else { self.budget(order.moving) };
        let afresh = order.recompute && self.complete;
        let (painter, format, mirrored, mut status): (&mut dyn Painter, gl::Format, bool, Status) =
            match &mut self.maker {
                Maker::User(live) => match live.prepare(order) {
                    (Some(kernel), status) => {
                        let (format, mirrored) = (kernel.format(), kernel.is_mirrored());
                        (kernel, format, mirrored, status)
                    }
                    (None, status) => return Ok(Frame { status, ..Frame::default() }),
                },
                Maker::BuiltIn(renderer) => {
                    if afresh {
                        renderer.forget_pixels();
                    }
                    let status = renderer.advance(order.scene, order.aim.as_ref(), budget)?;
                    if status.rung.is_none() {
                        return Ok(Frame { status, ..Frame::default() });
                    }
                    (&mut **renderer, gl::Format::Rgba8, false, status)
                }
            };
        self.complete = status.finished == 1.0;

        let shape = (self.path, order.scene.size, format);
        let kept =
            self.delivery.take().map(|(delivery, ..)| delivery).filter(|delivery| delivery.shape() == shape);
        status.changed |= kept.is_none();
        let delivery =
            kept.map_or_else(|| Delivery::new(&self.link, self.path, order.scene.size, format), Ok)?;
        let (delivery, ..) = self.delivery.insert((delivery, order.scene.clone(), mirrored));
        let host_bytes = if status.changed { delivery.deliver(painter)? } else { 0 };
        if let Maker::User(live) = &mut self.maker {
            live.print_log();
        }
        Ok(Frame { computed: status.changed, whole: afresh && self.complete, host_bytes, status })
    }

    /// The texture is behind `scene` only while a kernel is being built.
    pub fn draw(&self, scene: &Scene) {
        match &self.delivery {
            Some((delivery, _, mirrored)) if matches!(self.maker, Maker::User(_)) => {
                delivery.texture().draw_upright(*mirrored)
            }
            Some((delivery, old, _)) => draw_moved(delivery.texture(), old, 1, scene),
            None => {}
        }
    }

    pub fn draw_orbit(&mut self, scene: &Scene, position: [f64; 2], waker: &Waker) -> Result<()> {
        let orbit = self.orbit.take().map_or_else(|| OrbitLine::new(&self.link, waker), Ok)?;
        self.orbit.insert(orbit).draw(scene, position)
    }
}
