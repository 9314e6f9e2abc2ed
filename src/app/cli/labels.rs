//! What a report calls the files that were named on the command line.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

/// Labels each file with the part of its path that `name_of` gives. Files with the same name are told apart
/// by their place in the list, as in `run (1)` and `run (2)`.
pub fn labels(files: &[PathBuf], name_of: fn(&Path) -> Option<&OsStr>) -> Vec<String> {
    let names: Vec<String> =
        files.iter().map(|file| name_of(file).unwrap_or_default().to_string_lossy().into()).collect();
    let label = |(name, number): (&String, usize)| {
        let is_unique = names.iter().filter(|other| *other == name).count() == 1;
        if is_unique { name.clone() } else { format!("{name} ({number})") }
    };
    names.iter().zip(1..).map(label).collect()
}

#[test]
fn only_repeated_names_are_numbered() {
    let files = ["a/run.json", "other.json", "b/run.json"].map(PathBuf::from);
    assert_eq!(labels(&files, Path::file_stem), ["run (1)", "other", "run (3)"]);
}
