//! What knows nothing of entities: bitsets, cells, raw memory, threads and compile-time messages.

pub(crate) mod bits;
pub(crate) mod blocks;
pub(crate) mod buffer;
pub(crate) mod caller;
pub(crate) mod cell;
pub(crate) mod epochs;
mod journal;
pub(crate) mod lock;
pub(crate) mod message;
mod only_if;
#[cfg(feature = "inspect")]
pub(crate) mod probe;
mod shelves;
#[cfg(feature = "parallel")]
pub(crate) mod threads;
pub(crate) mod tuner;
pub(crate) mod tuples;
pub(crate) mod width;

pub(crate) use only_if::only_if;
