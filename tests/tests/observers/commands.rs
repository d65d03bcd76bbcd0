//! The calls of `Commands` and `Spawner`.

use crate::skipped;
use crate::support::{Log, take_log};
use ecs::prelude::*;

#[derive(Component, Clone, Debug, PartialEq)]
struct Level(u32);
#[derive(Component, Clone)]
struct Elite;

/// What the next run does.
struct Script(fn(&mut Spawner<Game>, &mut Commands<Game>, &mut Vec<Entity>));

#[system]
fn act(script: Res<Script>, mut spawner: Spawner<Game>, mut commands: Commands<Game>, mut ids: ResMut<Log<Entity>>) {
    script.0(&mut spawner, &mut commands, &mut ids.0);
}

schedule! { Tick { stage update { act } } }
world! {
    struct Game {
        components: [Level, Elite],
        resources: [Script = Script(|_, _, _| ()), Log<Entity>],
        events: [#[external] u32],
        include: [ecs::Hierarchy],
        schedules: [Tick],
    }
}

/// Runs a script in a world with one entity, which is the first of the ids.
fn played(script: Script) -> (Game, Vec<Entity>) {
    let mut game = Game::default();
    let first = game.spawn(Level(1));
    game.resource_mut::<Log<Entity>>().0.push(first);
    *game.resource_mut() = script;
    game.run::<Tick>();
    let ids = take_log(&mut game);
    (game, ids)
}

#[test]
fn closures_and_events_keep_their_place_among_the_commands() {
    let (mut game, ids) = played(Script(|_, commands, ids| {
        let first = ids[0];
        commands.send(100);
        commands.spawn_batch((2..5).map(Level));
        commands.queue(move |world| {
            let total = world.query::<&Level>().iter().map(|it| it.0).sum::<u32>();
            world.get_mut::<Level>(first).unwrap().0 = total;
            let child = world.spawn_child(first, Elite).unwrap();
            world.resource_mut::<Log<Entity>>().0.push(child);
            world.send(total);
        });
        commands.spawn(Level(50));
        commands.send(200);
    }));
    assert_eq!(game.drain::<u32>().collect::<Vec<_>>(), [100, 10, 200]);
    assert_eq!((game.get(ids[0]), game.relations::<ChildOf>().target(ids[1])), (Some(&Level(10)), Some(ids[0])));
}

#[test]
fn the_error_of_a_closure_is_listed_and_stops_only_that_closure() {
    let (mut game, ids) = played(Script(|_, commands, ids| {
        let first = ids[0];
        for number in [1, 2] {
            commands.try_queue(move |world| {
                world.send(number);
                world.despawn(first)?;
                world.send(10 * number);
                Ok(())
            });
        }
        commands.send(3);
    }));
    assert_eq!(game.drain::<u32>().collect::<Vec<_>>(), [1, 10, 2, 3]);
    let dead = game.despawn(ids[0]).unwrap_err();
    let [skipped] = game.skipped_commands() else { panic!("{:?}", game.skipped_commands()) };
    assert_eq!((skipped.command, &skipped.error), ("try_queue", &dead));
}

#[test]
fn a_spawner_has_the_calls_of_commands() {
    let (game, ids) = played(Script(|spawner, _, ids| {
        ids.extend(spawner.spawn_batch([Level(2), Level(3)]));
        ids.push(spawner.spawn_child(ids[0], ()));
        ids.push(spawner.spawn_clone(ids[2], Elite));
        spawner.insert_if_absent(ids[1], (Level(9), Elite));
        spawner.remove_bundle::<(Level, Elite)>(ids[2]);
        spawner.place_child(ids[0], 0, ids[1]);
    }));
    let parts = ids.iter().map(|&it| (game.get::<Level>(it).map(|it| it.0), game.has::<Elite>(it)));
    assert!(parts.eq([(Some(1), false), (Some(2), true), (None, false), (None, false), (Some(3), true)]));
    assert!(game.relations::<ChildOf>().descendants(ids[0]).eq([ids[1], ids[3]]));
    assert_eq!(skipped(&game), []);
}

#[test]
fn what_needs_a_dead_entity_is_skipped_and_its_promised_id_stays_dead() {
    let (mut game, ids) = played(Script(|spawner, commands, ids| {
        let gone = ids[0];
        spawner.despawn(gone);
        let child = spawner.spawn_child(gone, Elite);
        ids.extend([child, spawner.spawn_child(child, Elite), spawner.spawn_clone(gone, Elite)]);
        commands.spawn_child(gone, Elite);
        commands.spawn_clone(gone, ());
        commands.place_child(gone, 0, gone);
        commands.insert_if_absent(gone, Elite);
        commands.remove_bundle::<Elite>(gone);
    }));
    let names: Vec<_> = skipped(&game).into_iter().map(|it| it.1).collect();
    assert_eq!(names[..3], ["spawn_child", "spawn_child", "spawn_clone"]);
    assert_eq!(names[3..], ["spawn_child", "spawn_clone", "place_child", "insert_if_absent", "remove_bundle"]);
    assert!(game.is_empty());
    let later = game.spawn_batch([Elite, Elite, Elite]);
    assert!(ids.iter().all(|&it| !game.contains(it)));
    assert!(later.iter().all(|it| it.index() < 3));
}
