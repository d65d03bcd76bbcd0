//! A per-entity system's despawns of its own entity take their places among its other commands.

use crate::support::{Log, panic_of, pool, take_log};
use ecs::prelude::*;
use ecs::{Has, HasResource, Runs, SkippedCommand};

/// Four calls of three bits each, and another entity to name in them.
#[derive(Component, Clone, Copy)]
struct Script(u32, Option<Entity>);
#[derive(Component)]
struct Tag;

const PANICS: u32 = u32::MAX;

#[inline(always)]
fn follow<W: Has<Tag>>(
    entity: Entity,
    Script(calls, other): Script,
    first: &mut Commands<W>,
    second: &mut Commands<W>,
) {
    assert_ne!(calls, PANICS, "the script says so");
    for call in [0, 3, 6, 9].map(|shift| calls >> shift & 7) {
        match call {
            1 => first.despawn(entity),
            2 => first.despawn(other.unwrap()),
            3 => first.insert(entity, Tag),
            4 => first.remove::<Tag>(other.unwrap()),
            5 => first.spawn(Tag),
            6 => second.despawn(entity),
            _ => {}
        }
    }
}

#[system]
fn each<W: Has<Tag>>(entity: Entity, #[read] script: &Script, mut first: Commands<W>, mut second: Commands<W>) {
    follow(entity, *script, &mut first, &mut second);
}

#[system(parallel)]
fn split<W: Has<Tag>>(#[read] script: &Script, entity: Entity, mut first: Commands<W>, mut second: Commands<W>) {
    follow(entity, *script, &mut first, &mut second);
}

/// It has no current entity, so each call is queued at once.
#[system]
fn once<W: Has<Tag>>(scripts: Query<(Entity, &Script)>, mut first: Commands<W>, mut second: Commands<W>) {
    scripts.iter().for_each(|(entity, &script)| follow(entity, script, &mut first, &mut second));
}

#[system]
fn mourn(mut removed: Removed<Script>, mut log: ResMut<Log<Entity>>) {
    log.0.extend(removed.read().map(|(entity, _)| entity));
}

schedule! {
    Each { stage act { each } stage look { mourn } }
    Split { stage act { split } stage look { mourn } }
    Once { stage act { once } stage look { mourn } }
}

module! { trait Stage { components: [Script, Tag], resources: [Log<Entity>] } }
world! { struct Loose { include: [Stage], schedules: [Each, Split, Once] } }
world! { struct Packed { include: [Stage], groups: [(Script,)], schedules: [Each, Split, Once] } }
world! { struct Records { include: [Stage], sectors: [(Script, Tag)], schedules: [Each, Split, Once] } }

/// Every script, each before some that despawn only themselves or do nothing. There are full blocks,
/// blocks with holes, and reused indices.
fn cast<W: Stage + Default>() -> W {
    let mut world = W::default();
    let ids = world.spawn_batch((0..24_000).map(|_| Script(0, None)));
    ids[..12_000].iter().step_by(29).for_each(|&id| world.despawn(id).unwrap());
    world.spawn_batch((0..200).map(|_| Script(1, None)));
    for (at, &id) in ids.iter().enumerate() {
        let calls = if at % 5 == 0 { at / 5 % 4096 } else { at % 2 };
        _ = world.set(id, Script(calls as u32, Some(ids[(at + 1 + at % 3 * 11_999) % ids.len()])));
    }
    world
}

/// The removals in order, the skipped commands, and the survivors.
fn outcome<W: Stage + Default + Runs<S> + HasResource<Log<Entity>>, S>() -> (Vec<Entity>, Vec<String>, Vec<String>) {
    let mut world = cast::<W>();
    world.run::<S>();
    let skipped = |it: &SkippedCommand| format!("{}: {}", it.command, it.error);
    let skipped = world.skipped_commands().iter().map(skipped).collect();
    let survivors = world.query::<Entity>().iter().map(|id| format!("{:?}", world.inspect(id))).collect();
    (take_log(&mut world), skipped, survivors)
}

fn check<W: Stage + Default + Runs<Each> + Runs<Split> + Runs<Once>>() {
    let expected = outcome::<W, Once>();
    assert!(expected.0.len() > 10_000 && expected.1.len() > 1_000 && expected.2.len() > 1_000);
    assert!(outcome::<W, Each>() == expected);
    for threads in [1, 3] {
        assert!(pool(threads).install(outcome::<W, Split>) == expected, "on {threads} threads");
    }
}

#[test]
fn the_result_is_that_of_queueing_each_call_at_once() {
    check::<Loose>();
    check::<Packed>();
    check::<Records>();
}

#[test]
fn a_panic_drops_them_for_good() {
    let mut world = Loose::default();
    let ids = world.spawn_batch([1, 1, PANICS].map(|calls| Script(calls, None)));
    assert!(panic_of(|| world.run::<Each>()).contains("the script says so"));
    ids.iter().for_each(|&id| world.set(id, Script(0, None)).unwrap());
    world.run::<Each>();
    assert_eq!(world.len(), 3);
}

const _: () = {
    const fn is_plain<T: Send + Sync + Unpin + std::panic::RefUnwindSafe>() {}
    is_plain::<Commands<Loose>>();
    is_plain::<ecs::SchedulePlan>();
};
