//! Loops over packed columns that hold the matching entities only.

use super::{Columns, Data, Position, advance_by_four, advance_wide, mover, movers, sum};
use crate::harness::{Suite, TUNED};
use crate::workload::iteration::*;

struct Packed {
    movers: Columns,
    still: Vec<Position>,
    /// A bit per entity where writes are tracked, and empty elsewhere.
    changed: Vec<u64>,
}

impl Packed {
    fn new(population: Population) -> Self {
        let untracked = |movers, still| Self { movers, still, changed: Vec::new() };
        match population {
            Population::Tracked(n) => Self { movers: movers(n), still: Vec::new(), changed: vec![0; n.div_ceil(64)] },
            Population::Matching(percent) => untracked(
                (0..ENTITIES).filter(|&i| matches(i, percent)).map(mover).collect(),
                (0..ENTITIES).filter(|&i| !matches(i, percent)).map(|i| mover(i).0).collect(),
            ),
            Population::Churned | Population::Wide => untracked(movers(ENTITIES), Vec::new()),
        }
    }

    fn checksum(&mut self) -> u64 {
        sum(&self.movers.0) + sum(&self.still)
    }
}

fn loops<S: Step>(suite: &mut Suite, Movers { name, population }: Movers) {
    suite.case(name, "by four", TUNED).steady(
        || Packed::new(population),
        |Packed { movers: (p, v), changed, .. }| {
            advance_by_four(p, v, S::DT);
            changed.fill(!0);
        },
        Packed::checksum,
    );
    suite.case(name, "wide vectors", TUNED).steady(
        || Packed::new(population),
        |Packed { movers: (p, v), changed, .. }| {
            advance_wide(p, v, S::DT);
            changed.fill(!0);
        },
        Packed::checksum,
    );
}

pub fn cases(suite: &mut Suite) {
    MOVERS.into_iter().for_each(|movers| loops::<Frame>(suite, movers));
    loops::<Whole>(suite, WIDE);
    suite.case(FRAGMENTED, "one column", TUNED).steady(
        || vec![Data(1.0); 26 * PER_KIND],
        |data| data.iter_mut().for_each(|d| d.0 *= 2.0),
        |data| data.iter().map(Data::bits).sum(),
    );
}
