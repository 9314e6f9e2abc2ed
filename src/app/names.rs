//! Choices that people make by name, on the command line and in files.

use anyhow::{Result, anyhow};

/// One of a fixed set of choices.
pub trait Named: Copy + PartialEq + Send + Sync + 'static {
    /// Each choice with its name and a line that describes it.
    const CHOICES: &[(Self, &str, &str)];

    fn all() -> impl Iterator<Item = Self> + Clone {
        Self::CHOICES.iter().map(|(choice, ..)| *choice)
    }

    fn name(self) -> &'static str {
        Self::CHOICES.iter().find(|(choice, ..)| *choice == self).map_or("", |(_, name, _)| name)
    }

    fn help(self) -> &'static str {
        Self::CHOICES.iter().find(|(choice, ..)| *choice == self).map_or("", |(.., help)| help)
    }

    /// The choice called `name`, in any case.
    fn named(name: &str) -> Result<Self> {
        Self::all().find(|choice| choice.name().eq_ignore_ascii_case(name.trim())).ok_or_else(|| {
            anyhow!(
                "{name:?} is not one of {}",
                Self::all().map(Self::name).collect::<Vec<&str>>().join(", ")
            )
        })
    }

    /// The next choice. After the last comes the first.
    fn next(self) -> Self {
        Self::all().cycle().skip_while(|&choice| choice != self).nth(1).unwrap_or(self)
    }
}
