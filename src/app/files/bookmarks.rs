//! The user's places: a folder of location files, and the view that the last session ended on.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{Location, Output};
use crate::fractal::{Place, Scene};
use crate::text::cannot;

pub(super) const SUFFIX: &str = ".f3.toml";
const LAST_VIEW: &str = "last-view";

/// A place that opens by its name.
pub struct Entry {
    pub name: String,
    /// A built-in place has none.
    pub file: Option<PathBuf>,
    /// The place, or why it cannot be opened.
    pub location: Result<Location>,
}

pub(super) fn home() -> Result<PathBuf> {
    Ok(dirs::data_dir().context("there is no home folder to keep bookmarks in")?.join("cardioid"))
}

fn last_view_file() -> Result<PathBuf> {
    Ok(home()?.join(format!("{LAST_VIEW}{SUFFIX}")))
}

/// Creates `folder` if it is missing, and returns it.
pub(super) fn made(folder: PathBuf) -> Result<PathBuf> {
    std::fs::create_dir_all(&folder).map_err(cannot("create", &folder))?;
    Ok(folder)
}

/// The built-in places, then the user's by name, and then the last view.
pub fn all() -> Vec<Entry> {
    let entries = home().ok().and_then(|home| home.join("bookmarks").read_dir().ok());
    let mut files: Vec<PathBuf> = entries.into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    files.sort();
    files.extend(last_view_file().ok().filter(|file| file.exists()));
    let own = files.into_iter().filter_map(|file| {
        let name = file.file_name()?.to_string_lossy().trim_end_matches(SUFFIX).to_owned();
        (!name.starts_with('.')).then(|| Entry { name, location: Location::open(&file), file: Some(file) })
    });
    let built_in =
        |Place { name, scene }: Place| Entry { name, file: None, location: Ok(Location::of(scene)) };
    Place::all().into_iter().map(built_in).chain(own).collect()
}

/// Saves `scene` as the first of `files` that does not exist yet.
pub(super) fn write(scene: &Scene, files: impl Iterator<Item = PathBuf>) -> Result<PathBuf> {
    let mut files = files.peekable();
    let first = files.peek().cloned().unwrap_or_default();
    let mut output = Output::create_new(&first)?;
    output.write_all(Location::text(scene).as_bytes()).map_err(cannot("write", &first))?;
    output.finish_as_new(files)
}

/// Saves `scene` under the first free name that begins with `stem`.
pub fn add(stem: &str, scene: &Scene) -> Result<PathBuf> {
    let folder = &made(home()?.join("bookmarks"))?;
    write(scene, (1_u32..).map(|number| folder.join(format!("{stem}-{number:03}{SUFFIX}"))))
}

pub fn add_named(name: &str, scene: &Scene) -> Result<PathBuf> {
    write(scene, std::iter::once(new_file(name)?))
}

/// The file for a name that the user has typed, if no place has that name yet.
fn new_file(name: &str) -> Result<PathBuf> {
    let name = super::plain_name(name)?;
    let file = made(home()?.join("bookmarks"))?.join(format!("{name}{SUFFIX}"));
    let taken = name == LAST_VIEW || file.exists() || all().iter().any(|entry| entry.name == name);
    ensure!(!taken, "There is already a place called {name:?}");
    Ok(file)
}

pub fn rename(file: &Path, name: &str) -> Result<()> {
    std::fs::rename(file, new_file(name)?).map_err(cannot("rename", file))
}

pub fn delete(file: &Path) -> Result<()> {
    std::fs::remove_file(file).map_err(cannot("delete", file))
}

pub fn keep_last_view(scene: &Scene) -> Result<()> {
    made(home()?)?;
    Output::create(&last_view_file()?)?.finish_with(Location::text(scene).as_bytes())
}

/// The view that the last session ended on, if there is one that can be read.
pub fn last_view() -> Option<Location> {
    Location::open(&last_view_file().ok()?).ok()
}
