//! The user's cache: built programs, device speeds and the results of trials.

use std::sync::LazyLock;

use cardioid::Cache;

/// `None` if the user has no home folder. Everything is then only slower.
pub static CACHE: LazyLock<Option<Cache>> =
    LazyLock::new(|| Some(Cache::new(dirs::cache_dir()?.join("cardioid"))));
