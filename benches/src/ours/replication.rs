//! Taking and applying deltas.

use crate::harness::{Suite, USUAL};
use crate::workload::replication::*;
use ecs::DeltaReader;
use ecs::prelude::*;

#[derive(Component, Clone, Copy, serde::Serialize, serde::Deserialize)]
struct Load(u64);

#[derive(Relation, Clone, Copy, serde::Serialize, serde::Deserialize)]
struct Tows(u64);

world! { struct Fleet { components: [Load], relations: [Tows] } }

#[derive(Default)]
struct Link {
    source: Fleet,
    replica: Fleet,
    reader: DeltaReader<Fleet>,
    ids: Vec<Entity>,
    round: u64,
    has_view: bool,
}

impl Link {
    fn new(population: usize, has_view: bool) -> Self {
        let mut link = Self { has_view, ..Self::default() };
        link.ids = link.source.spawn_batch((0..population as u64).map(Load));
        for i in (1..population).step_by(2) {
            link.source.relate(link.ids[i], link.ids[i - 1], Tows(i as u64)).unwrap();
        }
        link.send();
        link
    }

    fn send(&mut self) {
        if self.has_view {
            self.reader.include_only(self.ids[view(self.round)].iter().copied());
        }
        self.replica.apply_delta(&self.source.delta(&mut self.reader)).unwrap();
    }

    fn play(&mut self) {
        self.round += 1;
        for (i, is_despawned) in busy(self.ids.len()) {
            if is_despawned {
                self.source.despawn(self.ids[i]).unwrap();
                self.ids[i] = self.source.spawn(Load(self.round));
            } else {
                self.source.set(self.ids[i], Load(self.round)).unwrap();
            }
            self.source.relate(self.ids[i], self.ids[i - 1], Tows(self.round)).unwrap();
        }
        self.send();
    }

    fn checksum(&mut self) -> u64 {
        let (ships, edges) = (self.replica.query::<(Entity, &Load)>(), self.replica.relations::<Tows>());
        ships.iter().map(|(ship, load)| load.0 + edges.targets(ship).map(|(_, tows)| tows.0).sum::<u64>()).sum()
    }
}

pub fn cases(suite: &mut Suite) {
    for (workloads, has_view) in [(REPLICATE, false), (REPLICATE_VIEW, true)] {
        for (name, population) in workloads {
            suite.case(name, "delta", USUAL).steady(|| Link::new(population, has_view), Link::play, Link::checksum);
        }
    }
}
