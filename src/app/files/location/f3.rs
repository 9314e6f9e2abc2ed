//! Fraktaler 3's `.f3.toml`, which is also the format that Cardioid saves.

use anyhow::{Result, anyhow, bail, ensure};
use toml::de::DeValue;

use super::fields::{self, Fields};
use super::{Location, gradient, other_formula, unreadable};
use crate::fractal::{Colouring, Decimal, Formula, Iteration, Method, Scene, View};
use crate::names::Named;

/// The version of the `[cardioid]` table. Version 1 had only the classic colouring. In versions 1 and 2,
/// `transform.reflect` did not reverse the rotation. Version 4 adds Julia sets, powers and more keys for gradients.
const VERSION: u32 = 4;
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
    (
        "cardioid",
        "version julia_real julia_imag colouring palette gradient gradient_positions gradient_cycle gradient_sine gradient_curve gradient_radius gradient_gain gradient_flat gradient_stepped gradient_inside density offset relief light_angle light_strength samples precision automatic_iterations",
    ),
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
    let version = fields.whole("cardioid.version")?.unwrap_or(1);
    ensure!(
        (1..=VERSION).contains(&version),
        "this is version {version} of the format, and this Cardioid reads versions 1 to {VERSION}: update it"
    );
    for name in ["location", "bailout", "image", "transform", "cardioid"] {
        ensure!(fields.get(name).is_none_or(DeValue::is_table), "{name} must be a table");
    }
    let formula = Formula { power: read_power(&fields)?, julia: read_seed(&fields)? };

    for key in table.keys().map(|key| key.get_ref().as_ref()).filter(|&key| key != "formula") {
        let value = fields.read(key, |text| Ok(text.to_owned())).ok().flatten();
        unreadable::check_key(key, &value.unwrap_or_default())?;
    }

    let mut location = place(&fields)?;
    location.scene.formula = formula;
    let Scene { view, iteration, colouring, .. } = &mut location.scene;
    let size = [fields.whole("image.width")?, fields.whole("image.height")?];
    view.size = [0, 1].map(|axis| size[axis].unwrap_or(DEFAULT_SIZE[axis]));
    view.flipped = fields.flag("transform.reflect")?;
    let is_reversed = view.flipped && (version >= 3 || fields.get("cardioid").is_none());
    view.rotation = reversed_if(is_reversed, fields.float("transform.rotate")?.unwrap_or(0.0));
    *iteration = Iteration {
        limit: None,
        least: 0,
        escape_radius: fields.float("bailout.escape_radius")?.unwrap_or(625.0),
        precision: fields.choice("cardioid.precision")?.unwrap_or_default(),
    };
    if fields.get("cardioid").is_some() {
        *colouring = read_colouring(&fields, version)?;
    }
    // The picture always opens with the stored limit. So the limit stays automatic only if this version of
    // Cardioid would choose the same one.
    let limit = fields.read("bailout.iterations", Iteration::parse_limit)?.unwrap_or(1024);
    if !fields.flag("cardioid.automatic_iterations")? || location.scene.limit() != limit {
        location.scene.iteration.limit = Some(limit);
    }
    (location.has_size, location.has_settings) = (true, fields.get("cardioid").is_some());
    note_the_rest(&fields, &mut location);
    Ok(location)
}

/// Fraktaler 3 turns a reflected view the other way.
fn reversed_if(is_reflected: bool, degrees: f64) -> f64 {
    if is_reflected { 0.0 - degrees } else { degrees }
}

fn read_colouring(fields: &Fields, version: u32) -> Result<Colouring> {
    let usual = Colouring::default();
    let number = |key: &str, usual: f64| -> Result<f64> {
        Ok(fields.float(&format!("cardioid.{key}"))?.unwrap_or(usual))
    };
    let method = if version == 1 { Method::Classic } else { usual.method };
    Ok(Colouring {
        method: fields.choice("cardioid.colouring")?.unwrap_or(method),
        palette: fields.choice("cardioid.palette")?.unwrap_or_default(),
        gradient: gradient::read(fields)?,
        density: number("density", usual.density)?,
        offset: number("offset", usual.offset)?,
        relief: fields.flag("cardioid.relief")?,
        light_angle: number("light_angle", usual.light_angle)?,
        light_strength: number("light_strength", usual.light_strength)?,
        samples: fields.whole("cardioid.samples")?.unwrap_or(1),
    })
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

/// Notes each key that is not applied, unless its value is neutral, as in `subframes = 1`.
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

fn read_seed(fields: &Fields) -> Result<Option<[Decimal; 2]>> {
    let part = |key: &str| fields.read(key, str::parse::<Decimal>);
    match (part("cardioid.julia_real")?, part("cardioid.julia_imag")?) {
        (Some(re), Some(im)) => Ok(Some([re, im])),
        (None, None) => Ok(None),
        _ => bail!("a Julia set needs both cardioid.julia_real and cardioid.julia_imag"),
    }
}

/// Fraktaler 3 takes its formulas in turn, so they must all be the same power.
fn read_power(fields: &Fields) -> Result<u32> {
    let mut powers = match fields.get("formula") {
        Some(DeValue::Array(all)) => all.iter().map(|one| power_of(one.get_ref())).collect::<Result<_>>()?,
        Some(one) => vec![power_of(one)?],
        None => Vec::new(),
    };
    powers.dedup();
    match powers[..] {
        [] => Ok(2),
        [power] if Formula::POWERS.contains(&power) => Ok(power),
        [power] => Err(other_formula(&format!("of power {power}"))),
        _ => Err(other_formula(&format!("a hybrid of the powers {powers:?}"))),
    }
}

/// The power that `opcodes` raise z to, if they do nothing else before they add c.
fn power_of_opcodes(opcodes: &[&str]) -> Option<u32> {
    let (mut power, mut stored) = (1_u32, 1_u32);
    for &opcode in opcodes.strip_suffix(&["add"])? {
        match opcode {
            "store" => stored = power,
            "sqr" => power = power.checked_mul(2)?,
            "mul" => power = power.checked_add(stored)?,
            _ => return None,
        }
    }
    Some(power)
}

fn power_of(formula: &DeValue) -> Result<u32> {
    let fields = Fields(formula.as_table().ok_or_else(|| anyhow!("formula must be a table"))?);
    let text = fields.read("opcodes", |text| Ok(text.to_owned()))?.unwrap_or_default();
    let opcodes: Vec<&str> = text.split_whitespace().collect();
    if !opcodes.is_empty() {
        return power_of_opcodes(&opcodes).ok_or_else(|| other_formula(&format!("{:?}", opcodes.join(" "))));
    }
    let known = ["abs_x", "abs_y", "neg_x", "neg_y", "power", "opcodes"];
    let keys = fields.0.keys().map(|key| key.get_ref().to_string());
    let mut changes: Vec<String> = keys.filter(|key| !known.contains(&key.as_str())).collect();
    for flag in ["abs_x", "abs_y", "neg_x", "neg_y"] {
        if fields.flag(flag)? {
            changes.push(flag.to_owned());
        }
    }
    match changes.join(", ").as_str() {
        "" => Ok(fields.whole("power")?.unwrap_or(2)),
        "abs_x, abs_y" => Err(other_formula("Burning Ship (abs_x, abs_y)")),
        changes => Err(other_formula(&format!("a variant with {changes}"))),
    }
}

pub(super) fn write(scene: &Scene) -> String {
    let View { centre: [re, im], zoom, rotation, flipped, size: [width, height] } = &scene.view;
    let Colouring {
        method,
        palette,
        gradient,
        density,
        offset,
        relief,
        light_angle,
        light_strength,
        samples,
    } = &scene.colouring;
    let (method, gradient) = (method.name(), gradient.as_ref().map_or(String::new(), gradient::write));
    let (limit, automatic, escape_radius) =
        (scene.limit(), scene.iteration.limit.is_none(), scene.iteration.escape_radius);
    let rotation = reversed_if(*flipped, *rotation);
    let Formula { power, julia } = &scene.formula;
    let formula = if *power == 2 { String::new() } else { format!("[[formula]]\npower = {power}\n\n") };
    let seed = julia
        .as_ref()
        .map_or(String::new(), |[re, im]| format!("julia_real = \"{re}\"\njulia_imag = \"{im}\"\n"));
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

{formula}[cardioid]
version = {VERSION}
{seed}colouring = "{method}"
palette = "{palette}"
{gradient}density = {density:?}
offset = {offset:?}
relief = {relief}
light_angle = {light_angle:?}
light_strength = {light_strength:?}
samples = {samples}
precision = "{precision}"
automatic_iterations = {automatic}
"#
    )
}
