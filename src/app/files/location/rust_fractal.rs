//! rust-fractal's `.toml`, which has `real`, `imag` and `zoom` as strings outside any table.

use anyhow::{Context, Result};

use super::Location;
use super::fields::{self, Fields};
use crate::fractal::{Decimal, Iteration, Scene, View};

pub(super) fn recognises(text: &str) -> bool {
    let is_string = |key: &str| {
        let mut assignments = text.lines().filter_map(|line| line.split_once('='));
        assignments.any(|(name, value)| name.trim() == key && value.trim().starts_with(['"', '\'']))
    };
    is_string("real") && is_string("imag")
}

pub(super) fn parse(text: &str) -> Result<Location> {
    let table = fields::parse(text)?;
    let fields = Fields(&table);
    let part = |key: &str| {
        fields.read(key, str::parse::<Decimal>)?.with_context(|| format!("{key} is inside an unknown table"))
    };
    // Its pictures have the imaginary axis pointing down.
    let view = View { flipped: true, ..View::new([part("real")?, part("imag")?], Decimal::from(1), [1, 1]) };
    let mut location = Location::of(Scene::new(view));
    location.set_zoom(fields.read("zoom", str::parse)?);
    location.scene.iteration.limit = fields.read("iterations", Iteration::parse_limit)?;
    if let Some(size) = fields.whole("image_width")?.zip(fields.whole("image_height")?) {
        (location.scene.view.size, location.has_size) = (size.into(), true);
    }
    location.scene.view.rotation = fields.float("rotate")?.unwrap_or(0.0);
    let read = ["real", "imag", "zoom", "iterations", "image_width", "image_height", "rotate"];
    for key in table.keys().map(|key| key.get_ref().as_ref()).filter(|key| !read.contains(key)) {
        location.ignore(key);
    }
    Ok(location)
}
