//! The renderer for machines without OpenCL, and the oracle that the kernels are tested against.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;

use super::random::{JITTER_TILE, jitter};
pub use super::simd::{Rules, iterate};
use super::{
    Arithmetic, Cell, Complex, Deep, Grid, Plan, Real, Reference, Rung, Scene, Srgb, perturb, shade,
};
use crate::Result;

/// Pixels that a thread takes at a time.
const BATCH: usize = 64;

/// Renders on the host's cores, keeping its reference orbit from one picture to the next.
pub struct Renderer {
    arithmetic: Arithmetic,
    deep: Option<(Plan, Deep<f64>)>,
    /// If set, the orbit depends on this and the view alone, and not on earlier views.
    pub pinned: Option<Plan>,
}

/// The points of a grid's pixels, without the rounding that a plain sum would add.
pub struct Points {
    centre: [[f64; 2]; 2],
    step: [f64; 2],
    middle: [f64; 2],
    down: f64,
}

impl Points {
    /// Prepares for `grid`.
    pub fn new(grid: &Grid) -> Self {
        Self {
            centre: grid.centre.each_ref().map(f64::split),
            step: f64::split(&grid.step),
            middle: grid.middle(),
            down: grid.down,
        }
    }

    /// Steps along each axis from the centre to a position in pixels.
    fn steps(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        [x - self.middle[0], (y - self.middle[1]) * self.down]
    }

    /// The point at a position in pixels.
    pub fn at(&self, position: [f64; 2]) -> [f64; 2] {
        let steps = self.steps(position);
        // The step in two halves, whose products with a count of pixels are exact.
        let coarse = f64::from_bits(self.step[0].to_bits() & !0 << 26);
        let fine = (self.step[0] - coarse) + self.step[1];
        [0, 1].map(|axis| {
            let ([high, low], product) = (self.centre[axis], coarse * steps[axis]);
            let sum = high + product;
            let taken = sum - high;
            sum + (((high - (sum - taken)) + (product - taken)) + (fine * steps[axis] + low))
        })
    }
}

impl Renderer {
    /// With `fp64` off, only `f32` is iterated directly. Perturbation here always uses `f64`.
    pub fn new(fp64: bool) -> Self {
        Self {
            arithmetic: if fp64 { Arithmetic::FreeDouble } else { Arithmetic::SingleOnly },
            deep: None,
            pinned: None,
        }
    }

    /// How `scene` is iterated.
    pub fn rung(&self, scene: &Scene) -> Result<Rung> {
        let rung = Rung::choose(&scene.grid(), scene.precision, self.arithmetic)?;
        Ok(Rung { double: rung.double || rung.perturbed, ..rung })
    }

    /// The cells of `rows` for one sample, of every `stride`th pixel each way. `None` if cancelled.
    pub fn cells(
        &mut self,
        scene: &Scene,
        rows: Range<u32>,
        sample: u32,
        stride: u32,
        cancel: &AtomicBool,
    ) -> Result<Option<Vec<Cell>>> {
        let (grid, rung, limit) = (scene.grid(), self.rung(scene)?, scene.view.limit());
        let current = self.deep.as_ref().map(|(plan, _)| plan);
        let plan = self
            .pinned
            .as_ref()
            .or(current)
            .map_or_else(|| Plan::new(&grid, limit), |plan| plan.or_own(&grid, limit, true));
        if rung.perturbed && !current.is_some_and(|current| current.includes(&plan)) {
            let Some(reference) = Reference::compute(plan, cancel) else { return Ok(None) };
            self.deep = Some((reference.plan.clone(), Deep::new(&reference)));
        }
        let deep = self
            .deep
            .as_ref()
            .filter(|_| rung.perturbed)
            .map(|(plan, deep)| (grid.steps_from(&plan.point), deep));
        let rules = Rules { limit, escape_radius: scene.view.escape_radius, shortcuts: true, cancel };
        let (points, step) = (Points::new(&grid), grid.wide_step);
        let offsets = (sample > 0).then(|| jitter(sample));
        let (stride, top) = (stride as usize, rows.start as usize);
        let width = (scene.size[0] as usize).div_ceil(stride);

        let mut cells = vec![Cell::INSIDE; width * rows.len().div_ceil(stride)];
        cells.par_chunks_mut(BATCH).enumerate().for_each(|(batch, cells)| {
            let place = |index: usize| {
                let (x, y) = (
                    (batch * BATCH + index) % width * stride,
                    (batch * BATCH + index) / width * stride + top,
                );
                let offset = offsets
                    .as_ref()
                    .map_or([0.0; 2], |tile| tile[y % JITTER_TILE * JITTER_TILE + x % JITTER_TILE]);
                ([x as f64 + f64::from(offset[0]), y as f64 + f64::from(offset[1])], offset)
            };
            let places: [([f64; 2], [f32; 2]); BATCH] = std::array::from_fn(place);
            if let Some((centre, deep)) = deep {
                for (cell, (position, _)) in cells.iter_mut().zip(places) {
                    let [re, im] =
                        [0, 1].map(|axis| (centre[axis] + points.steps(position)[axis]) * step.mantissa);
                    *cell = perturb::cell(
                        deep,
                        Complex::new(re, im, step.exponent),
                        limit,
                        rules.escape_radius,
                        cancel,
                    );
                }
            } else {
                iterate(
                    &places.map(|(position, _)| points.at(position))[..cells.len()],
                    rung.double,
                    rules,
                    cells,
                );
            }
            cells.iter_mut().zip(places).for_each(|(cell, (_, offset))| cell.offset = offset);
        });
        Ok((!cancel.load(Ordering::Relaxed)).then_some(cells))
    }
}

/// The colours of `cells`, which are in rows of `width`.
pub fn colour(scene: &Scene, cells: &[Cell], width: u32) -> Vec<[u8; 4]> {
    let limit = scene.view.limit();
    let colours = scene.palette.colours(limit);
    (0..cells.len())
        .into_par_iter()
        .map(|index| shade::colour(cells, width as usize, index, &colours, limit, scene.relief))
        .collect()
}

/// Averages pictures in linear light.
#[derive(Default)]
pub struct Average {
    srgb: Srgb,
    sums: Vec<[u32; 3]>,
    samples: u32,
}

impl Average {
    /// Starts again.
    pub fn clear(&mut self) {
        self.sums.clear();
        self.samples = 0;
    }

    /// Adds `pixels`, and replaces them with the mean so far.
    pub fn blend(&mut self, pixels: &mut [[u8; 4]]) {
        self.sums.resize(pixels.len(), [0; 3]);
        self.samples += 1;
        self.sums.par_iter_mut().zip(pixels).for_each(|(sum, pixel)| {
            self.srgb.add(sum, *pixel);
            if self.samples > 1 {
                *pixel = self.srgb.mean(*sum, self.samples);
            }
        });
    }
}
