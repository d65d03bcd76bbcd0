//! What users write and the macros must accept: the near misses of the cases in `ui/`, odd but
//! legal spellings, and the limits.

mod cfg;
mod hygiene;
mod instances;
mod limits;
mod near_misses;
mod shadowing;
mod syntax;
