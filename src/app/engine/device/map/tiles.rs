//! The tiles that are kept: where in the plane each lies, and which to give up for a new one.

use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;

use dashu_int::IBig;

use super::fade::Fade;
use super::sight::Lattice;
use super::trust::Precedent;
use super::window::{Key, Window};
use crate::engine::device::sampler::Patch;
use crate::fractal::Grid;

/// Bits after the point in the view's position among the tiles.
const FRACTION_BITS: usize = 24;
/// A level whose origin is 2^this tiles from the view is begun afresh, so that keys stay small.
const REACH_BITS: usize = 28;

#[derive(Clone, Copy)]
pub struct Tile {
    exponent: i32,
    pub key: Key,
    pub fade: Fade,
    /// What the coarser tiles at its place showed, when it was last planned.
    pub precedent: Precedent,
    /// How much detail its samples barely resolve, once it has been seen.
    pub roughness: Option<f32>,
    /// The last frame that had a use for it, and the widest that its samples were apart in any, in pixels.
    used_at: u64,
    widest: f32,
}

/// The tiles of one spacing. Their keys count from an origin that is as long a number as the depth needs.
struct Level {
    origin: [IBig; 2],
    indices: HashMap<Key, usize>,
}

/// A tile's index is the same here, among the patches, and among the squares of cells on the device.
pub struct Tiles {
    pub tiles: Vec<Tile>,
    pub patches: Vec<Patch>,
    levels: BTreeMap<i32, Level>,
    free: Vec<usize>,
    pub capacity: usize,
    pub side: u32,
    frame: u64,
}

impl Tiles {
    pub fn new(capacity: usize, side: u32) -> Self {
        Self {
            tiles: Vec::new(),
            patches: Vec::new(),
            levels: BTreeMap::new(),
            free: Vec::new(),
            capacity,
            side,
            frame: 0,
        }
    }

    /// Begins a frame, and returns how `grid` sees each level with one of these `exponents`, finest first.
    pub fn look(&mut self, grid: &Grid, exponents: RangeInclusive<i32>) -> Vec<Lattice> {
        self.frame += 1;
        self.levels.retain(|_, level| !level.indices.is_empty());
        let finest = *exponents.start();
        let bits = FRACTION_BITS as i32 - finest - self.side.ilog2() as i32;
        let position = grid.centre.each_ref().map(|part| part.to_fixed(bits));

        let mut lattices = Vec::new();
        for exponent in exponents {
            let here = position.each_ref().map(|part| part >> (exponent - finest) as usize);
            let centre = self.centre_on(exponent, &here).unwrap_or_else(|| self.begin_level(exponent, &here));
            let spacing = f64::from(exponent - grid.wide_step.exponent).exp2() / grid.wide_step.mantissa;
            lattices.push(Lattice { exponent, spacing, side: self.side, centre });
        }
        lattices
    }

    /// Where `position` is among a level's keys, unless there is no such level nearby.
    fn centre_on(&self, exponent: i32, position: &[IBig; 2]) -> Option<[f64; 2]> {
        let origin = &self.levels.get(&exponent)?.origin;
        let offset = |axis: usize| {
            let fixed = i64::try_from(&position[axis] - (&origin[axis] << FRACTION_BITS)).ok()?;
            let is_near = fixed.unsigned_abs() < 1 << (FRACTION_BITS + REACH_BITS);
            is_near.then(|| fixed as f64 / f64::from(1 << FRACTION_BITS))
        };
        Some([offset(0)?, offset(1)?])
    }

    /// Starts an empty level with its origin at the tile that holds `position`. Returns where in that it is.
    fn begin_level(&mut self, exponent: i32, position: &[IBig; 2]) -> [f64; 2] {
        let origin = position.each_ref().map(|part| part >> FRACTION_BITS);
        if let Some(old) = self.levels.insert(exponent, Level { origin, indices: HashMap::new() }) {
            self.free.extend(old.indices.into_values());
        }
        self.centre_on(exponent, position).unwrap_or_default()
    }

    /// The index of each tile that there is within `bounds`.
    pub fn within(&self, lattice: &Lattice, bounds: [Key; 2]) -> Window<Option<u32>> {
        let mut window = Window::new(bounds, None);
        let Some(Level { indices, .. }) = self.levels.get(&lattice.exponent) else { return window };
        // Going through all of a level is the faster way, unless few of its tiles can be in the window.
        if 4 * window.items.len() < indices.len() {
            window.items = window.keys().map(|key| indices.get(&key).map(|&index| index as u32)).collect();
            return window;
        }
        for (&key, &index) in indices {
            if let Some(item) = window.get_mut(key) {
                *item = Some(index as u32);
            }
        }
        window
    }

    pub fn has_any_on(&self, lattice: &Lattice) -> bool {
        self.levels.get(&lattice.exponent).is_some_and(|level| !level.indices.is_empty())
    }

    /// Notes that this frame has a use for a tile, whose samples are `spacing` pixels apart.
    pub fn touch(&mut self, index: usize, spacing: f64) {
        let tile = &mut self.tiles[index];
        (tile.used_at, tile.widest) = (self.frame, tile.widest.max(spacing as f32));
    }

    /// Adds a fresh tile and returns its index, unless this frame has a use for every tile there is room for.
    pub fn add(&mut self, lattice: &Lattice, key: Key) -> Option<usize> {
        if self.free.is_empty() && self.tiles.len() == self.capacity {
            self.make_room();
        }
        let (exponent, used_at) = (lattice.exponent, self.frame);
        let tile = Tile {
            exponent,
            key,
            fade: Fade::UNSEEN,
            precedent: Precedent::NONE,
            roughness: None,
            used_at,
            widest: 0.0,
        };
        if self.free.is_empty() && self.tiles.len() < self.capacity {
            self.free.push(self.tiles.len());
            self.tiles.push(tile);
            self.patches.push(Patch::default());
        }
        let level = self.levels.get_mut(&exponent)?;
        let index = self.free.pop()?;
        (self.tiles[index], self.patches[index]) = (tile, Patch::default());
        level.indices.insert(key, index);
        Some(index)
    }

    /// Gives up the eighth of the tiles that would be missed least. One that only ever added fine detail
    /// goes long before one that has filled much of the picture, so the way back out stays in sight.
    fn make_room(&mut self) {
        let mut unused: Vec<(f32, usize)> = Vec::new();
        for (index, tile) in self.tiles.iter().enumerate() {
            if tile.used_at < self.frame {
                let worth = (tile.widest + 0.1).min(4.0).powi(3);
                unused.push((worth / (self.frame - tile.used_at) as f32, index));
            }
        }
        let count = self.capacity / 8;
        if unused.len() > count {
            unused.select_nth_unstable_by(count, |a, b| a.0.total_cmp(&b.0));
            unused.truncate(count);
        }
        for (_, index) in unused {
            let Tile { exponent, key, .. } = self.tiles[index];
            if let Some(level) = self.levels.get_mut(&exponent) {
                level.indices.remove(&key);
            }
            self.free.push(index);
        }
    }
}
