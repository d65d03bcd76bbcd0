//! Change detection: marks, observers, versions and the guards that set the marks.

mod field;
mod guard;
mod ledger;
mod shadow;
mod tracker;

pub use field::{Field, Stamped, Tracked, Versioned};
pub use guard::Mut;
pub(crate) use ledger::Ledger;
pub(crate) use shadow::Shadow;
pub(crate) use tracker::{Role, Tracker, Watch};
