//! Commits a fault on purpose. `.ci/sanitizer` trusts a sanitizer only once it has reported this program.

use std::hint::black_box;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

fn use_after_free() {
    let value = Box::new(7_u32);
    let pointer = black_box(&raw const *value);
    drop(value);
    // SAFETY: none; this is the fault.
    black_box(unsafe { pointer.read_volatile() });
}

/// Races on rayon's threads, so that a suppression which hid the library's races would hide this one too.
fn race() {
    let [arrived, written, value] = [0; 3].map(AtomicU32::new);
    let wait = |counter: &AtomicU32, count| {
        while counter.load(Relaxed) < count {
            std::thread::yield_now();
        }
    };
    // The two sides take turns, since the sanitizer can miss writes at the very same moment. Relaxed operations order
    // none of their other accesses, so it is still a race.
    let write = || {
        let turn = arrived.fetch_add(1, Relaxed);
        wait(&arrived, 2);
        wait(&written, turn);
        // SAFETY: none; this is the fault.
        unsafe { value.as_ptr().write(turn) };
        written.fetch_add(1, Relaxed);
        wait(&written, 2);
    };
    rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap().join(write, write);
}

fn main() {
    match std::env::args().nth(1).as_deref() {
        Some("use-after-free") => use_after_free(),
        Some("race") => race(),
        _ => panic!("name a fault: `use-after-free` or `race`"),
    }
}
