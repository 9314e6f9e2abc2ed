//! The timelines of a shared frame and a copied one, made with the calls of the examples.

use std::time::Instant;

use anyhow::Result;
use cardioid::interop::{Link, Path, Target};
use cardioid::timeline::{self, Recording, Track};
use cardioid::{cl, gl};

use crate::engine::device::DeviceEngine;
use crate::engine::{Compiler, Painter, compute_afresh};
use crate::fractal::Scene;
use crate::lecture::facts::{Lane, Span, Timeline};

const SIZE: [u32; 2] = [1920, 1080];

/// Each frame begins by drawing the previous picture, as in a real loop. That draw is what the shared
/// frame's `glFinish` waits for.
pub fn timelines(link: &Link, compiler: &Compiler) -> Result<Vec<Timeline>> {
    let (gl, queue, format) = (link.gl(), link.queue(), gl::Format::Rgba8);
    let (mut engine, canvas) = (DeviceEngine::new(compiler, true)?, gl::Canvas::new(gl, SIZE)?);
    canvas.bind();
    let runs = if queue.context().device().info().is_cpu { 3 } else { 21 };
    // Runs `frame` several times, and keeps the timeline of the run with the median time.
    let mut median = |shared: bool, frame: &mut dyn FnMut(&mut dyn Painter) -> Result<()>| {
        let mut frames = Vec::new();
        for _ in 0..runs {
            let painter = super::painter_of(compute_afresh(&mut engine, &Scene::home(SIZE))?)?;
            let (recording, start) = (Recording::start(), Instant::now());
            frame(painter)?;
            let ms = 1e3 * start.elapsed().as_secs_f64();
            frames.push(Timeline {
                shared,
                ms,
                spans: recording.take().iter().filter_map(|span| convert(span, start)).collect(),
            });
        }
        frames.sort_by(|a, b| a.ms.total_cmp(&b.ms));
        anyhow::Ok(frames.swap_remove(frames.len() / 2))
    };

    let mut texture = link.sharing(Path::Interop)?.explicit().texture(SIZE, format)?;
    let shared = median(true, &mut |painter| {
        texture.gl().draw();
        // The acquire first calls glFinish, and the release waits for OpenCL.
        let image = texture.acquire()?;
        painter.paint(Target::Image(&image))?;
        Ok(image.release()?)
    })?;

    let (image, texture) = (cl::Image::new(queue.context(), SIZE)?, gl::Texture::new(gl, SIZE, format)?);
    let mut host = cl::Pinned::new(queue, format.bytes(SIZE))?;
    let copied = median(false, &mut |painter| {
        texture.draw();
        painter.paint(Target::Image(&image))?;
        queue.read_image(&image, host.contents())?;
        texture.upload(host.contents())?;
        gl.finish();
        Ok(())
    })?;
    Ok(vec![shared, copied])
}

fn convert(span: &timeline::Span, start: Instant) -> Option<Span> {
    let name = match (span.track, span.name.as_str()) {
        // NVIDIA's events for these only repeat the kernel's times.
        (Track::Cl, "acquire" | "release") => return None,
        // The library waits for the release's event, where the example finishes the queue.
        (_, "clWaitForEvents") => "clFinish",
        (_, name) if name == "glFinish" || crate::stages::STAGES.contains(&name) => name,
        (Track::Host, _) => "launch",
        _ => "kernel",
    };
    let lane = match span.track {
        Track::Host => Lane::Host,
        Track::Cl => Lane::Cl,
        Track::Gl => Lane::Gl,
    };
    let [start_ms, ms] =
        [span.start.duration_since(start), span.duration].map(|time| 1e3 * time.as_secs_f64());
    Some(Span { lane, name: name.into(), start_ms, ms })
}
