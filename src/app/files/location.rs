//! Opening and saving locations, whatever their format.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use super::image::PNG_KEYWORD;
use super::{f3, kfr};
use crate::fractal::{Palette, Precision, Scene, View};
use crate::text::{self, cannot};
use crate::{Error, Result};

/// What a file says. What it leaves out is `None`.
#[derive(Clone, Debug, PartialEq)]
pub struct Location {
    /// The view.
    pub view: View,
    /// The picture's size.
    pub size: Option<[u32; 2]>,
    /// The palette.
    pub palette: Option<Palette>,
    /// Whether slopes are shaded.
    pub relief: Option<bool>,
    /// Samples a pixel.
    pub samples: Option<u32>,
    /// The arithmetic.
    pub precision: Option<Precision>,
    /// What the file asks for that is not applied.
    pub warnings: Vec<String>,
}

impl Location {
    /// A view alone.
    pub fn of(view: View) -> Self {
        Self {
            view,
            size: None,
            palette: None,
            relief: None,
            samples: None,
            precision: None,
            warnings: Vec::new(),
        }
    }

    /// Opens a `.kfr`, a `.f3.toml` or a PNG, going by its contents and not by its name.
    pub fn open(path: &Path) -> Result<Self> {
        let mut file = BufReader::new(File::open(path).map_err(cannot("read", path))?);
        let is_png = file.fill_buf().map_err(cannot("read", path))?.starts_with(b"\x89PNG");
        let text = if is_png { embedded_text(file) } else { Ok(text::read(path)?) };
        text.and_then(|text| Self::parse(&text))
            .map_err(|error| Error::Invalid(format!("{}: {error}", path.display())))
    }

    /// Parses either text format.
    pub fn parse(text: &str) -> Result<Self> {
        let text = text::tidy(text);
        let first_sign =
            |line: &str| line.trim().chars().find(|c| "#[=:".contains(*c)).filter(|&sign| sign != '#');
        let location = match text.lines().find_map(first_sign) {
            Some(':') => kfr::parse(&text)?,
            Some(_) => f3::parse(&text)?,
            None => return Err(not_a_location()),
        };
        let mut scene = Scene::new(View::home(), [1, 1]);
        location.apply(&mut scene);
        scene.check()?;
        Ok(location)
    }

    /// Changes `scene` to what the file says.
    pub fn apply(&self, scene: &mut Scene) {
        *scene = Scene {
            view: self.view.clone(),
            size: self.size.unwrap_or(scene.size),
            palette: self.palette.unwrap_or(scene.palette),
            relief: self.relief.unwrap_or(scene.relief),
            samples: self.samples.unwrap_or(scene.samples),
            precision: self.precision.unwrap_or(scene.precision),
        };
    }

    /// `scene` as Fraktaler 3 TOML, with a `[cardioid]` table for the rest.
    pub fn text(scene: &Scene) -> String {
        f3::write(scene)
    }

    /// Notes a transform that is not applied, unless its `amount` is zero.
    pub(super) fn ignore(&mut self, what: &str, amount: f64) {
        if amount != 0.0 {
            self.warnings.push(format!("the location's {what} of {amount} is not applied"));
        }
    }
}

pub(super) fn not_a_location() -> Error {
    Error::Invalid("this is not a location: expected a .kfr, a .f3.toml, or a PNG saved by Cardioid".into())
}

pub(super) fn other_formula(name: &str) -> Error {
    Error::Invalid(format!("the formula is {name}, and Cardioid draws only the Mandelbrot set, z^2 + c"))
}

/// Names the key whose value is wrong.
pub(super) fn at_key(key: &str) -> impl Fn(Error) -> Error {
    move |error| Error::Invalid(format!("{key}: {error}"))
}

fn embedded_text(file: BufReader<File>) -> Result<String> {
    let reader = png::Decoder::new(file)
        .read_info()
        .map_err(|error| Error::Invalid(format!("the PNG is damaged: {error}")))?;
    let chunk = reader.info().uncompressed_latin1_text.iter().find(|chunk| chunk.keyword == PNG_KEYWORD);
    chunk.map(|chunk| chunk.text.clone()).ok_or_else(|| {
        Error::Invalid(
            "the PNG holds no location: Cardioid did not save it, or an editor removed its text".into(),
        )
    })
}
