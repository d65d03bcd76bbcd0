//! States beside observers, queued closures and disabled entities.

use crate::{Log, said, say};
use ecs::prelude::*;
use ecs::{DespawnOnExit, NextState, On, Removing};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Level(u8);
struct Goto<S>(S);

#[system]
fn go<S: Copy + Send + Sync>(goto: On<Goto<S>>, mut next: NextState<S>) {
    next.set(goto.0);
}

#[system]
fn mourn(_: On<Removing<DespawnOnExit<Level>>>, level: Res<Level>, mut log: ResMut<Log>) {
    log.0 += &level.0.to_string();
}

#[system]
fn skip_ahead(mut next: NextState<Level>, mut commands: Commands<Game>) {
    next.set(Level(8));
    commands.queue(|world| world.set_state(Level(9)));
}

module! { trait Travel<S: Copy + Default + Send + Sync> { states: [S], observers: [go<S>] } }
schedule! {
    Tick {
        stage input { skip_ahead if in_state(Level(1)) }
        transition Level { exit _ { say::<'<'> } enter Level(1..) { say::<'>'> } }
    }
}
world! {
    struct Game {
        include: [Travel<Level>],
        resources: [Log],
        observers: [mourn],
        schedules: [Tick],
    }
}

#[test]
fn observers_ask_for_a_state_and_see_its_entities_go_even_if_disabled() {
    let mut game = Game::default();
    let [_, hidden] = [(); 2].map(|()| game.spawn(DespawnOnExit(Level(0))));
    game.disable(hidden).unwrap();
    game.trigger(Goto(Level(1))).unwrap();
    assert_eq!(said::<Tick, _>(&mut game), "<00>");
    assert!(!game.contains(hidden));
}

#[test]
fn a_queued_closure_asks_in_its_place_among_the_requests() {
    let mut game = Game::default();
    game.set_state(Level(1));
    (0..2).for_each(|_| game.run::<Tick>());
    assert_eq!(*game.resource::<Level>(), Level(9));
}
