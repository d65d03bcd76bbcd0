//! Hooks, from every path that adds, replaces or removes a component.

use ecs::prelude::*;
use ecs::{Rollback, Runs};

#[derive(Component, Clone, Default)]
struct Name(u32);
#[derive(Component, Clone)]
struct Rank(u32);
#[derive(Component, Clone)]
#[component(requires(Name))]
struct Hero;
#[derive(Default, Clone)]
struct Log(Vec<String>);
#[derive(Clone, Debug, PartialEq)]
struct Farewell(Entity);

fn rank<W: Parts>(hook: &Hook<W>, entity: Entity) -> String {
    hook.get::<Rank>(entity).map_or_else(String::new, |rank| format!(" of rank {}", rank.0))
}

fn added<W: Parts>(mut hook: Hook<W>, entity: Entity, name: &Name) {
    let line = format!("add {}{}", name.0, rank(&hook, entity));
    hook.resource_mut::<Log>().0.push(line);
}

fn replaced<W: Parts>(mut hook: Hook<W>, entity: Entity, old: &Name, new: &Name) {
    assert_eq!(hook.get::<Name>(entity).unwrap().0, new.0);
    hook.resource_mut::<Log>().0.push(format!("replace {} by {}", old.0, new.0));
}

fn removed<W: Parts>(mut hook: Hook<W>, entity: Entity, name: &Name) {
    assert_eq!(hook.get::<Name>(entity).unwrap().0, name.0);
    let line = format!("remove {}{}", name.0, rank(&hook, entity));
    hook.resource_mut::<Log>().0.push(line);
    hook.send(Farewell(entity));
}

#[system]
fn rename<W: Parts>(entity: Entity, #[write] name: &mut Name, mut commands: Commands<W>, mut spawner: Spawner<W>) {
    name.0 += 1;
    commands.insert(entity, Name(20));
    commands.remove::<Name>(entity);
    commands.spawn(Name(30));
    commands.despawn(spawner.spawn(Name(10)));
}

schedule! { Tick { stage update { rename } } }
module! {
    trait Parts {
        components: [Rank, #[on_add(added)] #[on_replace(replaced)] #[on_remove(removed)] Name, Hero],
        resources: [Log],
        events: [#[external] Farewell],
        relations: [ChildOf],
    }
}

in_each_layout!(
    Parts,
    (Name, Rank),
    schedules: [Tick],
    direct_calls_run_hooks,
    commands_run_hooks,
    a_sender_and_a_requirement_run_hooks,
    cascades_and_clear_run_hooks,
    hooks_see_the_whole_entity,
    writes_in_place_and_failed_calls_run_no_hook,
    snapshots_and_restores_run_no_hook,
);

fn log(world: &mut impl Parts) -> Vec<String> {
    std::mem::take(&mut world.resource_mut::<Log>().0)
}

fn direct_calls_run_hooks<W: Parts + Default>() {
    let mut world = W::default();
    let (a, others) = (world.spawn(Name(1)), world.spawn_batch([Name(2), Name(3)]));
    world.set(a, Name(4)).unwrap();
    world.insert(a, Name(5)).unwrap();
    assert_eq!(log(&mut world), ["add 1", "add 2", "add 3", "replace 1 by 4", "replace 4 by 5"]);
    world.remove::<Name>(a).unwrap();
    world.take::<Name>(others[0]).unwrap();
    world.despawn(others[1]).unwrap();
    world.insert(a, Name(6)).unwrap();
    assert_eq!(log(&mut world), ["remove 5", "remove 2", "remove 3", "add 6"]);
    assert_eq!(world.drain::<Farewell>().collect::<Vec<_>>(), [a, others[0], others[1]].map(Farewell));
}

fn commands_run_hooks<W: Parts + Runs<Tick> + Default>() {
    let mut world = W::default();
    world.spawn(Name(1));
    world.run::<Tick>();
    assert_eq!(log(&mut world), ["add 1", "add 10", "replace 2 by 20", "remove 20", "add 30", "remove 10"]);
}

fn a_sender_and_a_requirement_run_hooks<W: Parts + Runs<Tick> + Default>() {
    let mut world = W::default();
    world.command_sender().send(|commands| commands.spawn(Hero)).unwrap();
    world.run::<Tick>();
    assert_eq!(log(&mut world)[..2], ["add 0", "add 10"]);
}

fn cascades_and_clear_run_hooks<W: Parts + Default>() {
    let mut world = W::default();
    let entities = world.spawn_batch((0..5).map(Name));
    for (child, parent) in [(0, 1), (1, 2), (4, 3)] {
        world.relate(entities[child], entities[parent], ChildOf).unwrap();
    }
    log(&mut world);
    world.despawn(entities[2]).unwrap();
    assert_eq!(log(&mut world), ["remove 2", "remove 1", "remove 0"]);
    world.clear();
    assert_eq!(log(&mut world), ["remove 3", "remove 4"]);
}

fn hooks_see_the_whole_entity<W: Parts + Default>() {
    let mut world = W::default();
    let entity = world.spawn((Name(1), Rank(9)));
    world.despawn(entity).unwrap();
    assert_eq!(log(&mut world), ["add 1 of rank 9", "remove 1 of rank 9"]);
}

fn writes_in_place_and_failed_calls_run_no_hook<W: Parts + Default>() {
    let mut world = W::default();
    let (named, bare) = (world.spawn(Name(1)), world.spawn(()));
    world.get_mut::<Name>(named).unwrap().0 = 2;
    world.query_mut::<&mut Name>().for_each(|name| name.0 += 1);
    world.insert(named, Rank(1)).unwrap();
    assert!(world.set(bare, Name(4)).is_err() && world.remove::<Name>(bare).is_err());
    world.despawn(bare).unwrap();
    assert!(world.insert(bare, Name(5)).is_err());
    assert_eq!(log(&mut world), ["add 1"]);
}

fn snapshots_and_restores_run_no_hook<W: Parts + Rollback + Default>() {
    let mut world = W::default();
    world.spawn(Name(1));
    let snapshot = world.snapshot();
    world.spawn(Name(2));
    world.restore(&snapshot);
    assert_eq!(log(&mut world), ["add 1"]);
    assert_eq!(world.drain::<Farewell>().count(), 0);
}
