//! Everything that decides a picture, in the three stages that make it.

use anyhow::{Result, ensure};

use super::{Colouring, Decimal, Formula, Method, Precision, View};

/// A change to one part redoes only its own stage and those after it.
#[derive(Clone, Debug, PartialEq)]
pub struct Scene {
    /// The geometry: which point each pixel stands for.
    pub view: View,
    pub formula: Formula,
    pub iteration: Iteration,
    pub colouring: Colouring,
}

/// How each point is iterated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Iteration {
    /// The most steps, or `None` for a limit that follows the depth.
    pub limit: Option<u32>,
    /// A limit that follows the depth is at least this. The viewer raises it while the picture needs more.
    pub least: u32,
    /// A point has escaped once it is farther than this from zero.
    pub escape_radius: f64,
    pub precision: Precision,
}

impl Default for Iteration {
    fn default() -> Self {
        Self { limit: None, least: 0, escape_radius: 256.0, precision: Precision::Auto }
    }
}

impl Iteration {
    pub const MAX_LIMIT: u32 = 4_000_000_000;
    /// The step that escapes squares z, and the test squares it again.
    /// This radius to the fourth power still fits an `f32`.
    const MAX_ESCAPE_RADIUS: f64 = 1e9;

    /// The default iteration, up to `limit`.
    pub fn up_to(limit: u32) -> Self {
        Self { limit: Some(limit), ..Self::default() }
    }

    /// The limit that follows the depth: 1000 around home, to two digits.
    pub fn automatic_limit(log10_zoom: f64) -> u32 {
        let limit = 1000.0 * log10_zoom.max(1.0).powf(1.5);
        let unit = 10_f64.powi(limit.log10() as i32 - 1);
        ((limit / unit).round() * unit).min(Self::MAX_LIMIT.into()) as u32
    }

    /// Parses a limit such as `1000`, `1000.0` or `1e9`.
    pub fn parse_limit(text: &str) -> Result<u32> {
        let number: Decimal = text.parse()?;
        let grouped = text.trim().strip_suffix(".000").is_some_and(|whole| whole.len() <= 3);
        ensure!(
            !grouped,
            "{:?} could have a decimal point or a thousands mark: write it with neither",
            text.trim()
        );
        let value = number.to_f64();
        let fits = value.fract() == 0.0 && (1.0..=f64::from(Self::MAX_LIMIT)).contains(&value);
        ensure!(
            fits,
            "the iteration limit must be a whole number from 1 to 4e9, not {}",
            number.to_digits(12)
        );
        Ok(value as u32)
    }
}

impl Scene {
    /// `view` with the default iteration and colouring.
    pub fn new(view: View) -> Self {
        Self {
            view,
            formula: Formula::default(),
            iteration: Iteration::default(),
            colouring: Colouring::default(),
        }
    }

    /// The whole set, at `size`.
    pub fn home(size: [u32; 2]) -> Self {
        Self::new(View::home(size))
    }

    /// The same scene at another size.
    pub fn at_size(&self, size: [u32; 2]) -> Self {
        Self { view: View { size, ..self.view.clone() }, ..self.clone() }
    }

    /// The same scene with another number of samples.
    pub fn with_samples(&self, samples: u32) -> Self {
        Self { colouring: Colouring { samples, ..self.colouring.clone() }, ..self.clone() }
    }

    /// Goes to the place of `other`, with its formula, its limit and its escape radius. The size, the
    /// precision and the colouring stay.
    pub fn move_to(&mut self, other: &Self) {
        self.view = View { size: self.view.size, ..other.view.clone() };
        self.formula = other.formula.clone();
        self.iteration = Iteration { precision: self.iteration.precision, ..other.iteration };
    }

    /// The iteration limit in force.
    pub fn limit(&self) -> u32 {
        let automatic = || Iteration::automatic_limit(self.view.zoom.log10()).max(self.iteration.least);
        self.iteration.limit.unwrap_or_else(automatic)
    }

    /// Whether the colouring needs each pixel's distance to the set.
    pub fn needs_distances(&self) -> bool {
        self.colouring.method == Method::Distance
    }

    /// Fails if a value is out of range.
    pub fn check(&self) -> Result<()> {
        self.view.check()?;
        let (limit, radius) = (self.limit(), self.iteration.escape_radius);
        ensure!(
            (1..=Iteration::MAX_LIMIT).contains(&limit),
            "the iteration limit must be from 1 to 4e9, not {limit}"
        );
        ensure!(
            (2.0..=Iteration::MAX_ESCAPE_RADIUS).contains(&radius),
            "the escape radius must be from 2 to 1e9, not {radius}"
        );
        self.formula.check(radius)?;
        self.colouring.check()
    }
}
