//! The user's choices about colour.

use anyhow::{Result, ensure};

use super::gradient::{Gradient, opaque};
use super::palette::{Colours, Palette};
use crate::names::Named;

/// How counts become pixels.
#[derive(Clone, Debug, PartialEq)]
pub struct Colouring {
    pub method: Method,
    pub palette: Palette,
    /// The user's own colours, which take the palette's place.
    pub gradient: Option<Gradient>,
    /// Multiplies how fast the colours follow one another.
    pub density: f64,
    /// Moves the colours along the palette, where 1 is a whole round.
    pub offset: f64,
    /// Whether slopes are lit.
    pub relief: bool,
    /// Where the light comes from, in degrees counter-clockwise from the right.
    pub light_angle: f64,
    pub light_strength: f64,
    /// Samples a pixel: its centre, then jittered ones.
    pub samples: u32,
}

/// What chooses a pixel's place in the palette.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    #[default]
    Auto,
    Classic,
    Distance,
}

impl Named for Method {
    const CHOICES: &[(Self, &str, &str)] = &[
        (Self::Auto, "auto", "The count and its slope, which show structure at any depth"),
        (Self::Classic, "classic", "The count alone"),
        (Self::Distance, "distance", "The count and the true distance to the set: crisp, but slower"),
    ];
}

impl Default for Colouring {
    fn default() -> Self {
        Self {
            method: Method::default(),
            palette: Palette::default(),
            gradient: None,
            density: 1.0,
            offset: 0.0,
            relief: false,
            light_angle: 135.0,
            light_strength: 1.0,
            samples: 1,
        }
    }
}

impl Colouring {
    pub const MAX_SAMPLES: u32 = 4096;

    /// Takes `palette` in place of any colours so far.
    pub fn set_palette(&mut self, palette: Palette) {
        (self.palette, self.gradient) = (palette, None);
    }

    /// The user's gradient or else the palette's, unless whole counts are coloured.
    pub fn smooth_gradient(&self) -> Option<Gradient> {
        self.gradient.clone().or_else(|| self.palette.stops().map(Gradient::through))
    }

    /// Takes the colours of `other`, with the settings that they were made for, and keeps the light and the samples.
    pub fn take_colours_of(&mut self, other: &Self) {
        (self.palette, self.gradient) = (other.palette, other.gradient.clone());
        (self.density, self.offset) = (other.density, other.offset);
        if other.gradient.as_ref().is_some_and(|own| own.cycle.is_some()) {
            self.method = other.method;
        }
    }

    /// Whether the colours follow count / limit.
    pub fn follows_limit(&self) -> bool {
        self.gradient.is_none() && self.palette.follows_limit()
    }

    /// Fails if a value is out of range.
    pub fn check(&self) -> Result<()> {
        let (stops, cycle) = self.gradient.as_ref().map_or((1, None), |own| (own.stops.len(), own.cycle));
        let transfer = self.gradient.as_ref().and_then(|own| own.transfer);
        let (radius, gain) = transfer.map_or((2.0, 1.0), |transfer| (transfer.radius, transfer.gain));
        let ranges: [(&str, f64, [f64; 2]); 9] = [
            ("the palette's escape radius", radius, [1.01, 1e150]),
            ("the palette's gain", gain, [0.001, 1000.0]),
            ("samples", self.samples.into(), [1.0, Self::MAX_SAMPLES.into()]),
            ("the density", self.density, [0.001, 1000.0]),
            ("the offset", self.offset, [-1000.0, 1000.0]),
            ("the light's angle", self.light_angle, [-360.0, 360.0]),
            ("the light's strength", self.light_strength, [0.0, 2.0]),
            ("the number of colours", stops as f64, [1.0, Gradient::MAX_STOPS as f64]),
            ("the counts in a round of colours", cycle.unwrap_or(1.0), [0.001, 1e12]),
        ];
        for (name, value, [least, most]) in ranges {
            ensure!((least..=most).contains(&value), "{name} must be from {least} to {most}, not {value}");
        }
        self.gradient.as_ref().map_or(Ok(()), Gradient::check_positions)
    }

    /// The table for `limit`.
    pub fn colours(&self, limit: u32) -> Colours {
        match self.smooth_gradient() {
            Some(own) => {
                Colours { table: own.table(), divisor: 0, inside: opaque(own.inside.unwrap_or([2, 3, 8])) }
            }
            None => self.palette.by_count(limit),
        }
    }

    /// All that the table depends on.
    pub fn table_key(&self, limit: u32) -> TableKey {
        (self.palette, self.gradient.clone(), if self.follows_limit() { limit } else { 0 })
    }

    /// 256 colours for a range of values. A smooth built-in palette is a cycle, and gives only its first
    /// half, so that the two ends differ.
    pub fn ramp(&self) -> Vec<[u8; 4]> {
        let Colours { table, divisor, .. } = self.colours(256);
        let span = match &self.gradient {
            Some(own) => table.len() - table.len() / own.stops.len(),
            None if divisor == 0 => table.len() / 2,
            None => table.len().min(1024),
        };
        (0..256).map(|index| table[index * span / 256]).collect()
    }
}

pub type TableKey = (Palette, Option<Gradient>, u32);
