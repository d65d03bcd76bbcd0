//! Raw memory for values of a type that only its layout describes.

#![allow(unsafe_code)]

use alloc::alloc::{alloc, dealloc, handle_alloc_error};
use core::alloc::Layout;

const CACHE_LINE: usize = 64;
pub(crate) const HUGE_PAGE: usize = 2 << 20;
pub(super) const HAS_HUGE_PAGES: bool = cfg!(all(target_os = "linux", feature = "std", not(miri)));

/// Asks Linux for huge pages, which spare a large column most misses of the address cache. Many
/// systems give them on request only. It is a hint, so a refusal is no error.
fn advise_huge_pages(_start: *mut u8, _bytes: usize) {
    #[cfg(all(target_os = "linux", feature = "std", not(miri)))]
    // SAFETY: this advice changes neither the contents of any memory nor the rights to it.
    unsafe {
        libc::madvise(_start.cast(), _bytes, libc::MADV_HUGEPAGE);
    }
}

/// [`advise_huge_pages`] for those that lie within the room of a list.
#[cfg(feature = "serde")]
pub(crate) fn prefer_huge_pages(list: &mut alloc::vec::Vec<u8>) {
    let skipped = list.as_ptr().addr().wrapping_neg() % HUGE_PAGE;
    if let bytes @ HUGE_PAGE.. = list.capacity().saturating_sub(skipped) {
        advise_huge_pages(list.as_mut_ptr().wrapping_add(skipped), bytes / HUGE_PAGE * HUGE_PAGE);
    }
}

/// Uninitialized room for a number of values, aligned to a cache line at least. It never drops them.
pub(crate) struct Buffer {
    start: *mut u8,
    layout: Layout,
}

// SAFETY: a buffer owns its memory, and only ever holds components, which are `Send + Sync`.
unsafe impl Send for Buffer {}
// SAFETY: as above.
unsafe impl Sync for Buffer {}

impl Buffer {
    pub(crate) fn new(value: Layout, count: usize) -> Self {
        let boundary = |size| if HAS_HUGE_PAGES && size >= HUGE_PAGE { HUGE_PAGE } else { CACHE_LINE };
        let layout = (value.size().checked_mul(count))
            .and_then(|size| Layout::from_size_align(size, value.align().max(boundary(size))).ok())
            .expect("a column is too large for the address space");
        if layout.size() == 0 {
            return Self { start: core::ptr::without_provenance_mut(layout.align()), layout };
        }
        // SAFETY: the size is not zero.
        let start = unsafe { alloc(layout) };
        if start.is_null() {
            handle_alloc_error(layout);
        }
        if layout.size() >= HUGE_PAGE {
            advise_huge_pages(start, layout.size() / HUGE_PAGE * HUGE_PAGE);
        }
        Self { start, layout }
    }

    /// Never null.
    #[inline(always)]
    pub(crate) fn start(&self) -> *mut u8 {
        self.start
    }

    pub(crate) fn bytes(&self) -> usize {
        self.layout.size()
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if self.layout.size() != 0 {
            // SAFETY: `new` allocated this pointer with this layout.
            unsafe { dealloc(self.start, self.layout) }
        }
    }
}

/// Copies one value, with inline code for the usual small sizes.
///
/// # Safety
/// Both pointers are valid for `size` bytes and do not overlap.
#[inline(always)]
pub(crate) unsafe fn copy_value(from: *const u8, to: *mut u8, size: usize) {
    // SAFETY: in each arm, both pieces lie within `size` bytes.
    unsafe {
        let ends = |piece: usize| {
            core::ptr::copy_nonoverlapping(from, to, piece);
            core::ptr::copy_nonoverlapping(from.add(size - piece), to.add(size - piece), piece);
        };
        match size {
            4..8 => ends(4),
            8..=16 => ends(8),
            _ => core::ptr::copy_nonoverlapping(from, to, size),
        }
    }
}

/// Asks for the cache line at an address, which need not be valid.
#[inline(always)]
pub(crate) fn prefetch<T>(_address: *const T) {
    // SAFETY: every x86-64 has the instruction, which accesses no memory.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        core::arch::x86_64::_mm_prefetch::<{ core::arch::x86_64::_MM_HINT_T0 }>(_address.cast());
    }
}
