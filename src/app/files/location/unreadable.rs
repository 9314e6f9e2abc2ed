//! Text that would open as the wrong picture: other programs' formats, and other formulas.

use anyhow::{Result, bail};

/// Programs whose files are not read, and words that only their files have.
const PROGRAMS: [(&str, &[&str]); 4] = [
    ("XaoS", &["(initstate)", "(formula '", "(view "]),
    ("Ultra Fractal", &["mapping:", ".ufm\""]),
    ("Fractint", &["center-mag=", "corners=", "reset="]),
    ("Fractadyne", &["app=fractadyne"]),
];

/// A key with one of these words in it may choose the formula.
const FORMULA_WORDS: &str =
    "formula formulas phase phases fractal power exponent julia hybrid seed plane opcodes";

/// The program whose own format `text` is in, if that is one that is not read.
pub(super) fn program_of(text: &str) -> Option<&'static str> {
    let text = text.to_lowercase();
    let has = |mark: &&str| match mark.ends_with([':', ' ']) {
        // Prose may have these too, but not at the start of a line.
        true => text.lines().any(|line| line.trim_start().starts_with(mark)),
        false => text.contains(mark),
    };
    PROGRAMS.iter().find(|(_, marks)| marks.iter().any(has)).map(|(name, _)| *name)
}

pub(super) fn check_program(text: &str) -> Result<()> {
    let Some(program) = program_of(text) else { return Ok(()) };
    bail!(
        "this is a file of {program}, which Cardioid does not read: if it shows z^2 + c, give its centre and zoom to --center and --zoom"
    )
}

/// Fails if a key that Cardioid does not apply may ask for another formula.
pub(super) fn check_key(key: &str, value: &str) -> Result<()> {
    let lower = key.to_lowercase();
    let has =
        |words: &str| lower.split(['_', '-', '.']).any(|part| words.split(' ').any(|word| word == part));
    let plain: String = value.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect();
    let is_usual = match has("power exponent") {
        true => value.trim_matches([' ', '"', '\'', ',']).parse() == Ok(2.0),
        false => ["mandelbrot", "mandelbrotset", "z2c", "zz2c", "false", "no", "off", "0", "00"]
            .contains(&plain.as_str()),
    };
    if has(FORMULA_WORDS) && !is_usual {
        bail!(
            "{key} may ask for another formula, which is not read from this kind of text: if it is z^n + c, take it out and give --power or --julia"
        );
    }
    Ok(())
}

/// The same for each line of `text` that is a key and a value.
pub(super) fn check_lines(text: &str) -> Result<()> {
    for (key, value) in text.lines().filter_map(|line| line.split_once(['=', ':'])) {
        let key = key.trim_matches([' ', '\t', '"', '{', '*']);
        if !key.contains([' ', '#']) {
            check_key(key, value.split('#').next().unwrap_or_default())?;
        }
    }
    Ok(())
}
