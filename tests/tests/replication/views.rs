//! Readers that include a part of the world.

use crate::game::*;
use ecs::prelude::*;
use ecs::{Delta, DeltaReader};
use serde::{Deserialize, Serialize};
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

#[derive(Default)]
struct Link {
    source: Game,
    replica: Game,
    reader: DeltaReader<Game>,
}

impl Link {
    fn send(&mut self) -> Delta<Game> {
        let delta = sent(&self.source.delta(&mut self.reader));
        self.replica.apply_delta(&delta).unwrap();
        delta
    }

    fn children(&self, parent: Entity) -> Vec<Entity> {
        self.replica.relations::<ChildOf>().sources(parent).map(|(child, _)| child).collect()
    }
}

#[test]
fn an_entity_that_leaves_is_removed_and_comes_back_whole_under_its_id() {
    let mut link = Link::default();
    let [a, b] = [1, 2].map(|n| link.source.spawn((Plain(n), Compared(n))));
    link.send();
    link.reader.include_only([a]);
    let delta = link.send();
    assert_eq!((delta.despawned(), delta.removed::<Plain>()), (&[b][..], &[b][..]));
    link.source.set(b, Plain(9)).unwrap();
    assert!(link.send().is_empty() && !link.replica.contains(b));
    link.reader.include_only([a, b]);
    let delta = link.send();
    assert_eq!((delta.added::<Plain>(), delta.added::<Compared>()), (&[(b, Plain(9))][..], &[(b, Compared(2))][..]));
    assert_eq!(link.replica.get(b), Some(&Plain(9)));
}

#[test]
fn a_compared_value_is_compared_with_the_one_that_entered() {
    let mut link = Link::default();
    let unit = link.source.spawn(Compared(1));
    link.send();
    link.reader.include_only([]);
    link.send();
    link.source.set(unit, Compared(2)).unwrap();
    link.send();
    link.reader.include_only([unit]);
    link.send();
    for changed in [&[(unit, Compared(1))][..], &[]] {
        link.source.set(unit, Compared(1)).unwrap();
        assert_eq!(link.send().changed::<Compared>(), changed);
    }
}

#[test]
fn the_next_entity_at_an_index_does_not_inherit_a_choice() {
    for included in [true, false] {
        let mut link = Link::default();
        let old = link.source.spawn(());
        link.reader.include_all_entities(!included).include_entity(old, included);
        link.send();
        link.source.despawn(old).unwrap();
        let new = link.source.spawn(());
        link.send();
        assert_eq!((new.index(), link.replica.contains(new)), (old.index(), !included));
    }
}

#[test]
fn a_choice_that_is_undone_before_the_next_delta_sends_nothing() {
    let mut link = Link::default();
    let unit = link.source.spawn(Plain(1));
    link.send();
    link.reader.include_only([]).include_all_types(false).include_entity(unit, true).include_all_types(true);
    assert!(link.send().is_empty());
}

#[test]
fn a_child_outlives_a_parent_that_leaves_and_edges_that_come_back_are_the_newest() {
    let mut link = Link::default();
    let [parent, first, second] = [(); 3].map(|()| link.source.spawn(()));
    [first, second].into_iter().for_each(|child| link.source.relate(child, parent, ChildOf).unwrap());
    for (hidden, children) in [(first, [second, first]), (parent, [first, second])] {
        link.send();
        link.reader.include_entity(hidden, false);
        link.send();
        assert_eq!(link.replica.len(), 2);
        link.reader.include_entity(hidden, true);
        link.send();
        assert_eq!(link.children(parent), children);
    }
}

#[test]
fn a_world_that_lacks_the_excluded_types_reads_the_deltas() {
    world! { struct Lean { components: [Plain] } }
    let (mut link, mut lean) = (Link::default(), Lean::default());
    let unit = link.source.spawn((Plain(1), Left(2)));
    link.source.relate(unit, unit, Owes(3)).unwrap();
    link.reader.include_all_types(false).include_component::<Plain>(true);
    lean.apply_delta(&postcard::from_bytes(&bytes(&link.send())).unwrap()).unwrap();
    assert_eq!(lean.get(unit), Some(&Plain(1)));
}

#[test]
fn a_delta_for_another_view_is_refused() {
    let (mut link, mut other) = (Link::default(), DeltaReader::default());
    let [a, b] = [1, 2].map(|n| link.source.spawn(Plain(n)));
    link.reader.include_only([a]);
    link.send();
    _ = link.source.delta(other.include_only([b]));
    let before = link.replica.checksum();
    let error = link.replica.apply_delta(&link.source.delta(&mut other)).unwrap_err();
    assert!(error.to_string().contains("it is for another reader") && link.replica.checksum() == before);
}

#[test]
fn a_removal_is_sent_although_a_shrink_has_freed_its_block() {
    let mut link = Link::default();
    let units = link.source.spawn_batch((0..500).map(Plain));
    link.source.insert(units[499], Split(1)).unwrap();
    link.send();
    link.source.remove::<Split>(units[499]).unwrap();
    link.source.shrink_to_fit();
    assert_eq!(link.send().removed::<Split>(), [units[499]]);
}

#[test]
fn a_cycle_through_a_long_chain_is_refused_from_either_end() {
    for (source, target) in [(0, 99), (1, 3), (97, 99)] {
        let mut link = Link::default();
        let chain = link.source.spawn_batch([(); 100]);
        link.send();
        let links = (1..100).filter(|&n| n != source);
        links.for_each(|n| link.replica.relate(chain[n], chain[n - 1], ChildOf).unwrap());
        link.source.relate(chain[source], chain[target], ChildOf).unwrap();
        let error = link.replica.apply_delta(&link.source.delta(&mut link.reader)).unwrap_err();
        assert!(error.to_string().contains("is on a cycle"), "{error}");
    }
}

thread_local! {
    static WRITTEN: Cell<usize> = const { Cell::new(0) };
    static FAILS: Cell<bool> = const { Cell::new(false) };
}

/// Counts how often it is serialized.
#[derive(Component, Relation, Clone, Copy, Deserialize)]
struct Counted(u32);

impl Serialize for Counted {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        WRITTEN.set(WRITTEN.get() + 1);
        serializer.serialize_newtype_struct("Counted", &self.0)
    }
}

#[derive(Relation, Clone, Default, Serialize, Deserialize)]
struct Shared(Arc<AtomicU32>);

#[derive(Component, Serialize, Deserialize)]
struct Fragile;

impl Clone for Fragile {
    fn clone(&self) -> Self {
        assert!(!FAILS.get());
        Self
    }
}

#[system]
#[filter(With<Plain>)]
fn count_up(#[edge] counted: &mut Counted) {
    counted.0 += 1;
}

schedule! { CountUp { stage update { count_up } } }
world! { struct Probe { components: [Counted, Plain, Fragile], relations: [Counted, Shared], schedules: [CountUp] } }

#[test]
fn idle_values_and_edges_are_not_looked_at() {
    let looked_at = |count| {
        let (mut world, mut reader) = (Probe::default(), DeltaReader::default());
        let units = world.spawn_batch((0..count).map(Counted));
        units[1..].iter().for_each(|&unit| world.relate(units[0], unit, Counted(0)).unwrap());
        world.relate(units[1], units[2], Counted(0)).unwrap();
        _ = world.delta(reader.include_entity(units[6], false));
        world.insert(units[1], Plain(0)).unwrap();
        world.run::<CountUp>();
        world.set(units[3], Counted(7)).unwrap();
        world.relate(units[0], units[4], Counted(7)).unwrap();
        world.despawn(units[5]).unwrap();
        WRITTEN.set(0);
        _ = world.delta(reader.include_entity(units[6], true));
        WRITTEN.get()
    };
    // Two values are hashed once, and three edges twice. A buffer that grows repeats one.
    assert_eq!([looked_at(10), looked_at(5000)], [9, 9]);
}

#[test]
fn a_payload_that_changes_without_a_write_is_sent() {
    let (mut world, mut reader, shared) = (Probe::default(), DeltaReader::default(), Shared::default());
    let unit = world.spawn(());
    world.relate(unit, unit, shared.clone()).unwrap();
    _ = world.delta(&mut reader);
    assert!(world.delta(&mut reader).is_empty());
    shared.0.store(1, Relaxed);
    assert!(!world.delta(&mut reader).is_empty());
}

#[test]
fn a_delta_that_panics_loses_nothing() {
    let (mut world, mut reader) = (Probe::default(), DeltaReader::default());
    let [a, b] = [1, 2].map(|n| world.spawn(Plain(n)));
    let lone = world.spawn(Counted(0));
    _ = world.delta(&mut reader);
    world.remove::<Counted>(lone).unwrap();
    world.insert(a, Fragile).unwrap();
    reader.include_entity(b, false).include_component::<Counted>(false);
    FAILS.set(true);
    assert!(catch_unwind(AssertUnwindSafe(|| world.delta(&mut reader))).is_err());
    FAILS.set(false);
    let delta = world.delta(reader.include_component::<Counted>(true));
    assert_eq!((delta.number(), delta.despawned(), delta.removed::<Counted>()), (1, &[b][..], &[lone][..]));
    assert_eq!(delta.added::<Fragile>().len(), 1);
}
