//! Where a picture's pixels lie in the plane.

use super::{Decimal, Real, View, Wide};

/// A view laid over a picture. Pixels are square and are sampled at their centres.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    /// The point at the middle of the picture.
    pub centre: [Decimal; 2],
    /// The distance between pixels. A decimal, so that panning by whole pixels is exact.
    pub step: Decimal,
    /// The distance between pixels again, in floating point.
    pub wide_step: Wide,
    /// Width and height in pixels.
    pub size: [u32; 2],
    /// The change in the imaginary part from a row to the one below, in steps: 1 or -1.
    pub down: f64,
    /// The cosine and the sine of the view's rotation, which is applied after `down`.
    pub turn: [f64; 2],
}

/// The complex product.
fn turned([x, y]: [f64; 2], [cos, sin]: [f64; 2]) -> [f64; 2] {
    [x * cos - y * sin, x * sin + y * cos]
}

/// Takes a pixel of one grid to the same point in another grid with the same rotation:
/// `scale` × pixel + `shift`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mapping {
    pub scale: f64,
    pub shift: [f64; 2],
}

/// Where one grid's pixels are among another's, which may be turned another way.
pub struct Position {
    /// Where the centre of the first pixel is.
    pub first: [f64; 2],
    /// The move in the other grid for one pixel to the right.
    pub along: [f64; 2],
    /// The move in the other grid for one pixel down.
    pub down: [f64; 2],
}

impl View {
    /// Where its pixels lie.
    pub fn grid(&self) -> Grid {
        Grid::new(self)
    }
}

impl Grid {
    fn new(view: &View) -> Self {
        let size = view.size;
        let step = Decimal::from(4).divide(&(&view.zoom * &size[1].max(1).into()), 18);
        let down = if view.flipped { 1.0 } else { -1.0 };
        // Rounded, so that quarter turns are exact and a decimal holds the rest.
        let angle = (view.rotation % 360.0).to_radians();
        let turn = [angle.cos(), angle.sin()].map(|part| (part * 1e15).round() / 1e15);
        Self { centre: view.centre.clone(), wide_step: step.to_wide(), step, size, down, turn }
    }

    /// The position of the centre, counted from the first pixel's centre.
    pub fn middle(&self) -> [f64; 2] {
        self.size.map(|n| (f64::from(n) - 1.0) / 2.0)
    }

    /// Half the diagonal, in pixels.
    pub fn radius(&self) -> f64 {
        f64::from(self.size[0]).hypot(self.size[1].into()) / 2.0
    }

    /// How far a move of `pixels` to the right and down goes in the plane.
    pub fn span(&self, [right, down]: [f64; 2]) -> [Decimal; 2] {
        let [x, y] = [right, down * self.down].map(|pixels| &self.step * &Decimal::approximately(pixels, 3));
        let [cos, sin] = self.turn.map(|part| Decimal::approximately(part, 15));
        [&(&x * &cos) - &(&y * &sin), &(&x * &sin) + &(&y * &cos)]
    }

    /// Converts a move along the real and the imaginary axis, in steps, to pixels to the right and down.
    pub fn to_pixels(&self, steps: [f64; 2]) -> [f64; 2] {
        let [right, up] = turned(steps, [self.turn[0], -self.turn[1]]);
        [right, up * self.down]
    }

    /// Converts a move to the right and down, in pixels, to steps along the real and the imaginary axis.
    pub fn to_steps(&self, [right, down]: [f64; 2]) -> [f64; 2] {
        turned([right, down * self.down], self.turn)
    }

    /// Where this grid's pixels are among those of `other`.
    pub fn position_in(&self, other: &Self) -> Position {
        let scale = self.wide_step.over(other.wide_step);
        let [along, down] = [[scale, 0.0], [0.0, scale]].map(|pixel| other.to_pixels(self.to_steps(pixel)));
        let (moved, [x, y]) = (other.to_pixels(other.steps_from(&self.centre)), self.middle());
        let first = [0, 1].map(|axis| other.middle()[axis] - moved[axis] - x * along[axis] - y * down[axis]);
        Position { first, along, down }
    }

    /// The least and the greatest position, among the pixels of `other`, of any part of this grid.
    pub fn bounds_in(&self, other: &Self) -> [[f64; 2]; 2] {
        let (Position { first, along, down }, [x, y]) = (self.position_in(other), self.middle());
        let centre = [0, 1].map(|axis| first[axis] + x * along[axis] + y * down[axis]);
        let reach = [0, 1].map(|axis| (x + 0.5) * along[axis].abs() + (y + 0.5) * down[axis].abs());
        if centre.iter().chain(&reach).any(|length| !length.is_finite()) {
            return [[f64::NEG_INFINITY; 2], [f64::INFINITY; 2]];
        }
        [-1.0, 1.0].map(|sign| [0, 1].map(|axis| centre[axis] + sign * reach[axis]))
    }

    /// How many steps the centre lies from `point` along the real and the imaginary axis.
    pub fn steps_from(&self, point: &[Decimal; 2]) -> [f64; 2] {
        [0, 1].map(|axis| (&self.centre[axis] - &point[axis]).to_wide().over(self.wide_step))
    }

    /// Where this grid's pixels are in `old`, unless that is turned another way or too far off to relate.
    pub fn mapping_to(&self, old: &Self) -> Option<Mapping> {
        let scale = self.wide_step.over(old.wide_step);
        let moved = old.to_pixels(old.steps_from(&self.centre));
        let shift = [0, 1].map(|axis| old.middle()[axis] - moved[axis] - scale * self.middle()[axis]);
        let is_near =
            (1e-4..1e4).contains(&scale) && moved[0].hypot(moved[1]) < old.radius() + scale * self.radius();
        (is_near && (self.down, self.turn) == (old.down, old.turn)).then_some(Mapping { scale, shift })
    }
}

/// The points of a grid's pixels, without the rounding that a plain sum would add.
pub struct Points {
    centre: [[f64; 2]; 2],
    step: [f64; 2],
    middle: [f64; 2],
    down: f64,
    turn: [f64; 2],
}

impl Points {
    /// Prepares for `grid`.
    pub fn new(grid: &Grid) -> Self {
        Self {
            centre: grid.centre.each_ref().map(f64::split),
            step: f64::split(&grid.step),
            middle: grid.middle(),
            down: grid.down,
            turn: grid.turn,
        }
    }

    /// Steps along each axis from the centre to a position in pixels.
    pub fn steps(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        turned([x - self.middle[0], (y - self.middle[1]) * self.down], self.turn)
    }

    /// The point at a position in pixels.
    pub fn at(&self, position: [f64; 2]) -> [f64; 2] {
        let steps = self.steps(position);
        // The step is split into a coarse and a fine half, whose products with a count of pixels are exact.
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
