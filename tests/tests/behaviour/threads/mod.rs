//! Threads: they are used, they are the right ones, and they change no result.
//!
//! Work moves to the pool once it was seen to be slow, and a busy machine may start a thread late.
//! So these tests sleep to be slow, and repeat a run until they have seen an overlap.

mod determinism;
mod overlap;
mod pool;
mod shared_state;
mod split;

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

/// A resource that notes which threads visit it, and how many were inside at once.
#[derive(Default)]
struct Room {
    inside: AtomicUsize,
    most: AtomicUsize,
    visitors: Mutex<BTreeSet<String>>,
}

impl Room {
    fn stay(&self, micros: u64) {
        self.most.fetch_max(self.inside.fetch_add(1, SeqCst) + 1, SeqCst);
        self.visitors.lock().unwrap().insert(thread_name());
        std::thread::sleep(Duration::from_micros(micros));
        self.inside.fetch_sub(1, SeqCst);
    }

    /// Whether two visits overlapped since the last call.
    fn was_shared(&self) -> bool {
        self.most.swap(0, SeqCst) > 1
    }

    fn visitors(&self) -> Vec<String> {
        self.visitors.lock().unwrap().iter().cloned().collect()
    }
}

fn thread_name() -> String {
    std::thread::current().name().unwrap_or("unnamed").into()
}

/// Repeats an attempt until it succeeds.
#[track_caller]
fn eventually(mut attempt: impl FnMut() -> bool) {
    assert!((0..1000).any(|_| attempt()), "it did not happen in 1,000 attempts");
}
