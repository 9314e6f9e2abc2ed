//! What the user says about their kernel.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Result, ensure};

use super::{Text, names};
use crate::fractal::Decimal;

/// Which kernel to build, and how.
#[derive(Clone, Debug, Default)]
pub struct KernelFlags {
    pub path: PathBuf,
    /// The kernel's name, needed if the file has several.
    pub entry: Option<String>,
    /// Each `--arg`. One argument may have several.
    pub given: Vec<(String, Given)>,
    /// A file that was dropped on the window, for the first argument that can take it.
    pub dropped: Option<PathBuf>,
    /// The size that was asked for, if any was.
    pub size: Option<[u32; 2]>,
    pub group: Option<[u32; 2]>,
    /// Launches for each picture.
    pub steps: Option<u32>,
    /// Whether `debug.h` logs.
    pub debug: bool,
}

/// What follows `NAME=`.
#[derive(Clone, Debug, PartialEq)]
pub enum Given {
    Numbers(Vec<f64>),
    /// The values at the two ends of the palette.
    Range([f64; 2]),
    Word(&'static str),
    File(PathBuf),
}

const WORDS: [&str; 12] = [
    "output", "input", "noise", "grey", "rgb", "rgba", "packed", "counts", "values", "linear", "repeat",
    "zero",
];

impl FromStr for Given {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let number = |text: &str| text.parse::<Decimal>().map(|number| number.to_f64());
        let all = |text: &str, mark: &str| text.split(mark).map(number).collect::<Result<Vec<f64>>>();
        let given = match (all(text, ","), all(text, "..").as_deref()) {
            (Ok(numbers), _) => Self::Numbers(numbers),
            (_, Ok(&[low, high])) => Self::Range([low, high]),
            _ => match WORDS.into_iter().find(|word| text.replace("gray", "grey").eq_ignore_ascii_case(word))
            {
                Some(word) => Self::Word(word),
                None => Self::File(text.into()),
            },
        };
        match &given {
            Self::Numbers(all) => ensure!(all.iter().all(|n| n.is_finite()), "a number is too large"),
            Self::Range([low, high]) => {
                ensure!(low < high && (high - low).is_finite(), "a range runs upwards")
            }
            Self::File(path) => {
                ensure!(path.exists(), "{text:?} is not a number, a file or one of {}", WORDS.join(", "))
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

impl KernelFlags {
    /// The `LOW..HIGH` that the user has given for `name`.
    pub(super) fn range_of(&self, name: &str) -> Option<[f64; 2]> {
        self.given_for(name)
            .find_map(|given| if let Given::Range(range) = given { Some(*range) } else { None })
    }

    /// What is given for the argument `name`, whatever its case and underscores.
    pub(super) fn given_for<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Given> + use<'a> {
        let name = names::normalise(name);
        self.given.iter().filter(move |(other, _)| names::normalise(other) == name).map(|(_, given)| given)
    }

    pub(super) fn says(&self, name: &str, word: &str) -> bool {
        self.given_for(name).any(|given| matches!(given, Given::Word(said) if *said == word))
    }

    /// Gives the file of the argument `from`, or the one that was dropped, to `to`.
    pub(super) fn move_file(&mut self, from: &str, to: &str) {
        let has_it = |(name, given): &&mut (String, Given)| {
            names::normalise(name) == names::normalise(from) && matches!(given, Given::File(_))
        };
        self.given.iter_mut().filter(has_it).for_each(|(name, _)| *name = to.into());
        self.given.extend(self.dropped.take().map(|path| (to.into(), Given::File(path))));
    }

    /// Whether the kernel calls itself a Julia set, which lies around 0.
    pub fn is_julia(&self) -> bool {
        let is_julia = |name: &str| name.to_lowercase().contains("julia");
        match &self.entry {
            Some(entry) => is_julia(entry),
            None => Text::read(&self.path).is_ok_and(|text| text.kernel_names().any(is_julia)),
        }
    }
}
