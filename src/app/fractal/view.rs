//! What part of the plane is shown, and how far it is iterated.

use super::{Decimal, Grid};
use crate::Result;
use crate::error::require;

/// A centre and a zoom. Its height in the plane is 4 / zoom.
#[derive(Clone, Debug, PartialEq)]
pub struct View {
    /// The centre's real and imaginary parts.
    pub centre: [Decimal; 2],
    /// The magnification.
    pub zoom: Decimal,
    /// The iteration limit, or `None` to follow the depth.
    pub iterations: Option<u32>,
    /// A point has escaped once it is farther than this from zero.
    pub escape_radius: f64,
    /// Whether the imaginary axis points down.
    pub flipped: bool,
}

impl View {
    /// The largest iteration limit.
    pub const MAX_ITERATIONS: u32 = 4_000_000_000;
    /// The base-10 logarithms of the least and the greatest zoom.
    pub const DEPTHS: [i32; 2] = [-3, 100_000];
    /// The centre's parts stay within this of zero.
    const REACH: u32 = 10_000;
    /// Its fourth power still fits an `f32`.
    const MAX_ESCAPE_RADIUS: f64 = 1e9;

    /// The whole set: 3.5 wide at 16:9.
    pub fn home() -> Self {
        Self {
            centre: [Decimal::new(-75, -2), Decimal::default()],
            zoom: Decimal::from(128).divide(&Decimal::from(63), 16),
            iterations: None,
            escape_radius: 256.0,
            flipped: false,
        }
    }

    /// Fails if a value is out of range.
    pub fn check(&self) -> Result<()> {
        let [least, greatest] = Self::DEPTHS;
        let zoom = self.zoom.to_digits(6);
        require!(
            self.zoom.is_positive() && self.zoom == clamp_zoom(self.zoom.clone()),
            "the zoom must be from 1e{least} to 1e{greatest}, not {zoom}"
        );
        for part in &self.centre {
            require!(
                *part == clamp_part(part.clone()),
                "the centre must be within {} of zero, not {}",
                Self::REACH,
                part.to_digits(6)
            );
        }
        require!(
            (1..=Self::MAX_ITERATIONS).contains(&self.limit()),
            "the iteration limit must be from 1 to 4e9, not {}",
            self.limit()
        );
        let radius = self.escape_radius;
        require!(
            (2.0..=Self::MAX_ESCAPE_RADIUS).contains(&radius),
            "the escape radius must be from 2 to 1e9, not {radius}"
        );
        Ok(())
    }

    /// Parses an iteration limit such as `1000`, `1000.0` or `1e9`.
    pub fn parse_iterations(text: &str) -> Result<u32> {
        let number: Decimal = text.parse()?;
        let grouped = text.trim().strip_suffix(".000").is_some_and(|whole| whole.len() <= 3);
        require!(
            !grouped,
            "{:?} could have a decimal point or a thousands mark: write it with neither",
            text.trim()
        );
        let value = number.to_f64();
        let fits = value.fract() == 0.0 && (1.0..=f64::from(Self::MAX_ITERATIONS)).contains(&value);
        require!(
            fits,
            "the iteration limit must be a whole number from 1 to 4e9, not {}",
            number.to_digits(12)
        );
        Ok(value as u32)
    }

    /// The iteration limit in force.
    pub fn limit(&self) -> u32 {
        self.iterations.unwrap_or_else(|| Self::automatic_limit(self.zoom.log10()))
    }

    /// The limit that follows the depth: 1000 around home, to two digits.
    pub fn automatic_limit(log10_zoom: f64) -> u32 {
        let limit = 1000.0 * log10_zoom.max(1.0).powf(1.5);
        let unit = 10_f64.powi(limit.log10() as i32 - 1);
        ((limit / unit).round() * unit).min(Self::MAX_ITERATIONS.into()) as u32
    }

    /// Moves and zooms to just contain the rectangle from `re[0]`, `im[0]` to `re[1]`, `im[1]`.
    pub fn fit(&mut self, re: &[Decimal; 2], im: &[Decimal; 2], size: [u32; 2]) -> Result<()> {
        let [width, height] = [re, im].map(|[from, to]| to - from);
        require!(
            width.is_positive() && height.is_positive(),
            "each lower bound must be below its upper bound"
        );
        self.centre = [re, im].map(|[from, to]| &(from + to) * &Decimal::new(5, -1));
        let four = Decimal::from(4);
        let by_height = four.divide(&height, 16);
        let by_width = (&four * &size[0].into()).divide(&(&width * &size[1].into()), 16);
        self.zoom = if (&by_height - &by_width).is_positive() { by_width } else { by_height };
        Ok(())
    }

    /// The point at `position`, in pixels from the top left corner of a picture of `size`.
    pub fn point_at(&self, position: [f64; 2], size: [u32; 2]) -> [Decimal; 2] {
        let offset =
            Grid::new(self, size).span([0, 1].map(|axis| position[axis] - f64::from(size[axis]) / 2.0));
        [0, 1].map(|axis| &self.centre[axis] + &offset[axis])
    }

    /// Moves the view by `pixels` to the right and down.
    pub fn pan(&mut self, pixels: [f64; 2], size: [u32; 2]) {
        let position = [0, 1].map(|axis| f64::from(size[axis]) / 2.0 + pixels[axis]);
        self.centre = self.point_at(position, size).map(clamp_part);
    }

    /// Changes the zoom, keeping the point at `position` exactly where it is.
    pub fn zoom_at(&mut self, zoom: Decimal, position: [f64; 2], size: [u32; 2]) {
        self.centre = self.point_at(position, size);
        self.zoom = clamp_zoom(zoom);
        self.pan([0, 1].map(|axis| f64::from(size[axis]) / 2.0 - position[axis]), size);
    }

    /// The zoom times `factor`, in range.
    pub fn scaled_zoom(zoom: &Decimal, factor: f64) -> Decimal {
        clamp_zoom((zoom * &Decimal::approximately(factor, 15)).to_digits(16))
    }
}

fn clamp(value: Decimal, least: Decimal, greatest: Decimal) -> Decimal {
    match () {
        () if (&least - &value).is_positive() => least,
        () if (&value - &greatest).is_positive() => greatest,
        () => value,
    }
}

fn clamp_zoom(zoom: Decimal) -> Decimal {
    let [least, greatest] = View::DEPTHS;
    // An exact comparison with the deep end takes a very long power of ten.
    let near_top = zoom.log10() > f64::from(greatest - 1);
    let greatest = if near_top { Decimal::new(1, greatest) } else { &zoom + &Decimal::from(1) };
    clamp(zoom, Decimal::new(1, least), greatest)
}

fn clamp_part(part: Decimal) -> Decimal {
    clamp(part, -&Decimal::from(View::REACH), View::REACH.into())
}
