//! Observers that cause each other.

use crate::support::{Log, take_log};
use ecs::prelude::*;
use ecs::{Error, On, Removing};

#[derive(Component)]
struct Fuse(Option<Entity>);
#[derive(Component)]
struct Phoenix;
struct Countdown(u32);
struct Branch(&'static str, u32);
struct Serve;
struct Ping;
struct Pong;

#[system]
fn burn(old: On<Removing<Fuse>>, fuses: Query<&Fuse>, mut commands: Commands<Game>) {
    if let Some(next) = fuses.get(old.entity()).unwrap().0 {
        commands.despawn(next);
    }
}

#[system]
fn count(left: On<Countdown>, mut calls: ResMut<u32>, mut commands: Commands<Game>) {
    *calls += 1;
    if let Some(next) = left.0.checked_sub(1) {
        commands.queue(move |world| world.trigger(Countdown(next)).unwrap());
    }
}

#[system]
fn branch(at: On<Branch>, mut log: ResMut<Log<String>>, mut commands: Commands<Game>) {
    log.0.push(format!("{}{}", at.0, at.1));
    if at.1 < 2 {
        commands.trigger(Branch("left", at.1 + 1));
        commands.trigger(Branch("right", at.1 + 1));
    }
}

#[system]
fn serve(_: On<Serve>, mut spawner: Spawner<Game>, mut promised: ResMut<Log<Entity>>) {
    spawner.trigger(Ping);
    promised.0.push(spawner.spawn(()));
}

#[system]
fn ping(_: On<Ping>, mut commands: Commands<Game>) {
    commands.trigger(Pong);
}

#[system]
fn pong(_: On<Pong>, mut commands: Commands<Game>) {
    commands.trigger(Ping);
}

#[system]
fn rise(old: On<Removing<Phoenix>>, mut commands: Commands<Game>) {
    commands.insert(old.entity(), Phoenix);
    commands.remove::<Phoenix>(old.entity());
}

#[system]
fn start(mut commands: Commands<Game>) {
    commands.trigger(Ping);
    commands.spawn(());
}

schedule! { Tick { stage update { start } } }
world! {
    struct Game {
        components: [Fuse, Phoenix],
        resources: [u32, Log<String>, Log<Entity>],
        observers: [burn, count, branch, serve, ping, pong, rise],
        schedules: [Tick],
    }
}

#[test]
fn a_chain_of_100_000_links_needs_no_stack() {
    let run = || {
        let mut game = Game::default();
        let first = (0..100_000).fold(None, |next, _| Some(game.spawn(Fuse(next))));
        game.despawn(first.unwrap()).unwrap();
        game.trigger(Countdown(100_000)).unwrap();
        (game.len(), *game.resource::<u32>())
    };
    assert_eq!(std::thread::Builder::new().stack_size(256 << 10).spawn(run).unwrap().join().unwrap(), (0, 100_001));
}

#[test]
fn commands_are_applied_depth_first() {
    let mut game = Game::default();
    game.trigger(Branch("root", 0)).unwrap();
    assert_eq!(take_log::<String>(&mut game), ["root0", "left1", "left2", "right2", "right1", "left2", "right2"]);
}

#[test]
fn an_endless_chain_names_the_observers_on_its_cycle_and_frees_promised_ids() {
    let mut game = Game::default();
    let error = game.trigger(Serve).unwrap_err();
    assert_eq!(error.to_string(), "an endless chain of observers was stopped: `ping`, `pong`");
    assert_eq!(game.skipped_commands().iter().map(|it| &it.error).collect::<Vec<_>>(), [&error]);
    let (promised, next) = (take_log::<Entity>(&mut game)[0], game.spawn(()));
    assert_eq!((game.contains(promised), next.index(), game.len()), (false, promised.index(), 1));
    game.trigger(Countdown(3)).unwrap();
    assert_eq!(*game.resource::<u32>(), 4);
}

#[test]
fn a_removal_that_starts_an_endless_chain_returns_the_error() {
    let mut game = Game::default();
    let bird = game.spawn(Phoenix);
    let Err(Error::Endless { observers, .. }) = game.remove::<Phoenix>(bird) else { panic!("it has ended") };
    assert!(observers.iter().eq(["rise"]));
}

#[test]
fn a_run_lists_an_endless_chain_once_and_goes_on() {
    let mut game = Game::default();
    game.run::<Tick>();
    assert_eq!((crate::skipped(&game), game.len()), (vec![("ping", "chain")], 1));
}

#[test]
fn what_observers_report_without_a_run_is_bounded_and_has_the_newest() {
    #[system]
    fn fumble(serve: On<u32>, mut commands: Commands<Court>) -> Result<(), u32> {
        commands.remove::<Phoenix>(serve.entity());
        Err(*serve)
    }
    #[system]
    fn miss(all: Query<Entity>, mut commands: Commands<Court>) {
        (0..3000).for_each(|_| commands.remove::<Phoenix>(all.iter().next().unwrap()));
    }
    schedule! { Tick { stage update { miss } } }
    world! { struct Court { components: [Phoenix], observers: [fumble], schedules: [Tick] } }

    let mut court = Court::default();
    let ball = court.spawn(());
    court.run::<Tick>();
    for serve in 0..20_000 {
        court.trigger_on(ball, serve as u32).unwrap();
        let (skipped, errors) = (court.skipped_commands().len() - 3000, court.system_errors());
        assert!([skipped, errors.len()].iter().all(|len| ((serve + 1).min(1024)..=3072).contains(len)));
        assert_eq!(errors.last().unwrap().message, serve.to_string());
    }
    assert_eq!(court.skipped_commands().iter().filter(|it| it.system == "miss").count(), 3000);
}
