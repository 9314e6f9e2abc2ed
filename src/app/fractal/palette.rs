//! Palettes. Each becomes a table, so that the device and the host colour alike.

use std::f64::consts::{PI, TAU};

use super::gradient::opaque;
use crate::names::Named;

/// The palettes that come with the program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Palette {
    #[default]
    Dusk,
    Ember,
    Aurora,
    Paper,
    Ocean,
    Sunset,
    Forest,
    Glacier,
    Orchid,
    Copper,
    Candy,
    Silver,
    Polynomial,
    Sine,
    Cosine,
    Grey,
    Steps,
}

impl Named for Palette {
    const CHOICES: &[(Self, &str, &str)] = &[
        (Self::Dusk, "dusk", "Smooth: night blue, cream and amber"),
        (Self::Ember, "ember", "Smooth: coal, crimson and gold"),
        (Self::Aurora, "aurora", "Smooth: deep green, mint and violet"),
        (Self::Paper, "paper", "Smooth: ink on paper, for projectors and print"),
        (Self::Ocean, "ocean", "Smooth: deep water, turquoise and sand"),
        (Self::Sunset, "sunset", "Smooth: violet, rose and peach"),
        (Self::Forest, "forest", "Smooth: moss, straw and bark"),
        (Self::Glacier, "glacier", "Smooth: ice blue, snow and slate"),
        (Self::Orchid, "orchid", "Smooth: purple, pink and jade"),
        (Self::Copper, "copper", "Smooth: copper and verdigris"),
        (Self::Candy, "candy", "Smooth: bright pink, lemon and sky blue"),
        (Self::Silver, "silver", "Smooth: cool and warm greys"),
        (Self::Polynomial, "polynomial", "Whole counts: three Bernstein polynomials of count / limit"),
        (Self::Sine, "sine", "Whole counts: three sine waves, 120 degrees apart"),
        (Self::Cosine, "cosine", "Whole counts: blue to white, with a white interior"),
        (Self::Grey, "grey", "Whole counts: black to white"),
        (Self::Steps, "steps", "Whole counts: 32 x count as 0xRRGGBB"),
    ];
}

/// A palette's table for one iteration limit. `kernels/engine/colour.h` reads it the same way.
#[derive(Clone, Debug, PartialEq)]
pub struct Colours {
    /// RGBA entries, which repeat.
    pub table: Vec<[u8; 4]>,
    /// How many whole counts share an entry, or zero for smooth colouring.
    pub divisor: u32,
    /// The colour of points that do not escape.
    pub inside: [u8; 4],
}

impl Palette {
    /// Whether the palette colours by count / limit.
    pub(super) fn follows_limit(self) -> bool {
        matches!(self, Self::Polynomial | Self::Cosine | Self::Grey)
    }

    /// The next palette that suits a zoom of 10^`depth` and this `limit`. Palettes that colour by count /
    /// limit are passed over in deep views and at high limits, where they would give one flat colour.
    pub fn next_for(self, depth: f64, limit: u32) -> Self {
        let mut next = self.next();
        while next.follows_limit() && (depth > 6.0 || limit > 20_000) {
            next = next.next();
        }
        next
    }

    /// The colours that its gradient passes through, unless it colours whole counts.
    pub fn stops(self) -> Option<Vec<[u8; 3]>> {
        let stops: [u32; 8] = match self {
            Self::Dusk => [0x070d26, 0x12306e, 0x2a7fb8, 0x9fdbe6, 0xfdf6e0, 0xf9b640, 0xd1541f, 0x5e1638],
            Self::Ember => [0x0d060c, 0x3d0f2b, 0x96202e, 0xea5f22, 0xffc857, 0xfff6d8, 0xa98a9a, 0x36284f],
            Self::Aurora => [0x03141c, 0x07434a, 0x14937a, 0x8ce8a8, 0xf2ffe8, 0xc7a4f0, 0x6d45c2, 0x1e1a5c],
            Self::Paper => [0xfaf6ec, 0xe3dccb, 0x9aa7b5, 0x3c527a, 0x161c33, 0x7a3b35, 0xd1946b, 0xf2e2c4],
            Self::Ocean => [0x03101f, 0x062f4f, 0x0b6e8a, 0x2fb5b0, 0xc9f5e4, 0xf4e9c1, 0x6fa3c7, 0x16386b],
            Self::Sunset => [0x150a2b, 0x431a63, 0x942a7a, 0xe0506b, 0xff9a5a, 0xffe9b0, 0xd98fb0, 0x4b3a8c],
            Self::Forest => [0x07120b, 0x16351c, 0x3c6b2a, 0x9cb544, 0xf3f0b8, 0xd9a05b, 0x8a4f2b, 0x35210f],
            Self::Glacier => [0x060b1a, 0x17305c, 0x3f72b5, 0x9cc7ee, 0xf6fbff, 0xb9c3e6, 0x6a6fb0, 0x252455],
            Self::Orchid => [0x120618, 0x3b1152, 0x7d2fa0, 0xcf7ad8, 0xfde8f4, 0x9fe3d0, 0x2e9c95, 0x0f3b4a],
            Self::Copper => [0x0c0806, 0x3a1d10, 0x8a4520, 0xd98a4a, 0xfbe6c4, 0x8fd0c0, 0x2f7f7a, 0x12302f],
            Self::Candy => [0x2a1240, 0x7a2a8c, 0xf0509a, 0xffa98a, 0xfff4c2, 0x8cf0d0, 0x3aa8f0, 0x3540a8],
            Self::Silver => [0x08090c, 0x272b33, 0x5d6573, 0xaab2bf, 0xf7f8fa, 0xc9c0b2, 0x7a7064, 0x2e2a26],
            _ => return None,
        };
        Some(stops.map(unpack).into())
    }

    /// The table of a palette that has no stops.
    pub(super) fn by_count(self, limit: u32) -> Colours {
        let black = [0, 0, 0, 255];
        let by_count = |period: u32, colour: fn(u32) -> [u8; 4]| Colours {
            table: (0..period).map(colour).collect(),
            divisor: 1,
            inside: black,
        };
        let by_ratio = |inside: [u8; 4], colour: fn(f64) -> [f64; 3]| {
            let divisor = limit.div_ceil(1 << 16);
            let ratios =
                (0..limit).step_by(divisor as usize).map(|count| f64::from(count) / f64::from(limit));
            Colours {
                table: ratios.map(|t| opaque(colour(t).map(|part| (255.0 * part + 1e-9) as u8))).collect(),
                divisor,
                inside,
            }
        };
        match self {
            Self::Polynomial => by_ratio(black, |t| {
                let u = 1.0 - t;
                [9.0 * u * t * t * t, 15.0 * u * u * t * t, 8.5 * u * u * u * t]
            }),
            Self::Cosine => by_ratio([255; 4], |t| {
                let k = 1.0 - (PI * t).cos();
                [k, k, k + (PI * t).sin()]
            }),
            Self::Grey => by_ratio(black, |t| [t; 3]),
            Self::Sine => by_count(1023, |count| {
                let turn = f64::from(count + 1) / 1024.0;
                opaque(
                    [0.0, 1.0, 2.0].map(|third| (127.0 * (TAU * (turn + third / 3.0)).sin() + 128.0) as u8),
                )
            }),
            _ => by_count(1 << 19, |count| opaque(unpack(32 * count))),
        }
    }
}

fn unpack(colour: u32) -> [u8; 3] {
    [16, 8, 0].map(|shift| (colour >> shift) as u8)
}
