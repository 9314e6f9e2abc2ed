//! Parsers for the values of options.

use std::ffi::OsStr;
use std::ops::{Range, RangeInclusive};
use std::path::PathBuf;
use std::time::Duration;

use cardioid::gl::Format;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use crate::engine::Route;
use crate::files::kept_palettes;
use crate::fractal::{Colouring, Decimal, Palette};
use crate::names::Named;

type Parsed<T> = Result<T, String>;

impl Named for Format {
    const CHOICES: &[(Self, &str, &str)] = &[
        (Self::Rgba8, "rgba8", "4 bytes a pixel"),
        (Self::Rgba16F, "rgba16f", "4 half floats"),
        (Self::Rgba32F, "rgba32f", "4 floats"),
        (Self::R32F, "r32f", "1 float"),
    ];
}

fn choices<T: Named>() -> impl Iterator<Item = PossibleValue> {
    T::CHOICES.iter().map(|(_, name, help)| PossibleValue::new(name).help(help))
}

/// A parser that takes the name of one of `T`'s choices.
pub fn named<T: Named>() -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices::<T>()).try_map(|name| T::named(&name))
}

#[derive(Clone)]
pub enum PaletteChoice {
    Named(Palette),
    File(PathBuf),
    /// A palette that the user has kept under a name in the viewer.
    Kept(Colouring),
}

/// Takes a palette's name or a file's, and lists the palettes in the help.
#[derive(Clone)]
pub struct PaletteParser;

impl TypedValueParser for PaletteParser {
    type Value = PaletteChoice;

    fn parse_ref(
        &self,
        command: &clap::Command,
        arg: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<PaletteChoice, clap::Error> {
        let not_built_in = match named::<Palette>().parse_ref(command, arg, value) {
            Ok(palette) => return Ok(PaletteChoice::Named(palette)),
            Err(error) => error,
        };
        let path = PathBuf::from(value);
        if !path.is_file()
            && let Some(kept) = kept_palettes::all().into_iter().find(|kept| *value == *kept.name)
        {
            return Ok(PaletteChoice::Kept(kept.colouring));
        }
        let looks_like_a_file = path.exists() || path.extension().is_some();
        if looks_like_a_file { Ok(PaletteChoice::File(path)) } else { Err(not_built_in) }
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue>>> {
        Some(Box::new(choices::<Palette>()))
    }
}

/// A path, or `None` for the best that works.
#[derive(Clone, Copy)]
pub struct PathChoice(pub Option<Route>);

pub fn path() -> impl TypedValueParser<Value = PathChoice> {
    let auto = PossibleValue::new("auto").help("The best path that works on this machine");
    PossibleValuesParser::new(std::iter::once(auto).chain(choices::<Route>()))
        .map(|name| PathChoice(Route::named(&name).ok()))
}

pub fn number(text: &str) -> Parsed<f64> {
    let value = text.parse::<Decimal>().map_err(|error| error.to_string())?.to_f64();
    if value.is_finite() { Ok(value) } else { Err("the number is too large".into()) }
}

/// `N` numbers between commas.
pub fn decimals<const N: usize>(text: &str) -> Parsed<[Decimal; N]> {
    let numbers = text
        .split(',')
        .map(str::parse)
        .collect::<anyhow::Result<Vec<Decimal>>>()
        .map_err(|error| error.to_string())?;
    numbers
        .try_into()
        .map_err(|_| format!("expected {N} numbers between commas, with points as decimal marks"))
}

/// A number within `range`. `expected` describes that range for the error message.
fn number_in(text: &str, range: RangeInclusive<f64>, expected: &str) -> Parsed<f64> {
    let value = number(text)?;
    if range.contains(&value) { Ok(value) } else { Err(format!("expected {expected}")) }
}

pub fn seconds(text: &str) -> Parsed<Duration> {
    number_in(text, 0.0..=1e9, "0 to 1e9 seconds").map(Duration::from_secs_f64)
}

pub fn milliseconds(text: &str) -> Parsed<Duration> {
    let milliseconds = number_in(text, 0.001..=1000.0, "0.001 to 1000 milliseconds")?;
    Ok(Duration::from_secs_f64(milliseconds / 1e3))
}

pub fn hertz(text: &str) -> Parsed<f64> {
    number_in(text, 10.0..=1000.0, "10 to 1000 refreshes a second")
}

pub fn speed(text: &str) -> Parsed<f64> {
    number_in(text, 0.001..=10_000.0, "0.001 to 10000 doublings a second")
}

/// `A..B`, where either end may be left out.
pub fn range(text: &str) -> Parsed<Range<u32>> {
    let end =
        |text: &str, default: u32| if text.is_empty() { Some(default) } else { text.trim().parse().ok() };
    let range = text.split_once("..").and_then(|(from, to)| Some(end(from, 0)?..end(to, u32::MAX)?));
    range.filter(|range| !range.is_empty()).ok_or_else(|| "expected A..B, with A below B".into())
}
