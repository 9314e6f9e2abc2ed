//! Finding the comments of a JPEG, and the place where its pixels start.

use anyhow::{Context, Result};

const COMMENT: u8 = 0xfe;
const START_OF_PIXELS: u8 = 0xda;
const CUT_SHORT: &str = "the JPEG is cut short";

pub struct Parts<'a> {
    pub comments: Vec<&'a [u8]>,
    /// The rest of the file, from the marker that starts the pixels.
    pub pixels: &'a [u8],
}

/// Walks the segments that come before the pixels. Each has 0xff, a marker, a length and its contents.
/// Stray bytes between segments are skipped, as decoders skip them.
pub fn split(file: &[u8]) -> Result<Parts<'_>> {
    let mut comments = Vec::new();
    let mut rest = file.get(2..).context(CUT_SHORT)?;
    loop {
        let length = match *rest {
            [0xff, START_OF_PIXELS, ..] => return Ok(Parts { comments, pixels: rest }),
            [0xff, 0xc0..=0xfe, high, low, ..] => 2 + usize::from(u16::from_be_bytes([high, low])),
            _ => 1,
        };
        let (segment, after) = rest.split_at_checked(length).context(CUT_SHORT)?;
        if let [0xff, COMMENT, _, _, text @ ..] = segment {
            comments.push(text);
        }
        rest = after;
    }
}

#[test]
fn stray_bytes_and_thumbnails_are_skipped_and_a_short_file_is_refused() {
    let file = b"\xff\xd8\xff\xe1\0\x04\xff\xda\0\0\xff\xff\xfe\0\x04hi\xff\xda";
    let parts = split(file).unwrap();
    assert_eq!(parts.comments, [b"hi"]);
    assert_eq!(parts.pixels, b"\xff\xda");
    for length in 0..file.len() {
        assert!(split(&file[..length]).is_err(), "{length}");
    }
}
