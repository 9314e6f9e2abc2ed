//! Writing a file so that it appears whole or not at all.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Child;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Result, ensure};
use tempfile::{NamedTempFile, TempPath};

use crate::text::cannot;

const PREFIX: &str = ".cardioid-";
const SUFFIX: &str = ".part";

/// A temporary file, and any other program that writes it.
type Unfinished = (PathBuf, Option<Arc<Mutex<Child>>>);

/// The temporary files that exist now.
static UNFINISHED: Mutex<Vec<Unfinished>> = Mutex::new(Vec::new());

fn unfinished() -> MutexGuard<'static, Vec<Unfinished>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Deletes every unfinished output, for a process that is about to end. No output can begin afterwards.
pub fn discard_unfinished() {
    let paths = unfinished();
    for (path, writer) in paths.iter() {
        if let Some(Ok(mut writer)) = writer.as_ref().map(|writer| writer.try_lock()) {
            writer.kill().and_then(|()| writer.wait()).ok();
        }
        std::fs::remove_file(path).ok();
    }
    // The list stays locked for good.
    std::mem::forget(paths);
}

/// Creates a temporary file, locked so that no other process takes it for abandoned.
fn create_locked(path: &Path) -> io::Result<File> {
    let file = File::create_new(path)?;
    // Another process may have cleared the file away before it was locked, and then a new name is tried.
    // Windows gets no lock, which there would keep ffmpeg out too.
    if cfg!(unix) && file.lock().is_ok() && !path.exists() {
        return Err(io::ErrorKind::AlreadyExists.into());
    }
    Ok(file)
}

/// Deletes the temporary files that killed processes have left in `folder`.
fn clear_abandoned(folder: &Path) {
    // A video's frames all go to one folder, which need not be listed for each.
    static LAST: Mutex<Option<PathBuf>> = Mutex::new(None);
    let last = LAST.lock().unwrap_or_else(PoisonError::into_inner).replace(folder.into());
    if last.as_deref() == Some(folder) {
        return;
    }
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        let is_temporary = name.starts_with(PREFIX) && name.ends_with(SUFFIX);
        if is_temporary
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && let Ok(file) = File::options().append(true).open(entry.path())
            && is_abandoned(&file)
        {
            std::fs::remove_file(entry.path()).ok();
        }
    }
}

/// On Unix, a file that is still being written is locked. Elsewhere, a file is abandoned after a day.
fn is_abandoned(file: &File) -> bool {
    if cfg!(unix) {
        return file.try_lock().is_ok();
    }
    let modified = file.metadata().and_then(|metadata| metadata.modified());
    modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age.as_secs() > 86_400))
}

/// Takes a temporary file off the list of unfinished ones when it is dropped.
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

    /// Starts a file that will replace no other. `first` is the first name that [`Self::finish_as_new`] will try.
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

    /// Notes that `writer` writes this file, so that an interruption stops that program before deleting the file.
    pub(super) fn is_written_by(&self, writer: &Arc<Mutex<Child>>) {
        if let Some((_, slot)) = unfinished().iter_mut().find(|(path, _)| *path == self.listed.0) {
            *slot = Some(Arc::clone(writer));
        }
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
    ensure!((1..=150).contains(&name.len()), "A name needs from 1 to 150 letters");
    let is_plain =
        !name.starts_with('.') && !name.contains(|c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c));
    ensure!(is_plain, r#"A name cannot begin with a dot, or have any of / \ : * ? " < > |"#);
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
