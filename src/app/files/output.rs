//! Writing a file so that it appears whole or not at all.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Child;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tempfile::{NamedTempFile, TempPath};

use crate::text::cannot;
use anyhow::{Result, ensure};

const PREFIX: &str = ".cardioid-";
const SUFFIX: &str = ".part";

/// A temporary file, and any other program that writes it.
type Unfinished = (PathBuf, Option<Arc<Mutex<Child>>>);

/// The temporary files that exist now.
static UNFINISHED: Mutex<Vec<Unfinished>> = Mutex::new(Vec::new());

fn unfinished() -> MutexGuard<'static, Vec<Unfinished>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Deletes every unfinished output, for a process that is about to end. No other can then begin.
pub fn discard_unfinished() {
    let paths = unfinished();
    for (path, writer) in paths.iter() {
        if let Some(Ok(mut writer)) = writer.as_ref().map(|writer| writer.try_lock()) {
            writer.kill().and_then(|()| writer.wait()).ok();
        }
        std::fs::remove_file(path).ok();
    }
    std::mem::forget(paths);
}

/// Creates a temporary file, locked so that no other process takes it for abandoned.
fn create_locked(path: &Path) -> io::Result<File> {
    let file = File::create_new(path)?;
    // On Windows a lock would keep ffmpeg out too.
    if cfg!(unix) && file.lock().is_ok() && !path.exists() {
        return Err(io::ErrorKind::AlreadyExists.into());
    }
    Ok(file)
}

/// Deletes the temporary files that killed processes have left in `folder`.
fn clear_abandoned(folder: &Path) {
    // A video's frames all go to one folder, which need not be listed for each.
    static LAST: Mutex<Option<PathBuf>> = Mutex::new(None);
    if LAST.lock().is_ok_and(|mut last| last.replace(folder.into()).is_some_and(|last| last == folder)) {
        return;
    }
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if !(name.starts_with(PREFIX)
            && name.ends_with(SUFFIX)
            && entry.file_type().is_ok_and(|kind| kind.is_file()))
        {
            continue;
        }
        let Ok(file) = File::options().append(true).open(entry.path()) else { continue };
        let age = file.metadata().and_then(|metadata| metadata.modified()).map(|time| time.elapsed());
        if if cfg!(unix) {
            file.try_lock().is_ok()
        } else {
            matches!(age, Ok(Ok(age)) if age.as_secs() > 86_400)
        } {
            std::fs::remove_file(entry.path()).ok();
        }
    }
}

struct Listed(PathBuf);

impl Drop for Listed {
    fn drop(&mut self) {
        unfinished().retain(|(path, _)| *path != self.0);
    }
}

/// A file under a temporary name beside its destination. Dropping it deletes it.
pub struct Output {
    // Not a `NamedTempFile`, whose errors would name the temporary file.
    file: BufWriter<File>,
    temporary: TempPath,
    listed: Listed,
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
        let output = Self::beside(&target, destination)?;
        if let Some(old) = old {
            output.file.get_ref().set_permissions(old.permissions()).ok();
        }
        Ok(output)
    }

    /// For [`Self::finish_as_new`], with the first of its names.
    pub fn create_new(first: &Path) -> Result<Self> {
        Self::beside(first, first)
    }

    /// Errors use the `name` that the user gave.
    fn beside(target: &Path, name: &Path) -> Result<Self> {
        let folder =
            target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        ensure!(folder.is_dir(), "cannot write {}: there is no folder {}", name.display(), folder.display());
        clear_abandoned(folder);

        let mut listed = unfinished();
        let file = tempfile::Builder::new()
            .prefix(PREFIX)
            .suffix(SUFFIX)
            .make_in(folder, create_locked)
            .map_err(cannot("write", name))?;
        listed.push((file.path().to_owned(), None));
        let (file, path) = file.into_parts();
        Ok(Self {
            file: BufWriter::with_capacity(1 << 16, file),
            listed: Listed(path.to_path_buf()),
            temporary: path,
            destination: target.into(),
        })
    }

    /// Has an interruption stop `writer` before it deletes the file.
    pub(super) fn is_written_by(&self, writer: &Arc<Mutex<Child>>) {
        unfinished().iter_mut().filter(|(path, _)| *path == self.listed.0).for_each(|(_, slot)| {
            *slot = Some(Arc::clone(writer));
        });
    }

    /// The temporary name, for another program to write to.
    pub(super) fn temporary(&self) -> &Path {
        &self.temporary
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
        flushed(self.file, self.temporary)
            .map_err(&failed)?
            .persist(&self.destination)
            .map_err(|error| failed(error.error))?;
        Ok(())
    }

    /// Gives the file the first of `names` that is free, and returns it.
    pub fn finish_as_new(self, names: impl Iterator<Item = PathBuf>) -> Result<PathBuf> {
        let failed = cannot("write", &self.destination);
        let mut file = flushed(self.file, self.temporary).map_err(&failed)?;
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

/// A name that the user has typed, if it can be a file's on any system.
pub fn plain_name(typed: &str) -> Result<&str> {
    let name = typed.trim();
    anyhow::ensure!((1..=150).contains(&name.len()), "A name needs from 1 to 150 letters");
    let is_plain =
        !name.starts_with('.') && !name.contains(|c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c));
    anyhow::ensure!(is_plain, r#"A name cannot begin with a dot, or have any of / \ : * ? " < > |"#);
    Ok(name)
}

fn flushed(file: BufWriter<File>, path: TempPath) -> io::Result<NamedTempFile> {
    let file = file.into_inner().map_err(io::IntoInnerError::into_error)?;
    file.sync_data()?;
    Ok(NamedTempFile::from_parts(file, path))
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
