//! Layered bitsets over entity indices.

mod marks;
mod octets;
mod set;
mod walk;

pub use marks::Marks;
pub(crate) use octets::{full_octets, leading_octets};
pub use set::Bits;
pub(crate) use set::room_for;
pub use walk::Level;
pub(crate) use walk::{OneBit, Walk, bit, first_run, lowest, ones, pop_lowest, run_mask};
