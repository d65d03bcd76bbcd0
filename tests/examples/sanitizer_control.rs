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
    let (arrived, value) = (AtomicU32::new(0), AtomicU32::new(0));
    // Relaxed operations make the two sides meet, and order none of their other accesses.
    let meet = |count| {
        arrived.fetch_add(1, Relaxed);
        while arrived.load(Relaxed) < count {
            std::thread::yield_now();
        }
    };
    let write = || {
        meet(2);
        for count in 0..1000 {
            // SAFETY: none; this is the fault.
            unsafe { value.as_ptr().write(count) };
        }
        meet(4);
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
