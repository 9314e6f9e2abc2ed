//! What `--arg` gives one argument.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::fractal::Decimal;

/// What follows `NAME=`.
#[derive(Clone, Debug, PartialEq)]
pub enum Given {
    Numbers(Vec<f64>),
    /// The values at the two ends of the palette.
    Range([f64; 2]),
    Word(&'static str),
    File(PathBuf),
}

const WORDS: [&str; 14] = [
    "output", "input", "noise", "grey", "rgb", "rgba", "packed", "counts", "values", "linear", "repeat",
    "zero", "clear", "points",
];

impl Given {
    /// Parses `NAME=VALUE`. A file's name is relative to `folder`.
    pub(super) fn assignment(text: &str, folder: &Path) -> Result<(String, Self)> {
        let (name, value) = text
            .split_once('=')
            .filter(|(name, _)| !name.trim().is_empty())
            .context("expected NAME=VALUE")?;
        Ok((name.trim().into(), Self::parse(value, folder)?))
    }

    /// `rgb` and `grey` are both about the channels. Two values with the same topic contradict each other.
    pub(super) fn topic(&self) -> &'static str {
        match self {
            Self::Numbers(_) | Self::File(_) | Self::Word("noise") => "contents",
            Self::Range(_) => "range",
            Self::Word("input" | "output") => "purpose",
            Self::Word("grey" | "rgb" | "rgba") => "channels",
            Self::Word("packed" | "counts" | "values" | "points") => "meaning",
            Self::Word("repeat" | "zero") => "edge",
            Self::Word(word) => word,
        }
    }

    fn parse(text: &str, folder: &Path) -> Result<Self> {
        let number = |text: &str| text.parse::<Decimal>().map(|number| number.to_f64());
        let all = |text: &str, mark: &str| text.split(mark).map(number).collect::<Result<Vec<f64>>>();
        let given = match (all(text, ","), all(text, "..").as_deref()) {
            (Ok(numbers), _) => Self::Numbers(numbers),
            (_, Ok(&[low, high])) => Self::Range([low, high]),
            _ => match WORDS.into_iter().find(|word| text.replace("gray", "grey").eq_ignore_ascii_case(word))
            {
                Some(word) => Self::Word(word),
                None => Self::File(folder.join(text)),
            },
        };
        match &given {
            Self::Numbers(all) => ensure!(all.iter().all(|n| n.is_finite()), "a number is too large"),
            Self::Range([low, high]) => {
                ensure!(low < high && (high - low).is_finite(), "a range runs upwards")
            }
            Self::File(path) => {
                ensure!(
                    !text.is_empty() && path.exists(),
                    "{text:?} is not a number, a file or one of {}",
                    WORDS.join(", ")
                )
            }
            Self::Word(_) => {}
        }
        Ok(given)
    }
}

impl fmt::Display for Given {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Numbers(numbers) => write!(formatter, "{numbers:?}"),
            Self::Range([low, high]) => write!(formatter, "{low}..{high}"),
            Self::Word(word) => formatter.write_str(word),
            Self::File(path) => write!(formatter, "the file {}", path.display()),
        }
    }
}
