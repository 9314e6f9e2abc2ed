//! A million particles that trace a Julia set. Drag to choose the set, turn the wheel to zoom, and press
//! Space to start again.
//!
//! **Purpose:** a first program on `Link`, which runs on any OpenCL driver. Where the drivers share, the
//! particles never leave the GPU.
//!
//! **Flow:** link a vertex buffer once; then in each frame read the input, run the kernel, draw.

use cardioid::winit::keyboard::KeyCode;
use cardioid::{cl, gl, interop};

const COUNT: u32 = 1_000_000;
const FIRST_C: [f32; 2] = [-0.2, 0.68];
const FIRST_ZOOM: f32 = 0.7;

const KERNEL: &str = concat!(include_str!("../kernels/random.h"), include_str!("particles.cl"));

const VERTEX: &str = "#version 330 core
    layout(location = 0) in vec4 particle; // xy is where to draw it, and zw is its point of the set.
    uniform vec2 scale;
    out vec3 light;
    void main() {
        gl_Position = vec4(scale * particle.xy, 0.0, 1.0);
        gl_PointSize = 1.0;
        light = 0.08 + 0.05 * cos(4.0 * length(particle.zw) + vec3(0.0, 1.0, 2.0));
    }";

const FRAGMENT: &str = "#version 330 core
    in vec3 light;
    out vec4 colour;
    void main() { colour = vec4(light, 0.0); }";

fn main() -> cardioid::Result<()> {
    interop::serve_trial();
    gl::interact("Particles", |context| {
        let link = interop::Link::new(context)?;
        let kernel = cl::Program::build(link.context(), KERNEL, "")?.kernel("move")?;
        let shaders = gl::Program::new(context, VERTEX, FRAGMENT)?;
        let mut particles = link.buffer(COUNT as usize * size_of::<[f32; 4]>())?;
        println!("Drawing through {}", particles.path());
        let (mut c, mut zoom) = (FIRST_C, FIRST_ZOOM);
        let mut frame = 0_u32;

        Ok(move |input: &gl::Input| {
            let [width, height] = input.size.map(|side| side as f32);
            zoom *= 1.2_f32.powf(input.wheel);
            if let Some([x, y]) = input.cursor
                && !input.buttons.is_empty()
            {
                c = [(2.0 * x - width) / height / zoom, (height - 2.0 * y) / height / zoom];
            }
            if input.pressed.contains(&KeyCode::Space) {
                (c, zoom) = (FIRST_C, FIRST_ZOOM);
            }

            particles
                .write(|buffer| link.queue().launch_grid(&kernel, &[buffer, &frame, &c], [COUNT], None))?;
            shaders.set("scale", &[zoom * height / width, zoom])?;
            shaders.draw(gl::Primitive::Points, particles.gl());
            frame = frame.wrapping_add(1);
            Ok(())
        })
    })
}
