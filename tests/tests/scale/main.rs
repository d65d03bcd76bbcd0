//! Many entities and many ticks.

#![cfg(not(miri))]

mod population;
mod soak;

use counted_heap as heap;

#[global_allocator]
static HEAP: heap::Counting = heap::Counting;
