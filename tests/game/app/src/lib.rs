//! The whole game: the one crate that declares a world. It adds waves, a clock and a display.

#![forbid(unsafe_code)]

use ecs::prelude::*;
use ecs_gameplay::{Bullet, Combat, Gameplay, Health, Raider, Score, Turret};
use ecs_physics::{Physics, Position};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

/// The time that one step of the simulation stands for.
pub const STEP: Duration = Duration::from_millis(10);

/// Stops the simulation while it is true. Time that passes meanwhile is not made up for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Paused(pub bool);

/// The time that has passed and was not yet simulated.
#[derive(Clone, Default)]
struct Lag(Duration);

/// A display. Like most real ones, it is not `Send`.
#[derive(Debug, Default, PartialEq)]
pub struct Screen {
    /// The picture and the place of each entity.
    pub sprites: BTreeMap<Entity, (Rc<str>, Position)>,
    /// The line above the field.
    pub title: String,
}

#[system]
fn send_wave(turrets: Query<&Position, With<Turret>>, mut wave: Local<u32>, mut commands: Commands<Game>) {
    *wave += 1;
    for turret in &turrets {
        commands.spawn(Raider::new(Position(20.0, turret.1), *wave));
    }
}

#[system]
fn paused(state: Res<Paused>) -> bool {
    state.0
}

#[system]
fn catch_up(game: &mut Game) {
    while let Some(rest) = game.resource::<Lag>().0.checked_sub(STEP) {
        game.resource_mut::<Lag>().0 = rest;
        game.run::<Step>();
    }
}

#[system]
fn drop_lag(mut lag: ResMut<Lag>) {
    lag.0 = Duration::ZERO;
}

#[system]
fn erase(mut gone: Removed<Position>, mut screen: Ctx<Screen>) {
    for (entity, _) in gone.read() {
        screen.sprites.remove(&entity);
    }
}

#[system]
#[filter(Changed<Position>)]
fn place(
    entity: Entity,
    #[read] at: &Position,
    #[read] health: Option<&Health>,
    #[read] bullet: Option<&Bullet>,
    mut screen: Ctx<Screen>,
) {
    let picture = match (health, bullet) {
        (Some(_), _) => "raider",
        (_, Some(_)) => "bullet",
        _ => "turret",
    };
    screen.sprites.entry(entity).or_insert_with(|| (picture.into(), *at)).1 = *at;
}

#[system]
fn show_score(score: Res<Score>, mut screen: Ctx<Screen>) {
    screen.title = format!("Score: {}", score.0);
}

schedule! {
    /// One fixed step of the simulation.
    pub Step { stage simulate { Combat -> send_wave if every::<50> } }
    /// As many steps as the time that has passed calls for.
    pub Frame { stage advance { catch_up if !paused -> drop_lag if paused } }
    /// Brings a [`Screen`] up to date.
    pub Draw { stage draw in order { erase, place, show_score if resource_changed::<Score> } }
}

world! {
    /// All state of a match.
    #[derive(Clone)]
    pub struct Game {
        include: [Physics, Gameplay],
        resources: [Lag, Paused],
        schedules: [Step, Frame],
        views: [Draw],
    }
}

impl Game {
    /// A match with one turret in each lane.
    #[must_use]
    pub fn new(lanes: u16) -> Self {
        let mut game = Self::default();
        game.spawn_batch((0..lanes).map(|lane| (Turret { period: 8 }, Position(0.0, 2.0 * f32::from(lane)))));
        game
    }

    /// Simulates the time that has passed, and draws the result.
    pub fn frame(&mut self, elapsed: Duration, screen: &mut Screen) {
        self.resource_mut::<Lag>().0 += elapsed;
        self.run::<Frame>();
        self.run_with::<Draw>(screen);
    }
}

#[cfg(test)]
mod tests;
