//! Text files as people save them: with a BOM, in UTF-16, with any line ending.

use std::io::Read;
use std::path::Path;

use anyhow::{Result, anyhow, ensure};

/// The largest text file that is read.
pub const MAX_BYTES: u64 = 16 << 20;

/// For `map_err`: turns an I/O error into one such as "cannot read a.txt: Permission denied".
pub fn cannot<'a>(verb: &'a str, path: &'a Path) -> impl Fn(std::io::Error) -> anyhow::Error + 'a {
    move |error| anyhow!("cannot {verb} {}: {error}", path.display())
}

/// Reads and decodes a file.
pub fn read(path: &Path) -> Result<String> {
    let file = std::fs::File::open(path).map_err(cannot("read", path))?;
    read_from(file).map_err(|error| anyhow!("cannot read {}: {error}", path.display()))
}

pub fn read_from(file: impl Read) -> Result<String> {
    let mut bytes = Vec::new();
    file.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MAX_BYTES, "it is larger than the limit of {} MiB", MAX_BYTES >> 20);
    Ok(decode(&bytes))
}

/// Decodes UTF-8, or UTF-16 that begins with a BOM, and then calls [`tidy`]. Invalid bytes become U+FFFD.
pub fn decode(bytes: &[u8]) -> String {
    tidy(&encoding_rs::UTF_8.decode(bytes).0)
}

/// Drops BOMs and NULs, ends every line with LF, and turns no-break spaces into plain ones.
pub fn tidy(text: &str) -> String {
    text.replace(['\u{feff}', '\0'], "").replace("\r\n", "\n").replace('\r', "\n").replace('\u{a0}', " ")
}
