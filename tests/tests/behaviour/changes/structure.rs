//! What spawning, inserting, removing and despawning report, directly and through commands.

use ecs::prelude::*;

#[derive(Component, Clone)]
struct Health(i32);
#[derive(Component, Clone)]
struct Other;

#[derive(Clone, Debug, Default, PartialEq)]
struct Report {
    added: Vec<Entity>,
    changed: Vec<Entity>,
    removed: Vec<(Entity, Option<i32>)>,
}

#[derive(Clone, Copy)]
enum Edit {
    Spawn(i32),
    Insert(Entity, i32),
    Remove(Entity),
    Despawn(Entity),
}

#[system]
fn report(
    added: Query<Entity, Added<Health>>,
    changed: Query<Entity, Changed<Health>>,
    mut removed: Removed<Health>,
    mut out: ResMut<Report>,
) {
    let removed = removed.read().map(|(entity, last)| (entity, last.map(|health| health.0))).collect();
    *out = Report { added: added.iter().collect(), changed: changed.iter().collect(), removed };
}

#[system]
fn queue(mut edits: ResMut<Vec<Edit>>, mut commands: Commands<Game>) {
    for edit in edits.drain(..) {
        match edit {
            Edit::Spawn(n) => commands.spawn(Health(n)),
            Edit::Insert(entity, n) => commands.insert(entity, Health(n)),
            Edit::Remove(entity) => commands.remove::<Health>(entity),
            Edit::Despawn(entity) => commands.despawn(entity),
        }
    }
}

schedule! { Observe { stage only { report } } Queue { stage only { queue } } }
world! {
    #[derive(Clone)]
    struct Game { components: [Health, Other], resources: [Report, Vec<Edit>], schedules: [Observe, Queue] }
}

fn observe(game: &mut Game) -> Report {
    game.run::<Observe>();
    game.resource::<Report>().clone()
}

fn expect(inserted: &[Entity], removed: &[(Entity, Option<i32>)]) -> Report {
    Report { added: inserted.to_vec(), changed: inserted.to_vec(), removed: removed.to_vec() }
}

/// A world that has reported all, an entity with `Health(1)`, and one without.
fn settled() -> (Game, Entity, Entity) {
    let mut game = Game::default();
    let (with, without) = (game.spawn(Health(1)), game.spawn(Other));
    assert_eq!(observe(&mut game), expect(&[with], &[]), "spawns before the first run count");
    (game, with, without)
}

/// Makes the edits by calls and, on a copy, by commands. Both must report the same, once.
fn report_after(game: &mut Game, edits: &[Edit]) -> Report {
    let mut queued = game.clone();
    queued.resource_mut::<Vec<Edit>>().extend(edits);
    queued.run::<Queue>();
    for &edit in edits {
        match edit {
            Edit::Spawn(n) => _ = game.spawn(Health(n)),
            Edit::Insert(entity, n) => game.insert(entity, Health(n)).unwrap(),
            Edit::Remove(entity) => game.remove::<Health>(entity).unwrap(),
            Edit::Despawn(entity) => game.despawn(entity).unwrap(),
        }
    }
    let seen = observe(game);
    assert_eq!(observe(&mut queued), seen);
    assert_eq!([observe(game), observe(&mut queued)], <[Report; 2]>::default());
    seen
}

#[test]
fn an_insert_is_added_and_changed_also_if_overwritten() {
    let (mut game, _, e) = settled();
    assert_eq!(report_after(&mut game, &[Edit::Insert(e, 1), Edit::Insert(e, 2)]), expect(&[e], &[]));
}

#[test]
fn inserted_then_removed_is_only_removed() {
    let (mut game, _, e) = settled();
    assert_eq!(report_after(&mut game, &[Edit::Insert(e, 5), Edit::Remove(e)]), expect(&[], &[(e, Some(5))]));
}

#[test]
fn written_then_despawned_is_only_removed_with_the_last_value() {
    let (mut game, e, _) = settled();
    assert_eq!(report_after(&mut game, &[Edit::Insert(e, 5), Edit::Despawn(e)]), expect(&[], &[(e, Some(5))]));
}

#[test]
fn removed_then_inserted_is_all_three() {
    let (mut game, e, _) = settled();
    assert_eq!(report_after(&mut game, &[Edit::Remove(e), Edit::Insert(e, 1)]), expect(&[e], &[(e, Some(1))]));
}

#[test]
fn a_reused_index_reports_the_old_entity_removed_and_the_new_one_added() {
    let (mut game, old, _) = settled();
    let seen = report_after(&mut game, &[Edit::Insert(old, 2), Edit::Despawn(old), Edit::Spawn(3)]);
    let new = game.query_filtered::<Entity, With<Health>>().single().unwrap();
    assert!(new != old && new.index() == old.index());
    assert_eq!(seen, expect(&[new], &[(old, Some(2))]));
}

#[test]
fn an_heir_without_the_component_inherits_no_change() {
    let mut game = Game::default();
    let old = game.spawn(Health(1));
    game.despawn(old).unwrap();
    assert_eq!(game.spawn(Other).index(), old.index());
    assert_eq!(observe(&mut game), expect(&[], &[(old, Some(1))]));
}

#[test]
fn take_reports_no_last_value() {
    let (mut game, e, _) = settled();
    assert_eq!(game.take::<Health>(e).unwrap().0, 1);
    assert_eq!(observe(&mut game), expect(&[], &[(e, None)]));
}

#[test]
fn other_components_refused_calls_and_moves_in_memory_report_nothing() {
    let (mut game, e, without) = settled();
    game.insert(e, Other).unwrap();
    game.remove::<Other>(e).unwrap();
    assert!(game.set(without, Health(1)).is_err() && game.remove::<Health>(without).is_err());
    game.despawn(without).unwrap();
    game.reserve::<Health>(10_000);
    game.shrink_to_fit();
    assert_eq!(observe(&mut game.clone()), Report::default());
    assert_eq!(observe(&mut game), Report::default());
}

#[test]
fn five_thousand_removals_in_one_tick_all_arrive() {
    let mut game = Game::default();
    let ids = game.spawn_batch((0..5000).map(Health));
    assert_eq!(observe(&mut game), expect(&ids, &[]));
    game.clear();
    let removed: Vec<_> = ids.into_iter().zip((0..).map(Some)).collect();
    assert_eq!(observe(&mut game), expect(&[], &removed));
}
