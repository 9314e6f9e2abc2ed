//! What the layer has found, for people and as JSON.

use std::process::ExitStatus;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

const UNSEEN: &str = "It sees only OpenCL's calls. So it cannot see a missing glFinish before an acquire, a draw that comes \
    before the release or the wait, an object that is redefined at the same size, or a mistake inside a kernel.";

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Mistake {
    kind: String,
    call: String,
    message: String,
    fix: String,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Remark {
    kind: String,
    message: String,
}

/// One line from the layer.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Entry {
    Started,
    Acquire,
    Mistake(Mistake),
    Remark(Remark),
}

#[derive(Default, Serialize)]
pub struct Report {
    imitated: bool,
    acquires: u64,
    pub mistakes: Vec<Mistake>,
    remarks: Vec<Remark>,
    verdict: String,
    #[serde(skip)]
    has_started: bool,
}

/// `text` after `label`, in lines that fit a terminal.
fn paragraph(label: &str, text: &str) -> String {
    const WIDTH: usize = 100;
    let mut lines = vec![label.to_owned()];
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < WIDTH => *line += &format!(" {word}"),
            _ => lines.push(format!("{} {word}", " ".repeat(label.len()))),
        }
    }
    lines.join("\n")
}

impl Report {
    pub fn new(imitated: bool) -> Self {
        Self { imitated, ..Self::default() }
    }

    /// Takes in a `line` from the layer. Returns what to tell the user now, if anything.
    pub fn add(&mut self, line: &str) -> Result<Option<String>> {
        match serde_json::from_str(line).context("the layer is of another version than this program")? {
            Entry::Started => self.has_started = true,
            Entry::Acquire => self.acquires += 1,
            Entry::Mistake(mistake) if !self.mistakes.contains(&mistake) => {
                let heading = format!("check: Mistake {}, in {}", self.mistakes.len() + 1, mistake.call);
                let text =
                    [heading, paragraph("      ", &mistake.message), paragraph("  Fix:", &mistake.fix)]
                        .join("\n");
                self.mistakes.push(mistake);
                return Ok(Some(text));
            }
            Entry::Remark(remark) if !self.remarks.contains(&remark) => {
                let text = paragraph("check:", &remark.message);
                self.remarks.push(remark);
                return Ok(Some(text));
            }
            Entry::Mistake(_) | Entry::Remark(_) => {}
        }
        Ok(None)
    }

    /// Gives the verdict on a program that has ended with `status`.
    pub fn conclude(&mut self, status: ExitStatus) {
        let plural = |count: u64, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let is_partial =
            self.remarks.iter().any(|remark| ["cannot-imitate", "refused"].contains(&remark.kind.as_str()));
        self.verdict = if !self.mistakes.is_empty() {
            format!("Found {}.", plural(self.mistakes.len() as u64, "mistake"))
        } else if !self.has_started {
            "Nothing was checked. Either the program made no OpenCL call, or its OpenCL library loads no layers: \
             that takes ocl-icd 2.3, or a Khronos loader from 2021 or later."
                .into()
        } else if self.acquires == 0 {
            "Nothing was checked, because the program never acquired a shared object.".into()
        } else if is_partial {
            "The check is not complete, because a call in sharing could not be made.".into()
        } else {
            format!("No mistake was seen in {}.", plural(self.acquires, "acquire"))
        };
        if status.code().is_none() && self.has_started {
            self.verdict += &format!(
                " The program was ended by a {status}, so its last release and its leaks were not checked."
            );
        }
    }

    /// The verdict, and what it does not cover.
    pub fn summary(&self) -> String {
        let limits =
            if self.acquires > 0 { format!("\n{}", paragraph("      ", UNSEEN)) } else { String::new() };
        paragraph("check:", &self.verdict) + &limits
    }
}
