//! Fraktaler 3's `.f3.toml`, which is also the format that Cardioid saves.

use toml::de::{DeTable, DeValue};

use super::Location;
use super::{at_key, not_a_location, other_formula};
use crate::fractal::{Colouring, Decimal, Iteration, Scene, View};
use crate::names::Named;
use anyhow::{Result, anyhow, ensure};

/// The version of the `[cardioid]` table.
const VERSION: u32 = 1;

/// A table whose values are read as text, so that an unquoted number keeps its digits too.
struct Fields<'a>(&'a DeTable<'a>);

impl<'a> Fields<'a> {
    fn get(&self, path: &str) -> Option<&'a DeValue<'a>> {
        let (table, key) = match path.split_once('.') {
            Some((table, key)) => (self.get(table)?.as_table()?, key),
            None => (self.0, path),
        };
        table.get(key).map(toml::Spanned::get_ref)
    }

    fn read<T>(&self, path: &str, parse: impl FnOnce(&str) -> Result<T>) -> Result<Option<T>> {
        let text = match self.get(path) {
            None => return Ok(None),
            Some(DeValue::String(text)) => text.to_string(),
            Some(DeValue::Float(number)) => number.to_string(),
            Some(DeValue::Integer(number)) => number.to_string(),
            Some(DeValue::Boolean(flag)) => u8::from(*flag).to_string(),
            Some(other) => {
                return Err(anyhow!("{path} cannot be of type {}", other.type_str()));
            }
        };
        parse(&text).map(Some).map_err(at_key(path))
    }

    fn float(&self, path: &str) -> Result<Option<f64>> {
        self.read(path, |text| Ok(text.parse::<Decimal>()?.to_f64()))
    }

    fn flag(&self, path: &str) -> Result<bool> {
        Ok(self.float(path)?.is_some_and(|value| value != 0.0))
    }

    fn whole(&self, path: &str) -> Result<Option<u32>> {
        let value = self.float(path)?;
        ensure!(
            value.is_none_or(|value| f64::from(value as u32) == value),
            "{path} must be a whole number, not {}",
            value.unwrap_or_default()
        );
        Ok(value.map(|value| value as u32))
    }

    fn choice<T: Named>(&self, path: &str) -> Result<Option<T>> {
        self.read(path, T::named)
    }
}

pub(super) fn parse(text: &str) -> Result<Location> {
    let table = DeTable::parse(text).map_err(|error| {
        let line = error
            .span()
            .and_then(|span| text.get(..span.start))
            .map_or(1, |before| before.split('\n').count());
        anyhow!("line {line} is not valid TOML: {}", error.message())
    })?;
    let fields = Fields(table.get_ref());
    if ["location", "bailout", "formula", "cardioid"].into_iter().all(|key| fields.get(key).is_none())
        && fields.get("program").and_then(DeValue::as_str) != Some("fraktaler-3")
    {
        return Err(not_a_location());
    }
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

    let number = |path: &str, default: u32| {
        Ok::<Decimal, anyhow::Error>(fields.read(path, str::parse)?.unwrap_or(default.into()))
    };
    let iterations = fields.read("bailout.iterations", Iteration::parse_limit)?.unwrap_or(1024);
    let size = fields.whole("image.width")?.zip(fields.whole("image.height")?).map(Into::into);
    let centre = [number("location.real", 0)?, number("location.imag", 0)?];
    let view = View::new(centre, number("location.zoom", 1)?, size.unwrap_or([1, 1]));
    let mut scene = Scene {
        view: View { flipped: fields.flag("transform.reflect")?, ..view },
        iteration: Iteration {
            limit: None,
            escape_radius: fields.float("bailout.escape_radius")?.unwrap_or(625.0),
            precision: fields.choice("cardioid.precision")?.unwrap_or_default(),
        },
        colouring: Colouring {
            palette: fields.choice("cardioid.palette")?.unwrap_or_default(),
            relief: fields.flag("cardioid.relief")?,
            samples: fields.whole("cardioid.samples")?.unwrap_or(1),
        },
    };
    // The stored limit always holds. It goes on following the depth only if it still does.
    if !fields.flag("cardioid.automatic_iterations")? || scene.limit() != iterations {
        scene.iteration.limit = Some(iterations);
    }
    let mut location = Location {
        has_size: size.is_some(),
        has_settings: fields.get("cardioid").is_some(),
        ..Location::of(scene)
    };
    location.ignore("rotation", fields.float("transform.rotate")?.unwrap_or(0.0));
    location.ignore("stretch", fields.float("transform.stretch_amount")?.unwrap_or(0.0));
    if fields.flag("transform.exponential_map")? {
        location.warnings.push("the location's exponential map is not applied".into());
    }
    Ok(location)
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
    let View { centre: [re, im], zoom, flipped, size: [width, height] } = &scene.view;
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
