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
/// A level is emptied and begun afresh once the view is 2^this tiles from its origin,
/// so that keys fit an `i32`.
const REACH_BITS: usize = 28;

#[derive(Clone, Copy)]
pub struct Tile {
    exponent: i32,
    pub key: Key,
    pub fade: Fade,
    /// What became of the samples of the coarser tiles at this place, as of the last plan.
    pub precedent: Precedent,
    /// How much detail finer samples would add. It is measured when the tile is first drawn.
    pub roughness: Option<f32>,
    /// The last frame that needed the tile.
    used_at: u64,
    /// The farthest apart that its samples have been drawn, in pixels.
    widest: f32,
}

/// The tiles of one spacing. Their keys count from `origin`, which has as many digits as the depth needs.
struct Level {
    origin: [IBig; 2],
    indices: HashMap<Key, usize>,
}

/// All the tiles. One index finds a tile in `tiles`, its progress in `patches`, and its cells on the device.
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

    /// Where `position` is on a level, in tiles from its origin.
    /// `None` if the level does not exist or is too far away.
    fn centre_on(&self, exponent: i32, position: &[IBig; 2]) -> Option<[f64; 2]> {
        let origin = &self.levels.get(&exponent)?.origin;
        let offset = |axis: usize| {
            let fixed = i64::try_from(&position[axis] - (&origin[axis] << FRACTION_BITS)).ok()?;
            let is_near = fixed.unsigned_abs() < 1 << (FRACTION_BITS + REACH_BITS);
            is_near.then(|| fixed as f64 / f64::from(1 << FRACTION_BITS))
        };
        Some([offset(0)?, offset(1)?])
    }

    /// Starts an empty level whose origin is the tile that holds `position`.
    /// Returns where in that tile the position is.
    fn begin_level(&mut self, exponent: i32, position: &[IBig; 2]) -> [f64; 2] {
        let origin = position.each_ref().map(|part| part >> FRACTION_BITS);
        if let Some(old) = self.levels.insert(exponent, Level { origin, indices: HashMap::new() }) {
            self.free.extend(old.indices.into_values());
        }
        self.centre_on(exponent, position).unwrap_or_default()
    }

    /// For each place within `bounds`, the index of its tile if there is one.
    pub fn within(&self, lattice: &Lattice, bounds: [Key; 2]) -> Window<Option<u32>> {
        let mut window = Window::new(bounds, None);
        let Some(Level { indices, .. }) = self.levels.get(&lattice.exponent) else { return window };
        // A small window looks up each of its keys. Otherwise it is faster to go through the whole level.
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

    /// Notes that this frame needs a tile, whose samples it draws `spacing` pixels apart.
    pub fn touch(&mut self, index: usize, spacing: f64) {
        let tile = &mut self.tiles[index];
        (tile.used_at, tile.widest) = (self.frame, tile.widest.max(spacing as f32));
    }

    /// Adds a fresh tile and returns its index.
    /// Returns `None` if the map is full and this frame needs every tile in it.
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

    /// Frees the eighth of the tiles that would be missed least. Tiles that only ever added fine detail go
    /// first. Tiles that have been drawn large stay much longer, so that zooming back out has something to
    /// show.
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
