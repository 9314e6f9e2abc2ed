//! Who holds the places on the device where undecided samples wait between passes.
//!
//! There are far fewer slots than patches. A patch never gives its slot back when it is thrown away: a
//! slot that has not been used for a while is simply taken, and its old ticket stops being valid.

/// A slot whose samples are unfinished is left alone for this many launches after its last pass.
const GRACE: u64 = 64;

/// A claim on a slot.
#[derive(Clone, Copy)]
pub struct Ticket {
    pub index: u32,
    number: u64,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    /// The number of the valid ticket, or zero if the slot is free.
    holder: u64,
    /// The first launch that may take it from its holder.
    safe_until: u64,
}

#[derive(Default)]
pub struct Slots {
    slots: Vec<Slot>,
    free: Vec<u32>,
    /// Where the search for a slot to take goes on from.
    hand: usize,
    tickets: u64,
    launches: u64,
}

impl Slots {
    /// Makes every ticket invalid, and leaves `count` free slots.
    pub fn reset(&mut self, count: usize) {
        self.slots = vec![Slot::default(); count];
        self.free = (0..count as u32).rev().collect();
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn begin_launch(&mut self) {
        self.launches += 1;
    }

    pub fn is_valid(&self, ticket: Ticket) -> bool {
        self.slots.get(ticket.index as usize).is_some_and(|slot| slot.holder == ticket.number)
    }

    /// A free slot or else one that is not in use, if there is any.
    pub fn take(&mut self) -> Option<Ticket> {
        let index = self.free.pop().or_else(|| self.find_unused())?;
        self.tickets += 1;
        self.slots[index as usize].holder = self.tickets;
        Some(Ticket { index, number: self.tickets })
    }

    fn find_unused(&mut self) -> Option<u32> {
        for _ in 0..self.slots.len() {
            self.hand = (self.hand + 1) % self.slots.len();
            if self.slots[self.hand].safe_until <= self.launches {
                return Some(self.hand as u32);
            }
        }
        None
    }

    /// Keeps the slot for this launch and some more.
    pub fn renew(&mut self, ticket: Ticket) {
        self.slots[ticket.index as usize].safe_until = self.launches + GRACE;
    }

    /// Its samples have all reached the limit. They stay, for a higher one, until the slot is needed.
    pub fn park(&mut self, ticket: Ticket) {
        self.slots[ticket.index as usize].safe_until = 0;
    }

    pub fn release(&mut self, ticket: Ticket) {
        self.slots[ticket.index as usize] = Slot::default();
        self.free.push(ticket.index);
    }
}
