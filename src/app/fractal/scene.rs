//! Everything that decides a picture.

use super::{Grid, Palette, Precision, View};
use crate::Result;
use crate::error::require;

/// A view, a size and a look.
#[derive(Clone, Debug, PartialEq)]
pub struct Scene {
    /// What is shown.
    pub view: View,
    /// Width and height in pixels.
    pub size: [u32; 2],
    /// How counts become colours.
    pub palette: Palette,
    /// Whether slopes are shaded.
    pub relief: bool,
    /// Samples a pixel: its centre, then jittered ones.
    pub samples: u32,
    /// The arithmetic asked for.
    pub precision: Precision,
}

impl Scene {
    /// The longest side of a picture.
    pub const MAX_SIDE: u32 = 65_535;
    /// The most samples a pixel.
    pub const MAX_SAMPLES: u32 = 4096;

    /// `view` at `size`, with the default look and one sample.
    pub fn new(view: View, size: [u32; 2]) -> Self {
        Self {
            view,
            size,
            palette: Palette::default(),
            relief: false,
            samples: 1,
            precision: Precision::Auto,
        }
    }

    /// Where its pixels lie.
    pub fn grid(&self) -> Grid {
        Grid::new(&self.view, self.size)
    }

    /// Fails if a value is out of range.
    pub fn check(&self) -> Result<()> {
        let ([width, height], side, samples) = (self.size, Self::MAX_SIDE, Self::MAX_SAMPLES);
        require!(
            self.size.iter().all(|n| (1..=side).contains(n)),
            "each side must be from 1 to {side} pixels, not {width}x{height}"
        );
        require!(
            (1..=samples).contains(&self.samples),
            "samples must be from 1 to {samples}, not {}",
            self.samples
        );
        self.view.check()
    }
}
