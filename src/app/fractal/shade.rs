//! From counts to pixels on the host: the twin of `kernels/engine/shade.cl`.

use bytemuck::{Pod, Zeroable};

use super::Colours;

/// What iteration found for one pixel.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Cell {
    /// The count. At or above the limit, the point did not escape.
    pub count: u32,
    /// Added to the count to make it smooth.
    pub fraction: f32,
    /// From the pixel's centre to where the sample was really taken, in pixels.
    pub offset: [f32; 2],
}

impl Cell {
    /// A point that did not escape.
    pub const INSIDE: Self = Self { count: u32::MAX, fraction: 0.0, offset: [0.0; 2] };

    /// A point that reached a squared modulus of `norm` at `count`.
    pub fn escaped(count: u32, norm: f32, escape_radius: f64) -> Self {
        let fraction = 1.0 - (norm.log2() / (2.0 * escape_radius.log2() as f32)).log2();
        Self { count, fraction: fraction.clamp(0.0, 1.0), offset: [0.0; 2] }
    }
}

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

/// The colour of cell `index` in rows of `width`.
pub fn colour(
    cells: &[Cell],
    width: usize,
    index: usize,
    colours: &Colours,
    limit: u32,
    relief: bool,
) -> [u8; 4] {
    let here = &cells[index];
    let flat = colours.colour(colours.value(here, limit));
    if !relief || here.count >= limit {
        return flat;
    }
    // A neighbour's place and height as seen from here; here itself if it has none.
    let towards = |dx: isize, dy: isize| {
        let in_row = (index % width).checked_add_signed(dx).is_some_and(|x| x < width);
        match cells.get(index.wrapping_add_signed(dx + dy * width as isize)) {
            Some(cell) if in_row && cell.count < limit => [
                dx as f32 + cell.offset[0] - here.offset[0],
                dy as f32 + cell.offset[1] - here.offset[1],
                cell.count.wrapping_sub(here.count) as i32 as f32 + (cell.fraction - here.fraction),
            ],
            _ => [0.0; 3],
        }
    };
    let across = |dx: isize, dy: isize| {
        let (ahead, behind) = (towards(dx, dy), towards(-dx, -dy));
        [0, 1, 2].map(|part| ahead[part] - behind[part])
    };
    let (u, v) = (across(1, 0), across(0, 1));
    let normal = [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], 0.02 * (u[0] * v[1] - u[1] * v[0])];
    let length = normal.iter().map(|part| part * part).sum::<f32>().sqrt();
    let light = 1.0 - 0.3 * (normal[0] + normal[1]) / (length + 1e-12);
    let [red, green, blue, _] = flat.map(|byte| (f32::from(byte) * light) as u8);
    [red, green, blue, 255]
}
