//! The enemy, who comes in waves and walks along the road to the keep.

use ecs::prelude::*;
use ecs::{DespawnOnExit, If, NextState, On, Present, Single};
use ecs_collisions::{Body, Position, Sensor, Touched, Velocity};
use serde::{Deserialize, Serialize};

use super::field::ROAD;
use super::{Game, Phase, TICKS_PER_SECOND};

pub const WAVES: u8 = 5;
const REST_TICKS: u32 = 8 * TICKS_PER_SECOND;
/// In cells a tick.
const SPEED: f32 = 0.08;

#[derive(Component, Serialize, Deserialize)]
#[component(requires(Velocity, Body = Body { radius: 0.4 }))]
pub struct Creep {
    pub health: u32,
    /// The corner of the road that it heads for.
    corner: usize,
}

/// A creep with this walks at half speed.
#[derive(Component, Serialize, Deserialize)]
pub struct Chilled;

#[derive(Component, Serialize, Deserialize)]
#[component(requires(Sensor = Sensor { radius: 0.3 }))]
pub struct Keep {
    pub lives: u32,
}

/// How far the game has got.
#[derive(Default, Serialize, Deserialize)]
pub struct Siege {
    /// The number of waves that have begun.
    pub wave: u8,
    /// The ticks of peace that are left before the next.
    pub rest: u32,
}

/// A resource that exists while creeps are coming through the gate.
#[derive(Serialize, Deserialize)]
pub struct Wave {
    waiting: u32,
    health: u32,
}

module! {
    pub trait Creeps {
        components: [Creep, Chilled, Keep],
        resources: [Siege, Option<Wave>],
        observers: [breach],
    }
}

schedule! {
    pub set Invade { call_wave if is_quiet -> release if every::<20>, march }
}

#[system]
pub fn raise_keep(mut siege: ResMut<Siege>, mut wave: ResMut<Option<Wave>>, mut commands: Commands<Game>) {
    *siege = Siege { wave: 0, rest: REST_TICKS };
    *wave = None;
    let [.., end] = ROAD;
    commands.spawn((Keep { lives: 10 }, end.centre(), DespawnOnExit(Phase::Playing)));
}

#[system]
fn is_quiet(wave: Option<Res<Wave>>, creeps: Query<(), With<Creep>>) -> bool {
    wave.is_none() && creeps.is_empty()
}

#[system]
fn call_wave(mut siege: ResMut<Siege>, mut wave: ResMut<Option<Wave>>) {
    if siege.rest > 0 {
        siege.rest -= 1;
    } else if siege.wave < WAVES {
        *siege = Siege { wave: siege.wave + 1, rest: REST_TICKS };
        let number = u32::from(siege.wave);
        *wave = Some(Wave { waiting: 4 + 2 * number, health: 1 + 3 * number });
    }
}

/// Between waves there is no `Wave`, and `If` skips the system.
#[system]
fn release(mut wave: If<ResMut<Wave>>, mut commands: Commands<Game>) {
    if wave.waiting > 0 {
        wave.waiting -= 1;
        commands.spawn((Creep { health: wave.health, corner: 1 }, ROAD[0].centre(), DespawnOnExit(Phase::Playing)));
    } else {
        commands.queue(|world| *world.resource_mut::<Option<Wave>>() = None);
    }
}

#[system]
fn march(
    #[write] creep: &mut Creep,
    #[read] position: &Position,
    #[write] velocity: &mut Velocity,
    #[read] is_chilled: Present<Chilled>,
) {
    let [.., end] = &ROAD;
    let goal = ROAD.get(creep.corner).unwrap_or(end).centre();
    let (speed, distance) = (if is_chilled { SPEED / 2.0 } else { SPEED }, position.distance(goal));
    *velocity = position.towards(goal, speed.min(distance));
    if distance <= speed && creep.corner < ROAD.len() {
        creep.corner += 1;
    }
}

#[system]
fn breach(touch: On<Touched>, mut keeps: Query<&mut Keep>, mut commands: Commands<Game>) {
    if let Some(keep) = keeps.get_mut(touch.by) {
        keep.lives = keep.lives.saturating_sub(1);
        commands.despawn(touch.entity());
    }
}

#[system]
pub fn judge(
    keep: Single<&Keep>,
    siege: Res<Siege>,
    wave: Option<Res<Wave>>,
    creeps: Query<(), With<Creep>>,
    mut phase: NextState<Phase>,
) {
    if keep.lives == 0 {
        phase.set(Phase::Lost);
    } else if siege.wave >= WAVES && is_quiet(wave, creeps) {
        phase.set(Phase::Won);
    }
}
