//! Many entities and many ticks.

#![cfg(not(miri))]

mod heap;
mod population;
mod soak;
