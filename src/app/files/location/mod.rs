//! Opening and saving locations, whatever their format.

mod f3;
mod kfr;

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use super::image::PNG_KEYWORD;
use crate::fractal::Scene;
use crate::text::{self, cannot};
use anyhow::{Error, Result, anyhow};

/// What a file says.
#[derive(Clone, Debug, PartialEq)]
pub struct Location {
    /// With defaults for all that the file leaves out.
    pub scene: Scene,
    pub has_size: bool,
    /// Whether it gives a colouring and a precision, as Cardioid's own files do.
    pub has_settings: bool,
    /// What the file asks for that is not applied.
    pub warnings: Vec<String>,
}

impl Location {
    /// The place of `scene` alone.
    pub fn of(scene: Scene) -> Self {
        Self { scene, has_size: false, has_settings: false, warnings: Vec::new() }
    }

    /// Opens a `.kfr`, a `.f3.toml` or a PNG, going by its contents and not by its name.
    pub fn open(path: &Path) -> Result<Self> {
        let mut file = BufReader::new(File::open(path).map_err(cannot("read", path))?);
        let is_png = file.fill_buf().map_err(cannot("read", path))?.starts_with(b"\x89PNG");
        let text = if is_png { embedded_text(file) } else { Ok(text::read(path)?) };
        text.and_then(|text| Self::parse(&text)).map_err(|error| anyhow!("{}: {error}", path.display()))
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
        location.scene.check()?;
        Ok(location)
    }

    /// Changes `scene` to what the file says.
    pub fn apply(&self, scene: &mut Scene) {
        scene.move_to(&self.scene);
        if self.has_size {
            scene.view.size = self.scene.view.size;
        }
        if self.has_settings {
            (scene.iteration, scene.colouring) = (self.scene.iteration, self.scene.colouring.clone());
        }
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
    anyhow!("this is not a location: expected a .kfr, a .f3.toml, or a PNG saved by Cardioid")
}

pub(super) fn other_formula(name: &str) -> Error {
    anyhow!("the formula is {name}, and Cardioid draws only the Mandelbrot set, z^2 + c")
}

/// Names the key whose value is wrong.
pub(super) fn at_key(key: &str) -> impl Fn(Error) -> Error {
    move |error| anyhow!("{key}: {error}")
}

fn embedded_text(file: BufReader<File>) -> Result<String> {
    let reader =
        png::Decoder::new(file).read_info().map_err(|error| anyhow!("the PNG is damaged: {error}"))?;
    let chunk = reader.info().uncompressed_latin1_text.iter().find(|chunk| chunk.keyword == PNG_KEYWORD);
    chunk.map(|chunk| chunk.text.clone()).ok_or_else(|| {
        anyhow!("the PNG holds no location: Cardioid did not save it, or an editor removed its text")
    })
}
