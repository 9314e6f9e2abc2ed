//! The user's own palettes: a folder of location files, of which only the colours count.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::bookmarks::{SUFFIX, home, made, write};
use super::{Location, plain_name};
use crate::fractal::{Colouring, Palette, Scene};
use crate::names::Named;

pub struct Kept {
    pub name: String,
    pub file: PathBuf,
    pub colouring: Colouring,
}

/// The palettes, sorted by name. A file that cannot be read is left out, with a warning.
pub fn all() -> Vec<Kept> {
    let entries = home().ok().and_then(|home| home.join("palettes").read_dir().ok());
    let mut all = Vec::new();
    for entry in entries.into_iter().flatten().flatten() {
        let (name, file) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
        let Some(name) = name.strip_suffix(SUFFIX).filter(|name| !name.starts_with('.')) else { continue };
        match Location::open(&file) {
            Ok(location) => all.push(Kept { name: name.into(), file, colouring: location.scene.colouring }),
            Err(error) => log::warn!("{error:#}"),
        }
    }
    all.sort_by(|a, b| a.name.cmp(&b.name));
    all
}

pub fn add(name: &str, colouring: &Colouring) -> Result<PathBuf> {
    let name = plain_name(name)?;
    let file = made(home()?.join("palettes"))?.join(format!("{name}{SUFFIX}"));
    ensure!(!file.exists() && Palette::named(name).is_err(), "There is already a palette called {name:?}");
    write(&Scene { colouring: colouring.clone(), ..Scene::home([1280, 720]) }, std::iter::once(file))
}
