//! A picture's geometry: what part of the plane it shows, and with how many pixels.

use anyhow::{Context, Result, ensure};

use super::Decimal;

/// A centre, a zoom and a size. Its height in the plane is 4 / zoom.
#[derive(Clone, Debug, PartialEq)]
pub struct View {
    /// The centre's real and imaginary parts.
    pub centre: [Decimal; 2],
    /// The magnification.
    pub zoom: Decimal,
    /// Degrees by which the pixels are turned about the centre, from the real axis to the imaginary one.
    pub rotation: f64,
    /// Whether the imaginary axis points down before that turn.
    pub flipped: bool,
    /// Width and height in pixels.
    pub size: [u32; 2],
}

impl View {
    /// The longest side of a picture.
    pub const MAX_SIDE: u32 = 65_535;
    /// The base-10 logarithms of the least and the greatest zoom.
    pub const DEPTHS: [i32; 2] = [-3, 100_000];
    /// The centre's parts stay within this of zero.
    const REACH: u32 = 10_000;

    pub fn new(centre: [Decimal; 2], zoom: Decimal, size: [u32; 2]) -> Self {
        Self { centre, zoom, rotation: 0.0, flipped: false, size }
    }

    /// The whole set: 3.5 wide at 16:9.
    pub fn home(size: [u32; 2]) -> Self {
        let zoom = Decimal::from(128).divide(&Decimal::from(63), 16);
        Self::new([Decimal::new(-75, -2), Decimal::default()], zoom, size)
    }

    /// Parses `1920x1080`.
    pub fn parse_size(text: &str) -> Result<[u32; 2]> {
        let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=Self::MAX_SIDE).contains(side));
        let sides =
            text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
        sides.with_context(|| format!("expected WIDTHxHEIGHT, each from 1 to {}", Self::MAX_SIDE))
    }

    /// The middle of the picture, in pixels from its top left corner.
    pub fn middle(&self) -> [f64; 2] {
        self.size.map(|side| f64::from(side) / 2.0)
    }

    /// Fails if a value is out of range.
    pub fn check(&self) -> Result<()> {
        let ([least, greatest], [width, height], side) = (Self::DEPTHS, self.size, Self::MAX_SIDE);
        ensure!(
            self.size.iter().all(|n| (1..=side).contains(n)),
            "each side must be from 1 to {side} pixels, not {width}x{height}"
        );
        ensure!(
            self.zoom.is_positive() && self.zoom == clamp_zoom(self.zoom.clone()),
            "the zoom must be from 1e{least} to 1e{greatest}, not {}",
            self.zoom.to_digits(6)
        );
        ensure!(
            self.rotation.abs() <= 1e6,
            "the rotation must be within 1e6 degrees, not {:e}",
            self.rotation
        );
        for part in &self.centre {
            ensure!(
                *part == clamp_part(part.clone()),
                "the centre must be within {} of zero, not {}",
                Self::REACH,
                part.to_digits(6)
            );
        }
        Ok(())
    }

    /// Moves and zooms to just contain the rectangle from `re[0]`, `im[0]` to `re[1]`, `im[1]`.
    pub fn fit(&mut self, re: &[Decimal; 2], im: &[Decimal; 2]) -> Result<()> {
        let [width, height] = [re, im].map(|[from, to]| to - from);
        ensure!(
            width.is_positive() && height.is_positive(),
            "each lower bound must be below its upper bound"
        );
        self.centre = [re, im].map(|[from, to]| &(from + to) * &Decimal::new(5, -1));
        let [cos, sin] = self.grid().turn.map(|part| Decimal::approximately(part.abs(), 15));
        let [width, height] = [[&cos, &sin], [&sin, &cos]].map(|[a, b]| &(&width * a) + &(&height * b));
        let four = Decimal::from(4);
        let by_height = four.divide(&height, 16);
        let by_width = (&four * &self.size[0].into()).divide(&(&width * &self.size[1].into()), 16);
        self.zoom = if (&by_height - &by_width).is_positive() { by_width } else { by_height };
        Ok(())
    }

    /// The point at `position`, in pixels from the top left corner.
    pub fn point_at(&self, position: [f64; 2]) -> [Decimal; 2] {
        let offset = self.grid().span([0, 1].map(|axis| position[axis] - self.middle()[axis]));
        [0, 1].map(|axis| &self.centre[axis] + &offset[axis])
    }

    /// Where `point` is, in pixels from the top left corner.
    pub fn position_of(&self, point: &[Decimal; 2]) -> [f64; 2] {
        let grid = self.grid();
        let pixels = grid.to_pixels(grid.steps_from(point));
        [0, 1].map(|axis| self.middle()[axis] - pixels[axis])
    }

    /// Moves the view by `pixels` to the right and down.
    pub fn pan(&mut self, pixels: [f64; 2]) {
        self.centre = self.point_at([0, 1].map(|axis| self.middle()[axis] + pixels[axis])).map(clamp_part);
    }

    /// Turns the view to `degrees`, which it keeps to a hundredth and between -180 and 180.
    pub fn turn_to(&mut self, degrees: f64) {
        let hundredths = (100.0 * degrees).round();
        self.rotation = (18_000.0 - (18_000.0 - hundredths).rem_euclid(36_000.0)) / 100.0;
    }

    /// Changes the zoom, keeping the point at `position` exactly where it is.
    pub fn zoom_at(&mut self, zoom: Decimal, position: [f64; 2]) {
        self.centre = self.point_at(position);
        self.zoom = clamp_zoom(zoom);
        self.pan([0, 1].map(|axis| self.middle()[axis] - position[axis]));
    }

    /// The zoom times `factor`, in range.
    pub fn scaled_zoom(zoom: &Decimal, factor: f64) -> Decimal {
        clamp_zoom((zoom * &Decimal::approximately(factor, 15)).to_digits(16))
    }
}

fn clamp(value: Decimal, least: Decimal, greatest: Decimal) -> Decimal {
    if (&least - &value).is_positive() {
        least
    } else if (&value - &greatest).is_positive() {
        greatest
    } else {
        value
    }
}

fn clamp_zoom(zoom: Decimal) -> Decimal {
    let [least, greatest] = View::DEPTHS;
    // Comparing with the greatest zoom makes a number of 100,000 digits,
    // so that is done only when the zoom is near it.
    let near_top = zoom.log10() > f64::from(greatest - 1);
    let greatest = if near_top { Decimal::new(1, greatest) } else { &zoom + &Decimal::from(1) };
    clamp(zoom, Decimal::new(1, least), greatest)
}

fn clamp_part(part: Decimal) -> Decimal {
    clamp(part, -&Decimal::from(View::REACH), View::REACH.into())
}
