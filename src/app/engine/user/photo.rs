//! Reading a PNG or a JPEG.

use std::io::Cursor;

use anyhow::{Result, anyhow, ensure};
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use super::element::Scalar;
use crate::fractal::View;
use crate::jpeg;

/// A photo's RGBA, turned as its camera says.
pub fn parse(file: &[u8]) -> Result<(Scalar, Vec<usize>, Vec<u8>)> {
    let reader = ImageReader::new(Cursor::new(file)).with_guessed_format()?;
    ensure!(
        reader.format().is_some_and(|format| format.reading_enabled()),
        "it is not a PNG, a JPEG or an .npy"
    );
    let is_jpeg = reader.format() == Some(ImageFormat::Jpeg);
    let decode = || {
        let mut decoder = reader.into_decoder()?;
        let (orientation, (width, height)) = (decoder.orientation()?, decoder.dimensions());
        ensure!(
            width.max(height) <= View::MAX_SIDE && decoder.total_bytes() < 1 << 31,
            "{width}x{height} is too large"
        );
        if is_jpeg {
            check_whole_jpeg(file, [width, height])?;
        }
        let mut photo = DynamicImage::from_decoder(decoder)?;
        photo.apply_orientation(orientation);
        Ok(photo)
    };
    let photo = decode().map_err(|error| anyhow!("the picture cannot be read: {error}"))?;
    let shape = vec![photo.height() as usize, photo.width() as usize, 4];
    Ok(if photo.color().bytes_per_pixel() > photo.color().channel_count() {
        (Scalar::Ushort, shape, bytemuck::cast_slice(&photo.into_rgba16()).to_vec())
    } else {
        (Scalar::Uchar, shape, photo.into_rgba8().into_raw())
    })
}

/// Refuses a JPEG that is cut short. The decoder would accept it, and paint the missing part grey.
fn check_whole_jpeg(file: &[u8], [width, height]: [u32; 2]) -> Result<()> {
    const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];

    // Each block of 8x8 pixels takes at least one bit.
    let least_bytes = u64::from(width) * u64::from(height) / 64 / 8;
    ensure!(
        file.len() as u64 >= least_bytes,
        "{width}x{height} is too large for a JPEG of {} bytes, so it is cut short or damaged",
        file.len()
    );
    // The segments before the pixels may hold a whole thumbnail, with an end of its own.
    let pixels = jpeg::split(file)?.pixels;
    ensure!(pixels.windows(2).any(|pair| pair == END_OF_IMAGE), "the JPEG is cut short");
    Ok(())
}
