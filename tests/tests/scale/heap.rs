//! An allocator that keeps accounts per thread, so that tests which run side by side do not mix.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

/// What the calling thread has asked of the allocator.
#[derive(Clone, Copy)]
pub struct Account {
    /// Bytes allocated and not yet freed.
    pub held: isize,
    pub allocations: usize,
    /// Requests for no bytes, which an allocator need not survive.
    pub empty_requests: usize,
}

thread_local! {
    static ACCOUNT: Cell<Account> = const { Cell::new(Account { held: 0, allocations: 0, empty_requests: 0 }) };
}

pub fn account() -> Account {
    ACCOUNT.get()
}

struct Counting;

#[global_allocator]
static HEAP: Counting = Counting;

// SAFETY: it forwards to `System`, and its accounts allocate nothing.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let Account { held, allocations, empty_requests } = ACCOUNT.get();
        ACCOUNT.set(Account {
            held: held + layout.size() as isize,
            allocations: allocations + 1,
            empty_requests: empty_requests + usize::from(layout.size() == 0),
        });
        // SAFETY: same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        ACCOUNT.set(Account { held: ACCOUNT.get().held - layout.size() as isize, ..ACCOUNT.get() });
        // SAFETY: same contract.
        unsafe { System.dealloc(start, layout) }
    }
}
