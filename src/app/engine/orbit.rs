//! The orbit of one point, written by a kernel into a vertex buffer and drawn as a line.

use super::job::Waker;
use super::kernels::build;
use super::programs::Slot;
use crate::fractal::Scene;
use crate::interop::SharedBuffer;
use crate::interop::paths::Link;
use crate::{Result, cl, gl};

/// Points of the orbit that are drawn.
const POINTS: u32 = 256;
const BYTES: usize = POINTS as usize * size_of::<[f32; 4]>();

enum Vertices {
    Shared(SharedBuffer),
    Copied(cl::Buffer, gl::Buffer),
}

/// A vertex buffer, the kernel that fills it and the shaders that draw it.
pub struct OrbitLine {
    kernel: Slot<cl::Kernel>,
    vertices: Vertices,
    queue: cl::Queue,
    program: gl::Program,
}

impl OrbitLine {
    /// Shares the buffer if `link` can, and otherwise copies it through the host.
    /// `waker` is called once the kernel is built.
    pub fn new(link: &Link, waker: &Waker) -> Result<Self> {
        let context = link.queue.context();
        let vertices = match &link.sharing {
            Ok(sharing) => Vertices::Shared(sharing.buffer(BYTES)?),
            Err(_) => {
                Vertices::Copied(cl::Buffer::new(context, BYTES)?, gl::Buffer::streaming(&link.gl, BYTES)?)
            }
        };
        let program = gl::Program::new(
            &link.gl,
            include_str!("../../../shaders/orbit.vert"),
            include_str!("../../../shaders/orbit.frag"),
        )?;
        let context = context.clone();
        let kernel = Slot::start(Some(waker), move || {
            let kernel = build(&context, "orbit.cl", "")?.kernel("orbit")?;
            // Some drivers finish compiling at the first launch.
            let (nowhere, scratch) = ([0.0_f32; 2], cl::Buffer::new(&context, BYTES)?);
            let args: [&dyn cl::Arg; 4] = [&nowhere, &nowhere, &nowhere, &scratch];
            cl::Queue::new(&context)?.launch(&kernel, &args, [POINTS, 1], None)?.wait()?;
            Ok(kernel)
        });
        Ok(Self { kernel, vertices, queue: link.queue.clone(), program })
    }

    /// Whether the kernel is still being built.
    pub fn is_building(&mut self) -> Result<bool> {
        Ok(self.kernel.poll()?.is_none())
    }

    /// Draws the orbit of the point at `cursor`, or nothing while the kernel is being built.
    pub fn draw(&mut self, scene: &Scene, cursor: [f64; 2]) -> Result<()> {
        let Some(kernel) = self.kernel.poll()? else { return Ok(()) };
        let grid = scene.grid();
        let [point, centre] = [scene.view.point_at(cursor, scene.size), grid.centre]
            .map(|point| point.map(|part| part.to_f64() as f32));
        let per_pixel = 2.0 / grid.wide_step.scaled(0).max(1e-20);
        let to_screen =
            [per_pixel / f64::from(scene.size[0]), -grid.down * per_pixel / f64::from(scene.size[1])]
                .map(|n| n as f32);
        let write = |buffer: &cl::Buffer| {
            self.queue.launch(&kernel, &[&point, &centre, &to_screen, buffer], [POINTS, 1], None)
        };
        let vertices = match &mut self.vertices {
            Vertices::Shared(shared) => {
                let buffer = shared.acquire()?;
                write(&buffer)?;
                buffer.release()?;
                shared.gl()
            }
            Vertices::Copied(buffer, vertices) => {
                write(buffer)?;
                vertices.fill(|mapped: &mut [f32]| self.queue.read(buffer, mapped))?;
                vertices
            }
        };
        self.program.draw(gl::Primitive::LineStrip, vertices);
        self.program.draw(gl::Primitive::Points, vertices);
        Ok(())
    }
}
