//! Kalles Fraktaler's `.kfr`: lines of `Key: value`, where the first of two keys wins.

use super::Location;
use super::{at_key, not_a_location, other_formula};
use crate::fractal::{Decimal, Iteration, Scene, View};
use anyhow::Result;

pub(super) fn parse(text: &str) -> Result<Location> {
    let value = |key: &str| {
        let mut pairs = text.lines().filter_map(|line| line.split_once(':'));
        pairs.find(|(name, _)| name.trim().eq_ignore_ascii_case(key)).map(|(_, value)| value)
    };
    let number = |key: &str, default: u32| {
        value(key).map_or(Ok(default.into()), |text| text.parse::<Decimal>().map_err(at_key(key)))
    };
    let float = |key: &str, default: u32| number(key, default).map(|number| number.to_f64());
    if ["Re", "Im", "Zoom", "Iterations", "FractalType", "Power"].into_iter().all(|key| value(key).is_none())
    {
        return Err(not_a_location());
    }

    let (kind, power) = (float("FractalType", 0)?, float("Power", 2)?);
    let formula = match ["Burning Ship", "Buffalo", "Celtic", "Mandelbar"]
        .into_iter()
        .zip(1..)
        .find(|&(_, number)| f64::from(number) == kind)
    {
        Some((name, _)) => Some(format!("{name} (FractalType {kind})")),
        None if kind != 0.0 => Some(format!("FractalType {kind}")),
        None if power == 3.0 => Some("cubic (Power 3)".into()),
        None if power != 2.0 => Some(format!("of Power {power}")),
        None if float("UseHybridFormula", 0)? != 0.0 => Some("a hybrid (UseHybridFormula)".into()),
        None if float("SeedR", 0)? != 0.0 || float("SeedI", 0)? != 0.0 => {
            Some("started from a seed other than 0 (SeedR, SeedI)".into())
        }
        None => None,
    };
    if let Some(name) = formula {
        return Err(other_formula(&name));
    }

    let view = View::new([number("Re", 0)?, number("Im", 0)?], number("Zoom", 1)?, [1, 1]);
    let mut location = Location::of(Scene::new(View { flipped: float("ImagPointsUp", 0)? == 0.0, ..view }));
    location.scene.iteration.limit =
        value("Iterations").map(Iteration::parse_limit).transpose().map_err(at_key("Iterations"))?;
    location.ignore("rotation", float("RotateAngle", 0)?);
    location.ignore("stretch", float("StretchAmount", 0)?);
    Ok(location)
}
