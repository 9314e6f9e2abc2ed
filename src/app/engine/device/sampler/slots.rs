//! Slots: the places on the device where a patch's undecided samples wait between passes.
//!
//! There are far fewer slots than patches, so a patch holds a ticket for its slot. A patch that is thrown
//! away need not return the ticket. A slot that has been unused for a while is simply given to another patch,
//! and the old ticket becomes invalid.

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
    /// The slot at which the last search for an unused one stopped.
    hand: usize,
    /// The tickets handed out so far.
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

    /// Takes a free slot, or else one that has been unused for a while. Returns `None` if all are in use.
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

    /// Lets any launch take the slot, whose samples have all reached the limit. Until one does, a higher
    /// limit can go on with them.
    pub fn park(&mut self, ticket: Ticket) {
        self.slots[ticket.index as usize].safe_until = 0;
    }

    pub fn release(&mut self, ticket: Ticket) {
        self.slots[ticket.index as usize] = Slot::default();
        self.free.push(ticket.index);
    }
}
