//! Rings, and drawing with shaders.

use cardioid::gl::{self, Format};
use cardioid::interop::{self, Link, Path};
use cardioid::{Error, Result};

use crate::{kernel, refuses};

pub fn ring(paths: &[Path]) -> Result<()> {
    const FILL: &str = "kernel void k(write_only image2d_t out, uint level) {
        write_imagef(out, (int2)(get_global_id(0), get_global_id(1)), (float4)(level / 255.0f));
    }";
    interop::serve_trial();
    let link = Link::new(&gl::Context::hidden()?)?;
    let fill = kernel(link.context(), FILL)?;
    let paint = |ring: &mut interop::Ring, level: u32| {
        ring.paint(|image| link.queue().launch(&fill, &[image, &level], image.size(), None)).map(drop)
    };
    let take = |ring: &mut interop::Ring| -> Result<(u64, Vec<[u8; 4]>)> {
        let mut frame = ring.take()?;
        Ok((frame.number(), frame.gl()?.download()))
    };
    refuses(link.ring([2, 1], Format::Rgba8, 0), "from 1 to 16 frames");
    for &path in paths.iter().filter(|&&path| link.check(path).is_ok()) {
        let mut ring = link.ring_on(path, [2, 1], Format::Rgba8, 2)?;
        refuses(ring.take(), "the ring is empty");
        paint(&mut ring, 10)?;
        refuses(ring.paint(|_| Err::<(), _>(Error::Invalid("my mistake".into()))), "my mistake");
        paint(&mut ring, 20)?;
        refuses(paint(&mut ring, 99), "the ring is full");
        assert_eq!(take(&mut ring)?, (0, vec![[10; 4]; 2]), "{path}");
        paint(&mut ring, 30)?;
        std::mem::forget(ring.take()?);
        paint(&mut ring, 40)?;
        assert_eq!(take(&mut ring)?, (2, vec![[30; 4]; 2]), "{path}");

        ring.reshape([3, 1], Format::Rgba8)?;
        paint(&mut ring, 50)?;
        assert_eq!(take(&mut ring)?, (4, vec![[50; 4]; 3]), "{path}");
        // The ring is dropped with a frame in flight.
        paint(&mut ring, 60)?;
    }
    Ok(())
}

pub fn uniforms() -> Result<()> {
    let gl = gl::Context::hidden()?;
    let (canvas, mut point) = (gl::Canvas::new(&gl, [1, 1])?, gl::Buffer::new(&gl, 16)?);
    point.fill(|numbers: &mut [f32]| numbers.copy_from_slice(&[5.0, 0.0, 0.0, 1.0]))?;
    let program = gl::Program::new(
        &gl,
        "#version 330 core
        layout(location = 0) in vec4 point; uniform mat4 place;
        void main() { gl_Position = place * point; gl_PointSize = 1.0; }",
        "#version 330 core
        uniform vec3 tint; uniform float alpha; out vec4 colour;
        void main() { colour = vec4(tint, alpha); }",
    )?;
    program.set("place", &[1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 0., -5., 0., 0., 1.])?;
    program.set("tint", &[0.2, 0.4, 0.6])?;
    program.set("alpha", &[1.0])?;
    refuses(program.set("tnit", &[1.0]), "no uniform `tnit`");
    refuses(program.set("tint", &[1.0]), "1 floats for the uniform `tint`");
    refuses(program.set("tint", &[]), "and not 0");
    canvas.bind();
    program.draw(gl::Primitive::Points, &point);
    assert_eq!(gl.read_pixels([1, 1])?, [[51, 102, 153, 255]]);
    Ok(())
}
