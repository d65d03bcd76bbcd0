//! A value that knows whether it is alive, and can be told to panic. Its books are per thread.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::thread::LocalKey;

thread_local! {
    static LIVE: RefCell<BTreeSet<u64>> = const { RefCell::new(BTreeSet::new()) };
    static SERIAL: Cell<u64> = const { Cell::new(0) };
    static DOUBLE_DROPS: Cell<usize> = const { Cell::new(0) };
    /// Which drop from now panics, counting from 1; 0 for none.
    pub static DROP_FUSE: Cell<usize> = const { Cell::new(0) };
    /// The same for clones.
    pub static CLONE_FUSE: Cell<usize> = const { Cell::new(0) };
}

#[derive(Debug)]
pub struct Probe(u64);

impl Probe {
    pub fn is_alive(&self) -> bool {
        LIVE.with_borrow(|live| live.contains(&self.0))
    }
}

impl Default for Probe {
    fn default() -> Self {
        let serial = SERIAL.replace(SERIAL.get() + 1);
        LIVE.with_borrow_mut(|live| live.insert(serial));
        Self(serial)
    }
}

impl Clone for Probe {
    fn clone(&self) -> Self {
        assert!(self.is_alive(), "a dropped value was cloned");
        burn(&CLONE_FUSE);
        Self::default()
    }
}

impl Drop for Probe {
    fn drop(&mut self) {
        let was_alive = LIVE.with_borrow_mut(|live| live.remove(&self.0));
        DOUBLE_DROPS.set(DOUBLE_DROPS.get() + usize::from(!was_alive));
        burn(&DROP_FUSE);
    }
}

/// How many probes exist. It also checks that none was dropped twice.
#[track_caller]
pub fn live() -> usize {
    assert_eq!(DOUBLE_DROPS.get(), 0, "a value was dropped twice");
    LIVE.with_borrow(BTreeSet::len)
}

pub type Fuse = LocalKey<Cell<usize>>;

struct Burnt;

/// Counts a fuse down, and panics quietly at its end.
pub fn burn(fuse: &'static Fuse) {
    if fuse.replace(fuse.get().saturating_sub(1)) == 1 {
        resume_unwind(Box::new(Burnt));
    }
}

/// Runs `action` with a fuse of length `nth`, and tells whether it burnt down.
pub fn fails_at(fuse: &'static Fuse, nth: usize, action: impl FnOnce()) -> bool {
    fuse.set(nth);
    let outcome = catch_unwind(AssertUnwindSafe(action));
    fuse.set(0);
    match outcome {
        Err(other) if !other.is::<Burnt>() => resume_unwind(other),
        outcome => outcome.is_err(),
    }
}
