//! Turns measurements into rows of ratios, tables and charts.

mod chart;
mod table;
mod target;

pub use chart::{ratio_chart, share_chart};
pub use table::{Unit, case_table, ratio_table};
pub use target::{Goal, Pick, Row, Target, row, rows};
