//! Finished pictures of any size, a strip at a time, on a device or on the host.

use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::Renderer;
use super::field::reserve;
use crate::fractal::{Cell, Plan, Rung, Scene, native};
use crate::interop::paths::{Painter, Target};
use crate::{Result, cl};

/// Pixels in a strip. A CPU device keeps about 150 bytes of host memory for each.
const STRIP_PIXELS: u32 = 1 << 21;

/// Some rows of a picture.
pub enum Strip {
    /// RGBA.
    Pixels(Vec<[u8; 4]>),
    /// The counts at pixels' centres.
    Counts(Vec<u32>),
}

enum Engine {
    Device(Box<Renderer>, cl::Queue, cl::Buffer),
    Native(native::Renderer),
}

/// Renders to the host's memory.
pub struct Exporter {
    engine: Engine,
    /// How the last strip was iterated.
    pub rung: Option<Rung>,
}

impl Exporter {
    /// Renders on `device`, or without one on the host's cores.
    pub fn new(device: Option<&cl::Device>, fp64: bool) -> Result<Self> {
        let engine = match device {
            Some(device) => {
                let queue = cl::Queue::new(&cl::Context::new(device)?)?;
                let output = cl::Buffer::new(queue.context(), 16)?;
                Engine::Device(Box::new(Renderer::new(&queue, fp64, None)?), queue, output)
            }
            None => Engine::Native(native::Renderer::new(fp64)),
        };
        Ok(Self { engine, rung: None })
    }

    /// Has one reference orbit, that of `last`, serve every picture that it can. A frame of an
    /// animation then comes out the same whichever frames were rendered before it.
    pub fn head_for(&mut self, last: &Scene) {
        let plan = Plan::new(&last.grid(), last.view.limit());
        match &mut self.engine {
            Engine::Device(renderer, ..) => renderer.references.pinned = Some(plan),
            Engine::Native(renderer) => renderer.pinned = Some(plan),
        }
    }

    /// The rows of each strip of a picture, from the top.
    pub fn strips([width, height]: [u32; 2]) -> impl Iterator<Item = Range<u32>> {
        let rows = STRIP_PIXELS / width;
        (0..height).step_by(rows as usize).map(move |top| top..height.min(top + rows))
    }

    /// Renders `rows` of `scene` as counts or as pixels, reporting the share done to `progress`.
    pub fn strip(
        &mut self,
        scene: &Scene,
        rows: Range<u32>,
        counts: bool,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Strip> {
        let scene = &Scene { samples: if counts { 1 } else { scene.samples }, ..scene.clone() };
        // Slopes need the rows on either side.
        let margin = u32::from(scene.relief && !counts);
        let padded = rows.start.saturating_sub(margin)..scene.size[1].min(rows.end + margin);
        let width = scene.size[0] as usize;
        let as_counts = |cells: Vec<Cell>, limit: u32| {
            Strip::Counts(cells.iter().map(|cell| cell.count.min(limit)).collect())
        };
        let mut report = |samples: f64| progress(samples / f64::from(scene.samples));

        let mut pixels = vec![[0; 4]; if counts { 0 } else { width * padded.len() }];
        match &mut self.engine {
            Engine::Device(renderer, queue, output) => {
                renderer.forget_pixels();
                loop {
                    let status =
                        renderer.advance_rows(scene, padded.clone(), None, Duration::from_millis(100))?;
                    self.rung = status.rung;
                    report(f64::from(status.samples - 1) + status.finished);
                    if status.complete {
                        break;
                    }
                }
                if counts {
                    return Ok(as_counts(renderer.cells()?, scene.view.limit()));
                }
                reserve(queue.context(), output, size_of_val(&pixels[..]))?;
                renderer.paint(Target::Pixels(output))?;
                queue.read(output, &mut pixels)?;
            }
            Engine::Native(renderer) => {
                self.rung = Some(renderer.rung(scene)?);
                let mut average = native::Average::default();
                for sample in 0..scene.samples {
                    let cells = renderer
                        .cells(scene, padded.clone(), sample, 1, &AtomicBool::new(false))?
                        .unwrap_or_default();
                    report(f64::from(sample + 1));
                    if counts {
                        return Ok(as_counts(cells, scene.view.limit()));
                    }
                    pixels = native::colour(scene, &cells, scene.size[0]);
                    average.blend(&mut pixels);
                }
            }
        }
        pixels.truncate(width * (rows.end - padded.start) as usize);
        pixels.drain(..width * (rows.start - padded.start) as usize);
        Ok(Strip::Pixels(pixels))
    }

    /// All of a picture's pixels.
    pub fn pixels(&mut self, scene: &Scene) -> Result<Vec<[u8; 4]>> {
        let mut all = Vec::new();
        for rows in Self::strips(scene.size) {
            if let Strip::Pixels(pixels) = self.strip(scene, rows, false, &mut |_| ())? {
                all.extend(pixels);
            }
        }
        Ok(all)
    }
}
