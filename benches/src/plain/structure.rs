//! Spawning, despawning, adding, removing and looking up.

use super::{Data, Matrix, Position, Rotation, Units, Velocity};
use super::{body, ids, mover, movers, read_unit, sum, unit, unit_bits};
use crate::harness::{SECTOR, Suite, TUNED};
use crate::workload::access::{GET_FOUR, GET_ONE, Lookups};
use crate::workload::structure::*;
use std::hint::black_box;

/// One table of four columns, with generations and a map between ids and rows.
#[derive(Default)]
struct Bodies {
    columns: (Vec<Matrix>, Vec<Position>, Vec<Rotation>, Vec<Velocity>),
    owners: Vec<u32>,
    /// The generation and row of each id.
    slots: Vec<(u32, u32)>,
    free: Vec<u32>,
}

impl Bodies {
    fn spawn_batch(&mut self) {
        self.columns.0.extend((0..ENTITIES).map(|i| body(i).0));
        self.columns.1.extend((0..ENTITIES).map(|i| body(i).1));
        self.columns.2.extend((0..ENTITIES).map(|i| body(i).2));
        self.columns.3.extend((0..ENTITIES).map(|i| body(i).3));
        self.owners.extend(0..ENTITIES as u32);
        self.slots.extend((0..ENTITIES as u32).map(|row| (0, row)));
    }

    fn spawn(&mut self, (m, p, r, v): (Matrix, Position, Rotation, Velocity)) -> u32 {
        let id = self.slots.len() as u32;
        self.slots.push((0, self.owners.len() as u32));
        self.owners.push(id);
        self.columns.0.push(m);
        self.columns.1.push(p);
        self.columns.2.push(r);
        self.columns.3.push(v);
        id
    }

    fn despawn(&mut self, id: u32, generation: u32) {
        let (current, row) = self.slots[id as usize];
        assert_eq!(current, generation);
        self.slots[*self.owners.last().unwrap() as usize].1 = row;
        self.slots[id as usize].0 += 1;
        self.free.push(id);
        self.owners.swap_remove(row as usize);
        self.columns.0.swap_remove(row as usize);
        self.columns.1.swap_remove(row as usize);
        self.columns.2.swap_remove(row as usize);
        self.columns.3.swap_remove(row as usize);
    }

    fn checksum(&mut self) -> u64 {
        sum(&self.columns.1)
    }
}

struct SparseSet {
    rows: Vec<u32>,
    dense: Vec<(u32, Data)>,
}

impl SparseSet {
    const ABSENT: u32 = u32::MAX;

    fn insert(&mut self, id: u32, data: Data) {
        assert_eq!(self.rows[id as usize], Self::ABSENT);
        self.rows[id as usize] = self.dense.len() as u32;
        self.dense.push((id, data));
    }

    fn remove(&mut self, id: u32) {
        let row = self.rows[id as usize];
        self.rows[self.dense.last().unwrap().0 as usize] = row;
        self.rows[id as usize] = Self::ABSENT;
        self.dense.swap_remove(row as usize);
    }
}

pub fn cases(suite: &mut Suite) {
    suite.case(SPAWN_BATCH, "table", TUNED).fresh(Bodies::default, Bodies::spawn_batch, Bodies::checksum);
    suite.case(SPAWN_SINGLE, "table", TUNED).fresh(
        Bodies::default,
        |table| (0..ENTITIES).for_each(|i| _ = black_box(table.spawn(body(i)))),
        Bodies::checksum,
    );
    for name in [DESPAWN, DESPAWN_CROWDED] {
        suite.case(name, "table", TUNED).fresh(
            || {
                let mut table = Bodies::default();
                table.spawn_batch();
                (table, ids(ENTITIES))
            },
            |(table, ids)| ids.iter().for_each(|&id| table.despawn(id, 0)),
            |(table, _)| table.checksum(),
        );
    }
    for name in [ADD_REMOVE, ADD_REMOVE_BODIES] {
        suite.case(name, "sparse set", TUNED).round_trip(
            || (SparseSet { rows: vec![SparseSet::ABSENT; ENTITIES], dense: Vec::new() }, ids(ENTITIES)),
            |(set, ids)| ids.iter().for_each(|&id| set.insert(id, Data(1.0))),
            |(set, ids)| ids.iter().for_each(|&id| set.remove(id)),
            |(set, _)| set.dense.iter().map(|(_, data)| data.bits()).sum(),
        );
    }
    for (name, n) in COMPACTION {
        suite.case(name, "retain", TUNED | SECTOR).fresh(
            || (0..n).map(|i| (!is_erased(i)).then(|| mover(i))).collect::<Vec<_>>(),
            |records| records.retain(Option::is_some),
            |records| records.iter().flatten().map(|(p, _)| p.bits()).sum(),
        );
    }
    for name in [HEAP_BATCH, HEAP_SINGLE] {
        suite.case(name, "columns", TUNED).footprint(HEAP_ENTITIES, || movers(HEAP_ENTITIES), |(p, _)| sum(p));
    }
    lookups(suite);
}

/// Plain indices, with no generation to check.
fn lookups(suite: &mut Suite) {
    suite.case(GET_ONE.name, "index", TUNED).steady(
        || (movers(GET_ONE.entities).0, Lookups::new(GET_ONE, ids(GET_ONE.entities))),
        |(positions, lookups)| lookups.read(|id| positions[id as usize].bits()),
        |(_, lookups)| lookups.total(),
    );
    let n = GET_FOUR.entities;
    suite.case(GET_FOUR.name, "columns", TUNED).steady(
        || ((0..n).map(unit).collect::<Units>(), Lookups::new(GET_FOUR, ids(n))),
        |(units, lookups)| lookups.read(|id| read_unit(units, id as usize)),
        |(_, lookups)| lookups.total(),
    );
    suite.case(GET_FOUR.name, "records", TUNED | SECTOR).steady(
        || ((0..n).map(unit).collect::<Vec<_>>(), Lookups::new(GET_FOUR, ids(n))),
        |(units, lookups)| {
            lookups.read(|id| {
                let (p, v, r, h) = &units[id as usize];
                unit_bits((p, v, r, h))
            });
        },
        |(_, lookups)| lookups.total(),
    );
}
