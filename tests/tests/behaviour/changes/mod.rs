//! What `Added`, `Changed` and `Removed` report.

mod observers;
mod own_writes;
mod structure;
mod write_paths;
