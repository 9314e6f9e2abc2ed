//! Reading values out of TOML.

use anyhow::{Result, anyhow, ensure};
use toml::de::{DeTable, DeValue};

use super::at_key;
use crate::fractal::Decimal;
use crate::names::Named;

/// Parses the TOML in `text`, which may have prose before and after it.
pub fn parse(text: &str) -> Result<DeTable<'_>> {
    let is_toml = |line: &str| {
        let key = line.split_once('=').map_or("", |(key, _)| key.trim());
        let is_key = !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
        let is_header = line.starts_with('[') && line.ends_with(']');
        // A wrapped number's last line is not prose either.
        is_key || is_header || line.ends_with('"') || line.starts_with(|c: char| c.is_ascii_digit())
    };
    let (mut span, mut offset) = (None::<(usize, usize)>, 0);
    for line in text.split_inclusive('\n') {
        let starts = line.contains(['=', '[']) && is_toml(line.trim());
        let continues = span.is_some() && (is_toml(line.trim()) || names_a_key(line));
        offset += line.len();
        if starts || continues {
            span = Some((span.map_or(offset - line.len(), |(start, _)| start), offset));
        }
    }
    let (start, end) = span.unwrap_or((0, text.len()));
    let table = DeTable::parse(text).or_else(|_| DeTable::parse(&text[start..end])).map_err(|error| {
        let before = error.span().and_then(|span| text.get(..start + span.start));
        let line = before.map_or(1, |before| before.split('\n').count());
        anyhow!("line {line} is not valid TOML: {}", error.message())
    })?;
    Ok(table.into_inner())
}

/// Whether `line` is a word and a number: an assignment that has lost its sign.
fn names_a_key(line: &str) -> bool {
    matches!(line.split_whitespace().collect::<Vec<&str>>()[..], [_, value] if value.parse::<Decimal>().is_ok())
}

/// A table whose values are read as text, so that an unquoted number keeps its digits too.
pub struct Fields<'a>(pub &'a DeTable<'a>);

impl<'a> Fields<'a> {
    pub fn get(&self, path: &str) -> Option<&'a DeValue<'a>> {
        let (table, key) = match path.split_once('.') {
            Some((table, key)) => (self.get(table)?.as_table()?, key),
            None => (self.0, path),
        };
        table.get(key).map(toml::Spanned::get_ref)
    }

    pub fn read<T>(&self, path: &str, parse: impl FnOnce(&str) -> Result<T>) -> Result<Option<T>> {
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

    pub fn float(&self, path: &str) -> Result<Option<f64>> {
        self.read(path, |text| Ok(text.parse::<Decimal>()?.to_f64()))
    }

    pub fn flag(&self, path: &str) -> Result<bool> {
        Ok(self.float(path)?.is_some_and(|value| value != 0.0))
    }

    pub fn whole(&self, path: &str) -> Result<Option<u32>> {
        let value = self.float(path)?;
        ensure!(
            value.is_none_or(|value| f64::from(value as u32) == value),
            "{path} must be a whole number, not {}",
            value.unwrap_or_default()
        );
        Ok(value.map(|value| value as u32))
    }

    /// The keys of the table at `path`.
    pub fn keys(&self, path: &str) -> Vec<&'a str> {
        let table = self.get(path).and_then(DeValue::as_table);
        table.into_iter().flat_map(|table| table.keys()).map(|key| key.get_ref().as_ref()).collect()
    }

    pub fn choice<T: Named>(&self, path: &str) -> Result<Option<T>> {
        self.read(path, T::named)
    }
}
