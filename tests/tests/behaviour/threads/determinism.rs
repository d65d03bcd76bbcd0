//! Ids, order and state do not depend on the number of threads, or on which of them is late.

use super::{Room, eventually};
use crate::support::{Log, pool, take_log};
use ecs::prelude::*;
use std::hash::{BuildHasher, RandomState};

#[derive(Component)]
struct Energy(u32);
#[derive(Component)]
struct Heat(f32);
#[derive(Component)]
struct Parent(Entity);
struct Note(&'static str, Entity);

/// Waits for a time that differs with each call and each run of the test.
fn delay(room: &Room) {
    room.stay(RandomState::new().hash_one(()) % 400);
}

#[system]
fn found<const ENERGY: u32>(room: Res<Room>, mut spawner: Spawner<Game>, mut notes: EventWriter<Note>) {
    delay(&room);
    let parent = spawner.spawn((Energy(ENERGY), Heat(0.5)));
    delay(&room);
    notes.send(Note("found", spawner.spawn((Energy(ENERGY + 1), Parent(parent)))));
}

#[system]
fn immigrate<const ENERGY: u32>(room: Res<Room>, mut commands: Commands<Game>) {
    delay(&room);
    (0..10).for_each(|n| commands.spawn((Energy(ENERGY + n), Heat(n as f32))));
}

#[system(parallel(grain = 16))]
fn live(
    entity: Entity,
    #[write] energy: &mut Energy,
    room: Res<Room>,
    mut commands: Commands<Game>,
    mut notes: EventWriter<Note>,
) {
    energy.0 = energy.0.wrapping_mul(1_664_525).wrapping_add(entity.index() + 1_013_904_223);
    match energy.0 >> 28 {
        0 | 1 => commands.despawn(entity),
        2 => commands.spawn((Energy(energy.0 / 3), Heat(1.0))),
        3 => {
            delay(&room);
            notes.send(Note("live", entity));
        }
        _ => {}
    }
}

#[system(parallel)]
#[filter(Changed)]
fn warm(#[read] energy: &Energy, #[write] mut heat: Mut<Heat>) {
    if energy.0 >> 30 == 1 {
        heat.0 = heat.0 * 0.9 + (energy.0 as f32).sqrt();
    }
}

#[system]
fn disown(#[read] parent: &Parent, mut commands: Commands<Game>) {
    commands.remove::<Heat>(parent.0);
}

#[system]
fn record_notes(room: Res<Room>, mut notes: EventReader<Note>, mut log: ResMut<Log<(&'static str, Entity)>>) {
    delay(&room);
    log.0.extend(notes.read().map(|note| (note.0, note.1)));
}

#[system]
fn record_heat(changed: Query<(Entity, &Heat), Changed<Heat>>, mut lost: Removed<Heat>, mut log: ResMut<Log<String>>) {
    let sum = changed.par_reduce(|(_, heat)| heat.0, |a, b| a + b);
    log.0.push(format!("{sum:?} {:?}", changed.iter().map(|(entity, _)| entity).collect::<Vec<_>>()));
    log.0.extend(lost.read().map(|(entity, last)| format!("{entity} lost {}", last.unwrap().0)));
}

schedule! {
    Tick {
        stage only {
            (found::<1>, found::<2>, live) -> record_notes,
            live -> warm -> record_heat if every::<2>,
            immigrate::<100>, immigrate::<200>, disown,
        }
    }
}

world! {
    struct Game {
        components: [Energy, Heat, Parent],
        resources: [Room, Log<String>, Log<(&'static str, Entity)>],
        events: [Note],
        schedules: [Tick],
    }
}

/// All that a program could observe in 20 ticks, and whether any work overlapped.
fn history() -> (Vec<String>, bool) {
    let (mut game, mut lines) = (Game::default(), Vec::new());
    game.spawn_batch((0..300).map(|n| (Energy(n * 7919), Heat(0.0))));
    for _ in 0..20 {
        game.run::<Tick>();
        lines.extend(take_log::<String>(&mut game));
        lines.push(format!("{:?} {:?}", take_log::<(&str, Entity)>(&mut game), game.skipped_commands()));
        let state = game.query::<(Entity, &Energy, Option<&Heat>)>();
        lines.extend(state.iter().map(|(id, energy, heat)| format!("{id} {} {:?}", energy.0, heat.map(|it| it.0))));
    }
    (lines, game.resource::<Room>().was_shared())
}

#[test]
fn one_two_and_sixteen_threads_give_the_same_history_under_random_delays() {
    let (expected, _) = pool(1).install(history);
    for threads in [2, 16, 16] {
        eventually(|| {
            let (lines, overlapped) = pool(threads).install(history);
            assert_eq!(lines.iter().zip(&expected).find(|(ours, theirs)| ours != theirs), None, "{threads} threads");
            assert_eq!(lines.len(), expected.len());
            overlapped
        });
    }
}
