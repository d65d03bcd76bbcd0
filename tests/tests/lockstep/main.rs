//! Versions, tracked fields, rollback, checksums, saves and deltas.

mod attributes;
mod by_hand;
mod checksum;
mod collections;
mod deltas;
mod edits;
mod evolution;
mod fields;
mod formats;
mod fuzz;
mod limits;
mod namesakes;
mod optional_sections;
mod refusals;
mod rollback;
mod saves;
mod shrinking;
mod sim;
mod versions;
mod views;

use counted_heap as heap;

#[global_allocator]
static HEAP: heap::Counting = heap::Counting;
