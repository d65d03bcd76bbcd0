//! Counts what a test or a benchmark allocates. A binary opts in with
//! `#[global_allocator] static HEAP: Counting = Counting;`.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::{AtomicIsize, AtomicUsize, Ordering::Relaxed};

/// What was asked of the allocator. Growing counts as an allocation and a release.
#[derive(Clone, Copy)]
pub struct Account {
    /// Bytes allocated and not yet freed.
    pub held: isize,
    /// Bytes allocated, freed or not.
    pub requested: usize,
    /// How many allocations that took.
    pub allocations: usize,
    /// Requests for no bytes, which an allocator need not survive.
    pub empty_requests: usize,
}

const EMPTY: Account = Account { held: 0, requested: 0, allocations: 0, empty_requests: 0 };

thread_local!(static OF_THREAD: Cell<Account> = const { Cell::new(EMPTY) });

/// The account of the calling thread, so that tests which run side by side do not mix.
#[must_use]
pub fn account() -> Account {
    OF_THREAD.get()
}

/// How many bytes `work` asks for on the calling thread, freed or not.
pub fn allocated(work: impl FnOnce()) -> usize {
    let before = account().requested;
    work();
    account().requested.wrapping_sub(before)
}

static HELD: AtomicIsize = AtomicIsize::new(0);
static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

/// [`Account::held`] of all threads.
#[must_use]
pub fn held_by_all() -> isize {
    HELD.load(Relaxed)
}

/// [`Account::allocations`] of all threads.
#[must_use]
pub fn allocations_by_all() -> usize {
    ALLOCATIONS.load(Relaxed)
}

/// The system's allocator, with accounts.
pub struct Counting;

// SAFETY: every call goes on to `System` unchanged, and the accounts allocate nothing.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let (old, size) = (account(), layout.size());
        OF_THREAD.set(Account {
            held: old.held + size as isize,
            requested: old.requested.wrapping_add(size),
            allocations: old.allocations + 1,
            empty_requests: old.empty_requests + usize::from(size == 0),
        });
        HELD.fetch_add(size as isize, Relaxed);
        ALLOCATIONS.fetch_add(1, Relaxed);
        // SAFETY: `System` asks of a layout what this method does.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        OF_THREAD.set(Account { held: account().held - layout.size() as isize, ..account() });
        HELD.fetch_sub(layout.size() as isize, Relaxed);
        // SAFETY: the memory came from `alloc` above, and so from `System`, with this layout.
        unsafe { System.dealloc(start, layout) }
    }
}
