//! Panics in `Drop`, `Clone`, hooks and iterators, at every point where one can happen.

use crate::probe::{self, CLONE_FUSE, DROP_FUSE, Fuse, Probe, burn, fails_at};
use ecs::prelude::*;
use ecs::{Rollback, Runs};
use std::cell::Cell;

#[derive(Component, Clone, Default)]
struct First(Probe);
#[derive(Component, Clone, Default)]
struct Second(Probe);
/// Observers and the ledger keep copies of it.
#[derive(Component, Clone, Default)]
#[component(compare, versioned)]
struct Watched(Probe);
#[derive(Relation, Clone, Default)]
struct Tie(Probe);

impl PartialEq for Watched {
    fn eq(&self, other: &Self) -> bool {
        assert!(self.0.is_alive() && other.0.is_alive(), "a dropped value was compared");
        false
    }
}

thread_local! {
    static CALLBACK_FUSE: Cell<usize> = const { Cell::new(0) };
}

fn hook<W: Parts>(_: Hook<W>, _: Entity, _: &Second) {
    burn(&CALLBACK_FUSE);
}

fn replace_hook<W: Parts>(_: Hook<W>, _: Entity, _: &Second, _: &Second) {
    burn(&CALLBACK_FUSE);
}

#[system]
#[filter(Changed)]
fn watch(#[read] watched: &Watched) {
    assert!(watched.0.is_alive());
}

#[system]
fn read_removals(mut removed: Removed<Watched>) {
    assert!(removed.read().all(|(_, last)| last.is_none_or(|last| last.0.is_alive())));
}

#[system]
fn renew<W: Parts>(entity: Entity, #[read] _first: &First, mut commands: Commands<W>) {
    commands.insert(entity, bundle());
    commands.despawn(entity);
    commands.insert(entity, bundle());
}

schedule! {
    Observe { stage update { watch, read_removals } }
    Renew { stage update { renew } }
}

module! {
    trait Parts {
        components: [First, #[on_add(hook)] #[on_replace(replace_hook)] #[on_remove(hook)] Second, Watched],
        relations: [Tie, ChildOf],
    }
}

trait Subject: Parts + Runs<Observe> + Runs<Renew> + Rollback + Default {}

impl<W: Parts + Runs<Observe> + Runs<Renew> + Rollback + Default> Subject for W {}

in_each_layout!(
    Parts,
    (First, Second, Watched),
    schedules: [Observe, Renew],
    any_drop_of_a_removal_may_panic,
    any_drop_of_an_overwrite_may_panic,
    any_drop_of_a_command_may_panic,
    any_drop_of_a_world_may_panic,
    any_drop_or_clone_of_a_restore_may_panic,
    any_clone_of_a_snapshot_may_panic,
    any_drop_or_clone_of_an_observer_may_panic,
    any_hook_may_panic,
    a_batch_keeps_what_came_before_its_iterator_panicked,
);

fn bundle() -> (First, Second, Watched) {
    Default::default()
}

/// A parent and two children, tied to each other. The last lacks `Second`.
fn family<W: Subject>() -> (W, Vec<Entity>) {
    let mut world = W::default();
    // Probes are known to this thread alone.
    world.set_parallel(false);
    let mut entities = world.spawn_batch([bundle(), bundle()]);
    entities.push(world.spawn((First::default(), Watched::default())));
    for &child in &entities[1..] {
        world.relate(child, entities[0], ChildOf).unwrap();
        world.relate(entities[0], child, Tie::default()).unwrap();
    }
    world.run::<Observe>();
    (world, entities)
}

fn assert_usable<W: Subject>(world: &mut W) {
    world.set_parallel(false);
    let everything = world.query::<(Entity, Option<&First>, Option<&Second>, Option<&Watched>)>();
    assert_eq!(everything.count(), world.len());
    let (mut complete, mut ties, mut children) = (0, 0, 0);
    for (entity, first, second, watched) in &everything {
        let probes = [first.map(|it| &it.0), second.map(|it| &it.0), watched.map(|it| &it.0)];
        assert!(probes.into_iter().flatten().all(Probe::is_alive), "a dropped value is still in the world");
        complete += usize::from(probes.iter().all(Option::is_some));
        let is_whole = |&(target, tie): &(Entity, &Tie)| world.contains(target) && tie.0.is_alive();
        ties += world.relations::<Tie>().targets(entity).filter(is_whole).count();
        children += world.relations::<ChildOf>().sources(entity).filter(|&(it, _)| world.contains(it)).count();
    }
    assert_eq!(world.query::<(&First, &Second, &Watched)>().iter().count(), complete);
    assert_eq!((world.relations::<Tie>().len(), world.relations::<ChildOf>().len()), (ties, children));

    let entity = world.spawn(bundle());
    world.run::<Observe>();
    assert!(world.get::<Second>(entity).unwrap().0.is_alive());
    world.clear();
    assert_eq!((world.len(), world.query::<&First>().count()), (0, 0));
}

/// Repeats `action` on a new world with ever longer fuses, until one outlasts it.
#[track_caller]
fn at_every_point<W: Subject>(fuse: &'static Fuse, action: impl Fn(&mut W, &[Entity])) {
    for nth in 1.. {
        let before = probe::live();
        let (mut world, entities) = family::<W>();
        let failed = fails_at(fuse, nth, || action(&mut world, &entities));
        assert_usable(&mut world);
        drop(world);
        // A panic may leak values, but never drops one twice, which this checks.
        let after = probe::live();
        if !failed {
            assert!(nth > 1, "nothing could panic");
            assert_eq!(after, before, "values leaked without a panic");
            return;
        }
    }
}

fn any_drop_of_a_removal_may_panic<W: Subject>() {
    at_every_point::<W>(&DROP_FUSE, |world, entities| world.remove::<First>(entities[0]).unwrap());
    at_every_point::<W>(&DROP_FUSE, |world, entities| world.remove::<Watched>(entities[0]).unwrap());
    at_every_point::<W>(&DROP_FUSE, |world, entities| world.unrelate::<Tie>(entities[0], entities[1]).unwrap());
    at_every_point::<W>(&DROP_FUSE, |world, entities| world.despawn(entities[0]).unwrap());
    at_every_point::<W>(&DROP_FUSE, |world, _| world.clear());
}

fn any_drop_of_an_overwrite_may_panic<W: Subject>() {
    at_every_point::<W>(&DROP_FUSE, |world, entities| world.insert(entities[2], bundle()).unwrap());
    at_every_point::<W>(&DROP_FUSE, |world, entities| world.relate(entities[0], entities[1], Tie::default()).unwrap());
}

fn any_drop_of_a_command_may_panic<W: Subject>() {
    at_every_point::<W>(&DROP_FUSE, |world, _| world.run::<Renew>());
}

fn any_drop_of_a_world_may_panic<W: Subject>() {
    at_every_point::<W>(&DROP_FUSE, |world, _| drop(std::mem::take(world)));
}

fn any_drop_or_clone_of_a_restore_may_panic<W: Subject>() {
    let (mut other, entities) = family::<W>();
    other.despawn(entities[1]).unwrap();
    other.spawn_batch([bundle(), bundle()]);
    let snapshot = other.snapshot();
    at_every_point::<W>(&DROP_FUSE, |world, _| world.restore(&snapshot));
    at_every_point::<W>(&CLONE_FUSE, |world, _| world.restore(&snapshot));
}

fn any_clone_of_a_snapshot_may_panic<W: Subject>() {
    at_every_point::<W>(&CLONE_FUSE, |world, _| drop(world.snapshot()));
}

fn any_drop_or_clone_of_an_observer_may_panic<W: Subject>() {
    for fuse in [&DROP_FUSE, &CLONE_FUSE] {
        at_every_point::<W>(fuse, |world, entities| {
            world.set(entities[0], Watched::default()).unwrap();
            world.set(entities[0], Watched::default()).unwrap();
            world.despawn(entities[1]).unwrap();
            world.run::<Observe>();
        });
    }
}

fn any_hook_may_panic<W: Subject>() {
    at_every_point::<W>(&CALLBACK_FUSE, |world, entities| {
        world.spawn_batch([bundle(), bundle()]);
        world.insert(entities[2], bundle()).unwrap();
        world.set(entities[2], Second::default()).unwrap();
        world.remove::<Second>(entities[2]).unwrap();
        world.despawn(entities[0]).unwrap();
        world.run::<Renew>();
    });
}

fn a_batch_keeps_what_came_before_its_iterator_panicked<W: Subject>() {
    for nth in [1, 2, 64, 65, 66] {
        let (mut world, before) = (W::default(), probe::live());
        let bundles = (0..100).inspect(|_| burn(&CALLBACK_FUSE)).map(|_| First::default());
        assert!(fails_at(&CALLBACK_FUSE, nth, || _ = world.spawn_batch(bundles)));
        assert_eq!([world.len(), probe::live() - before], [nth - 1; 2]);
        assert_usable(&mut world);
    }
}
