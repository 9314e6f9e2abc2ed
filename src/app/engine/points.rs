//! A picture that is made of points. OpenGL draws them from a vertex buffer that a kernel has filled,
//! and for a file the host draws the same vertices.

use anyhow::Result;
use cardioid::interop::{Link, LinkedBuffer, Path};
use cardioid::{cl, gl};

use super::Strip;

/// A point's x and y as shares of the picture, its place in the buffer from 0 to 1, and an unused number.
pub type Vertex = [f32; 4];

/// Writes points that are on a device, as a [`super::Painter`] writes pixels.
pub trait Plotter {
    fn cloud(&self) -> Cloud;

    /// Starts the kernels that write a [`Vertex`] for each point.
    fn plot(&mut self, vertices: &cl::Buffer) -> Result<()>;
}

/// How many points there are, and how each looks.
#[derive(Clone, Copy)]
pub struct Cloud {
    count: u32,
    /// A point's diameter in pixels.
    size: f32,
    /// A point's brightness in its middle.
    gain: f32,
}

impl Cloud {
    /// Few points are large and bright. Many are small, and so faint that only a crowd is white.
    pub fn new(count: u32, [width, height]: [u32; 2]) -> Self {
        const MEAN_BRIGHTNESS: f32 = 0.06;
        let pixels_each = width as f32 * height as f32 / count as f32;
        let size = (0.55 * pixels_each.sqrt()).clamp(2.0, 8.0);
        let light_each = std::f32::consts::PI / 12.0 * size * size;
        Self { count, size, gain: (MEAN_BRIGHTNESS * pixels_each / light_each).clamp(0.05, 1.0) }
    }

    pub fn bytes(self) -> usize {
        self.count as usize * size_of::<Vertex>()
    }

    /// Draws on the host what `shaders/points.vert` and `points.frag` draw in OpenGL.
    pub fn draw_on_host(self, vertices: &[Vertex], [width, height]: [u32; 2]) -> Strip {
        const WARM: [f32; 3] = [1.0, 0.62, 0.3];
        const COOL: [f32; 3] = [0.3, 0.56, 1.0];
        let (mut pixels, radius) = (vec![[0.0_f32; 3]; width as usize * height as usize], self.size / 2.0);
        let reach =
            |middle: f32, side: u32| (middle - radius) as u32..((middle + radius).ceil() as u32).min(side);
        for &[x, y, place, _] in vertices {
            let (x, y) = (x * width as f32, y * height as f32);
            for row in reach(y, height) {
                for column in reach(x, width) {
                    let offset = [column as f32 + 0.5 - x, row as f32 + 0.5 - y].map(|part| part / radius);
                    let weight = self.gain * (1.0 - offset[0].powi(2) - offset[1].powi(2)).max(0.0).powi(2);
                    let pixel = &mut pixels[row as usize * width as usize + column as usize];
                    for channel in 0..3 {
                        let light = weight * (WARM[channel] + place * (COOL[channel] - WARM[channel]));
                        pixel[channel] = (light + pixel[channel] * (1.0 - 0.3 * weight)).min(1.0);
                    }
                }
            }
        }
        let byte = |value: f32| (255.0 * value).round() as u8;
        pixels.into_iter().map(|[red, green, blue]| [byte(red), byte(green), byte(blue), 255]).collect()
    }
}

/// A vertex buffer, and the shaders that draw it on black.
pub struct PointLayer {
    pub vertices: LinkedBuffer,
    program: gl::Program,
    black: gl::Texture,
}

impl PointLayer {
    /// Without a `path`, it takes the best that works.
    pub fn new(link: &Link, path: Option<Path>, cloud: Cloud) -> Result<Self> {
        let vertices = match path {
            Some(path) => link.buffer_on(path, cloud.bytes()),
            None => link.buffer(cloud.bytes()),
        }?;
        let (vertex, fragment) =
            (include_str!("../../../shaders/points.vert"), include_str!("../../../shaders/points.frag"));
        let black = gl::Texture::new(link.gl(), [1, 1], gl::Format::Rgba8)?;
        black.upload(&[[0, 0, 0, 255]])?;
        Ok(Self { vertices, program: gl::Program::new(link.gl(), vertex, fragment)?, black })
    }

    /// Has `plotter` fill the vertex buffer. Returns the bytes that this copied to and from the host.
    pub fn plot(&mut self, plotter: &mut dyn Plotter) -> Result<u64> {
        let cloud = plotter.cloud();
        self.program.set("size", &[cloud.size])?;
        self.program.set("gain", &[cloud.gain])?;
        self.vertices.write(|buffer| plotter.plot(buffer))?;
        Ok(self.vertices.host_bytes())
    }

    pub fn draw(&self) {
        self.black.draw();
        self.program.draw(gl::Primitive::Points, self.vertices.gl());
    }
}
