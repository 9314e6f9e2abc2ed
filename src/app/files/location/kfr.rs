//! Kalles Fraktaler's `.kfr`: lines of `Key: value`. Its place is read as any pasted text is.

use anyhow::Result;

use super::{Location, at_key, other_formula, pasted};
use crate::fractal::{Decimal, Formula, Scene};

/// Keys whose values could be mistaken for a place. Here `real` and `imag` shape the bailout.
const NOT_THE_PLACE: [&str; 11] = [
    "Power",
    "UseHybridFormula",
    "real",
    "imag",
    "Rotate",
    "Colors",
    "MultiColors",
    "InteriorColor",
    "GLSL",
    "TextureFile",
    "HybridFormula",
];

/// Keys that change the picture unless they have the value given, and what they ask for.
const NOT_APPLIED: [(&str, u32, &str); 10] = [
    ("StretchAmount", 0, "stretch"),
    ("Ratio", 360, "stretch"),
    ("ExponentialMap", 0, "exponential map"),
    ("Slopes", 0, "slope shading"),
    ("TextureEnabled", 0, "texture"),
    ("UseOpenGL", 0, "shader"),
    ("BailoutRadiusPreset", 0, "escape radius"),
    ("BailoutNormPreset", 1, "bailout"),
    ("real", 1, "bailout"),
    ("imag", 1, "bailout"),
];

pub struct Keys<'a>(pub &'a str);

impl Keys<'_> {
    pub fn value(&self, key: &str) -> Option<&str> {
        self.0.lines().find(|line| has_key(line, key))?.split_once(':').map(|(_, value)| value.trim())
    }

    pub fn number(&self, key: &str, default: u32) -> Result<f64> {
        let number = self.value(key).map_or(Ok(default.into()), str::parse::<Decimal>);
        number.map(|number| number.to_f64()).map_err(at_key(key))
    }
}

fn has_key(line: &str, key: &str) -> bool {
    line.split_once(':').is_some_and(|(name, _)| name.trim().eq_ignore_ascii_case(key))
}

pub(super) fn recognises(text: &str) -> bool {
    let has = |key: &str| Keys(text).value(key).is_some();
    (has("Re") && has("Im")) || has("FractalType") || has("Power")
}

pub(super) fn parse(text: &str) -> Result<Location> {
    let keys = Keys(text);
    let formula = Formula { power: read_power(&keys)?, julia: None };
    // That program comes with files that only choose a formula.
    if keys.value("FractalType").is_some() && keys.value("Re").is_none() && keys.value("Im").is_none() {
        let mut location = Location::of(Scene { view: formula.home([1, 1]), formula, ..Scene::home([1, 1]) });
        location.warnings.push("it gives a formula and no place, so the whole set is shown".into());
        return Ok(location);
    }
    let lines = text.lines().filter(|line| !NOT_THE_PLACE.iter().any(|key| has_key(line, key)));
    // Kalles Fraktaler takes the first of two equal keys. Other text may hold two locations.
    let is_file = text.lines().filter(|line| has_key(line, "Re")).count() == 1
        && text.lines().all(|line| line.trim().is_empty() || line.contains(':'));
    let mut location = pasted::parse(&lines.collect::<Vec<&str>>().join("\n"), is_file)?;
    location.scene.formula = formula;
    // Older files have radians, which turn the other way.
    let angle = match keys.value("RotateAngle") {
        Some(_) => keys.number("RotateAngle", 0)?,
        None => 0.0 - keys.number("Rotate", 0)?.to_degrees(),
    };
    let view = &mut location.scene.view;
    view.flipped = keys.number("ImagPointsUp", 0)? == 0.0;
    view.rotation = if view.flipped { angle } else { 0.0 - angle };
    let size = [keys.number("ImageWidth", 0)? as u32, keys.number("ImageHeight", 0)? as u32];
    if !size.contains(&0) {
        (location.scene.view.size, location.has_size) = (size, true);
    }
    for (key, neutral, what) in NOT_APPLIED {
        let value = keys.number(key, neutral)?;
        if value != f64::from(neutral) {
            location.ignore(&format!("{what} ({key}: {value})"));
        }
    }
    if keys.value("Colors").is_some() {
        location.colours = Some(text.into());
        location.ignore("colours (give the file to --palette, or import it in the panel, to take them)");
    }
    Ok(location)
}

/// The power of a `HybridFormula` that only raises z to a power, such as `0/1|0,0,0,0,4,1,0;0,0,0,0,0,0,0;0`.
/// Its first two numbers say where it loops and how often it repeats. Then come two operators, each with
/// four flags, a power and a complex factor, and last the way in which they are combined.
fn power_of_hybrid(formula: &str) -> Option<f64> {
    let numbers: Vec<f64> =
        formula.split(['/', '|', ',', ';']).map(|word| word.trim().parse().ok()).collect::<Option<_>>()?;
    match numbers[..] {
        [0.0, (1.0..), 0.0, 0.0, 0.0, 0.0, power, 1.0, ref rest @ ..] if rest == [0.0; 9] => Some(power),
        _ => None,
    }
}

fn read_power(keys: &Keys) -> Result<u32> {
    let kind = keys.number("FractalType", 0)?;
    let power = match keys.number("UseHybridFormula", 0)? {
        0.0 => Some(keys.number("Power", 2)?),
        _ => keys.value("HybridFormula").and_then(power_of_hybrid),
    };
    let known = ["Burning Ship", "Buffalo", "Celtic", "Mandelbar"].into_iter().zip(1..);
    let name = match (known.into_iter().find(|&(_, number)| f64::from(number) == kind), power) {
        (Some((name, _)), _) => format!("{name} (FractalType {kind})"),
        _ if kind != 0.0 => format!("FractalType {kind}"),
        (_, None) => "a hybrid (UseHybridFormula)".into(),
        _ if keys.number("SeedR", 0)? != 0.0 || keys.number("SeedI", 0)? != 0.0 => {
            "started from a seed other than 0 (SeedR, SeedI)".into()
        }
        (_, Some(power)) if power.fract() == 0.0 && Formula::POWERS.contains(&(power as u32)) => {
            return Ok(power as u32);
        }
        (_, Some(power)) => format!("of Power {power}"),
    };
    Err(other_formula(&name))
}
