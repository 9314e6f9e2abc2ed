//! A disk cache for what is slow to find out: built programs, device speeds, sharing trials.
//!
//! Each entry starts with a hash of its key and contents, so a damaged one reads as missing.

use std::io::Write;
use std::path::PathBuf;

use crate::{Result, cl};

fn path(key: &str) -> Option<PathBuf> {
    Some(dirs::cache_dir()?.join("cardioid").join(&blake3::hash(key.as_bytes()).to_hex()[..32]))
}

fn checksum(key: &str, contents: &[u8]) -> [u8; 32] {
    *blake3::Hasher::new().update(key.as_bytes()).update(contents).finalize().as_bytes()
}

/// A key for `topic` that changes with the device and its driver.
pub fn key(device: &cl::Device, topic: &str) -> String {
    format!("{}\n{topic}", device.fingerprint())
}

/// The entry for `key`, if it is there and whole.
pub fn load(key: &str) -> Option<Vec<u8>> {
    let entry = std::fs::read(path(key)?).ok()?;
    let (sum, contents) = entry.split_first_chunk::<32>()?;
    (*sum == checksum(key, contents)).then(|| contents.to_vec())
}

/// Stores an entry if it can. Without a cache everything is only slower.
pub fn store(key: &str, contents: &[u8]) {
    let write = |path: PathBuf| -> std::io::Result<()> {
        let folder = path.with_file_name("");
        std::fs::create_dir_all(&folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(&[&checksum(key, contents)[..], contents].concat())?;
        file.persist(path)?;
        Ok(())
    };
    if let Some(Err(error)) = path(key).map(write) {
        log::debug!("cannot write to the cache: {error}");
    }
}

/// Builds a program, or loads what an earlier run built.
pub(super) fn program(context: &cl::Context, source: &str, options: &str) -> Result<cl::Program> {
    let key = key(context.device(), &format!("{options}\n{source}"));
    if let Some(program) = load(&key).and_then(|binary| cl::Program::load(context, &binary, options).ok()) {
        return Ok(program);
    }
    let program = cl::Program::build(context, source, options)?;
    if let Some(binary) = program.binary() {
        store(&key, &binary);
    }
    Ok(program)
}
