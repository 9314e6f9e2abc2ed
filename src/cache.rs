//! A folder of results that are slow to compute, and safe to lose.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

/// A folder of built programs, results of trials, and entries of your own.
///
/// It is always safe to delete. A damaged entry reads as missing, and an entry that cannot be
/// written is skipped. Drivers load the programs in it as they are, so choose a folder that only
/// the user can write.
#[derive(Clone, Debug)]
pub struct Cache {
    folder: PathBuf,
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Cache {
    /// A cache in `folder`, which is created by the first write.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into() }
    }

    /// The folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The file that holds the entry for `key`.
    pub fn file(&self, key: &str) -> PathBuf {
        self.folder.join(format!("{:016x}", hash(key)))
    }

    /// The entry for `key`, if it is there and whole.
    pub fn load(&self, key: &str) -> Option<Vec<u8>> {
        let mut entry = std::fs::read(self.file(key)).ok()?;
        // The file is the entry followed by its checksum.
        let length = entry.len().checked_sub(size_of::<u64>())?;
        let checksum = entry.split_off(length);
        (checksum == hash((key, &entry[..])).to_le_bytes()).then_some(entry)
    }

    /// Stores an entry, replacing any old one. Another process sees either all of it or none.
    pub fn store(&self, key: &str, contents: &[u8]) {
        static WRITES: AtomicU64 = AtomicU64::new(0);
        let file = self.file(key);
        let temporary =
            file.with_extension(format!("{}-{}", std::process::id(), WRITES.fetch_add(1, Ordering::Relaxed)));
        let write = || -> std::io::Result<()> {
            std::fs::create_dir_all(&self.folder)?;
            let mut output = std::fs::File::create(&temporary)?;
            output.write_all(contents)?;
            output.write_all(&hash((key, contents)).to_le_bytes())?;
            std::fs::rename(&temporary, &file)
        };
        if let Err(error) = write() {
            log::debug!("cannot write to the cache: {error}");
            std::fs::remove_file(&temporary).ok();
        }
    }
}
