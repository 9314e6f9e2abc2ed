//! A million particles that never leave the GPU.
//!
//! **Purpose:** buffers share as textures do. A kernel moves the vertices that OpenGL draws.
//!
//! **Flow:** share a vertex buffer once; then in each frame acquire it, run the kernel, release,
//! draw. The first frame's kernel also scatters the particles, with `kernels/random.h`.
//!
//! **Calls:** `clCreateFromGLBuffer`, `clEnqueueAcquireGLObjects`, `clEnqueueNDRangeKernel`,
//! `clEnqueueReleaseGLObjects`, `glDrawArrays`.

use cardioid::{cl, gl, interop};

const GRID: [u32; 2] = [1000, 1000];

const KERNEL: &str = concat!(
    include_str!("../kernels/random.h"),
    r"
// Each particle jumps to a square root of z - c, chosen at random. That is z^2 + c run backwards,
// and it draws every particle onto the Julia set of c.
kernel void move(global float4 *particles, uint frame, float time, float aspect)
{
    global float4 *particle = particles + get_global_id(1) * get_global_size(0) + get_global_id(0);
    Random random = random_stream(frame, 5);
    float2 z = frame ? particle->zw : (float2)(random_float(&random), random_float(&random));

    // c travels just inside the main cardioid.
    float angle = 2.2f + 0.15f * time;
    float2 c = 0.49f * (float2)(cos(angle), sin(angle)) - 0.24f * (float2)(cos(2 * angle), sin(2 * angle));

    uint choices = random_uint(&random);
    for (int jump = 0; jump < 4; jump++, choices >>= 1) {
        float2 w = z - c;
        float radius = sqrt(length(w)), turn = atan2(w.y, w.x) / 2;
        z = (choices & 1 ? radius : -radius) * (float2)(cos(turn), sin(turn));
    }

    // It is drawn a random way off, usually a short one, so that together they glow.
    float heading = 2 * M_PI_F * random_float(&random);
    float reach = min(0.03f * pown(log(1 - random_float(&random)), 2), 0.9f);
    float2 shown = 0.7f * (z + reach * (float2)(cos(heading), sin(heading)));
    *particle = (float4)(shown.x / aspect, shown.y, z);
}"
);

const VERTEX: &str = "#version 330 core
    layout(location = 0) in vec4 particle; // Its place on the screen, and in the plane.
    out vec3 light;
    void main() {
        gl_Position = vec4(particle.xy, 0.0, 1.0);
        gl_PointSize = 1.0;
        light = 0.08 + 0.05 * cos(4.0 * length(particle.zw) + vec3(0.0, 1.0, 2.0));
    }";

const FRAGMENT: &str = "#version 330 core
    in vec3 light;
    out vec4 colour;
    void main() { colour = vec4(light, 0.0); }";

fn main() -> cardioid::Result<()> {
    if let Err(reason) = interop::probe() {
        eprintln!("This machine cannot share: {reason}");
        return Ok(());
    }
    gl::animate("Particles", |context| {
        let sharing = interop::Sharing::new(context)?;
        let kernel = cl::Program::build(sharing.context(), KERNEL, "")?.kernel("move")?;
        let shaders = gl::Program::new(context, VERTEX, FRAGMENT)?;
        let mut shared = sharing.buffer((GRID[0] * GRID[1]) as usize * size_of::<[f32; 4]>())?;
        let mut frame: u32 = 0;

        Ok(move |[width, height]: [u32; 2], time: f32| {
            let particles = shared.acquire()?;
            let aspect = width as f32 / height as f32;
            sharing.queue().launch(&kernel, &[&*particles, &frame, &time, &aspect], GRID, None)?;
            particles.release()?;
            shaders.draw(gl::Primitive::Points, shared.gl());
            frame = frame.wrapping_add(1);
            Ok(())
        })
    })
}
