//! Markdown tables.

use super::{Goal, Row};
use crate::harness::Measurement;

const ABSENT: &str = "-";

/// What the values of a set of measurements count.
#[derive(Clone, Copy)]
pub enum Unit {
    /// Time per operation.
    Nanoseconds,
    /// Live heap.
    BytesPerEntity,
    /// Calls to the allocator.
    AllocationsPerTick,
}

impl Unit {
    fn heading(self) -> &'static str {
        match self {
            Self::Nanoseconds => "Least time",
            Self::BytesPerEntity => "Heap per entity",
            Self::AllocationsPerTick => "Allocations per tick",
        }
    }

    pub(super) fn format(self, value: f64) -> String {
        match self {
            Self::Nanoseconds if value >= 1e6 => format!("{} ms", three_digits(value / 1e6)),
            Self::Nanoseconds if value >= 1e3 => format!("{} µs", three_digits(value / 1e3)),
            Self::Nanoseconds => format!("{} ns", three_digits(value)),
            Self::BytesPerEntity => format!("{value:.1} B"),
            Self::AllocationsPerTick => value.to_string(),
        }
    }
}

pub(super) fn three_digits(value: f64) -> String {
    let decimals = usize::from(value < 100.0) + usize::from(value < 10.0);
    format!("{value:.decimals$}")
}

/// One line per case.
pub fn case_table(results: &[Measurement], unit: Unit) -> String {
    let mut table = format!("| Workload | Case | {} |\n|---|---|--:|\n", unit.heading());
    for case in results {
        table += &line(&[case.workload.to_owned(), case.name(), unit.format(case.value)]);
    }
    table
}

/// One line per row, or nothing if there are no rows.
pub fn ratio_table(rows: &[Row], unit: Unit) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let value = |case: Option<&Measurement>| case.map_or(ABSENT.to_owned(), |case| unit.format(case.value));
    let mut table = "| Workload | Against | Theirs | Ours | Ratio | Target | Result | Hand-written |\n".to_owned();
    table += "|---|---|--:|--:|--:|--:|---|--:|\n";
    for row in rows {
        let against = row.target.against();
        let winner = row.other.filter(|_| row.target.is_against_all_peers());
        table += &line(&[
            row.target.title(),
            winner.map(|case| format!("{against} ({})", case.name())).unwrap_or(against),
            value(row.other),
            value(Some(row.ours)),
            row.ratio().map_or(ABSENT.to_owned(), |ratio| format!("{}x", three_digits(ratio))),
            goal(row.target.goal, unit),
            row.is_met().map_or(ABSENT, |met| if met { "met" } else { "**missed**" }).to_owned(),
            value(row.limit),
        ]);
    }
    table
}

fn goal(goal: Goal, unit: Unit) -> String {
    match goal {
        Goal::Faster(factor) => format!("{factor}x"),
        Goal::Within(factor) => format!("{}x (within {factor}x)", three_digits(1.0 / factor)),
        Goal::AtMost(value) => format!("at most {}", unit.format(value)),
        Goal::Shown => ABSENT.to_owned(),
    }
}

fn line(cells: &[String]) -> String {
    format!("| {} |\n", cells.join(" | "))
}
