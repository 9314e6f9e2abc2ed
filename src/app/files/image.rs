//! Picture formats, written a strip at a time.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Result, anyhow, ensure};

use super::location::PNG_KEYWORD;
use super::{Location, Output};
use crate::engine::Strip;
use crate::engine::user::{Scalar, npy};
use crate::fractal::Scene;
use crate::text::cannot;

/// A GIF's colours are chosen from the whole picture, which must therefore fit in memory.
const MAX_GIF_PIXELS: u64 = 1 << 26;

/// A picture format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// 8-bit RGB, with the location embedded.
    Png,
    /// The same, compressed less, to keep up with a video.
    QuickPng,
    /// Binary PPM (P6).
    Ppm,
    /// Up to 256 colours.
    Gif,
    /// NumPy's format, holding counts as `uint32`.
    Npy,
    /// The same, holding `float32`.
    FloatNpy,
}

/// A path's extension in lower case.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

impl Format {
    /// The format that `path` ends in.
    pub fn of(path: &Path) -> Result<Self> {
        match extension(path).as_str() {
            "png" => Ok(Self::Png),
            "ppm" => Ok(Self::Ppm),
            "gif" => Ok(Self::Gif),
            "npy" => Ok(Self::Npy),
            _ => Err(anyhow!("the name {path:?} must end in .png, .ppm, .gif or .npy")),
        }
    }

    /// Fails if the format cannot hold a picture of `size`.
    pub fn check(self, [width, height]: [u32; 2]) -> Result<()> {
        let fits = self != Self::Gif || u64::from(width) * u64::from(height) <= MAX_GIF_PIXELS;
        ensure!(fits, "a GIF is limited to {MAX_GIF_PIXELS} pixels, and {width}x{height} is more: use PNG");
        Ok(())
    }
}

/// Writes `strips`, which run from the top, into `output`. The caller then finishes it.
pub fn write_strips(
    output: &mut Output,
    format: Format,
    scene: &Scene,
    mut strips: impl Iterator<Item = Strip>,
) -> Result<()> {
    format.check(scene.view.size)?;
    let [width, height] = scene.view.size;
    let destination = output.destination().to_owned();
    let failed = cannot("write", &destination);
    let mut body = |writer: &mut dyn Write| {
        strips.try_for_each(|strip| writer.write_all(&bytes(format, &strip)).map_err(&failed))
    };
    match format {
        Format::Ppm => {
            write!(output, "P6\n{width} {height}\n255\n").map_err(&failed)?;
            body(output)
        }
        Format::Npy | Format::FloatNpy => {
            let scalar = if format == Format::Npy { Scalar::Uint } else { Scalar::Float };
            output.write_all(&npy::header(scalar, [height as usize, width as usize])).map_err(&failed)?;
            body(output)
        }
        Format::Gif => {
            let mut rgb = Vec::new();
            body(&mut rgb)?;
            let failed = |error: gif::EncodingError| failed(io::Error::other(error));
            let mut encoder = gif::Encoder::new(output, width as u16, height as u16, &[]).map_err(failed)?;
            encoder.write_frame(&gif_frame(scene.view.size, &rgb)).map_err(failed)?;
            encoder.into_inner().map(drop).map_err(failed)
        }
        Format::Png | Format::QuickPng => {
            let failed = |error: png::EncodingError| failed(io::Error::other(error));
            let mut encoder = png::Encoder::new(output, width, height);
            encoder.set_color(png::ColorType::Rgb);
            encoder.set_deflate_compression(match format {
                Format::QuickPng => png::DeflateCompression::FdeflateUltraFast,
                _ => png::DeflateCompression::Level(2),
            });
            encoder.set_filter(png::Filter::Adaptive);
            encoder.add_text_chunk(PNG_KEYWORD.into(), Location::text(scene)).map_err(failed)?;
            let mut writer = encoder.write_header().map_err(failed)?;
            let mut rows = writer.stream_writer_with_size(1 << 16).map_err(failed)?;
            body(&mut rows)?;
            rows.finish().map_err(failed)?;
            writer.finish().map_err(failed)
        }
    }
}

/// Writes a picture that is all in memory into `output`. The caller then finishes it.
pub fn write_picture(output: &mut Output, format: Format, scene: &Scene, pixels: Vec<[u8; 4]>) -> Result<()> {
    write_strips(output, format, scene, std::iter::once(pixels))
}

/// Whether the file has all of a PNG's chunks, each with the right checksum.
pub(super) fn is_whole_png(path: &Path) -> bool {
    let decoder = std::fs::File::open(path).map(|file| png::Decoder::new(io::BufReader::new(file)));
    decoder.is_ok_and(|decoder| decoder.read_info().and_then(|mut reader| reader.finish()).is_ok())
}

pub(super) fn rgb(pixels: &[[u8; 4]]) -> Vec<u8> {
    pixels.iter().map(|&[red, green, blue, _]| [red, green, blue]).collect::<Vec<[u8; 3]>>().into_flattened()
}

fn bytes(format: Format, strip: &Strip) -> Vec<u8> {
    match format {
        Format::Npy | Format::FloatNpy => {
            strip.iter().flat_map(|&number| u32::from_ne_bytes(number).to_le_bytes()).collect()
        }
        _ => rgb(strip),
    }
}

pub(super) fn gif_frame([width, height]: [u32; 2], rgb: &[u8]) -> gif::Frame<'static> {
    gif::Frame::from_rgb_speed(width as u16, height as u16, rgb, 10)
}
