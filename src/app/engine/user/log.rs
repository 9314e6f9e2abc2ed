//! Reading what `kernels/debug.h` wrote.

use bytemuck::{Pod, Zeroable};

const CAPACITY: usize = 64;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Message {
    pub kind: u32,
    pub line: u32,
    pub item: [u32; 2],
    pub value: [u32; 3],
    pub file: [u8; 52],
    pub text: [u8; 80],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Log {
    pub only: [i32; 2],
    pub counts: [u32; 2],
    pub messages: [[Message; CAPACITY]; 2],
}

/// One frame's messages.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// Failed assertions and raised errors.
    pub failures: Vec<String>,
    /// Logged values.
    pub values: Vec<String>,
    /// Messages that did not fit.
    pub dropped: u64,
}

impl Report {
    /// Every message, failures first, then how many were dropped.
    pub fn lines(&self) -> Vec<String> {
        let dropped = (self.dropped > 0).then(|| format!("{} more messages were dropped", self.dropped));
        self.failures.iter().chain(&self.values).cloned().chain(dropped).collect()
    }
}

impl Log {
    pub(super) fn report(&self) -> Report {
        let [values, failures] = [0, 1].map(|half| {
            let mut kept = self.messages[half][..CAPACITY.min(self.counts[half] as usize)].to_vec();
            kept.sort_by_key(|message| [message.item[1], message.item[0]]);
            kept.iter().map(Message::describe).collect()
        });
        Report {
            failures,
            values,
            dropped: self.counts.iter().map(|&count| u64::from(count.saturating_sub(CAPACITY as u32))).sum(),
        }
    }
}

impl Message {
    fn describe(&self) -> String {
        let string = |bytes: &[u8]| String::from_utf8_lossy(bytes).replace(char::is_control, "");
        let (text, [x, y, z]) = (string(&self.text), self.value.map(f32::from_bits));
        let what = match self.kind {
            0 => format!("{text} = {}", self.value[0] as i32),
            1 => format!("{text} = {x:?}"),
            2 => format!("{text} = ({x:?}, {y:?}, {z:?})"),
            3 => format!("assertion failed: {text}"),
            _ => format!("error: {text}"),
        };
        format!("{}:{} ({}, {}): {what}", string(&self.file), self.line, self.item[0], self.item[1])
    }
}
