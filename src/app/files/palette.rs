//! Other programs' palettes: Fractint's `.map`, and the colours in a Kalles Fraktaler `.kfp` or `.kfr`.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};

use super::location::Keys;
use crate::fractal::{Colouring, Gradient, Method};
use crate::text;

/// Kalles Fraktaler spreads its colours over this many entries, and counts its offset in them.
const ENTRIES: f64 = 1024.0;

/// Whether `path` is named as a palette, and not as a location.
pub fn is_palette(path: &Path) -> bool {
    matches!(super::extension(path).as_str(), "map" | "kfp")
}

/// Gives `colouring` the colours in a file, going by its contents. Returns a warning of what the file
/// asks for in vain.
pub fn import(path: &Path, colouring: &mut Colouring) -> Result<Option<String>> {
    let (text, mut new) = (text::read(path)?, colouring.clone());
    let ignored = parse(&text, &mut new).map_err(|error| anyhow!("{}: {error:#}", path.display()))?;
    *colouring = new;
    Ok((!ignored.is_empty()).then(|| format!("{}: not applied: {}", path.display(), ignored.join(", "))))
}

fn parse(text: &str, colouring: &mut Colouring) -> Result<Vec<String>> {
    let keys = Keys(text);
    let ignored = match keys.value("Colors") {
        Some(list) => kalles_fraktaler(&keys, list, colouring)?,
        None => {
            colouring.gradient = Some(Gradient { stops: map(text)?.into(), cycle: None, sine: false });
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

fn kalles_fraktaler(keys: &Keys, list: &str, colouring: &mut Colouring) -> Result<Vec<String>> {
    let words = list.split(',').map(str::trim).filter(|word| !word.is_empty());
    let bytes = words.map(byte).collect::<Result<Vec<u8>>>().context("Colors")?;
    let (colours, rest) = bytes.as_chunks::<3>();
    ensure!(rest.is_empty(), "Colors has {} numbers, and each colour takes three", bytes.len());
    let stops = colours.iter().map(|&[blue, green, red]| [red, green, blue]).collect();
    colouring.gradient =
        Some(Gradient { stops, cycle: Some(ENTRIES * keys.number("IterDiv", 1)?), sine: true });
    (colouring.method, colouring.density) = (Method::Classic, 1.0);
    colouring.offset = keys.number("ColorOffset", 0)? / ENTRIES % 1.0;
    colouring.relief = keys.number("Slopes", 0)? != 0.0;

    let mut ignored = Vec::new();
    for (key, neutral) in
        [("ColorMethod", 0), ("Smooth", 1), ("MultiColor", 0), ("Flat", 0), ("UseOpenGL", 0)]
    {
        let value = keys.number(key, neutral)?;
        ignored.extend((value != f64::from(neutral)).then(|| format!("{key}: {value}")));
    }
    ignored.extend(colouring.relief.then(|| "the angle and the strength of its slopes".into()));
    let inside = keys.value("InteriorColor").filter(|list| list.contains(|c: char| ('1'..='9').contains(&c)));
    ignored.extend(inside.map(|_| "InteriorColor".into()));
    Ok(ignored)
}
