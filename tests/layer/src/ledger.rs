//! What the product holds, and the verdict on it.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::sharing::Shared;

pub struct Ledger {
    /// Each live object's kind and bytes, by address.
    pub live: BTreeMap<usize, (&'static str, usize)>,
    /// An entry for each reference beyond an object's first.
    pub retained: Vec<usize>,
    pub shared: BTreeMap<usize, Shared>,
    /// The shared objects among kernels' arguments, by kernel and index.
    pub arguments: BTreeMap<(usize, u32), usize>,
    pub gl_contexts: Vec<usize>,
    /// Where each mapped buffer is on the host.
    pub mapped: BTreeMap<usize, usize>,
    pub acquires: u64,
    pub launches: u64,
    pub peak_objects: usize,
    pub peak_bytes: usize,
}

static LEDGER: Mutex<Ledger> = Mutex::new(Ledger {
    live: BTreeMap::new(),
    retained: Vec::new(),
    shared: BTreeMap::new(),
    arguments: BTreeMap::new(),
    gl_contexts: Vec::new(),
    mapped: BTreeMap::new(),
    acquires: 0,
    launches: 0,
    peak_objects: 0,
    peak_bytes: 0,
});

pub fn ledger() -> MutexGuard<'static, Ledger> {
    LEDGER.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Notes a new object, if there is one, and passes it on.
pub fn created(kind: &'static str, bytes: usize, object: crate::Handle) -> crate::Handle {
    if !object.is_null() {
        let mut ledger = ledger();
        ledger.live.insert(object as usize, (kind, bytes));
        ledger.peak_objects = ledger.peak_objects.max(ledger.live.len());
        ledger.peak_bytes = ledger.peak_bytes.max(ledger.live.values().map(|(_, bytes)| bytes).sum());
    }
    object
}

pub fn fail(message: &str) -> ! {
    eprintln!("layer: protocol error: {message}");
    // SAFETY: `_exit` has no preconditions.
    unsafe { libc::_exit(97) }
}

pub extern "C" fn report() {
    let Ledger { live, acquires, launches, peak_objects, peak_bytes, .. } = &*ledger();
    eprintln!(
        "layer: acquires={acquires} launches={launches} leaks={} peak_objects={peak_objects} peak_bytes={peak_bytes}",
        live.len()
    );
    if !live.is_empty() {
        fail(&format!("never released: {:?}", live.values().collect::<Vec<_>>()));
    }
}
