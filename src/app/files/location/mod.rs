//! Opening and saving locations. One reader serves files, pipes, the clipboard and `--at`.

mod embedded;
mod f3;
mod fields;
mod gradient;
mod kfr;
mod pasted;
mod rust_fractal;
#[cfg(test)]
mod tests;
mod tokens;
mod unreadable;

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Read, Seek};
use std::path::Path;

use anyhow::{Context, Error, Result, anyhow};

use crate::fractal::{Decimal, Scene};
use crate::text::{self, cannot};
pub(super) use kfr::Keys;

/// The keyword of the `tEXt` chunk that holds a PNG's location.
pub(super) const PNG_KEYWORD: &str = "Cardioid";

/// What a file says.
#[derive(Clone, Debug, PartialEq)]
pub struct Location {
    /// With defaults for all that the file leaves out.
    pub scene: Scene,
    pub has_zoom: bool,
    pub has_size: bool,
    /// Whether it gives a colouring and a precision, as Cardioid's own files do.
    pub has_settings: bool,
    /// The text of a `.kfr` that has colours, which are not applied unless the user asks.
    pub colours: Option<String>,
    /// What the file asks for that is not applied.
    ignored: Vec<String>,
    warnings: Vec<String>,
}

impl Location {
    /// The place of `scene` alone.
    pub fn of(scene: Scene) -> Self {
        let (ignored, warnings) = (Vec::new(), Vec::new());
        Self { scene, has_zoom: true, has_size: false, has_settings: false, colours: None, ignored, warnings }
    }

    /// Opens text, a PNG or a JPEG, going by its contents and not by its name.
    pub fn open(path: &Path) -> Result<Self> {
        let mut file = File::open(path).map_err(cannot("read", path))?;
        let location = if file.metadata().is_ok_and(|metadata| metadata.is_file()) {
            Self::read(BufReader::new(file))
        } else {
            // A pipe can be read only once.
            let mut bytes = Vec::new();
            (&mut file).take(16 * text::MAX_BYTES).read_to_end(&mut bytes).map_err(cannot("read", path))?;
            Self::read(Cursor::new(bytes))
        };
        location.map_err(|error| anyhow!("{}: {error}", path.display()))
    }

    pub fn read(mut file: impl BufRead + Seek) -> Result<Self> {
        let texts = match file.fill_buf()? {
            [0x89, b'P', b'N', b'G', ..] => embedded::png_texts(file)?,
            [0xff, 0xd8, 0xff, ..] => embedded::jpeg_texts(file)?,
            _ => return Self::parse(&text::read_from(file)?),
        };
        // Other programs leave dates and versions in pictures. So a text counts only if it has a known
        // format, or gives a zoom as well as a centre.
        let is_stored = |text: &str| {
            f3::recognises(text)
                || kfr::recognises(&text::tidy(text))
                || unreadable::program_of(text).is_some()
        };
        if let Some(text) = texts.iter().find(|text| is_stored(text)) {
            return Self::parse(text);
        }
        let written = texts.iter().filter_map(|text| Self::parse(text).ok()).find(|found| found.has_zoom);
        written.context("the picture holds no location: its program stores none, or an editor removed it")
    }

    /// Parses any of the text formats, however it was quoted.
    pub fn parse(text: &str) -> Result<Self> {
        let text = unquote(&text::tidy(text));
        let location = if f3::recognises(&text) {
            f3::parse(&text)
        } else if rust_fractal::recognises(&text) {
            unreadable::check_lines(&text)?;
            rust_fractal::parse(&text)
        } else if kfr::recognises(&text) {
            kfr::parse(&text)
        } else {
            unreadable::check_program(&text)?;
            unreadable::check_lines(&text)?;
            pasted::parse(&text, false)
        }?;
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

    /// What was filled in, and what is not applied.
    pub fn warnings(&self) -> Vec<String> {
        let zoom = (!self.has_zoom).then(|| "it gives no zoom, so the zoom is 1".into());
        let ignored = (!self.ignored.is_empty()).then(|| format!("not applied: {}", self.ignored.join(", ")));
        self.warnings.iter().cloned().chain(zoom).chain(ignored).collect()
    }

    /// Drops the file's colours and the warning about them, because the user has chosen others.
    pub fn forget_colours(&mut self) {
        self.colours = None;
        self.ignored.retain(|what| !what.starts_with("colours"));
    }

    fn set_zoom(&mut self, zoom: Option<Decimal>) {
        (self.has_zoom, self.scene.view.zoom) = (zoom.is_some(), zoom.unwrap_or(Decimal::from(1)));
    }

    fn ignore(&mut self, what: &str) {
        self.ignored.push(what.into());
    }
}

/// Takes off what mail and forums put around text: quote marks, fences and the marks of a list.
fn unquote(text: &str) -> String {
    let unquoted = |line: &str| {
        let line = line.trim_start_matches(['>', ' ', '\t']);
        let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
        let mark = if line.len() - unnumbered.len() == 1 { &[". ", ") "][..] } else { &[] };
        let item = mark.iter().find_map(|mark| unnumbered.strip_prefix(mark));
        let item = item.or_else(|| ["- ", "* ", "• "].iter().find_map(|mark| line.strip_prefix(mark)));
        let line =
            item.filter(|item| item.starts_with(|c: char| c.is_alphabetic() || c == '*')).unwrap_or(line);
        let is_fence = ["```", "~~~"].iter().any(|fence| {
            line.strip_prefix(fence).is_some_and(|language| language.trim().chars().all(char::is_alphabetic))
        });
        let line = if is_fence { "" } else { line };
        ["[code]", "[/code]", "```"].iter().fold(line.to_owned(), |line, tag| line.replace(tag, ""))
    };
    text.lines().map(unquoted).collect::<Vec<String>>().join("\n").replace(['“', '”'], "\"")
}

fn not_a_location() -> Error {
    anyhow!("this is not a location: expected a centre and a zoom, as in \"-0.75 + 0.1i, zoom 100\"")
}

fn other_formula(name: &str) -> Error {
    anyhow!("the formula is {name}, and Cardioid draws only z^n + c, with n from 2 to 8")
}

/// Names the key whose value is wrong.
fn at_key(key: &str) -> impl Fn(Error) -> Error {
    move |error| anyhow!("{key}: {error}")
}
