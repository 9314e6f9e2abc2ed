//! Between sRGB bytes and linear light.

use bytemuck::{Pod, Zeroable};

pub(super) fn to_linear(byte: u8) -> f64 {
    let value = f64::from(byte) / 255.0;
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

pub(super) fn to_gamma(light: f64) -> u8 {
    let value = if light <= 0.003_130_8 { light * 12.92 } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 };
    (255.0 * value).round() as u8
}

/// Tables between sRGB bytes and 16-bit linear light, in which samples are averaged.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Srgb {
    /// Light, by byte.
    pub light: [u16; 256],
    /// Bytes, by light / 16.
    pub byte: [u8; 4096],
}

impl Default for Srgb {
    fn default() -> Self {
        Self {
            light: std::array::from_fn(|byte| (65535.0 * to_linear(byte as u8)).round() as u16),
            byte: std::array::from_fn(|index| to_gamma((index as f64 + 0.5) / 4096.0)),
        }
    }
}

impl Srgb {
    /// Adds a sample to `sum`.
    pub fn add(&self, sum: &mut [u32; 3], colour: [u8; 4]) {
        for (total, byte) in sum.iter_mut().zip(colour) {
            *total += u32::from(self.light[usize::from(byte)]);
        }
    }

    /// The mean of the `samples` in `sum`.
    pub fn mean(&self, sum: [u32; 3], samples: u32) -> [u8; 4] {
        let [red, green, blue] = sum.map(|total| self.byte[(total / samples / 16) as usize]);
        [red, green, blue, 255]
    }
}
