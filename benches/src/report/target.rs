//! The language that targets are written in, and their evaluation.

use crate::harness::{Measurement, NO_TAGS, THREADS, Tags};
use crate::targets::DEFAULT;
use crate::{OURS, PLAIN};

/// A choice among a workload's cases. It stands for the best of those that it admits.
#[derive(Clone, Copy)]
pub struct Pick {
    label: &'static str,
    /// `None` admits every peer.
    library: Option<&'static str>,
    with: Tags,
    without: Tags,
}

impl Pick {
    /// The cases of one library.
    pub const fn library(label: &'static str, library: &'static str) -> Self {
        Self { label, library: Some(library), with: NO_TAGS, without: NO_TAGS }
    }

    /// The cases of every library but ours and the hand-written limit.
    pub const fn peers(label: &'static str) -> Self {
        Self { label, library: None, with: NO_TAGS, without: NO_TAGS }
    }

    /// Admits only cases that have all of `tags`.
    pub const fn with(self, tags: Tags) -> Self {
        Self { with: self.with.union(tags), ..self }
    }

    /// Admits only cases that have none of `tags`.
    pub const fn without(self, tags: Tags) -> Self {
        Self { without: self.without.union(tags), ..self }
    }

    pub(super) fn label(&self) -> &'static str {
        self.label
    }

    pub(super) fn best<'a>(&self, workload: &str, results: &'a [Measurement]) -> Option<&'a Measurement> {
        let cases = results.iter().filter(|case| case.workload == workload && self.admits(case));
        cases.min_by(|a, b| a.value.total_cmp(&b.value))
    }

    fn admits(&self, case: &Measurement) -> bool {
        let library = match self.library {
            Some(name) => case.library == name,
            None => case.library != OURS && case.library != PLAIN,
        };
        library && case.tags.contains(self.with) && !case.tags.intersects(self.without)
    }
}

/// What a row must reach.
#[derive(Clone, Copy)]
pub enum Goal {
    /// At least this many times as fast as the other side.
    Faster(f64),
    /// At most this many times the other side's time.
    Within(f64),
    /// At most this value, whatever the other side's.
    AtMost(f64),
    /// Nothing: the row is for information.
    Shown,
}

impl Goal {
    /// The least [`Row::ratio`] that meets the goal, if it is one of ratio.
    pub(super) fn ratio(self) -> Option<f64> {
        match self {
            Self::Faster(factor) => Some(factor),
            Self::Within(factor) => Some(1.0 / factor),
            Self::AtMost(_) | Self::Shown => None,
        }
    }
}

/// One comparison.
#[derive(Clone, Copy)]
pub struct Target {
    /// The workload of our side.
    pub workload: &'static str,
    ours: Pick,
    other_workload: &'static str,
    other: Pick,
    pub(super) goal: Goal,
}

/// Compares our default form with `other`, on the same workload.
pub const fn row(workload: &'static str, other: Pick, goal: Goal) -> Target {
    Target { workload, ours: DEFAULT, other_workload: workload, other, goal }
}

impl Target {
    /// Takes our side from another form.
    pub const fn ours(self, ours: Pick) -> Self {
        Self { ours, ..self }
    }

    /// Takes the other side from another workload.
    pub const fn versus(self, other_workload: &'static str) -> Self {
        Self { other_workload, ..self }
    }

    pub(super) fn is_against_all_peers(&self) -> bool {
        self.other.library.is_none()
    }

    pub(super) fn title(&self) -> String {
        match self.ours.label {
            label if label == DEFAULT.label => self.workload.to_owned(),
            label => format!("{}, {label}", self.workload),
        }
    }

    pub(super) fn against(&self) -> String {
        match self.other_workload {
            workload if workload == self.workload => self.other.label.to_owned(),
            workload => format!("{workload}, {}", self.other.label),
        }
    }
}

/// A target with its measurements.
pub struct Row<'a> {
    pub(super) target: &'a Target,
    pub(super) ours: &'a Measurement,
    pub(super) other: Option<&'a Measurement>,
    pub(super) limit: Option<&'a Measurement>,
}

impl Row<'_> {
    /// The other side's value over ours, so that more is better in every row.
    pub fn ratio(&self) -> Option<f64> {
        self.other.map(|other| other.value / self.ours.value).filter(|ratio| ratio.is_finite())
    }

    /// Whether the goal is met; `None` if there is none, or the other side did not run.
    pub fn is_met(&self) -> Option<bool> {
        match self.target.goal {
            Goal::AtMost(value) => Some(self.ours.value <= value),
            goal => Some(self.ratio()? >= goal.ratio()?),
        }
    }
}

/// The rows of those targets whose own side was measured.
pub fn rows<'a>(targets: &'a [Target], results: &'a [Measurement]) -> Vec<Row<'a>> {
    let evaluate = |target: &'a Target| {
        let ours = target.ours.best(target.workload, results)?;
        let plain = Pick::library(PLAIN, PLAIN);
        let limit = if ours.tags.contains(THREADS) { plain } else { plain.without(THREADS) };
        let other = target.other.best(target.other_workload, results);
        Some(Row { target, ours, other, limit: limit.best(target.workload, results) })
    };
    targets.iter().filter_map(evaluate).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::harness::{GROUPED, TUNED, USUAL};

    fn results() -> Vec<Measurement> {
        let cases = [
            ("small", PLAIN, USUAL, 1.0),
            ("small", "hecs", USUAL, 40.0),
            ("small", "bevy", USUAL, 30.0),
            ("small", "bevy", TUNED, 15.0),
            ("small", OURS, USUAL, 10.0),
            ("small", OURS, USUAL | GROUPED, 5.0),
            ("large", OURS, USUAL, 12.5),
        ];
        cases.map(|(workload, library, tags, value)| Measurement { workload, library, variant: "", tags, value }).into()
    }

    fn verdicts(targets: &[Target]) -> Vec<(Option<f64>, Option<bool>)> {
        rows(targets, &results()).iter().map(|row| (row.ratio(), row.is_met())).collect()
    }

    #[test]
    fn the_best_admitted_peer_is_compared() {
        let any = Pick::peers("best");
        let targets = [row("small", any.with(USUAL), Goal::Faster(3.0)), row("small", any, Goal::Faster(3.0))];
        assert_eq!(verdicts(&targets), [(Some(3.0), Some(true)), (Some(1.5), Some(false))]);
    }

    #[test]
    fn ours_is_compared_with_ours() {
        let within = |factor| row("large", DEFAULT, Goal::Within(factor)).versus("small");
        assert_eq!(verdicts(&[within(1.3), within(1.2)]), [(Some(0.8), Some(true)), (Some(0.8), Some(false))]);
    }

    #[test]
    fn a_row_needs_our_side_only() {
        let targets = ["absent", "large"].map(|workload| row(workload, Pick::peers("best"), Goal::Faster(1.0)));
        assert_eq!(verdicts(&targets), [(None, None)]);
    }
}
