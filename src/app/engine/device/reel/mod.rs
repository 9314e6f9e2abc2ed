//! The frames of a zoom video, filtered from a few large pictures.
//!
//! The problem: two frames in a row show almost the same place, so computing each from nothing repeats
//! nearly all the work. With one sample a pixel they also sparkle, as the samples slide over the detail.
//!
//! The idea: `shots` cuts the video into shots, each a little less than one doubling of the zoom. Each shot
//! has a key: a still picture that covers all of its frames, with several samples for each pixel. A key is
//! iterated once. Each frame then colours the key's samples for its own view and filters them, with the map's
//! kernels. At a cut, the old key fades out over the new one.
//!
//! The map's own tiles cannot serve here. How their samples are rounded depends on the view that first needs
//! them. A frame would then depend on the frames before it, and a video could not be split between machines.
//!
//! The cost: a key has 9 samples for each pixel of a frame, which comes to 12.5 for each doubling. At 60
//! frames a doubling, that is a nineteenth of what four samples a pixel in every frame would take.

mod shots;

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use cardioid::cl;
use cardioid::interop::Target;

use super::launcher::{area, reserve, small_buffer};
use super::layout::Frame;
use super::map::{Layer, Layers, MapKernels, NO_TILE, Placement, Sheets};
use super::memory::{Room, given_limit};
use super::palette::PaletteTable;
use super::programs::Programs;
use super::references::References;
use super::sampler::{Sampler, Slices};
use super::still::Field;
use crate::engine::{Compiler, ProgramBuilder, Status, Strip};
use crate::fractal::{Arithmetic, Grid, OrbitPlan, Scene, View};
use shots::MARGIN;
pub use shots::{MOST_PIXELS, Shot, Shots};

/// A shot's samples, in tiles.
struct Key {
    /// Names the key's shot by its first frame. It is `None` until the key is finished.
    first_frame: Option<u32>,
    field: Field,
}

pub struct Reel {
    queue: cl::Queue,
    fp64: bool,
    programs: Programs,
    references: References,
    sampler: Sampler,
    /// A frame needs two keys at most: its own, and the last shot's while that fades out.
    keys: [Key; 2],
    /// The index of the key that is being iterated.
    begun: Option<usize>,
    /// The kernels that colour and filter, and the side of their tiles.
    /// They are built when the first key is finished.
    kernels: Option<(MapKernels, u32)>,
    compiler: Compiler,
    sheets: Sheets,
    palette: PaletteTable,
    pixels: cl::Buffer,
    /// The status of the key that was finished last.
    pub status: Status,
}

impl Reel {
    /// For a video that ends at `last`.
    pub fn new(compiler: &Compiler, fp64: bool, last: &Scene) -> Result<Self> {
        let (queue, context) = (compiler.queue(), compiler.queue().context());
        let mut references = References::new(context, compiler.mode().clone());
        // One orbit serves the whole video, down to the last key's samples.
        let mut finest = last.view.grid();
        finest.wide_step.exponent -= 1;
        references.fixed_plan = Some(OrbitPlan::new(&last.formula, &finest, last.limit()));
        let key = || Field::new(context).map(|field| Key { first_frame: None, field });
        Ok(Self {
            queue: queue.clone(),
            fp64,
            programs: Programs::new(compiler),
            references,
            sampler: Sampler::new(queue)?,
            keys: [key()?, key()?],
            begun: None,
            kernels: None,
            compiler: compiler.clone(),
            sheets: Sheets::new(context)?,
            palette: PaletteTable::new(context)?,
            pixels: small_buffer(context)?,
            status: Status::default(),
        })
    }

    fn place_of(&self, shot: &Shot) -> Option<usize> {
        self.keys.iter().position(|key| key.first_frame == Some(shot.frames.start))
    }

    /// Works on the keys of `shots` for a moment. Returns whether they are all finished.
    pub fn advance(&mut self, shots: &[(Shot, f32)]) -> Result<bool> {
        let Some((shot, _)) = shots.iter().find(|(shot, _)| self.place_of(shot).is_none()) else {
            return Ok(true);
        };
        let Some(speed) = self.programs.speed()? else { return Ok(false) };
        let (context, scene, grid) = (self.queue.context().clone(), &shot.key, shot.key.view.grid());
        let info = context.device().info();
        let mut tuning = speed.tuning(context.device());
        let arithmetic = Arithmetic::choose(scene, &grid, speed.of_doubles(info.is_cpu, self.fp64))?;
        self.programs.start(arithmetic, tuning);
        if !self.references.prepare(scene, &grid, None, arithmetic)? {
            return Ok(false);
        }
        tuning.paged = self.references.is_paged(arithmetic);
        let Some(kernels) = self.programs.get(arithmetic, tuning, false)? else { return Ok(false) };

        let place = match self.begun {
            Some(place) => place,
            None => self.begin_key(shots, &scene.view, arithmetic.distance, tuning.patch_side())?,
        };
        let reference = self.references.orbit_for(arithmetic);
        let slots = Room::new(info, tuning, arithmetic, scene.view.size, given_limit()).slots;
        let mut launches = self.sampler.prepare(&kernels.iteration, self.references.generation, slots)?;
        let mut slices = Slices::until(Instant::now() + Duration::from_millis(100));
        let (key, frame) = (&mut self.keys[place], Frame::new(scene, arithmetic, reference));
        let is_finished = key.field.work(&mut launches, &mut slices, &frame, reference, None)?;
        if is_finished {
            (key.first_frame, self.begun) = (Some(shot.frames.start), None);
            self.status = Status {
                arithmetic: Some(arithmetic),
                cut_short: reference.and_then(|orbit| orbit.cut_short),
                census: Some(key.field.census(&kernels.still, scene.limit())?),
                ..Status::default()
            };
            if self.kernels.is_none() {
                let build = move |builder: &ProgramBuilder| {
                    MapKernels::for_video(builder, tuning, arithmetic.distance)
                };
                self.kernels = Some((self.compiler.run(build)?, tuning.patch_side()));
            }
        }
        Ok(false)
    }

    /// Begins a key of `view`, in the place of one that `shots` do not need. Returns that place.
    fn begin_key(&mut self, shots: &[(Shot, f32)], view: &View, distance: bool, side: u32) -> Result<usize> {
        let kept = shots.iter().find_map(|(shot, _)| self.place_of(shot));
        let place = kept.map_or(0, |kept| 1 - kept);
        self.begun = Some(place);
        let key = &mut self.keys[place];
        key.first_frame = None;
        key.field.reshape(self.queue.context(), view, 0..view.size[1], distance)?;
        key.field.open_as_tiles(side);
        Ok(place)
    }

    /// The frame that shows `scene`, from the finished keys of `shots`.
    pub fn frame(&mut self, scene: &Scene, shots: &[(Shot, f32)]) -> Result<Strip> {
        let (grid, (kernels, side)) =
            (scene.view.grid(), self.kernels.as_ref().context("there is no key yet")?);
        let side = *side;
        self.palette.set(self.queue.context(), scene)?;
        // Room for both sheets is made at once, because growing the buffer later would lose the first sheet.
        let texels = shots.iter().map(|(shot, _)| area(shot.key.view.size)).sum();
        let (mut layers, mut first_texel) = (Layers { texels, ..Layers::default() }, 0);
        for (shot, opacity) in shots {
            let (key, place) = (shot.key.view.grid(), self.place_of(shot).context("a key is not finished")?);
            let position = grid.position_in(&key);
            let spacing = key.wide_step.over(grid.wide_step);
            let tiles = key.size.map(|length| length / side);
            layers.layers.push(Layer {
                // A grid counts from its first sample's centre, but a sheet from that sample's corner.
                corner: position.first.map(|at| at as f32 + 0.5),
                along: position.along.map(|part| part as f32),
                down: position.down.map(|part| part as f32),
                first_texel,
                pitch: key.size[0],
                first_opacity: layers.opacities.len() as u32,
                columns: tiles[0] + 2,
                // The filter is a little wider than a pixel,
                // but at most 3 samples wide, since it reads only 4 each way.
                narrowing: (spacing / 1.1).max(1.0 / 3.0) as f32,
                sharpening: 0.0,
            });
            layers.opacities.extend(std::iter::repeat_n(*opacity, area(tiles.map(|count| count + 2))));
            layers.placements = tiles_in_sight(&grid, &key, side, first_texel);
            self.sheets.lay_out(&self.queue, &layers)?;
            let [[a, b], [c, d]] = [[1.0, 0.0], [0.0, 1.0]]
                .map(|axis| grid.to_pixels(key.to_steps(axis)).map(|part| part as f32));
            kernels.colour(&self.sheets, &self.keys[place].field.cells, [a, b, c, d], &self.palette)?;
            first_texel += area(key.size) as u32;
        }

        let mut pixels: Strip = vec![[0; 4]; area(grid.size)];
        reserve(self.queue.context(), &mut self.pixels, size_of_val(&pixels[..]))?;
        kernels.compose(&self.sheets, grid.size, &self.palette, None, Target::Buffer(&self.pixels))?;
        self.queue.read(&self.pixels, &mut pixels)?;
        Ok(pixels)
    }
}

/// The tiles of `key` that `frame` shows. The key's sheet starts at `first_texel`.
fn tiles_in_sight(frame: &Grid, key: &Grid, side: u32, first_texel: u32) -> Vec<Placement> {
    let ([columns, rows], [least, most]) = (key.size.map(|length| length / side), frame.bounds_in(key));
    let tile_at = |place: f64| place.max(0.0) as u32 / side;
    let cells_of =
        |x: u32, y: u32| if x < columns && y < rows { (y * columns + x) * side * side } else { NO_TILE };
    let (spacing, mut placements) = (key.wide_step.over(frame.wide_step) as f32, Vec::new());
    for y in tile_at(least[1] - MARGIN)..rows.min(tile_at(most[1] + MARGIN) + 1) {
        for x in tile_at(least[0] - MARGIN)..columns.min(tile_at(most[0] + MARGIN) + 1) {
            placements.push(Placement {
                cells: cells_of(x, y),
                neighbours: [
                    cells_of(x + 1, y),
                    cells_of(x.wrapping_sub(1), y),
                    cells_of(x, y + 1),
                    cells_of(x, y.wrapping_sub(1)),
                ],
                first_texel: first_texel + (y * key.size[0] + x) * side,
                pitch: key.size[0],
                spacing,
                is_measured: 1,
            });
        }
    }
    placements
}
