//! The allocator: counting it, and keeping it out of the timings.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

static LIVE_BYTES: AtomicUsize = AtomicUsize::new(0);
static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

/// The system allocator, counting calls and requested bytes (spare capacity included).
pub struct CountingAllocator;

// SAFETY: both methods forward their arguments unchanged to `System`.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LIVE_BYTES.fetch_add(layout.size(), Relaxed);
        ALLOCATIONS.fetch_add(1, Relaxed);
        // SAFETY: the caller upholds the contract of `alloc`.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, ptr: *mut u8, layout: Layout) {
        LIVE_BYTES.fetch_sub(layout.size(), Relaxed);
        // SAFETY: `ptr` came from `alloc` above, hence from `System`, with this layout.
        unsafe { System.dealloc(ptr, layout) }
    }
}

pub(super) fn live_bytes() -> usize {
    LIVE_BYTES.load(Relaxed)
}

pub(super) fn allocations() -> usize {
    ALLOCATIONS.load(Relaxed)
}

/// Stops glibc handing freed memory back to the kernel. Otherwise the spawn workloads mostly time
/// page faults, in a number that depends on what ran before.
pub fn keep_heap_warm() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        use std::ffi::c_int;
        const M_TRIM_THRESHOLD: c_int = -1;
        const M_MMAP_THRESHOLD: c_int = -3;
        unsafe extern "C" {
            safe fn mallopt(param: c_int, value: c_int) -> c_int;
        }
        assert_eq!(mallopt(M_TRIM_THRESHOLD, c_int::MAX), 1);
        assert_eq!(mallopt(M_MMAP_THRESHOLD, 32 << 20), 1);
    }
}
