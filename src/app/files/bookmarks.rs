//! The user's bookmarks: a folder of location files, which they may rename or delete.

use std::path::PathBuf;

use super::{Location, Output};
use crate::fractal::{Place, Scene};
use anyhow::{Context, Result};

const SUFFIX: &str = ".f3.toml";

pub fn folder() -> Result<PathBuf> {
    Ok(dirs::data_dir()
        .context("there is no home folder to keep bookmarks in")?
        .join("cardioid")
        .join("bookmarks"))
}

/// The built-in places, then the user's by name. Each is opened, or says why it cannot be.
pub fn all() -> Vec<(String, Result<Location>)> {
    let entries = folder().ok().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
    let mut files: Vec<(String, PathBuf)> =
        entries.map(|entry| (entry.file_name().to_string_lossy().into(), entry.path())).collect();
    files.retain(|(name, _)| !name.starts_with('.'));
    files.sort();
    let built_in = Place::all().into_iter().map(|place| (place.name, Ok(Location::of(place.scene))));
    built_in
        .chain(files.iter().map(|(name, path)| (name.trim_end_matches(SUFFIX).into(), Location::open(path))))
        .collect()
}

/// Saves `scene` under the first free name that begins with `stem`.
pub fn add(stem: &str, scene: &Scene) -> Result<PathBuf> {
    let folder = folder()?;
    std::fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let name = |number: u32| folder.join(format!("{stem}-{number:03}{SUFFIX}"));
    let mut output = Output::create_new(&name(1))?;
    std::io::Write::write_all(&mut output, Location::text(scene).as_bytes())?;
    output.finish_as_new((1..).map(name))
}
