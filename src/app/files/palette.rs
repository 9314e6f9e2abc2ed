//! Other programs' palettes: Fractint's `.map`, and the colours in a Kalles Fraktaler `.kfp` or `.kfr`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};

use super::location::Keys;
use super::{Output, plain_name};
use crate::fractal::transfer::{Curve, ENTRIES, Transfer};
use crate::fractal::{Colouring, GRADIENT, Gradient, Method};
use crate::text;

/// Whether `path` is named as a palette, and not as a location.
pub fn is_palette(path: &Path) -> bool {
    matches!(super::extension(path).as_str(), "map" | "kfp")
}

/// Gives `colouring` the colours in a file, going by its contents. Returns a warning if the file has
/// settings that are not applied.
pub fn import(path: &Path, colouring: &mut Colouring) -> Result<Option<String>> {
    take(&path.display().to_string(), &text::read(path)?, colouring)
}

/// The same for the `text` of a file called `name`.
pub fn take(name: &str, text: &str, colouring: &mut Colouring) -> Result<Option<String>> {
    let mut new = colouring.clone();
    let ignored = parse(text, &mut new).map_err(|error| anyhow!("{name}: {error:#}"))?;
    *colouring = new;
    Ok((!ignored.is_empty()).then(|| format!("{name}: not applied: {}", ignored.join(", "))))
}

/// Writes one round of the colours into `folder` as a `.map` of 256 lines. No file is replaced.
pub fn export(folder: &Path, name: &str, colouring: &Colouring) -> Result<PathBuf> {
    let (name, table) = (plain_name(name.trim().trim_end_matches(".map"))?, colouring.colours(256).table);
    let path = |number: u32| {
        folder.join(if number == 1 { format!("{name}.map") } else { format!("{name}-{number:03}.map") })
    };
    let mut output = Output::create_new(&path(1))?;
    for line in 0..256 {
        let [red, green, blue, _] = table[line * table.len().min(GRADIENT) / 256];
        write!(output, "{red:3} {green:3} {blue:3}\r\n").map_err(text::cannot("write", &path(1)))?;
    }
    output.finish_as_new((1..).map(path))
}

fn parse(text: &str, colouring: &mut Colouring) -> Result<Vec<String>> {
    let keys = Keys(text);
    let ignored = match keys.value("Colors") {
        Some(list) => kalles_fraktaler(&keys, list, colouring)?,
        None => {
            colouring.gradient = Some(Gradient::through(map(text)?));
            Vec::new()
        }
    };
    colouring.check().map(|()| ignored)
}

fn byte(word: &str) -> Result<u8> {
    word.parse()
        .map_err(|_| anyhow!("{:?} is not a number from 0 to 255", word.chars().take(20).collect::<String>()))
}

/// Fractint takes a value modulo 256.
fn wrapped(word: &str) -> Result<u8> {
    word.parse::<u32>().map(|value| value as u8).or_else(|_| byte(word))
}

/// Each line has red, green and blue, and then perhaps a comment.
fn map(text: &str) -> Result<Vec<[u8; 3]>> {
    // DOS ends a file with Ctrl+Z.
    let lines = text.lines().map(|line| line.trim().trim_matches('\x1a')).zip(1..);
    let colour = |(line, number): (&str, u32)| {
        let words = line.split([' ', '\t', ',', ';', '#']).filter(|word| !word.is_empty());
        let bytes = words.take(3).map(wrapped).collect::<Result<Vec<u8>>>();
        let three = bytes.and_then(|bytes| bytes.try_into().ok().context("it has fewer than three numbers"));
        three.with_context(|| format!("this is no .map, and has no \"Colors:\" as a .kfp has: line {number}"))
    };
    let is_colour = |(line, _): &(&str, u32)| !line.is_empty() && !line.starts_with([';', '#']);
    let first = |count: usize| {
        lines.clone().filter(is_colour).take(count).map(colour).collect::<Result<Vec<[u8; 3]>>>()
    };
    // Fractint reads 256 colours, so notes may follow those. Other programs write more colours.
    let stops = first(usize::MAX).or_else(|_| first(256))?;
    ensure!(!stops.is_empty(), "it holds no colours");
    Ok(stops)
}

/// The colours under `key`, which Kalles Fraktaler writes as blue, green and red.
fn colours(key: &str, list: &str) -> Result<Vec<[u8; 3]>> {
    let words = list.split(',').map(str::trim).filter(|word| !word.is_empty());
    let bytes = words.map(byte).collect::<Result<Vec<u8>>>().context(key.to_owned())?;
    let (colours, rest) = bytes.as_chunks::<3>();
    ensure!(rest.is_empty(), "{key} has {} numbers, and each colour takes three", bytes.len());
    Ok(colours.iter().map(|&[blue, green, red]| [red, green, blue]).collect())
}

/// The curve for a `ColorMethod`. Method 4 stretches the palette over the counts of each picture, which
/// would make a zoom flicker.
fn curve_of(method: f64) -> Option<Curve> {
    use Curve::*;
    let curves = [
        (0, Count),
        (1, SquareRoot),
        (2, CubeRoot),
        (3, Log),
        (5, Nearness),
        (6, NearnessThenCount),
        (7, NearnessLog),
        (8, NearnessRoot),
        (9, LogLog),
        (10, Arctangent),
        (11, FourthRoot),
    ];
    curves.into_iter().find(|&(number, _)| f64::from(number) == method).map(|(_, curve)| curve)
}

fn transfer(keys: &Keys, curve: Curve) -> Result<Transfer> {
    let older_preset = keys.number("SmoothMethod", 0)? as u32;
    let radius = match keys.number("BailoutRadiusPreset", older_preset)? {
        1.0 | 2.0 => 2.0,
        3.0 => keys.number("BailoutRadiusCustom", 2)?.max(1.01),
        _ => 10_000.0,
    };
    // Kalles Fraktaler has several ways to estimate distance. Where the count is smooth, they differ by
    // these factors.
    let gain = match keys.number("Differences", 0)? {
        0.0 => 3.55,
        7.0 => std::f64::consts::LN_2,
        _ => 2.0 * std::f64::consts::SQRT_2,
    };
    let (is_flat, is_stepped) = (keys.number("Flat", 0)? != 0.0, keys.number("Smooth", 1)? == 0.0);
    Ok(Transfer { curve, radius, gain, is_flat, is_stepped })
}

fn kalles_fraktaler(keys: &Keys, list: &str, colouring: &mut Colouring) -> Result<Vec<String>> {
    let (method, mut ignored) = (keys.number("ColorMethod", 0)?, Vec::new());
    let inside = colours("InteriorColor", keys.value("InteriorColor").unwrap_or_default())?;
    let mut gradient = Gradient::through(colours("Colors", list)?);
    (gradient.sine, gradient.inside) = (true, Some(inside.first().copied().unwrap_or_default()));
    if let Some(curve) = curve_of(method) {
        gradient.cycle = Some(ENTRIES * keys.number("IterDiv", 1)?);
        gradient.transfer = Some(transfer(keys, curve)?);
        colouring.method = Method::Classic;
    } else {
        ignored.push(format!("ColorMethod: {method}"));
    }
    (colouring.gradient, colouring.density) = (Some(gradient), 1.0);
    colouring.offset = keys.number("ColorOffset", 0)? / ENTRIES % 1.0;
    colouring.relief = keys.number("Slopes", 0)? != 0.0;

    for key in ["MultiColor", "UseOpenGL", "ColorPhaseStrength", "TextureEnabled"] {
        let value = keys.number(key, 0)?;
        if value != 0.0 {
            ignored.push(format!("{key}: {value}"));
        }
    }
    if colouring.relief {
        ignored.push("the angle and the strength of its slopes".into());
    }
    Ok(ignored)
}
