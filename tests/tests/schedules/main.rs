//! States, conditions, and what libraries add to a world's schedules.

mod libraries;
