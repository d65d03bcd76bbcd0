//! A list of changes that the writer keeps by hand, and copies to a second pair of arrays.

use crate::harness::{Suite, TUNED};
use crate::workload::replication::*;

#[derive(Clone)]
struct Fleet {
    loads: Vec<u64>,
    tows: Vec<Option<u64>>,
}

struct Link {
    source: Fleet,
    replica: Fleet,
    round: u64,
}

impl Link {
    fn new(population: usize) -> Self {
        let all = 0..population as u64;
        let source = Fleet { loads: all.clone().collect(), tows: all.map(|i| (i % 2 == 1).then_some(i)).collect() };
        Self { replica: source.clone(), source, round: 0 }
    }

    /// Changes the source, and lists where.
    fn change(&mut self) -> Vec<usize> {
        self.round += 1;
        let (source, mut written) = (&mut self.source, Vec::new());
        for (i, _) in busy(source.loads.len()) {
            (source.loads[i], source.tows[i]) = (self.round, Some(self.round));
            written.push(i);
        }
        written
    }

    fn send(&mut self, indices: impl Iterator<Item = usize>) {
        let delta: Vec<_> = indices.map(|i| (i, self.source.loads[i], self.source.tows[i])).collect();
        for (i, load, tows) in std::hint::black_box(delta) {
            (self.replica.loads[i], self.replica.tows[i]) = (load, tows);
        }
    }

    fn play(&mut self) {
        let written = self.change();
        self.send(written.into_iter());
    }

    fn with_view(population: usize) -> Self {
        let mut link = Self::new(population);
        link.replica.loads[view(0).end..].fill(0);
        link.replica.tows[view(0).end..].fill(None);
        link
    }

    fn play_with_view(&mut self) {
        let (before, written, now) = (view(self.round), self.change(), view(self.round));
        for i in (before.start..now.start).chain(now.end..before.end) {
            (self.replica.loads[i], self.replica.tows[i]) = (0, None);
        }
        let entered = (now.start..before.start).chain(before.end..now.end);
        self.send(written.into_iter().filter(|i| now.contains(i)).chain(entered));
    }

    fn checksum(&mut self) -> u64 {
        self.replica.loads.iter().chain(self.replica.tows.iter().flatten()).sum()
    }
}

pub fn cases(suite: &mut Suite) {
    for (name, population) in REPLICATE {
        suite.case(name, "list", TUNED).steady(|| Link::new(population), Link::play, Link::checksum);
    }
    for (name, population) in REPLICATE_VIEW {
        suite.case(name, "list", TUNED).steady(|| Link::with_view(population), Link::play_with_view, Link::checksum);
    }
}
