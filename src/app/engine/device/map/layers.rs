//! What a frame draws: the tiles in sight that finer ones do not hide, and how opaque each is.

use bytemuck::{Pod, Zeroable};

use super::fade::Fade;
use super::sight::{Lattice, Sight};
use super::tiles::Tiles;
use super::window::{Key, Window};
use crate::fractal::Grid;

/// Stands for the cells of a tile that is missing.
pub const NO_TILE: u32 = u32::MAX;

/// A tile in sight. `kernels/engine/map.cl` describes the fields of this and of [`Layer`].
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Placement {
    pub cells: u32,
    /// To the right, to the left, below and above.
    pub neighbours: [u32; 4],
    pub first_texel: u32,
    pub pitch: u32,
    pub spacing: f32,
    pub is_measured: u32,
}

/// How one level's sheet lies on the picture.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Layer {
    pub corner: [f32; 2],
    pub along: [f32; 2],
    pub down: [f32; 2],
    pub first_texel: u32,
    pub pitch: u32,
    pub first_opacity: u32,
    pub columns: u32,
    pub narrowing: f32,
    pub sharpening: f32,
}

/// The tables for the kernels of `map.cl`.
#[derive(Default)]
pub struct Layers {
    /// Finest first.
    pub layers: Vec<Layer>,
    pub opacities: Vec<f32>,
    pub placements: Vec<Placement>,
    /// The texels that the layers' sheets take together.
    pub texels: usize,
    /// About how many of the pixels have a sample of their own, from 0 to 1.
    pub share: f64,
    /// Whether a tile in sight is still fading in or out.
    pub is_fading: bool,
}

/// How far the tiles of one level have faded in.
struct Cover {
    lattice: Lattice,
    indices: Window<Option<u32>>,
    /// The opacities, with a border of one tile.
    /// Tiles out of sight count as opaque, so that the picture does not fade at its edges.
    opacities: Window<f32>,
}

impl Cover {
    /// Whether this level hides the tile `key` of the `coarser` one, with a margin for the filter.
    fn hides(&self, coarser: &Lattice, key: Key) -> bool {
        let shift = self.lattice.shift_to(coarser);
        let first = [0, 1].map(|axis| 2 * key[axis] + shift[axis] - 1);
        let is_opaque = |key: Key| self.opacities.get(key).is_none_or(|&opacity| opacity == 1.0);
        (first[1]..first[1] + 4).all(|y| (first[0]..first[0] + 4).all(|x| is_opaque([x, y])))
    }
}

impl Layers {
    /// Chooses the layers from `lattices`, which are finest first. Opacity has two factors. A whole level
    /// fades in as its spacing grows from `finest` to a quarter more, and each new tile fades in by the
    /// `clock`.
    pub fn new(tiles: &mut Tiles, lattices: &[Lattice], grid: &Grid, finest: f64, clock: f64) -> Self {
        let (mut layers, sight) = (Self::default(), Sight::present(grid));
        let (mut finer, mut is_covered): (Option<Cover>, bool) = (None, false);
        for lattice in lattices.iter().filter(|lattice| lattice.spacing > finest) {
            if !tiles.has_any_on(lattice) {
                finer = None;
                continue;
            }
            let strength = ((lattice.spacing / finest - 1.0) * 4.0).min(1.0);
            let cover = layers.cover(tiles, lattice, &sight, strength, clock);
            if !is_covered {
                layers.add(tiles, &cover, finer.as_ref(), grid);
            }
            is_covered |= cover.opacities.items.iter().all(|&opacity| opacity == 1.0);
            finer = Some(cover);
        }
        layers
    }

    /// Finds the opacity of each tile of a level. `strength` is the opacity of the level as a whole.
    fn cover(
        &mut self,
        tiles: &mut Tiles,
        lattice: &Lattice,
        sight: &Sight,
        strength: f64,
        clock: f64,
    ) -> Cover {
        let [first, last] = sight.bounds(lattice);
        let bounds = [first.map(|at| at - 1), last.map(|at| at + 1)];
        let (mut indices, mut opacities) = (tiles.within(lattice, bounds), Window::new(bounds, 1.0));
        for item in &mut indices.items {
            let fade = item.map_or(Fade::UNSEEN, |index| tiles.tiles[index as usize].fade);
            *item = item.filter(|_| fade.is_shown() || fade.opacity(clock) > 0.0);
        }

        let (mut needed, mut present) = (0.0, 0.0);
        for key in Window::new([first, last], ()).keys().filter(|&key| sight.needs(lattice, key)) {
            let index = indices.get(key).copied().flatten().map(|index| index as usize);
            let faded = index.map_or(0.0, |index| tiles.tiles[index].fade.opacity(clock));
            if let Some(index) = index {
                tiles.touch(index, lattice.spacing);
                self.is_fading |= faded < 1.0;
                present += 1.0;
            }
            if let Some(opacity) = opacities.get_mut(key) {
                *opacity = (strength * faded) as f32;
            }
            needed += 1.0;
        }
        // On a CPU the finest level's samples may be a little over a pixel apart.
        // The factor 1.5 counts that as sharp.
        self.share = self.share.max(present / needed * (1.5 / lattice.spacing.powi(2)).min(1.0));
        Cover { lattice: *lattice, indices, opacities }
    }

    /// Adds a layer, with those of its tiles that `finer` does not hide.
    fn add(&mut self, tiles: &Tiles, cover: &Cover, finer: Option<&Cover>, grid: &Grid) {
        let (Cover { lattice, indices, opacities }, side, sight) = (cover, tiles.side, Sight::present(grid));
        let (first, size) = (opacities.corner.map(|at| at + 1), opacities.size.map(|length| length - 2));
        let (first_texel, pitch) = (self.texels as u32, size[0] as u32 * side);
        let cells_of =
            |key: Key| indices.get(key).copied().flatten().map_or(NO_TILE, |index| index * side * side);

        let placed = self.placements.len();
        for key @ [x, y] in Window::new([first, [first[0] + size[0] - 1, first[1] + size[1] - 1]], ()).keys()
        {
            if cells_of(key) == NO_TILE
                || !sight.needs(lattice, key)
                || finer.is_some_and(|finer| finer.hides(lattice, key))
            {
                continue;
            }
            self.placements.push(Placement {
                cells: cells_of(key),
                neighbours: [[x + 1, y], [x - 1, y], [x, y + 1], [x, y - 1]].map(cells_of),
                first_texel: first_texel + ((y - first[1]) as u32 * pitch + (x - first[0]) as u32) * side,
                pitch,
                spacing: lattice.spacing as f32,
                is_measured: tiles.tiles[(cells_of(key) / (side * side)) as usize].roughness.is_some().into(),
            });
        }
        if self.placements.len() == placed {
            return;
        }

        let ([cos, sin], middle) = (grid.turn, grid.middle());
        let along = [cos, sin].map(|part| part / lattice.spacing);
        let down = [-sin, cos].map(|part| grid.down * part / lattice.spacing);
        let corner = [0, 1].map(|axis| {
            let centre = (lattice.centre[axis] - f64::from(first[axis])) * f64::from(side);
            centre - middle[0] * along[axis] - middle[1] * down[axis]
        });
        self.layers.push(Layer {
            corner: corner.map(|n| n as f32),
            along: along.map(|n| n as f32),
            down: down.map(|n| n as f32),
            first_texel,
            pitch,
            first_opacity: self.opacities.len() as u32,
            columns: opacities.size[0] as u32,
            // The filter spans about a pixel, but never less than the gap between samples.
            narrowing: (lattice.spacing / 0.6).clamp(0.75, 1.0) as f32,
            // Only a slightly magnified level is sharpened.
            // At a high magnification, that would reveal the grid of samples.
            sharpening: (lattice.spacing - 0.7).min(6.0 / lattice.spacing).clamp(0.0, 0.5) as f32,
        });
        self.opacities.extend(&opacities.items);
        self.texels += (pitch * side) as usize * size[1] as usize;
    }
}
