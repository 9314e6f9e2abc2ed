//! Writing a file so that it appears whole or not at all.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::NamedTempFile;

use crate::text::cannot;
use anyhow::{Result, ensure};

/// The temporary files that exist now.
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Deletes every unfinished output, for a process that is about to end. No other can then begin.
pub fn discard_unfinished() {
    let paths = unfinished();
    for path in paths.iter() {
        std::fs::remove_file(path).ok();
    }
    std::mem::forget(paths);
}

struct Listed(PathBuf);

impl Drop for Listed {
    fn drop(&mut self) {
        unfinished().retain(|path| *path != self.0);
    }
}

/// A file under a temporary name beside its destination. Dropping it deletes it.
pub struct Output {
    file: BufWriter<NamedTempFile>,
    temporary: Listed,
    destination: PathBuf,
}

impl Output {
    /// Fails at once if `destination` cannot be written.
    pub fn create(destination: &Path) -> Result<Self> {
        // Through a symbolic link, it is the file that gets replaced and not the link.
        let target = destination.canonicalize().unwrap_or_else(|_| destination.to_owned());
        let old = target.metadata().ok();
        let shown = destination.display();
        ensure!(
            target.file_name().is_some() && old.as_ref().is_none_or(|old| old.is_file()),
            "cannot write {shown}: it is not a regular file"
        );
        ensure!(
            old.as_ref().is_none_or(|old| !old.permissions().readonly()),
            "cannot write {shown}: it is read-only"
        );
        let folder =
            target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        ensure!(folder.is_dir(), "cannot write {shown}: there is no folder {}", folder.display());

        let mut listed = unfinished();
        let open = |path: &Path| std::fs::File::create_new(path);
        let file = tempfile::Builder::new()
            .prefix(".cardioid-")
            .suffix(".part")
            .make_in(folder, open)
            .map_err(cannot("write", destination))?;
        if let Some(old) = old {
            file.as_file().set_permissions(old.permissions()).ok();
        }
        listed.push(file.path().to_owned());
        Ok(Self {
            temporary: Listed(file.path().to_owned()),
            file: BufWriter::with_capacity(1 << 16, file),
            destination: target,
        })
    }

    /// The temporary name, for another program to write to.
    pub(super) fn temporary(&self) -> &Path {
        &self.temporary.0
    }

    /// The final name.
    pub fn destination(&self) -> &Path {
        &self.destination
    }

    /// Writes `contents` as the whole file, and finishes.
    pub fn finish_with(mut self, contents: &[u8]) -> Result<()> {
        self.file.write_all(contents).map_err(cannot("write", &self.destination))?;
        self.finish()
    }

    /// Gives the file its name, replacing any old one.
    pub fn finish(self) -> Result<()> {
        let failed = cannot("write", &self.destination);
        flushed(self.file)
            .map_err(&failed)?
            .persist(&self.destination)
            .map_err(|error| failed(error.error))?;
        Ok(())
    }

    /// Gives the file the first of `names` that is free, and returns it.
    pub fn finish_as_new(self, names: impl Iterator<Item = PathBuf>) -> Result<PathBuf> {
        let failed = cannot("write", &self.destination);
        let mut file = flushed(self.file).map_err(&failed)?;
        for name in names {
            match file.persist_noclobber(&name) {
                Ok(_) => return Ok(name),
                Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => file = taken.file,
                Err(other) => return Err(failed(other.error)),
            }
        }
        Err(failed(io::ErrorKind::AlreadyExists.into()))
    }
}

fn flushed(file: BufWriter<NamedTempFile>) -> io::Result<NamedTempFile> {
    let file = file.into_inner().map_err(io::IntoInnerError::into_error)?;
    file.as_file().sync_data()?;
    Ok(file)
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
