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
    /// Whether it colours by count / limit.
    pub(super) fn follows_limit(self) -> bool {
        matches!(self, Self::Polynomial | Self::Cosine | Self::Grey)
    }

    /// The colours that its gradient passes through, unless it colours whole counts.
    pub fn stops(self) -> Option<Vec<[u8; 3]>> {
        let stops: [u32; 8] = match self {
            Self::Dusk => [0x070d26, 0x12306e, 0x2a7fb8, 0x9fdbe6, 0xfdf6e0, 0xf9b640, 0xd1541f, 0x5e1638],
            Self::Ember => [0x0d060c, 0x3d0f2b, 0x96202e, 0xea5f22, 0xffc857, 0xfff6d8, 0xa98a9a, 0x36284f],
            Self::Aurora => [0x03141c, 0x07434a, 0x14937a, 0x8ce8a8, 0xf2ffe8, 0xc7a4f0, 0x6d45c2, 0x1e1a5c],
            Self::Paper => [0xfaf6ec, 0xe3dccb, 0x9aa7b5, 0x3c527a, 0x161c33, 0x7a3b35, 0xd1946b, 0xf2e2c4],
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
