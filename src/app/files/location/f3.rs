//! Fraktaler 3's `.f3.toml`, which is also the format that Cardioid saves.

use anyhow::{Result, anyhow, bail, ensure};
use toml::de::DeValue;

use super::fields::{self, Fields};
use super::{Location, other_formula};
use crate::fractal::{Colouring, Decimal, Iteration, Scene, View};
use crate::names::Named;

/// The version of the `[cardioid]` table.
const VERSION: u32 = 1;
/// Fraktaler 3 leaves out every value that equals its default.
const DEFAULT_SIZE: [u32; 2] = [1024, 576];

/// The keys that are read, or that change no picture, in each table that matters.
const KNOWN: [(&str, &str); 4] = [
    (
        "bailout",
        "iterations escape_radius maximum_reference_iterations maximum_perturb_iterations maximum_bla_steps",
    ),
    ("image", "width height dpi"),
    ("transform", "reflect rotate stretch_angle"),
    ("cardioid", "version palette relief samples precision automatic_iterations"),
];
/// Tables that tell Fraktaler 3 how to work, and not what to show.
const OTHER_TABLES: &str = "program version location formula reference algorithm render newton opencl";

pub(super) fn recognises(text: &str) -> bool {
    text.lines().map(|line| line.replace([' ', '\t'], "").to_lowercase()).any(|line| {
        let in_table = |name: &&str| {
            line.trim_start_matches('[').starts_with(&format!("{name}]"))
                || (line.starts_with(&format!("{name}.")) && line.contains('='))
                || line.starts_with(&format!("{name}={{"))
        };
        ["location", "bailout", "formula", "cardioid"].iter().any(in_table)
            || line.starts_with("program=\"fraktaler-3")
    })
}

pub(super) fn parse(text: &str) -> Result<Location> {
    let table = fields::parse(text)?;
    let fields = Fields(&table);
    let version = fields.whole("cardioid.version")?.unwrap_or(VERSION);
    ensure!(
        version == VERSION,
        "this is version {version} of the format, and this Cardioid reads version {VERSION}: update it"
    );
    for name in ["location", "bailout", "image", "transform", "cardioid"] {
        ensure!(fields.get(name).is_none_or(DeValue::is_table), "{name} must be a table");
    }
    match fields.get("formula") {
        Some(DeValue::Array(formulas)) => {
            formulas.iter().try_for_each(|formula| check_formula(formula.get_ref()))?
        }
        Some(formula) => check_formula(formula)?,
        None => {}
    }

    let mut location = place(&fields)?;
    let Scene { view, iteration, colouring } = &mut location.scene;
    let size = [fields.whole("image.width")?, fields.whole("image.height")?];
    view.size = [0, 1].map(|axis| size[axis].unwrap_or(DEFAULT_SIZE[axis]));
    view.flipped = fields.flag("transform.reflect")?;
    view.rotation = fields.float("transform.rotate")?.unwrap_or(0.0);
    *iteration = Iteration {
        limit: None,
        escape_radius: fields.float("bailout.escape_radius")?.unwrap_or(625.0),
        precision: fields.choice("cardioid.precision")?.unwrap_or_default(),
    };
    *colouring = Colouring {
        palette: fields.choice("cardioid.palette")?.unwrap_or_default(),
        relief: fields.flag("cardioid.relief")?,
        samples: fields.whole("cardioid.samples")?.unwrap_or(1),
    };
    // The stored limit always holds. It goes on following the depth only if it still does.
    let limit = fields.read("bailout.iterations", Iteration::parse_limit)?.unwrap_or(1024);
    if !fields.flag("cardioid.automatic_iterations")? || location.scene.limit() != limit {
        location.scene.iteration.limit = Some(limit);
    }
    (location.has_size, location.has_settings) = (true, fields.get("cardioid").is_some());
    note_the_rest(&fields, &mut location);
    Ok(location)
}

fn place(fields: &Fields) -> Result<Location> {
    let unknown: Vec<&str> =
        fields.keys("location").into_iter().filter(|key| !["real", "imag", "zoom"].contains(key)).collect();
    ensure!(unknown.is_empty(), "[location] takes real, imag and zoom, and not {}", unknown.join(" or "));
    let read = |key: &str| fields.read(&format!("location.{key}"), str::parse::<Decimal>);
    let (re, im, zoom) = (read("real")?, read("imag")?, read("zoom")?);
    let missing =
        [(&re, "location.real"), (&im, "location.imag")].map(|(part, key)| part.is_none().then_some(key));
    let missing = missing.into_iter().flatten().collect::<Vec<&str>>().join(" and no ");

    let centre = [re, im].map(Option::unwrap_or_default);
    let mut location = Location::of(Scene::new(View::new(centre, Decimal::from(1), DEFAULT_SIZE)));
    location.set_zoom(zoom);
    if !missing.is_empty() {
        if fields.get("program").and_then(DeValue::as_str) != Some("fraktaler-3") {
            bail!("the location is incomplete: it has no {missing}");
        }
        location.warnings.push(format!("it has no {missing}, which Fraktaler 3 takes to be 0"));
    }
    Ok(location)
}

/// Warns of every other key, unless its value asks for nothing.
fn note_the_rest(fields: &Fields, location: &mut Location) {
    for (table, known) in KNOWN {
        for key in fields.keys(table).into_iter().filter(|key| !known.split(' ').any(|known| known == *key)) {
            let neutral =
                if ["subframes", "subsampling", "supersampling"].contains(&key) { 1.0 } else { 0.0 };
            let path = format!("{table}.{key}");
            match fields.float(&path) {
                Ok(Some(value)) if value == neutral => {}
                Ok(Some(value)) => location.ignore(&format!("{path} = {value}")),
                _ => location.ignore(&path),
            }
        }
    }
    for name in fields.0.keys().map(|key| key.get_ref().as_ref()) {
        if !OTHER_TABLES.split(' ').chain(KNOWN.map(|(table, _)| table)).any(|known| known == name) {
            location.ignore(if name == "colour" { "colours" } else { name });
        }
    }
}

fn check_formula(formula: &DeValue) -> Result<()> {
    let fields = Fields(formula.as_table().ok_or_else(|| anyhow!("formula must be a table"))?);
    if let Some(opcodes) =
        fields.read("opcodes", |text| Ok(text.split_whitespace().collect::<Vec<&str>>().join(" ")))?
    {
        return if opcodes == "sqr add" { Ok(()) } else { Err(other_formula(&format!("{opcodes:?}"))) };
    }
    let mut changes = Vec::new();
    for flag in ["abs_x", "abs_y", "neg_x", "neg_y"] {
        changes.extend(fields.flag(flag)?.then(|| flag.to_owned()));
    }
    changes
        .extend(fields.float("power")?.filter(|&power| power != 2.0).map(|power| format!("power {power}")));
    match changes.join(", ").as_str() {
        "" => Ok(()),
        "abs_x, abs_y" => Err(other_formula("Burning Ship (abs_x, abs_y)")),
        changes => Err(other_formula(&format!("a variant with {changes}"))),
    }
}

pub(super) fn write(scene: &Scene) -> String {
    let View { centre: [re, im], zoom, rotation, flipped, size: [width, height] } = &scene.view;
    let Colouring { palette, relief, samples } = &scene.colouring;
    let (limit, automatic, escape_radius) =
        (scene.limit(), scene.iteration.limit.is_none(), scene.iteration.escape_radius);
    let (palette, precision) = (palette.name(), scene.iteration.precision.name());
    format!(
        r#"[location]
real = "{re}"
imag = "{im}"
zoom = "{zoom}"

[bailout]
iterations = {limit}
maximum_reference_iterations = {limit}
maximum_perturb_iterations = {limit}
maximum_bla_steps = {limit}
escape_radius = {escape_radius:?}

[image]
width = {width}
height = {height}

[transform]
reflect = {flipped}
rotate = {rotation:?}

[cardioid]
version = {VERSION}
palette = "{palette}"
relief = {relief}
samples = {samples}
precision = "{precision}"
automatic_iterations = {automatic}
"#
    )
}
