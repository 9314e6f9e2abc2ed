//! What a kernel's memory is filled with: a photo, an array, a typed list or noise.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::element::Scalar;
use super::{npy, photo};
use crate::fractal::random::Random;

/// How one pixel lies in an image or a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub scalar: Scalar,
    /// The numbers that mean something, and those that there is room for.
    pub channels: usize,
    pub slots: usize,
    /// Whether its one number is 0xAARRGGBB.
    pub packed: bool,
}

impl Layout {
    pub fn bytes(self) -> usize {
        self.slots * self.scalar.bytes()
    }
}

/// Numbers for an argument.
#[derive(Clone, Debug)]
pub struct Data {
    /// Where it came from, in words.
    pub origin: String,
    scalar: Scalar,
    shape: Vec<usize>,
    /// Clones share these, since a photo may be gigabytes.
    bytes: Arc<Vec<u8>>,
    /// Whether these are colours, which floats have from 0 to 1 and whole numbers from 0 to 255.
    is_photo: bool,
}

impl Data {
    /// Opens a PNG, a JPEG or an `.npy`, going by its contents.
    pub fn open(path: &Path) -> Result<Self> {
        let origin = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        ensure!(path.is_file(), "{} is not a file", path.display());
        let file = std::fs::read(path).map_err(crate::text::cannot("read", path))?;
        let is_photo = !file.starts_with(npy::MAGIC);
        let (scalar, shape, bytes) = if is_photo { photo::parse(&file) } else { npy::parse(&file) }
            .with_context(|| path.display().to_string())?;
        Ok(Self { origin, scalar, shape, bytes: bytes.into(), is_photo })
    }

    pub fn list(numbers: &[f64]) -> Self {
        let (origin, bytes) =
            (format!("{} typed numbers", numbers.len()), Arc::new(bytemuck::cast_slice(numbers).to_vec()));
        Self { origin, scalar: Scalar::Double, shape: vec![numbers.len()], bytes, is_photo: false }
    }

    /// Random numbers, which are the same every time. Without a `range`, floats run from 0 to 1, colours from 0
    /// to 255, and other whole numbers are 0 or 1.
    pub fn noise([width, height]: [u32; 2], layout: Layout, range: Option<[f64; 2]>) -> Self {
        let is_whole = layout.scalar.is_whole();
        let [low, high] = range.unwrap_or([0.0, if is_whole && layout.channels > 1 { 255.0 } else { 1.0 }]);
        let (shape, mut random) =
            (vec![height as usize, width as usize, layout.channels], Random::at(1 << 32));
        let mut bytes = Vec::new();
        for _ in 0..shape.iter().product() {
            let share = f64::from(random.uint() >> 8) / f64::from(1 << 24);
            let value = low + share * (high - low + f64::from(u8::from(is_whole)));
            layout.scalar.push(if is_whole { value.floor() } else { value }, &mut bytes);
        }
        Self { origin: "noise".into(), scalar: layout.scalar, shape, bytes: bytes.into(), is_photo: false }
    }

    /// The same, with an array of bytes taken for colours, as an image has them.
    pub fn for_image(self) -> Self {
        Self { is_photo: self.is_photo || self.scalar == Scalar::Uchar, ..self }
    }

    /// The same, with a table of up to four columns taken for one row of vectors.
    pub fn as_row(&self) -> Self {
        match self.shape[..] {
            [rows, columns @ 1..=4] => Self { shape: vec![1, rows, columns], ..self.clone() },
            _ => self.clone(),
        }
    }

    /// The same numbers as one list.
    pub fn as_flat(&self) -> Self {
        Self { shape: vec![self.count()], ..self.clone() }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.bytes.to_vec()
    }

    /// How many numbers it has.
    pub fn count(&self) -> usize {
        self.bytes.len() / self.scalar.bytes()
    }

    /// Whether it is a picture with several channels, which can be turned into other numbers of them.
    pub fn has_colours(&self) -> bool {
        matches!(self.shape[..], [_, _, 3 | 4])
    }

    pub fn has_only_bytes(&self) -> bool {
        self.scalar == Scalar::Uchar
    }

    /// Its width and height, unless it is only a list of pixels of `channels`.
    pub fn size(&self, channels: usize) -> Option<[u32; 2]> {
        let (&[height, width] | &[height, width, _]) = &self.shape[..] else { return None };
        let is_list = self.shape.len() == 2 && width == channels && channels > 1;
        (!is_list).then(|| [width, height].map(|side| side.min(u32::MAX as usize) as u32))
    }

    /// Converts its pixels to `layout`. If `spread` is set, a grey array may fill red, green and blue.
    pub fn encode(&self, layout: Layout, spread: bool) -> Result<Vec<u8>> {
        let (origin, count) = (&self.origin, self.count());
        let has = match self.shape[..] {
            [_, _, channels] => channels,
            [_, _] if self.size(layout.channels).is_some() => 1,
            [] | [_] | [_, _] => layout.channels,
            _ => bail!("{origin} has {} dimensions, and at most 3 can be used", self.shape.len()),
        };
        let is_colours = self.is_photo || (spread && [1, 3, 4].contains(&has));
        ensure!(
            count % has == 0 && (has == layout.channels || is_colours || (has, layout.channels) == (3, 4)),
            "{origin} has the shape {:?}, which does not make pixels of {} numbers",
            self.shape,
            layout.channels
        );
        // Numbers that need no change are copied, since converting them would round a large `long`.
        if (self.scalar, has, self.is_photo) == (layout.scalar, layout.slots, false) && has == layout.channels
        {
            return Ok(self.to_bytes());
        }
        let white = if layout.scalar.is_whole() { 255.0 } else { 1.0 };
        let own_white = if self.scalar == Scalar::Ushort { 65535.0 } else { 255.0 };
        let mut bytes = Vec::with_capacity(count / has * layout.bytes());
        for pixel in 0..count / has {
            let channel = |index: usize| match index {
                3 if has < 4 => white,
                _ if self.is_photo => {
                    self.scalar.get(&self.bytes, pixel * has + index.min(has - 1)) * white / own_white
                }
                _ => self.scalar.get(&self.bytes, pixel * has + index.min(has - 1)),
            };
            for slot in 0..layout.slots {
                let value = match layout.channels {
                    channels if slot >= channels => 0.0,
                    1 if self.is_photo && layout.packed => {
                        let word = u32::from_be_bytes([3, 0, 1, 2].map(|index| channel(index).round() as u8));
                        if layout.scalar == Scalar::Int { f64::from(word as i32) } else { f64::from(word) }
                    }
                    1 if has >= 3 => 0.299 * channel(0) + 0.587 * channel(1) + 0.114 * channel(2),
                    _ => channel(slot),
                };
                let value = match layout.scalar {
                    // A signed byte takes a colour's bits.
                    Scalar::Char if self.is_photo => f64::from(value.round() as u8 as i8),
                    scalar if self.is_photo && scalar.is_whole() => value.round(),
                    _ => value,
                };
                ensure!(
                    layout.scalar.holds(value),
                    "{origin} holds {value}, which is no {}",
                    layout.scalar.name()
                );
                layout.scalar.push(value, &mut bytes);
            }
        }
        Ok(bytes)
    }
}
