//! Per-edge systems, edge commands and edge logs.

use ecs::prelude::*;
use ecs::{Error, Runs};

#[derive(Component)]
struct Charge(u32);
#[derive(Component)]
struct Supply(u32);
#[derive(Component)]
struct Off;
/// Counts what it has carried.
#[derive(Relation)]
#[relation(acyclic)]
struct Cable(u32);

#[derive(Default)]
struct Log {
    visits: Vec<(Entity, Entity)>,
    changes: Vec<Entity>,
    added: Vec<(Entity, Entity)>,
    removed: [Vec<(Entity, Entity, u32)>; 2],
}

#[system]
#[filter(Without<Off>)]
fn draw(
    #[edge] cable: &mut Cable,
    source: Entity,
    #[write] charge: &mut Charge,
    #[target] target: Entity,
    #[target] supply: &Supply,
    mut log: ResMut<Log>,
) {
    cable.0 += supply.0;
    charge.0 += supply.0;
    log.visits.push((source, target));
}

#[system]
fn observe(query: Query<Entity, Changed<Charge>>, mut added: AddedEdges<Cable>, mut log: ResMut<Log>) {
    log.changes = query.iter().collect();
    log.added.extend(added.read());
}

#[system]
fn read_removed<const N: usize>(mut removed: RemovedEdges<Cable>, mut log: ResMut<Log>) {
    log.removed[N].extend(removed.read().map(|(source, target, cable)| (source, target, cable.0)));
}

#[system]
fn reverse<W: Parts>(#[edge] cable: &Cable, source: Entity, #[target] target: Entity, mut commands: Commands<W>) {
    commands.relate(target, source, Cable(0));
    commands.unrelate::<Cable>(source, target);
    commands.relate(target, source, Cable(cable.0 + 1));
}

schedule! {
    Tick { stage update in order { draw, observe, read_removed::<0>, read_removed::<1> if every::<3> } }
    Reverse { stage update { reverse } }
}
module! { trait Parts { components: [Charge, Supply, Off], resources: [Log], relations: [Cable] } }

in_each_layout!(
    Parts,
    (Charge, Supply),
    schedules: [Tick, Reverse],
    a_system_runs_once_per_edge_by_source_and_then_by_age,
    an_edge_is_passed_over_unless_both_ends_match,
    each_reader_gets_each_added_and_removed_edge_once,
    edge_commands_apply_in_order_and_a_cycle_is_skipped,
);

fn stations<W: Parts + Default>() -> (W, [Entity; 3]) {
    let mut world = W::default();
    let stations = [1, 10, 100].map(|supply| world.spawn((Charge(0), Supply(supply))));
    (world, stations)
}

fn connect(world: &mut impl Parts, edges: &[(Entity, Entity)]) {
    edges.iter().for_each(|&(source, target)| world.relate(source, target, Cable(0)).unwrap());
}

fn a_system_runs_once_per_edge_by_source_and_then_by_age<W: Parts + Runs<Tick> + Default>() {
    let (mut world, [a, b, c]) = stations::<W>();
    connect(&mut world, &[(b, c), (a, c), (a, b)]);
    world.run::<Tick>();
    assert_eq!(world.resource::<Log>().visits, [(a, c), (a, b), (b, c)]);
    assert_eq!([a, b, c].map(|entity| world.get::<Charge>(entity).unwrap().0), [110, 100, 0]);
    assert_eq!(world.relations::<Cable>().get(a, b).unwrap().0, 10);
    world.run::<Tick>();
    assert_eq!(world.resource::<Log>().changes, [a, b]);
}

fn an_edge_is_passed_over_unless_both_ends_match<W: Parts + Runs<Tick> + Default>() {
    let (mut world, [a, b, c]) = stations::<W>();
    let (bare, switched_off) = (world.spawn(()), world.spawn((Charge(0), Off)));
    world.run::<Tick>();
    connect(&mut world, &[(a, bare), (bare, c), (switched_off, c), (b, c)]);
    world.run::<Tick>();
    assert_eq!(world.resource::<Log>().visits, [(b, c)]);
    assert_eq!(world.resource::<Log>().changes, [b]);
}

fn each_reader_gets_each_added_and_removed_edge_once<W: Parts + Runs<Tick> + Default>() {
    let (mut world, [a, b, c]) = stations::<W>();
    connect(&mut world, &[(a, b), (b, c), (a, b)]);
    world.run::<Tick>();
    world.unrelate::<Cable>(b, c).unwrap();
    world.run::<Tick>();
    world.despawn(b).unwrap();
    (0..4).for_each(|_| world.run::<Tick>());
    let log = world.resource::<Log>();
    assert_eq!(log.added, [(a, b), (b, c)]);
    assert_eq!(log.removed, [[(b, c, 100), (a, b, 20)]; 2]);
}

fn edge_commands_apply_in_order_and_a_cycle_is_skipped<W: Parts + Runs<Reverse> + Default>() {
    let (mut world, [a, b, _]) = stations::<W>();
    connect(&mut world, &[(a, b)]);
    world.run::<Reverse>();
    assert_eq!((world.relations::<Cable>().len(), world.relations::<Cable>().get(b, a).unwrap().0), (1, 1));
    let [skipped] = world.skipped_commands() else { panic!("{:?}", world.skipped_commands()) };
    assert_eq!((skipped.system, skipped.command), ("reverse", "relate"));
    assert!(matches!(skipped.error, Error::Cycle { .. }));
}
