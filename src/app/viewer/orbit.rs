//! The orbit of one point, written by a kernel into a vertex buffer and drawn as a line.

use anyhow::Result;
use cardioid::interop::{Link, LinkedBuffer};
use cardioid::{cl, gl};

use crate::engine::{Build, Compiler};
use crate::fractal::Scene;

/// Points of the orbit that are drawn.
const POINTS: u32 = 256;
const BYTES: usize = POINTS as usize * size_of::<[f32; 4]>();

/// A vertex buffer, the kernel that fills it and the shaders that draw it.
pub struct OrbitLine {
    kernel: Build<cl::Kernel>,
    compiler: Compiler,
    vertices: LinkedBuffer,
    program: gl::Program,
}

/// Launches the kernel that fills `vertices`. Its five pairs of numbers are the first z, c, the view's
/// centre, the view's turn, and the scale from the plane to the screen.
fn launch(
    queue: &cl::Queue,
    kernel: &cl::Kernel,
    power: u32,
    [z, c, centre, turn, to_screen]: [[f32; 2]; 5],
    vertices: &cl::Buffer,
) -> Result<cl::Event> {
    Ok(queue.launch_grid(kernel, &[&power, &z, &c, &centre, &turn, &to_screen, vertices], [POINTS], None)?)
}

impl OrbitLine {
    pub fn new(link: &Link, compiler: &Compiler) -> Result<Self> {
        let (vertex, fragment) =
            (include_str!("../../../shaders/orbit.vert"), include_str!("../../../shaders/orbit.frag"));
        let (vertices, program) = (link.buffer(BYTES)?, gl::Program::new(link.gl(), vertex, fragment)?);
        let kernel = compiler.start(|builder| {
            let kernel = builder.program("orbit.cl", "")?.kernel("orbit")?;
            launch(&builder.queue, &kernel, 2, [[0.0; 2]; 5], &cl::Buffer::new(builder.context(), BYTES)?)?
                .wait()?;
            Ok(kernel)
        });
        Ok(Self { kernel, compiler: compiler.clone(), vertices, program })
    }

    pub fn is_on(&self, device: &cl::Device) -> bool {
        self.compiler.device() == device
    }

    /// Draws the orbit of the point at `position`, or nothing while a kernel is being built.
    pub fn draw(&mut self, scene: &Scene, position: [f64; 2]) -> Result<()> {
        let Some(kernel) = self.kernel.get()?.filter(|_| !self.compiler.is_busy()) else { return Ok(()) };
        let (view, grid) = (&scene.view, scene.view.grid());
        let [point, centre] =
            [view.point_at(position), grid.centre].map(|point| point.map(|part| part.to_f64() as f32));
        let turn = grid.turn.map(|part| part as f32);
        let per_pixel = 2.0 / grid.wide_step.scaled(0).max(1e-20);
        let to_screen =
            [per_pixel / f64::from(view.size[0]), -grid.down * per_pixel / f64::from(view.size[1])]
                .map(|n| n as f32);
        let [z, c] = match scene.formula.seed() {
            Some(seed) => [point, seed.map(|part| part as f32)],
            None => [[0.0; 2], point],
        };
        self.vertices.write(|buffer| {
            launch(
                self.compiler.queue(),
                &kernel,
                scene.formula.power,
                [z, c, centre, turn, to_screen],
                buffer,
            )
        })?;
        self.program.draw(gl::Primitive::LineStrip, self.vertices.gl());
        self.program.draw(gl::Primitive::Points, self.vertices.gl());
        Ok(())
    }
}
