//! Telling `cardioid check` what is found: a line of JSON at a time, so that a crash loses nothing.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Write;
use std::sync::{LazyLock, Mutex, PoisonError};

use serde_json::{Value, json};

/// A program that makes new objects all the time would otherwise repeat a mistake without end.
const MOST_OF_A_KIND: usize = 3;

static FILE: LazyLock<Option<File>> =
    LazyLock::new(|| File::options().append(true).open(std::env::var_os("CARDIOID_CHECK_REPORT")?).ok());

fn send(entry: &Value) {
    if let Some(mut file) = FILE.as_ref() {
        // One write, so that the lines of several processes do not mix. The program must go on if it fails.
        file.write_all(format!("{entry}\n").as_bytes()).ok();
    }
}

/// Notes a finding, and returns whether to report it: not if it was reported before, or enough of its
/// `kind` were.
fn is_new(kind: &'static str, text: &str) -> bool {
    static SAID: Mutex<BTreeSet<(&str, String)>> = Mutex::new(BTreeSet::new());
    let mut said = SAID.lock().unwrap_or_else(PoisonError::into_inner);
    if said.iter().filter(|(earlier, _)| *earlier == kind).count() >= MOST_OF_A_KIND {
        return false;
    }
    said.insert((kind, text.into()))
}

pub fn start() {
    send(&json!("started"));
}

pub fn acquire() {
    send(&json!("acquire"));
}

pub fn mistake(kind: &'static str, call: &str, message: &str, fix: &str) {
    if is_new(kind, &format!("{call} {message}")) {
        send(&json!({ "mistake": { "kind": kind, "call": call, "message": message, "fix": fix } }));
    }
}

/// Something that is worth knowing, and is no mistake in sharing.
pub fn remark(kind: &'static str, message: &str) {
    if is_new(kind, message) {
        send(&json!({ "remark": { "kind": kind, "message": message } }));
    }
}
