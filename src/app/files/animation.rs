//! The file by which a folder of frames knows which animation it holds.

use std::path::Path;

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use super::{Location, Output};
use crate::engine::user::{Given, KernelFlags, Text};
use crate::fractal::Scene;
use crate::text::{self, cannot};

const NAME: &str = "animation.json";

/// All that decides what a frame shows. The number of frames that are held at the end does not.
#[derive(Serialize, Deserialize)]
pub struct Animation {
    /// The first and the last location.
    from: String,
    to: String,
    /// The number of frames that move, if any do, and whether the motion is eased.
    moving_frames: Option<u32>,
    ease: bool,
    kernel: Option<Kernel>,
    /// Whether the frames are filtered from key pictures, and not rendered one by one.
    #[serde(default)]
    filtered: bool,
}

/// A user's kernel. Files are known by their checksums, so they may be moved.
#[derive(Serialize, Deserialize, PartialEq)]
struct Kernel {
    source: u32,
    entry: Option<String>,
    arguments: Vec<String>,
    work_group: Option<[u32; 2]>,
    steps: u32,
    fps: u32,
}

impl Kernel {
    fn new(flags: &KernelFlags, fps: u32) -> Result<Self> {
        let mut arguments = Vec::new();
        for (name, given) in &flags.given {
            arguments.push(match given {
                Given::File(path) => format!("{name}=file {}", checksum(&[path])?),
                _ => format!("{name}={given}"),
            });
        }
        arguments.extend(flags.defines.iter().map(|(name, value)| format!("-D {name}={value}")));
        arguments.extend(flags.items.map(|items| format!("--items {items}")));
        let (entry, steps) = (flags.entry.clone(), flags.steps.unwrap_or(1));
        let source = checksum(&Text::read(flags)?.files)?;
        Ok(Self { source, entry, arguments, work_group: flags.group, steps, fps })
    }
}

fn checksum(files: &[impl AsRef<Path>]) -> Result<u32> {
    let mut sum = flate2::Crc::new();
    for path in files.iter().map(AsRef::as_ref) {
        sum.update(&std::fs::read(path).map_err(cannot("read", path))?);
    }
    Ok(sum.sum())
}

impl Animation {
    pub fn new(ends: [Scene; 2], moving_frames: Option<u32>, ease: bool, filtered: bool) -> Self {
        let [from, to] = ends.each_ref().map(Location::text);
        Self { from, to, moving_frames, ease: ease && moving_frames.is_some(), kernel: None, filtered }
    }

    pub fn with_kernel(self, flags: Option<&KernelFlags>, fps: u32) -> Result<Self> {
        Ok(Self { kernel: flags.map(|flags| Kernel::new(flags, fps)).transpose()?, ..self })
    }

    pub(super) fn has_kernel(&self) -> bool {
        self.kernel.is_some()
    }

    /// Whether `folder` says which animation it holds.
    pub(super) fn is_named_in(folder: &Path) -> bool {
        folder.join(NAME).exists()
    }

    fn open(folder: &Path) -> Result<Self> {
        let path = folder.join(NAME);
        serde_json::from_str(&text::read(&path)?)
            .with_context(|| format!("{} is damaged, or is not Cardioid's", path.display()))
    }

    /// Whether the animation that `folder` names has filtered frames.
    pub(super) fn is_filtered_in(folder: &Path) -> Result<bool> {
        Ok(Self::open(folder)?.filtered)
    }

    /// Writes this animation's file into `folder`, or fails if the folder holds another animation. If two runs
    /// start at once, one writes the file and the other is checked against it.
    pub(super) fn claim(&self, folder: &Path) -> Result<()> {
        let path = folder.join(NAME);
        if !path.exists() {
            let mut output = Output::create_new(&path)?;
            serde_json::to_writer_pretty(&mut output, self)?;
            if let Err(error) = output.finish_as_new([path.clone()].into_iter())
                && !path.exists()
            {
                return Err(error);
            }
        }
        let held = Self::open(folder)?;
        if let Some(difference) = self.difference_from(&held)? {
            bail!(
                "{} holds another animation, with {difference}: choose another folder, or remove its frames and {NAME}",
                folder.display()
            );
        }
        Ok(())
    }

    fn difference_from(&self, held: &Self) -> Result<Option<&'static str>> {
        // Locations are compared by what they mean, since their format has versions.
        let differ =
            |a: &str, b: &str| -> Result<bool> { Ok(Location::parse(a)?.scene != Location::parse(b)?.scene) };
        let differences = [
            (differ(&self.from, &held.from)? || differ(&self.to, &held.to)?, "another view or colouring"),
            ((self.moving_frames, self.ease) != (held.moving_frames, held.ease), "other --frames or --ease"),
            (
                self.kernel != held.kernel,
                "another kernel, --entry, --arg, -D, --items, --work-group, --steps or --fps",
            ),
            (self.filtered != held.filtered, "other --samples"),
        ];
        Ok(differences.into_iter().find(|(differs, _)| *differs).map(|(_, what)| what))
    }
}
