//! Going back and forward through earlier values, such as places or colourings.

/// The most values that are remembered.
const LENGTH: usize = 500;

pub struct History<T> {
    back: Vec<T>,
    forward: Vec<T>,
}

impl<T> Default for History<T> {
    fn default() -> Self {
        Self { back: Vec::new(), forward: Vec::new() }
    }
}

impl<T: Clone> History<T> {
    /// Notes a change, which ends any going forward. The change can be undone if `replaced` holds the old
    /// value.
    pub fn note_change(&mut self, replaced: Option<T>) {
        self.back.extend(replaced);
        self.back.drain(..self.back.len().saturating_sub(LENGTH));
        self.forward.clear();
    }

    pub fn last(&self) -> Option<&T> {
        self.back.last()
    }

    /// Whether there is anything to go back to, and anything to go forward to.
    pub fn can_go(&self) -> [bool; 2] {
        [!self.back.is_empty(), !self.forward.is_empty()]
    }

    /// Steps backwards or forwards from `now`, and returns the value there.
    pub fn retrace(&mut self, backwards: bool, now: &T) -> Option<T> {
        let (from, to) =
            if backwards { (&mut self.back, &mut self.forward) } else { (&mut self.forward, &mut self.back) };
        let value = from.pop()?;
        to.push(now.clone());
        Some(value)
    }
}
