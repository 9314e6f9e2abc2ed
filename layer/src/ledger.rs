//! What the program has made, and which API owns each shared object. Objects go by their addresses.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use cardioid_imitation::{Handle, Object, Shape, Twin};

use crate::findings;

/// The layer cannot see OpenGL's calls. It takes a gap this long between a release and the next acquire
/// to mean that OpenGL has drawn in it.
const TIME_TO_DRAW: Duration = Duration::from_micros(200);
/// The `suspicion` at which a missing wait is called a mistake. A single gap may be only a pause of the
/// thread.
const GAPS_OF_PROOF: i64 = 3;

/// A release that the host has not waited for yet. A wait for any of its `queues` or `events` would count.
struct Unawaited {
    since: Instant,
    queues: BTreeSet<usize>,
    events: BTreeSet<usize>,
}

pub struct Shared {
    pub object: Object,
    /// The object's storage when it was shared, and its OpenGL context. `None` if the layer could not
    /// ask OpenGL.
    pub seen: Option<(Shape, isize)>,
    /// Set while sharing is imitated.
    pub twin: Option<Twin>,
    is_acquired: bool,
    was_released: bool,
    was_awaited: bool,
    unawaited: Option<Unawaited>,
    /// Goes up by one for each gap after a release that was long enough for a draw and had no wait in it.
    /// Every other gap takes it down by one.
    suspicion: i64,
}

impl Shared {
    pub fn new(object: Object, seen: Option<(Shape, isize)>, twin: Option<Twin>) -> Self {
        Self {
            object,
            seen,
            twin,
            is_acquired: false,
            was_released: false,
            was_awaited: false,
            unawaited: None,
            suspicion: 0,
        }
    }

    /// Notes an acquire. Returns whether the owner has changed.
    pub fn acquire(&mut self) -> bool {
        if self.is_acquired {
            findings::no_release(findings::ACQUIRE, self.object, "was acquired again");
            return false;
        }
        let unawaited = self.unawaited.take();
        if unawaited.is_some_and(|release| release.since.elapsed() > TIME_TO_DRAW) {
            self.suspicion += 1;
        } else if self.was_released {
            self.suspicion -= 1;
        }
        if self.suspicion >= GAPS_OF_PROOF {
            findings::no_wait(self.object);
        }
        self.is_acquired = true;
        true
    }

    /// Notes a release. Returns whether the owner has changed.
    pub fn release(&mut self) -> bool {
        if !self.is_acquired {
            findings::double_release(self.object);
        }
        self.was_released = true;
        std::mem::take(&mut self.is_acquired)
    }

    /// Notes that the host must wait for what `queue` holds now before OpenGL draws.
    pub fn expect_wait(&mut self, queue: Handle) {
        let queues = BTreeSet::from([queue as usize]);
        self.unawaited = Some(Unawaited { since: Instant::now(), queues, events: BTreeSet::new() });
    }

    /// Makes the checks that are due when `call` ends the object's life. `sign` is as for
    /// `findings::no_release`.
    fn end(&self, call: &str, sign: &str) {
        // A program that is interrupted may well end in the middle of a frame.
        if self.is_acquired && !self.was_released {
            findings::no_release(call, self.object, sign);
        }
        if self.unawaited.is_some() && !self.was_awaited {
            findings::no_wait(self.object);
        }
    }
}

#[derive(Default)]
pub struct Ledger {
    /// Each live object's kind, and how many references the program has to it.
    live: BTreeMap<usize, (&'static str, u32)>,
    /// The properties of each context that was made from an OpenGL context.
    pub gl_contexts: BTreeMap<usize, Vec<isize>>,
    pub shared: BTreeMap<usize, Shared>,
    /// The shared buffer that each sub-buffer is a part of.
    pub parents: BTreeMap<usize, usize>,
    /// For each kernel, the shared objects among its arguments, by index.
    pub arguments: BTreeMap<usize, BTreeMap<u32, usize>>,
    pub has_user_events: bool,
    /// The process that the ledger is about. A child from `fork` inherits the ledger, and must not
    /// report on it.
    process: u32,
}

pub fn ledger() -> MutexGuard<'static, Ledger> {
    static LEDGER: LazyLock<Mutex<Ledger>> =
        LazyLock::new(|| Mutex::new(Ledger { process: std::process::id(), ..Ledger::default() }));
    LEDGER.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Ledger {
    /// Notes a new object of `kind`, unless it is null.
    pub fn create(&mut self, kind: &'static str, object: Handle) {
        if !object.is_null() {
            self.live.insert(object as usize, (kind, 1));
        }
    }

    pub fn retain(&mut self, object: Handle) {
        if let Some((_, references)) = self.live.get_mut(&(object as usize)) {
            *references += 1;
        }
    }

    /// Notes one reference less, and forgets the object with its last.
    pub fn release(&mut self, object: Handle) {
        let address = object as usize;
        let Some((_, references)) = self.live.get_mut(&address) else { return };
        *references -= 1;
        if *references > 0 {
            return;
        }
        self.live.remove(&address);
        self.arguments.remove(&address);
        self.parents.remove(&address);
        if let Some(shared) = self.shared.remove(&address) {
            shared.end("clReleaseMemObject", "was freed");
            for arguments in self.arguments.values_mut() {
                arguments.retain(|_, memory| *memory != address);
            }
        }
    }

    /// The address of the shared object that `memory` is, or is a part of.
    pub fn shared_behind(&self, memory: usize) -> Option<usize> {
        let whole = self.parents.get(&memory).copied().unwrap_or(memory);
        self.shared.contains_key(&whole).then_some(whole)
    }

    /// Checks that OpenCL owns each shared object among `used`, which are memory objects or kernels.
    pub fn check_use(&self, call: &str, used: &[Handle]) {
        for address in used.iter().map(|&object| object as usize) {
            let arguments = self.arguments.get(&address).into_iter().flat_map(BTreeMap::values).copied();
            for memory in arguments.chain(self.shared_behind(address)) {
                if let Some(shared) = self.shared.get(&memory).filter(|shared| !shared.is_acquired) {
                    findings::no_acquire(call, shared.object);
                }
            }
        }
    }

    /// Notes a command on `queue` that comes after the events `earlier`, and has `event`, which may be null.
    pub fn enqueue(&mut self, queue: Handle, earlier: &[Handle], event: Handle) {
        self.create("event", event);
        for release in self.shared.values_mut().filter_map(|shared| shared.unawaited.as_mut()) {
            let waits_for_it = earlier.iter().any(|&event| release.events.contains(&(event as usize)));
            if waits_for_it || release.queues.contains(&(queue as usize)) {
                release.queues.insert(queue as usize);
                release.events.insert(event as usize);
            } else {
                // The driver may have reused the address of an older event, which did count.
                release.events.remove(&(event as usize));
            }
        }
    }

    /// Notes that the host has waited for `object`, which is a queue or an event.
    pub fn wait_for(&mut self, object: Handle) {
        let covers = |release: &Unawaited| {
            release.queues.contains(&(object as usize)) || release.events.contains(&(object as usize))
        };
        for shared in self.shared.values_mut() {
            if shared.unawaited.as_ref().is_some_and(covers) {
                shared.unawaited = None;
                shared.was_awaited = true;
            }
        }
    }
}

/// Makes the checks that are due when the program ends.
pub extern "C" fn close() {
    let ledger = ledger();
    if ledger.process != std::process::id() {
        return;
    }
    for shared in ledger.shared.values() {
        shared.end("exit", "came to the end of the program");
    }
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for (kind, _) in ledger.live.values() {
        *counts.entry(kind).or_default() += 1;
    }
    let count = |(kind, count): (&str, usize)| format!("{count} {kind}{}", if count == 1 { "" } else { "s" });
    if !counts.is_empty() {
        findings::leaks(&counts.into_iter().map(count).collect::<Vec<String>>().join(", "));
    }
}
