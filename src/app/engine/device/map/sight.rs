//! Which tiles a view covers: now, and where it seems to be heading.

use super::window::Key;
use crate::engine::device::sampler::Square;
use crate::fractal::Grid;

/// The filter reads this many samples beyond the picture's edge.
const MARGIN: f64 = 2.5;

/// One level of tiles, as the present view sees it.
#[derive(Clone, Copy)]
pub struct Lattice {
    /// The level's samples are 2^`exponent` apart in the plane.
    pub exponent: i32,
    /// The distance between its samples, in pixels.
    pub spacing: f64,
    /// The samples along a tile's side.
    pub side: u32,
    /// Where the view's centre is, in tiles along the real and the imaginary axis.
    pub centre: [f64; 2],
}

impl Lattice {
    /// A tile's side in pixels.
    pub fn span(&self) -> f64 {
        self.spacing * f64::from(self.side)
    }

    /// Where the samples of the tile `key` lie. `index` says where in the buffer its cells are.
    pub fn square(&self, key: Key, index: u32) -> Square {
        let [right, down] =
            [0, 1].map(|axis| (f64::from(key[axis]) - self.centre[axis]) * self.span() + 0.5 * self.spacing);
        Square {
            right: right as f32,
            down: down as f32,
            spacing: self.spacing as f32,
            columns: self.side,
            rows: self.side,
            first_cell: index * self.side.pow(2),
            pitch: self.side,
        }
    }

    /// Relates this level's keys to those of the next `coarser` level: the tile `key` lies within the coarser
    /// tile `(key - shift) >> 1`.
    pub fn shift_to(&self, coarser: &Self) -> Key {
        [0, 1].map(|axis| (self.centre[axis] - 2.0 * coarser.centre[axis]).round() as i32)
    }
}

/// The present view or a later one. Lengths are in the present view's pixels, along the plane's axes.
#[derive(Clone, Copy)]
pub struct Sight {
    pub centre: [f64; 2],
    /// The size of this view's pixels: 0.5 after a zoom by 2.
    pub scale: f64,
    /// Half its width and half its height, in its own pixels.
    half_size: [f64; 2],
    /// The cosine and the sine of its rotation.
    turn: [f64; 2],
    /// How much this view counts in a plan: the frames that it stands for, discounted if they are far off.
    pub weight: f64,
}

impl Sight {
    pub fn present(grid: &Grid) -> Self {
        let half_size = grid.size.map(|length| f64::from(length) / 2.0);
        Self { centre: [0.0; 2], scale: 1.0, half_size, turn: grid.turn, weight: 1.0 }
    }

    /// The first and the last tile of the smallest rectangle that holds this view.
    pub fn bounds(&self, lattice: &Lattice) -> [Key; 2] {
        let ([cos, sin], [wide, high]) = (self.turn.map(f64::abs), self.half_size);
        let reach = [wide * cos + high * sin, wide * sin + high * cos];
        [-1.0, 1.0].map(|sign| {
            [0, 1].map(|axis| {
                let edge = self.centre[axis] + sign * (self.scale * reach[axis] + MARGIN * lattice.spacing);
                (lattice.centre[axis] + edge / lattice.span()).floor() as i32
            })
        })
    }

    /// Whether this view needs the tile `key`, which is within its bounds.
    /// Only a rotated view leaves any out.
    #[inline]
    pub fn needs(&self, lattice: &Lattice, key: Key) -> bool {
        let [cos, sin] = self.turn;
        if cos == 0.0 || sin == 0.0 {
            return true;
        }
        let [x, y] = [0, 1].map(|axis| {
            (f64::from(key[axis]) + 0.5 - lattice.centre[axis]) * lattice.span() - self.centre[axis]
        });
        let reach = (lattice.span() / 2.0 + MARGIN * lattice.spacing) * (cos.abs() + sin.abs());
        (x * cos + y * sin).abs() <= self.scale * self.half_size[0] + reach
            && (y * cos - x * sin).abs() <= self.scale * self.half_size[1] + reach
    }
}

/// How the view has been moving, in a tour or by hand. Forecasts assume that it goes on in the same way.
#[derive(Default)]
pub struct Heading {
    last: Option<Grid>,
    /// The doublings of the zoom in each frame.
    pub zooming: f64,
    /// The centre's move in each frame, in pixels along the plane's axes.
    drift: [f64; 2],
}

impl Heading {
    /// Notes this frame's view, and returns by how many doublings it differs from the last one.
    pub fn follow(&mut self, grid: &Grid, is_moving: bool) -> f64 {
        let Some(last) = self.last.replace(grid.clone()) else { return f64::INFINITY };
        let (zoomed, moved) = (last.wide_step.log2() - grid.wide_step.log2(), grid.steps_from(&last.centre));
        let distance = moved[0].hypot(moved[1]) / grid.radius();
        let is_jump = zoomed.abs() > 8.0 || distance > 2.0 || distance.is_nan();
        if is_jump || !is_moving {
            (self.zooming, self.drift) = (0.0, [0.0; 2]);
            return if is_jump { f64::INFINITY } else { zoomed.abs() };
        }
        // A hand moves in fits and starts, so each frame changes the estimate only partly.
        self.zooming += 0.3 * (zoomed - self.zooming);
        self.drift = [0, 1].map(|axis| self.drift[axis] + 0.3 * (moved[axis] - self.drift[axis]));
        zoomed.abs()
    }

    /// The present view, and a few later ones, up to two doublings or one picture away.
    pub fn forecast(&self, grid: &Grid) -> Vec<Sight> {
        const MOST_FRAMES: f64 = 90.0;
        let present = Sight::present(grid);
        let change = self.zooming.abs() + self.drift[0].hypot(self.drift[1]) / grid.radius();
        let (mut sights, mut frames) = (vec![present], 0.0);
        for reach in [0.25, 0.6, 1.2, 2.0] {
            let later = (reach / change).round();
            if later <= frames || later > MOST_FRAMES {
                continue;
            }
            // A zoom's moves shrink with its pixels, so they add up as a geometric series.
            let (ratio, scale) = ((-self.zooming).exp2(), (-self.zooming * later).exp2());
            let moves = if self.zooming.abs() < 1e-6 { later } else { ratio * (1.0 - scale) / (1.0 - ratio) };
            // The far future counts for less: it is less sure, and there will be time for it.
            let weight = (later - frames) * (-1.5 * reach).exp2();
            sights.push(Sight { centre: self.drift.map(|pixels| pixels * moves), scale, weight, ..present });
            frames = later;
        }
        sights
    }
}
