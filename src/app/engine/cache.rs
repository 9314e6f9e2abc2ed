//! The user's cache: built programs, device speeds and the results of trials.

use std::sync::LazyLock;

use cardioid::Cache;
use cardioid::interop::Trial;

/// `None` if the user has no home folder. Everything is then only slower.
pub static CACHE: LazyLock<Option<Cache>> =
    LazyLock::new(|| Some(Cache::new(dirs::cache_dir()?.join("cardioid"))));

/// Has `trial` keep its results in the user's cache, if there is one.
pub fn with_cache(trial: Trial) -> Trial {
    match CACHE.as_ref() {
        Some(cache) => trial.cached(cache.clone()),
        None => trial,
    }
}

/// Gives PoCL a private temporary folder if it cannot write its own cache, as with a read-only home. Without
/// a cache, PoCL offers no device. Call this while the process has one thread.
#[allow(unsafe_code)]
pub fn lend_pocl_a_folder() {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{DirBuilderExt, MetadataExt};

        const VARIABLE: &str = "POCL_CACHE_DIR";
        let is_writable = |folder: std::path::PathBuf| {
            std::fs::create_dir_all(&folder).is_ok() && tempfile::tempfile_in(folder).is_ok()
        };
        if std::env::var_os(VARIABLE).is_some() || dirs::cache_dir().is_some_and(is_writable) {
            return;
        }
        // SAFETY: `geteuid` only returns a number.
        let user = unsafe { libc::geteuid() };
        let folder = std::env::temp_dir().join(format!("cardioid-pocl-{user}"));
        std::fs::DirBuilder::new().mode(0o700).create(&folder).ok();
        if folder.symlink_metadata().is_ok_and(|found| found.uid() == user && found.mode() & 0o077 == 0) {
            // SAFETY: no other thread is there to read the environment.
            unsafe { std::env::set_var(VARIABLE, folder) };
        }
    }
}

/// Whether this is the first time that the user is told of `topic`.
pub fn is_news(topic: &str) -> bool {
    let key = format!("told of\n{topic}");
    let Some(cache) = &*CACHE else { return true };
    let is_new = cache.load(&key).is_none();
    if is_new {
        cache.store(&key, b"yes");
    }
    is_new
}
