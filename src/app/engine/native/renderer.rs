//! One pass over a picture, on all of the host's cores.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Result, ensure};
use rayon::prelude::*;

use crate::engine::orbits::{Made, OrbitRequest, Reuse, most_steps};
use crate::engine::{Request, Strip};
use crate::fractal::perturb::Tables;
use crate::fractal::random::{JITTER_TILE, jitter};
use crate::fractal::{
    Arithmetic, Cell, Census, Complex, DoubleSpeed, Grid, OrbitPlan, Points, Scene, Shader, Srgb, direct,
    perturb,
};

/// Pixels that a thread takes at a time.
const BATCH: usize = 64;

/// One picture of some rows of a scene: every `stride`th pixel, or a further sample of all.
#[derive(Clone)]
pub struct Pass {
    pub scene: Scene,
    pub rows: Range<u32>,
    pub stride: u32,
    pub sample: u32,
}

impl Pass {
    /// Whether this pass has the counts for `rows` of `scene`, at its own stride.
    pub fn has_counts_of(&self, scene: &Scene, rows: &Range<u32>) -> bool {
        (&self.scene.view, self.scene.iteration, &self.rows) == (&scene.view, scene.iteration, rows)
            && self.scene.formula == scene.formula
            && self.scene.needs_distances() == scene.needs_distances()
    }

    /// Whether this pass is a step towards the picture that `request` asks for.
    pub fn serves(&self, request: &Request) -> bool {
        self.rows == request.rows
            && self.scene.with_samples(request.scene.colouring.samples) == *request.scene
    }
}

/// What a pass gives.
pub struct Rendered {
    /// The mean of the samples so far.
    pub pixels: Strip,
    pub arithmetic: Arithmetic,
    /// The census of the pixels' centres, if the limit is automatic.
    pub census: Option<Census>,
}

/// The orbit's progress.
/// It has a lock of its own, so that the engine can read it while a pass holds the renderer.
#[derive(Default)]
pub(super) struct OrbitWatch {
    pub coming: Option<OrbitRequest>,
    pub cut_short: Option<u32>,
}

/// Keeps the reference orbit, the pixels' centres and the sum of samples from one pass to the next.
pub(super) struct Renderer {
    double: DoubleSpeed,
    orbit: Option<(OrbitPlan, Tables)>,
    watch: Arc<Mutex<OrbitWatch>>,
    /// A video's one orbit.
    /// A view that it cannot serve gets an orbit of its own, so no frame depends on earlier ones.
    pub fixed_plan: Option<OrbitPlan>,
    centres: Option<(Pass, Vec<Cell>)>,
    srgb: Srgb,
    sums: Vec<[u32; 3]>,
}

impl Renderer {
    pub fn new(fp64: bool, watch: Arc<Mutex<OrbitWatch>>) -> Self {
        let double = if fp64 { DoubleSpeed::Free } else { DoubleSpeed::Missing };
        Self {
            double,
            orbit: None,
            watch,
            fixed_plan: None,
            centres: None,
            srgb: Srgb::default(),
            sums: Vec::new(),
        }
    }

    /// The cells of the last pass that took pixels' centres.
    pub fn centres(&self) -> &[Cell] {
        self.centres.as_ref().map_or(&[], |(_, cells)| cells)
    }

    /// Makes a pass. Unless `afresh`, known counts are not iterated again.
    pub fn render(&mut self, pass: &Pass, afresh: bool, cancel: &AtomicBool) -> Result<Rendered> {
        let grid = pass.scene.view.grid();
        let chosen = Arithmetic::choose(&pass.scene, &grid, self.double)?;
        let arithmetic = Arithmetic { double: chosen.double || chosen.perturbed, ..chosen };
        if pass.sample > 0 {
            let mut pixels = colour(pass, &self.iterate(pass, &grid, arithmetic, cancel)?);
            self.average(&mut pixels, pass.sample + 1);
            return Ok(Rendered { pixels, arithmetic, census: self.census(&pass.scene) });
        }
        let known = |(old, _): &(Pass, Vec<Cell>)| {
            old.stride == pass.stride && old.has_counts_of(&pass.scene, &pass.rows)
        };
        if afresh || !self.centres.as_ref().is_some_and(known) {
            self.centres = Some((pass.clone(), self.iterate(pass, &grid, arithmetic, cancel)?));
        }
        let mut pixels = colour(pass, self.centres());
        self.sums.clear();
        self.average(&mut pixels, 1);
        Ok(Rendered { pixels, arithmetic, census: self.census(&pass.scene) })
    }

    fn census(&self, scene: &Scene) -> Option<Census> {
        scene.iteration.limit.is_none().then(|| Census::of(self.centres(), scene.limit()))
    }

    /// Adds `pixels` as the last of `samples`, and replaces them with the mean in linear light.
    fn average(&mut self, pixels: &mut [[u8; 4]], samples: u32) {
        self.sums.resize(pixels.len(), [0; 3]);
        self.sums.par_iter_mut().zip(pixels).for_each(|(sum, pixel)| {
            self.srgb.add(sum, *pixel);
            if samples > 1 {
                *pixel = self.srgb.mean(*sum, samples);
            }
        });
    }

    fn prepare_orbit(&mut self, scene: &Scene, grid: &Grid, cancel: &AtomicBool) -> Result<()> {
        let (formula, limit) = (&scene.formula, scene.limit());
        let current = self.orbit.as_ref().map(|(plan, _)| plan);
        let preferred = self.fixed_plan.as_ref().or(current);
        let plan = preferred.map_or_else(
            || OrbitPlan::new(formula, grid, limit),
            |plan| plan.or_own(formula, grid, limit, true),
        );
        if !current.is_some_and(|current| current.includes(&plan)) {
            let watch = || self.watch.lock().unwrap_or_else(PoisonError::into_inner);
            let most = most_steps::<f64>(plan.limit, None);
            let (request, mut blocks) = (OrbitRequest::new(plan, most, Reuse::Same), Vec::new());
            (self.orbit, *watch()) = (None, OrbitWatch { coming: Some(request.clone()), cut_short: None });
            let made = request.make(cancel, |more| {
                blocks.extend(more);
                Ok(())
            });
            watch().coming = None;
            let Made { plan, summary, cut_short, late, .. } = made?;
            watch().cut_short = cut_short;
            for (at, node) in late {
                blocks[at].node = node;
            }
            self.orbit = Some((plan, Tables { formula: formula.clone(), blocks, summary }));
        }
        Ok(())
    }

    fn iterate(
        &mut self,
        pass: &Pass,
        grid: &Grid,
        arithmetic: Arithmetic,
        cancel: &AtomicBool,
    ) -> Result<Vec<Cell>> {
        let (limit, escape_radius) = (pass.scene.limit(), pass.scene.iteration.escape_radius);
        if arithmetic.perturbed {
            self.prepare_orbit(&pass.scene, grid, cancel)?;
        }
        let orbit = self.orbit.as_ref().filter(|_| arithmetic.perturbed);
        let orbit = orbit.map(|(plan, tables)| (grid.steps_from(&plan.point), tables));
        let (points, step) = (Points::new(grid), grid.wide_step);
        let spacing = arithmetic.distance.then(|| step.scaled(0));
        let (power, seed) = (arithmetic.power, pass.scene.formula.seed());
        let rules =
            direct::Rules { power, seed, limit, escape_radius, shortcuts: true, step: spacing, cancel };
        let perturbed = if arithmetic.distance { perturb::cell::<true> } else { perturb::cell::<false> };
        let offsets = (pass.sample > 0).then(|| jitter(pass.sample));
        let (stride, top) = (pass.stride as usize, pass.rows.start as usize);
        let width = (grid.size[0] as usize).div_ceil(stride);

        let mut cells = vec![Cell::INSIDE; width * pass.rows.len().div_ceil(stride)];
        cells.par_chunks_mut(BATCH).enumerate().for_each(|(batch, cells)| {
            let places: [([f64; 2], [f32; 2]); BATCH] = std::array::from_fn(|index| {
                let index = batch * BATCH + index;
                let (x, y) = (index % width * stride, index / width * stride + top);
                let offset = offsets
                    .as_ref()
                    .map_or([0.0; 2], |tile| tile[y % JITTER_TILE * JITTER_TILE + x % JITTER_TILE]);
                ([x as f64 + f64::from(offset[0]), y as f64 + f64::from(offset[1])], offset)
            });
            if let Some((centre, tables)) = orbit {
                for (cell, (position, _)) in cells.iter_mut().zip(places) {
                    let [re, im] =
                        [0, 1].map(|axis| (centre[axis] + points.steps(position)[axis]) * step.mantissa);
                    *cell = perturbed(
                        tables,
                        Complex::new(re, im, step.exponent),
                        step,
                        limit,
                        escape_radius,
                        cancel,
                    );
                }
            } else {
                let points = places.map(|(position, _)| points.at(position));
                direct::iterate(&points[..cells.len()], arithmetic.double, rules, cells);
            }
            for (cell, (_, offset)) in cells.iter_mut().zip(places) {
                cell.offset = offset;
                if arithmetic.distance {
                    cell.outward = grid.to_pixels(cell.outward.map(f64::from)).map(|part| part as f32);
                }
            }
        });
        ensure!(!cancel.load(Ordering::Relaxed), "cancelled");
        Ok(cells)
    }
}

fn colour(Pass { scene, stride, .. }: &Pass, cells: &[Cell]) -> Strip {
    let colours = scene.colouring.colours(scene.limit());
    let (shader, shape) = (Shader::new(scene, &colours), [scene.view.size[0].div_ceil(*stride), *stride]);
    let pixel = |index: usize| shader.shade(cells, shape.map(|n| n as usize), index, &colours.table);
    (0..cells.len()).into_par_iter().map(pixel).collect()
}
