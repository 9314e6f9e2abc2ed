//! From cells to pixels on the host: the twin of `kernels/engine/shade.h` and its headers, whose
//! comments explain each step.

use std::f64::consts::SQRT_2;

use bytemuck::{Pod, Zeroable};

use super::gradient::GRADIENT;
use super::transfer::TransferNumbers;
use super::{Cell, Colours, Method, Scene};

/// The value of a point that does not escape.
const INSIDE: u32 = u32::MAX;

/// The kinds of relief.
const FLAT: u32 = 0;
const CLASSIC: u32 = 1;
const SOFT: u32 = 2;

/// A scene's colouring as numbers.
/// `Colouring` in `kernels/engine/colour.h` has the same layout, and explains the fields.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Shader {
    pub divisor: u32,
    pub entries: u32,
    pub inside: [u8; 4],
    pub limit: u32,
    pub stride: u32,
    pub first: u32,
    pub rate: f32,
    pub shift: f32,
    pub linear: u32,
    pub adaptation: f32,
    pub head_start: f32,
    pub calming: f32,
    pub height: f32,
    pub relief: u32,
    pub light_x: f32,
    pub light_y: f32,
    pub strength: f32,
    pub transfer: TransferNumbers,
}

/// How the smooth count changes around a pixel.
struct Slope {
    steepness: f32,
    /// Uphill, with a length of at most 1.
    direction: [f32; 2],
}

fn rough_log2(x: f32) -> f32 {
    let part = f32::from_bits(x.to_bits() & 0x7f_ffff | 0x3f80_0000) - 1.0;
    ((x.to_bits() >> 23) as i32 - 127) as f32 + part * (1.3466 - 0.3466 * part)
}

fn entry_of(turns: f32) -> u32 {
    (turns * GRADIENT as f32) as i64 as u32 % GRADIENT as u32
}

#[inline(always)]
fn fill<'a>(
    pairs: impl Iterator<Item = (&'a mut [u8; 4], &'a u32)>,
    inside: [u8; 4],
    colour: impl Fn(u32) -> [u8; 4],
) {
    pairs.for_each(|(pixel, &value)| *pixel = if value == INSIDE { inside } else { colour(value) });
}

impl Shader {
    pub fn new(scene: &Scene, colours: &Colours) -> Self {
        let (colouring, depth) = (&scene.colouring, scene.view.zoom.log10());
        let (is_classic, entries) = (colouring.method == Method::Classic, colours.table.len() as u32);
        let cycle = colouring.gradient.as_ref().and_then(|own| own.cycle).filter(|_| is_classic);
        let (offset, angle) = (colouring.offset.rem_euclid(1.0), colouring.light_angle.to_radians());
        // Up to a zoom of 10 the counts alone show everything. Slopes fade in from there to 100.
        let adapts = !is_classic && colours.divisor == 0;
        let rate = colouring.density * cycle.map_or(0.2, f64::recip);
        let transfer = colouring.gradient.as_ref().and_then(|own| own.transfer).filter(|_| cycle.is_some());
        Self {
            transfer: transfer.map_or(TransferNumbers::zeroed(), |transfer| transfer.numbers(scene, rate)),
            divisor: colours.divisor,
            entries,
            inside: colours.inside,
            limit: scene.limit(),
            stride: (65536.0 * colouring.density).round() as u32,
            first: (offset * f64::from(entries)) as u32,
            rate: rate as f32,
            shift: (offset + if cycle.is_some() { 0.0 } else { 0.66 }) as f32,
            linear: cycle.is_some().into(),
            adaptation: if adapts { (depth - 1.0).clamp(0.0, 1.0) as f32 } else { 0.0 },
            head_start: (20.0 * depth.max(0.0)) as f32,
            // In a shallow view the broad bands are noise too, and a mix of the two would be grey.
            calming: (254.0 * (depth / 15.0).powi(2).min(1.0)) as f32,
            height: scene.view.size[1] as f32 / 16.0,
            relief: match (colouring.relief, is_classic) {
                (false, _) => FLAT,
                (true, true) => CLASSIC,
                (true, false) => SOFT,
            },
            light_x: (-SQRT_2 * angle.cos()) as f32,
            light_y: (SQRT_2 * angle.sin()) as f32,
            strength: (0.3 * colouring.light_strength) as f32,
        }
    }

    /// Whether a pixel's colour depends on more than its own count.
    pub fn needs_slopes(&self) -> bool {
        self.relief != FLAT || self.adaptation > 0.0 || self.transfer.curve != 0
    }

    fn value_of(&self, cell: &Cell) -> u32 {
        match self.divisor {
            _ if cell.count >= self.limit => INSIDE,
            0 => (cell.count as f32 + cell.fraction).to_bits(),
            _ => cell.count,
        }
    }

    fn adapted_value_of(&self, cell: &Cell, steepness: f32) -> u32 {
        let count = cell.count as f32 + cell.fraction;
        let (root, slowing) = ((count + 40.0).sqrt(), (1.0 + self.adaptation * 1e-5 * count).powf(-0.25));
        let weight = self.adaptation * (count + self.head_start) / (count + self.head_start + 600.0);
        let nearness = rough_log2((steepness * self.height + 0.25) / (1.0 + steepness / 32.0));
        let turns = self.rate * (root * slowing + 0.425 * weight * nearness) + self.shift;
        let broad = self.rate * 3.5 * rough_log2(count + 40.0) + self.shift + 0.44;
        let noise = (2.0 * self.rate * steepness * slowing / root).powi(2);
        entry_of(turns)
            | entry_of(broad) << 12
            | ((self.calming * weight * noise / (noise + 1.0)) as u32) << 24
    }

    /// Colours what the `cpu-palette` path reads back. Each way has a loop of its own, for speed.
    #[inline]
    pub fn colour_all(&self, values: &[u32], pixels: &mut [[u8; 4]], table: &[[u8; 4]]) {
        let Self { divisor, entries, inside, stride, first, rate, shift, .. } = *self;
        let pairs = pixels.iter_mut().zip(values);
        if divisor > 0 {
            let entry = |value: u32| ((u64::from(value / divisor) * u64::from(stride)) >> 16) as u32;
            return fill(pairs, inside, |value| table[(entry(value).wrapping_add(first) % entries) as usize]);
        }
        let table = &table[..GRADIENT];
        let at = |place: f32| table[entry_of(rate * place + shift) as usize];
        if self.adaptation > 0.0 {
            fill(pairs, inside, |value| {
                let [fine, broad] = [value, value >> 12].map(|entry| table[entry as usize % GRADIENT]);
                let mix = |a: u8, b: u8| u32::from(a) * (256 - (value >> 24)) + u32::from(b) * (value >> 24);
                std::array::from_fn(|part| (mix(fine[part], broad[part]) >> 8) as u8)
            });
        } else if self.linear == 0 {
            fill(pairs, inside, |value| at((f32::from_bits(value) + 40.0).sqrt()));
        } else {
            fill(pairs, inside, |value| at(f32::from_bits(value)));
        }
    }

    pub fn colour_of(&self, value: u32, table: &[[u8; 4]]) -> [u8; 4] {
        let mut pixel = [self.inside];
        self.colour_all(&[value], &mut pixel, table);
        pixel[0]
    }

    /// The colour of cell `index` in rows of `width`. Each cell stands for `stride` pixels each way.
    pub fn shade(
        &self,
        cells: &[Cell],
        [width, stride]: [usize; 2],
        index: usize,
        table: &[[u8; 4]],
    ) -> [u8; 4] {
        let here = &cells[index];
        if here.count >= self.limit || !(self.needs_slopes() || here.distance > 0.0) {
            return self.colour_of(self.value_of(here), table);
        }
        let towards = |(dx, dy): (isize, isize)| {
            let in_row = (index % width).checked_add_signed(dx).is_some_and(|x| x < width);
            match cells.get(index.wrapping_add_signed(dx + dy * width as isize)) {
                Some(cell) if in_row && cell.count < self.limit => [
                    (dx * stride as isize) as f32 + cell.offset[0] - here.offset[0],
                    (dy * stride as isize) as f32 + cell.offset[1] - here.offset[1],
                    cell.count.wrapping_sub(here.count) as i32 as f32 + (cell.fraction - here.fraction),
                ],
                _ => [0.0; 3],
            }
        };
        let around = [(1, 0), (-1, 0), (0, 1), (0, -1)].map(towards);
        let slope = if here.distance > 0.0 { Slope::of_distance(here) } else { Slope::of_neighbours(around) };
        let value = if self.adaptation > 0.0 {
            self.adapted_value_of(here, slope.steepness)
        } else if self.transfer.curve != 0 {
            self.transfer.apply(here.count as f32 + here.fraction, slope.steepness).to_bits()
        } else {
            self.value_of(here)
        };
        let [red, green, blue, _] = self.colour_of(value, table).map(f32::from);
        let facing = |[x, y]: [f32; 2]| self.strength * (self.light_x * x + self.light_y * y);
        let lit = |byte: f32| match self.relief {
            CLASSIC => {
                let [x, y, z] = normal(around);
                byte * (1.0 - facing([x, y]) / ((x * x + y * y + (0.02 * z).powi(2)).sqrt() + 1e-12))
            }
            SOFT => {
                let steep = slope.steepness * self.height;
                let light = facing(slope.direction) * steep / (steep + 1.0);
                byte + light * if light > 0.0 { (255.0 - byte) * (0.25 + byte / 400.0) } else { 1.15 * byte }
            }
            _ => byte,
        };
        let outline = if here.distance > 0.0 { 1.0 - 0.75 / (1.0 + 20.0 * here.distance) } else { 1.0 };
        let [red, green, blue] = [red, green, blue].map(|byte| (lit(byte) * outline) as u8);
        [red, green, blue, 255]
    }
}

/// The normal of the surface through the four neighbours.
fn normal([right, left, below, above]: [[f32; 3]; 4]) -> [f32; 3] {
    let [u, v] = [(right, left), (below, above)].map(|(a, b)| [0, 1, 2].map(|part| a[part] - b[part]));
    [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]]
}

impl Slope {
    fn of_distance(cell: &Cell) -> Self {
        let steepness = (std::f32::consts::LOG2_E / cell.distance).min(1e9);
        Self { steepness, direction: cell.outward.map(|part| -part) }
    }

    fn of_neighbours(around: [[f32; 3]; 4]) -> Self {
        let sum = |a: usize, b: usize| around.iter().map(|point| point[a] * point[b]).sum::<f32>();
        let (xx, yy, xy, xz, yz) = (sum(0, 0) + 1e-4, sum(1, 1) + 1e-4, sum(0, 1), sum(0, 2), sum(1, 2));
        let share = 1.0 / (xx * yy - xy * xy).max(1e-4 * (xx + yy));
        let [x, y] = [(yy * xz - xy * yz) * share, (xx * yz - xy * xz) * share];
        let missed = (sum(2, 2) - x * xz - y * yz).max(0.0) * 2.0 / (xx + yy);
        let steepness = (x * x + y * y + missed).sqrt().min(1e9);
        Self { steepness, direction: [x, y].map(|part| part / (steepness + 1e-20)) }
    }
}
