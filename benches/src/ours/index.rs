//! Indexes by value.

use super::*;
use crate::harness::USUAL;
use crate::workload::index::*;
use ecs::HasIndex;

#[derive(Component, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Key(u32);

world! { struct Hashed { components: [Key], indexes: [Key] } }
world! { struct Ordered { components: [Key], indexes: [#[ordered] Key] } }

fn lookups<W: HasIndex<Key> + Default>(suite: &mut Suite, (name, keys): (&'static str, u32)) {
    suite.case(name, "index", USUAL).steady(
        || (spawned::<W, _>(ENTITIES, |i| Key(i as u32 % keys)), 0, 0),
        |((world, ids), op, total)| {
            writes(*op, keys).for_each(|(i, key)| world.set(ids[i], Key(key)).unwrap());
            *total += world.index::<Key>().get(&Key(*op as u32 % keys)).map(|it| u64::from(it.index())).sum::<u64>();
            *op += 1;
        },
        |(.., total)| *total,
    );
}

pub fn cases(suite: &mut Suite) {
    HASHED.into_iter().for_each(|workload| lookups::<Hashed>(suite, workload));
    lookups::<Ordered>(suite, ORDERED);
}
