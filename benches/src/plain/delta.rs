//! Changes, kept in a dirty list.

use super::{Health, Mana, Position, ids, wide};
use crate::harness::{Suite, TUNED};
use crate::workload::delta::*;

/// A column with a dirty list. It needs no deduplication: the driver never repeats an id in a tick.
struct Dirty<T> {
    values: Vec<T>,
    dirty: Vec<u32>,
}

impl<T: Value> Dirty<T> {
    fn new(n: usize) -> Self {
        Self { values: vec![T::new(0); n], dirty: Vec::new() }
    }

    #[inline(always)]
    fn write(&mut self, driver: &mut Driver<u32>) {
        driver.write(|id, value| {
            self.values[id as usize] = value;
            self.dirty.push(id);
        });
    }

    #[inline(never)]
    fn observe(&mut self) {
        observe(self.dirty.iter().map(|&id| self.values[id as usize].value()).sum());
        self.dirty.clear();
    }
}

pub fn cases(suite: &mut Suite) {
    for delta in sparse() {
        suite.case(delta.name, "dirty list", TUNED).steady(
            || (Dirty::<Health>::new(delta.entities), Driver::new(delta, ids(delta.entities))),
            |(health, driver)| {
                health.write(driver);
                health.observe();
            },
            |_| take_observed(),
        );
    }
    for delta in THREE_OBSERVERS {
        let n = delta.entities;
        suite.case(delta.name, "dirty lists", TUNED).steady(
            || (Dirty::<Position>::new(n), Dirty::<Health>::new(n), Dirty::<Mana>::new(n), Driver::new(delta, ids(n))),
            |(position, health, mana, driver)| {
                position.write(driver);
                health.write(driver);
                mana.write(driver);
                position.observe();
                health.observe();
                mana.observe();
            },
            |_| take_observed(),
        );
    }
    for (delta, observers) in WATCHED_WRITES {
        let n = delta.entities;
        suite.case(delta.name, "dirty flags", TUNED).steady(
            || (vec![Health::new(0); n], vec![false; n], Driver::new(delta, ids(n))),
            |(health, dirty, driver)| {
                let (health, dirty) = (&mut health[..], &mut dirty[..]);
                driver.write(|id, value| (health[id as usize], dirty[id as usize]) = (value, true));
            },
            |(health, dirty, _)| {
                let changed = health.iter().zip(dirty).filter(|(_, dirty)| **dirty);
                changed.map(|(health, _)| health.value() as u64).sum::<u64>() * observers as u64
            },
        );
    }
    suite.case(ALL_CHANGED, "two loops", TUNED).steady(
        || {
            take_observed();
            vec![Health::new(0); ALL_CHANGED_ENTITIES]
        },
        |health| {
            wide(|| health.iter_mut().for_each(|h| h.hp = h.hp.wrapping_add(1)));
            observe(wide(|| health.iter().map(Value::value).sum()));
        },
        |_| take_observed(),
    );
}
