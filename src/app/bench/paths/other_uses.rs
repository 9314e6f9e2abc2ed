//! The two other things that people share: vertices, and a picture that goes from OpenGL to a kernel.

use anyhow::Result;
use cardioid::interop::{Link, Path};
use cardioid::{cl, gl};

use super::Case;
use super::timing::{Contest, Entrant, take_canvas};
use crate::bench::report::Row;
use crate::engine::Compiler;
use crate::engine::device::{Launcher, ROWS};
use crate::job::Mode;

pub const SCENES: [&str; 2] = ["vertices", "gl-to-cl"];

/// For vertices, `shared-pbo` is left out: it would share a buffer, exactly as `interop` does.
fn paths(case: Case) -> impl Iterator<Item = Path> {
    Path::ALL.iter().copied().filter(move |&path| case.scene != "vertices" || path != Path::SharedPbo)
}

pub fn names(case: Case) -> Vec<String> {
    paths(case).map(|path| path.to_string()).collect()
}

pub fn measure(link: &Link, case: Case, quick: bool) -> Result<Vec<Row>> {
    let name = if case.scene == "vertices" { "place_vertices" } else { "read_picture" };
    let kernel = Compiler::new(link.queue(), Mode::Batch)
        .run(move |builder| Launcher::new(builder, &builder.program("gradient.cl", "")?, name, ROWS))?;
    let canvas = gl::Canvas::new(link.gl(), case.size)?;
    canvas.bind();
    if case.scene == "vertices" {
        vertices(link, case, &kernel, quick)
    } else {
        gl_to_cl(link, case, &kernel, &canvas, quick)
    }
}

/// A kernel writes as many bytes of vertices as an RGBA8 picture has, and OpenGL draws them as points.
fn vertices(link: &Link, case: Case, kernel: &Launcher, quick: bool) -> Result<Vec<Row>> {
    let vertex = include_str!("../../../../shaders/orbit.vert");
    let fragment = include_str!("../../../../shaders/orbit.frag");
    let program = &gl::Program::new(link.gl(), vertex, fragment)?;
    // A vertex has the bytes of four pixels.
    let grid = case.size.map(|side| side.div_ceil(2));
    let entrant = |path: Path| {
        let mut buffer = link.buffer_on(path, gl::Format::Rgba32F.bytes(grid))?;
        Ok(Entrant::new(move |(): &mut ()| {
            buffer.write(|vertices| kernel.launch(&[&grid, vertices], grid))?;
            program.draw(gl::Primitive::Points, buffer.gl());
            Ok(buffer.host_bytes())
        }))
    };
    take_canvas(link, case.size)?;
    let entrants = paths(case).map(|path| (path.to_string(), entrant(path))).collect();
    Contest { link, case, subject: (), entrants, take_picture: &|()| take_canvas(link, case.size) }.run(quick)
}

/// OpenGL draws into a texture, and a kernel reads every pixel of it.
fn gl_to_cl(
    link: &Link,
    case: Case,
    kernel: &Launcher,
    canvas: &gl::Canvas,
    quick: bool,
) -> Result<Vec<Row>> {
    let source = &gl::Texture::new(link.gl(), [16, 16], gl::Format::Rgba8)?;
    source.upload(&(0..=255).map(|level: u8| [level, !level, level / 2, 255]).collect::<Vec<[u8; 4]>>())?;
    let (size, queue) = (case.size, link.queue());
    let seen = &cl::Buffer::new(link.context(), gl::Format::Rgba8.bytes(size))?;
    let entrant = |path: Path| {
        let mut texture = link.texture_on(path, size, case.format)?;
        Ok(Entrant::new(move |(): &mut ()| {
            canvas.draw_into(texture.gl()?, || source.draw())?;
            texture.inspect(|image| kernel.launch(&[&size, image, seen], size))?;
            queue.finish()?;
            Ok(texture.host_bytes())
        }))
    };
    let take_picture = |(): &mut ()| {
        let mut pixels = vec![[0; 4]; seen.size() / 4];
        queue.read(seen, &mut pixels)?;
        queue.clear(seen)?;
        Ok(pixels)
    };
    let entrants = paths(case).map(|path| (path.to_string(), entrant(path))).collect();
    Contest { link, case, subject: (), entrants, take_picture: &take_picture }.run(quick)
}
