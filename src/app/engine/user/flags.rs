//! What the user says about their kernel, on the command line or in a comment in its file.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use clap::builder::Resettable;
use clap::{Args, Command, FromArgMatches};

use super::{Given, Text, names};
use crate::fractal::{Decimal, Scene, View};
use crate::text;

const IN_COMMENTS: &str = "--entry, --arg, -D, --items, --work-group, --steps and --no-debug";

// Which kernel to build, and how. The fields' comments are the help.
#[derive(Args, Clone, Debug, Default)]
pub struct KernelFlags {
    /// The kernel functions that each step launches in turn, if the file has several
    #[arg(long, value_name = "A,B,C", requires = "kernel")]
    pub entry: Option<String>,
    /// Give an argument numbers, a file (PNG, JPEG or .npy), `noise` or `points`; may be repeated
    #[arg(long = "arg", value_name = "NAME=VALUE", value_parser = assignment, requires = "kernel")]
    pub given: Vec<(String, Given)>,
    /// Define a macro, as 1 if it has no value; may be repeated
    #[arg(short = 'D', long = "define", value_name = "NAME[=VALUE]", value_parser = definition, requires = "kernel")]
    pub defines: Vec<(String, String)>,
    /// The work items of a 1-D kernel, such as particles [default: one for each pixel]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1 << 26), requires = "kernel", allow_hyphen_values = true)]
    pub items: Option<u32>,
    /// The size of the kernel's work groups
    #[arg(long = "work-group", value_name = "WxH", value_parser = work_group, requires = "kernel", allow_hyphen_values = true)]
    pub group: Option<[u32; 2]>,
    /// How many steps a simulation takes for each frame, or before `render` saves its picture [default: 1]
    #[arg(long, value_name = "N", requires = "kernel", allow_hyphen_values = true)]
    pub steps: Option<u32>,
    /// Turn off the logging and the assertions of debug.h
    #[arg(long, requires = "kernel")]
    pub no_debug: bool,
    #[arg(skip)]
    pub path: PathBuf,
    /// A file that was dropped on the window, for the first argument that can take it.
    #[arg(skip)]
    pub dropped: Option<PathBuf>,
    /// An input and an output. A file that the kernel's comment gives to that input goes to the output.
    #[arg(skip)]
    pub fed_back: Option<[String; 2]>,
    /// The size that was asked for, if any was.
    #[arg(skip)]
    pub size: Option<[u32; 2]>,
}

fn assignment(text: &str) -> Result<(String, Given)> {
    Given::assignment(text, Path::new(""))
}

fn definition(text: &str) -> Result<(String, String)> {
    let (name, value) = text.split_once('=').unwrap_or((text, "1"));
    let identifier = name.split('(').next().unwrap_or(name).trim();
    let is_identifier = identifier.starts_with(|c: char| !c.is_ascii_digit())
        && identifier.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    ensure!(is_identifier, "{name:?} cannot be the name of a macro");
    ensure!(!text.contains(['\n', '\r']) && !text.ends_with('\\'), "a macro must fit on one line");
    Ok((name.trim().into(), value.into()))
}

/// `WxH`, or one number for a row.
fn work_group(text: &str) -> Result<[u32; 2]> {
    View::parse_size(text).or_else(|error| View::parse_size(&format!("{text}x1")).map_err(|_| error))
}

impl KernelFlags {
    /// These flags, and those in the file's `// cardioid:` comments that they do not override.
    pub fn with_comments(&self) -> Result<Self> {
        let (mut words, folder) = (Vec::new(), self.path.with_file_name(""));
        for line in text::read(&self.path)?.lines() {
            let comment = line.trim_start().strip_prefix("//").unwrap_or_default();
            if let Some(flags) = comment.trim_start().strip_prefix("cardioid:") {
                words.extend(shlex::split(flags).context("a `// cardioid:` comment has an open quote")?);
            }
        }
        let command =
            Self::augment_args(Command::new("cardioid").no_binary_name(true).disable_help_flag(true))
                .mut_args(|arg| arg.requires(Resettable::Reset))
                .mut_arg("given", |arg| arg.value_parser(move |text: &str| Given::assignment(text, &folder)));
        let parsed = command.try_get_matches_from(words).and_then(|matches| Self::from_arg_matches(&matches));
        let mut own = parsed.map_err(|error| {
            let message = error.to_string();
            let cause = message.lines().next().unwrap_or_default().trim_start_matches("error: ");
            anyhow!("in the `// cardioid:` comment: {cause}. It can hold {IN_COMMENTS}")
        })?;

        if let Some([input, output]) = &self.fed_back {
            own.move_file(input, output);
        }
        own.given.retain(|(name, given)| self.given_for(name).all(|other| other.topic() != given.topic()));
        own.defines.retain(|(name, _)| self.defines.iter().all(|(other, _)| other != name));
        Ok(Self {
            entry: self.entry.clone().or(own.entry),
            given: [own.given, self.given.clone()].concat(),
            defines: [own.defines, self.defines.clone()].concat(),
            items: self.items.or(own.items),
            group: self.group.or(own.group),
            steps: self.steps.or(own.steps),
            no_debug: self.no_debug || own.no_debug,
            ..self.clone()
        })
    }

    /// The `LOW..HIGH` that the user has given for `name`.
    pub(super) fn range_of(&self, name: &str) -> Option<[f64; 2]> {
        self.given_for(name)
            .find_map(|given| if let Given::Range(range) = given { Some(*range) } else { None })
    }

    /// The numbers in a pixel of the buffer `name`, if the user has said.
    pub(super) fn channels_of(&self, name: &str) -> Option<usize> {
        let said = [("grey", 1), ("rgb", 3), ("rgba", 4)].into_iter().find(|(word, _)| self.says(name, word));
        said.map(|(_, channels)| channels)
    }

    /// What is given for the argument `name`, whatever its case and underscores.
    pub(super) fn given_for<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Given> + use<'a> {
        let name = names::normalise(name);
        self.given.iter().filter(move |(other, _)| names::normalise(other) == name).map(|(_, given)| given)
    }

    pub(super) fn says(&self, name: &str, word: &str) -> bool {
        self.given_for(name).any(|given| matches!(given, Given::Word(said) if *said == word))
    }

    /// Whether any buffer is to be drawn as points.
    pub(super) fn has_points(&self) -> bool {
        self.given.iter().any(|(_, given)| *given == Given::Word("points"))
    }

    /// Gives the file of the argument `from`, or the one that was dropped, to `to`.
    pub(super) fn move_file(&mut self, from: &str, to: &str) {
        for (name, given) in &mut self.given {
            if names::normalise(name) == names::normalise(from) && matches!(given, Given::File(_)) {
                *name = to.into();
            }
        }
        if let Some(path) = self.dropped.take() {
            self.given.push((to.into(), Given::File(path)));
        }
        self.fed_back = Some([from.into(), to.into()]);
    }

    /// What is shown if nothing says where to look. Points and Julia sets lie around 0.
    pub fn home(&self, size: [u32; 2]) -> Scene {
        // A file that cannot be read is reported when it is built.
        let Ok(flags) = self.with_comments() else { return Scene::home(size) };
        let is_julia = |name: &str| name.to_lowercase().contains("julia");
        let is_julia = match &flags.entry {
            Some(entry) => is_julia(entry),
            None => Text::read(&flags).is_ok_and(|text| text.tokens.kernel_names().any(is_julia)),
        };
        let zoom = match flags.has_points() {
            true => Decimal::new(16, -1),
            false if is_julia => Decimal::new(18, -1),
            false => return Scene::home(size),
        };
        Scene::new(View::new(Default::default(), zoom, size))
    }
}

#[test]
fn a_file_from_the_comment_can_be_moved_to_the_output() {
    let folder = tempfile::tempdir().unwrap();
    let mut flags = KernelFlags { path: folder.path().join("blur.cl"), ..KernelFlags::default() };
    std::fs::write(&flags.path, "// cardioid: --arg photo=cat.png").unwrap();
    std::fs::write(folder.path().join("cat.png"), "").unwrap();
    flags.move_file("photo", "blurred");
    let given = flags.with_comments().unwrap().given;
    assert_eq!(given, [("blurred".into(), Given::File(folder.path().join("cat.png")))]);
}
