//! Noticing when a kernel's file is saved.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use notify::{RecursiveMode, Watcher};

use crate::job::Waker;

/// An editor's save is several events; this lets them all happen.
const SAVE_TIME: Duration = Duration::from_millis(60);

/// Notices changes to a set of files. It watches their folders, so a save by rename counts too.
pub struct Watch {
    watcher: Mutex<notify::RecommendedWatcher>,
    files: Arc<Mutex<Vec<PathBuf>>>,
    changed: Arc<AtomicBool>,
}

impl Watch {
    pub fn new(waker: &Waker) -> notify::Result<Self> {
        let (files, changed) = (Arc::<Mutex<Vec<PathBuf>>>::default(), Arc::new(AtomicBool::new(false)));
        let (watched, flag, wake) = (Arc::clone(&files), Arc::clone(&changed), waker.clone());
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            let watched = watched.lock().unwrap_or_else(PoisonError::into_inner);
            if event.is_ok_and(|event| {
                !event.kind.is_access() && event.paths.iter().any(|path| watched.contains(path))
            }) {
                flag.store(true, Ordering::SeqCst);
                wake();
            }
        })?;
        Ok(Self { watcher: Mutex::new(watcher), files, changed })
    }

    pub fn add(&self, files: &[PathBuf]) {
        let mut watcher = self.watcher.lock().unwrap_or_else(PoisonError::into_inner);
        for file in files.iter().filter_map(|file| file.canonicalize().ok()) {
            if let Err(error) = watcher.watch(file.parent().unwrap_or(&file), RecursiveMode::NonRecursive) {
                log::warn!("saving {} will not rebuild it: {error}", file.display());
            }
            let mut files = self.files.lock().unwrap_or_else(PoisonError::into_inner);
            if !files.contains(&file) {
                files.push(file);
            }
        }
    }

    /// Whether a file has been saved since the last [`Self::settle`].
    pub fn has_changed(&self) -> bool {
        self.changed.load(Ordering::SeqCst)
    }

    /// Waits until a save that is under way has ended.
    pub fn settle(&self) {
        while self.changed.swap(false, Ordering::SeqCst) {
            std::thread::sleep(SAVE_TIME);
        }
    }
}
