//! The keys of the `[cardioid]` table that hold the user's own gradient.

use std::sync::Arc;

use anyhow::{Result, anyhow};

use super::fields::Fields;
use crate::fractal::Gradient;
use crate::fractal::transfer::Transfer;
use crate::names::Named;

pub(super) fn read(fields: &Fields) -> Result<Option<Gradient>> {
    let stops =
        fields.read("cardioid.gradient", |text| text.split_whitespace().map(parse_colour).collect())?;
    let Some(stops) = stops else { return Ok(None) };
    let mut transfer = None;
    if let Some(curve) = fields.choice("cardioid.gradient_curve")? {
        transfer = Some(Transfer {
            curve,
            radius: fields.float("cardioid.gradient_radius")?.unwrap_or(10_000.0),
            gain: fields.float("cardioid.gradient_gain")?.unwrap_or(1.0),
            is_flat: fields.flag("cardioid.gradient_flat")?,
            is_stepped: fields.flag("cardioid.gradient_stepped")?,
        });
    }
    Ok(Some(Gradient {
        stops,
        positions: fields.read("cardioid.gradient_positions", parse_positions)?,
        cycle: fields.float("cardioid.gradient_cycle")?,
        sine: fields.flag("cardioid.gradient_sine")?,
        transfer,
        inside: fields.read("cardioid.gradient_inside", parse_colour)?,
    }))
}

fn parse_positions(text: &str) -> Result<Arc<[f64]>> {
    text.split_whitespace()
        .map(|word| word.parse().map_err(|_| anyhow!("{word:?} is not a number")))
        .collect()
}

fn parse_colour(word: &str) -> Result<[u8; 3]> {
    let digits = word.strip_prefix('#').filter(|digits| digits.len() == 6 && !digits.starts_with('+'));
    let number = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
    let [_, colour @ ..] =
        number.ok_or_else(|| anyhow!("{word:?} is not a colour such as #ff8000"))?.to_be_bytes();
    Ok(colour)
}

pub(super) fn write(gradient: &Gradient) -> String {
    let hex = |[red, green, blue]: [u8; 3]| format!("#{red:02x}{green:02x}{blue:02x}");
    let colours: Vec<String> = gradient.stops.iter().copied().map(hex).collect();
    let mut text = format!("gradient = \"{}\"\ngradient_sine = {}\n", colours.join(" "), gradient.sine);
    if let Some(positions) = &gradient.positions {
        let positions: Vec<String> = positions.iter().map(f64::to_string).collect();
        text += &format!("gradient_positions = \"{}\"\n", positions.join(" "));
    }
    if let Some(counts) = gradient.cycle {
        text += &format!("gradient_cycle = {counts:?}\n");
    }
    if let Some(Transfer { curve, radius, gain, is_flat, is_stepped }) = gradient.transfer {
        text += &format!("gradient_curve = \"{}\"\n", curve.name());
        text += &format!("gradient_radius = {radius:?}\ngradient_gain = {gain:?}\n");
        text += &format!("gradient_flat = {is_flat}\ngradient_stepped = {is_stepped}\n");
    }
    if let Some(inside) = gradient.inside {
        text += &format!("gradient_inside = \"{}\"\n", hex(inside));
    }
    text
}
