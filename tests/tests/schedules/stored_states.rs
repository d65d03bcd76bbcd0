//! Copies, checksums, saves and deltas that are taken between a request and its transition.

use crate::{Log, load, said, say};
use ecs::prelude::*;
use ecs::{DeltaReader, DespawnOnExit};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
enum Phase {
    #[default]
    Menu,
    Playing,
}

#[system]
fn visits(mut count: Local<u32>, mut log: ResMut<Log>) {
    *count += 1;
    log.0 += &count.to_string();
}

schedule! {
    Tick { transition Phase { enter _ { visits } exit Phase::Menu { say::<'m'> } } }
}
world! { #[derive(Clone)] struct Game { resources: [Log], states: [Phase], schedules: [Tick] } }
world! { struct Sequel { resources: [Log], states: [#[name("Phase")] Screen], schedules: [Tick] } }
type Screen = Phase;

fn asked() -> Game {
    let mut game = Game::default();
    assert_eq!(said::<Tick, _>(&mut game), "1");
    game.spawn(DespawnOnExit(Phase::Menu));
    game.set_state(Phase::Playing);
    game
}

fn finish<W: ecs::Runs<Tick> + ecs::HasResource<Log> + ecs::HasState<Phase>>(world: &mut W) -> String {
    assert_eq!((*world.resource::<Phase>(), world.len()), (Phase::Menu, 1));
    let log = said::<Tick, _>(world);
    assert_eq!((*world.resource::<Phase>(), world.len()), (Phase::Playing, 0));
    log
}

#[test]
fn a_clone_and_a_snapshot_hold_the_request() {
    let mut game = asked();
    let snapshot = game.snapshot();
    assert_eq!([finish(&mut game.clone()), finish(&mut game)], ["m2"; 2]);
    game.restore(&snapshot);
    assert_eq!(finish(&mut game), "m2");
}

#[test]
fn a_save_holds_the_request_and_a_load_enters_nothing_again() {
    let game = asked();
    let save = serde_json::to_string(&game.save()).unwrap();
    let mut loaded: Game = load(&save);
    assert_eq!(loaded.checksum(), game.checksum());
    assert_eq!([finish(&mut loaded), finish(&mut load::<Sequel>(&save))], ["m2"; 2]);
}

#[test]
fn the_checksum_shows_the_request() {
    let mut other = asked();
    other.set_state(Phase::Menu);
    assert_ne!(other.checksum(), asked().checksum());
}

#[test]
fn a_delta_holds_the_request_and_then_its_outcome() {
    let (mut game, mut replica, mut reader) = (asked(), Game::default(), DeltaReader::default());
    replica.apply_delta(&game.delta(&mut reader)).unwrap();
    // A delta holds no `Local`.
    assert_eq!(finish(&mut replica.clone()), "m1");
    finish(&mut game);
    replica.apply_delta(&game.delta(&mut reader)).unwrap();
    assert_eq!((*replica.resource::<Phase>(), replica.len()), (Phase::Playing, 0));
    assert_eq!(said::<Tick, _>(&mut replica), "");
}
