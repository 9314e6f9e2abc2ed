//! Reading a kernel's file, and the files that it includes.

use std::path::PathBuf;

use anyhow::Result;

use super::KernelFlags;
use super::tokens::{Tokens, tokenise};
use crate::engine::source::expand;
use crate::text;

/// A kernel file, read together with what it includes.
pub struct Text {
    /// What the compiler is given.
    pub expanded: String,
    /// The file and those of its includes that are on disk.
    pub files: Vec<PathBuf>,
    pub(super) tokens: Tokens,
}

impl Text {
    /// Reads the file of `flags`, after their macros. Includes are looked for beside it, then among the
    /// built-in headers.
    pub fn read(flags: &KernelFlags) -> Result<Self> {
        let (path, mut macros) = (&flags.path, String::new());
        for (name, value) in &flags.defines {
            macros += &format!("#define {name} {value}\n");
        }
        let main = text::read(path)?;
        let (mut files, mut tokens) = (vec![path.to_owned()], [tokenise(&macros), tokenise(&main)].concat());
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let expanded = expand(&name, &main, &mut |included| {
            let file = path.with_file_name(included);
            let contents = text::read(&file).ok()?;
            if !included.ends_with("random.h") && !included.ends_with("debug.h") {
                tokens.extend(tokenise(&contents));
            }
            files.push(file);
            Some(contents)
        });
        Ok(Self { expanded: format!("#line 1 \"-D\"\n{macros}{expanded}"), files, tokens: Tokens(tokens) })
    }
}
