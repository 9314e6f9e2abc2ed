//! The text that pictures carry.

use std::io::{BufRead, Read, Seek};

use anyhow::{Result, anyhow};

use super::PNG_KEYWORD;
use crate::{jpeg, text};

/// Cardioid's own text if the PNG has it, and otherwise all its texts, before and after the pixels.
pub fn png_texts(file: impl BufRead + Seek) -> Result<Vec<String>> {
    let damaged = |error: png::DecodingError| anyhow!("the PNG is damaged: {error}");
    let mut reader = png::Decoder::new(file).read_info().map_err(damaged)?;
    let is_own = |(keyword, _): &(String, String)| keyword.eq_ignore_ascii_case(PNG_KEYWORD);
    let mut texts = chunks(reader.info());
    if !texts.iter().any(is_own) {
        let end = reader.finish();
        texts = chunks(reader.info());
        if texts.is_empty() {
            end.map_err(damaged)?;
        }
    }
    if texts.iter().any(is_own) {
        texts.retain(is_own);
    }
    Ok(texts.into_iter().map(|(_, text)| text).collect())
}

/// The keyword and the text of each chunk that has been read.
fn chunks(info: &png::Info) -> Vec<(String, String)> {
    let limit = text::MAX_BYTES as usize;
    let plain = info.uncompressed_latin1_text.iter().map(|chunk| (chunk.keyword.clone(), chunk.text.clone()));
    let compressed = info.compressed_latin1_text.iter().cloned().filter_map(|mut chunk| {
        let text = chunk.decompress_text_with_limit(limit).and_then(|()| chunk.get_text());
        Some((chunk.keyword, text.ok()?))
    });
    let unicode = info.utf8_text.iter().cloned().filter_map(|mut chunk| {
        let text = chunk.decompress_text_with_limit(limit).and_then(|()| chunk.get_text());
        Some((chunk.keyword, text.ok()?))
    });
    plain.chain(compressed).chain(unicode).collect()
}

/// A JPEG's comments: all joined, since a long one is split over several, and then each alone.
pub fn jpeg_texts(file: impl Read) -> Result<Vec<String>> {
    let mut bytes = Vec::new();
    file.take(text::MAX_BYTES).read_to_end(&mut bytes)?;
    let comments = jpeg::split(&bytes)?.comments;
    let joined = comments.concat();
    Ok(std::iter::once(&joined[..]).chain(comments).map(text::decode).collect())
}
