//! A whole small program: movement, damage, an observer and a reaper.

use ecs::prelude::*;

#[derive(Component, Clone, Copy)]
struct Position {
    x: f32,
    y: f32,
}
#[derive(Component, Clone, Copy)]
struct Velocity {
    x: f32,
    y: f32,
}
#[derive(Component)]
struct Health(i32);
#[derive(Component)]
struct Frozen;
#[derive(Default)]
struct Total(i64);

#[system]
#[filter(Without<Frozen>)]
fn integrate(#[write] p: &mut Position, #[read] v: &Velocity) {
    p.x += v.x;
    p.y += v.y;
}

#[system]
fn burn(#[read] p: &Position, #[write] mut h: Mut<Health>) {
    if p.x > 9.0 {
        h.0 -= 1;
    }
}

#[system]
#[filter(Changed)]
fn observe(#[read] h: &Health, mut total: ResMut<Total>) {
    total.0 += i64::from(h.0);
}

#[system]
#[filter(Changed<Health>)]
fn reap(entity: Entity, #[read] h: &Health, mut cmds: Commands<Game>) {
    if h.0 <= 0 {
        cmds.despawn(entity);
    }
}

schedule! {
    Tick {
        stage update { integrate -> burn -> (observe, reap) }
    }
}

world! {
    struct Game {
        components: [Position, Velocity, Health, Frozen],
        resources: [Total],
        schedules: [Tick],
    }
}

fn runner(health: i32) -> (Position, Velocity, Health) {
    (Position { x: 0.0, y: 0.0 }, Velocity { x: 1.0, y: 0.0 }, Health(health))
}

#[test]
fn the_observer_sees_the_last_value_once() -> Result<(), ecs::Error> {
    let mut game = Game::default();
    let e = game.spawn(runner(10));
    game.set(e, Health(7))?;
    game.run::<Tick>();
    assert_eq!(game.resource::<Total>().0, 7);
    game.run::<Tick>();
    assert_eq!(game.resource::<Total>().0, 7);
    Ok(())
}

#[test]
fn a_runner_burns_up_and_a_frozen_one_stays() {
    let mut game = Game::default();
    let (running, frozen) = (game.spawn(runner(3)), game.spawn((runner(100), Frozen)));
    (0..11).for_each(|_| game.run::<Tick>());
    assert_eq!(game.get::<Health>(running).unwrap().0, 1);
    game.run::<Tick>();
    assert!(!game.contains(running));
    assert_eq!(game.get::<Position>(frozen).unwrap().x, 0.0);
    assert_eq!(game.resource::<Total>().0, 100 + 3 + 2 + 1);
}
